//! Builds `benches/cpp` into one shared library, linked to ours as a game's module would be.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

/// A source file asks for more with comment lines such as `// compile: -O3` and `// link: -lzstd`.
fn directives<'a>(source: &'a str, kind: &str) -> Vec<&'a str> {
    let prefix = format!("// {kind}:");
    source.lines().filter_map(|line| line.strip_prefix(&prefix)).flat_map(str::split_whitespace).collect()
}

/// What conda-forge's Jolt was built with, which its headers must be told.
const JOLT_FLAGS: &str = "-DORRERY_HAS_JOLT -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM \
    -DJPH_USE_AVX2 -DJPH_USE_AVX -DJPH_USE_SSE4_1 -DJPH_USE_SSE4_2 -DJPH_USE_LZCNT -DJPH_USE_TZCNT -DJPH_USE_F16C \
    -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -ffp-contract=off -fno-rtti";

const PHYSX_FLAGS: &str = "-DORRERY_HAS_PHYSX -DPX_PHYSX_STATIC_LIB";

fn link_to(link: &mut Command, folder: &Path, library: &str) {
    link.arg("-L").arg(folder).arg(format!("-Wl,-rpath,{}", folder.display())).arg(format!("-l{library}"));
}

fn compiler() -> Command {
    let target = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let mut build = cc::Build::new();
    build
        .cpp(true)
        .std("c++20")
        .target(&target)
        .host(&target)
        .opt_level(2)
        .debug(false)
        .cargo_metadata(false);
    build.define("NDEBUG", None).include("include").get_compiler().to_command()
}

fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    paths.sort();
    paths
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

pub fn shared_library() -> PathBuf {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let headers = [
        "benches/cpp",
        "include/Native",
        "include/Native/Wrappers",
        "include/Native/Adapters",
        "cpp_tests/physics/jolt",
    ]
    .map(|folder| files_in(folder, "h"));
    let newest_header = headers.iter().flatten().map(|header| modified(header)).max().flatten();

    // Without an engine, the rows beside it are skipped.
    let jolt = std::env::var_os("ORRERY_JOLT").map(PathBuf::from);
    let physx = std::env::var_os("ORRERY_PHYSX").map(PathBuf::from);

    let library = out.join("liborrery_bench.so");
    let mut link = compiler();
    link.args(["-shared", "-pthread", "-Wl,--no-undefined", "-o"]).arg(&library);
    for source in files_in("benches/cpp", "cpp") {
        let text = std::fs::read_to_string(&source).unwrap();
        let mut object = out.join(source.file_name().unwrap()).with_extension("o");
        let mut compile = compiler();
        let name = source.file_name().unwrap().to_string_lossy();
        for (engine, prefix, flags) in [("Jolt", &jolt, JOLT_FLAGS), ("PhysX", &physx, PHYSX_FLAGS)] {
            if let Some(prefix) = prefix.as_ref().filter(|_| name.starts_with(engine)) {
                compile.args(flags.split_whitespace()).arg("-isystem").arg(prefix.join("include"));
                object.set_extension("found.o");
            }
        }
        if modified(&object) < modified(&source).max(newest_header) {
            run(compile.args(directives(&text, "compile")).arg("-c").arg(&source).arg("-o").arg(&object));
        }
        link.arg(object).args(directives(&text, "link"));
    }

    if let Some(jolt) = jolt {
        link_to(&mut link, &jolt.join("lib"), "Jolt");
    }
    if let Some(physx) = physx {
        // That build leaves out what only unused functions call.
        link.arg(physx.join("lib/libphysx.a")).args(["-ldl", "-Wl,--gc-sections,--exclude-libs,libphysx.a"]);
    }
    // Cargo builds the shared library beside the benchmark. The older kind of search path outranks the
    // `LD_LIBRARY_PATH` that Cargo sets, which may lead to a stale copy from an earlier `cargo build`.
    link.arg("-Wl,--disable-new-dtags");
    link_to(&mut link, std::env::current_exe().unwrap().parent().unwrap(), "orrery_terrain_core");
    run(&mut link);
    library
}

//! Builds `benches/cpp` into one shared library, linked to ours as a game's module would be.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

/// A source file asks for more with comment lines such as `// compile: -O3` and `// link: -lzstd`.
fn directives<'a>(source: &'a str, kind: &str) -> Vec<&'a str> {
    let prefix = format!("// {kind}:");
    source.lines().filter_map(|line| line.strip_prefix(&prefix)).flat_map(str::split_whitespace).collect()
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
    let headers =
        ["benches/cpp", "include/Native", "include/Native/Wrappers"].map(|folder| files_in(folder, "h"));
    let newest_header = headers.iter().flatten().map(|header| modified(header)).max().flatten();

    let library = out.join("liborrery_bench.so");
    let mut link = compiler();
    link.args(["-shared", "-pthread", "-Wl,--no-undefined", "-o"]).arg(&library);
    for source in files_in("benches/cpp", "cpp") {
        let text = std::fs::read_to_string(&source).unwrap();
        let object = out.join(source.file_name().unwrap()).with_extension("o");
        if modified(&object) < modified(&source).max(newest_header) {
            run(compiler().args(directives(&text, "compile")).arg("-c").arg(&source).arg("-o").arg(&object));
        }
        link.arg(object).args(directives(&text, "link"));
    }

    // Cargo builds the shared library beside the benchmark.
    let ours = std::env::current_exe().unwrap().parent().unwrap().display().to_string();
    run(link.arg(format!("-L{ours}")).arg(format!("-Wl,-rpath,{ours}")).arg("-lorrery_terrain_core"));
    library
}

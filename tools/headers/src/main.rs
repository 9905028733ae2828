//! Generates `include/Native/*.h` with cbindgen. With `--check`, writes nothing and fails if a header is stale.
//!
//! Run it with `scripts/headers`. It reads the library's source, and does not compile it.

mod exports;
mod initialisers;
mod names;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use exports::Exports;
use names::Names;

/// One file of `cbindgen/`.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    about: String,
    #[serde(default)]
    includes: Vec<String>,
    /// Rust types that C++ holds only by pointer.
    #[serde(default)]
    handles: Vec<String>,
    sources: Vec<PathBuf>,
    /// Files whose constants go in a namespace.
    #[serde(default)]
    namespaces: BTreeMap<String, PathBuf>,
}

fn read_headers() -> BTreeMap<String, Header> {
    let read = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        (name, toml::from_str(&fs::read_to_string(path).unwrap()).unwrap())
    };
    fs::read_dir("cbindgen").unwrap().map(|entry| read(entry.unwrap().path())).collect()
}

fn run_cbindgen(exports: &Exports, mut config: cbindgen::Config) -> String {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("exports.rs");
    fs::write(&source, exports.to_rust()).unwrap();
    config.export.include = exports.type_names();
    let mut bindings = cbindgen::Builder::new().with_config(config).with_src(source).generate().unwrap();
    initialisers::add(&mut bindings, exports);
    let mut text = Vec::new();
    bindings.write(&mut text);
    String::from_utf8(text).unwrap()
}

fn generate(name: &str, header: &Header, names: &Names) -> String {
    let shared = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let fragment = cbindgen::Config {
        pragma_once: false,
        autogen_warning: None,
        sys_includes: vec![],
        ..shared.clone()
    };

    let mut preamble: Vec<_> =
        header.handles.iter().map(|handle| format!("struct {};", names.of_type(handle))).collect();
    for (namespace, source) in &header.namespaces {
        let exports = Exports::read(std::slice::from_ref(source)).named_as_in_namespace();
        let config = cbindgen::Config { namespace: Some(namespace.clone()), ..fragment.clone() };
        preamble.push(format!("\n{}", run_cbindgen(&exports, config).trim()));
    }

    let exports = Exports::read(&header.sources).named_for_cpp(names);
    let mut trailer = String::new();
    if let Some(twin) = exports.twin_of(names::GRID_RECORD, names::GRID) {
        let twin = run_cbindgen(&twin, fragment);
        trailer = format!("#ifndef ORRERY_HOST_TYPES\n{}\n#endif\n\n", twin.trim());
    }
    let config = cbindgen::Config {
        header: Some(header.about.lines().map(|line| format!("// {line}")).collect::<Vec<_>>().join("\n")),
        includes: header.includes.clone(),
        after_includes: (!preamble.is_empty()).then(|| format!("\n{}", preamble.join("\n"))),
        trailer: Some(format!("{trailer}#include \"Wrappers/{name}.h\"")),
        ..shared
    };
    run_cbindgen(&exports, config)
}

fn main() -> ExitCode {
    let only_check = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => false,
        [option] if option == "--check" => true,
        _ => {
            eprintln!("usage: scripts/headers [--check]");
            return ExitCode::from(2);
        }
    };
    let mut outcome = ExitCode::SUCCESS;
    let headers = read_headers();
    let sources: Vec<_> = headers.values().flat_map(|header| header.sources.clone()).collect();
    let names = Names::new(&Exports::read(&sources), headers.values().flat_map(|header| &header.handles));
    for (name, header) in &headers {
        let (path, text) =
            (Path::new("include/Native").join(format!("{name}.h")), generate(name, header, &names));
        if fs::read_to_string(&path).is_ok_and(|committed| committed == text) {
            continue;
        }
        if only_check {
            eprintln!("{} is stale: run scripts/headers", path.display());
            outcome = ExitCode::FAILURE;
        } else {
            fs::write(path, text).unwrap();
        }
    }
    outcome
}

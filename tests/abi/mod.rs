//! Has a C++ compiler check the headers: their Stable promises, their layouts, and the manual's snippets.

mod layouts;
mod promises;
mod snippets;

use std::path::Path;

/// Compiles `source` against the headers in `include`. The error is the compiler's report.
fn compile(source: &str, include: &Path) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("probe.cpp"), source).unwrap();
    let mut build = cc::Build::new();
    build.target(env!("ORRERY_TARGET")).host(env!("ORRERY_TARGET")).opt_level(0).cargo_metadata(false);
    build.cpp(true).std("c++17").include(std::path::absolute(include).unwrap());
    let output = build.get_compiler().to_command().args(["-c", "probe.cpp"]).current_dir(&folder).output();
    let output = output.expect("these tests need a C++ compiler");
    if output.status.success() {
        return Ok(());
    }
    Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn assert_compiles(source: &str, include: &Path) {
    compile(source, include).unwrap_or_else(|report| panic!("{report}"));
}

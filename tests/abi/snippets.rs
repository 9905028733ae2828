//! Compiles the C++ in the README and the manual against the headers.

use std::fs;
use std::path::{Path, PathBuf};

/// What the snippets take for granted, such as `World`.
const CONTEXT: &str = include_str!("SnippetContext.h");

/// A block of C++, with a `#line` that leads the compiler's reports back to its page.
fn snippets_of(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut lines = (1..).zip(text.lines().map(str::trim_start));
    let mut snippets = Vec::new();
    while let Some((fence, _)) = lines.find(|(_, line)| matches!(*line, "```cpp" | "```c++")) {
        let code: Vec<_> = lines.by_ref().map(|(_, line)| line).take_while(|line| *line != "```").collect();
        snippets.push(format!("#line {} {page:?}\n{}\n", fence + 1, code.join("\n")));
    }
    snippets
}

/// Each snippet becomes a function. Its `#include` lines name headers that the context has already, and so add nothing.
fn program_of(snippets: &[String]) -> String {
    let functions =
        snippets.iter().enumerate().map(|(index, code)| format!("void Snippet{index}() {{\n{code}}}\n"));
    CONTEXT.to_owned() + &functions.collect::<String>()
}

fn pages() -> Vec<PathBuf> {
    let files = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|end| end == "md")).chain(["README.md".into()]).collect()
}

#[test]
fn every_snippet_compiles() {
    let (host_headers, statements): (Vec<_>, Vec<_>) =
        pages().iter().flat_map(|page| snippets_of(page)).partition(|code| code.contains("#pragma once"));
    assert!(!host_headers.is_empty() && !statements.is_empty());
    super::assert_compiles(&program_of(&statements), Path::new("include"));

    // A host's header of adapters is reached from ours, and includes the host's own grid.
    for header in host_headers {
        let host = tempfile::tempdir().unwrap();
        let adapters = host.path().join("OrreryAdapters.h");
        fs::write(&adapters, header).unwrap();
        fs::create_dir(host.path().join("Native")).unwrap();
        fs::write(host.path().join("Native/TerrainGrid.h"), "struct FTerrainGrid {};").unwrap();
        let source = format!("#define ORRERY_HOST_TYPES {adapters:?}\n#include \"Native/SculptCommand.h\"\n");
        super::assert_compiles(&source, Path::new("include"));
    }
}

#[test]
fn a_wrong_snippet_is_reported_at_its_line_of_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("wrong.md");
    fs::write(&page, "Text.\n\n  ```cpp\n  World.Query();\n  World.Dig();\n  ```\n").unwrap();
    let report = super::compile(&program_of(&snippets_of(&page)), Path::new("include")).unwrap_err();
    assert!(report.contains("wrong.md:5") || report.contains("wrong.md(5)"), "{report}");
}

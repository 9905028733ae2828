//! Holds the crate's imports to the order of the modules in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The row of each module in the table, from the top.
fn rows() -> BTreeMap<String, usize> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let first_cells = section.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
    let names = |(row, cell): (usize, &str)| -> Vec<_> {
        cell.split('`').skip(1).step_by(2).map(|name| (name.to_owned(), row)).collect()
    };
    first_cells.enumerate().flat_map(names).collect()
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The word after each `crate::`, outside comments and tests. A braced list gives the empty word.
fn imports_of(file: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(file).unwrap();
    let code =
        text.split("\nmod tests {").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
    let word = |rest: &str| rest.chars().take_while(|&next| next.is_alphanumeric() || next == '_').collect();
    code.flat_map(|line| line.split("crate::").skip(1).map(word)).collect()
}

#[test]
fn each_module_imports_only_from_the_rows_below_it() {
    let (rows, mut faults) = (rows(), Vec::new());
    for entry in fs::read_dir("src").unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        match rows.get(&module) {
            None if module == "lib" || module == "bin" => {}
            None => faults.push(format!("`{module}` is not in the table")),
            Some(row) => {
                for file in files_under(path) {
                    let is_allowed = |import: &String| *import == module || rows.get(import) > Some(row);
                    let wrong = imports_of(&file).into_iter().filter(|import| !is_allowed(import));
                    faults.extend(wrong.map(|import| format!("{} imports `{import}`", file.display())));
                }
            }
        }
    }
    assert!(faults.is_empty(), "against the order in docs/architecture.md:\n{}", faults.join("\n"));
}

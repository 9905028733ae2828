//! Holds the crate's imports to the order of the modules in `docs/architecture.md`, and each folder free of circles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A path from the crate's root, such as `["tile", "heights", "Heights"]`.
type ItemPath = Vec<String>;
/// Each file's module, and every path that its code names.
type Imports = BTreeMap<ItemPath, Vec<ItemPath>>;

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

/// The paths in `code`, outside comments and tests, with each braced list spread out.
fn paths_in(code: &str) -> Vec<ItemPath> {
    let lines = code.split("\nmod tests {").next().unwrap().lines();
    let code = lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join(" ");
    let is_in_path = |next: char| next.is_alphanumeric() || "_:*".contains(next);
    let (mut paths, mut prefixes) = (Vec::new(), Vec::<String>::new());
    for piece in code.split_inclusive(|next| !is_in_path(next)) {
        let word = piece.trim_end_matches(|next| !is_in_path(next));
        let path = prefixes.last().cloned().unwrap_or_default() + word;
        if piece.ends_with("::{") {
            prefixes.push(path);
            continue;
        }
        if !word.is_empty() && path.contains("::") {
            paths.push(path.split("::").map(str::to_owned).collect());
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// `path`, as written in `module`, from the crate's root. Another crate's path comes out as an item of `module`.
fn from_root(module: &[String], path: &[String]) -> ItemPath {
    match path[0].as_str() {
        "crate" => path[1..].to_vec(),
        "super" if path.len() > 1 => from_root(&module[..module.len() - 1], &path[1..]),
        _ => [module, path].concat(),
    }
}

fn imports_of<'a>(files: impl IntoIterator<Item = (ItemPath, &'a str)>) -> Imports {
    let read = |(module, code): (ItemPath, &str)| {
        let paths = paths_in(code).iter().map(|path| from_root(&module, path)).collect();
        (module, paths)
    };
    files.into_iter().map(read).collect()
}

fn files_under(path: &Path) -> Vec<(ItemPath, String)> {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect();
    }
    let stem = path.with_extension("");
    let names = stem.iter().skip(1).map(|name| name.to_str().unwrap().to_owned());
    vec![(names.filter(|name| name != "mod" && name != "lib").collect(), fs::read_to_string(path).unwrap())]
}

fn crate_imports() -> Imports {
    imports_of(files_under(Path::new("src")).iter().map(|(module, code)| (module.clone(), code.as_str())))
}

/// The file or subfolder of `folder` that `name` leads to: by its own name, or by an item that `mod.rs` takes from it.
fn child_named<'a>(imports: &'a Imports, folder: &[String], name: &'a String) -> Option<&'a String> {
    let is_child = |name: &&String| imports.contains_key(&[folder, std::slice::from_ref(*name)].concat());
    let taken = imports[folder].iter().filter(|path| path.last() == Some(name));
    let sources = taken.filter_map(|path| path.strip_prefix(folder)?.first());
    std::iter::once(name).chain(sources).find(is_child)
}

/// The imports between the files of `folder` that lie on a circle, or between two. `mod.rs` is left out.
fn circles_in(imports: &Imports, folder: &[String]) -> BTreeSet<(String, String)> {
    let mut edges = BTreeSet::new();
    for (module, paths) in imports {
        let Some([from]) = module.strip_prefix(folder) else { continue };
        let targets =
            paths.iter().filter_map(|path| child_named(imports, folder, path.strip_prefix(folder)?.first()?));
        edges.extend(targets.filter(|to| *to != from).map(|to| (from.clone(), to.clone())));
    }
    loop {
        let (before, (importers, imported)) =
            (edges.len(), edges.iter().cloned().collect::<(BTreeSet<_>, BTreeSet<_>)>());
        edges.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if edges.len() == before {
            return edges;
        }
    }
}

#[test]
fn each_module_imports_only_from_the_rows_below_it() {
    let (rows, imports, mut faults) = (rows(), crate_imports(), BTreeSet::new());
    for name in rows.keys().filter(|name| !imports.contains_key(std::slice::from_ref(*name))) {
        faults.insert(format!("`{name}` is not in src"));
    }
    for (module, paths) in &imports {
        let Some(top) = module.first() else { continue };
        let Some(row) = rows.get(top) else {
            faults.insert(format!("`{top}` is not in the table"));
            continue;
        };
        let wrong = paths.iter().filter(|path| path[0] != *top && rows.get(&path[0]) <= Some(row));
        faults.extend(wrong.map(|path| format!("{} imports {}", module.join("::"), path.join("::"))));
    }
    assert!(faults.is_empty(), "against the order in docs/architecture.md: {faults:#?}");
}

#[test]
fn the_files_of_a_folder_do_not_import_each_other_in_a_circle() {
    let (imports, mut faults) = (crate_imports(), Vec::new());
    for folder in imports.keys() {
        let circles = circles_in(&imports, folder);
        faults
            .extend(circles.iter().map(|(from, to)| format!("in {}, {from} imports {to}", folder.join("/"))));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_circle_is_found_however_its_imports_are_written() {
    let circles_if_c_holds = |code| {
        let files = [
            ("f", "pub use a::{Other, Thing};"),
            ("f/a", "use super::{b::{One, Two}, Shared};"),
            ("f/b", "fn call() { crate::f::c::call() }"),
            ("f/c", code),
        ];
        let imports =
            imports_of(files.map(|(path, code)| (path.split('/').map(str::to_owned).collect(), code)));
        circles_in(&imports, &["f".to_owned()]).len()
    };
    assert_eq!(circles_if_c_holds("use super::Thing;"), 3);
    assert_eq!(circles_if_c_holds("use super::Shared; // Not super::a."), 0);
}

//! Every test that `docs/rules.md` names exists.

use std::fs;
use std::path::Path;

/// The text of every file in `folder` and below, without its white space.
fn source_in(folder: impl AsRef<Path>) -> String {
    let text_of = |path: &Path| match path.is_dir() {
        true => source_in(path),
        false => fs::read_to_string(path).unwrap_or_default().split_whitespace().collect(),
    };
    fs::read_dir(folder).unwrap().map(|entry| text_of(&entry.unwrap().path())).collect()
}

#[test]
fn every_rule_names_tests_that_exist() {
    let (cpp, rust) = (source_in("cpp_tests"), source_in("tests"));
    let exists = |name: &str| match name.split_once('.') {
        _ if name.contains('/') => Path::new(name).is_file(),
        Some((suite, test)) => {
            ["TEST", "TEST_F"].iter().any(|kind| cpp.contains(&format!("{kind}({suite},{test})")))
        }
        None => rust.contains(&format!("#[test]fn{name}(")),
    };
    let page = fs::read_to_string("docs/rules.md").unwrap();
    let rules: Vec<_> =
        page.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| Rule |")).collect();
    assert!(!rules.is_empty());
    for rule in rules {
        let held_by = rule.split('|').nth(2).unwrap();
        for name in held_by.split(',').map(|name| name.trim_matches([' ', '`'])) {
            assert!(exists(name), "there is no test called '{name}', which this row names: {rule}");
        }
    }
}

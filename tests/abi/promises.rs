//! `StablePromises.cpp` against today's headers and library, and against headers with planted changes.

use std::fs;
use std::path::Path;

use super::{assert_compiles, compile};

const PROMISES: &str = include_str!("StablePromises.cpp");

#[test]
fn the_promises_are_those_of_this_major_version() {
    let line = concat!("#define MAJOR_VERSION ", env!("CARGO_PKG_VERSION_MAJOR"));
    assert!(PROMISES.lines().any(|found| found == line), "a new major version revises StablePromises.cpp");
}

#[test]
fn the_stable_headers_keep_their_promises() {
    assert_compiles(PROMISES, Path::new("include"));
}

#[test]
fn the_library_exports_every_promised_symbol() {
    // Cargo builds the shared library beside the test.
    let path =
        std::env::current_exe().unwrap().with_file_name(libloading::library_filename("orrery_terrain_core"));
    // SAFETY: our library runs nothing when it is loaded.
    #[allow(unsafe_code)]
    let library = unsafe { libloading::Library::new(path) }.unwrap();
    let names = PROMISES.lines().filter_map(|line| Some(line.strip_prefix("SYMBOL(")?.split_once(',')?.0));
    assert_ne!(names.clone().count(), 0);
    for name in names {
        // SAFETY: the address is never used.
        #[allow(unsafe_code)]
        let found = unsafe { library.get::<*const ()>(name.as_bytes()) };
        assert!(found.is_ok(), "the Stable symbol {name} is not exported");
    }
}

/// The guard's verdict on a copy of the headers in which `old` has become `new`.
fn verdict_after(old: &str, new: &str) -> Result<(), String> {
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir_all(copy.path().join("Native/Wrappers")).unwrap();
    let mut planted = false;
    for folder in ["Native", "Native/Wrappers"] {
        for name in ["TerrainTypes.h", "GroundJournal.h"] {
            let text = fs::read_to_string(Path::new("include").join(folder).join(name)).unwrap();
            planted |= text.contains(old);
            fs::write(copy.path().join(folder).join(name), text.replace(old, new)).unwrap();
        }
    }
    assert!(planted, "the headers no longer hold `{old}`");
    compile(PROMISES, copy.path())
}

#[test]
fn a_breaking_change_is_caught_and_named() {
    for (old, new, named) in [
        ("uint32_t Padding = 0;", "uint32_t Padding = 0; uint64_t Extra = 0;", "record FGroundChange"),
        ("bool bReset = false;", "bool bFirst = false; bool bReset = false;", "field FChangesRead::bReset"),
        ("uint64_t Epoch", "int64_t Epoch", "field FGroundCursor::Epoch"),
        ("Undo = 4", "Undo = 5", "value EChangeCause::Undo"),
        ("*Journal, bool bOn", "*Journal, int bOn", "symbol orrery_journal_set_far_data"),
        ("orrery_journal_reset", "orrery_journal_clear", "orrery_journal_reset"),
    ] {
        let report = verdict_after(old, new).expect_err(new);
        assert!(report.contains(named), "`{new}` should name {named}:\n{report}");
    }
}

#[test]
fn an_addition_is_allowed() {
    for (old, new) in [
        ("Undo = 4,", "Undo = 4, Added = 200,"),
        ("uint32_t Padding = 0;", "uint32_t TakenFromPadding = 0;"),
        ("extern \"C\" {", "extern \"C\" { void orrery_added();"),
    ] {
        assert_eq!(verdict_after(old, new), Ok(()));
    }
}

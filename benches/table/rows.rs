//! The Rust side of `benches/cpp/Rows.cpp`.

use std::ffi::{CStr, c_char};
use std::path::Path;

use libloading::Library;

#[derive(Clone, Copy)]
pub enum Side {
    Ours,
    Peer,
}

pub struct Row {
    index: usize,
    pub name: String,
    pub peer: String,
    /// Empty for a timed row.
    pub unit: String,
    /// The least ratio of the peer's figure to ours; 0 for none.
    pub target: f64,
}

#[repr(C)]
struct RowText {
    name: *const c_char,
    peer: *const c_char,
    unit: *const c_char,
    target: f64,
}

#[repr(C)]
struct Entries {
    describe: extern "C" fn(usize) -> *const RowText,
    set_up: extern "C" fn(usize) -> bool,
    run: extern "C" fn(bool, u64) -> f64,
    tear_down: extern "C" fn(),
}

pub struct Rows(&'static Entries);

impl Rows {
    pub fn load(path: &Path) -> Self {
        // SAFETY: the library is ours, it is never unloaded, and `OrreryBench` is an `Entries`.
        Self(unsafe {
            let library = Box::leak(Box::new(Library::new(path).unwrap()));
            &**library.get::<*const Entries>(b"OrreryBench").unwrap()
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = Row> {
        (0..).map_while(|index| {
            // SAFETY: the result is null after the last row, and otherwise good until the next call.
            let row = unsafe { (self.0.describe)(index).as_ref() }?;
            // SAFETY: each is a `std::string`'s text.
            let text = |text| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
            Some(Row {
                index,
                name: text(row.name),
                peer: text(row.peer),
                unit: text(row.unit),
                target: row.target,
            })
        })
    }

    /// Makes `row` the one that `run` runs. False if it lacks its data.
    pub fn set_up(&self, row: &Row) -> bool {
        (self.0.set_up)(row.index)
    }

    /// The nanoseconds that `calls` calls took or, for a row with a unit, its figure.
    pub fn run(&self, side: Side, calls: u64) -> f64 {
        (self.0.run)(matches!(side, Side::Ours), calls)
    }

    pub fn tear_down(&self) {
        (self.0.tear_down)();
    }
}

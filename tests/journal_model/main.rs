//! Model-checks the journal with loom: every interleaving, and every stale value that the memory model allows.
//!
//! This crate stands where `src/journal/mod.rs` does. It compiles the library's own files over another `sync`.
#![allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "the library's files hold more than the models use"
)]

#[path = "../../src/journal/chunk.rs"]
mod chunk;
#[path = "../../src/journal/entry.rs"]
mod entry;
#[path = "../../src/journal/far.rs"]
mod far;
#[path = "../../src/grid/mod.rs"]
mod grid;
#[path = "../../src/journal/log.rs"]
mod log;
#[path = "../../src/journal/publish.rs"]
mod publish;
#[path = "../../src/journal/shared.rs"]
mod shared;
#[path = "../../src/support/mod.rs"]
mod support;
#[path = "../../src/journal/view.rs"]
mod view;

mod models;
mod sync;

use entry::*;
use log::Log;
use publish::Publish;
use view::{ChangesRead, GroundCursor, GroundFilter, JournalView};

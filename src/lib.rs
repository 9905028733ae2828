//! Runtime terrain for game engines: checked sculpt commands, bit-exact replay and a change journal.
//!
//! C++ callers use the headers in `include/Native`, which are generated from this crate.
//! `docs/architecture.md` maps the modules.

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("hashes, wire formats and record layouts assume a 64-bit little-endian target");

mod brush;
pub mod bytes;
pub mod command;
pub mod error;
pub mod feature;
#[doc(hidden)]
pub mod ffi;
pub mod file;
mod format;
pub mod grid;
pub mod ground;
#[cfg(feature = "heightmap")]
pub mod heightmap;
mod history;
pub mod journal;
mod memory;
pub mod query;
mod reader;
pub mod replication;
pub mod save;
pub mod snapshot;
pub mod stack;
pub mod stream;
pub mod tile_queue;
pub mod world;

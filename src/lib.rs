//! Runtime terrain for game engines: checked sculpt commands, bit-exact replay and a change journal.
//!
//! C++ callers use the headers in `include/Native`, which are generated from this crate.
//! `docs/architecture.md` maps the modules.

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("hashes, wire formats and record layouts assume a 64-bit little-endian target");

pub mod command;
pub mod feature;
#[doc(hidden)]
pub mod ffi;
pub mod grid;
pub mod ground;
pub mod io;
pub mod journal;
pub mod query;
pub mod replication;
mod sculpt;
pub mod stream;
pub mod support;
pub mod tile;
pub mod world;

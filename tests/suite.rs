//! Every test that can share a program, since each program is compiled and linked apart.
//!
//! The others cannot: `limits` and `soak` replace the allocator, and `journal_model` stands in for the crate's root.

mod abi;
mod cli;
mod docs;
mod fuzzed;
mod heightmap;
mod promises;

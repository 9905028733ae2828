//! The limits in `docs/limits.md`, under an allocator that counts and that can run out.

mod allocator;
mod files;
mod history;
mod memory;
mod queries;
mod replay;
mod sizes;
mod support;

//! All that the journal's threads share memory through. `tests/journal_model` puts loom's models in its place.

pub(super) use std::cell::UnsafeCell;
pub(super) use std::sync::atomic::{AtomicU64, AtomicUsize};

pub(super) use arc_swap::ArcSwap;
pub(super) use parking_lot::Mutex;

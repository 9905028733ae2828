//! The system's allocator, with a count and a cap for each thread. Code that cannot take a refusal aborts the tests.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

const UNCAPPED: usize = usize::MAX / 2;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES_LEFT: Cell<usize> = const { Cell::new(UNCAPPED) };
}

struct Metered;

// SAFETY: a request is refused, or goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        let Some(left) = BYTES_LEFT.get().checked_sub(layout.size()) else { return std::ptr::null_mut() };
        BYTES_LEFT.set(left);
        // SAFETY: as promised to us.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        BYTES_LEFT.set(BYTES_LEFT.get() + layout.size());
        // SAFETY: as promised to us.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Metered = Metered;

pub fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// How much more memory is allocated after `work` than before.
pub fn bytes_kept_by(work: impl FnOnce()) -> usize {
    let before = BYTES_LEFT.get();
    work();
    before.saturating_sub(BYTES_LEFT.get())
}

/// Runs `work` with only this much memory free.
pub fn with_mebibytes<T>(free: usize, work: impl FnOnce() -> T) -> T {
    BYTES_LEFT.set(free << 20);
    let result = work();
    BYTES_LEFT.set(UNCAPPED);
    result
}

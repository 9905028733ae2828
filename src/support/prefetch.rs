//! Asks the CPU to start loading memory that is about to be read.
//!
//! Rays and copies on a large map spend much of their time on cache misses that wait on one another, and this lets
//! them overlap. A plain read would do the same, but nothing after it could retire until it had arrived.
//! Without it, a copy of heights takes 10 to 30% longer, and a far tile 20 to 70%.
#![allow(unsafe_code)]

#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it neither faults nor changes anything.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

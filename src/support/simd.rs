//! Chooses the SIMD instructions that kernels run on, and has the scalar helpers that vectorise well.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::Level;

/// Only tests force a choice, so everyone else is spared the thread-local read.
static IS_EVER_FORCED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}

/// The widest instructions that the CPU has, unless this thread is working for a world that forces others.
#[inline(always)]
pub(crate) fn chosen() -> Level {
    let forced = if IS_EVER_FORCED.load(Ordering::Relaxed) { FORCED.get() } else { None };
    forced.unwrap_or_else(Level::new)
}

/// While it lives, every kernel on this thread runs on one world's choice.
pub(crate) struct SimdScope {
    /// The choice to go back to, if this scope changed it.
    outer: Option<Option<Level>>,
}

impl SimdScope {
    /// With `None` it changes nothing.
    #[inline]
    pub fn enter(forced: Option<Level>) -> Self {
        if forced.is_none() {
            return Self { outer: None };
        }
        IS_EVER_FORCED.store(true, Ordering::Relaxed);
        Self { outer: Some(FORCED.replace(forced)) }
    }
}

impl Drop for SimdScope {
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.outer {
            FORCED.set(outer);
        }
    }
}

/// Calls an `#[inline(always)]` kernel, whose first argument is the SIMD token, on the [`chosen`] instructions.
macro_rules! vectorized {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        fearless_simd::dispatch!($crate::support::simd::chosen(), simd => $kernel(simd, $($argument),*))
    };
}
pub(crate) use vectorized;

/// `f64::min` without its care for NaN, which costs three more instructions.
#[inline(always)]
pub(crate) fn fast_min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn fast_max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Rounds to the nearest integer by adding 1.5 * 2^52, which shifts the fraction out. Unlike `as`, it vectorises.
#[inline(always)]
pub(crate) fn round_to_i32(value: f64) -> i32 {
    (value + 1.5 * (1u64 << 52) as f64).to_bits() as i32
}

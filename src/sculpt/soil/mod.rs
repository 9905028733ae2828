//! The earthmoving tools: they move earth and never make or lose any.
//!
//! A step copies the posts around it into a flat `site`, so that no tool knows of tile borders. `step` picks the tool; `dig` and `sweep`
//! work out new heights there, with `share`, `pour` and `slump`. Then `ledger` works out which earth went where, and
//! the site goes back into tiles. A volume is a count of millimetres on one post.

#![allow(clippy::redundant_locals, reason = "see `wide`")]

mod dig;
mod ledger;
mod pour;
mod scratch;
mod share;
mod site;
mod slump;
mod step;
mod sweep;
mod tool;

pub(crate) use ledger::{Entry, Ledger};
pub(crate) use site::Site;
pub(crate) use tool::Tool;

/// Rows are padded to a multiple of this many posts, so that loops over a site have no odd ends.
const LANES: usize = 8;
/// No tool moves a post further in one step. Up to twice this, an `f32` holds every whole number and `round` works.
const MAX_MOVE_MM: i32 = 1 << 21;

/// To the nearest whole number within twice `MAX_MOVE_MM`. Unlike a cast, it runs on vectors.
#[inline(always)]
fn round(value: f32) -> i32 {
    const SHIFT: f32 = (6 * MAX_MOVE_MM) as f32;
    const MOST: f32 = (2 * MAX_MOVE_MM - 1) as f32;
    ((max(min(value, MOST), -MOST) + SHIFT).to_bits() as i32).wrapping_sub(SHIFT.to_bits() as i32)
}

/// These two leave out the care for NaN, and so take one instruction.
#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Compiles plain loops for the CPU's widest vectors. The body is a closure, so a loop runs on vectors only if the body
/// first takes its own slices and its own copies of numbers.
macro_rules! wide {
    ($body:expr) => {
        fearless_simd::dispatch!($crate::support::simd::chosen(), _simd => $body)
    };
}
use wide;

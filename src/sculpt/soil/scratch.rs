//! Working memory that a site keeps from step to step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::grid::GROUND_CLASSES;

#[derive(Clone, Copy)]
pub(super) struct Lake {
    pub level: i32,
    /// Where its posts start in `Flood::flooded`.
    pub first: usize,
    /// How many of them have room for more.
    pub filling: i64,
}

/// For `pour`.
#[derive(Default)]
pub(super) struct Flood {
    /// The posts that earth is poured on.
    pub sources: Vec<usize>,
    pub is_seen: Vec<bool>,
    /// The posts beside the lakes, each under its level in one number.
    pub shore: BinaryHeap<Reverse<i64>>,
    /// The levels at which flooded posts run out of room.
    pub full_at: BinaryHeap<Reverse<i32>>,
    pub flooded: Vec<usize>,
    /// Each spills into the next, and the last is rising.
    pub lakes: Vec<Lake>,
}

/// For `slump`.
#[derive(Default)]
pub(super) struct Slide {
    /// The site's heights as they fall, with a margin for a knight's move to land on.
    pub heights: Vec<i32>,
    /// Which vectors of posts may be above the slope from a neighbour. It has a margin too.
    pub is_stale: Vec<bool>,
    /// By material, once asked for.
    pub drops_mm: [f32; GROUND_CLASSES as usize],
}

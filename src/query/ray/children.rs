//! Tests a path against all the children of a node at once: the slab test, on vectors and without a branch.
//!
//! The arithmetic is `f32`, counted from where the path enters a node, and every limit is widened by more than
//! that can lose. So a child may be named that the path just misses, but none is left out.

use std::hint::select_unpredictable as pick;

use fearless_simd::prelude::*;

use super::path::{Path, Span};
use crate::ground::BRANCHING;

/// Each child is widened by this share of the node's side.
const SIDE_MARGIN: f32 = 4e-6;
/// Heights are widened by this share of their size,
const HEIGHT_MARGIN: f32 = 1e-6;
/// and by this many of their units.
const MIN_HEIGHT_MARGIN: f32 = 0.01;

/// The stretch of a path over one node. That over a page also serves the page's tiles and blocks.
#[derive(Clone, Copy)]
pub(super) struct RaySegment {
    /// The node's first cell, which `start` is counted from.
    first: [u32; 2],
    start: [f32; 2],
    inv_dir: [f32; 2],
    /// 1 or -1.
    heading: [f32; 2],
    length: f32,
    side_margin: f32,
    height: f32,
    climb: f32,
    height_margin: f32,
}

/// For each column, or each row, of children: when the path is in it, and how low and high it goes there.
struct Strips<V> {
    enter: V,
    leave: V,
    low: V,
    high: V,
}

impl RaySegment {
    /// `span` is the stretch over the node of `side` cells from cell `first`. Heights are in millimetres.
    #[inline(always)]
    pub fn new(path: &Path, first: [u32; 2], side: u32, span: Span) -> Self {
        let (height, climb) = (path.at(2, span.enter, 0.0) as f32, path.dir[2] as f32);
        let length = (span.leave - span.enter) as f32;
        let start = |axis: usize| path.at(axis, span.enter, first[axis].into()) as f32;
        let inv_dir = [path.inv_dir[0] as f32, path.inv_dir[1] as f32];
        Self {
            first,
            start: [start(0), start(1)],
            inv_dir,
            heading: [1f32.copysign(inv_dir[0]), 1f32.copysign(inv_dir[1])],
            length,
            side_margin: side as f32 * SIDE_MARGIN,
            height,
            climb,
            height_margin: (height.abs() + (climb * length).abs()) * HEIGHT_MARGIN + MIN_HEIGHT_MARGIN,
        }
    }

    /// The same segment with its heights counted in steps above `zero_mm`.
    #[inline(always)]
    pub fn in_steps(self, zero_mm: i32, steps_per_mm: f32) -> Self {
        Self {
            height: (self.height - zero_mm as f32) * steps_per_mm,
            climb: self.climb * steps_per_mm,
            height_margin: self.height_margin * steps_per_mm + MIN_HEIGHT_MARGIN,
            ..self
        }
    }

    /// The children that the path may touch, as bit `BRANCHING * row + column`. There are `V::LEN` along each side,
    /// from cell `first`. `bounds_of_row` gives a row's lows, if they are known, and its highs.
    #[inline(always)]
    pub fn test_children<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        simd: S,
        first: [u32; 2],
        child_side: u32,
        bounds_of_row: impl Fn(usize) -> (Option<V>, V),
    ) -> u64 {
        let columns: Strips<V> = self.strips(simd, 0, first[0], child_side);
        let rows: Strips<V> = self.strips(simd, 1, first[1], child_side);
        // From memory, a value fills a vector in one load. From a register it takes two shuffles.
        // Without this, a ray takes 1 to 6% longer.
        let rows = std::hint::black_box(&rows);
        let mut touched = 0;
        for row in 0..V::LEN {
            let (lows, highs) = bounds_of_row(row);
            let enter = columns.enter.max(rows.enter.as_slice()[row]);
            let leave = columns.leave.min(rows.leave.as_slice()[row]);
            let mut meets = enter.simd_le(leave) & columns.low.max(rows.low.as_slice()[row]).simd_le(highs);
            if let Some(lows) = lows {
                meets &= columns.high.min(rows.high.as_slice()[row]).simd_ge(lows);
            }
            touched |= meets.to_bitmask() << (BRANCHING * row);
        }
        touched
    }

    #[inline(always)]
    fn strips<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        simd: S,
        axis: usize,
        first: u32,
        side: u32,
    ) -> Strips<V> {
        let mut middles = V::splat(simd, 0.0);
        for (index, middle) in middles.as_mut_slice().iter_mut().enumerate() {
            *middle = (index as f32 + 0.5) * side as f32;
        }
        let corner = (first - self.first[axis]) as i32 as f32 - self.start[axis];
        let half = (0.5 * side as f32 + self.side_margin) * self.heading[axis];
        let enter = ((middles - half + corner) * self.inv_dir[axis]).max(0.0);
        let leave = ((middles + half + corner) * self.inv_dir[axis]).min(self.length);
        let (a, b) = (enter * self.climb, leave * self.climb);
        let (low, high) = (self.height - self.height_margin, self.height + self.height_margin);
        Strips { enter, leave, low: a.min(b) + low, high: a.max(b) + high }
    }
}

/// The column and row of each bit that `test_children` gives, in the order that the path reaches them.
pub(super) struct NearestFirst {
    bits: u64,
    westward: bool,
    /// Turns a bit's index back into the child's.
    mirror: u32,
}

impl NearestFirst {
    /// A path never turns back, so row by row and column by column, each in its own direction, is in order.
    #[inline(always)]
    pub fn new(path: &Path, touched: u64) -> Self {
        let (westward, southward) = (path.dir[0] < 0.0, path.dir[1] < 0.0);
        // Taking bits from the top turns both axes round, and swapping bytes turns the rows round.
        let swap = westward != southward;
        Self {
            bits: pick(swap, touched.swap_bytes(), touched),
            westward,
            mirror: pick(swap, (BRANCHING * (BRANCHING - 1)) as u32, 0),
        }
    }
}

impl Iterator for NearestFirst {
    type Item = [u32; 2];

    #[inline(always)]
    fn next(&mut self) -> Option<[u32; 2]> {
        let bit = pick(self.westward, self.bits.checked_ilog2()?, self.bits.trailing_zeros());
        self.bits ^= 1 << bit;
        let index = bit ^ self.mirror;
        Some([index % BRANCHING as u32, index / BRANCHING as u32])
    }
}

//! Tests a path against all the children of a square at once, on vectors and without a branch.
//!
//! The arithmetic is `f32`, counted from where the path enters the square, and every limit is widened by more than
//! that can lose. So a child may be named that the path just misses, but none is left out.

use fearless_simd::prelude::*;

use super::path::{Path, Span};
use crate::ground::FAN;

/// Each child is widened by this share of its side.
const SIDE_MARGIN: f32 = 1e-4;
/// Heights are widened by this share of their size, and by this many of their units.
const HEIGHT_MARGIN: (f32, f32) = (1e-6, 0.01);

/// A square of the map.
#[derive(Clone, Copy)]
pub(super) struct Square {
    pub first: [u32; 2],
    /// In cells.
    pub side: u32,
}

/// What the children's bounds are counted in.
#[derive(Clone, Copy)]
pub(super) struct HeightUnit {
    pub zero_mm: f64,
    pub per_mm: f64,
}

impl HeightUnit {
    pub const MILLIMETRES: Self = Self { zero_mm: 0.0, per_mm: 1.0 };
}

/// For each column, or each row, of children: when the path is in it, and how low and high it goes there.
struct Strips<V> {
    enter: V,
    leave: V,
    low: V,
    high: V,
}

/// The children that the path may touch, as bit `FAN * row + column`. There are `V::LEN` along each side.
/// `bounds_of_row` gives the lows and the highs of a row of them.
#[inline(always)]
pub(super) fn sweep<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    path: &Path,
    (square, span): (Square, Span),
    unit: HeightUnit,
    bounds_of_row: impl Fn(usize) -> (V, V),
) -> u64 {
    let child_side = f64::from(square.side) / V::LEN as f64;
    let length = (span.leave - span.enter) as f32;
    let height = (path.at(2, span.enter, unit.zero_mm) * unit.per_mm) as f32;
    let climb = (path.velocity[2] * unit.per_mm) as f32;
    let margin = (height.abs() + (climb * length).abs()) * HEIGHT_MARGIN.0 + HEIGHT_MARGIN.1;
    let mut lines = V::splat(simd, 0.0);
    for (index, line) in lines.as_mut_slice().iter_mut().enumerate() {
        *line = index as f32;
    }
    let strips = {
        #[inline(always)]
        |axis: usize| {
            let start = (path.at(axis, span.enter, square.first[axis].into()) / child_side) as f32;
            let pace = (path.pace[axis] * child_side) as f32;
            let to_near_edge = (path.backward[axis] as f32 - 0.5) * (1.0 + 2.0 * SIDE_MARGIN);
            let to_middles = lines + (0.5 - start);
            let enter = ((to_middles + to_near_edge) * pace).max(0.0);
            let leave = ((to_middles - to_near_edge) * pace).min(length);
            let (a, b) = (enter * climb, leave * climb);
            Strips { enter, leave, low: a.min(b) + (height - margin), high: a.max(b) + (height + margin) }
        }
    };
    let (columns, rows) = (strips(0), strips(1));
    let mut touched = 0;
    for row in 0..V::LEN {
        let (lows, highs) = bounds_of_row(row);
        let crosses = columns
            .enter
            .max(rows.enter.as_slice()[row])
            .simd_le(columns.leave.min(rows.leave.as_slice()[row]));
        let dips_in = columns.low.max(rows.low.as_slice()[row]).simd_le(highs);
        let rises_in = columns.high.min(rows.high.as_slice()[row]).simd_ge(lows);
        touched |= (crosses & dips_in & rises_in).to_bitmask() << (FAN * row);
    }
    touched
}

/// The column and row of each bit of a sweep, in the order that the path reaches them.
#[derive(Clone)]
pub(super) struct NearestFirst {
    bits: u64,
    /// Turns the place of a bit back into the child's.
    mirror: u32,
}

impl NearestFirst {
    /// A path never turns back, so row by row and column by column, each in its own direction, is in order.
    #[inline(always)]
    pub fn new(path: &Path, touched: u64) -> Self {
        use std::hint::select_unpredictable as pick;
        const LAST: u32 = FAN as u32 - 1;
        let (west, south) = (path.velocity[0] < 0.0, path.velocity[1] < 0.0);
        let bits = pick(west, touched.reverse_bits(), touched);
        Self {
            bits: pick(west != south, bits.swap_bytes(), bits),
            mirror: pick(west, LAST, 0) | pick(south, LAST * FAN as u32, 0),
        }
    }
}

impl Iterator for NearestFirst {
    type Item = [u32; 2];

    #[inline(always)]
    fn next(&mut self) -> Option<[u32; 2]> {
        if self.bits == 0 {
            return None;
        }
        let index = self.bits.trailing_zeros() ^ self.mirror;
        self.bits &= self.bits - 1;
        Some([index % FAN as u32, index / FAN as u32])
    }
}

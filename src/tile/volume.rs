//! How much earth lies between two versions of a tile.

use fearless_simd::prelude::*;

use super::lanes::counting;
use super::layout::{Extent, SIDE, post_index};
use super::{Classes, PostSet, Posts, Tile};
use crate::grid::{GROUND_CLASSES, HOLE_CLASS, TerrainGrid};
use crate::support::simd::vectorized;

const CLASSES: usize = GROUND_CLASSES as usize;

/// Cut and fill by ground class, in sixths of a millimetre over one cell, so that sums are exact.
#[derive(Clone, Copy, Default)]
pub(crate) struct Volumes {
    pub cut: [u64; CLASSES],
    pub fill: [u64; CLASSES],
}

impl Volumes {
    /// Adds what took `before` to `after`, by the class that each cell had before. A hole holds no earth.
    pub fn add(&mut self, before: &Tile, after: &Tile, extent: Extent) {
        let (old, new) = (before.heights.posts(), after.heights.posts());
        let classes = Classes::of(&before.classes);
        vectorized!(measure([old, new], classes, extent, self));
    }

    pub fn cubic_metres(sixths: u64, grid: &TerrainGrid) -> f64 {
        sixths as f64 * f64::from(grid.spacing_mm) * f64::from(grid.spacing_mm) / 6e9
    }
}

#[inline(always)]
fn measure<S: Simd>(
    simd: S,
    [old, new]: [&Posts; 2],
    classes: &Classes,
    extent: Extent,
    totals: &mut Volumes,
) {
    let width = S::i32s::LEN;
    // How far the west and the east post of each cell of a vector have risen.
    let rises = {
        #[inline(always)]
        |x: usize, y: usize| {
            let (first, next) = (y * SIDE + x, post_index(x + width, y));
            let west = S::i32s::from_slice(simd, &new[first..][..width])
                - S::i32s::from_slice(simd, &old[first..][..width]);
            [west, west.shift_elements_left::<1>(new[next] - old[next])]
        }
    };
    let moved = PostSet::where_heights_differ(new, old).bounds();
    let cells = |min: i32, max: i32, on_map: usize| {
        (min - 1).max(0) as usize..((max + 1) as usize).min(on_map).min(SIDE)
    };
    let (columns, rows) =
        (cells(moved.min_x, moved.max_x, extent.cells_x), cells(moved.min_y, moved.max_y, extent.cells_y));
    if rows.is_empty() {
        return;
    }
    let zero = S::i32s::splat(simd, 0);
    for x in (columns.start / width * width..columns.end).step_by(width) {
        let on_map = counting(simd, x as i32).simd_lt(extent.cells_x as i32);
        let (mut south, mut strip) = (rises(x, rows.start), Strip::new(simd, x, rows.start, classes));
        for y in rows.clone() {
            if !strip.goes_on_to(y) {
                std::mem::replace(&mut strip, Strip::new(simd, x, y, classes)).add_to(totals);
            }
            let north = rises(x, y + 1);
            // The two posts on a cell's diagonal are in both of its triangles.
            let fill = ((south[0].max(0) + north[1].max(0)) << 1) + south[1].max(0) + north[0].max(0);
            let net = ((south[0] + north[1]) << 1) + south[1] + north[0];
            strip.add([on_map.select(fill - net, zero), on_map.select(fill, zero)]);
            south = north;
        }
        strip.add_to(totals);
    }
}

/// Cut and fill down a vector of columns, for as long as each column keeps its class.
struct Strip<'a, S: Simd> {
    /// From the strip's first column on.
    cells: &'a [u8],
    first_row: usize,
    /// The low and the high 16 bits of each are summed apart, so that no lane overflows.
    sums: [[S::i32s; 2]; 2],
}

impl<'a, S: Simd> Strip<'a, S> {
    #[inline(always)]
    fn new(simd: S, x: usize, first_row: usize, classes: &'a Classes) -> Self {
        Self { cells: &classes.cells()[x..], first_row, sums: [[S::i32s::splat(simd, 0); 2]; 2] }
    }

    #[inline(always)]
    fn classes(&self, y: usize) -> &'a [u8] {
        &self.cells[y * SIDE..][..S::i32s::LEN]
    }

    #[inline(always)]
    fn goes_on_to(&self, y: usize) -> bool {
        self.classes(y) == self.classes(self.first_row)
    }

    #[inline(always)]
    fn add(&mut self, sixths: [S::i32s; 2]) {
        for ([low, high], sixths) in self.sums.iter_mut().zip(sixths) {
            (*low, *high) = (*low + (sixths & 0xFFFF), *high + (sixths >> 16));
        }
    }

    #[inline(always)]
    fn add_to(self, totals: &mut Volumes) {
        for (totals, [low, high]) in [&mut totals.cut, &mut totals.fill].into_iter().zip(self.sums) {
            for (lane, &class) in self.classes(self.first_row).iter().enumerate() {
                let sixths = low.as_slice()[lane] as u64 + ((high.as_slice()[lane] as u64) << 16);
                totals[usize::from(class) % CLASSES] += if class == HOLE_CLASS { 0 } else { sixths };
            }
        }
    }
}

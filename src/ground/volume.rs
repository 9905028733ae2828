//! How much earth lies between two versions of a tile.

use fearless_simd::{Level, Simd};

use super::lanes::vectorized;
use super::layout::{Extent, SIDE, post_index};
use super::{Classes, Posts, Tile};
use crate::command::{GROUND_CLASSES, HOLE_CLASS};
use crate::grid::TerrainGrid;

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
        let classes = before.classes.as_deref();
        vectorized!(Level::new(), measure(old, new, classes, extent, &mut self.cut));
        vectorized!(Level::new(), measure(new, old, classes, extent, &mut self.fill));
    }

    pub fn cubic_metres(sixths: u64, grid: &TerrainGrid) -> f64 {
        sixths as f64 * f64::from(grid.spacing_mm) * f64::from(grid.spacing_mm) / 6e9
    }
}

/// Adds up where `upper` stands above `lower`.
#[inline(always)]
fn measure<S: Simd>(
    _: S,
    upper: &Posts,
    lower: &Posts,
    classes: Option<&Classes>,
    extent: Extent,
    totals: &mut [u64; CLASSES],
) {
    let depths: Posts = std::array::from_fn(|index| (upper[index] - lower[index]).max(0));
    if depths.iter().fold(0, |any, depth| any | depth) == 0 {
        return;
    }
    for y in 0..extent.cells_y.min(SIDE) {
        // The two posts on a cell's diagonal are in both of its triangles.
        let sixths = |near: usize, east: usize, far: usize| {
            (2 * (depths[near] + depths[far]) + depths[east] + depths[near + SIDE]) as u32
        };
        let mut row: [u32; SIDE] =
            std::array::from_fn(|x| sixths(y * SIDE + x, y * SIDE + x + 1, (y + 1) * SIDE + x + 1));
        row[SIDE - 1] = sixths(post_index(SIDE - 1, y), post_index(SIDE, y), post_index(SIDE, y + 1));
        let row = &row[..extent.cells_x];
        match classes {
            None => totals[0] += row.iter().map(|&sixths| u64::from(sixths)).sum::<u64>(),
            Some(classes) => {
                for (&sixths, &class) in row.iter().zip(&classes.cells()[y * SIDE..]) {
                    totals[usize::from(class) % CLASSES] +=
                        if class == HOLE_CLASS { 0 } else { u64::from(sixths) };
                }
            }
        }
    }
}

//! The grid's numbers as `f64`s.
//!
//! Converting them in each query would do more than cost instructions. On x86 a conversion waits for whatever its
//! register last held, which would chain each height to the cache miss of the one before.

use super::{TerrainGrid, WorldXY};

/// Takes positions from metres to cells and back. Each pair is X, then Y.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    origin_mm: [f64; 2],
    pub spacing_mm: f64,
    pub cells: [f64; 2],
    /// How many cells rounding can move a position by. A position within this of the rim counts as on it.
    pub rim_slack: f64,
}

impl Frame {
    pub fn of(grid: &TerrainGrid) -> Self {
        let origin_mm = [grid.origin_x_mm, grid.origin_y_mm].map(f64::from);
        let (spacing_mm, cells) = (f64::from(grid.spacing_mm), [grid.cells_x, grid.cells_y].map(f64::from));
        let furthest = origin_mm[0].abs().max(origin_mm[1].abs()) / spacing_mm + cells[0].max(cells[1]);
        Self { origin_mm, spacing_mm, cells, rim_slack: 4.0 * f64::EPSILON * furthest }
    }

    /// A position in cells from post (0, 0).
    #[inline(always)]
    pub fn in_cells(&self, position: WorldXY) -> [f64; 2] {
        let along = |metres: f64, axis: usize| (metres * 1000.0 - self.origin_mm[axis]) / self.spacing_mm;
        [along(position.x, 0), along(position.y, 1)]
    }

    /// One coordinate in metres, from cells.
    #[inline(always)]
    pub fn in_metres(&self, axis: usize, cells: f64) -> f64 {
        (self.origin_mm[axis] + cells * self.spacing_mm) / 1000.0
    }

    /// Whether a position in cells is on the map and short of its far rim. False for -0, which counts as on the rim.
    #[inline(always)]
    pub fn is_inside(&self, [x, y]: [f64; 2]) -> bool {
        // Compared as integers, the bits of a NaN or a negative number exceed those of any count, so one test does.
        (x.to_bits() < self.cells[0].to_bits()) & (y.to_bits() < self.cells[1].to_bits())
    }
}

//! A triangle's name in 32 bits, which is all that physics engines carry from a hit to a question about it.

use super::walk::Cell;
use crate::query::tiles::cell_index;

/// From the low bits up: the class in 4, the part of the cell in 4, and the cell's X and Y in 12 each.
#[derive(Clone, Copy)]
pub(super) struct TriangleId(pub u32);

impl TriangleId {
    /// Ids repeat after this many cells.
    pub const PERIOD: u32 = 1 << 12;

    #[inline(always)]
    pub fn of(cell: &Cell<'_>, part: u8) -> Self {
        let [x, y] = cell.at.map(|along| along % Self::PERIOD);
        Self(u32::from(cell.tile.class(cell_index(cell.at))) | u32::from(part) << 4 | x << 8 | y << 20)
    }

    #[inline(always)]
    pub fn class(self) -> u8 {
        self.0 as u8 & 15
    }

    #[inline(always)]
    pub fn part(self) -> u8 {
        self.0 as u8 >> 4
    }

    /// Of the cells that it may name, the nearest to `near`.
    pub fn cell_near(self, near: [u32; 2]) -> [u32; 2] {
        let along = |first: u32, near: u32| {
            first + (near + Self::PERIOD / 2).saturating_sub(first) / Self::PERIOD * Self::PERIOD
        };
        [along((self.0 >> 8) % Self::PERIOD, near[0]), along(self.0 >> 20, near[1])]
    }
}

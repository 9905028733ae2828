//! Where a position falls on the grid, and the triangle of ground that is there.

use super::tiles::tile_of;
use crate::grid::{Frame, TileXY, WorldXY, WorldXYZ};
use crate::support::simd::{fast_max, fast_min};
use crate::tile::layout::{EAST, POSTS, SIDE};

/// A position in a cell of the map.
#[derive(Clone, Copy)]
pub(super) struct CellPoint {
    pub cell: [u32; 2],
    /// From 0 to 1 along X and Y.
    pub within: [f64; 2],
}

impl CellPoint {
    /// A line between cells belongs to the cell after it, and the far rim to the last cell. `None` off the map.
    #[inline(always)]
    pub fn of(frame: &Frame, position: WorldXY) -> Option<Self> {
        Self::if_inside(frame, position).or_else(|| Self::on_rim(frame, frame.in_cells(position)))
    }

    /// The same for a position that is short of the far rim.
    #[inline(always)]
    pub fn if_inside(frame: &Frame, position: WorldXY) -> Option<Self> {
        let along = frame.in_cells(position);
        frame.is_inside(along).then(|| Self::inside(along))
    }

    /// A position in cells that is known to be inside the rim.
    #[inline(always)]
    pub fn inside([x, y]: [f64; 2]) -> Self {
        let cell = [floor_inside(x), floor_inside(y)];
        Self { cell, within: [x - f64::from(cell[0] as i32), y - f64::from(cell[1] as i32)] }
    }

    #[inline(always)]
    fn on_rim(frame: &Frame, [x, y]: [f64; 2]) -> Option<Self> {
        let slack = frame.rim_slack;
        let locate = |along: f64, cells: f64| {
            let cell = along.min(cells - 1.0) as u32;
            let on_map = (-slack..=cells + slack).contains(&along);
            on_map.then_some((cell, (along - f64::from(cell)).clamp(0.0, 1.0)))
        };
        let ((cell_x, within_x), (cell_y, within_y)) =
            (locate(x, frame.cells[0])?, locate(y, frame.cells[1])?);
        Some(Self { cell: [cell_x, cell_y], within: [within_x, within_y] })
    }

    #[inline(always)]
    pub fn tile(self) -> TileXY {
        tile_of(self.cell[0], self.cell[1])
    }

    /// Whether the point is on the triangle that has the cell's south-east post. The diagonal is.
    #[inline(always)]
    pub fn is_south_east(self) -> bool {
        self.within[0] >= self.within[1]
    }

    /// Whether the cell's east posts are in its tile's east column.
    #[inline(always)]
    pub fn is_in_last_column(self) -> bool {
        self.cell[0] as usize % SIDE == SIDE - 1
    }

    /// Where the corners of the point's triangle are in its tile. The first is also the cell's own index.
    #[inline(always)]
    pub fn corner_indices(self) -> [u32; 3] {
        use std::hint::select_unpredictable as pick;
        const ROW: u32 = SIDE as u32;
        let (x, y) = (self.cell[0] % ROW, self.cell[1] % ROW);
        let first = y * ROW + x;
        let is_last = self.is_in_last_column();
        let east = pick(is_last, EAST as u32 + y, first + 1);
        [
            first,
            pick(self.is_south_east(), east, first + ROW),
            pick(is_last, EAST as u32 + y + 1, first + ROW + 1),
        ]
    }

    /// The values at those corners.
    #[inline(always)]
    pub fn corners<T: Copy>(self, posts: &[T; POSTS]) -> [T; 3] {
        self.corner_indices().map(|index| posts[index as usize])
    }

    /// The value at the point, interpolated from those at its triangle's corners.
    #[inline(always)]
    pub fn blend(self, corners: [impl Into<f64>; 3]) -> f64 {
        let ([first, side, last], [x, y]) = (corners, self.within);
        let (first, side, last) = (first.into(), side.into(), last.into());
        first + (side - first) * fast_max(x, y) + (last - side) * fast_min(x, y)
    }

    /// How the triangle with these heights tilts.
    #[inline(always)]
    pub fn tilt(self, [first, side, last]: [i32; 3], frame: &Frame) -> Tilt {
        let (fall_x, fall_y) =
            if self.is_south_east() { (first - side, side - last) } else { (side - last, first - side) };
        Tilt { fall_x: fall_x.into(), fall_y: fall_y.into(), run: frame.spacing_mm }
    }
}

/// The integer part of a coordinate that is on the map. A cast would also check for NaN and overflow.
#[inline(always)]
pub(super) fn floor_inside(along: f64) -> u32 {
    const UNIT_LAST_BIT: f64 = (1u64 << (f64::MANTISSA_DIGITS - 1)) as f64;
    let nearest = along + UNIT_LAST_BIT;
    (nearest.to_bits() as u32).wrapping_sub(u32::from(nearest - UNIT_LAST_BIT > along))
}

/// How far a triangle falls along each axis over one cell's run, in millimetres.
#[derive(Clone, Copy)]
pub(super) struct Tilt {
    fall_x: f64,
    fall_y: f64,
    run: f64,
}

impl Tilt {
    #[inline(always)]
    pub fn normal(self) -> WorldXYZ {
        let length = (self.fall_squared() + self.run * self.run).sqrt();
        WorldXYZ { x: self.fall_x / length, y: self.fall_y / length, z: self.run / length }
    }

    /// Rise over run, straight uphill.
    #[inline(always)]
    pub fn slope(self) -> f64 {
        self.fall_squared().sqrt() / self.run
    }

    #[inline(always)]
    fn fall_squared(self) -> f64 {
        self.fall_x * self.fall_x + self.fall_y * self.fall_y
    }
}

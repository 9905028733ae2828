//! Posts, cells, tiles and the ranges over them.

mod angle;
mod frame;
mod range;
mod rect;

pub(crate) use angle::{QUARTER_TURN, angle_of, cos_sin};
pub(crate) use frame::Frame;
pub use range::{TileRange, TileXY};
pub(crate) use rect::Rect;

use smart_default::SmartDefault;

use crate::support::error::{Result, ensure};

/// Numbers the publishes on one machine. It rises with each one, and is not comparable between machines.
pub type Revision = u64;

/// Cells along each side of a world's edit tile.
pub const EDIT_TILE_CELLS: u32 = 32;

/// A position on the map, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct WorldXY {
    /// Metres.
    pub x: f64,
    /// Metres.
    pub y: f64,
}

/// Rounds to the nearest millimetre, and saturates. NaN gives `i32::MIN`, where no brush may be centred.
pub fn to_millimetres(metres: f64) -> i32 {
    if metres.is_nan() { i32::MIN } else { (metres * 1000.0).round() as i32 }
}

/// A point in metres, or a direction. Z is up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct WorldXYZ {
    /// Metres.
    pub x: f64,
    /// Metres.
    pub y: f64,
    /// Metres, upward.
    pub z: f64,
}

/// The layout of a map: where its posts (height samples) are, and how the cells between them group into edit tiles.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct TerrainGrid {
    /// World X of post (0, 0).
    pub origin_x_mm: i32,
    /// World Y of post (0, 0).
    pub origin_y_mm: i32,
    /// Distance between neighbouring posts.
    #[default(1000)]
    pub spacing_mm: u32,
    /// Cells along X. There is one more post than cells.
    pub cells_x: u32,
    /// Cells along Y.
    pub cells_y: u32,
    /// Cells along each side of an edit tile. A world accepts only the default; a standalone journal accepts any.
    #[default(EDIT_TILE_CELLS)]
    pub tile_cells: u32,
}

impl TerrainGrid {
    /// A grid at the origin with one-metre cells.
    pub fn with_cells(cells_x: u32, cells_y: u32) -> Self {
        Self { cells_x, cells_y, ..Self::default() }
    }

    /// Whether the grid describes any ground, with tiles that `TileXY` can number.
    pub(crate) fn is_valid(&self) -> bool {
        let numbered = |cells: u32| cells != 0 && u64::from(cells) <= u64::from(self.tile_cells) << 31;
        self.spacing_mm != 0 && numbered(self.cells_x) && numbered(self.cells_y)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(
            self.is_valid(),
            BadGrid,
            "a grid needs Spacing_mm, CellsX, CellsY and TileCells above 0, and at most 2^31 tiles a side; \
             this one has {} mm spacing, {} x {} cells and {} cells a tile",
            self.spacing_mm,
            self.cells_x,
            self.cells_y,
            self.tile_cells
        );
        Ok(())
    }

    /// Every edit tile of a valid grid.
    pub fn tiles(&self) -> TileRange {
        let last = |cells: u32| ((cells - 1) / self.tile_cells) as i32;
        TileRange::new(0, 0, last(self.cells_x), last(self.cells_y))
    }

    pub(crate) fn posts(&self) -> Rect {
        Rect::new(0, 0, self.cells_x as i32, self.cells_y as i32)
    }

    pub(crate) fn cells(&self) -> Rect {
        Rect::new(0, 0, self.cells_x as i32 - 1, self.cells_y as i32 - 1)
    }

    /// The part of a rectangle that is on the map, in millimetres. `None` if there is none, or for NaN.
    pub(crate) fn clip_mm(&self, min: WorldXY, max: WorldXY) -> Option<([f64; 2], [f64; 2])> {
        let clip = |low: f64, high: f64, origin_mm: i32, cells: u32| {
            let (first, low, high) = (f64::from(origin_mm), low * 1000.0, high * 1000.0);
            let last = first + f64::from(cells) * f64::from(self.spacing_mm);
            (low <= high && low <= last && high >= first).then(|| (low.max(first), high.min(last)))
        };
        let (x, y) = (
            clip(min.x, max.x, self.origin_x_mm, self.cells_x)?,
            clip(min.y, max.y, self.origin_y_mm, self.cells_y)?,
        );
        Some(([x.0, y.0], [x.1, y.1]))
    }

    /// The tiles under a rectangle that is on the map.
    pub(crate) fn tiles_at_mm(&self, min: [f64; 2], max: [f64; 2]) -> TileRange {
        let (tile_mm, last) = (f64::from(self.tile_cells) * f64::from(self.spacing_mm), self.tiles().max);
        let tile = |position: f64, origin_mm: i32, last: i32| {
            (((position - f64::from(origin_mm)) / tile_mm) as i32).min(last)
        };
        let [min, max] = [min, max]
            .map(|[x, y]| TileXY::new(tile(x, self.origin_x_mm, last.x), tile(y, self.origin_y_mm, last.y)));
        TileRange { min, max }
    }

    /// The min and max corner of `range`, not clipped to the map.
    pub fn corners(&self, range: TileRange) -> (WorldXY, WorldXY) {
        let tile_mm = f64::from(self.tile_cells) * f64::from(self.spacing_mm);
        let corner = |tile: TileXY, past: f64| WorldXY {
            x: (f64::from(self.origin_x_mm) + (f64::from(tile.x) + past) * tile_mm) / 1000.0,
            y: (f64::from(self.origin_y_mm) + (f64::from(tile.y) + past) * tile_mm) / 1000.0,
        };
        (corner(range.min, 0.0), corner(range.max, 1.0))
    }
}

impl std::fmt::Display for TerrainGrid {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { origin_x_mm, origin_y_mm, spacing_mm, cells_x, cells_y, .. } = self;
        write!(out, "{cells_x} x {cells_y} cells of {spacing_mm} mm from ({origin_x_mm}, {origin_y_mm})")
    }
}

/// How many ground classes there are, the hole included.
pub const GROUND_CLASSES: u8 = 16;
/// The class of a cell with no ground.
pub const HOLE_CLASS: u8 = 15;
/// How many paint layers a world has. A post's weights always sum to 255.
pub const PAINT_LAYERS: u8 = 16;

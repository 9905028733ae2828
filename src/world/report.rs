//! What an edit did, or would do, in figures that a game can charge for.

use super::plan::Plan;
use crate::grid::{TerrainGrid, TileRange};
use crate::ground::Ground;
use crate::journal::GroundChangeWhat;
use crate::tile::Volumes;
use crate::tile::layout::Extent;

/// What an edit moved. Volumes measure the ground as queries see it, and are the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundReport {
    /// The changed range.
    pub edit_tiles: TileRange,
    /// Cubic metres taken away, in all.
    pub cut_m3: f64,
    /// Cubic metres added, in all.
    pub fill_m3: f64,
    /// Cubic metres taken away, by the class that each cell had before the edit. A hole holds no earth.
    pub cut_by_class_m3: [f64; 16],
    /// Cubic metres added, likewise.
    pub fill_by_class_m3: [f64; 16],
    /// Which values really differ.
    pub moved: GroundChangeWhat,
    /// Unused.
    pub padding: [u8; 7],
}

impl Plan {
    /// `ground` is the ground that the plan was made on.
    pub fn report(&self, ground: &Ground, grid: &TerrainGrid) -> GroundReport {
        let mut volumes = Volumes::default();
        for change in self.changes.iter().filter(|change| change.moved.intersects(GroundChangeWhat::Heights))
        {
            volumes.add(ground.tile(change.at), &change.tile, Extent::of(grid, change.at));
        }
        let cubic_metres = |sixths| Volumes::cubic_metres(sixths, grid);
        GroundReport {
            edit_tiles: self.changed,
            cut_m3: cubic_metres(volumes.cut.iter().sum()),
            fill_m3: cubic_metres(volumes.fill.iter().sum()),
            cut_by_class_m3: volumes.cut.map(cubic_metres),
            fill_by_class_m3: volumes.fill.map(cubic_metres),
            moved: self.moved(),
            padding: [0; 7],
        }
    }
}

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

impl GroundReport {
    /// `ground` is the ground that the plan was made on.
    pub(super) fn of(plan: &Plan, ground: &Ground, grid: &TerrainGrid) -> Self {
        let mut volumes = Volumes::default();
        for change in plan.changes.iter().filter(|change| change.moved.intersects(GroundChangeWhat::Heights))
        {
            volumes.add(ground.tile(change.at), &change.tile, Extent::of(grid, change.at));
        }
        let cubic_metres = |sixths| Volumes::cubic_metres(sixths, grid);
        Self {
            edit_tiles: plan.changed,
            cut_m3: cubic_metres(volumes.cut.iter().sum()),
            fill_m3: cubic_metres(volumes.fill.iter().sum()),
            cut_by_class_m3: volumes.cut.map(cubic_metres),
            fill_by_class_m3: volumes.fill.map(cubic_metres),
            moved: plan.moved(),
            padding: [0; 7],
        }
    }
}

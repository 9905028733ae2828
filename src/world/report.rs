//! What an edit did, or would do, in figures that a game can charge for.

use super::plan::Plan;
use crate::command::post_volume_mm3;
use crate::grid::{TerrainGrid, TileRange};
use crate::ground::Ground;
use crate::journal::GroundChangeWhat;
use crate::sculpt::soil::Entry;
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
    /// Cubic millimetres of each material that a tool took from the ground. Undoing a tool swaps this and `Laid_mm3`.
    pub dug_mm3: [i64; 16],
    /// Cubic millimetres of each material that it laid. The load gains what is dug, and loses what is laid.
    pub laid_mm3: [i64; 16],
    /// What each material in the ground gained, or lost, where two of them met and became one. These sum to 0.
    pub mixed_mm3: [i64; 16],
    /// What a tool was asked to move and did not.
    pub not_moved_mm3: i64,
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
        let in_mm3 = |volume: i64| volume.saturating_mul(post_volume_mm3(grid));
        let by_material = |of: fn(&Entry) -> i64| {
            let mut volumes = [0; 16];
            plan.ledger
                .entries
                .iter()
                .for_each(|entry| volumes[usize::from(entry.material)] = in_mm3(of(entry)));
            volumes
        };
        Self {
            dug_mm3: by_material(|entry| entry.dug),
            laid_mm3: by_material(|entry| entry.laid),
            mixed_mm3: by_material(|entry| entry.mixed),
            not_moved_mm3: plan.ledger.not_moved_mm3,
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

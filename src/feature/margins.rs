//! How far outside its outline each effect of a feature goes.

use std::f64::consts::SQRT_2;

use super::{Feature, FeatureEarthworks, FeatureKind, PlacedFeature};
use crate::grid::TerrainGrid;

/// Other features' batters start to give way this far from ground that they must leave alone, within a range of cells.
const CLEARANCE_MM: f64 = 4000.0;
const CLEARANCE_CELLS: (f64, f64) = (2.0, 16.0);

/// A segment counts toward a post's height if it is less than twice as far as the nearest, plus this many half-widths.
/// More makes the inside of a bend gentler, and the straight grades beside it shorter.
pub(crate) const BEND_HALF_WIDTHS: f64 = 0.75;

/// Keeps `Margins::blend` under a tile more than `Margins::hashed`, which the limits on tiles count.
const MAX_BLEND_CELLS: f64 = 28.0;

/// Millimetres from the outline.
#[derive(Clone, Copy)]
pub(crate) struct Margins {
    /// The level strip before the batter. A triangle that overlaps the outline has no post further out.
    pub verge: f64,
    /// How far past the verge other features' batters give way. 0 if the feature's own batters hold the ground both ways.
    pub clearance: f64,
    /// The tiles this near have the feature in their hash. Saves and records store hashes, so it may never change.
    pub hashed: f64,
    /// No post or cell further out changes.
    pub effect: f64,
    /// The segments this near to a post may have a say in its height.
    pub blend: f64,
}

impl Feature {
    /// Whether it leaves some of the ground inside its outline as it is.
    fn spares_ground(&self) -> bool {
        !self.moves_ground() || self.earthworks != FeatureEarthworks::CutAndFill
    }
}

impl PlacedFeature {
    pub(crate) fn margins(&self, grid: &TerrainGrid) -> Margins {
        let (feature, cell) = (&self.feature, f64::from(grid.spacing_mm));
        let verge = SQRT_2 * cell;
        let clearance = match feature.spares_ground() {
            true => CLEARANCE_MM.clamp(CLEARANCE_CELLS.0 * cell, CLEARANCE_CELLS.1 * cell),
            false => 0.0,
        };
        let hashed = feature.reach_mm().max(feature.paint_reach_mm());
        let effect = hashed.max(verge + clearance);
        // Inside a bend, the height at one leg's edge takes in the other leg, some way off.
        let bend = match feature.kind {
            FeatureKind::Path => {
                ((1.0 + BEND_HALF_WIDTHS) * self.outline.widest + 2.0 * verge).min(MAX_BLEND_CELLS * cell)
            }
            _ => 0.0,
        };
        Margins { verge, clearance, hashed, effect, blend: effect.max(bend) }
    }
}

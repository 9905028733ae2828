//! Which features touch a rectangle.

use std::sync::Arc;

use super::Snapshot;
use crate::feature::PlacedFeature;
use crate::grid::WorldXY;
use crate::ground::features_over;

impl Snapshot {
    /// The features whose outlines touch a rectangle, or a point, on the map, from the bottom of the stack up.
    pub fn features_in(&self, min: WorldXY, max: WorldXY) -> Vec<&Arc<PlacedFeature>> {
        let Some((min, max)) = self.grid.clip_mm(min, max) else { return Vec::new() };
        let mut features = features_over(&self.ground, self.grid.tiles_at_mm(min, max).iter(), |_| true);
        features.retain(|feature| feature.outline.touches(min, max));
        features
    }
}

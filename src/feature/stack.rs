//! The feature stack: which features there are, in what order, and how ops change them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rpds::HashTrieMapSync;
use rustc_hash::FxBuildHasher;

use super::edit::{FeatureDelta, StackEdit};
use super::{FeatureOp, FeatureOpKind, FeaturePoint, MAX_RANK, PlacedFeature};
use crate::grid::TerrainGrid;
use crate::support::error::{Result, ensure, error};

/// The features by id. Snapshots share all of it that an edit did not change.
#[derive(Clone, Default)]
pub(crate) struct Stack {
    by_id: HashTrieMapSync<u64, Arc<PlacedFeature>, FxBuildHasher>,
    /// Those whose outlines leave the map.
    overhanging: HashTrieMapSync<u64, Arc<PlacedFeature>, FxBuildHasher>,
    /// No feature has ever had a higher rank.
    pub top_rank: u64,
}

impl Stack {
    /// The stack that a save describes.
    pub fn of(features: &[Arc<PlacedFeature>], top_rank: u64, grid: &TerrainGrid) -> Result<Self> {
        let mut stack = Self { top_rank, ..Self::default() };
        features.iter().for_each(|feature| stack.insert(feature, grid));
        ensure!(
            stack.by_id.size() == features.len() && top_rank <= MAX_RANK,
            Corrupt,
            "the features do not make a stack"
        );
        Ok(stack)
    }

    fn insert(&mut self, feature: &Arc<PlacedFeature>, grid: &TerrainGrid) {
        let (id, outline) = (feature.feature().id, &feature.outline);
        let leaves = |centre: f64, offset: f64, half_width: f64, origin_mm: i32, cells: u32| {
            let from_origin = centre + offset - f64::from(origin_mm);
            from_origin < half_width
                || from_origin + half_width > f64::from(cells) * f64::from(grid.spacing_mm)
        };
        let overhangs = outline.ends.iter().any(|end| {
            leaves(outline.centre[0], end.x, end.half_width, grid.origin_x_mm, grid.cells_x)
                || leaves(outline.centre[1], end.y, end.half_width, grid.origin_y_mm, grid.cells_y)
        });
        if overhangs {
            self.overhanging.insert_mut(id, feature.clone());
        }
        self.by_id.insert_mut(id, feature.clone());
    }

    pub fn overhanging(&self) -> impl Iterator<Item = &Arc<PlacedFeature>> {
        self.overhanging.values()
    }

    pub fn get(&self, id: u64) -> Option<&Arc<PlacedFeature>> {
        self.by_id.get(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Arc<PlacedFeature>> {
        self.by_id.values()
    }

    /// The edit that `ops` make, each seeing the ones before it.
    pub fn edit_from_ops(&self, ops: &[(FeatureOp, &[FeaturePoint])]) -> Result<StackEdit> {
        let (mut staged, mut top_rank) = (Staged::on(self), self.top_rank);
        let deltas = ops.iter().map(|(op, points)| {
            let (id, before) = (op.feature.id, staged.get(op.feature.id).cloned());
            ensure!(op.kind.is_known(), InvalidArgument, "{} is not a kind of feature op", op.kind.0);
            ensure!(id != 0, BadFeature, "a feature's Id may not be 0");
            let rank = match (op.kind, &before) {
                (FeatureOpKind::Insert, None) => top_rank + 1,
                (FeatureOpKind::Insert, Some(_)) => {
                    return Err(error!(Conflict, "there is already a feature {id}"));
                }
                (_, Some(before)) => before.rank(),
                (_, None) => return Err(error!(Conflict, "there is no feature {id}")),
            };
            let rank = if op.rank == 0 { rank } else { op.rank };
            top_rank = top_rank.max(rank).min(MAX_RANK);
            let after = op.kind.gives_feature().then(|| PlacedFeature::new(&op.feature, points, rank));
            let delta = FeatureDelta {
                id,
                before,
                after: after.transpose()?.map(Arc::new),
                is_bake: op.kind == FeatureOpKind::Bake,
            };
            staged.make(&delta);
            Ok(delta)
        });
        Ok(StackEdit { deltas: deltas.collect::<Result<_>>()? })
    }

    /// The edit that leaves each feature as given, one after another.
    pub fn edit_from_states(&self, features: Vec<(u64, Option<Arc<PlacedFeature>>)>) -> StackEdit {
        let mut staged = Staged::on(self);
        let deltas = features.into_iter().map(|(id, after)| {
            let delta = FeatureDelta { id, before: staged.get(id).cloned(), after, is_bake: false };
            staged.make(&delta);
            delta
        });
        StackEdit { deltas: deltas.collect() }
    }

    /// What `edit` leaves of each feature that it names. Refuses an edit that was made on other features.
    pub fn outcome_of(&self, edit: &StackEdit) -> Result<BTreeMap<u64, Option<Arc<PlacedFeature>>>> {
        let mut staged = Staged::on(self);
        for delta in &edit.deltas {
            ensure!(
                staged.get(delta.id) == delta.before.as_ref(),
                Conflict,
                "the edit no longer fits: feature {} is not as the edit left it",
                delta.id
            );
            staged.make(delta);
        }
        Ok(staged.changed)
    }

    /// Makes an edit that `outcome_of` has accepted.
    pub fn apply(&mut self, edit: &StackEdit, grid: &TerrainGrid) {
        for FeatureDelta { id, before, after, .. } in &edit.deltas {
            if before.is_some() {
                self.by_id.remove_mut(id);
                self.overhanging.remove_mut(id);
            }
            if let Some(feature) = after {
                self.top_rank = self.top_rank.max(feature.rank());
                self.insert(feature, grid);
            }
        }
    }
}

/// The stack part of the way through an edit.
struct Staged<'a> {
    stack: &'a Stack,
    changed: BTreeMap<u64, Option<Arc<PlacedFeature>>>,
}

impl<'a> Staged<'a> {
    fn on(stack: &'a Stack) -> Self {
        Self { stack, changed: BTreeMap::new() }
    }

    fn get(&self, id: u64) -> Option<&Arc<PlacedFeature>> {
        self.changed.get(&id).map_or_else(|| self.stack.get(id), Option::as_ref)
    }

    fn make(&mut self, delta: &FeatureDelta) {
        self.changed.insert(delta.id, delta.after.clone());
    }
}

//! Feature ops: commits, their undo and redo, and ops from elsewhere, all on one path.

use std::sync::Arc;

use super::plan::Change;
use super::writer::Writer;
use super::{GroundReport, World};
use crate::error::{Result, ensure};
use crate::feature::{FeatureOp, FeaturePoint, PlacedFeature};
use crate::journal::ChangeCause;
use crate::stack::{FeatureEdit, compose};

/// Ops, each with its feature's points.
pub type FeatureOps<'a> = [(FeatureOp, &'a [FeaturePoint])];

impl World {
    /// Applies all of `ops` as one publish, or none of them, and returns the edit that they made.
    pub fn apply_feature_ops(&self, ops: &FeatureOps<'_>, cause: ChangeCause) -> Result<FeatureEdit> {
        let turn = self.take_turn()?;
        let edit = turn.writer().stack.edit_of(ops)?;
        turn.apply_feature_edit(&edit, cause)?;
        Ok(edit)
    }

    /// Makes an edit again or, given its [`FeatureEdit::inverse`], takes it back.
    pub fn apply_feature_edit(&self, edit: &FeatureEdit, cause: ChangeCause) -> Result<()> {
        self.take_turn()?.apply_feature_edit(edit, cause)
    }

    /// The cut and fill that `ops` would cause. Nothing changes.
    pub fn preview_feature_ops(&self, ops: &FeatureOps<'_>) -> Result<GroundReport> {
        let turn = self.take_turn()?;
        let mut writer = turn.writer();
        let edit = writer.stack.edit_of(ops)?;
        writer.plan_features(&edit)?;
        Ok(writer.report())
    }

    /// The feature with this id.
    pub fn feature(&self, id: u64) -> Option<Arc<PlacedFeature>> {
        self.guarded.lock().writer.borrow().stack.get(id).cloned()
    }
}

impl super::turn::Turn<'_> {
    pub fn apply_feature_edit(&self, edit: &FeatureEdit, cause: ChangeCause) -> Result<()> {
        ensure!(
            cause.edits_features(),
            InvalidArgument,
            "feature ops have the cause Commit or Undo, not {cause:?}"
        );
        if edit.swaps.is_empty() {
            return Ok(());
        }
        self.writer().plan_features(edit)?;
        self.writer().apply_features(edit);
        self.publish(cause)
    }
}

impl Writer {
    pub fn plan_features(&mut self, edit: &FeatureEdit) -> Result<()> {
        let (snapshot, tools) = (self.snapshots.working(), &mut self.tools);
        self.plan.clear(&mut tools.pool);
        for (at, features) in self.stack.relist(edit, &snapshot.ground, &snapshot.grid)? {
            let old = snapshot.ground.tile(at);
            let tile = compose(
                old.sculpted().clone(),
                features.into(),
                (&snapshot.grid, at),
                tools.level,
                &mut tools.pool,
            );
            self.plan.cover_differences(&snapshot.grid, at, old, &tile);
            self.plan.changes.push(Change { at, moved: tile.moved_from(old), tile });
        }
        Ok(())
    }

    pub fn apply_features(&mut self, edit: &FeatureEdit) {
        let grid = self.snapshots.working().grid;
        let features = edit.swaps.iter().flat_map(|swap| swap.before.iter().chain(&swap.after));
        self.unpublished.feature_tiles.extend(features.map(|feature| feature.footprint(&grid)));
        self.stack.apply(edit);
        self.apply_plan();
    }
}

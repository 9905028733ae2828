//! Feature ops: commits, their undo and redo, and ops from elsewhere, all on one path.

use std::sync::Arc;

use super::lock::this_thread;
use super::plan::Change;
use super::transaction::Turn;
use super::writer::Writer;
use super::{GroundReport, World};
use crate::feature::{FeatureEdit, FeatureOp, FeaturePoint, PlacedFeature, Stack};
use crate::ground::GroundPageXY;
use crate::journal::ChangeCause;
use crate::support::error::{Result, ensure};
use crate::tile::{Sharing, compose};

/// Ops, each with its feature's points.
pub type FeatureOps<'a> = [(FeatureOp, &'a [FeaturePoint])];

impl World {
    /// Applies all of `ops` as one publish, or none of them, and returns the edit that they made.
    pub fn apply_feature_ops(&self, ops: &FeatureOps<'_>, cause: ChangeCause) -> Result<FeatureEdit> {
        let turn = self.take_editing_turn()?;
        let edit = turn.edit_from_ops(ops)?;
        turn.apply_feature_edit(&edit, cause, None).map(|()| edit)
    }

    /// Makes an edit again or, given its [`FeatureEdit::inverse`], takes it back.
    pub fn apply_feature_edit(&self, edit: &FeatureEdit, cause: ChangeCause) -> Result<()> {
        self.take_editing_turn()?.apply_feature_edit(edit, cause, None)
    }

    /// The cut and fill that `ops` would cause. Nothing changes.
    pub fn preview_feature_ops(&self, ops: &FeatureOps<'_>) -> Result<GroundReport> {
        let turn = self.take_turn()?;
        turn.plan_features(&turn.edit_from_ops(ops)?, false, |missing| {
            turn.borrow_pages(&missing).map(|()| true)
        })?;
        Ok(turn.report())
    }

    /// The feature with this id. The world keeps it until this thread finds another, so that a caller who is given only
    /// the address of its points can read them while other threads edit.
    pub fn feature(&self, id: u64) -> Option<Arc<PlacedFeature>> {
        let found = self.published.load().stack.get(id)?.clone();
        self.found_features.lock().insert(this_thread(), found.clone());
        Some(found)
    }
}

impl Turn<'_> {
    pub fn edit_from_ops(&self, ops: &FeatureOps<'_>) -> Result<FeatureEdit> {
        self.writer().snapshots.working().stack.edit_from_ops(ops)
    }

    pub fn edit_from_states(&self, features: Vec<(u64, Option<Arc<PlacedFeature>>)>) -> FeatureEdit {
        self.writer().snapshots.working().stack.edit_from_states(features)
    }

    /// Plans, applies and publishes an edit, as record `seq` if there is one.
    pub fn apply_feature_edit(&self, edit: &FeatureEdit, cause: ChangeCause, seq: Option<u64>) -> Result<()> {
        self.apply_feature_edit_if(edit, cause, seq, |missing| self.borrow_pages(&missing).map(|()| true))
            .map(drop)
    }

    /// The same if `borrow` gets the pages that it is given. Returns how many tiles were worked on, or `None` if not.
    pub fn apply_feature_edit_if(
        &self,
        edit: &FeatureEdit,
        cause: ChangeCause,
        seq: Option<u64>,
        borrow: impl FnOnce(Vec<GroundPageXY>) -> Result<bool>,
    ) -> Result<Option<u64>> {
        ensure!(
            cause.edits_features(),
            InvalidArgument,
            "feature ops have the cause Commit or Undo, not {cause:?}"
        );
        if edit.deltas.is_empty() {
            return Ok(Some(0));
        }
        // An authority and its replayers both come this way, so by default the one accepts only what the others take.
        let is_budgeted = seq.is_some() && self.tile_allowance().is_unlimited();
        let Some(tiles) = self.plan_features(edit, is_budgeted, borrow)? else { return Ok(None) };
        self.land_borrowed()?;
        self.writer_for(seq)?.apply_features(edit);
        self.publish(cause).map(|()| Some(tiles))
    }

    fn plan_features(
        &self,
        edit: &FeatureEdit,
        is_budgeted: bool,
        borrow: impl FnOnce(Vec<GroundPageXY>) -> Result<bool>,
    ) -> Result<Option<u64>> {
        let lists = self.writer().rebuild_tile_lists(edit, is_budgeted)?;
        let tiles = lists.len();
        if !borrow(self.pages_under(lists.iter().map(|&(at, _)| at.into())))? {
            return Ok(None);
        }
        self.writer().plan_features(lists).map(|()| Some(tiles as u64))
    }
}

impl Writer {
    fn rebuild_tile_lists(&self, edit: &FeatureEdit, is_budgeted: bool) -> Result<crate::ground::TileLists> {
        let snapshot = self.snapshots.working();
        crate::ground::rebuild_tile_lists(
            edit,
            &snapshot.stack,
            &snapshot.ground,
            &snapshot.grid,
            is_budgeted,
        )
    }

    fn plan_features(&mut self, lists: crate::ground::TileLists) -> Result<()> {
        let (snapshot, tools) = (self.snapshots.working(), &mut self.tools);
        self.plan.clear(&mut tools.pool);
        let sharing = &mut Sharing::default();
        for (at, features) in lists {
            let old = snapshot.ground.tile(at);
            let tile = compose(
                old.sculpted().clone(),
                sharing.list(at, features),
                (&snapshot.grid, at),
                &mut tools.pool,
                sharing,
            );
            self.plan.cover_differences(&snapshot.grid, at, old, &tile);
            self.plan.changes.push(Change { at, moved: tile.moved_from(old), tile });
        }
        Ok(())
    }

    fn apply_features(&mut self, edit: &FeatureEdit) {
        let grid = self.snapshots.working().grid;
        let features = edit.deltas.iter().flat_map(|delta| delta.before.iter().chain(&delta.after));
        self.unpublished.feature_tiles.extend(features.map(|feature| feature.footprint(&grid)));
        let mut stack = Stack::clone(&self.snapshots.working().stack);
        stack.apply(edit);
        self.kept_out.take();
        self.apply_plan();
        self.snapshots.put_stack(Arc::new(stack), &mut self.tools.pool);
    }
}

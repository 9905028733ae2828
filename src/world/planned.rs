//! An edit that has been worked out and not made. It can be reported on, dropped, or committed.

use std::sync::Arc;

use super::feature_edit::BakedTile;
use super::features::FeatureChange;
use super::growth::Growth;
use super::heights_write::HeightsWrite;
use super::patch::TilePatch;
use super::plan::{Change, Plan, Planner};
use super::report::GroundReport;
use super::sculpt::Sculpt;
use super::transaction::Transaction;
use super::writer::Writer;
use crate::command::{SculptCommand, SculptKind, SculptLimits, Verdict};
use crate::feature::{Stack, StackEdit};
use crate::grid::TileRange;
use crate::ground::Materials;
use crate::journal::ChangeCause;
use crate::sculpt::history::{HeldBack, History, Moved};
use crate::sculpt::soil::Ledger;
use crate::support::error::Result;

/// One changed range may have this many tiles that none of its replayed edits touched.
const SLACK_TILES: u64 = 4;

/// What an edit changes besides tiles.
enum Effect<'a> {
    None,
    History(SculptCommand, HeldBack),
    Stack(&'a StackEdit, ChangeCause),
    Materials(&'a Materials),
}

/// It holds only until the transaction applies something else.
#[must_use]
pub(crate) struct Planned<'a> {
    transaction: &'a Transaction<'a>,
    plan: Plan,
    effect: Effect<'a>,
}

impl<'a> Planned<'a> {
    /// Stages a command's pages, checks it, and works out its effect.
    #[inline]
    pub fn sculpt(
        transaction: &'a Transaction<'a>,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
    ) -> Verdict<Self> {
        transaction.stage(&transaction.pages_for(command, limits))?;
        Self::staged_sculpt(transaction, command, limits)
    }

    /// The same for a command whose pages are staged.
    #[inline]
    pub fn staged_sculpt(
        transaction: &'a Transaction<'a>,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
    ) -> Verdict<Self> {
        let (masks, mut planned) = (&transaction.world.masks, Self::empty(transaction));
        let held = planned.fill(|planner, history| {
            Sculpt { command, limits, is_replayed: transaction.is_replay, masks, history }.plan(planner)
        })?;
        planned.effect = Effect::History(*command, held);
        Ok(planned)
    }

    /// Stages the pages under a rectangle of heights, and works out its effect.
    pub fn heights(transaction: &'a Transaction<'a>, write: &HeightsWrite<'_>) -> Result<Self> {
        let written = transaction.with_working(|snapshot| write.written_tiles(snapshot))?;
        transaction.stage(&transaction.pages_under([written]))?;
        let mut planned = Self::empty(transaction);
        planned.fill(|planner, _| write.plan(planner, written));
        planned.effect = Effect::History(write.as_step(), HeldBack::default());
        Ok(planned)
    }

    pub fn materials(transaction: &'a Transaction<'a>, materials: &'a Materials) -> Self {
        let mut planned = Self::empty(transaction);
        planned.effect = Effect::Materials(materials);
        planned
    }

    pub fn staged_patch(transaction: &'a Transaction<'a>, patch: &TilePatch<'_>) -> Result<Self> {
        let mut planned = Self::empty(transaction);
        planned.fill(|planner, _| patch.plan(planner))?;
        Ok(planned)
    }

    /// Stages a feature edit's pages, and works out its effect.
    pub fn features(transaction: &'a Transaction<'a>, change: FeatureChange<'a>) -> Result<Self> {
        transaction.stage(&transaction.pages_under(change.written_tiles()))?;
        Self::staged_features(transaction, change)
    }

    pub fn staged_features(transaction: &'a Transaction<'a>, change: FeatureChange<'a>) -> Result<Self> {
        let mut planned = Self::empty(transaction);
        planned.effect = Effect::Stack(change.edit, change.cause);
        planned.fill(|planner, _| change.plan(planner))?;
        Ok(planned)
    }

    #[inline]
    pub(super) fn empty(transaction: &'a Transaction<'a>) -> Self {
        let plan = std::mem::take(&mut transaction.writer().workspace.spare_plan);
        Self { transaction, plan, effect: Effect::None }
    }

    #[inline]
    pub(super) fn fill<T>(&mut self, fill: impl FnOnce(&mut Planner<'_>, &History) -> T) -> T {
        let Writer { snapshots, workspace, history, .. } = &mut *self.transaction.writer();
        fill(&mut Planner { snapshot: snapshots.working(), workspace, plan: &mut self.plan }, history)
    }

    /// What it would move.
    pub fn report(&self) -> GroundReport {
        self.transaction
            .with_working(|snapshot| GroundReport::of(&self.plan, &snapshot.ground, &snapshot.grid))
    }

    /// Gives the edit to `make`, and fills in `out` if that succeeds.
    pub fn reporting<T, E>(
        self,
        out: Option<&mut GroundReport>,
        make: impl FnOnce(Self) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let out = out.map(|out| (out, self.report()));
        let made = make(self)?;
        if let Some((out, report)) = out {
            *out = report;
        }
        Ok(made)
    }

    /// The earth that it would move with tools.
    pub fn ledger(&self) -> &Ledger {
        &self.plan.ledger
    }

    #[inline]
    pub fn growth(&self) -> Growth {
        self.transaction.with_working(|snapshot| Growth::of(&self.plan, snapshot))
    }

    /// How many tiles were worked on, whether or not they changed.
    pub fn work(&self) -> u64 {
        self.plan.work
    }

    pub(super) fn tiles(&self) -> impl ExactSizeIterator<Item = TileRange> {
        self.plan.changes.iter().map(|change| change.at.into())
    }

    /// Appends the tile patch that has the same result.
    pub fn write_patch(&self, out: &mut Vec<u8>) {
        self.transaction.with_working(|snapshot| {
            TilePatch::write(&self.plan.sculpted_changes(snapshot).collect::<Vec<_>>(), out)
        });
    }

    /// What a feature edit does to the sculpted ground.
    pub fn baked_tiles(&self) -> Vec<BakedTile> {
        let kept = |Moved { at, before, after, .. }: Moved<'_>| BakedTile {
            at,
            before: before.clone(),
            after: after.clone(),
        };
        self.transaction.with_working(|snapshot| self.plan.sculpted_changes(snapshot).map(kept).collect())
    }

    /// Makes the edit and publishes it, as record `seq` if there is one.
    #[inline]
    pub fn commit(self, seq: Option<u64>) -> Result<()> {
        let (transaction, cause) = match self.effect {
            Effect::Stack(edit, _) if edit.deltas.is_empty() => return Ok(()),
            Effect::Stack(_, cause) => (self.transaction, cause),
            _ => (self.transaction, ChangeCause::Sculpt),
        };
        self.apply(seq)?;
        transaction.publish(cause)
    }

    /// Makes the edit, and leaves it to be published with others.
    #[inline]
    pub fn apply(mut self, seq: Option<u64>) -> Result<()> {
        self.transaction.land_staged()?;
        let writer = &mut *self.transaction.writer();
        // The last thing that can fail: history and the stack cannot take back what follows.
        writer.log.reserve()?;
        writer.record_seq = seq.unwrap_or(writer.record_seq);
        let (snapshot, pool) = (writer.snapshots.working(), &mut writer.workspace.tools.pool);
        match &self.effect {
            Effect::None => writer.put_plan(&mut self.plan),
            Effect::History(command, _) if command.kind == SculptKind::EndStroke => {
                writer.history.end(command.stroke, pool)
            }
            Effect::History(command, held) => {
                let moved = self.plan.changes.iter().map(|Change { at, tile, moved }| Moved {
                    at: *at,
                    before: snapshot.ground.tile(*at).sculpted(),
                    after: tile.sculpted(),
                    what: *moved,
                });
                writer.history.record(command, moved, (held, &self.plan.ledger), pool);
                writer.put_plan(&mut self.plan);
            }
            Effect::Materials(materials) => writer.put_materials(materials),
            Effect::Stack(edit, _) => {
                let (grid, mut stack) = (snapshot.grid, Stack::clone(&snapshot.stack));
                stack.apply(edit, &grid);
                writer.history.record_replacement(self.plan.sculpted_changes(snapshot));
                writer.put_plan(&mut self.plan);
                let features = edit.deltas.iter().flat_map(|delta| delta.before.iter().chain(&delta.after));
                writer.put_stack(Arc::new(stack), features.map(|feature| feature.footprint(&grid)));
            }
        }
        Ok(())
    }

    /// `apply` for a replayer. It keeps no history, and publishes what is pending rather than let one range span
    /// distant edits.
    #[inline]
    pub fn replay(mut self, seq: u64) -> Result<()> {
        self.transaction.land_staged()?;
        let (pending, own) = (self.transaction.writer().unpublished.changed, self.plan.changed);
        if pending.union(own).count() > pending.count() + own.count() + SLACK_TILES {
            self.transaction.publish(ChangeCause::Sculpt)?;
        }
        self.effect = Effect::None;
        self.apply(Some(seq))
    }

    /// Puts the tiles in the draft and does nothing else, for ground that no game edits directly.
    pub(super) fn put_in_draft(mut self) {
        self.transaction.writer().put_plan(&mut self.plan);
    }
}

impl Drop for Planned<'_> {
    #[inline]
    fn drop(&mut self) {
        let workspace = &mut self.transaction.writer().workspace;
        self.plan.clear(&mut workspace.tools.pool);
        workspace.spare_plan = std::mem::take(&mut self.plan);
    }
}

//! One thread's turn at editing a world.

use std::cell::RefMut;
use std::sync::Arc;

use super::lock::Guard;
use super::writer::Writer;
use super::{GroundNotice, GroundReport, Guarded, World};
use crate::command::{SculptCommand, SculptLimits, Verdict};
use crate::grid::{TerrainGrid, TileRange};
use crate::ground::GroundPageXY;
use crate::journal::ChangeCause;
use crate::query::Snapshot;
use crate::sculpt::history::History;
use crate::support::error::{Result, ensure};
use crate::support::simd::SimdScope;

/// Holds the writer's lock. Whatever is applied and not published by the end of a turn is lost.
pub(crate) struct Turn<'a> {
    world: &'a World,
    guarded: Guard<'a, Guarded>,
    _simd: SimdScope,
}

impl World {
    #[inline]
    pub(crate) fn take_turn(&self) -> Result<Turn<'_>> {
        ensure!(
            !self.is_follower,
            ReadOnly,
            "predicted ground follows its replayer, and takes no other edits"
        );
        self.take_followers_turn()
    }

    #[inline]
    pub(super) fn take_followers_turn(&self) -> Result<Turn<'_>> {
        let guarded = self.guarded.lock()?;
        ensure!(
            !guarded.in_turn.replace(true),
            InsideListener,
            "a callback may query its world, but not edit it"
        );
        let turn = Turn { world: self, guarded, _simd: SimdScope::enter(self.forced_simd) };
        turn.writer().start_afresh();
        Ok(turn)
    }
}

impl Drop for Turn<'_> {
    #[inline]
    fn drop(&mut self) {
        self.guarded.in_turn.set(false);
    }
}

impl Turn<'_> {
    #[inline]
    pub(super) fn writer(&self) -> RefMut<'_, Writer> {
        self.guarded.writer.borrow_mut()
    }

    pub fn newest(&self) -> Arc<Snapshot> {
        self.writer().snapshots.newest().clone()
    }

    #[inline]
    pub fn grid(&self) -> TerrainGrid {
        self.writer().snapshots.newest().grid
    }

    pub fn record_seq(&self) -> u64 {
        self.writer().record_seq
    }

    /// The hash of the ground with everything applied so far.
    pub fn working_hash(&self) -> u64 {
        self.writer().snapshots.working().state_hash()
    }

    #[inline]
    pub fn pages_for(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Vec<GroundPageXY> {
        self.writer().pages_for(command, limits, &self.world.masks)
    }

    /// Checks a command and works out its effect, borrowing any pages that it needs.
    #[inline]
    pub fn plan_sculpt(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<()> {
        let missing = self.pages_for(command, limits);
        if !missing.is_empty() {
            self.borrow_pages(&missing)?;
        }
        self.plan_sculpt_on_whole_pages(command, limits)
    }

    /// The same for a command whose pages are there.
    #[inline]
    pub fn plan_sculpt_on_whole_pages(
        &self,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
    ) -> Verdict<()> {
        self.writer().plan_sculpt(command, limits, &self.world.masks)
    }

    pub fn report(&self) -> GroundReport {
        self.writer().report()
    }

    /// The tiles that the plan worked on, whether or not they changed.
    #[inline]
    pub fn planned_work(&self) -> u64 {
        self.writer().plan.work
    }

    /// The changed range of what has been applied and not published, and that of the plan.
    #[inline]
    pub fn pending_and_planned_ranges(&self) -> (TileRange, TileRange) {
        let writer = self.writer();
        (writer.unpublished.changed, writer.plan.changed)
    }

    /// Applies the plan that was just made for `command`, as record `seq` if there is one.
    #[inline]
    pub fn apply_sculpt(&self, command: &SculptCommand, seq: Option<u64>) -> Result<()> {
        self.land_borrowed()?;
        self.writer_for(seq)?.apply_sculpt(command);
        Ok(())
    }

    /// Applies the plan as record `seq`. A replica needs no history: it is sent what each undo came to.
    #[inline]
    pub fn apply_without_history(&self, seq: u64) -> Result<()> {
        self.writer_for(Some(seq)).map(|mut writer| writer.apply_plan())
    }

    /// The last step of an edit that can fail: history and the stack cannot take back what is applied next.
    #[inline]
    pub(super) fn writer_for(&self, seq: Option<u64>) -> Result<RefMut<'_, Writer>> {
        let mut writer = self.writer();
        writer.log.reserve()?;
        writer.record_seq = seq.unwrap_or(writer.record_seq);
        Ok(writer)
    }

    pub fn history(&self) -> RefMut<'_, History> {
        RefMut::map(self.writer(), |writer| &mut writer.history)
    }

    /// Publishes what has been applied, if anything has.
    #[inline]
    pub fn publish(&self, cause: ChangeCause) -> Result<()> {
        let notice = self.writer().publish(cause)?;
        if let Some(notice) = notice {
            self.show(&notice);
        }
        Ok(())
    }

    /// `publish` for a run of sculpts of which none may have been accepted: pages borrowed in vain never land.
    pub fn publish_sculpts(&self) -> Result<()> {
        let only_borrowed = self.writer().has_borrowed_pages;
        if only_borrowed { Ok(()) } else { self.publish(ChangeCause::Sculpt) }
    }

    /// Shows the writer's newest snapshot to readers, and then tells the listeners.
    pub(super) fn show(&self, notice: &GroundNotice) {
        self.world.published.store(self.writer().snapshots.newest().clone());
        self.world.listeners.tell(notice);
    }
}

//! A transaction holds a world's lock, stages the pages that its edits need, and publishes what they come to.

use std::cell::RefMut;
use std::sync::Arc;

use super::features::{Baking, FeatureChange, FeatureOps};
use super::listeners::GroundNotice;
use super::load::{Loaded, Loading};
use super::lock::Guard;
use super::residency::{PageSwap, Pages};
use super::sculpt::Sculpt;
use super::writer::Writer;
use super::{Guarded, World};
use crate::command::{SculptCommand, SculptLimits};
use crate::feature::StackEdit;
use crate::grid::{TerrainGrid, TileRange, WorldXY};
use crate::journal::ChangeCause;
use crate::query::Snapshot;
use crate::sculpt::history::History;
use crate::stream::{GroundPageRequest, GroundTiers, Interest, Overlay};
use crate::support::error::{Result, ensure};
use crate::support::simd::SimdScope;

/// Whatever it has not published by its end is rolled back.
pub(crate) struct Transaction<'a> {
    pub world: &'a World,
    /// Set by a replayer while it applies records.
    pub is_replay: bool,
    guarded: Guard<'a, Guarded>,
    _simd: SimdScope,
}

impl Drop for Transaction<'_> {
    #[inline]
    fn drop(&mut self) {
        self.writer().roll_back();
        self.guarded.in_transaction.set(false);
    }
}

impl<'a> Transaction<'a> {
    #[inline]
    pub(super) fn new(world: &'a World) -> Result<Self> {
        let guarded = world.guarded.lock()?;
        ensure!(
            !guarded.in_transaction.replace(true),
            InsideListener,
            "a callback may query its world, but not edit it"
        );
        Ok(Self { world, is_replay: false, guarded, _simd: SimdScope::enter(world.forced_simd) })
    }

    /// It must not be held across a callback, which may ask the world.
    #[inline]
    pub(super) fn writer(&self) -> RefMut<'_, Writer> {
        self.guarded.writer.borrow_mut()
    }

    pub fn history(&self) -> RefMut<'_, History> {
        RefMut::map(self.writer(), |writer| &mut writer.history)
    }

    pub fn newest(&self) -> Arc<Snapshot> {
        self.writer().snapshots.newest().clone()
    }

    /// Shows `read` the ground with everything applied so far, published or not.
    #[inline]
    pub fn with_working<T>(&self, read: impl FnOnce(&Snapshot) -> T) -> T {
        read(self.writer().snapshots.working())
    }

    #[inline]
    pub fn grid(&self) -> TerrainGrid {
        self.with_working(|snapshot| snapshot.grid)
    }

    pub fn record_seq(&self) -> u64 {
        self.writer().record_seq
    }

    pub fn edit_from_ops(&self, ops: &FeatureOps<'_>) -> Result<StackEdit> {
        self.with_working(|snapshot| snapshot.stack.edit_from_ops(ops))
    }

    /// Checks that `edit` fits the stack. One that `is_replicated` must also fit what a replayer takes by default.
    pub fn feature_change<'e>(
        &self,
        edit: &'e StackEdit,
        baking: Baking<'e>,
        cause: ChangeCause,
        is_replicated: bool,
    ) -> Result<FeatureChange<'e>> {
        let is_budgeted = is_replicated && self.world.tile_allowance.is_unlimited();
        self.with_working(|snapshot| FeatureChange::new(snapshot, edit, baking, cause, is_budgeted))
    }

    /// The pages that a command needs.
    #[inline]
    pub fn pages_for(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Pages {
        let Writer { snapshots, history, .. } = &*self.writer();
        Sculpt { command, limits, is_replayed: self.is_replay, masks: &self.world.masks, history }
            .pages(snapshots.working())
    }

    pub fn pages_under(&self, written: impl IntoIterator<Item = TileRange>) -> Pages {
        self.with_working(|snapshot| Pages::under(snapshot, written))
    }

    /// Keeps those of `pages` that are resident so, while the host fetches the rest.
    pub fn wait_for(&self, pages: &Pages) {
        self.writer().residency.edit_pages.wait_for(&pages.used);
    }

    /// Reads the missing pages into the draft. They land only if an edit is committed. Nothing may be unpublished.
    #[inline]
    pub fn stage(&self, pages: &Pages) -> Result<()> {
        if !pages.missing.is_empty() {
            let snapshot = self.newest();
            let read = |&page| snapshot.read_overlay(GroundPageRequest::fine(page));
            let overlays: Vec<_> = pages.missing.iter().map(read).collect::<Result<_>>()?;
            self.put_overlays(overlays.iter());
            self.writer().staged.has_read = true;
        }
        self.writer().staged.used.extend_from_slice(&pages.used);
        Ok(())
    }

    /// Publishes the staged pages, and then evicts the least recently edited ones that exceed their budget.
    /// The staged pages stay, so a plan that was made on them still holds.
    #[inline]
    pub fn land_staged(&self) -> Result<()> {
        if self.writer().staged.has_read {
            self.publish(ChangeCause::Stream)?;
        }
        let mut writer = self.writer();
        let Writer { residency, staged, snapshots, .. } = &mut *writer;
        // Evictions are a publish of their own, so they wait while earlier steps are in the draft.
        if !residency.edit_pages.touch(&mut staged.used) || snapshots.has_draft() {
            return Ok(());
        }
        let evicted = residency.evict_edit_pages(snapshots.newest());
        drop(writer);
        self.evict(evicted)
    }

    /// Lands overlays in one publish, and returns how many were still of use.
    pub(super) fn land<'o>(&self, overlays: impl Iterator<Item = &'o Overlay>) -> Result<usize> {
        let landed = self.put_overlays(overlays);
        self.publish(ChangeCause::Stream).map(|()| landed)
    }

    fn put_overlays<'o>(&self, overlays: impl Iterator<Item = &'o Overlay>) -> usize {
        let (mut writer, mut count) = (self.writer(), 0);
        for overlay in overlays {
            if let Some(swap) = PageSwap::landing(overlay, writer.snapshots.working()) {
                writer.put_page(swap);
                count += 1;
            }
        }
        count
    }

    pub(super) fn interest_in(&self, points: &[WorldXY], tiers: &GroundTiers) -> Result<Interest> {
        let Writer { residency, snapshots, .. } = &mut *self.writer();
        residency.interest_in(snapshots.newest(), points, tiers)
    }

    pub(super) fn adopt_interest(&self, interest: Interest) -> Result<()> {
        let snapshot = self.newest();
        let evicted = self.writer().residency.adopt(&snapshot, interest);
        self.evict(evicted)
    }

    fn evict(&self, pages: Vec<PageSwap>) -> Result<()> {
        if pages.is_empty() {
            return Ok(());
        }
        pages.into_iter().for_each(|swap| self.writer().put_page(swap));
        self.publish(ChangeCause::Residency)?;
        // The writer would keep older snapshots for its next edits, and with them every evicted page.
        self.writer().snapshots.drop_spares();
        Ok(())
    }

    /// Publishes what has been applied, if anything has.
    #[inline]
    pub(super) fn publish(&self, cause: ChangeCause) -> Result<()> {
        let notice = self.writer().publish(cause)?;
        if let Some(notice) = notice {
            self.show(&notice);
        }
        Ok(())
    }

    /// Publishes the steps that have been applied. If there are none, pages that were staged for them do not land.
    pub fn publish_sculpts(&self) -> Result<()> {
        let is_only_staged = self.writer().staged.has_read;
        if is_only_staged { Ok(()) } else { self.publish(ChangeCause::Sculpt) }
    }

    /// Makes a save that is all built the world's state, at `record_seq` if there is one.
    pub fn load(&self, loading: Loading, record_seq: Option<u64>) -> Result<Loaded> {
        let (next, loaded) = loading.finish(&self.newest())?;
        self.replace(next, record_seq).map(|()| loaded)
    }

    pub(super) fn replace(&self, next: Snapshot, record_seq: Option<u64>) -> Result<()> {
        let mut writer = self.writer();
        writer.record_seq = record_seq.unwrap_or(writer.record_seq);
        let notice = writer.replace(next)?;
        drop(writer);
        self.show(&notice);
        Ok(())
    }

    /// Shows the writer's newest snapshot to readers, and then tells the listeners.
    fn show(&self, notice: &GroundNotice) {
        self.world.published.store(self.newest());
        self.world.listeners.tell(notice);
    }
}

//! Pages coming and going: for the host's points of interest, and for edits that need them whole.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::World;
use super::transaction::Turn;
use super::writer::Writer;
use crate::command::{SculptCommand, SculptLimits};
use crate::grid::{TileRange, WorldXY};
use crate::ground::{COARSEST_LEVEL, GroundPageXY, Page, Subtree};
use crate::journal::ChangeCause;
use crate::query::Snapshot;
use crate::stream::{GroundPageRequest, GroundTiers, Interest, Overlay, bytes_at, coarsen};
use crate::support::error::{Result, ensure};
use crate::tile::Heights;

impl World {
    /// Says where fine ground is wanted. Pages that are finer than that now go coarser, in one publish.
    pub fn set_interest(&self, points: &[WorldXY], tiers: &GroundTiers) -> Result<()> {
        let turn = self.take_turn()?;
        let interest = turn.writer().interest_in(points, tiers)?;
        turn.adopt_interest(interest)
    }

    /// The overlays that the last `set_interest` asked for and that have not landed, nearest first.
    pub fn wanted_overlays(&self) -> Vec<GroundPageRequest> {
        self.interest.load().missing_from(&self.published.load().ground)
    }

    /// The pages that must be read before `command` can be applied. A command that will be refused needs none.
    pub fn pages_for(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Vec<GroundPageXY> {
        // Where waiting would deadlock, the command would be refused too.
        let Ok(guarded) = self.guarded.lock() else { return Vec::new() };
        let mut writer = guarded.writer.borrow_mut();
        if !guarded.in_turn.get() {
            // A preview leaves the pages that it borrowed in the draft, and they are not resident.
            writer.start_afresh();
        }
        writer.pages_for(command, limits, &self.masks)
    }

    /// Lands overlays in one publish, and returns how many were still of use.
    pub fn land<'a>(&self, overlays: impl Iterator<Item = &'a Overlay> + Clone) -> Result<usize> {
        let turn = self.take_turn()?;
        let identity = turn.newest().base.identity();
        ensure!(
            overlays.clone().all(|overlay| overlay.base_identity == identity),
            OtherBase,
            "an overlay is from another base"
        );
        turn.land(overlays)
    }

    /// `set_interest`, then reads and lands every wanted overlay on this thread. If a read fails, nothing changes.
    pub fn stream(
        &self,
        points: &[WorldXY],
        tiers: &GroundTiers,
        mut progress: impl FnMut(u64, u64) -> bool,
    ) -> Result<()> {
        let turn = self.take_turn()?;
        let (snapshot, interest) = (turn.newest(), turn.writer().interest_in(points, tiers)?);
        drop(turn);
        let wanted = interest.missing_from(&snapshot.ground);
        let read = (1..).zip(&wanted).map(|(done, &request)| {
            let overlay = snapshot.read_overlay(request)?;
            ensure!(progress(done, wanted.len() as u64), Cancelled, "streaming was cancelled");
            Ok(overlay)
        });
        let mut overlays = read.collect::<Result<Vec<_>>>()?;
        let read_at = snapshot.revision;
        drop(snapshot);
        let turn = self.take_turn()?;
        if turn.newest().revision != read_at {
            turn.newest().read_what_is_still_missing(&interest, &mut overlays)?;
        }
        turn.adopt_interest(interest)?;
        turn.land(overlays.iter()).map(drop)
    }
}

impl Snapshot {
    /// Makes up for overlays that went stale, and pages that went coarser, while `overlays` were being read.
    fn read_what_is_still_missing(&self, interest: &Interest, overlays: &mut Vec<Overlay>) -> Result<()> {
        overlays.retain(|overlay| overlay.refines(self.ground.page(overlay.at)));
        let read: FxHashSet<_> = overlays.iter().map(|overlay| overlay.at).collect();
        for request in interest.missing_from(&self.ground) {
            if !read.contains(&request.page) {
                overlays.push(self.read_overlay(request)?);
            }
        }
        Ok(())
    }

    /// The memory that a page takes at level 0: its base, and the heights that edits and features lay over it.
    fn bytes_of_whole_page(&self, at: GroundPageXY) -> usize {
        let own_heights = |at| {
            let (tile, base) = (self.ground.resident_tile(at)?, self.authored.resident_tile(at)?);
            let pairs = [(tile, tile.sculpted()), (tile.sculpted(), base)];
            Some(
                pairs
                    .iter()
                    .filter(|(over, under)| !triomphe::Arc::ptr_eq(&over.heights, &under.heights))
                    .count(),
            )
        };
        let copies: usize = at.tiles(&self.grid).iter().filter_map(own_heights).sum();
        bytes_at(self.base.ground.page(at), 0) + copies * size_of::<Heights>()
    }
}

impl Turn<'_> {
    fn adopt_interest(&self, interest: Interest) -> Result<()> {
        self.writer().adopt_interest(interest);
        self.publish_evictions()
    }

    fn publish_evictions(&self) -> Result<()> {
        if !self.writer().snapshots.has_draft() {
            return Ok(());
        }
        self.publish(ChangeCause::Residency)?;
        // The writer would keep older snapshots for its next edits, and with them every evicted page.
        let newest = self.newest();
        self.writer().snapshots.replace(newest);
        Ok(())
    }

    fn land<'a>(&self, overlays: impl Iterator<Item = &'a Overlay>) -> Result<usize> {
        let landed = overlays.filter(|overlay| self.writer().land(overlay)).count();
        self.publish(ChangeCause::Stream).map(|()| landed)
    }

    pub fn pages_under(&self, written: impl IntoIterator<Item = TileRange>) -> Vec<GroundPageXY> {
        self.writer().missing_pages(written)
    }

    /// Reads these pages whole into the draft, where only this turn sees them until `land_borrowed`.
    pub fn borrow_pages(&self, pages: &[GroundPageXY]) -> Result<()> {
        if pages.is_empty() {
            return Ok(());
        }
        self.writer().edit_pages.stop_waiting();
        let snapshot = self.newest();
        // The writer is not borrowed during a read, since that may be the host's callback.
        let overlays: Vec<_> = pages
            .iter()
            .map(|&page| snapshot.read_overlay(GroundPageRequest::fine(page)))
            .collect::<Result<_>>()?;
        let mut writer = self.writer();
        overlays.iter().for_each(|overlay| _ = writer.land(overlay));
        writer.has_borrowed_pages = true;
        Ok(())
    }

    /// Publishes the borrowed pages, as an accepted edit must before it applies its plan, and then evicts the least
    /// recently edited pages that are past their budget. The edit's own pages stay, so its plan still holds.
    #[inline]
    pub fn land_borrowed(&self) -> Result<()> {
        if self.writer().has_borrowed_pages {
            self.publish(ChangeCause::Stream)?;
        }
        let mut writer = self.writer();
        // Evictions are a publish of their own, so they wait while earlier steps are in the draft.
        if !writer.edit_pages.accept_plan() || writer.snapshots.has_draft() {
            return Ok(());
        }
        writer.evict_edit_pages();
        drop(writer);
        self.publish_evictions()
    }
}

impl Writer {
    /// The pages that are not whole under these tiles and the tiles around them, which an edit also reads.
    pub(super) fn missing_pages(&self, written: impl IntoIterator<Item = TileRange>) -> Vec<GroundPageXY> {
        let snapshot = self.snapshots.working();
        if snapshot.pack.is_none() {
            return Vec::new();
        }
        let read = written.into_iter().map(|tiles| tiles.grown(1).intersection(snapshot.grid.tiles()));
        let mut pages: Vec<_> = read.flat_map(GroundPageXY::under).collect();
        pages.sort_unstable();
        pages.dedup();
        let is_missing = |page: &GroundPageXY| snapshot.ground.page(*page).lod() > 0;
        self.edit_pages.plan(&pages, pages.iter().any(is_missing));
        pages.retain(is_missing);
        pages
    }

    /// A world that is all in memory wants nothing.
    fn interest_in(&mut self, points: &[WorldXY], tiers: &GroundTiers) -> Result<Interest> {
        let snapshot = self.snapshots.newest();
        if snapshot.pack.is_none() {
            return Ok(Interest::default());
        }
        Interest::new(
            points,
            tiers,
            &snapshot.ground,
            &snapshot.base.ground,
            &snapshot.grid,
            |point| snapshot.page_at(point),
            |budget| self.edit_pages.newest_within(budget, |page| snapshot.bytes_of_whole_page(page)),
        )
    }

    fn adopt_interest(&mut self, interest: Interest) {
        let snapshot = self.snapshots.newest();
        self.edit_pages.next_frame(interest.edit_bytes, |page| snapshot.bytes_of_whole_page(page));
        self.interest.store(Arc::new(interest));
        self.refined.retain(|&page| snapshot.ground.page(page).lod() < COARSEST_LEVEL);
        self.coarsen_unwanted(self.refined.iter().copied().collect());
    }

    #[cold]
    fn evict_edit_pages(&mut self) {
        let (snapshot, budget) = (self.snapshots.newest(), self.interest.load().edit_bytes);
        let mut evicted = self.edit_pages.evict(budget, |page| snapshot.bytes_of_whole_page(page));
        evicted.sort_unstable();
        self.coarsen_unwanted(evicted);
    }

    /// Takes each of these pages to the level that it is wanted at, if it is finer and no edit keeps it.
    fn coarsen_unwanted(&mut self, mut pages: Vec<GroundPageXY>) {
        let (snapshot, interest) = (self.snapshots.newest().clone(), self.interest.load_full());
        pages.retain(|&at| {
            let level = snapshot.ground.page(at).lod();
            level < interest.level_of(at) && !(level == 0 && self.edit_pages.keeps(at))
        });
        for at in pages {
            let (page, level, coarsest) =
                (snapshot.ground.page(at), interest.level_of(at), snapshot.base.ground.page(at));
            let is_unedited = level == COARSEST_LEVEL && page.digest() == coarsest.digest();
            let coarser = if is_unedited {
                coarsest.clone()
            } else {
                coarsen(page, snapshot.authored.page(at), (at, level), &snapshot.grid)
            };
            self.put_page(at, coarser, coarsest.clone());
        }
    }

    /// False if the page is already as fine, or has been edited since the overlay was read.
    fn land(&mut self, overlay: &Overlay) -> bool {
        let snapshot = self.snapshots.working();
        let is_of_use = overlay.refines(snapshot.ground.page(overlay.at));
        if is_of_use {
            let base = overlay
                .base
                .clone()
                .map_or_else(|| snapshot.base.ground.page(overlay.at).clone(), Page::Fine);
            self.put_page(overlay.at, overlay.page.clone(), base);
        }
        is_of_use
    }

    /// Puts a page of another level in the draft.
    pub(super) fn put_page(&mut self, at: GroundPageXY, page: Page, base: Page) {
        let snapshot = self.snapshots.working();
        // The neighbours share its border posts.
        let edit_tiles = at.tiles(&snapshot.grid).grown(1).intersection(snapshot.grid.tiles());
        // Both overlays have the same posts at the coarser one's level, and at every level above.
        let levels = (1 << page.lod().max(snapshot.ground.page(at).lod())) - 1;
        self.unpublished.add(edit_tiles, levels);
        self.refined.insert(at);
        self.snapshots.put_page(at, page, base, &mut self.tools.pool);
    }
}

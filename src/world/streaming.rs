//! Pages coming and going: for the host's points of interest, and for edits that need them whole.

use super::World;
use super::turn::Turn;
use super::writer::Writer;
use crate::command::{SculptCommand, SculptLimits};
use crate::error::{Result, ensure};
use crate::grid::{TileRange, WorldXY};
use crate::ground::{COARSEST_LEVEL, GroundPageXY, Page, Square};
use crate::journal::ChangeCause;
use crate::snapshot::Snapshot;
use crate::stream::{GroundPageRequest, GroundTiers, Interest, Overlay, coarsen};

impl World {
    /// Says where fine ground is wanted. Pages that are finer than that now go coarser, in one publish.
    pub fn set_interest(&self, points: &[WorldXY], tiers: &GroundTiers) -> Result<()> {
        let turn = self.take_turn()?;
        let interest = turn.newest().interest_in(points, tiers)?;
        turn.adopt_interest(interest)
    }

    /// The overlays that the last `set_interest` asked for and that have not landed, nearest first.
    pub fn wanted_overlays(&self) -> Vec<GroundPageRequest> {
        let guarded = self.guarded.lock();
        let writer = guarded.writer.borrow();
        writer.interest.missing_from(&writer.snapshots.newest().ground)
    }

    /// The pages that must be read before `command` can be applied. A command that will be refused needs none.
    pub fn pages_for(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Vec<GroundPageXY> {
        let guarded = self.guarded.lock();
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
        let snapshot = self.take_turn()?.newest();
        let interest = snapshot.interest_in(points, tiers)?;
        let wanted = interest.missing_from(&snapshot.ground);
        let read = (1..).zip(&wanted).map(|(done, &request)| {
            let overlay = snapshot.read_overlay(request)?;
            ensure!(progress(done, wanted.len() as u64), Cancelled, "streaming was cancelled");
            Ok(overlay)
        });
        let overlays = read.collect::<Result<Vec<_>>>()?;
        drop(snapshot);
        let turn = self.take_turn()?;
        turn.adopt_interest(interest)?;
        turn.land(overlays.iter()).map(drop)
    }
}

impl Snapshot {
    /// A world that is all in memory wants nothing.
    fn interest_in(&self, points: &[WorldXY], tiers: &GroundTiers) -> Result<Interest> {
        match self.pack {
            Some(_) => Interest::new(points, tiers, &self.ground, &self.base.ground, &self.grid),
            None => Ok(Interest::default()),
        }
    }
}

impl Turn<'_> {
    fn adopt_interest(&self, interest: Interest) -> Result<()> {
        self.writer().adopt_interest(interest);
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
        let snapshot = self.newest();
        // The writer is not borrowed during a read, since that may be the host's callback.
        let overlays: Vec<_> = pages
            .iter()
            .map(|&page| snapshot.read_overlay(GroundPageRequest::whole(page)))
            .collect::<Result<_>>()?;
        let mut writer = self.writer();
        overlays.iter().for_each(|overlay| _ = writer.land(overlay));
        writer.has_borrowed_pages = true;
        Ok(())
    }

    /// Publishes the borrowed pages, as an edit must before it applies its plan.
    #[inline]
    pub fn land_borrowed(&self) -> Result<()> {
        let has_borrowed = self.writer().has_borrowed_pages;
        if has_borrowed { self.publish(ChangeCause::Stream) } else { Ok(()) }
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
        let mut pages: Vec<_> = read
            .flat_map(GroundPageXY::under)
            .filter(|&page| snapshot.ground.page(page).level() > 0)
            .collect();
        pages.sort_unstable();
        pages.dedup();
        pages
    }

    fn adopt_interest(&mut self, interest: Interest) {
        let snapshot = self.snapshots.newest().clone();
        self.interest = interest;
        self.refined.retain(|&page| snapshot.ground.page(page).level() < COARSEST_LEVEL);
        let too_fine = self
            .refined
            .iter()
            .filter(|&&page| snapshot.ground.page(page).level() < self.interest.level_of(page));
        for at in too_fine.copied().collect::<Vec<_>>() {
            let (page, level, coarsest) =
                (snapshot.ground.page(at), self.interest.level_of(at), snapshot.base.ground.page(at));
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
        let current = snapshot.ground.page(overlay.at);
        let is_of_use = overlay.page.level() < current.level()
            && overlay.made_from.as_ref().is_some_and(|made_from| current.has_the_edits_of(made_from));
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
        let levels = (1 << page.level().max(snapshot.ground.page(at).level())) - 1;
        self.unpublished.add(edit_tiles, levels);
        self.refined.insert(at);
        self.snapshots.put_page(at, page, base, &mut self.tools.pool);
    }
}

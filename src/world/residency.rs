//! Which LOD each page of a streamed world is held at: for the host's points of interest, and for edits.

use std::collections::BTreeSet;
use std::sync::Arc;

use arc_swap::ArcSwap;
use rustc_hash::FxHashSet;

use crate::grid::{EDIT_TILE_CELLS, TileRange, WorldXY};
use crate::ground::{COARSEST_LEVEL, GroundPageXY, PAGE_CELLS, Page, Subtree};
use crate::query::Snapshot;
use crate::stream::{EditPages, GroundTiers, Interest, Overlay, bytes_at, coarsen};
use crate::support::error::Result;
use crate::tile::Heights;

/// The pages that an edit needs at full resolution. A world that is all in memory lists none.
#[derive(Default)]
pub(crate) struct Pages {
    pub(super) used: Vec<GroundPageXY>,
    /// Those of them that are coarse now.
    pub missing: Vec<GroundPageXY>,
}

impl Pages {
    /// The pages under these tiles and the tiles around them, which an edit also reads.
    pub(super) fn under(snapshot: &Snapshot, written: impl IntoIterator<Item = TileRange>) -> Self {
        if !snapshot.is_streamed() {
            return Self::default();
        }
        let read = written.into_iter().map(|tiles| tiles.grown(1).intersection(snapshot.grid.tiles()));
        let used = sorted(read.flat_map(GroundPageXY::under).collect());
        let missing = used.iter().copied().filter(|&page| snapshot.ground.page(page).lod() > 0).collect();
        Self { used, missing }
    }

    /// The work of reading those that are missing: a unit for each tile in them.
    pub fn work(&self) -> u64 {
        self.missing.len() as u64 * u64::from(PAGE_CELLS / EDIT_TILE_CELLS).pow(2)
    }

    pub fn union(each: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for pages in each {
            all.used.extend(pages.used);
            all.missing.extend(pages.missing);
        }
        Self { used: sorted(all.used), missing: sorted(all.missing) }
    }
}

fn sorted(mut pages: Vec<GroundPageXY>) -> Vec<GroundPageXY> {
    pages.sort_unstable();
    pages.dedup();
    pages
}

/// A page at another LOD, with what was authored there.
pub(super) struct PageSwap {
    pub at: GroundPageXY,
    pub page: Page,
    pub base: Page,
}

impl PageSwap {
    /// `None` if the page is already as fine, or has been edited since the overlay was read.
    pub fn landing(overlay: &Overlay, snapshot: &Snapshot) -> Option<Self> {
        let at = overlay.at;
        let base = || overlay.base.clone().map_or_else(|| snapshot.base.ground.page(at).clone(), Page::Fine);
        overlay.refines(snapshot.ground.page(at)).then(|| Self {
            at,
            page: overlay.page.clone(),
            base: base(),
        })
    }

    fn coarsening(at: GroundPageXY, lod: u8, snapshot: &Snapshot) -> Self {
        let (page, coarsest) = (snapshot.ground.page(at), snapshot.base.ground.page(at));
        // A feature is listed a little further out than it is hashed.
        let has_features = || at.tiles(&snapshot.grid).iter().any(|tile| !page.features_at(tile).is_empty());
        let page = if lod == COARSEST_LEVEL && page.digest() == coarsest.digest() && !has_features() {
            coarsest.clone()
        } else {
            coarsen(page, snapshot.authored.page(at), (at, lod), &snapshot.grid)
        };
        Self { at, page, base: coarsest.clone() }
    }
}

#[derive(Default)]
pub(super) struct Residency {
    /// Shared with the world, whose readers ask what is wanted without the lock.
    pub interest: Arc<ArcSwap<Interest>>,
    pub edit_pages: EditPages,
    /// Every page that may be finer than the coarsest LOD.
    pub refined: BTreeSet<GroundPageXY>,
}

impl Residency {
    /// A world that is all in memory wants nothing.
    pub fn interest_in(
        &mut self,
        snapshot: &Snapshot,
        points: &[WorldXY],
        tiers: &GroundTiers,
    ) -> Result<Interest> {
        if !snapshot.is_streamed() {
            return Ok(Interest::default());
        }
        Interest::new(
            points,
            tiers,
            &snapshot.ground,
            &snapshot.base.ground,
            &snapshot.grid,
            |point| snapshot.page_at(point),
            |budget| self.edit_pages.newest_within(budget, |page| bytes_of_fine_page(snapshot, page)),
        )
    }

    /// Takes a new interest, and returns the pages that it no longer wants so fine.
    pub fn adopt(&mut self, snapshot: &Snapshot, interest: Interest) -> Vec<PageSwap> {
        self.edit_pages.next_frame(interest.edit_bytes, |page| bytes_of_fine_page(snapshot, page));
        self.interest.store(Arc::new(interest));
        self.refined.retain(|&page| snapshot.ground.page(page).lod() < COARSEST_LEVEL);
        self.coarsen_unwanted(snapshot, self.refined.iter().copied())
    }

    /// The least recently edited pages that exceed their budget.
    #[cold]
    pub fn evict_edit_pages(&mut self, snapshot: &Snapshot) -> Vec<PageSwap> {
        let budget = self.interest.load().edit_bytes;
        let mut evicted = self.edit_pages.evict(budget, |page| bytes_of_fine_page(snapshot, page));
        evicted.sort_unstable();
        self.coarsen_unwanted(snapshot, evicted.into_iter())
    }

    /// Takes each of these pages to the LOD that it is wanted at, if it is finer and no edit keeps it.
    fn coarsen_unwanted(
        &self,
        snapshot: &Snapshot,
        pages: impl Iterator<Item = GroundPageXY>,
    ) -> Vec<PageSwap> {
        let interest = self.interest.load();
        let is_unwanted = |&at: &GroundPageXY| {
            let lod = snapshot.ground.page(at).lod();
            lod < interest.lod_of(at) && !(lod == 0 && self.edit_pages.keeps(at))
        };
        pages.filter(is_unwanted).map(|at| PageSwap::coarsening(at, interest.lod_of(at), snapshot)).collect()
    }
}

/// Makes up for overlays that went stale, and pages that went coarser, while `overlays` were being read.
pub(super) fn read_what_is_still_missing(
    snapshot: &Snapshot,
    interest: &Interest,
    overlays: &mut Vec<Overlay>,
) -> Result<()> {
    overlays.retain(|overlay| overlay.refines(snapshot.ground.page(overlay.at)));
    let read: FxHashSet<_> = overlays.iter().map(|overlay| overlay.at).collect();
    for request in interest.missing_from(&snapshot.ground) {
        if !read.contains(&request.page) {
            overlays.push(snapshot.read_overlay(request)?);
        }
    }
    Ok(())
}

/// The memory that a page takes at full resolution: its base, and the heights that edits and features lay over it.
fn bytes_of_fine_page(snapshot: &Snapshot, at: GroundPageXY) -> usize {
    let own_heights = |at| {
        let (tile, base) = (snapshot.ground.fine_tile(at)?, snapshot.authored.fine_tile(at)?);
        let pairs = [(tile, tile.sculpted()), (tile.sculpted(), base)];
        Some(
            pairs
                .iter()
                .filter(|(over, under)| !triomphe::Arc::ptr_eq(&over.heights, &under.heights))
                .count(),
        )
    };
    let copies: usize = at.tiles(&snapshot.grid).iter().filter_map(own_heights).sum();
    bytes_at(snapshot.base.ground.page(at), 0) + copies * size_of::<Heights>()
}

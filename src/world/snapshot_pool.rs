//! The next snapshot, while it is being built.
//!
//! Copying the tree's nodes for each publish would cost more than a small brush does. So the writer keeps a few
//! older snapshots, brings one that no reader holds up to date, and edits it in place. If readers hold them all,
//! the newest is cloned instead: nobody ever waits.

use std::sync::Arc;

use crate::feature::Stack;
use crate::grid::TileXY;
use crate::ground::{GroundPageXY, Materials, Page, PagePart, Subtree, TileSet};
use crate::query::Snapshot;
use crate::tile::{HeightsPool, Tile};

const MAX_SPARES: usize = 8;
/// A spare keeps the old version of each tile that it is behind by. Past this many, only the latest spare stays.
const MAX_TILES_BEHIND: usize = 1024;

pub(super) struct SnapshotPool {
    newest: Arc<Snapshot>,
    /// No reader can see it yet.
    draft: Option<Version>,
    /// The latest is last.
    spares: Vec<Version>,
    /// Where a new draft has yet to catch up with `newest`. Empty between calls.
    stale: TileSet,
}

struct Version {
    snapshot: Arc<Snapshot>,
    /// Where it may differ from `newest`.
    differs: TileSet,
}

impl SnapshotPool {
    pub fn new(first: Snapshot) -> Self {
        Self { newest: Arc::new(first), draft: None, spares: Vec::new(), stale: TileSet::default() }
    }

    pub fn newest(&self) -> &Arc<Snapshot> {
        &self.newest
    }

    /// The draft if there is one, or else the newest snapshot.
    #[inline]
    pub fn working(&self) -> &Arc<Snapshot> {
        self.draft.as_ref().map_or(&self.newest, |draft| &draft.snapshot)
    }

    pub fn has_draft(&self) -> bool {
        self.draft.is_some()
    }

    /// Puts tiles in the draft, starting one if need be.
    pub fn put(&mut self, tiles: impl Iterator<Item = (TileXY, Tile)>, pool: &mut HeightsPool) {
        let mut tiles = tiles.peekable();
        self.edit_draft(pool, |snapshot, differs, pool| {
            while let Some(page) = tiles.peek().map(|&(at, _)| GroundPageXY::of(at)) {
                let mut part = PagePart::default();
                snapshot.ground.update_page(page, |page_now| {
                    while let Some((at, tile)) = tiles.next_if(|&(at, _)| GroundPageXY::of(at) == page) {
                        part.add(at);
                        put_tile(page_now, at, tile, pool);
                    }
                });
                differs.add(page, part);
            }
        });
    }

    /// Puts a page in the draft, with what was authored there.
    pub fn put_page(&mut self, at: GroundPageXY, page: Page, base: Page, pool: &mut HeightsPool) {
        self.edit_draft(pool, |snapshot, differs, _| {
            snapshot.ground.set_page(at, page);
            if !snapshot.authored.page(at).is_shared_with(&base) {
                Arc::make_mut(&mut snapshot.authored).set_page(at, base);
            }
            differs.add(at, PagePart::ALL);
        });
    }

    pub fn put_stack(&mut self, stack: Arc<Stack>, pool: &mut HeightsPool) {
        self.edit_draft(pool, |snapshot, _, _| snapshot.stack = stack);
    }

    pub fn put_materials(&mut self, materials: &Materials, pool: &mut HeightsPool) {
        self.edit_draft(pool, |snapshot, _, _| snapshot.materials = *materials);
    }

    /// Makes `next` the newest snapshot. It may differ anywhere.
    pub fn replace(&mut self, next: Arc<Snapshot>) {
        (self.newest, self.draft) = (next, None);
        self.spares.clear();
    }

    pub fn drop_spares(&mut self) {
        self.spares.clear();
    }

    /// Gives the draft away unpublished, or else shares the newest snapshot.
    pub fn take_working(&mut self) -> Arc<Snapshot> {
        let working = self.working().clone();
        self.discard_draft();
        working
    }

    /// Makes the draft the newest snapshot, once `finish` has set everything in it but its tiles.
    pub fn advance(&mut self, pool: &mut HeightsPool, finish: impl FnOnce(&mut Snapshot)) {
        let mut version = self.edited_draft(pool, |snapshot, _, _| finish(snapshot));
        std::mem::swap(&mut self.newest, &mut version.snapshot);
        self.spares.retain_mut(|spare| {
            version.differs.pages().for_each(|(page, part)| spare.differs.add(page, part));
            spare.differs.count() <= MAX_TILES_BEHIND
        });
        self.keep(version);
    }

    /// Forgets a draft that will not be published. It becomes a spare, unless that would keep staged pages.
    #[inline]
    pub fn discard_draft(&mut self) {
        if let Some(draft) = self.draft.take()
            && draft.differs.pages().all(|(_, part)| !part.includes_page)
        {
            self.keep(draft);
        }
    }

    #[inline]
    fn keep(&mut self, spare: Version) {
        if self.spares.len() == MAX_SPARES {
            self.spares.remove(0);
        }
        self.spares.push(spare);
    }

    #[inline]
    fn edit_draft(
        &mut self,
        pool: &mut HeightsPool,
        edit: impl FnOnce(&mut Snapshot, &mut TileSet, &mut HeightsPool),
    ) {
        self.draft = Some(self.edited_draft(pool, edit));
    }

    /// Takes the draft, or starts one, and lets `edit` change it and note where.
    #[inline]
    fn edited_draft(
        &mut self,
        pool: &mut HeightsPool,
        edit: impl FnOnce(&mut Snapshot, &mut TileSet, &mut HeightsPool),
    ) -> Version {
        let is_new = self.draft.is_none();
        let mut draft = self.draft.take().unwrap_or_else(|| self.start_draft());
        let snapshot = Arc::make_mut(&mut draft.snapshot);
        let newest = &self.newest;
        if is_new {
            // Destructured, so that a new part of a snapshot cannot be left stale.
            let Snapshot {
                revision,
                seq,
                stack,
                materials,
                ground: _,
                authored: _,
                journal: _,
                grid: _,
                forced_simd: _,
                base: _,
                pack: _,
            } = snapshot;
            (*revision, *seq, *materials) = (newest.revision, newest.seq, newest.materials);
            if !Arc::ptr_eq(stack, &newest.stack) {
                *stack = newest.stack.clone();
            }
        }
        for (page, _) in self.stale.pages().filter(|(_, part)| part.includes_page) {
            snapshot.ground.set_page(page, newest.ground.page(page).clone());
            snapshot.authored.clone_from(&newest.authored);
        }
        edit(snapshot, &mut draft.differs, pool);
        // After the edit, because the steps of a stroke mostly write the same tiles again.
        for (page, part) in self.stale.pages() {
            let part = part.without(draft.differs.of_page(page));
            if !part.includes_page && !part.is_empty() {
                let newer = newest.ground.page(page);
                snapshot.ground.update_page(page, |page| {
                    part.tiles().for_each(|at| put_tile(page, at, newer.tile(at).clone(), pool));
                });
            }
        }
        self.stale.clear();
        draft
    }

    /// A draft that has the newest snapshot's ground everywhere but in `stale`.
    fn start_draft(&mut self) -> Version {
        self.stale.clear();
        let Some(free) = self.spares.iter().rposition(|spare| Arc::strong_count(&spare.snapshot) == 1) else {
            return Version {
                snapshot: Arc::new(Snapshot::clone(&self.newest)),
                differs: TileSet::default(),
            };
        };
        let mut draft = self.spares.remove(free);
        std::mem::swap(&mut self.stale, &mut draft.differs);
        draft
    }
}

#[inline(always)]
fn put_tile(page: &mut Page, at: TileXY, new: Tile, pool: &mut HeightsPool) {
    pool.recycle(page.update(at, |tile| std::mem::replace(tile, new)).heights);
}

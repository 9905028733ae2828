//! The next snapshot, while it is being built.
//!
//! Copying the tree's nodes for each publish would cost more than a small brush does. So the writer keeps
//! the snapshot before the newest and, when no reader still holds it, brings that one up to date and edits
//! it in place. If a reader does hold it, the newest is cloned instead: nobody ever waits.

use std::sync::Arc;

use crate::grid::TileXY;
use crate::ground::{GroundPageXY, HeightsPool, Page, Tile};
use crate::snapshot::Snapshot;

pub(super) struct Snapshots {
    newest: Arc<Snapshot>,
    other: Other,
    /// The tiles where `other` differs from `newest`.
    touched: Vec<TileXY>,
    /// And the pages.
    touched_pages: Vec<GroundPageXY>,
}

enum Other {
    None,
    Previous(Arc<Snapshot>),
    /// No reader can see it yet.
    Draft(Arc<Snapshot>),
}

impl Snapshots {
    pub fn new(first: Snapshot) -> Self {
        Self { newest: Arc::new(first), other: Other::None, touched: Vec::new(), touched_pages: Vec::new() }
    }

    pub fn newest(&self) -> &Arc<Snapshot> {
        &self.newest
    }

    /// The draft if there is one, or else the newest snapshot.
    #[inline]
    pub fn working(&self) -> &Snapshot {
        if let Other::Draft(draft) = &self.other { draft } else { &self.newest }
    }

    pub fn has_draft(&self) -> bool {
        matches!(self.other, Other::Draft(_))
    }

    /// Puts tiles in the draft, starting one if need be.
    pub fn put(&mut self, tiles: impl Iterator<Item = (TileXY, Tile)>, pool: &mut HeightsPool) {
        let mut draft = self.take_draft(pool);
        let ground = &mut Arc::make_mut(&mut draft).ground;
        for (at, new) in tiles {
            self.touched.push(at);
            pool.recycle(ground.update(at, |tile| std::mem::replace(tile, new)).heights);
        }
        self.other = Other::Draft(draft);
    }

    /// Puts a page in the draft, with what was authored there.
    pub fn put_page(&mut self, at: GroundPageXY, page: Page, base: Page, pool: &mut HeightsPool) {
        let mut draft = self.take_draft(pool);
        let snapshot = Arc::make_mut(&mut draft);
        snapshot.ground.set_page(at, page);
        if !snapshot.authored.page(at).is_shared_with(&base) {
            Arc::make_mut(&mut snapshot.authored).set_page(at, base);
        }
        self.touched_pages.push(at);
        self.other = Other::Draft(draft);
    }

    /// Makes `next` the newest snapshot. It may differ anywhere.
    pub fn replace(&mut self, next: Arc<Snapshot>) {
        (self.newest, self.other) = (next, Other::None);
    }

    /// Gives the draft away unpublished, or else shares the newest snapshot.
    pub fn take_working(&mut self) -> Arc<Snapshot> {
        let working = if let Other::Draft(draft) = &self.other { draft } else { &self.newest }.clone();
        self.discard_draft();
        working
    }

    /// Makes the draft the newest snapshot, once `finish` has set everything in it but its tiles.
    pub fn advance(&mut self, pool: &mut HeightsPool, finish: impl FnOnce(&mut Snapshot)) {
        let mut draft = self.take_draft(pool);
        finish(Arc::make_mut(&mut draft));
        self.other = Other::Previous(std::mem::replace(&mut self.newest, draft));
    }

    /// Drops a draft that a failed edit left behind.
    pub fn discard_draft(&mut self) {
        if self.has_draft() {
            self.other = Other::None;
        }
    }

    #[inline]
    fn take_draft(&mut self, pool: &mut HeightsPool) -> Arc<Snapshot> {
        let recycled = match std::mem::replace(&mut self.other, Other::None) {
            Other::Draft(draft) => return draft,
            Other::Previous(previous) => self.catch_up(previous, pool),
            Other::None => None,
        };
        self.touched.clear();
        self.touched_pages.clear();
        recycled.unwrap_or_else(|| Arc::new(Snapshot::clone(&self.newest)))
    }

    fn catch_up(&self, mut previous: Arc<Snapshot>, pool: &mut HeightsPool) -> Option<Arc<Snapshot>> {
        let Snapshot { ground, authored, .. } = Arc::get_mut(&mut previous)?;
        for &at in &self.touched_pages {
            ground.set_page(at, self.newest.ground.page(at).clone());
            *authored = self.newest.authored.clone();
        }
        for &at in &self.touched {
            let newer = self.newest.ground.tile(at).clone();
            pool.recycle(ground.update(at, |tile| std::mem::replace(tile, newer)).heights);
        }
        Some(previous)
    }
}

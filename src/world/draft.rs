//! The next snapshot, while it is being built.
//!
//! Copying the tree's nodes for each publish would cost more than a small brush does. So the writer keeps
//! the snapshot before the newest and, when no reader still holds it, brings that one up to date and edits
//! it in place. If a reader does hold it, the newest is cloned instead: nobody ever waits.

use std::sync::Arc;

use crate::grid::TileXY;
use crate::ground::{HeightsPool, Tile};
use crate::snapshot::Snapshot;

/// The newest snapshot, and the one before it.
pub(super) struct Snapshots {
    newest: Arc<Snapshot>,
    previous: Option<Arc<Snapshot>>,
    /// Where the two differ.
    touched: Vec<TileXY>,
}

impl Snapshots {
    pub fn new(first: Snapshot) -> Self {
        Self { newest: Arc::new(first), previous: None, touched: Vec::new() }
    }

    pub fn newest(&self) -> &Arc<Snapshot> {
        &self.newest
    }

    /// Starts from the newest snapshot. Dropping the draft leaves everything as it was.
    pub fn draft(&mut self, pool: &mut HeightsPool) -> Draft {
        let mut touched = std::mem::take(&mut self.touched);
        let recycled = self.previous.take().and_then(|mut previous| {
            let snapshot = Arc::get_mut(&mut previous)?;
            for &at in &touched {
                let newer = self.newest.ground.tile(at).clone();
                pool.recycle(snapshot.ground.update(at, |tile| std::mem::replace(tile, newer)).heights);
            }
            Some(previous)
        });
        touched.clear();
        Draft { snapshot: recycled.unwrap_or_else(|| Arc::new(Snapshot::clone(&self.newest))), touched }
    }

    pub fn advance(&mut self, draft: Draft) {
        self.previous = Some(std::mem::replace(&mut self.newest, draft.snapshot));
        self.touched = draft.touched;
    }
}

/// A snapshot that no reader can see yet.
pub(super) struct Draft {
    snapshot: Arc<Snapshot>,
    touched: Vec<TileXY>,
}

impl Draft {
    #[inline]
    pub fn open(&mut self) -> OpenDraft<'_> {
        OpenDraft { snapshot: Arc::make_mut(&mut self.snapshot), touched: &mut self.touched }
    }
}

/// Write access to a draft. Proving that a draft is unshared is an atomic operation, so it is done once.
pub(super) struct OpenDraft<'a> {
    pub snapshot: &'a mut Snapshot,
    touched: &'a mut Vec<TileXY>,
}

impl OpenDraft<'_> {
    /// The only way that a draft's tiles may be changed.
    #[inline]
    pub fn update<R>(&mut self, at: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R {
        self.touched.push(at);
        self.snapshot.ground.update(at, change)
    }
}

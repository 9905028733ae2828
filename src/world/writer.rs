//! The writer's state: the draft of the next snapshot, and what has gone into it since the last publish.

use std::sync::Arc;

use super::listeners::GroundNotice;
use super::plan::{Plan, Workspace};
use super::residency::{PageSwap, Residency};
use super::snapshot_pool::SnapshotPool;
use crate::feature::Stack;
use crate::grid::TileRange;
use crate::ground::{GroundPageXY, Materials};
use crate::journal::{ChangeCause, FarChange, GroundChangeWhat, Log, Publish};
use crate::query::Snapshot;
use crate::sculpt::history::History;
use crate::support::abi_types::Bool;
use crate::support::error::Result;

pub(super) struct Writer {
    pub snapshots: SnapshotPool,
    pub log: Log,
    pub record_seq: u64,
    pub history: History,
    pub workspace: Workspace,
    pub residency: Residency,
    pub staged: Staged,
    pub unpublished: Unpublished,
}

/// The pages of edits that have not been accepted yet.
#[derive(Default)]
pub(super) struct Staged {
    pub used: Vec<GroundPageXY>,
    /// Whether some were read, and are in the draft.
    pub has_read: bool,
}

/// What the plans in the draft add up to.
#[derive(Default)]
pub(super) struct Unpublished {
    pub changed: TileRange,
    moved: GroundChangeWhat,
    far_changes: Vec<FarChange>,
    pub feature_tiles: Vec<TileRange>,
}

impl Unpublished {
    /// Notes tiles that changed as a whole, and at which far levels.
    pub fn add(&mut self, edit_tiles: TileRange, levels: u16) {
        self.changed = self.changed.union(edit_tiles);
        self.far_changes.push(FarChange { edit_tiles, levels, padding: 0 });
    }
}

impl Writer {
    pub fn new(first: Snapshot, log: Log, history_bytes: usize) -> Self {
        Self {
            snapshots: SnapshotPool::new(first),
            log,
            record_seq: 0,
            history: History::new(history_bytes),
            workspace: Workspace::default(),
            residency: Residency::default(),
            staged: Staged::default(),
            unpublished: Unpublished::default(),
        }
    }

    /// Forgets whatever has been staged or applied, and not published.
    #[inline]
    pub fn roll_back(&mut self) {
        self.staged.used.clear();
        self.discard_draft();
    }

    #[inline]
    fn discard_draft(&mut self) {
        self.snapshots.discard_draft();
        self.staged.has_read = false;
        let Unpublished { changed, moved, far_changes, feature_tiles } = &mut self.unpublished;
        (*changed, *moved) = Default::default();
        far_changes.clear();
        feature_tiles.clear();
    }

    /// Moves a plan's tiles into the draft.
    pub fn put_plan(&mut self, plan: &mut Plan) {
        let unpublished = &mut self.unpublished;
        unpublished.changed = unpublished.changed.union(plan.changed);
        unpublished.moved |= plan.moved();
        if self.log.far_data {
            unpublished.far_changes.append(&mut plan.far_changes);
        }
        let tiles = plan.changes.drain(..).map(|change| (change.at, change.tile));
        self.snapshots.put(tiles, &mut self.workspace.tools.pool);
    }

    /// Gives the draft other features. `tiles` is where they differ.
    pub fn put_stack(&mut self, stack: Arc<Stack>, tiles: impl IntoIterator<Item = TileRange>) {
        self.unpublished.feature_tiles.extend(tiles);
        self.workspace.caches.get_mut().forget_stack();
        self.snapshots.put_stack(stack, &mut self.workspace.tools.pool);
    }

    pub fn put_materials(&mut self, materials: &Materials) {
        self.snapshots.put_materials(materials, &mut self.workspace.tools.pool);
    }

    pub fn put_page(&mut self, PageSwap { at, page, base }: PageSwap) {
        let snapshot = self.snapshots.working();
        // The neighbours share its border posts.
        let edit_tiles = at.tiles(&snapshot.grid).grown(1).intersection(snapshot.grid.tiles());
        // Both overlays have the same posts at the coarser one's level, and at every level above.
        let levels = (1 << page.lod().max(snapshot.ground.page(at).lod())) - 1;
        self.unpublished.add(edit_tiles, levels);
        self.residency.refined.insert(at);
        self.snapshots.put_page(at, page, base, &mut self.workspace.tools.pool);
    }

    /// Journals what has been applied, if anything has, and makes the draft the newest snapshot.
    pub fn publish(&mut self, cause: ChangeCause) -> Result<Option<GroundNotice>> {
        if !self.snapshots.has_draft() {
            return Ok(None);
        }
        let newest = self.snapshots.newest();
        // Pages may land for a record that is then applied: until it is, the snapshot does not include it.
        let (revision, seq) =
            (newest.revision + 1, if cause.is_local() { newest.seq } else { self.record_seq });
        let Unpublished { changed, moved, ref far_changes, ref feature_tiles } = self.unpublished;
        self.log.publish(&Publish { revision, seq, cause, changed, moved, feature_tiles, far_changes })?;
        self.snapshots.advance(&mut self.workspace.tools.pool, |snapshot| {
            (snapshot.revision, snapshot.seq) = (revision, seq);
            self.log.refresh(&mut snapshot.journal);
        });
        self.discard_draft();
        Ok(Some(GroundNotice { revision, changed, cause, ..GroundNotice::default() }))
    }

    /// Makes `next` the newest snapshot, as a publish that resets the journal and the history.
    pub fn replace(&mut self, mut next: Snapshot) -> Result<GroundNotice> {
        self.log.reset()?;
        let (revision, changed) = (self.snapshots.newest().revision + 1, next.grid.tiles());
        (next.revision, next.seq, next.journal) = (revision, self.record_seq, self.log.view());
        self.workspace.caches.get_mut().forget_stack();
        self.history.clear();
        self.snapshots.replace(Arc::new(next));
        Ok(GroundNotice { revision, changed, reset: Bool::TRUE, ..GroundNotice::default() })
    }
}

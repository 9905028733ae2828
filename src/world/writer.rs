//! The writer's own state, and the publish that ends every edit.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use arc_swap::ArcSwap;

use super::plan::Plan;
use super::snapshot_pool::SnapshotPool;
use super::{GroundNotice, TerrainWorldOptions};
use crate::grid::TileRange;
use crate::ground::{Base, GroundPageXY};
use crate::io::save::TileAllowance;
use crate::journal::{ChangeCause, FarChange, GroundChangeWhat, Log, Publish};
use crate::query::Snapshot;
use crate::sculpt::KeepOutCache;
use crate::sculpt::brush::Tools;
use crate::sculpt::history::History;
use crate::stream::{EditPages, Interest, Pack};
use crate::support::error::Result;

pub(super) struct Writer {
    pub snapshots: SnapshotPool,
    pub log: Log,
    pub record_seq: u64,
    pub history: History,
    pub kept_out: RefCell<KeepOutCache>,
    pub tools: Tools,
    pub plan: Plan,
    pub unpublished: Unpublished,
    /// Whether the draft has pages that were read for an edit and have not landed.
    pub has_borrowed_pages: bool,
    pub tile_allowance: TileAllowance,
    /// Shared, so that asking what is wanted needs no lock.
    pub interest: Arc<ArcSwap<Interest>>,
    pub edit_pages: EditPages,
    /// Every page that may be finer than the coarsest level.
    pub refined: BTreeSet<GroundPageXY>,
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
    pub fn new(
        base: Arc<Base>,
        pack: Option<Arc<Pack>>,
        simd: Option<fearless_simd::Level>,
        options: &TerrainWorldOptions,
    ) -> Result<Self> {
        let log = Log::new(*base.grid(), options.journal_capacity)?;
        Ok(Self {
            snapshots: SnapshotPool::new(Snapshot::unedited(base, pack, simd, log.view())),
            log,
            record_seq: 0,
            history: History::new(options.history_bytes),
            kept_out: RefCell::default(),
            tools: Tools::default(),
            plan: Plan::default(),
            unpublished: Unpublished::default(),
            has_borrowed_pages: false,
            tile_allowance: TileAllowance::new(options.max_incoming_tiles),
            interest: Arc::default(),
            edit_pages: EditPages::default(),
            refined: BTreeSet::new(),
        })
    }

    /// Forgets whatever has been applied and not published.
    pub fn start_afresh(&mut self) {
        self.edit_pages.forget_plan();
        self.discard_draft();
    }

    fn discard_draft(&mut self) {
        self.snapshots.discard_draft();
        self.has_borrowed_pages = false;
        let Unpublished { changed, moved, far_changes, feature_tiles } = &mut self.unpublished;
        (*changed, *moved) = Default::default();
        far_changes.clear();
        feature_tiles.clear();
    }

    /// Moves the plan into the draft.
    pub fn apply_plan(&mut self) {
        let (plan, unpublished) = (&mut self.plan, &mut self.unpublished);
        unpublished.changed = unpublished.changed.union(plan.changed);
        unpublished.moved |= plan.moved();
        if self.log.far_data {
            unpublished.far_changes.append(&mut plan.far_changes);
        }
        self.snapshots
            .put(plan.changes.drain(..).map(|change| (change.at, change.tile)), &mut self.tools.pool);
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
        self.snapshots.advance(&mut self.tools.pool, |snapshot| {
            (snapshot.revision, snapshot.seq) = (revision, seq);
            self.log.refresh(&mut snapshot.journal);
        });
        self.discard_draft();
        Ok(Some(GroundNotice { revision, changed, cause, ..GroundNotice::default() }))
    }
}

//! The writer's own state, and the publish that ends every edit.

use std::sync::Arc;

use fearless_simd::Level;

use super::draft::{Draft, Snapshots};
use super::{GroundNotice, TerrainWorldOptions};
use crate::brush::Scratch;
use crate::error::Result;
use crate::grid::TileXY;
use crate::ground::{Base, HeightsPool, Layer};
use crate::journal::{FarChange, Log, Publish};
use crate::snapshot::Snapshot;

pub(super) struct Writer {
    pub snapshots: Snapshots,
    pub log: Log,
    pub record_seq: u64,
    pub level: Level,
    pub pool: HeightsPool,
    pub scratch: Box<Scratch>,
    /// Kept between edits only for their memory.
    pub new_layers: Vec<(TileXY, Layer)>,
    pub far_changes: Vec<FarChange>,
}

impl Writer {
    pub fn new(base: Arc<Base>, options: &TerrainWorldOptions) -> Result<Self> {
        let level = options.vector_level.resolve()?;
        let log = Log::new(*base.grid(), options.journal_capacity)?;
        Ok(Self {
            snapshots: Snapshots::new(Snapshot::unedited(base, log.view())),
            log,
            record_seq: 0,
            level,
            pool: HeightsPool::default(),
            scratch: Box::default(),
            new_layers: Vec::new(),
            far_changes: Vec::new(),
        })
    }

    pub fn newest(&self) -> &Arc<Snapshot> {
        self.snapshots.newest()
    }

    /// Journals `what` with the far changes gathered so far, and makes `draft` the newest snapshot.
    pub fn publish(&mut self, mut draft: Draft, what: Publish<'_>) -> Result<GroundNotice> {
        let (revision, seq) = (self.newest().revision + 1, self.record_seq);
        self.log.publish(&Publish { revision, seq, far_changes: &self.far_changes, ..what })?;
        let snapshot = draft.open().snapshot;
        (snapshot.revision, snapshot.seq) = (revision, seq);
        self.log.refresh(&mut snapshot.journal);
        self.snapshots.advance(draft);
        Ok(GroundNotice { revision, changed: what.changed, cause: what.cause, ..GroundNotice::default() })
    }
}

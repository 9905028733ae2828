//! The one writer: it takes an edit, builds the next snapshot aside, and publishes it.

mod features;
mod follower;
mod growth;
mod listeners;
mod load;
mod lock;
mod options;
mod owner;
mod patch;
mod plan;
mod report;
mod sculpt;
mod snapshot_pool;
mod streaming;
mod transaction;
mod writer;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use arc_swap::ArcSwap;
use fearless_simd::Level;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub use features::FeatureOps;
pub(crate) use growth::Growth;
pub use listeners::GroundNotice;
pub use load::Loaded;
pub(crate) use load::Loading;
pub use options::{DEFAULT_HISTORY_BYTES, TerrainWorldOptions, VectorLevel};
pub(crate) use owner::Owner;
pub(crate) use patch::TilePatch;
pub use report::GroundReport;
pub use sculpt::MAX_BRUSH_TILES;
pub(crate) use transaction::Turn;

use crate::command::{MaskRegistry, SculptCommand, SculptLimits, SculptRefusal, Verdict};
use crate::feature::PlacedFeature;
use crate::ground::{Base, GroundPageXY};
use crate::journal::{ChangeCause, ChangesRead, GroundChange, GroundCursor};
use crate::query::Snapshot;
use crate::stream::{Interest, Pack};
use crate::support::error::{Result, ensure};
use listeners::Listeners;
use lock::Lock;
use owner::Ownership;
use writer::Writer;

/// Editable ground. Any thread may read it without waiting; edits from several threads take turns.
pub struct World {
    published: ArcSwap<Snapshot>,
    /// Shared with the writer, which sets it.
    interest: Arc<ArcSwap<Interest>>,
    masks: Arc<MaskRegistry>,
    /// Whether it is predicted ground, which follows another world.
    is_follower: bool,
    /// The feature that each thread found last.
    found_features: Mutex<FxHashMap<usize, Arc<PlacedFeature>>>,
    host_handles: AtomicUsize,
    ownership: Ownership,
    listeners: Listeners,
    vector_level: VectorLevel,
    forced_simd: Option<Level>,
    guarded: Lock<Guarded>,
}

/// What only the thread whose turn it is may touch.
struct Guarded {
    writer: RefCell<Writer>,
    /// Set while an edit runs, so that one started from its callbacks is refused.
    in_turn: Cell<bool>,
}

impl World {
    /// An unedited world on `base`.
    pub fn new(base: impl Into<Arc<Base>>, options: &TerrainWorldOptions) -> Result<Self> {
        let base: Arc<Base> = base.into();
        ensure!(
            base.ground.page(GroundPageXY::default()).lod() == 0,
            InvalidArgument,
            "a pack's base needs its pack"
        );
        Self::open(base, None, options)
    }

    /// An unedited world that reads its base from `pack`. It starts with only the coarsest level resident.
    pub fn streamed(pack: impl Into<Arc<Pack>>, options: &TerrainWorldOptions) -> Result<Self> {
        let pack = pack.into();
        Self::open(pack.base().clone(), Some(pack), options)
    }

    fn open(base: Arc<Base>, pack: Option<Arc<Pack>>, options: &TerrainWorldOptions) -> Result<Self> {
        let simd = options.vector_level.forced()?;
        let writer = Writer::new(base, pack, simd, options)?;
        Ok(Self {
            published: ArcSwap::new(writer.snapshots.newest().clone()),
            interest: writer.interest.clone(),
            masks: Arc::default(),
            is_follower: false,
            found_features: Mutex::default(),
            host_handles: AtomicUsize::new(0),
            ownership: Ownership::default(),
            listeners: Listeners::default(),
            forced_simd: simd,
            vector_level: VectorLevel::of(simd.unwrap_or_else(Level::new)),
            guarded: Lock::new(Guarded { writer: RefCell::new(writer), in_turn: Cell::new(false) }),
        })
    }

    /// The newest snapshot.
    pub fn query(&self) -> Arc<Snapshot> {
        self.published.load_full()
    }

    /// The masks that this world's brushes may name.
    pub fn masks(&self) -> &Arc<MaskRegistry> {
        &self.masks
    }

    /// The newest snapshot's state hash.
    pub fn state_hash(&self) -> u64 {
        self.published.load().state_hash()
    }

    /// Reads the newest snapshot's journal.
    pub fn far_changes(&self, cursor: &mut GroundCursor, out: &mut [GroundChange]) -> ChangesRead {
        self.published.load().journal.changes_since(cursor, out)
    }

    /// Whether later publishes add far entries.
    pub fn set_far_data(&self, on: bool) -> Result<()> {
        self.guarded.lock()?.writer.borrow_mut().log.far_data = on;
        Ok(())
    }

    /// The server record that later publishes include. An authority or a replayer keeps this itself.
    pub fn set_record_seq(&self, seq: u64) -> Result<()> {
        let guarded = self.guarded.lock()?;
        self.ownership.check_free()?;
        guarded.writer.borrow_mut().record_seq = seq;
        Ok(())
    }

    /// The vector instructions that brushes run on.
    pub fn vector_level(&self) -> VectorLevel {
        self.vector_level
    }

    /// Checks and applies one command of any kind, as one publish.
    pub fn apply(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<()> {
        self.apply_one(command, limits, |_| ())
    }

    /// [`Self::apply`], and what the command moved.
    pub fn apply_reported(
        &self,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
    ) -> Verdict<GroundReport> {
        self.apply_one(command, limits, Writer::report)
    }

    /// What [`Self::apply_reported`] would give. Nothing changes.
    pub fn preview(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<GroundReport> {
        let turn = self.take_turn()?;
        turn.plan_sculpt(command, limits)?;
        Ok(turn.report())
    }

    /// Applies commands in order, as one publish. `refused` gets the index of each one that is skipped.
    pub fn apply_batch(
        &self,
        commands: &[SculptCommand],
        limits: Option<&SculptLimits>,
        mut refused: impl FnMut(usize, SculptRefusal),
    ) -> Result<()> {
        let turn = self.take_editing_turn()?;
        let mut missing: Vec<_> =
            commands.iter().flat_map(|command| turn.pages_for(command, limits)).collect();
        missing.sort_unstable();
        missing.dedup();
        turn.borrow_pages(&missing)?;
        for (index, command) in commands.iter().enumerate() {
            match turn.plan_sculpt(command, limits) {
                Ok(()) => turn.apply_sculpt(command, None)?,
                Err(refusal) => refused(index, refusal),
            }
        }
        turn.publish_sculpts()
    }

    #[inline]
    fn apply_one<T>(
        &self,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
        read: impl FnOnce(&Writer) -> T,
    ) -> Verdict<T> {
        let turn = self.take_editing_turn()?;
        turn.plan_sculpt(command, limits)?;
        let read = read(&turn.writer());
        turn.apply_sculpt(command, None)?;
        turn.publish(ChangeCause::Sculpt)?;
        Ok(read)
    }
}

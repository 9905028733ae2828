//! The one writer: it takes an edit, builds the next snapshot aside, and publishes it.

mod feature_edit;
mod features;
mod follower;
mod growth;
mod heights_write;
mod listeners;
mod load;
mod lock;
mod options;
mod owner;
mod patch;
mod plan;
mod planned;
mod report;
mod residency;
mod sculpt;
mod snapshot_pool;
mod transaction;
mod writer;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arc_swap::ArcSwap;
use fearless_simd::Level;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(crate) use feature_edit::BakedTile;
pub use feature_edit::FeatureEdit;
pub(crate) use features::Baking;
pub use features::FeatureOps;
pub(crate) use follower::{simulate, sync_to};
pub(crate) use growth::{Growth, edited_tile_count};
pub use heights_write::HeightsWrite;
pub use listeners::GroundNotice;
pub use load::Loaded;
pub(crate) use load::Loading;
pub use options::{DEFAULT_HISTORY_BYTES, TerrainWorldOptions, VectorLevel};
pub(crate) use owner::Owner;
pub(crate) use patch::TilePatch;
pub(crate) use planned::Planned;
pub use report::GroundReport;
pub(crate) use residency::Pages;
pub use sculpt::{MAX_BRUSH_TILES, MAX_TOOL_TILES};
pub(crate) use transaction::Transaction;

use crate::command::{MaskRegistry, SculptCommand, SculptLimits, SculptRefusal, Verdict};
use crate::feature::PlacedFeature;
use crate::grid::WorldXY;
use crate::ground::{Base, GroundPageXY, Materials};
use crate::io::save::{ChangedBase, TileAllowance, save_in};
use crate::journal::{ChangeCause, ChangesRead, GroundChange, GroundCursor, Log};
use crate::query::Snapshot;
use crate::stream::{GroundPageRequest, GroundTiers, Interest, Overlay, Pack};
use crate::support::error::{Result, ensure};
use listeners::Listeners;
use lock::{Lock, this_thread};
use owner::Ownership;
use residency::read_what_is_still_missing;
use sculpt::Sculpt;
use writer::Writer;

/// Editable ground. Any thread may read it without waiting; edits from several threads run one at a time.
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
    /// How many tiles one save, checkpoint or patch may bring.
    pub(crate) tile_allowance: TileAllowance,
    forced_simd: Option<Level>,
    guarded: Lock<Guarded>,
}

/// What only the holder of the lock may touch.
struct Guarded {
    writer: RefCell<Writer>,
    /// Set while an edit runs, so that one started from its callbacks is refused.
    in_transaction: Cell<bool>,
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

    /// An unedited world that reads its base from `pack`. It starts with only the coarsest LOD resident.
    pub fn streamed(pack: impl Into<Arc<Pack>>, options: &TerrainWorldOptions) -> Result<Self> {
        let pack = pack.into();
        Self::open(pack.base().clone(), Some(pack), options)
    }

    fn open(base: Arc<Base>, pack: Option<Arc<Pack>>, options: &TerrainWorldOptions) -> Result<Self> {
        let simd = options.vector_level.forced()?;
        let log = Log::new(*base.grid(), options.journal_capacity)?;
        let writer =
            Writer::new(Snapshot::unedited(base, pack, simd, log.view()), log, options.history_bytes);
        Ok(Self {
            published: ArcSwap::new(writer.snapshots.newest().clone()),
            interest: writer.residency.interest.clone(),
            masks: Arc::default(),
            is_follower: false,
            found_features: Mutex::default(),
            host_handles: AtomicUsize::new(0),
            ownership: Ownership::default(),
            listeners: Listeners::default(),
            forced_simd: simd,
            tile_allowance: TileAllowance::new(options.max_incoming_tiles),
            guarded: Lock::new(Guarded { writer: RefCell::new(writer), in_transaction: Cell::new(false) }),
        })
    }

    /// A world that starts as this one is now, and that only [`sync_to`] can change.
    pub(crate) fn follower(&self) -> Result<Self> {
        let options = TerrainWorldOptions { history_bytes: 0, ..TerrainWorldOptions::default() };
        let snapshot = self.query();
        let follower = Self::open(snapshot.base.clone(), snapshot.pack.clone(), &options)?;
        sync_to(&follower, &snapshot, true)?;
        Ok(Self { masks: self.masks.clone(), is_follower: true, ..follower })
    }

    /// A transaction for streaming or a preview, which an owned world allows.
    #[inline]
    pub(crate) fn begin(&self) -> Result<Transaction<'_>> {
        ensure!(
            !self.is_follower,
            ReadOnly,
            "predicted ground follows its replayer, and takes no other edits"
        );
        Transaction::new(self)
    }

    /// A transaction for the host's own edit, which an owned world refuses.
    #[inline]
    fn begin_edit(&self) -> Result<Transaction<'_>> {
        let transaction = self.begin()?;
        self.ownership.check_free().map(|()| transaction)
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

    /// The SIMD instructions that brushes run on.
    pub fn vector_level(&self) -> VectorLevel {
        VectorLevel::of(self.forced_simd.unwrap_or_else(Level::new))
    }

    /// Calls `listener` after each publish, on the publishing thread. Returns an id for `remove_listener`.
    pub fn add_listener(&self, listener: impl Fn(&GroundNotice) + Send + Sync + 'static) -> u64 {
        self.listeners.add(Arc::new(listener))
    }

    /// Whether there was such a listener. Once this returns, it is not called again.
    pub fn remove_listener(&self, id: u64) -> bool {
        self.remove_listeners(|held| held == id)
    }

    /// Counts one more of the host's own handles, as opposed to those of an authority or a call in progress.
    pub(crate) fn add_host_handle(&self) {
        self.host_handles.fetch_add(1, Ordering::Relaxed);
    }

    /// With its last handle the host loses the means to remove its listeners, so they go too.
    pub(crate) fn drop_host_handle(&self) {
        if self.host_handles.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.remove_listeners(|_| true);
        }
    }

    fn remove_listeners(&self, is_removed: impl Fn(u64) -> bool) -> bool {
        let had_any = self.listeners.remove(is_removed);
        // Waits for a call that has begun on another thread, unless that call is itself waiting for this thread.
        drop(self.guarded.lock());
        had_any
    }

    /// Checks and applies one command of any kind, as one publish.
    pub fn apply(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<()> {
        Ok(Planned::sculpt(&self.begin_edit()?, command, limits)?.commit(None)?)
    }

    /// [`Self::apply`], and what the command moved.
    pub fn apply_reported(
        &self,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
    ) -> Verdict<GroundReport> {
        let transaction = self.begin_edit()?;
        let planned = Planned::sculpt(&transaction, command, limits)?;
        let report = planned.report();
        planned.commit(None)?;
        Ok(report)
    }

    /// What [`Self::apply_reported`] would give. Nothing changes.
    pub fn preview(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<GroundReport> {
        Ok(Planned::sculpt(&self.begin()?, command, limits)?.report())
    }

    /// Applies commands in order, as one publish. `refused` gets the index of each one that is skipped.
    pub fn apply_batch(
        &self,
        commands: &[SculptCommand],
        limits: Option<&SculptLimits>,
        mut refused: impl FnMut(usize, SculptRefusal),
    ) -> Result<()> {
        let transaction = self.begin_edit()?;
        transaction
            .stage(&Pages::union(commands.iter().map(|command| transaction.pages_for(command, limits))))?;
        for (index, command) in commands.iter().enumerate() {
            // An undo may need pages that it did not before the commands ahead of it, but only theirs.
            match Planned::staged_sculpt(&transaction, command, limits) {
                Ok(planned) => planned.apply(None)?,
                Err(refusal) => refused(index, refusal),
            }
        }
        transaction.publish_sculpts()
    }

    /// Writes a rectangle of heights, as one step of a stroke.
    pub fn write_heights(&self, write: &HeightsWrite<'_>, report: Option<&mut GroundReport>) -> Result<()> {
        let transaction = self.begin_edit()?;
        Planned::heights(&transaction, write)?.reporting(report, |planned| planned.commit(None))
    }

    /// Says what each class of ground is like to dig. No ground moves.
    pub fn set_materials(&self, materials: &Materials) -> Result<()> {
        Planned::materials(&self.begin_edit()?, materials).commit(None)
    }

    /// Applies all of `ops` as one publish, or none of them, and returns the edit that they made.
    pub fn apply_feature_ops(&self, ops: &FeatureOps<'_>, cause: ChangeCause) -> Result<FeatureEdit> {
        let transaction = self.begin_edit()?;
        let stack = transaction.edit_from_ops(ops)?;
        let planned = Planned::features(
            &transaction,
            transaction.feature_change(&stack, Baking::FromOps, cause, false)?,
        )?;
        let baked = planned.baked_tiles();
        planned.commit(None)?;
        Ok(FeatureEdit { stack, baked })
    }

    /// Makes an edit again or, given its [`FeatureEdit::inverse`], takes it back.
    pub fn apply_feature_edit(&self, edit: &FeatureEdit, cause: ChangeCause) -> Result<()> {
        let transaction = self.begin_edit()?;
        Planned::features(
            &transaction,
            transaction.feature_change(&edit.stack, Baking::Recorded(&edit.baked), cause, false)?,
        )?
        .commit(None)
    }

    /// The cut and fill that `ops` would cause. Nothing changes.
    pub fn preview_feature_ops(&self, ops: &FeatureOps<'_>) -> Result<GroundReport> {
        let transaction = self.begin()?;
        let edit = transaction.edit_from_ops(ops)?;
        let change = transaction.feature_change(&edit, Baking::FromOps, ChangeCause::Commit, false)?;
        Ok(Planned::features(&transaction, change)?.report())
    }

    /// The feature with this id. The world keeps it until this thread finds another, so that a caller who is given only
    /// the address of its points can read them while other threads edit.
    pub fn feature(&self, id: u64) -> Option<Arc<PlacedFeature>> {
        let found = self.published.load().stack.get(id)?.clone();
        self.found_features.lock().insert(this_thread(), found.clone());
        Some(found)
    }

    /// Replaces every edit with those of a save or a checkpoint. The journal is reset, and undo history cleared.
    pub fn load(&self, bytes: &[u8], on_changed_base: ChangedBase) -> Result<Loaded> {
        let transaction = self.begin_edit()?;
        let current = transaction.newest();
        let mut loading = Loading::begin(&current, self.tile_allowance, save_in(bytes)?, on_changed_base)?;
        loading.build(&current, u64::MAX)?;
        transaction.load(loading, None)
    }

    /// Says where fine ground is wanted. Pages that are finer than that now go coarser, in one publish.
    pub fn set_interest(&self, points: &[WorldXY], tiers: &GroundTiers) -> Result<()> {
        let transaction = self.begin()?;
        transaction.adopt_interest(transaction.interest_in(points, tiers)?)
    }

    /// The overlays that the last `set_interest` asked for and that have not landed, nearest first.
    pub fn wanted_overlays(&self) -> Vec<GroundPageRequest> {
        self.interest.load().missing_from(&self.published.load().ground)
    }

    /// The pages that must be read before `command` can be applied. A command that will be refused needs none.
    pub fn pages_for(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Vec<GroundPageXY> {
        // Where waiting would deadlock, the command would be refused too.
        let Ok(guarded) = self.guarded.lock() else { return Vec::new() };
        let Writer { snapshots, history, residency, .. } = &mut *guarded.writer.borrow_mut();
        let pages = Sculpt { command, limits, is_replayed: false, masks: &self.masks, history }
            .pages(snapshots.newest());
        if !pages.missing.is_empty() {
            residency.edit_pages.wait_for(&pages.used);
        }
        pages.missing
    }

    /// Lands overlays in one publish, and returns how many were still of use.
    pub fn land<'a>(&self, overlays: impl Iterator<Item = &'a Overlay> + Clone) -> Result<usize> {
        let transaction = self.begin()?;
        let identity = transaction.newest().base.identity();
        ensure!(
            overlays.clone().all(|overlay| overlay.base_identity == identity),
            OtherBase,
            "an overlay is from another base"
        );
        transaction.land(overlays)
    }

    /// `set_interest`, then reads and lands every wanted overlay on this thread. If a read fails, nothing changes.
    pub fn stream(
        &self,
        points: &[WorldXY],
        tiers: &GroundTiers,
        mut progress: impl FnMut(u64, u64) -> bool,
    ) -> Result<()> {
        let transaction = self.begin()?;
        let (snapshot, interest) = (transaction.newest(), transaction.interest_in(points, tiers)?);
        // Other threads may edit during the reads.
        drop(transaction);
        let wanted = interest.missing_from(&snapshot.ground);
        let read = (1..).zip(&wanted).map(|(done, &request)| {
            let overlay = snapshot.read_overlay(request)?;
            ensure!(progress(done, wanted.len() as u64), Cancelled, "streaming was cancelled");
            Ok(overlay)
        });
        let (mut overlays, read_at) = (read.collect::<Result<Vec<_>>>()?, snapshot.revision);
        drop(snapshot);
        let transaction = self.begin()?;
        if transaction.newest().revision != read_at {
            read_what_is_still_missing(&transaction.newest(), &interest, &mut overlays)?;
        }
        transaction.adopt_interest(interest)?;
        transaction.land(overlays.iter()).map(drop)
    }
}

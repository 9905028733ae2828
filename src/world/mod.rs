//! The one writer: it takes an edit, builds the next snapshot aside, and publishes it.

mod draft;
mod listeners;
mod options;
mod sculpt;
mod writer;

use std::cell::RefCell;
use std::sync::Arc;

use arc_swap::ArcSwap;
use parking_lot::ReentrantMutex;

pub use listeners::GroundNotice;
pub use options::{DEFAULT_HISTORY_BYTES, TerrainWorldOptions, VectorLevel};
pub use sculpt::MAX_BRUSH_TILES;

use crate::command::{MaskRegistry, SculptCommand, SculptLimits, SculptRefusal};
use crate::error::{Result, error};
use crate::ground::Base;
use crate::journal::{ChangesRead, GroundChange, GroundCursor};
use crate::snapshot::Snapshot;
use listeners::Listeners;
use writer::Writer;

/// Editable ground. Any thread may read it without waiting; edits from several threads take turns.
pub struct World {
    published: ArcSwap<Snapshot>,
    masks: Arc<MaskRegistry>,
    /// Re-entrant so that a listener, which runs under it, gets an answer and never a deadlock.
    turn: ReentrantMutex<Turn>,
}

/// What only the thread whose turn it is may touch.
struct Turn {
    writer: RefCell<Writer>,
    listeners: Listeners,
}

impl World {
    /// An unedited world on `base`.
    pub fn new(base: impl Into<Arc<Base>>, options: &TerrainWorldOptions) -> Result<Self> {
        let writer = Writer::new(base.into(), options)?;
        Ok(Self {
            published: ArcSwap::new(writer.newest().clone()),
            masks: Arc::default(),
            turn: ReentrantMutex::new(Turn { writer: RefCell::new(writer), listeners: Listeners::default() }),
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
    pub fn set_far_data(&self, on: bool) {
        self.turn.lock().writer.borrow_mut().log.far_data = on;
    }

    /// The server record that later publishes include.
    pub fn set_record_seq(&self, seq: u64) {
        self.turn.lock().writer.borrow_mut().record_seq = seq;
    }

    /// The vector instructions that brushes run on.
    pub fn vector_level(&self) -> VectorLevel {
        VectorLevel::of(self.turn.lock().writer.borrow().level)
    }

    /// Calls `listener` after each publish, on the publishing thread. Returns an id for `remove_listener`.
    pub fn add_listener(&self, listener: impl Fn(&GroundNotice) + Send + Sync + 'static) -> u64 {
        self.turn.lock().listeners.add(Arc::new(listener))
    }

    /// Whether there was such a listener. Once this returns, it is not called again.
    pub fn remove_listener(&self, id: u64) -> bool {
        self.turn.lock().listeners.remove(id)
    }

    /// Checks and applies one command of any kind, as one publish.
    pub fn apply(
        &self,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
    ) -> std::result::Result<(), SculptRefusal> {
        let mut verdict = Ok(());
        let batch =
            self.apply_batch(std::slice::from_ref(command), limits, |_, refusal| verdict = Err(refusal));
        batch.map_err(|error| SculptRefusal::for_failure(&error)).and(verdict)
    }

    /// Applies commands in order, as one publish. `refused` gets the index of each one that is skipped.
    pub fn apply_batch(
        &self,
        commands: &[SculptCommand],
        limits: Option<&SculptLimits>,
        refused: impl FnMut(usize, SculptRefusal),
    ) -> Result<()> {
        self.edit(|writer| writer.sculpt(commands, limits, &self.masks, refused))
    }

    /// Takes a turn, and shows readers and listeners whatever `change` publishes.
    #[inline]
    fn edit(&self, change: impl FnOnce(&mut Writer) -> Result<Option<GroundNotice>>) -> Result<()> {
        let turn = self.turn.lock();
        if turn.listeners.are_running() {
            return Err(error!(InsideListener, "a listener may query its world, but not edit it"));
        }
        let mut writer = turn.writer.borrow_mut();
        let Some(notice) = change(&mut writer)? else { return Ok(()) };
        self.published.store(writer.newest().clone());
        drop(writer);
        turn.listeners.tell(&notice);
        Ok(())
    }
}

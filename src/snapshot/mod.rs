//! One published state of a world.

mod features;

use std::sync::Arc;

use crate::grid::{Revision, TerrainGrid};
use crate::ground::{Base, Ground, digest_of};
use crate::journal::JournalView;

/// The ground as of one publish. It never changes, any thread may read it, and it may outlive its world.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) grid: TerrainGrid,
    pub(crate) ground: Ground,
    pub(crate) base: Arc<Base>,
    pub(crate) journal: JournalView,
    pub(crate) revision: Revision,
    pub(crate) seq: u64,
    /// No feature has ever had a higher rank.
    pub(crate) top_rank: u64,
}

impl Snapshot {
    pub(crate) fn unedited(base: Arc<Base>, journal: JournalView) -> Self {
        Self {
            grid: *base.grid(),
            ground: base.ground.clone(),
            base,
            journal,
            revision: 0,
            seq: 0,
            top_rank: 0,
        }
    }

    /// Where the posts stand.
    pub fn grid(&self) -> &TerrainGrid {
        &self.grid
    }

    /// How many publishes came before this snapshot.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The newest server record that the snapshot includes.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// The journal up to this snapshot's revision.
    pub fn journal(&self) -> &JournalView {
        &self.journal
    }

    /// A hash of the ground's content, equal on every machine that holds the same ground.
    pub fn state_hash(&self) -> u64 {
        digest_of(&[self.base.identity(), self.ground.digest()])
    }
}

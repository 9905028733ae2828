//! One entry of the journal.

use crate::grid::{Revision, TileRange, WorldXY};
use crate::support::abi_types::{byte_enum, byte_flags};

/// How many far levels there are. Level L is every 2^L-th post.
pub const FAR_LEVELS: u32 = 16;
/// `Levels` with every far level's bit set.
pub const FAR_ALL_LEVELS: u16 = 0xFFFF;
/// The max number of far entries that one publish adds.
pub const FAR_JOURNAL_MAX_PER_PUBLISH: u32 = 16;

byte_enum! {
    /// Why a publish happened.
    pub enum ChangeCause {
        /// A finer overlay landed.
        Stream = 0,
        /// A tier went coarser.
        Residency = 1,
        /// Brush steps, or a stroke undone or redone.
        Sculpt = 2,
        /// Feature ops were applied.
        Commit = 3,
        /// Feature ops were taken back.
        Undo = 4,
    }
}

byte_flags! {
    /// Which answers about the ground may have changed.
    pub enum GroundChangeWhat {
        /// Nothing.
        None = 0,
        /// Heights, and so normals, slopes and rays.
        Heights = 1,
        /// The classes of cells, holes included.
        GroundClass = 2,
        /// Paint weights.
        Paint = 4,
        /// The features that reach the tiles.
        Features = 8,
        /// The level of detail that answers come from.
        Detail = 16,
    }
}

/// A rectangle of edit tiles that one publish may have changed. Local to a machine: never saved or sent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundChange {
    /// The publish that made the entry. Snapshots from this revision on show it.
    pub revision: Revision,
    /// The newest server record in the publish; 0 for `Stream` and `Residency`, and when not networked.
    pub seq: u64,
    /// The tiles, clipped to the map.
    pub edit_tiles: TileRange,
    /// The lower corner of `EditTiles`, in metres.
    pub min: WorldXY,
    /// The far corner of the last tile, in metres, even where the map ends inside that tile.
    pub max: WorldXY,
    /// Why the publish happened.
    pub cause: ChangeCause,
    /// What may have changed.
    pub what: GroundChangeWhat,
    /// In a far entry, `FarLevelBit` of each level whose posts may have changed. Otherwise 0.
    pub levels: u16,
    /// Unused.
    pub padding: u32,
}

impl ChangeCause {
    /// Whether the cause is this machine's own streaming, which has no server record.
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Self::Stream | Self::Residency)
    }

    pub(crate) fn edits_features(self) -> bool {
        matches!(self, Self::Commit | Self::Undo)
    }
}

/// Tiles whose far ground may have changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct FarChange {
    /// The tiles.
    pub edit_tiles: TileRange,
    /// The far levels that changed. Read for `Stream` and `Residency` only: an edit changes every level.
    pub levels: u16,
    /// Unused.
    pub padding: u16,
}

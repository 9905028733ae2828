//! The save format: what has been edited, against the identity of its base. `docs/formats.md` has the layout.

mod allowance;
mod read;
mod rebase;
mod write;

use bytemuck::{Pod, Zeroable};

pub(crate) use allowance::TileAllowance;
pub(crate) use read::Save;
pub use rebase::ChangedBase;
pub(crate) use rebase::rebase;

use crate::format::Format;
use crate::grid::TerrainGrid;

pub(crate) const SAVE: Format = Format { magic: *b"ORRYSAVE", version: 1, name: "save" };

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub grid: TerrainGrid,
    pub base_identity: u64,
    pub state_hash: u64,
    pub seq: u64,
    pub top_rank: u64,
}

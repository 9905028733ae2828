//! The save format: what has been edited, against the identity of its base. `docs/formats.md` has the layout.

mod allowance;
mod checkpoint;
mod read;
mod rebase;
mod write;

pub(crate) use allowance::TileAllowance;
pub(crate) use checkpoint::{CHECKPOINT, CheckpointParts, save_in};
pub(crate) use read::Save;
pub use rebase::ChangedBase;
pub(crate) use rebase::rebase;

use crate::grid::TerrainGrid;
use crate::support::byte_io::{Reader, write};
use crate::support::container::Format;
use crate::support::error::Result;

pub(crate) const SAVE: Format = Format { magic: *b"ORRYSAVE", version: 2, name: "save" };

/// The likeliest reason that a good save does not fit a world.
pub(crate) const KEEP_SAMPLES_HINT: &str = "If it was made before heightmaps were imported at their true size, import the \
                                            heightmap with bKeepSamples (--keep-samples)";

#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub grid: TerrainGrid,
    pub base_identity: u64,
    pub state_hash: u64,
    pub seq: u64,
    pub top_rank: u64,
}

impl Header {
    fn write(self, out: &mut Vec<u8>) {
        let Self { grid, base_identity, state_hash, seq, top_rank } = self;
        let TerrainGrid { origin_x_mm, origin_y_mm, spacing_mm, cells_x, cells_y, tile_cells } = grid;
        write(out, [origin_x_mm, origin_y_mm]);
        write(out, [spacing_mm, cells_x, cells_y, tile_cells]);
        write(out, [base_identity, state_hash, seq, top_rank]);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let [origin_x_mm, origin_y_mm]: [i32; 2] = reader.read()?;
        let [spacing_mm, cells_x, cells_y, tile_cells]: [u32; 4] = reader.read()?;
        let [base_identity, state_hash, seq, top_rank]: [u64; 4] = reader.read()?;
        let grid = TerrainGrid { origin_x_mm, origin_y_mm, spacing_mm, cells_x, cells_y, tile_cells };
        Ok(Self { grid, base_identity, state_hash, seq, top_rank })
    }
}

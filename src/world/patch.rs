//! Tile patches: what an undo or a redo comes to, for a machine that has no history.

use super::transaction::Turn;
use super::writer::Writer;
use crate::grid::{TerrainGrid, TileXY};
use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, ensure};
use crate::tile::Sharing;
use crate::tile::delta::{pack_components, unpack_components};
use crate::tile::layout::Extent;

/// New contents for some tiles.
pub(crate) struct TilePatch<'a> {
    pub tiles: Vec<TileXY>,
    layers: Reader<'a>,
}

impl<'a> TilePatch<'a> {
    pub fn parse(mut reader: Reader<'a>, grid: &TerrainGrid) -> Result<Self> {
        let count: u32 = reader.read()?;
        let places: Vec<[u16; 2]> = reader.read_many(count as usize)?;
        let tiles: Vec<_> = places.into_iter().map(|[x, y]| TileXY::new(x.into(), y.into())).collect();
        ensure!(
            tiles.is_sorted_by(|a, b| a.row_major() < b.row_major())
                && tiles.iter().all(|&at| grid.tiles().contains(at)),
            Corrupt,
            "a patch's tiles are out of order or off the map"
        );
        Ok(Self { tiles, layers: reader })
    }
}

impl Turn<'_> {
    /// Appends the plan as a patch.
    pub fn pack_plan(&self, out: &mut Vec<u8>) {
        let changes = &self.writer().plan.changes;
        write(out, changes.len() as u32);
        changes.iter().for_each(|change| write(out, [change.at.x as u16, change.at.y as u16]));
        changes.iter().for_each(|change| pack_components(change.tile.sculpted(), change.moved, out));
    }

    /// The patch's pages must be whole.
    pub fn plan_patch(&self, patch: &TilePatch<'_>) -> Result<()> {
        self.writer().plan_patch(patch)
    }
}

impl Writer {
    fn plan_patch(&mut self, patch: &TilePatch<'_>) -> Result<()> {
        let (snapshot, mut reader) = (self.snapshots.working(), patch.layers.clone());
        self.plan.clear(&mut self.tools.pool);
        let mut sharing = Sharing::default();
        for &at in &patch.tiles {
            let (old, extent) = (snapshot.ground.tile(at).sculpted(), Extent::of(&snapshot.grid, at));
            let (mut tile, _) = unpack_components(old, extent, &mut reader, &mut self.tools.pool)?;
            sharing.share(at, &mut tile, old, &mut self.tools.pool);
            self.plan.put_sculpted(snapshot, at, tile);
        }
        self.plan.lay_features_back(snapshot, &mut self.tools);
        reader.finish()
    }
}

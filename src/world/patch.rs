//! Tile patches: what an undo or a redo comes to, for a machine that has no history.

use super::plan::{Plan, Planner};
use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, ensure};
use crate::tile::Sharing;
use crate::tile::delta::{pack_components, unpack_components};
use crate::tile::layout::Extent;

/// New contents for some tiles.
pub(crate) struct TilePatch<'a> {
    pub tiles: Vec<TileXY>,
    components: Reader<'a>,
}

impl<'a> TilePatch<'a> {
    pub fn parse(mut reader: Reader<'a>, grid: &TerrainGrid) -> Result<Self> {
        let count: u32 = reader.read()?;
        let places: Vec<[u16; 2]> = reader.read_many(count as usize)?;
        let tiles: Vec<_> = places.into_iter().map(|[x, y]| TileXY::new(x.into(), y.into())).collect();
        ensure!(
            tiles.is_sorted_by(|a, b| a < b) && tiles.iter().all(|&at| grid.tiles().contains(at)),
            Corrupt,
            "a patch's tiles are out of order or off the map"
        );
        Ok(Self { tiles, components: reader })
    }

    pub fn written_tiles(&self) -> impl Iterator<Item = TileRange> {
        self.tiles.iter().map(|&at| at.into())
    }

    pub(super) fn plan(&self, planner: &mut Planner<'_>) -> Result<()> {
        let (snapshot, mut reader, mut sharing) =
            (planner.snapshot, self.components.clone(), Sharing::default());
        for &at in &self.tiles {
            let (old, pool) = (snapshot.ground.tile(at).sculpted(), &mut planner.workspace.tools.pool);
            let (mut tile, _) = unpack_components(old, Extent::of(&snapshot.grid, at), &mut reader, pool)?;
            sharing.share(at, &mut tile, old, pool);
            planner.put_sculpted(at, tile);
        }
        planner.lay_features_back();
        reader.finish()
    }

    /// Appends the patch that gives the sculpted ground of `plan`.
    pub(super) fn write(Plan { changes, .. }: &Plan, out: &mut Vec<u8>) {
        write(out, changes.len() as u32);
        changes.iter().for_each(|change| write(out, [change.at.x as u16, change.at.y as u16]));
        changes.iter().for_each(|change| pack_components(change.tile.sculpted(), change.moved, out));
    }
}

//! Tile patches: what an undo, a redo or a bake comes to, for a machine that has no history.

use super::plan::Planner;
use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::query::Snapshot;
use crate::sculpt::history::Moved;
use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, ensure};
use crate::tile::delta::{pack_components, unpack_components};
use crate::tile::layout::Extent;
use crate::tile::{HeightsPool, Sharing, Tile};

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

    /// The sculpted tiles that the patch makes of a snapshot's.
    pub(super) fn unpack(&self, snapshot: &Snapshot, pool: &mut HeightsPool) -> Result<Vec<(TileXY, Tile)>> {
        let (mut reader, mut sharing) = (self.components.clone(), Sharing::default());
        let unpack = |&at: &TileXY| {
            let old = snapshot.ground.tile(at).sculpted();
            let (mut tile, _) = unpack_components(old, Extent::of(&snapshot.grid, at), &mut reader, pool)?;
            sharing.share(at, &mut tile, old, pool);
            Ok((at, tile))
        };
        let tiles = self.tiles.iter().map(unpack).collect::<Result<_>>()?;
        reader.finish().map(|()| tiles)
    }

    pub(super) fn plan(&self, planner: &mut Planner<'_>) -> Result<()> {
        for (at, tile) in self.unpack(planner.snapshot, &mut planner.workspace.tools.pool)? {
            planner.put_sculpted(at, tile);
        }
        planner.lay_features_back();
        Ok(())
    }

    /// Appends the patch that makes these changes to the sculpted ground.
    pub(super) fn write(changes: &[Moved<'_>], out: &mut Vec<u8>) {
        write(out, changes.len() as u32);
        changes.iter().for_each(|change| write(out, [change.at.x as u16, change.at.y as u16]));
        changes.iter().for_each(|change| pack_components(change.after, change.what, out));
    }
}

//! Edited tiles as bytes: the form that saves, patches and pages far from anyone all hold them in.

use fearless_simd::Level;

use crate::error::{Result, ensure};
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::layout::Extent;
use crate::ground::{ColdTile, FinePage, GroundPageXY, HeightsPool, Layer, LayerKind, Square, Tile};
use crate::journal::GroundChangeWhat as What;
use crate::memory::claim;
use crate::reader::{Reader, write};
use crate::stack::{Sharing, compose};

/// More than a tile takes with every layer painted. A level one packs into 13 bytes a layer.
const MOST_TILE_BYTES: usize = 32 << 10;

/// Appends the layers of `tile` that `what` names, after a byte that says which.
pub(crate) fn pack_layers(tile: &Tile, what: What, out: &mut Vec<u8>) {
    write(out, what);
    LayerKind::all_in(what).for_each(|kind| tile.layer(kind).pack(out));
}

/// `tile` with the layers that `pack_layers` wrote in place of its own, and which those were.
pub(crate) fn unpack_layers(
    tile: &Tile,
    extent: Extent,
    reader: &mut Reader<'_>,
    pool: &mut HeightsPool,
) -> Result<(Tile, What)> {
    let what: What = reader.read()?;
    ensure!(what.0 < What::Features.0, Corrupt, "a tile names layers that do not exist");
    claim(MOST_TILE_BYTES)?;
    let mut layers = LayerKind::all_in(what).map(|kind| Layer::unpack(kind, extent, reader, pool));
    let first = layers.next().transpose()?.map_or_else(|| tile.clone(), |layer| tile.with(layer));
    Ok((layers.try_fold(first, |tile, layer| layer.map(|layer| tile.with(layer)))?, what))
}

/// Appends a hash of `base`, then what `sculpted` changes in it. Appends nothing if it changes nothing.
pub(crate) fn pack_edit(sculpted: &Tile, base: &Tile, out: &mut Vec<u8>) {
    let what = sculpted.moved_from(base);
    if what != What::None {
        write(out, base.digest());
        pack_layers(sculpted, what, out);
    }
}

/// One tile's edit, as `pack_edit` wrote it.
pub(crate) struct Edit {
    pub sculpted: Tile,
    pub what: What,
    /// The hash of the base tile that it was made on.
    pub made_on: u64,
}

pub(crate) fn unpack_edit(
    packed: &[u8],
    base: &Tile,
    extent: Extent,
    pool: &mut HeightsPool,
) -> Result<Edit> {
    let mut reader = Reader::new(packed);
    let made_on = reader.read()?;
    let (sculpted, what) = unpack_layers(base, extent, &mut reader, pool)?;
    reader.finish()?;
    Ok(Edit { sculpted, what, made_on })
}

/// What `page` has that `base` does not.
pub(crate) fn freeze(
    page: &FinePage,
    base: &FinePage,
    at: GroundPageXY,
    grid: &TerrainGrid,
) -> Vec<ColdTile> {
    let mut packed = Vec::new();
    let cold = |at: TileXY| {
        let tile = page.tile(at);
        packed.clear();
        pack_edit(tile.sculpted(), base.tile(at), &mut packed);
        let features = tile.cover.as_ref().map(|cover| cover.features.clone());
        (!packed.is_empty() || features.is_some()).then(|| ColdTile {
            at,
            packed: packed.as_slice().into(),
            features,
        })
    };
    at.tiles(grid).iter().filter_map(cold).collect()
}

/// `base` with `edits` made and their features laid over it.
pub(crate) fn thaw(
    base: &FinePage,
    edits: &[ColdTile],
    grid: &TerrainGrid,
    pool: &mut HeightsPool,
) -> Result<FinePage> {
    thaw_sharing(base, edits, grid, pool, &mut Sharing::default())
}

/// The same for one of several pages, whose equal tiles share memory.
pub(crate) fn thaw_sharing(
    base: &FinePage,
    edits: &[ColdTile],
    grid: &TerrainGrid,
    pool: &mut HeightsPool,
    sharing: &mut Sharing,
) -> Result<FinePage> {
    let mut page = base.clone();
    for &ColdTile { at, ref packed, ref features } in edits {
        let mut tile = match **packed {
            [] => base.tile(at).clone(),
            _ => unpack_edit(packed, base.tile(at), Extent::of(grid, at), pool)?.sculpted,
        };
        sharing.share(at, &mut tile, base.tile(at), pool);
        if let Some(features) = features {
            claim(MOST_TILE_BYTES)?;
            tile = compose(tile, features.clone(), (grid, at), Level::new(), pool, sharing);
        }
        page.update(at, |slot| *slot = tile);
    }
    Ok(page)
}

//! A page's edits in packed form, for while it is far from everyone, and back again.

use crate::grid::{TerrainGrid, TileXY};
use crate::ground::{ColdTile, FinePage, GroundPageXY, Subtree};
use crate::support::error::Result;
use crate::tile::delta::{pack_edit, unpack_edit};
use crate::tile::layout::Extent;
use crate::tile::{HeightsPool, Sharing, compose};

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
            tile = compose(tile, features.clone(), (grid, at), pool, sharing);
        }
        page.update(at, |slot| *slot = tile);
    }
    Ok(page)
}

//! Carries a save's edits over to a base that has changed since.

use std::collections::{BTreeMap, BTreeSet};

use super::read::PackedTiles;
use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::support::abi_types::byte_enum;
use crate::support::error::Result;
use crate::tile::delta::{Edit, pack_edit, unpack_edit};
use crate::tile::layout::{Extent, SIDE, post_index};
use crate::tile::{Component, ComponentKind, HeightsPool, Paint, Sharing, Soil, Tile};

byte_enum! {
    /// What a load does with a save that was made on other ground of the same grid.
    pub enum ChangedBase {
        /// The save is refused.
        Refuse = 0,
        /// Where the base has changed, a tile keeps whichever of its heights, classes and paint were edited.
        KeepEdits = 1,
        /// Where the base has changed, a tile's sculpting and paint are dropped.
        DropEdits = 2,
    }
}

/// Rewrites `tiles` for the base that `base_of` gives, and returns the edited tiles whose base has changed.
pub(crate) fn rebase(
    tiles: &mut PackedTiles<'_>,
    choice: ChangedBase,
    grid: &TerrainGrid,
    mut base_of: impl FnMut(TileXY) -> Result<Tile>,
) -> Result<Vec<TileXY>> {
    let (pool, mut sharing) = (&mut HeightsPool::default(), Sharing::default());
    let (mut changed, mut surviving) = (Vec::new(), BTreeMap::new());
    for (&at, packed) in &*tiles {
        let base = base_of(at)?;
        let mut edit = unpack_edit(packed, &base, Extent::of(grid, at), pool)?;
        sharing.share(at, &mut edit.sculpted, &base, pool);
        let is_changed = edit.made_on != base.digest();
        if is_changed {
            changed.push(at);
        }
        if !is_changed || choice == ChangedBase::KeepEdits {
            surviving.insert(at, edit);
        }
    }

    // The tiles around a surviving edit take its border posts, so that no crack opens where the ground differs.
    let around = |&at: &TileXY| TileRange::from(at).grown(1).intersection(grid.tiles()).iter();
    let affected: BTreeSet<_> = surviving.keys().flat_map(around).collect();
    tiles.clear();
    for at in affected {
        let base = base_of(at)?;
        let mut tile = surviving.get(&at).map_or_else(|| base.clone(), |edit| edit.sculpted.clone());
        for beside in around(&at).filter(|&beside| beside != at) {
            if let Some(edit) = surviving.get(&beside) {
                tile =
                    take_border(&tile, edit, (beside.x - at.x, beside.y - at.y), Extent::of(grid, at), pool);
            }
        }
        let mut packed = Vec::new();
        pack_edit(&tile, &base, &mut packed);
        if !packed.is_empty() {
            tiles.insert(at, packed.into());
        }
    }
    Ok(changed)
}

/// `tile` with the posts that it shares with an edited neighbour taken from that neighbour.
fn take_border(
    tile: &Tile,
    beside: &Edit,
    (dx, dy): (i32, i32),
    extent: Extent,
    pool: &mut HeightsPool,
) -> Tile {
    let shared = |step: i32| match step {
        -1 => vec![(0, SIDE)],
        1 => vec![(SIDE, 0)],
        _ => (0..=SIDE).map(|post| (post, post)).collect(),
    };
    let (columns, rows) = (shared(dx), shared(dy));
    let pairs: Vec<_> = rows
        .iter()
        .flat_map(|y| columns.iter().map(|x| (post_index(x.0, y.0), post_index(x.1, y.1))))
        .collect();
    ComponentKind::all_in(beside.what).fold(tile.clone(), |tile, kind| match kind {
        ComponentKind::Heights => {
            let mut heights = pool.take();
            heights.edit(|posts| {
                *posts = *tile.heights.posts();
                pairs
                    .iter()
                    .for_each(|&(ours, theirs)| posts[ours] = beside.sculpted.heights.posts()[theirs]);
            });
            heights.settle(extent);
            tile.with(Component::Heights(heights.shareable()))
        }
        ComponentKind::Paint => {
            let (own, other) = (Paint::of(&tile.paint), Paint::of(&beside.sculpted.paint));
            let layers = own.layers_with(other).map(|layer| {
                let (mut weights, theirs) = (own.weights(layer), other.weights(layer));
                pairs.iter().for_each(|&(ours, from)| weights[ours] = theirs[from]);
                (layer, weights)
            });
            tile.with(Component::Paint(Paint::new(layers.collect())))
        }
        ComponentKind::Soil => tile.with(Component::Soil(Soil::edited(&tile.soil, |planes| {
            for (own, other) in planes.iter_mut().zip(Soil::of(&beside.sculpted.soil).planes()) {
                pairs.iter().for_each(|&(ours, theirs)| own[ours] = other[theirs]);
                extent.repeat_rim(own);
            }
        }))),
        ComponentKind::Classes => tile,
    })
}

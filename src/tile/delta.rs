//! What differs between two tiles, as bytes: the form that saves, patches and evicted pages all hold edits in.

use super::codec::{pack_authored_posts, pack_posts};
use super::layout::Extent;
use super::{Component, ComponentKind, HeightsPool, Posts, SOIL_MOVED, Tile};
use crate::journal::GroundChangeWhat as What;
use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, ensure};

/// Appends the components of `tile` that `what` names, after a byte that says which.
pub(crate) fn pack_components(tile: &Tile, what: What, out: &mut Vec<u8>) {
    pack_with(tile, what, pack_posts, out);
}

/// Appends every component of a base's tile, in the same form.
pub(crate) fn pack_authored_tile(tile: &Tile, out: &mut Vec<u8>) {
    pack_with(tile, What::Heights | What::GroundClass | What::Paint, pack_authored_posts, out);
}

fn pack_with(tile: &Tile, what: What, pack_heights: fn(&Posts, &mut Vec<u8>), out: &mut Vec<u8>) {
    write(out, what);
    for kind in ComponentKind::all_in(what) {
        match kind {
            ComponentKind::Heights => pack_heights(tile.heights.posts(), out),
            _ => tile.component(kind).pack(out),
        }
    }
}

/// `tile` with the components that `pack_components` wrote in place of its own, and which those were.
pub(crate) fn unpack_components(
    tile: &Tile,
    extent: Extent,
    reader: &mut Reader<'_>,
    pool: &mut HeightsPool,
) -> Result<(Tile, What)> {
    let what: What = reader.read()?;
    ensure!(what.0 & !SOIL_MOVED.0 < What::Features.0, Corrupt, "a tile names layers that do not exist");
    let mut components =
        ComponentKind::all_in(what).map(|kind| Component::unpack(kind, extent, reader, pool));
    let first = components.next().transpose()?.map_or_else(|| tile.clone(), |component| tile.with(component));
    Ok((components.try_fold(first, |tile, component| component.map(|component| tile.with(component)))?, what))
}

/// Appends a hash of `base`, then what `sculpted` changes in it. Appends nothing if it changes nothing.
pub(crate) fn pack_edit(sculpted: &Tile, base: &Tile, out: &mut Vec<u8>) {
    let what = sculpted.moved_from(base);
    if what != What::None {
        write(out, base.digest());
        pack_components(sculpted, what, out);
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
    let (sculpted, what) = unpack_components(base, extent, &mut reader, pool)?;
    reader.finish()?;
    Ok(Edit { sculpted, what, made_on })
}

//! A page's ground at one LOD: every 2^lod-th post, in plain rows.

use crate::grid::{GROUND_CLASSES, HOLE_CLASS};
use crate::ground::node::Subtree;
use crate::ground::{BRANCHING, FinePage, PAGE_CELLS, PageExtent};
use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, ensure};
use crate::tile::codec::{pack_authored_posts, unpack_posts};
use crate::tile::layout::{EAST, POSTS, SIDE, post_index};
use crate::tile::paint::layers_in;
use crate::tile::{Classes, Heights, Paint, Tile};

/// Samples past the map's rim repeat it, so every LOD keeps the map's last row and column.
#[derive(Clone)]
pub(crate) struct Samples {
    pub lod: u8,
    pub heights: Box<[i32]>,
    /// The class of the coarse cell to the north-east of each sample, unless all are 0.
    pub classes: Option<Box<[u8]>>,
    /// The layers above 0 that the page uses, in order.
    pub paint: Box<[(u8, Box<[u8]>)]>,
}

impl Samples {
    /// Samples along a side.
    #[inline]
    pub fn side_at(lod: u8) -> usize {
        (PAGE_CELLS as usize >> lod) + 1
    }

    #[inline]
    pub fn side(&self) -> usize {
        Self::side_at(self.lod)
    }

    /// The sample at or before a post of one of the page's tiles, along one axis.
    #[inline]
    pub fn under(&self, tile: i32, post: usize) -> usize {
        (tile as usize % BRANCHING * SIDE + post) >> self.lod
    }

    /// Every post of a page.
    pub fn of(page: &FinePage, extent: PageExtent) -> Self {
        let tiles = || extent.tiles().iter().map(|at| page.tile(at));
        let paint = layers_in(tiles().fold(0, |used, tile| used | Paint::of(&tile.paint).used()));
        let classes_of = |tile: &Tile| {
            let mut padded = [0; POSTS];
            padded[..SIDE * SIDE].copy_from_slice(Classes::of(&tile.classes).cells());
            padded
        };
        let (posts, cells) = ([extent.cells_x, extent.cells_y], [extent.cells_x - 1, extent.cells_y - 1]);
        Self {
            lod: 0,
            heights: flatten(page, extent, posts, |tile| *tile.heights.posts()),
            classes: tiles()
                .any(|tile| tile.classes.is_some())
                .then(|| flatten(page, extent, cells, classes_of)),
            paint: paint
                .map(|layer| {
                    (layer, flatten(page, extent, posts, |tile| Paint::of(&tile.paint).weights(layer)))
                })
                .collect(),
        }
    }

    /// The same ground at a LOD that is no finer.
    pub fn coarsened_to(&self, lod: u8) -> Self {
        (self.lod..lod)
            .fold(None, |coarser: Option<Self>, _| Some(coarser.as_ref().unwrap_or(self).halved()))
            .unwrap_or_else(|| self.clone())
    }

    fn halved(&self) -> Self {
        let side = self.side();
        let every_other = |plane: &[u8]| pick(side, |x, y| plane[y * side + x]);
        // A coarse cell is a hole only if all of it is, so that nobody falls through ground that is there.
        let first_solid = |classes: &[u8]| {
            pick(side, |x, y| {
                let four = [(0, 0), (1, 0), (0, 1), (1, 1)]
                    .map(|(dx, dy)| classes[(y + dy).min(side - 1) * side + (x + dx).min(side - 1)]);
                four.into_iter().find(|&class| class != HOLE_CLASS).unwrap_or(HOLE_CLASS)
            })
        };
        Self {
            lod: self.lod + 1,
            heights: pick(side, |x, y| self.heights[y * side + x]),
            classes: self.classes.as_deref().map(first_solid),
            paint: self.paint.iter().map(|(layer, weights)| (*layer, every_other(weights))).collect(),
        }
    }

    /// How many planes of bytes there are beside the heights.
    pub fn byte_planes(&self) -> usize {
        usize::from(self.classes.is_some()) + self.paint.len()
    }

    pub fn pack(&self, out: &mut Vec<u8>) {
        let used =
            self.paint.iter().fold(u16::from(self.classes.is_some()), |used, (layer, _)| used | 1 << layer);
        write(out, used);
        pack_plane(&self.heights, self.side(), out);
        for plane in self.classes.iter().chain(self.paint.iter().map(|(_, weights)| weights)) {
            pack_plane(plane, self.side(), out);
        }
    }

    /// Reads samples from bytes that may come from anyone.
    pub fn unpack(lod: u8, reader: &mut Reader<'_>) -> Result<Self> {
        let (used, side): (u16, _) = (reader.read()?, Self::side_at(lod));
        let heights: Box<[i32]> = unpack_plane(reader, side, |value| value)?;
        ensure!(
            Heights::RANGE.contains(crate::tile::Bounds::of(&heights)),
            Corrupt,
            "a page's heights are out of range"
        );
        let mut bytes = || unpack_plane(reader, side, |value| value as u8);
        let classes = (used & 1 != 0).then(&mut bytes).transpose()?;
        ensure!(
            classes.iter().flatten().all(|&class| class < GROUND_CLASSES),
            Corrupt,
            "a page has an unknown class"
        );
        let layers = layers_in(used);
        let paint: Box<[_]> = layers.map(|layer| Ok((layer, bytes()?))).collect::<Result<_>>()?;
        let total = |post: usize| paint.iter().map(|(_, weights)| u32::from(weights[post])).sum::<u32>();
        ensure!(
            paint.len() < 2 || (0..side * side).all(|post| total(post) <= u8::MAX.into()),
            Corrupt,
            "a post's paint weights sum to more than 255"
        );
        Ok(Self { lod, heights, classes, paint })
    }
}

/// One plane of a page's tiles as rows. Samples past `last` repeat it.
fn flatten<T: Copy + Default>(
    page: &FinePage,
    extent: PageExtent,
    last: [usize; 2],
    values_of: impl Fn(&Tile) -> [T; POSTS],
) -> Box<[T]> {
    let side = Samples::side_at(0);
    let mut plane = vec![T::default(); side * side];
    for at in extent.tiles().iter() {
        let first = (at.y as usize * side + at.x as usize) * SIDE;
        copy_rows(&values_of(page.tile(at)), &mut plane[first..], side);
    }
    for y in 0..side {
        let row = y * side;
        if y > last[1] {
            plane.copy_within(row - side..row, row);
        }
        let rim = plane[row + last[0]];
        plane[row + last[0]..row + side].fill(rim);
    }
    plane.into()
}

fn copy_rows<T: Copy>(posts: &[T; POSTS], rows: &mut [T], stride: usize) {
    for (y, row) in rows.chunks_mut(stride).take(SIDE + 1).enumerate() {
        row[..SIDE].copy_from_slice(&posts[y * SIDE..][..SIDE]);
        row[SIDE] = posts[EAST + y];
    }
}

fn pick<T>(side: usize, at: impl Fn(usize, usize) -> T) -> Box<[T]> {
    let half = side / 2 + 1;
    let mut picked = Vec::with_capacity(half * half);
    (0..half).for_each(|y| picked.extend((0..half).map(|x| at(2 * x, 2 * y))));
    picked.into()
}

/// Where each 33 x 33 window of a plane starts. A plane smaller than a tile has none, and is stored as it is.
fn windows(side: usize) -> impl Iterator<Item = usize> {
    let count = side / SIDE;
    (0..count * count).map(move |window| (window / count * side + window % count) * SIDE)
}

fn pack_plane<T: bytemuck::Pod + Into<i32>>(plane: &[T], side: usize, out: &mut Vec<u8>) {
    if side < SIDE {
        out.extend_from_slice(bytemuck::cast_slice(plane));
    }
    for first in windows(side) {
        let mut posts = [0; POSTS];
        for y in 0..=SIDE {
            (0..=SIDE).for_each(|x| posts[post_index(x, y)] = plane[first + y * side + x].into());
        }
        pack_authored_posts(&posts, out);
    }
}

fn unpack_plane<T: bytemuck::Pod>(
    reader: &mut Reader<'_>,
    side: usize,
    narrow: impl Fn(i32) -> T,
) -> Result<Box<[T]>> {
    let mut plane = vec![T::zeroed(); side * side];
    if side < SIDE {
        let bytes = bytemuck::cast_slice_mut(&mut plane);
        bytes.copy_from_slice(reader.take(bytes.len())?);
    }
    for first in windows(side) {
        let mut posts = [0; POSTS];
        unpack_posts(reader, &mut posts)?;
        copy_rows(&posts.map(&narrow), &mut plane[first..], side);
    }
    Ok(plane.into())
}

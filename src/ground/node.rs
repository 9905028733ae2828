//! What the tree is made of: tiles, pages, and nodes of 8 x 8 smaller subtrees.

use triomphe::Arc;

use super::child_bounds::ChildBounds;
use super::{BRANCHING, BRANCHING_BITS};
use crate::grid::TileXY;
use crate::tile::digest::{CachedDigest, digest_of, salted_digest_of};
use crate::tile::{Bounds, Tile};

/// One tile, or a node of smaller subtrees.
pub(crate) trait Subtree: Clone {
    /// The subtree is `1 << TILE_BITS` tiles a side.
    const TILE_BITS: u32;

    fn filled_with(tile: Tile) -> Self;
    fn tile(&self, at: TileXY) -> &Tile;
    /// Changes one tile, copying each shared node on the way to it.
    fn update<R>(&mut self, at: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R;
    fn bounds(&self) -> Bounds;
    fn digest(&self) -> u64;
    /// A hash of where the subtree's parts are in memory, salted with its index in its parent.
    ///
    /// The writer edits several copies of each node in rotation, so distinct nodes often hold the same tiles.
    fn fingerprint(&self, index: usize) -> u64;
    /// Visits the tiles that are not the same in memory in both subtrees, which start at tile `first`.
    fn visit_unshared(&self, other: &Self, first: TileXY, visit: &mut impl FnMut(TileXY, &Tile, &Tile));
}

impl Subtree for Tile {
    const TILE_BITS: u32 = 0;

    fn filled_with(tile: Tile) -> Self {
        tile
    }

    #[inline(always)]
    fn tile(&self, _: TileXY) -> &Tile {
        self
    }

    #[inline(always)]
    fn update<R>(&mut self, _: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R {
        change(self)
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        self.heights.bounds()
    }

    fn digest(&self) -> u64 {
        Tile::digest(self)
    }

    #[inline(always)]
    fn fingerprint(&self, index: usize) -> u64 {
        salted_digest_of(&self.addresses(), index)
    }

    #[inline]
    fn visit_unshared(&self, other: &Self, at: TileXY, visit: &mut impl FnMut(TileXY, &Tile, &Tile)) {
        if self.addresses() != other.addresses() {
            visit(at, self, other);
        }
    }
}

/// `BRANCHING` x `BRANCHING` subtrees, row by row.
/// Their bounds and hashes are kept here, so that a scan stays in the node.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Node<C> {
    bounds: Bounds,
    /// The sum of the children's.
    fingerprints: u64,
    pub(super) children: [C; BRANCHING * BRANCHING],
    pub(super) child_bounds: ChildBounds,
    child_digests: [CachedDigest; BRANCHING * BRANCHING],
}

impl<C: Subtree> Node<C> {
    #[inline(always)]
    fn index_of(at: TileXY) -> usize {
        let along = |tile: i32| (tile as usize >> C::TILE_BITS) % BRANCHING;
        along(at.y) * BRANCHING + along(at.x)
    }

    #[inline(always)]
    pub(super) fn child(&self, at: TileXY) -> &C {
        &self.children[Self::index_of(at)]
    }

    #[inline(always)]
    pub(super) fn update_child<R>(&mut self, at: TileXY, change: impl FnOnce(&mut C) -> R) -> R {
        let index = Self::index_of(at);
        let before = self.children[index].fingerprint(index);
        let result = change(&mut self.children[index]);
        self.fingerprints =
            self.fingerprints.wrapping_sub(before).wrapping_add(self.children[index].fingerprint(index));
        self.child_digests[index].forget();
        self.set_child_bounds(index, self.children[index].bounds());
        result
    }

    #[inline]
    fn set_child_bounds(&mut self, index: usize, new: Bounds) {
        let old = self.child_bounds.replace(index, new);
        let may_shrink = (old.low == self.bounds.low && new.low > old.low)
            || (old.high == self.bounds.high && new.high < old.high);
        self.bounds = if may_shrink { self.child_bounds.union() } else { self.bounds.union(new) };
    }
}

impl<C: Subtree> Subtree for Arc<Node<C>> {
    const TILE_BITS: u32 = C::TILE_BITS + BRANCHING_BITS;

    fn filled_with(tile: Tile) -> Self {
        let child = C::filled_with(tile);
        Arc::new(Node {
            bounds: child.bounds(),
            fingerprints: (0..BRANCHING * BRANCHING)
                .map(|index| child.fingerprint(index))
                .fold(0, u64::wrapping_add),
            child_bounds: ChildBounds::all(child.bounds()),
            child_digests: std::array::from_fn(|_| CachedDigest::new()),
            children: std::array::from_fn(|_| child.clone()),
        })
    }

    #[inline(always)]
    fn tile(&self, at: TileXY) -> &Tile {
        self.child(at).tile(at)
    }

    #[inline(always)]
    fn update<R>(&mut self, at: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R {
        Arc::make_mut(self).update_child(at, |child| child.update(at, change))
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn digest(&self) -> u64 {
        sum_of_digests(&self.children, &self.child_digests)
    }

    #[inline(always)]
    fn fingerprint(&self, index: usize) -> u64 {
        salted_digest_of(&[self.fingerprints], index)
    }

    fn visit_unshared(&self, other: &Self, first: TileXY, visit: &mut impl FnMut(TileXY, &Tile, &Tile)) {
        if !Compare::ByFingerprint.is_same(self, other) {
            visit_unshared_subtrees((&self.children, &other.children), BRANCHING, first, visit);
        }
    }
}

/// How a walk over two trees tells which nodes it may skip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compare {
    /// Exact, but it opens copies of a node that hold the same tiles.
    ByAddress,
    /// Skips those copies too. Two different nodes pass for the same about once in 2^64.
    ByFingerprint,
}

impl Compare {
    /// Whether two nodes are known to hold the very same tiles and coarse pages.
    pub fn is_same<C>(self, ours: &Arc<Node<C>>, theirs: &Arc<Node<C>>) -> bool {
        Arc::ptr_eq(ours, theirs) || (self == Self::ByFingerprint && ours.fingerprints == theirs.fingerprints)
    }
}

/// The subtrees of two nodes in pairs, each with its first tile.
#[inline]
pub(super) fn placed_pairs<'a, C: Subtree>(
    (ours, theirs): (&'a [C], &'a [C]),
    columns: usize,
    first: TileXY,
) -> impl Iterator<Item = (TileXY, &'a C, &'a C)> {
    ours.iter().zip(theirs).enumerate().map(move |(index, (ours, theirs))| {
        let [x, y] = [index % columns, index / columns].map(|along| (along as i32) << C::TILE_BITS);
        (TileXY::new(first.x + x, first.y + y), ours, theirs)
    })
}

#[inline]
pub(super) fn visit_unshared_subtrees<C: Subtree>(
    subtrees: (&[C], &[C]),
    columns: usize,
    first: TileXY,
    visit: &mut impl FnMut(TileXY, &Tile, &Tile),
) {
    placed_pairs(subtrees, columns, first)
        .for_each(|(first, ours, theirs)| ours.visit_unshared(theirs, first, visit));
}

/// A sum, so that one changed child costs one small hash and not a hash of them all.
pub(super) fn sum_of_digests(children: &[impl Subtree], cached: &[CachedDigest]) -> u64 {
    let terms = children.iter().zip(cached).enumerate();
    terms.fold(0, |sum, (index, (child, cached))| {
        sum.wrapping_add(cached.get_or(|| digest_of(&[index as u64, child.digest()])))
    })
}

//! The tree of tiles that snapshots share.
//!
//! It has the same depth whatever the size of the map, so a lookup or an edit costs the same everywhere.

use triomphe::Arc;

use super::digest::{CachedDigest, digest_of};
use super::{Bounds, Tile};
use crate::grid::{TerrainGrid, TileXY};

const FAN_BITS: u32 = 3;
/// Children along each side of a node.
pub(crate) const FAN: usize = 1 << FAN_BITS;

/// A square of the map: one tile, or a node of smaller squares.
pub(crate) trait Square: Clone {
    /// The square is `1 << TILE_BITS` tiles a side.
    const TILE_BITS: u32;

    fn filled_with(tile: Tile) -> Self;
    fn tile(&self, at: TileXY) -> &Tile;
    /// Changes one tile, copying each shared node on the way to it.
    fn update<R>(&mut self, at: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R;
    fn bounds(&self) -> Bounds;
    fn digest(&self) -> u64;
}

impl Square for Tile {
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
}

/// `FAN` x `FAN` squares, row by row. Their bounds and hashes are kept here, so that a scan stays in the node.
#[derive(Clone)]
pub(crate) struct Node<C> {
    bounds: Bounds,
    children: [C; FAN * FAN],
    child_bounds: [Bounds; FAN * FAN],
    child_digests: [CachedDigest; FAN * FAN],
}

impl<C: Square> Node<C> {
    #[inline(always)]
    fn index_of(at: TileXY) -> usize {
        let along = |tile: i32| (tile as usize >> C::TILE_BITS) % FAN;
        along(at.y) * FAN + along(at.x)
    }

    #[inline]
    fn set_child_bounds(&mut self, index: usize, new: Bounds) {
        let old = std::mem::replace(&mut self.child_bounds[index], new);
        let may_shrink = (old.low == self.bounds.low && new.low > old.low)
            || (old.high == self.bounds.high && new.high < old.high);
        self.bounds = if may_shrink {
            self.child_bounds.iter().fold(Bounds::EMPTY, |all, &child| all.union(child))
        } else {
            self.bounds.union(new)
        };
    }
}

impl<C: Square> Square for Arc<Node<C>> {
    const TILE_BITS: u32 = C::TILE_BITS + FAN_BITS;

    fn filled_with(tile: Tile) -> Self {
        let child = C::filled_with(tile);
        Arc::new(Node {
            bounds: child.bounds(),
            child_bounds: [child.bounds(); _],
            child_digests: std::array::from_fn(|_| CachedDigest::new()),
            children: std::array::from_fn(|_| child.clone()),
        })
    }

    #[inline(always)]
    fn tile(&self, at: TileXY) -> &Tile {
        self.children[Node::<C>::index_of(at)].tile(at)
    }

    #[inline(always)]
    fn update<R>(&mut self, at: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R {
        let (node, index) = (Arc::make_mut(self), Node::<C>::index_of(at));
        let result = node.children[index].update(at, change);
        node.child_digests[index].forget();
        node.set_child_bounds(index, node.children[index].bounds());
        result
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn digest(&self) -> u64 {
        sum_of_digests(&self.children, &self.child_digests)
    }
}

/// A sum, so that one changed child costs one small hash and not a hash of them all.
fn sum_of_digests(children: &[impl Square], cached: &[CachedDigest]) -> u64 {
    let terms = children.iter().zip(cached).enumerate();
    terms.fold(0, |sum, (index, (child, cached))| {
        sum.wrapping_add(cached.get_or(|| digest_of(&[index as u64, child.digest()])))
    })
}

/// 256 cells a side.
pub(crate) type Page = Arc<Node<Tile>>;
/// 16,384 cells a side.
pub(crate) type Realm = Arc<Node<Arc<Node<Page>>>>;

/// Every tile of a map. Clones share all their nodes until one of them is changed.
#[derive(Clone)]
pub(crate) struct Ground {
    realms: Box<[Realm]>,
    realms_x: usize,
    realm_digests: Box<[CachedDigest]>,
}

impl Ground {
    pub fn filled_with(grid: &TerrainGrid, tile: Tile) -> Self {
        let last = grid.tiles().max;
        let [realms_x, realms_y] = [last.x, last.y].map(|tile| (tile as usize >> Realm::TILE_BITS) + 1);
        let count = realms_x * realms_y;
        let realms = vec![Realm::filled_with(tile); count].into();
        Self { realms, realms_x, realm_digests: vec![CachedDigest::new(); count].into() }
    }

    #[inline(always)]
    fn index_of(&self, at: TileXY) -> usize {
        (at.y as usize >> Realm::TILE_BITS) * self.realms_x + (at.x as usize >> Realm::TILE_BITS)
    }

    /// A tile of the map.
    #[inline(always)]
    pub fn tile(&self, at: TileXY) -> &Tile {
        self.realms[self.index_of(at)].tile(at)
    }

    #[inline]
    pub fn update<R>(&mut self, at: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R {
        let index = self.index_of(at);
        self.realm_digests[index].forget();
        self.realms[index].update(at, change)
    }

    /// A hash of every tile's content, at the cost of what changed since it was last asked for.
    pub fn digest(&self) -> u64 {
        sum_of_digests(&self.realms, &self.realm_digests)
    }
}

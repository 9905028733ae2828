//! The copy-on-write tree of tiles that snapshots share. It is also a min/max tree of heights, and a hash tree.
//!
//! It has the same depth whatever the size of the map, so a lookup or an edit costs the same everywhere.

use triomphe::Arc;

use super::child_bounds::ChildBounds;
use super::node::{Compare, Node, Subtree, placed_pairs, sum_of_digests, visit_unshared_subtrees};
use super::{BRANCHING, BRANCHING_BITS, GroundPageXY, Page};
use crate::grid::{EDIT_TILE_CELLS, Frame, TerrainGrid, TileRange, TileXY};
use crate::tile::digest::CachedDigest;
use crate::tile::{Heights, Tile};

/// 2,048 cells a side.
type MidNode = Arc<Node<Page>>;
/// 16,384 cells a side.
type RootNode = Arc<Node<MidNode>>;

/// The three sizes of node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Page,
    MidNode,
    RootNode,
}

impl NodeKind {
    /// Cells along the side of such a node.
    #[inline(always)]
    pub const fn cells(self) -> u32 {
        EDIT_TILE_CELLS
            << match self {
                Self::Page => Page::TILE_BITS,
                Self::MidNode => MidNode::TILE_BITS,
                Self::RootNode => RootNode::TILE_BITS,
            }
    }

    /// Which child of such a node holds a cell of the map.
    #[inline(always)]
    pub const fn child_index(self, cell_x: u32, cell_y: u32) -> usize {
        let shift = self.cells().ilog2() - BRANCHING_BITS;
        (cell_y >> shift) as usize % BRANCHING * BRANCHING + (cell_x >> shift) as usize % BRANCHING
    }

    /// The kind of the node's children, unless they are tiles.
    #[inline(always)]
    pub const fn below(self) -> Option<Self> {
        match self {
            Self::Page => None,
            Self::MidNode => Some(Self::Page),
            Self::RootNode => Some(Self::MidNode),
        }
    }
}

/// Every tile of a map. Clones share all their nodes until one of them is changed.
#[derive(Clone)]
pub(crate) struct Ground {
    roots: Box<[RootNode]>,
    roots_x: usize,
    root_digests: Box<[CachedDigest]>,
    /// The tiles that are on the map. The nodes reach further.
    map: TileRange,
    frame: Frame,
    top: i32,
    /// What the tree was filled with at first.
    filler: Tile,
}

impl Ground {
    pub fn filled_with(grid: &TerrainGrid, tile: Tile) -> Self {
        let last = grid.tiles().max;
        let [roots_x, roots_y] = [last.x, last.y].map(|tile| (tile as usize >> RootNode::TILE_BITS) + 1);
        let count = roots_x * roots_y;
        let roots = vec![RootNode::filled_with(tile.clone()); count].into();
        Self {
            roots,
            roots_x,
            root_digests: vec![CachedDigest::new(); count].into(),
            map: grid.tiles(),
            frame: Frame::of(grid),
            top: tile.bounds().high,
            filler: tile,
        }
    }

    /// Ground whose every tile is still to be set.
    pub fn blank(grid: &TerrainGrid) -> Self {
        Self::filled_with(grid, Tile::bare(Arc::new(Heights::off_map())))
    }

    #[inline(always)]
    pub fn filler(&self) -> &Tile {
        &self.filler
    }

    #[inline(always)]
    fn index_of(&self, at: TileXY) -> usize {
        (at.y as usize >> RootNode::TILE_BITS) * self.roots_x + (at.x as usize >> RootNode::TILE_BITS)
    }

    #[inline(always)]
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    #[inline(always)]
    pub fn page(&self, at: GroundPageXY) -> &Page {
        self.page_of(at.first_tile())
    }

    #[inline(always)]
    pub fn page_of(&self, at: TileXY) -> &Page {
        self.roots[self.index_of(at)].child(at).child(at)
    }

    pub fn set_page(&mut self, at: GroundPageXY, page: Page) {
        self.update_page(at, |slot| *slot = page);
    }

    /// Changes one page, copying each shared node on the way to it.
    #[inline]
    pub fn update_page<R>(&mut self, at: GroundPageXY, change: impl FnOnce(&mut Page) -> R) -> R {
        let at = at.first_tile();
        let index = self.index_of(at);
        self.root_digests[index].forget();
        let result = Arc::make_mut(&mut self.roots[index])
            .update_child(at, |mid_node| Arc::make_mut(mid_node).update_child(at, change));
        self.top = self.top.max(self.roots[index].bounds().high);
        result
    }

    /// No post is higher. It does not fall when the ground does.
    #[inline(always)]
    pub fn top(&self) -> i32 {
        self.top
    }

    /// A tile of the map, unless its page is coarse.
    #[inline(always)]
    pub fn fine_tile(&self, at: TileXY) -> Option<&Tile> {
        self.page_of(at).fine().map(|page| page.tile(at))
    }

    /// A tile of a fine page.
    #[inline(always)]
    pub fn tile(&self, at: TileXY) -> &Tile {
        self.roots[self.index_of(at)].tile(at)
    }

    #[inline]
    pub fn update<R>(&mut self, at: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R {
        self.update_page(GroundPageXY::of(at), |page| page.update(at, change))
    }

    /// The bounds of the children of the node of this kind that holds tile `at`.
    #[inline(always)]
    pub fn child_bounds(&self, kind: NodeKind, at: TileXY) -> &ChildBounds {
        let root = &self.roots[self.index_of(at)];
        match kind {
            NodeKind::RootNode => &root.child_bounds,
            NodeKind::MidNode => &root.child(at).child_bounds,
            NodeKind::Page => {
                root.child(at).child(at).fine().map_or(&ChildBounds::ANY, |page| &page.child_bounds)
            }
        }
    }

    /// Calls `visit` with our tile and `other`'s wherever the two are not the same in memory, and skips
    /// the nodes that they share, and coarse pages. Such tiles may still hold equal values.
    /// Both grounds are on one grid.
    ///
    /// The order depends only on the tiles' positions: row by row within each node.
    pub fn for_each_unshared_tile(&self, other: &Self, mut visit: impl FnMut(TileXY, &Tile, &Tile)) {
        debug_assert_eq!(self.map, other.map);
        let mut on_map = |at, ours: &Tile, theirs: &Tile| {
            if self.map.contains(at) {
                visit(at, ours, theirs);
            }
        };
        visit_unshared_subtrees((&self.roots, &other.roots), self.roots_x, self.map.min, &mut on_map);
    }

    /// The same walk for pages.
    pub fn for_each_unshared_page(&self, other: &Self, visit: impl FnMut(GroundPageXY, &Page, &Page)) {
        self.walk_pages(other, Compare::ByFingerprint, visit);
    }

    /// The same walk, trusting no hash. It may also visit pages that hold the same tiles.
    pub fn for_each_page_at_another_address(
        &self,
        other: &Self,
        visit: impl FnMut(GroundPageXY, &Page, &Page),
    ) {
        self.walk_pages(other, Compare::ByAddress, visit);
    }

    fn walk_pages(&self, other: &Self, compare: Compare, mut visit: impl FnMut(GroundPageXY, &Page, &Page)) {
        let roots = placed_pairs((&self.roots, &other.roots), self.roots_x, self.map.min);
        for (first, ours, theirs) in roots.filter(|(_, ours, theirs)| !compare.is_same(ours, theirs)) {
            let mid_nodes = placed_pairs((&ours.children, &theirs.children), BRANCHING, first);
            for (first, ours, theirs) in mid_nodes.filter(|(_, ours, theirs)| !compare.is_same(ours, theirs))
            {
                for (first, ours, theirs) in
                    placed_pairs((&ours.children, &theirs.children), BRANCHING, first)
                {
                    if self.map.contains(first) && !ours.is_same(theirs, compare) {
                        visit(GroundPageXY::of(first), ours, theirs);
                    }
                }
            }
        }
    }

    /// A hash of every tile's content, at the cost of what changed since it was last asked for.
    pub fn digest(&self) -> u64 {
        sum_of_digests(&self.roots, &self.root_digests)
    }
}

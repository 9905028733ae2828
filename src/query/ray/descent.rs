//! Traverses the min/max tree front to back: root nodes, mid nodes, pages, tiles, blocks and cells.
//!
//! Every step opens a smaller node from a fixed list, so a ray always ends, and it needs no stack of its own.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x4, i32x8};

use super::children::{NearestFirst, RaySegment};
use super::path::{Path, Span};
use super::{GroundHit, cell};
use crate::ground::{BRANCHING, NodeKind};
use crate::query::Snapshot;
use crate::query::tiles::{TileView, cell_index, tile_of};
use crate::query::triangle::floor_inside;
use crate::support::simd::{fast_max, fast_min, vectorized};
use crate::tile::BLOCK;
use crate::tile::layout::{SIDE, post_index};

/// More than rounding can move a point of a path by, in cells.
const SLACK_CELLS: f64 = 1e-6;

// A tile's blocks are tested as a node's children are.
const _: () = assert!(SIDE == BLOCK * BRANCHING);

/// Returns from the function if there is a hit.
macro_rules! stop_at {
    ($hit:expr) => {
        if let Some(hit) = $hit {
            return Some(hit);
        }
    };
}

pub(super) fn first_hit(snapshot: &Snapshot, path: &Path) -> Option<GroundHit> {
    #[inline(always)]
    fn descend<S: Simd>(simd: S, snapshot: &Snapshot, path: &Path) -> Option<GroundHit> {
        Descent { simd, snapshot, path, cells: Cells::under(path, Span { enter: 0.0, leave: path.length }) }
            .map()
    }
    vectorized!(descend(snapshot, path))
}

#[derive(Clone, Copy)]
struct Descent<'a, S> {
    simd: S,
    snapshot: &'a Snapshot,
    path: &'a Path,
    /// Those under the whole path.
    cells: Cells,
}

impl<S: Simd> Descent<'_, S> {
    #[inline(always)]
    fn map(self) -> Option<GroundHit> {
        let side = NodeKind::RootNode.cells();
        let Cells { west, east, south, north } = self.cells;
        let nth = |axis: usize, step: u32, first: u32, last: u32| {
            side * if self.path.dir[axis] < 0.0 { last / side - step } else { first / side + step }
        };
        for row in 0..north / side - south / side + 1 {
            for column in 0..east / side - west / side + 1 {
                stop_at!(self.root([nth(0, column, west, east), nth(1, row, south, north)]));
            }
        }
        None
    }

    #[inline(always)]
    fn root(self, first: [u32; 2]) -> Option<GroundHit> {
        for mid_node in self.nodes_in(NodeKind::RootNode, first) {
            for page in self.nodes_in(NodeKind::MidNode, mid_node) {
                stop_at!(self.page(page));
            }
        }
        None
    }

    /// The first cell of each child of an upper node that the path may touch.
    #[inline(always)]
    fn nodes_in(self, kind: NodeKind, first: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
        let child_side = kind.cells() / BRANCHING as u32;
        // Most paths are short beside these nodes, and stay within one child.
        let touched = match self.cells.only_child(kind) {
            Some(child) => child,
            None => match self.enter(kind, first) {
                Some(span) => match Cells::under(self.path, span).only_child(kind) {
                    Some(child) => child,
                    None => {
                        self.test_node(kind, first, &RaySegment::new(self.path, first, kind.cells(), span))
                    }
                },
                None => 0,
            },
        };
        self.in_order(touched, first, child_side)
    }

    #[inline(always)]
    fn test_node(self, kind: NodeKind, first: [u32; 2], segment: &RaySegment) -> u64 {
        let bounds = self.snapshot.ground.child_bounds(kind, tile_of(first[0], first[1]));
        segment.test_children(
            self.simd,
            first,
            kind.cells() / BRANCHING as u32,
            #[inline(always)]
            |row| -> (_, f32x8<S>) {
                let lows = i32x8::from_slice(self.simd, &bounds.lows[row * BRANCHING..][..BRANCHING]);
                let highs = i32x8::from_slice(self.simd, &bounds.highs[row * BRANCHING..][..BRANCHING]);
                (Some(lows.to_float()), highs.to_float())
            },
        )
    }

    #[inline(always)]
    fn page(self, first: [u32; 2]) -> Option<GroundHit> {
        let span = self.enter(NodeKind::Page, first)?;

        let segment = RaySegment::new(self.path, first, NodeKind::Page.cells(), span);
        let touched = match self.cells.only_child(NodeKind::Page) {
            Some(tile) => tile,
            None => self.test_node(NodeKind::Page, first, &segment),
        };
        for [x, y] in self.in_order(touched, first, SIDE as u32) {
            self.snapshot.upcoming(tile_of(x, y)).heights.prefetch_block_max();
        }
        for tile in self.in_order(touched, first, SIDE as u32) {
            if self.is_on_map(tile) {
                stop_at!(self.tile(&segment, tile));
            }
        }
        None
    }

    #[inline(always)]
    fn tile(self, segment: &RaySegment, first: [u32; 2]) -> Option<GroundHit> {
        self.snapshot.read_tile(
            tile_of(first[0], first[1]),
            #[inline(always)]
            |tile| {
                if let TileView::Interpolated(coarse) = tile {
                    self.path
                        .over(first, SIDE as u32)
                        .filter(|&span| self.path.may_meet(span, coarse.tile.loose_bounds()))?;
                }
                let block_max = tile.heights().block_max();
                let touched =
                    segment.in_steps(tile.heights().bounds().low, block_max.steps_per_mm).test_children(
                        self.simd,
                        first,
                        BLOCK as u32,
                        #[inline(always)]
                        |row| -> (_, f32x8<S>) {
                            (
                                None,
                                i32x8::load_array(self.simd, block_max.steps[row].map(i32::from)).to_float(),
                            )
                        },
                    );
                for block in self.in_order(touched, first, BLOCK as u32) {
                    stop_at!(self.block(segment, tile, block));
                }
                None
            },
        )
    }

    #[inline(always)]
    fn block(self, segment: &RaySegment, tile: TileView<'_>, first: [u32; 2]) -> Option<GroundHit> {
        let posts = tile.heights().posts();
        let [x, y] = first.map(|cell| cell as usize / BLOCK % BRANCHING * BLOCK);
        let bounds_of_edges = {
            #[inline(always)]
            |y: usize| {
                let west = i32x4::from_slice(self.simd, &posts[y * SIDE + x..][..BLOCK]);
                let east = west.shift_elements_left::<1>(posts[post_index(x + BLOCK, y)]);
                let (west, east): (f32x4<S>, f32x4<S>) = (west.to_float(), east.to_float());
                (west.min(east), west.max(east))
            }
        };
        let touched = segment.test_children(
            self.simd,
            first,
            1,
            #[inline(always)]
            |row| {
                let (south, north) = (bounds_of_edges(y + row), bounds_of_edges(y + row + 1));
                (Some(south.0.min(north.0)), south.1.max(north.1))
            },
        );
        for cell in self.in_order(touched, first, 1) {
            if self.is_on_map(cell) && !tile.is_hole(cell_index(cell)) {
                stop_at!(cell::hit(self.snapshot.ground.frame(), self.path, cell, posts));
            }
        }
        None
    }

    #[inline(always)]
    fn in_order(self, touched: u64, first: [u32; 2], child_side: u32) -> impl Iterator<Item = [u32; 2]> {
        NearestFirst::new(self.path, touched)
            .map(move |[x, y]| [first[0] + x * child_side, first[1] + y * child_side])
    }

    #[inline(always)]
    fn enter(self, kind: NodeKind, first: [u32; 2]) -> Option<Span> {
        self.path.over(first, kind.cells()).filter(|_| self.is_on_map(first))
    }

    #[inline(always)]
    fn is_on_map(self, [x, y]: [u32; 2]) -> bool {
        (x < self.snapshot.grid.cells_x) & (y < self.snapshot.grid.cells_y)
    }
}

/// The cells that a stretch of a path may be over.
#[derive(Clone, Copy)]
struct Cells {
    west: u32,
    east: u32,
    south: u32,
    north: u32,
}

impl Cells {
    #[inline(always)]
    fn under(path: &Path, span: Span) -> Self {
        let along = |axis: usize| {
            let (a, b) = (path.at(axis, span.enter, 0.0), path.at(axis, span.leave, 0.0));
            (
                floor_inside(fast_max(fast_min(a, b) - SLACK_CELLS, 0.0)),
                floor_inside(fast_max(a, b) + SLACK_CELLS),
            )
        };
        let ((west, east), (south, north)) = (along(0), along(1));
        Self { west, east, south, north }
    }

    /// As `test_children` would give it, the one child of a node that holds them all, if one does.
    #[inline(always)]
    fn only_child(self, kind: NodeKind) -> Option<u64> {
        let Self { west, east, south, north } = self;
        ((west ^ east) | (south ^ north) < kind.cells() / BRANCHING as u32)
            .then(|| 1 << kind.child_index(west, south))
    }
}

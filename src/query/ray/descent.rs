//! Follows a path down the tree: realms, districts, pages, tiles, blocks and cells, the nearest first.
//!
//! Every step opens a smaller square from a fixed list, so a ray always ends, and it needs no stack of its own.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x4, i32x8};

use super::children::{Leg, NearestFirst};
use super::path::{Path, Span};
use super::{GroundHit, cell};
use crate::ground::{BRANCHING, NodeKind};
use crate::query::Snapshot;
use crate::query::tiles::{TileView, cell_index, tile_of};
use crate::query::triangle::floor_inside;
use crate::support::prefetch::prefetch;
use crate::support::simd::{fast_max, fast_min, vectorized};
use crate::tile::BLOCK;
use crate::tile::layout::{SIDE, post_index};

/// More than rounding can move a point of a path by, in cells.
const NEAR_PER_LINE: f64 = 1e-6;

/// A path that falls more than this many millimetres in a metre is steep.
const STEEP: f64 = 500.0;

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
            side * if self.path.velocity[axis] < 0.0 { last / side - step } else { first / side + step }
        };
        for row in 0..north / side - south / side + 1 {
            for column in 0..east / side - west / side + 1 {
                stop_at!(self.realm([nth(0, column, west, east), nth(1, row, south, north)]));
            }
        }
        None
    }

    #[inline(always)]
    fn realm(self, first: [u32; 2]) -> Option<GroundHit> {
        for district in self.nodes_in(NodeKind::RootNode, first) {
            for page in self.nodes_in(NodeKind::MidNode, district) {
                stop_at!(self.page(page));
            }
        }
        None
    }

    /// The first cell of each child of an upper node that the path may touch.
    #[inline(always)]
    fn nodes_in(self, rank: NodeKind, first: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
        let child_side = rank.cells() / BRANCHING as u32;
        // Most paths are short beside these nodes, and stay within one child.
        let touched = match self.cells.only_child(rank) {
            Some(child) => child,
            None => match self.enter(rank, first) {
                Some(span) => match Cells::under(self.path, span).only_child(rank) {
                    Some(child) => child,
                    None => self.sweep_node(rank, first, &Leg::new(self.path, first, rank.cells(), span)),
                },
                None => 0,
            },
        };
        self.in_order(touched, first, child_side)
    }

    #[inline(always)]
    fn sweep_node(self, rank: NodeKind, first: [u32; 2], leg: &Leg) -> u64 {
        let bounds = self.snapshot.ground.child_bounds(rank, tile_of(first[0], first[1]));
        leg.sweep(
            self.simd,
            first,
            rank.cells() / BRANCHING as u32,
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
        if span.enter == 0.0 {
            self.prefetch_first_posts(first);
        }
        let leg = Leg::new(self.path, first, NodeKind::Page.cells(), span);
        let touched = match self.cells.only_child(NodeKind::Page) {
            Some(tile) => tile,
            None => self.sweep_node(NodeKind::Page, first, &leg),
        };
        for [x, y] in self.in_order(touched, first, SIDE as u32) {
            self.snapshot.upcoming(tile_of(x, y)).heights.prefetch_ceilings();
        }
        for tile in self.in_order(touched, first, SIDE as u32) {
            if self.is_on_map(tile) {
                stop_at!(self.tile(&leg, tile));
            }
        }
        None
    }

    /// Guesses which posts will be wanted first, so that they arrive with their tile's ceilings and not after them.
    /// A steep path soon falls to the height of the tile that it starts over, and most others start near the ground.
    #[inline(always)]
    fn prefetch_first_posts(self, page: [u32; 2]) {
        let Path { start, velocity, length, .. } = *self.path;
        let cell = |axis: usize, distance: f64| {
            let cell = floor_inside(fast_max(self.path.at(axis, distance, 0.0), 0.0));
            cell.max(page[axis]).min(page[axis] + NodeKind::Page.cells() - 1)
        };
        let (mut x, mut y) = (cell(0, 0.0), cell(1, 0.0));
        if velocity[2] < -STEEP {
            let tile = self
                .snapshot
                .ground
                .child_bounds(NodeKind::Page, tile_of(x, y))
                .get(NodeKind::Page.child_index(x, y));
            let middle = 0.5 * (f64::from(tile.low) + f64::from(tile.high));
            let distance = fast_min(fast_max((middle - start[2]) / velocity[2], 0.0), length);
            (x, y) = (cell(0, distance), cell(1, distance));
        }
        let heights = &self.snapshot.upcoming(tile_of(x, y)).heights;
        heights.prefetch_ceilings();
        let (x, y) = (x as usize % SIDE, (y as usize % SIDE).clamp(BLOCK, SIDE - BLOCK));
        (y - BLOCK..y + BLOCK + 1).for_each(|y| prefetch(&heights.posts()[y * SIDE + x]));
    }

    #[inline(always)]
    fn tile(self, leg: &Leg, first: [u32; 2]) -> Option<GroundHit> {
        self.snapshot.read_tile(
            tile_of(first[0], first[1]),
            #[inline(always)]
            |tile| {
                if let TileView::MadeUp(made) = tile {
                    self.path
                        .over(first, SIDE as u32)
                        .filter(|&span| self.path.may_meet(span, made.tile.loose_bounds()))?;
                }
                let ceilings = tile.heights().ceilings();
                let touched = leg.in_steps(tile.heights().bounds().low, ceilings.steps_a_mm).sweep(
                    self.simd,
                    first,
                    BLOCK as u32,
                    #[inline(always)]
                    |row| -> (_, f32x8<S>) {
                        (None, i32x8::load_array(self.simd, ceilings.steps[row].map(i32::from)).to_float())
                    },
                );
                for block in self.in_order(touched, first, BLOCK as u32) {
                    stop_at!(self.block(leg, tile, block));
                }
                None
            },
        )
    }

    #[inline(always)]
    fn block(self, leg: &Leg, tile: TileView<'_>, first: [u32; 2]) -> Option<GroundHit> {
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
        let touched = leg.sweep(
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
    fn enter(self, rank: NodeKind, first: [u32; 2]) -> Option<Span> {
        self.path.over(first, rank.cells()).filter(|_| self.is_on_map(first))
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
                floor_inside(fast_max(fast_min(a, b) - NEAR_PER_LINE, 0.0)),
                floor_inside(fast_max(a, b) + NEAR_PER_LINE),
            )
        };
        let ((west, east), (south, north)) = (along(0), along(1));
        Self { west, east, south, north }
    }

    /// As a sweep would give it, the one child of a node that holds them all, if one does.
    #[inline(always)]
    fn only_child(self, rank: NodeKind) -> Option<u64> {
        let Self { west, east, south, north } = self;
        ((west ^ east) | (south ^ north) < rank.cells() / BRANCHING as u32)
            .then(|| 1 << rank.child_index(west, south))
    }
}

//! Follows a path down the tree: realms, districts, pages, tiles, blocks and cells, the nearest first.
//!
//! Every step opens a smaller square from a fixed list, so a ray always ends, and it needs no stack of its own.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4, f32x8, i32x4, i32x8};

use super::path::{Path, Span};
use super::sweep::{HeightUnit, NearestFirst, Square, sweep};
use super::{GroundHit, cell};
use crate::ground::lanes::vectorized;
use crate::ground::layout::{SIDE, post_index};
use crate::ground::{BLOCK, FAN, Rank, prefetch};
use crate::query::tiles::{TileView, tile_of};
use crate::query::triangle::{floor_inside, greater, lesser};
use crate::snapshot::Snapshot;

/// More than rounding can move a point of a path by, in cells.
const NEAR_A_LINE: f64 = 1e-6;

/// How many of a page's tiles are fetched before the first is opened.
const TILES_AHEAD: usize = 4;
/// A path that falls more than this many millimetres in a metre meets a tile near the tile's middle height.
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
        Descent { simd, snapshot, path }.map()
    }
    vectorized!(Level::new(), descend(snapshot, path))
}

#[derive(Clone, Copy)]
struct Descent<'a, S> {
    simd: S,
    snapshot: &'a Snapshot,
    path: &'a Path,
}

impl<S: Simd> Descent<'_, S> {
    #[inline(always)]
    fn map(self) -> Option<GroundHit> {
        let side = Rank::Realm.cells();
        let whole = Span { enter: 0.0, leave: self.path.length };
        let [(west, east), (south, north)] = [self.cells_under(0, whole), self.cells_under(1, whole)];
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
        for district in self.children(Rank::Realm, first) {
            for page in self.children(Rank::District, district) {
                let tiles = self.children(Rank::Page, page);
                for [x, y] in tiles.clone().take(TILES_AHEAD) {
                    self.snapshot.upcoming(tile_of(x, y)).heights.prefetch_ceilings();
                }
                for tile in tiles {
                    stop_at!(self.tile(tile));
                }
            }
        }
        None
    }

    /// The first cell of each child of a node that the path may touch.
    #[inline(always)]
    fn children(self, rank: Rank, first: [u32; 2]) -> impl Iterator<Item = [u32; 2]> + Clone {
        let square = Square { first, side: rank.cells() };
        let touched = match self.enter(square) {
            Some(span) => self.touched_children(rank, square, span),
            None => 0,
        };
        self.in_order(touched, first, square.side / FAN as u32)
    }

    #[inline(always)]
    fn touched_children(self, rank: Rank, square: Square, span: Span) -> u64 {
        let child_side = square.side / FAN as u32;
        let [(west, east), (south, north)] = [self.cells_under(0, span), self.cells_under(1, span)];
        // Most paths are short beside the upper nodes, and stay within one child.
        if rank != Rank::Page && (west ^ east) | (south ^ north) < child_side {
            let along = |cell: u32| cell / child_side % FAN as u32;
            return 1 << (along(south) * FAN as u32 + along(west));
        }
        let bounds = self.snapshot.ground.child_bounds(rank, tile_of(square.first[0], square.first[1]));
        sweep(
            self.simd,
            self.path,
            (square, span),
            HeightUnit::MILLIMETRES,
            #[inline(always)]
            |row| -> (f32x8<S>, _) {
                let lows = i32x8::from_slice(self.simd, &bounds.lows[row * FAN..][..FAN]);
                let highs = i32x8::from_slice(self.simd, &bounds.highs[row * FAN..][..FAN]);
                (lows.to_float(), highs.to_float())
            },
        )
    }

    #[inline(always)]
    fn tile(self, first: [u32; 2]) -> Option<GroundHit> {
        let square = Square { first, side: SIDE as u32 };
        let span = self.enter(square)?;
        self.snapshot.read_tile(
            tile_of(first[0], first[1]),
            #[inline(always)]
            |tile| {
                self.prefetch_posts(tile, first, span);
                let ceilings = tile.heights.ceilings();
                let unit = HeightUnit {
                    zero_mm: tile.heights.bounds().low.into(),
                    per_mm: 1.0 / f64::from(ceilings.step_mm),
                };
                let touched = sweep(
                    self.simd,
                    self.path,
                    (square, span),
                    unit,
                    #[inline(always)]
                    |row| {
                        let highs = i32x8::load_array(self.simd, ceilings.steps[row].map(i32::from));
                        (f32x8::splat(self.simd, 0.0), highs.to_float())
                    },
                );
                for block in self.in_order(touched, first, BLOCK as u32) {
                    stop_at!(self.block(tile, block));
                }
                None
            },
        )
    }

    /// Guesses which posts will be wanted, so that they arrive with the ceilings and not after them.
    #[inline(always)]
    fn prefetch_posts(self, tile: TileView<'_>, first: [u32; 2], span: Span) {
        let Path { start, velocity, .. } = *self.path;
        let distance = if velocity[2] < -STEEP {
            let at = tile_of(first[0], first[1]);
            let bounds = self
                .snapshot
                .ground
                .child_bounds(Rank::Page, at)
                .get(at.y as usize % FAN * FAN + at.x as usize % FAN);
            let middle = 0.5 * (f64::from(bounds.low) + f64::from(bounds.high));
            lesser(greater((middle - start[2]) / velocity[2], span.enter), span.leave)
        } else if span.enter == 0.0 {
            // Most rays start near the ground.
            0.0
        } else {
            return;
        };
        let within = |axis: usize| {
            floor_inside(greater(self.path.at(axis, distance, first[axis].into()), 0.0)) as usize
        };
        let (x, y) = (within(0).min(SIDE - 1), within(1).clamp(BLOCK, SIDE - BLOCK));
        (y - BLOCK..y + BLOCK + 1).for_each(|y| prefetch(&tile.heights.posts()[y * SIDE + x]));
    }

    #[inline(always)]
    fn block(self, tile: TileView<'_>, first: [u32; 2]) -> Option<GroundHit> {
        let square = Square { first, side: BLOCK as u32 };
        let span = self.enter(square)?;
        let posts = tile.heights.posts();
        let [x, y] = first.map(|cell| cell as usize / BLOCK % FAN * BLOCK);
        let bounds_of_edges = {
            #[inline(always)]
            |y: usize| {
                let west = i32x4::from_slice(self.simd, &posts[y * SIDE + x..][..BLOCK]);
                let east = west.shift_elements_left::<1>(posts[post_index(x + BLOCK, y)]);
                let (west, east): (f32x4<S>, f32x4<S>) = (west.to_float(), east.to_float());
                (west.min(east), west.max(east))
            }
        };
        let touched = sweep(
            self.simd,
            self.path,
            (square, span),
            HeightUnit::MILLIMETRES,
            #[inline(always)]
            |row| {
                let (south, north) = (bounds_of_edges(y + row), bounds_of_edges(y + row + 1));
                (south.0.min(north.0), south.1.max(north.1))
            },
        );
        for cell in self.in_order(touched, first, 1) {
            if self.is_on_map(cell) && !tile.is_hole(cell[0] as usize % SIDE, cell[1] as usize % SIDE) {
                stop_at!(cell::hit(self.snapshot.ground.frame(), self.path, cell, posts));
            }
        }
        None
    }

    #[inline(always)]
    fn in_order(
        self,
        touched: u64,
        first: [u32; 2],
        child_side: u32,
    ) -> impl Iterator<Item = [u32; 2]> + Clone {
        NearestFirst::new(self.path, touched)
            .map(move |[x, y]| [first[0] + x * child_side, first[1] + y * child_side])
    }

    #[inline(always)]
    fn enter(self, square: Square) -> Option<Span> {
        self.path.over(square.first, square.side).filter(|_| self.is_on_map(square.first))
    }

    #[inline(always)]
    fn is_on_map(self, [x, y]: [u32; 2]) -> bool {
        (x < self.snapshot.grid.cells_x) & (y < self.snapshot.grid.cells_y)
    }

    /// The first and last cell along an axis that a stretch may be over.
    #[inline(always)]
    fn cells_under(self, axis: usize, span: Span) -> (u32, u32) {
        let (a, b) = (self.path.at(axis, span.enter, 0.0), self.path.at(axis, span.leave, 0.0));
        (floor_inside(greater(lesser(a, b) - NEAR_A_LINE, 0.0)), floor_inside(greater(a, b) + NEAR_A_LINE))
    }
}

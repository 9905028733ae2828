//! The lowest and highest post of a rectangle, from the min/max tree. The cost grows with its perimeter, not its area.

use fearless_simd::prelude::*;

use super::copy::raster::GroundRect;
use super::tiles::tile_of;
use super::{GroundHeightScale, Snapshot};
use crate::grid::{Rect, WorldXY};
use crate::ground::{BRANCHING, NodeKind, Page};
use crate::support::error::{Result, ensure};
use crate::support::simd::vectorized;
use crate::tile::lanes::{TileRegion, counting};
use crate::tile::layout::{EAST, SIDE};
use crate::tile::{Bounds, Posts};

/// A range of heights, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundHeightRange {
    /// The lowest post.
    pub min_mm: i32,
    /// The highest post.
    pub max_mm: i32,
}

impl Snapshot {
    /// The range of a rectangle of posts, those in holes included.
    ///
    /// A coarse page counts with all of its true posts, so the range is never too narrow, whatever the LOD.
    pub fn height_range(&self, posts: GroundRect) -> Result<GroundHeightRange> {
        self.check_posts(posts)?;
        let GroundRect { x, y, width, height } = posts;
        ensure!(width > 0 && height > 0, InvalidArgument, "{width} x {height} posts have no height range");
        Ok(self.measure(Rect::new(x, y, x + width as i32 - 1, y + height as i32 - 1)))
    }

    /// The range of the posts of the cells under a rectangle in metres. `None` if none of it is on the map.
    pub fn height_range_over(&self, min: WorldXY, max: WorldXY) -> Option<GroundHeightRange> {
        let frame = self.ground.frame();
        let (first, last, slack) = (frame.in_cells(min), frame.in_cells(max), frame.rim_slack);
        let posts = |axis: usize| {
            let (first, last, rim) = (first[axis], last[axis], frame.cells[axis]);
            let on_map = first <= last && first <= rim + slack && last >= -slack;
            on_map.then(|| (first.clamp(0.0, rim) as i32, last.clamp(0.0, rim).ceil() as i32))
        };
        let ((min_x, max_x), (min_y, max_y)) = (posts(0)?, posts(1)?);
        Some(self.measure(Rect::new(min_x, min_y, max_x, max_y)))
    }

    /// The finest 16-bit scale that holds a rectangle of posts.
    pub fn fit_height_scale(&self, posts: GroundRect) -> Result<GroundHeightScale> {
        let GroundHeightRange { min_mm, max_mm } = self.height_range(posts)?;
        let step_mm = f64::from((max_mm - min_mm).max(1)) / f64::from(u16::MAX);
        Ok(GroundHeightScale { min_mm, step_mm: step_mm as f32 })
    }

    fn measure(&self, posts: Rect) -> GroundHeightRange {
        // The fewest cells that hold all the posts.
        let cells = |min: i32, max: i32, all: u32| {
            let first = min.min(all as i32 - 1);
            (first, (max - 1).max(first))
        };
        let (min_x, max_x) = cells(posts.min_x, posts.max_x, self.grid.cells_x);
        let (min_y, max_y) = cells(posts.min_y, posts.max_y, self.grid.cells_y);
        let mut search = RangeSearch { snapshot: self, posts, found: Bounds::EMPTY };
        let cells = Rect::new(min_x, min_y, max_x, max_y);
        if (max_x - min_x).max(max_y - min_y) < SIDE as i32 - 1 {
            // No tile is fully covered, so the nodes' bounds would be of little use.
            split_cells(cells, SIDE as u32).for_each(|tile| search.tile(tile));
        } else {
            split_cells(cells, NodeKind::RootNode.cells())
                .for_each(|root| search.node(NodeKind::RootNode, root));
        }
        GroundHeightRange { min_mm: search.found.low, max_mm: search.found.high }
    }
}

/// Cuts a rectangle of cells along a grid of squares.
fn split_cells(cells: Rect, side: u32) -> impl Iterator<Item = Rect> {
    let cut = move |min: i32, max: i32| {
        let last_of_part = move |cell: i32| (cell | (side as i32 - 1)).min(max);
        let next = move |&(_, last): &(i32, i32)| (last < max).then(|| (last + 1, last_of_part(last + 1)));
        std::iter::successors(Some((min, last_of_part(min))), next)
    };
    cut(cells.min_y, cells.max_y).flat_map(move |(min_y, max_y)| {
        cut(cells.min_x, cells.max_x).map(move |(min_x, max_x)| Rect::new(min_x, min_y, max_x, max_y))
    })
}

struct RangeSearch<'a> {
    snapshot: &'a Snapshot,
    posts: Rect,
    found: Bounds,
}

impl RangeSearch<'_> {
    /// Takes in `cells`, which lie in one node.
    fn node(&mut self, kind: NodeKind, cells: Rect) {
        if kind == NodeKind::Page && self.take_coarse_page(cells) {
            return;
        }
        let side = kind.cells() / BRANCHING as u32;
        let bounds = self.snapshot.ground.child_bounds(kind, tile_of(cells.min_x as u32, cells.min_y as u32));
        let bounds_of = |part: Rect| bounds.get(kind.child_index(part.min_x as u32, part.min_y as u32));
        let is_covered =
            |part: &Rect| (part.max_x - part.min_x).min(part.max_y - part.min_y) == side as i32 - 1;
        // Fully covered children come first: what they show often makes the others not worth opening.
        for part in split_cells(cells, side).filter(is_covered) {
            self.found = self.found.union(bounds_of(part));
        }
        for part in split_cells(cells, side) {
            match kind.below() {
                _ if self.found.contains(bounds_of(part)) => {}
                Some(below) => self.node(below, part),
                None => self.tile(part),
            }
        }
    }

    /// If `cells` lie in a coarse page, takes in all of it: it knows its true bounds, but not its tiles'.
    #[inline]
    fn take_coarse_page(&mut self, cells: Rect) -> bool {
        let page = self.snapshot.ground.page_of(tile_of(cells.min_x as u32, cells.min_y as u32));
        let Page::Coarse(page) = page else { return false };
        self.found = self.found.union(page.bounds);
        true
    }

    fn tile(&mut self, cells: Rect) {
        if self.take_coarse_page(cells) {
            return;
        }
        let at = tile_of(cells.min_x as u32, cells.min_y as u32);
        let region = TileRegion::of(self.posts, at);
        let posts = self.snapshot.ground.tile(at).heights.posts();
        let bounds = vectorized!(bounds_in(posts, region));
        self.found = self.found.union(bounds);
    }
}

/// Runs down whole vectors of columns, and leaves out those beyond the region at the end.
#[inline(always)]
fn bounds_in<S: Simd>(simd: S, posts: &Posts, region: TileRegion) -> Bounds {
    let (rows, columns) = (region.row_range(), region.column_range());
    let (highest, lowest) = (S::i32s::splat(simd, i32::MAX), S::i32s::splat(simd, i32::MIN));
    let (mut lows, mut highs) = (highest, lowest);
    for first in (0..SIDE).step_by(S::i32s::LEN).filter(|&first| region.has_columns::<S>(first)) {
        let (mut low, mut high) = (highest, lowest);
        for row in &posts.as_chunks::<SIDE>().0[rows.clone()] {
            let heights = S::i32s::from_slice(simd, &row[first..][..S::i32s::LEN]);
            (low, high) = (low.min(heights), high.max(heights));
        }
        let column = counting(simd, first as i32);
        let counts = column.simd_ge(columns.start as i32) & column.simd_lt(columns.end as i32);
        (lows, highs) = (lows.min(counts.select(low, highest)), highs.max(counts.select(high, lowest)));
    }
    let bounds = Bounds { low: lows.reduce_min(), high: highs.reduce_max() };
    if region.reaches_east() { bounds.union(Bounds::of(&posts[EAST..][rows])) } else { bounds }
}

//! Finds the cells whose bounds a moving box may touch, roughly in the order that it reaches them.

use glam::DVec3;

use super::SKIN;
use crate::grid::Rect;
use crate::ground::{BRANCHING, NodeKind};
use crate::query::Snapshot;
use crate::query::tiles::{TileView, cell_index, tile_of};
use crate::support::simd::{fast_max, fast_min};
use crate::tile::layout::{SIDE, post_index};
use crate::tile::{BLOCK, Bounds, Heights};

/// A box along the axes that moves from 0 in a straight line.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    /// Where post (0, 0) would be at height 0.
    pub corner: DVec3,
    pub spacing: f64,
    cells_per_metre: f64,
    half: DVec3,
    direction: DVec3,
    inverse: DVec3,
}

/// A stretch of a probe's travel.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub enter: f64,
    pub leave: f64,
}

impl Span {
    #[inline(always)]
    fn if_any(self) -> Option<Self> {
        (self.enter <= self.leave).then_some(self)
    }
}

/// A cell that is not a hole.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub at: [u32; 2],
    pub tile: TileView<'a>,
    /// Millimetres, as `[y][x]`.
    pub posts: [[i32; 2]; 2],
}

impl<'a> Cell<'a> {
    /// `None` in a hole.
    #[inline(always)]
    pub fn of(tile: TileView<'a>, at: [u32; 2]) -> Option<Self> {
        let [x, y] = at.map(|cell| cell as usize % SIDE);
        let row = {
            #[inline(always)]
            |y| [tile.height(post_index(x, y)), tile.height(post_index(x + 1, y))]
        };
        if tile.is_hole(cell_index(at)) { None } else { Some(Self { at, tile, posts: [row(y), row(y + 1)] }) }
    }
}

impl Probe {
    /// `direction` is a unit vector, or 0 for a box that stays where it is.
    #[inline(always)]
    pub fn new(snapshot: &Snapshot, centre: DVec3, half: DVec3, direction: DVec3) -> Self {
        let frame = snapshot.ground.frame();
        // Finite, so that no product is NaN.
        let invert = |part: f64| if part.abs() < 1e-100 { 1e100 } else { 1.0 / part };
        Self {
            corner: DVec3::new(frame.in_metres(0, 0.0), frame.in_metres(1, 0.0), 0.0) - centre,
            spacing: frame.spacing_mm / 1000.0,
            cells_per_metre: 1000.0 / frame.spacing_mm,
            half: half + 4.0 * SKIN,
            direction,
            inverse: direction.map(invert),
        }
    }

    /// When, within `length`, the probe is in the box that holds all the ground.
    #[inline(always)]
    pub fn over_map(&self, snapshot: &Snapshot, length: f64) -> Option<Span> {
        let bounds = Bounds { high: snapshot.ground.top(), ..Heights::RANGE };
        self.meets(snapshot.grid.cells(), bounds, Span { enter: 0.0, leave: length })
    }

    /// The nearest cell of the map to a point.
    #[inline(always)]
    pub fn cell_under(&self, snapshot: &Snapshot, point: DVec3) -> [u32; 2] {
        let along = (point - self.corner) * self.cells_per_metre;
        [(along.x as u32).min(snapshot.grid.cells_x - 1), (along.y as u32).min(snapshot.grid.cells_y - 1)]
    }

    #[inline(always)]
    fn between(&self, axis: usize, low: f64, high: f64, span: Span) -> Span {
        let (corner, half) = (self.corner[axis], self.half[axis]);
        let (a, b) =
            ((low + (corner - half)) * self.inverse[axis], (high + (corner + half)) * self.inverse[axis]);
        Span { enter: fast_max(span.enter, fast_min(a, b)), leave: fast_min(span.leave, fast_max(a, b)) }
    }

    #[inline(always)]
    fn over(&self, axis: usize, first: i32, last: i32, span: Span) -> Span {
        self.between(axis, f64::from(first) * self.spacing, f64::from(last + 1) * self.spacing, span)
    }

    #[inline(always)]
    fn level_with(&self, bounds: Bounds, span: Span) -> Span {
        self.between(2, f64::from(bounds.low) * 0.001, f64::from(bounds.high) * 0.001, span)
    }

    #[inline(always)]
    fn meets(&self, cells: Rect, bounds: Bounds, span: Span) -> Option<Span> {
        let span = self.over(1, cells.min_y, cells.max_y, self.over(0, cells.min_x, cells.max_x, span));
        self.level_with(bounds, span).if_any()
    }

    /// Those of `cells` that the probe is over at some time in `span`.
    #[inline(always)]
    pub fn covers(&self, cells: Rect, span: Span) -> Rect {
        let along = |axis: usize| {
            let (a, b) = (span.enter * self.direction[axis], span.leave * self.direction[axis]);
            let cell = |metres: f64| ((metres - self.corner[axis]) * self.cells_per_metre) as i32;
            (cell(fast_min(a, b) - self.half[axis]), cell(fast_max(a, b) + self.half[axis]))
        };
        let ((min_x, max_x), (min_y, max_y)) = (along(0), along(1));
        cells.intersection(Rect::new(min_x, min_y, max_x, max_y))
    }

    /// Cuts a run of cells at multiples of `1 << bits`, and gives the parts in the order of travel.
    #[inline(always)]
    fn parts(
        &self,
        axis: usize,
        first: i32,
        last: i32,
        bits: u32,
    ) -> impl Iterator<Item = (i32, i32)> + use<> {
        let (start, step) = if self.direction[axis] < 0.0 { (last, -1) } else { (first, 1) };
        let count = if first <= last { (last >> bits) - (first >> bits) + 1 } else { 0 };
        (0..count).map(move |nth| {
            let from = ((start >> bits) + nth * step) << bits;
            (from.max(first), (from + (1 << bits) - 1).min(last))
        })
    }
}

/// Calls `visit` with each cell that the probe may touch during `span`, and the time before which it cannot.
/// `visit` returns the latest time that still matters.
#[inline(always)]
pub(super) fn walk(snapshot: &Snapshot, probe: &Probe, span: Span, visit: impl FnMut(Cell<'_>, f64) -> f64) {
    let mut walk = Walk { snapshot, probe, horizon: span.leave, visit };
    let cells = probe.covers(snapshot.grid.cells(), span);
    let across = (cells.max_x - cells.min_x).max(cells.max_y - cells.min_y);
    if across < 2 * BLOCK as i32 && probe.direction == DVec3::ZERO {
        walk.without_moving(cells);
    } else if across < SIDE as i32 {
        // At most four tiles, so the nodes above them would rule out little.
        walk.squares(cells, SIDE as u32, span, |_| Heights::RANGE, Walk::tile);
    } else {
        let root = NodeKind::RootNode;
        walk.squares(
            cells,
            root.cells(),
            span,
            |_| Heights::RANGE,
            |walk, cells, span| walk.node(root, cells, span),
        );
    }
}

struct Walk<'a, F> {
    snapshot: &'a Snapshot,
    probe: &'a Probe,
    horizon: f64,
    visit: F,
}

impl<F: FnMut(Cell<'_>, f64) -> f64> Walk<'_, F> {
    #[inline(always)]
    fn in_time(&self, span: Span) -> Span {
        Span { leave: fast_min(span.leave, self.horizon), ..span }
    }

    /// Cuts `cells` along a grid of squares, and opens what the probe may touch of each.
    #[inline(always)]
    fn squares(
        &mut self,
        cells: Rect,
        side: u32,
        span: Span,
        bounds_at: impl Fn([u32; 2]) -> Bounds,
        mut open: impl FnMut(&mut Self, Rect, Span),
    ) {
        let probe = self.probe;
        for (min_y, max_y) in probe.parts(1, cells.min_y, cells.max_y, side.ilog2()) {
            let span = probe.over(1, min_y, max_y, span);
            for (min_x, max_x) in probe.parts(0, cells.min_x, cells.max_x, side.ilog2()) {
                let span = probe.over(0, min_x, max_x, self.in_time(span));
                if let Some(span) = probe.level_with(bounds_at([min_x as u32, min_y as u32]), span).if_any() {
                    let part = probe.covers(Rect::new(min_x, min_y, max_x, max_y), span);
                    if !part.is_empty() {
                        open(self, part, span);
                    }
                }
            }
        }
    }

    /// A few cells under a box that stays where it is. Only their heights can rule them out.
    #[inline(always)]
    fn without_moving(&mut self, cells: Rect) {
        let Probe { corner, half, .. } = self.probe;
        let (min_mm, max_mm) = ((-corner.z - half.z) * 1000.0, (half.z - corner.z) * 1000.0);
        for at in cells.tiles_of_cells().iter() {
            let part = cells.within(at).intersection(Rect::new(0, 0, SIDE as i32 - 1, SIDE as i32 - 1));
            self.snapshot.read_tile(at, |tile| {
                for row in part.min_y as usize..part.max_y as usize + 1 {
                    let column_at =
                        |x: usize| [tile.height(post_index(x, row)), tile.height(post_index(x, row + 1))];
                    let mut west = column_at(part.min_x as usize);
                    for column in part.min_x as usize..part.max_x as usize + 1 {
                        let [c, d] = column_at(column + 1);
                        let [a, b] = std::mem::replace(&mut west, [c, d]);
                        let at =
                            [(at.x as usize * SIDE + column) as u32, (at.y as usize * SIDE + row) as u32];
                        let is_level = (f64::from(a.max(b).max(c.max(d))) >= min_mm)
                            & (f64::from(a.min(b).min(c.min(d))) <= max_mm);
                        if is_level && self.horizon >= 0.0 && !tile.is_hole(cell_index(at)) {
                            self.horizon = (self.visit)(Cell { at, tile, posts: [[a, c], [b, d]] }, 0.0);
                        }
                    }
                }
            });
        }
    }

    fn node(&mut self, kind: NodeKind, cells: Rect, span: Span) {
        let bounds = self.snapshot.ground.child_bounds(kind, tile_of(cells.min_x as u32, cells.min_y as u32));
        let side = kind.cells() / BRANCHING as u32;
        self.squares(
            cells,
            side,
            span,
            |[x, y]| bounds.get(kind.child_index(x, y)),
            |walk, cells, span| match kind.below() {
                Some(below) => walk.node(below, cells, span),
                None => walk.tile(cells, span),
            },
        );
    }

    fn tile(&mut self, cells: Rect, span: Span) {
        self.snapshot.read_tile(tile_of(cells.min_x as u32, cells.min_y as u32), |tile| {
            if let TileView::Interpolated(coarse) = tile
                && self.probe.level_with(coarse.tile.loose_bounds(), span).if_any().is_none()
            {
                return;
            }
            let bounds = tile.heights().bounds();
            let Some(span) = self.probe.level_with(bounds, span).if_any() else { return };
            let block_max = tile.heights().block_max();
            let step_mm = block_max.steps_per_mm.recip() as i32;
            let bounds_at = |at: [u32; 2]| {
                let [x, y] = at.map(|cell| cell as usize % SIDE / BLOCK);
                Bounds { high: bounds.low + i32::from(block_max.steps[y][x]) * step_mm, ..bounds }
            };
            let cells = self.probe.covers(cells, span);
            self.squares(cells, BLOCK as u32, span, bounds_at, |walk, cells, span| {
                walk.block(tile, cells, span)
            });
        });
    }

    #[inline(always)]
    fn block(&mut self, tile: TileView<'_>, cells: Rect, span: Span) {
        let (probe, heights) = (self.probe, tile.heights().posts());
        for (y, _) in probe.parts(1, cells.min_y, cells.max_y, 0) {
            let span = probe.over(1, y, y, span);
            for (x, _) in probe.parts(0, cells.min_x, cells.max_x, 0) {
                let at = [x as u32, y as u32];
                let [column, row] = at.map(|cell| cell as usize % SIDE);
                let posts = [row, row + 1].map(|y| [column, column + 1].map(|x| heights[post_index(x, y)]));
                let [[a, b], [c, d]] = posts;
                let bounds = Bounds { low: a.min(b).min(c.min(d)), high: a.max(b).max(c.max(d)) };
                if let Some(span) = probe.level_with(bounds, probe.over(0, x, x, self.in_time(span))).if_any()
                    && !tile.is_hole(cell_index(at))
                {
                    self.horizon = (self.visit)(Cell { at, tile, posts }, span.enter);
                }
            }
        }
    }
}

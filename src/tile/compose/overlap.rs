//! The triangles around a tile's posts that share area with an outline.
//!
//! Along a row of cells, the triangles lie between lines of constant X and diagonals. So a convex shape overlaps one run
//! of them, and its extremes along those two axes say which.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use crate::feature::{FeatureOutline, SLACK_MM, Segment};
use crate::grid::{TerrainGrid, TileXY};
use crate::support::simd::{fast_max, fast_min};
use crate::tile::PostSet;
use crate::tile::layout::SIDE;

/// A tile's cells and the ring around them, along one side.
const RINGED: usize = SIDE + 2;

type Point = [f64; 2];

/// One axis of the ringed tile. Positions go through the map's own cell numbers, so that every tile rounds them alike.
#[derive(Clone, Copy)]
struct Axis {
    /// The map's first post, from the feature's centre.
    origin: f64,
    spacing: f64,
    per_spacing: f64,
    /// The map's number for the ring's first cell.
    first: i64,
    map_cells: i64,
}

impl Axis {
    /// The cell at `position`, counted from the ring's first. It may lie outside the ring.
    #[inline]
    fn cell_at(self, position: f64) -> i64 {
        // Shifted, so that the cast rounds down.
        let cells = fast_max((position - self.origin) * self.per_spacing, -2.0) + 2.0;
        i64::from(cells as i32) - 2 - self.first
    }

    #[inline]
    fn edge(self, cell: usize) -> f64 {
        self.origin + (self.first + cell as i64) as f64 * self.spacing
    }

    /// The cells from `first` to `last` that are both in the ringed tile and on the map.
    #[inline]
    fn clip(self, first: i64, last: i64) -> Range<usize> {
        let end = (last + 1).min(self.map_cells - self.first).clamp(0, RINGED as i64);
        first.max(-self.first).clamp(0, end) as usize..end as usize
    }

    #[inline]
    fn bits(self, first: i64, last: i64) -> u64 {
        let cells = self.clip(first, last);
        (1 << cells.end) - (1 << cells.start)
    }
}

/// A bit for each triangle of a row of cells.
#[derive(Clone, Copy, Default)]
struct TriangleRow {
    south_east: u64,
    north_west: u64,
}

/// The extremes of the part of a convex shape that is in one row of cells.
struct Slice {
    /// The row's south edge.
    south: f64,
    /// The min and max Y that count. An outline that only meets the row's edge stays out.
    inside: [f64; 2],
    x: [f64; 2],
    /// X where the diagonal through a point meets the south edge.
    diagonal: [f64; 2],
}

impl Slice {
    #[inline]
    fn add_point(&mut self, [x, y]: Point) {
        for (range, value) in [(&mut self.x, x), (&mut self.diagonal, x - (y - self.south))] {
            *range = [fast_min(range[0], value), fast_max(range[1], value)];
        }
    }

    #[inline]
    fn add_line(&mut self, from: Point, to: Point) {
        let [south, north] = self.inside;
        if fast_max(from[1], to[1]) < south || fast_min(from[1], to[1]) > north {
            return;
        }
        let x_per_y = (to[0] - from[0]) / (to[1] - from[1]);
        for end in [from, to] {
            let y = fast_min(fast_max(end[1], south), north);
            self.add_point(if y == end[1] { end } else { [from[0] + (y - from[1]) * x_per_y, y] });
        }
    }

    /// The half of a circle that faces `outward`, or all of it if that is zero.
    #[inline]
    fn add_arc(&mut self, centre: Point, radius: f64, outward: Point) {
        let [south, north] = self.inside.map(|y| y - centre[1]);
        if south > radius || north < -radius {
            return;
        }
        let mut add = |x: f64, y: f64| {
            if (south..=north).contains(&y) && x * outward[0] + y * outward[1] >= 0.0 {
                self.add_point([centre[0] + x, centre[1] + y]);
            }
        };
        for side in [-1.0, 1.0] {
            add(side * radius, 0.0);
            add(side * radius * FRAC_1_SQRT_2, -side * radius * FRAC_1_SQRT_2);
            for y in [south, north].into_iter().filter(|y| y.abs() <= radius) {
                add(side * (radius * radius - y * y).sqrt(), y);
            }
        }
    }
}

/// The triangles on the map, in a tile and the ring of cells around it, that overlap an outline with positive area.
pub(super) struct Overlap {
    axes: [Axis; 2],
    rows: [TriangleRow; RINGED],
}

impl Overlap {
    /// The outline is grown by `margin`. `segments` must include all that then come within a cell's diagonal of a post.
    pub fn of(
        outline: &FeatureOutline,
        segments: &[u16],
        margin: f64,
        grid: &TerrainGrid,
        at: TileXY,
    ) -> Self {
        let spacing = f64::from(grid.spacing_mm);
        let axis = |origin_mm: i32, centre: f64, tile: i32, map_cells: u32| Axis {
            origin: f64::from(origin_mm) - centre,
            spacing,
            per_spacing: 1.0 / spacing,
            first: i64::from(tile) * SIDE as i64 - 1,
            map_cells: map_cells.into(),
        };
        let axes = [
            axis(grid.origin_x_mm, outline.centre[0], at.x, grid.cells_x),
            axis(grid.origin_y_mm, outline.centre[1], at.y, grid.cells_y),
        ];
        let mut overlap = Self { axes, rows: [TriangleRow::default(); RINGED] };
        for &index in segments {
            overlap.add_segment(outline.segment(index), margin);
        }
        if outline.encloses {
            overlap.add_enclosed(outline);
        }
        overlap
    }

    /// The tile's posts that are a corner of any of the triangles.
    pub fn posts(&self) -> PostSet {
        let mut set = PostSet::EMPTY;
        for (y, [south, north]) in self.rows.windows(2).map(|pair| [pair[0], pair[1]]).enumerate() {
            let to_the_west = south.south_east | south.north_west | north.south_east;
            let to_the_east = south.north_west | north.south_east | north.north_west;
            set.add_to_row(y, to_the_west | to_the_east >> 1);
        }
        set
    }

    /// The tile's cells that have any of the triangles.
    pub fn cells(&self) -> PostSet {
        PostSet::of_cells(&std::array::from_fn(|y| {
            ((self.rows[y + 1].south_east | self.rows[y + 1].north_west) >> 1) as u32
        }))
    }

    fn rows_between(&self, south: f64, north: f64) -> Range<usize> {
        self.axes[1].clip(self.axes[1].cell_at(south), self.axes[1].cell_at(north))
    }

    /// Adds a convex shape whose boundary `trace` gives.
    #[inline]
    fn add_convex(&mut self, rows: Range<usize>, trace: impl Fn(&mut Slice)) {
        let [x, y] = self.axes;
        for row in rows {
            let (south, none) = (y.edge(row), [f64::MAX, f64::MIN]);
            let inside = [south + SLACK_MM, south + y.spacing - SLACK_MM];
            let mut slice = Slice { south, inside, x: none, diagonal: none };
            trace(&mut slice);
            let [(first, last), (first_diagonal, last_diagonal)] = [slice.x, slice.diagonal]
                .map(|[min, max]| (x.cell_at(min + SLACK_MM), x.cell_at(max - SLACK_MM)));
            self.rows[row].south_east |= x.bits(first, last_diagonal);
            self.rows[row].north_west |= x.bits(first_diagonal + 1, last);
        }
    }

    fn add_segment(&mut self, segment: Segment, margin: f64) {
        let Segment { from, to } = segment;
        let radius = segment.radius(margin);
        let rows = self.rows_between(fast_min(from.y, to.y) - radius, fast_max(from.y, to.y) + radius);
        if from.half_width + margin == 0.0 {
            return self.add_convex(rows, |slice| slice.add_line([from.x, from.y], [to.x, to.y]));
        }
        if (from.x, from.y) == (to.x, to.y) {
            let radius = from.half_width + margin;
            return self.add_convex(rows, |slice| slice.add_arc([from.x, from.y], radius, [0.0; 2]));
        }
        let ends = if from.half_width < to.half_width { [from, to] } else { [to, from] };
        let [(narrow, narrow_radius), (wide, wide_radius)] =
            ends.map(|end| ([end.x, end.y], end.half_width + margin));
        let along = [wide[0] - narrow[0], wide[1] - narrow[1]];
        let length = (along[0] * along[0] + along[1] * along[1]).sqrt();
        let beside = |[x, y]: Point, by: f64| [x - along[1] / length * by, y + along[0] / length * by];
        let [left, right] =
            [1.0, -1.0].map(|side| [beside(narrow, side * narrow_radius), beside(wide, side * wide_radius)]);
        self.add_convex(rows, |slice| {
            slice.add_line(left[0], left[1]);
            slice.add_line(right[0], right[1]);
            slice.add_line(left[0], right[0]);
            slice.add_arc(wide, wide_radius, along);
        });
        // A taper's sides meet its narrow end in a notch, so that end is a shape of its own.
        let rows = self.rows_between(narrow[1] - narrow_radius, narrow[1] + narrow_radius);
        self.add_convex(rows, |slice| slice.add_arc(narrow, narrow_radius, [0.0; 2]));
    }

    /// A triangle that no edge passes through is wholly in or out, so one point of it says which.
    fn add_enclosed(&mut self, outline: &FeatureOutline) {
        let [x, y] = self.axes;
        for row in self.rows_between(outline.span_y.0, outline.span_y.1) {
            let mut inside = TriangleRow::default();
            for crossing in outline.crossings(y.edge(row) + 0.5 * y.spacing) {
                let east_of = |part: f64| x.bits(x.cell_at(crossing - part * x.spacing) + 1, RINGED as i64);
                inside.south_east ^= east_of(0.75);
                inside.north_west ^= east_of(0.25);
            }
            self.rows[row].south_east |= inside.south_east;
            self.rows[row].north_west |= inside.north_west;
        }
    }
}

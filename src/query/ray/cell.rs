//! The exact test of a ray against one cell's two triangles.
//!
//! Over a triangle, the ray's height above the ground changes at a steady rate, so it hits where that gap changes
//! sign. Neighbours measure the gap at the same point of the line between them, so no ray slips through.

use super::GroundHit;
use super::path::{Path, Span};
use crate::grid::Frame;
use crate::query::triangle::CellPoint;
use crate::support::simd::{fast_max, fast_min};
use crate::tile::Posts;

/// A gap is 0 if rounding could explain it: this many millimetres, plus the rise over this many cells.
const SLACK_MM: f64 = 1e-6;
const SLACK_CELLS: f64 = 1e-9;

/// The path's height above the ground, at some distance along it.
#[derive(Clone, Copy)]
struct Gap {
    distance: f64,
    millimetres: f64,
    slack: f64,
}

#[inline(always)]
pub(super) fn hit(frame: &Frame, path: &Path, cell: [u32; 2], posts: &Posts) -> Option<GroundHit> {
    let Span { enter, leave } = path.over(cell, 1)?;
    let point = |distance: f64| CellPoint {
        cell,
        within: [path.at(0, distance, cell[0].into()), path.at(1, distance, cell[1].into())],
    };
    let [south_east, north_west] =
        [[1.0, 0.0], [0.0, 1.0]].map(|within| CellPoint { cell, within }.corners(posts));
    let rise = |[first, side, last]: [i32; 3]| (side - first).abs() + (last - side).abs();
    let slack = SLACK_MM + SLACK_CELLS * f64::from(rise(south_east) + rise(north_west));
    let corners =
        |point: CellPoint| std::hint::select_unpredictable(point.is_south_east(), south_east, north_west);
    let gap = |distance: f64| {
        let point = point(distance);
        Gap { distance, millimetres: path.at(2, distance, 0.0) - point.blend(corners(point)), slack }
    };

    // Where the path crosses the diagonal, or else one end of its stretch.
    let [x, y] = point(0.0).within;
    let diagonal = fast_min(fast_max((y - x) / (path.dir[0] - path.dir[1]), enter), leave);
    let [first, middle, last] = [gap(enter), gap(diagonal), gap(leave)];
    let hits_first = closes(first, middle) & (enter < diagonal);
    if !(hits_first | closes(middle, last)) {
        return None;
    }
    let (from, to) = if hits_first { (first, middle) } else { (middle, last) };
    let distance = closing_distance(from, to);
    let triangle = point(0.5 * (from.distance + to.distance));
    Some(GroundHit {
        position: path.position(frame, distance),
        normal: triangle.tilt(corners(triangle), frame).normal(),
        distance: path.skipped + distance,
    })
}

#[inline(always)]
fn closes(from: Gap, to: Gap) -> bool {
    (fast_min(from.millimetres, to.millimetres) <= from.slack)
        & (fast_max(from.millimetres, to.millimetres) >= -from.slack)
}

#[inline(always)]
fn closing_distance(from: Gap, to: Gap) -> f64 {
    if from.millimetres.abs() <= from.slack {
        return from.distance;
    }
    let share = fast_min(from.millimetres / (from.millimetres - to.millimetres), 1.0);
    fast_min(from.distance + (to.distance - from.distance) * share, to.distance)
}

//! One segment of an outline, in the form that is quickest to measure posts against.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use crate::feature::{FeatureOutline, Segment};
use crate::support::simd::{fast_max, fast_min};

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub segment: Segment,
    /// A unit vector, or zero if the segment has no length.
    pub direction: [f64; 2],
    /// How far along the whole outline each end is.
    pub stations: [f64; 2],
    grade: f64,
    taper: f64,
    /// Infinite or NaN for a line along X.
    x_per_y: f64,
    length_per_y: f64,
}

/// The point of a line that is nearest to each of a group of posts.
#[derive(Clone, Copy)]
pub(super) struct Foot<S: Simd> {
    /// The posts' station, as if the line went on past its ends.
    pub station: f64x4<S>,
    /// From the foot to the posts.
    pub offset: [f64x4<S>; 2],
    pub distance: f64x4<S>,
    pub half_width: f64x4<S>,
}

impl Line {
    pub fn new(outline: &FeatureOutline, index: u16) -> Self {
        let segment @ Segment { from, to } = outline.segment(index);
        let stations = [0, 1].map(|end| outline.stations[usize::from(index) + end]);
        let per_length = if stations[1] > stations[0] { 1.0 / (stations[1] - stations[0]) } else { 0.0 };
        Self {
            segment,
            direction: [(to.x - from.x) * per_length, (to.y - from.y) * per_length],
            stations,
            x_per_y: (to.x - from.x) / (to.y - from.y),
            length_per_y: (stations[1] - stations[0]) / (to.y - from.y).abs(),
            grade: (to.height - from.height) * per_length,
            taper: (to.half_width - from.half_width) * per_length,
        }
    }

    /// Bounds on X for the positions at `y` that are within `margin` of the segment's outline.
    #[inline(always)]
    pub fn span_at(&self, y: f64, margin: f64) -> Option<(f64, f64)> {
        let (Segment { from, to }, radius) = (self.segment, self.segment.radius(margin));
        let beyond = fast_max(fast_max(fast_min(from.y, to.y) - y, y - fast_max(from.y, to.y)), 0.0);
        if beyond > radius {
            return None;
        }
        let half = (radius * radius - beyond * beyond).sqrt();
        let (west, east) = (fast_min(from.x, to.x) - half, fast_max(from.x, to.x) + half);
        if (to.y - from.y).abs() < 1.0 {
            return Some((west, east));
        }
        let (middle, half) = (from.x + (y - from.y) * self.x_per_y, radius * self.length_per_y + 1.0);
        Some((fast_max(west, middle - half), fast_min(east, middle + half)))
    }

    #[inline(always)]
    pub fn foot_of<S: Simd>(&self, x: f64x4<S>, y: f64) -> Foot<S> {
        let (from, [along_x, along_y]) = (self.segment.from, self.direction);
        let (x, y) = (x - from.x, y - from.y);
        let along = x * along_x + y * along_y;
        let within = along.max(0.0).min(self.stations[1] - self.stations[0]);
        let offset = [x - within * along_x, within * -along_y + y];
        Foot {
            station: along + self.stations[0],
            offset,
            distance: (offset[0] * offset[0] + offset[1] * offset[1]).sqrt(),
            half_width: within * self.taper + from.half_width,
        }
    }

    /// The nearest station that is on the line.
    #[inline(always)]
    pub fn clamp<S: Simd>(&self, station: f64x4<S>) -> f64x4<S> {
        station.max(self.stations[0]).min(self.stations[1])
    }

    /// The height at a station, or at the nearer end.
    #[inline(always)]
    pub fn height_at<S: Simd>(&self, station: f64x4<S>) -> f64x4<S> {
        (self.clamp(station) - self.stations[0]) * self.grade + self.segment.from.height
    }
}

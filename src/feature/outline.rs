//! Every outline as segments with a half-width: a path's own, a polygon's edges with none, or a disc's one point.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x4};

use super::curve::centre_line;
use super::{Feature, FeatureKind, FeaturePoint, FeatureShape};
use crate::grid::cos_sin;
use crate::support::simd::{chosen, fast_max, fast_min};

/// A position counts as within a distance if it is within this much more, so that rounding cannot decide it.
pub(crate) const SLACK_MM: f64 = 0.001;

/// One end of a segment, in millimetres from the feature's centre and height, along the world's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End<T = f64> {
    pub x: T,
    pub y: T,
    pub height: T,
    pub half_width: T,
}

#[derive(Debug)]
pub(crate) struct FeatureOutline {
    /// The world position that `ends` are measured from.
    pub(crate) centre: [f64; 2],
    /// Segment n runs from end n to end n + 1.
    pub(crate) ends: Box<[End]>,
    /// Whether the segments are the edge of an area.
    pub(crate) encloses: bool,
    /// Rise for each millimetre along the world's X and Y.
    pub(crate) tilt: [f64; 2],
    /// The min and max Y of the outline.
    pub(crate) span_y: (f64, f64),
    /// The max half-width.
    pub(crate) widest: f64,
    /// How far along the segments each end is.
    pub(crate) stations: Box<[f64]>,
    /// The last station, if the last end is where the first is, at its height.
    pub(crate) lap: Option<f64>,
    /// Whether all ends have one height.
    pub(crate) is_level: bool,
    /// Whether the ends differ in half-width.
    pub(crate) is_tapered: bool,
}

impl FeatureOutline {
    pub(crate) fn new(feature: &Feature, points: &[FeaturePoint]) -> Self {
        let (cos, sin) = cos_sin(feature.angle);
        let rotated = |x: f64, y: f64| [x * cos - y * sin, x * sin + y * cos];
        let end = |x: f64, y: f64, height: i32, half_width: u32| {
            let [x, y] = rotated(x, y);
            End { x, y, height: height.into(), half_width: half_width.into() }
        };
        let (half_x, half_y) = (f64::from(feature.half_x_mm), f64::from(feature.half_y_mm));
        let (ends, encloses): (Box<[End]>, _) = match (feature.kind, feature.shape) {
            (FeatureKind::Path, _) => {
                let line = centre_line(feature, points);
                let along = line.iter().map(|point| {
                    let FeaturePoint { x_mm, y_mm, height_mm, half_width_mm } = point.with_width_of(feature);
                    end(x_mm.into(), y_mm.into(), height_mm, half_width_mm)
                });
                (along.collect(), false)
            }
            (_, FeatureShape::Disc) => ([end(0.0, 0.0, 0, feature.half_x_mm); 2].into(), false),
            (_, FeatureShape::Polygon) => {
                let round = points.iter().chain(points.first());
                (round.map(|point| end(point.x_mm.into(), point.y_mm.into(), 0, 0)).collect(), true)
            }
            _ => {
                let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
                (corners.map(|(x, y)| end(x * half_x, y * half_y, 0, 0)).into(), true)
            }
        };
        let widest = ends.iter().fold(0.0, |widest, end| fast_max(widest, end.half_width));
        let span =
            |(south, north), end: &End| (fast_min(south, end.y - widest), fast_max(north, end.y + widest));
        let stations = ends.windows(2).scan(0.0, |station, pair| {
            let (x, y) = (pair[1].x - pair[0].x, pair[1].y - pair[0].y);
            *station += (x * x + y * y).sqrt();
            Some(*station)
        });
        let stations: Box<[f64]> = std::iter::once(0.0).chain(stations).collect();
        let (first, last) = (ends[0], ends[ends.len() - 1]);
        let is_closed = (first.x, first.y, first.height) == (last.x, last.y, last.height);
        Self {
            span_y: ends.iter().fold((f64::MAX, f64::MIN), span),
            centre: [feature.centre_x_mm.into(), feature.centre_y_mm.into()],
            widest,
            lap: is_closed.then(|| stations[stations.len() - 1]),
            stations,
            is_level: ends.iter().all(|end| end.height == ends[0].height),
            is_tapered: ends.iter().any(|end| end.half_width != widest),
            ends,
            encloses,
            tilt: rotated(f64::from(feature.tilt_x_mm) / 1000.0, f64::from(feature.tilt_y_mm) / 1000.0),
        }
    }

    #[inline(always)]
    pub(crate) fn segment(&self, index: u16) -> Segment {
        Segment { from: self.ends[usize::from(index)], to: self.ends[usize::from(index) + 1] }
    }

    /// False if no position on the line at world `y` is within `margin` of the outline, so the row can be skipped.
    #[inline(always)]
    pub(crate) fn may_reach_row(&self, y: f64, margin: f64) -> bool {
        (self.span_y.0 - margin - 1.0..=self.span_y.1 + margin + 1.0).contains(&(y - self.centre[1]))
    }

    pub(crate) fn segment_indices(&self) -> std::ops::Range<u16> {
        0..self.ends.len() as u16 - 1
    }

    /// Where the enclosing edges cross the line at `y`.
    /// By the even-odd rule, a position is inside if an odd number lie west of it.
    #[inline(always)]
    pub(crate) fn crossings(&self, y: f64) -> impl Iterator<Item = f64> {
        let edges = self.ends[..if self.encloses { self.ends.len() } else { 0 }].windows(2);
        let crossing = edges.filter(move |edge| (edge[0].y <= y) != (edge[1].y <= y));
        crossing.map(move |edge| {
            edge[0].x + (edge[1].x - edge[0].x) * ((y - edge[0].y) / (edge[1].y - edge[0].y))
        })
    }

    pub(crate) fn surrounds(&self, x: f64, y: f64) -> bool {
        self.crossings(y).filter(|&crossing| crossing < x).count() % 2 == 1
    }

    /// Whether edges enclose a position in the world, in millimetres.
    pub fn encloses_point(&self, [x, y]: [f64; 2]) -> bool {
        self.surrounds(x - self.centre[0], y - self.centre[1])
    }

    /// The segments whose bounds come within `margin` of a rectangle of the world, in millimetres.
    pub fn segments_near(&self, min: [f64; 2], max: [f64; 2], margin: f64) -> Vec<u16> {
        let [(west, east), (south, north)] =
            [0, 1].map(|axis| (min[axis] - self.centre[axis], max[axis] - self.centre[axis]));
        let is_near = |&index: &u16| {
            self.segment(index)
                .span_between(south, north, margin)
                .is_some_and(|(low, high)| low <= east && high >= west)
        };
        self.segment_indices().filter(is_near).collect()
    }

    /// Whether any of a rectangle of the world, in millimetres, is inside the outline.
    pub fn touches(&self, min: [f64; 2], max: [f64; 2]) -> bool {
        let [min, max] = [min, max].map(|corner| [corner[0] - self.centre[0], corner[1] - self.centre[1]]);
        self.surrounds(min[0], min[1]) || dispatch!(chosen(), simd => self.edge_touches(simd, min, max))
    }

    #[inline(always)]
    fn edge_touches<S: Simd>(&self, simd: S, min: [f64; 2], max: [f64; 2]) -> bool {
        for index in self.segment_indices() {
            if self.segment(index).touches(simd, min, max) {
                return true;
            }
        }
        false
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub from: End,
    pub to: End,
}

impl Segment {
    /// How far from the line between the ends a position within `margin` of the outline can be.
    #[inline(always)]
    pub fn radius(self, margin: f64) -> f64 {
        fast_max(self.from.half_width, self.to.half_width) + margin + 2.0 * SLACK_MM
    }

    /// Bounds on X for the positions between two lines of Y that are within `margin` of the segment's outline.
    #[inline(always)]
    pub fn span_between(self, south: f64, north: f64, margin: f64) -> Option<(f64, f64)> {
        let radius = self.radius(margin);
        let (first, last) = self.part_between(south - radius, north + radius)?;
        Some((fast_min(first, last) - radius, fast_max(first, last) + radius))
    }

    /// X at each end of the part of the centre line that lies between two lines of Y.
    #[inline(always)]
    fn part_between(self, south: f64, north: f64) -> Option<(f64, f64)> {
        let Self { from, to } = self;
        if fast_max(from.y, to.y) < south || fast_min(from.y, to.y) > north {
            return None;
        }
        let x_at = |end: End| match fast_min(fast_max(end.y, south), north) {
            y if y == end.y => end.x,
            y => from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)),
        };
        Some((x_at(from), x_at(to)))
    }

    /// The point of the centre line that is nearest to each position.
    #[inline(always)]
    pub fn nearest_to<S: Simd>(self, [x, y]: [f64x4<S>; 2]) -> End<f64x4<S>> {
        let Self { from, to } = self;
        let (along_x, along_y) = (to.x - from.x, to.y - from.y);
        let squared = along_x * along_x + along_y * along_y;
        let per_squared = if squared > 0.0 { 1.0 / squared } else { 0.0 };
        let part = (((x - from.x) * along_x + (y - from.y) * along_y) * per_squared).max(0.0).min(1.0);
        End {
            x: part * along_x + from.x,
            y: part * along_y + from.y,
            height: part * (to.height - from.height) + from.height,
            half_width: part * (to.half_width - from.half_width) + from.half_width,
        }
    }

    #[inline(always)]
    fn touches<S: Simd>(self, simd: S, min: [f64; 2], max: [f64; 2]) -> bool {
        let passes_through = self
            .part_between(min[1], max[1])
            .is_some_and(|(a, b)| fast_min(a, b) <= max[0] && fast_max(a, b) >= min[0]);
        // Otherwise the nearest approach is at a corner of the rectangle or at an end of the segment.
        let reaches = {
            #[inline(always)]
            |x: f64x4<S>, y: f64x4<S>, half_width: f64x4<S>| {
                let (x, y) = (x - x.max(min[0]).min(max[0]), y - y.max(min[1]).min(max[1]));
                (x * x + y * y).sqrt().simd_le(half_width + SLACK_MM).any_true()
            }
        };
        let twice = {
            #[inline(always)]
            |a: f64, b: f64| f64x4::load_array(simd, [a, b, a, b])
        };
        let (Self { from, to }, rows) = (self, f64x4::load_array(simd, [min[1], min[1], max[1], max[1]]));
        let nearest = self.nearest_to([twice(min[0], max[0]), rows]);
        passes_through
            || reaches(nearest.x, nearest.y, nearest.half_width)
            || reaches(twice(from.x, to.x), twice(from.y, to.y), twice(from.half_width, to.half_width))
    }
}

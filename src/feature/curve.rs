//! A curved path's centre line, cut into straight segments.
//!
//! In plan, each span between two control points is a cubic Bézier curve that always advances along its chord, so it
//! has no loop or cusp. Height and width are monotone cubics of the distance along it, so they never overshoot.
//!
//! The segments decide which tiles are hashed, so every constant and operation here is part of the stored format.

use std::borrow::Cow;

use super::{Feature, FeatureKind, FeaturePoint, MAX_PATH_POINTS};

/// About how far a segment may stray from the curve, in plan, height or width.
const TOLERANCE_MM: f64 = 10.0;
/// Rounding to millimetres would decide the direction and grade of a shorter segment.
const MIN_SEGMENT_MM: f64 = 100.0;
/// Keeps the memory for a path in proportion to its control points.
const MAX_SEGMENTS_PER_SPAN: usize = 64;
/// Segments have `u16` indices.
const MAX_SEGMENTS: usize = u16::MAX as usize - 1;
/// A span's length and bend are measured in this many steps.
const STEPS: usize = 16;

const _: () = assert!(MAX_SEGMENTS / MAX_PATH_POINTS >= 15);

type Vector = [f64; 2];

/// The points that a valid feature's segments join: `points` themselves, unless it is a curved path.
pub(crate) fn centre_line<'a>(feature: &Feature, points: &'a [FeaturePoint]) -> Cow<'a, [FeaturePoint]> {
    if feature.kind != FeatureKind::Path || !feature.curved.get() {
        return Cow::Borrowed(points);
    }
    let mut points: Vec<_> = points.iter().map(|point| point.with_width_of(feature)).collect();
    points.dedup();
    let spans = spans_through(&points);
    let max_segments = MAX_SEGMENTS_PER_SPAN.min(MAX_SEGMENTS / points.len());
    let (mut line, mut spans) = (vec![points[0]], spans.iter());
    for pair in points.windows(2) {
        if pair[0].place() != pair[1].place() {
            spans.next().expect("each pair of places has a span").push_inner_points(max_segments, &mut line);
        }
        line.push(pair[1]);
    }
    Cow::Owned(line)
}

impl FeaturePoint {
    /// The same point, with the path's half-width if it has none of its own.
    pub(crate) fn with_width_of(self, path: &Feature) -> Self {
        Self {
            half_width_mm: if self.half_width_mm == 0 { path.half_x_mm } else { self.half_width_mm },
            ..self
        }
    }

    pub(crate) fn place(self) -> Vector {
        [self.x_mm.into(), self.y_mm.into()]
    }

    /// In plan.
    pub(crate) fn distance_to(self, other: Self) -> f64 {
        length(between(self.place(), other.place()))
    }
}

/// The curve between two control points at different places.
struct Span {
    /// The Bézier control polygon.
    plan: [Vector; 4],
    length: f64,
    /// Height, then half-width.
    profiles: [Profile; 2],
}

fn spans_through(points: &[FeaturePoint]) -> Vec<Span> {
    let apart = points.windows(2).filter(|pair| pair[0].place() != pair[1].place());
    let mut spans: Vec<_> = apart.map(|pair| Span::straight(pair[0], pair[1])).collect();
    let count = spans.len();
    let is_closed = points[0].place() == points[points.len() - 1].place();
    let joints = (0..count).map(|after| ((after + count - 1) % count, after)).skip(usize::from(!is_closed));

    for (before, after) in joints.clone() {
        let [back, forward] = handles(spans[before].chord(), spans[after].chord());
        spans[before].plan[2] = moved(spans[before].plan[3], back, 1.0);
        spans[after].plan[1] = moved(spans[after].plan[0], forward, 1.0);
    }
    if !is_closed && count > 1 {
        // An open end has no curvature.
        let first = &mut spans[0].plan;
        first[1] = interpolated(first[0], first[2], 0.5);
        let last = &mut spans[count - 1].plan;
        last[2] = interpolated(last[3], last[1], 0.5);
    }
    for span in &mut spans {
        span.length = span.polyline(STEPS).last().map_or(0.0, |(_, along)| along);
    }
    for (before, after) in joints {
        let lengths = [spans[before].length, spans[after].length];
        for which in 0..2 {
            let slope = joint_slope([before, after].map(|span| spans[span].profiles[which].rise), lengths);
            spans[before].profiles[which].slopes[1] = slope * lengths[0];
            spans[after].profiles[which].slopes[0] = slope * lengths[1];
        }
    }
    spans
}

/// The offsets of the Bézier handles before and after the control point where two chords meet.
///
/// The tangent halves the turn, so it is never more than a right angle from either chord. Each handle has the length
/// that makes a circular arc, but is shortened beside a shorter chord, so that a straight stays close to its line.
fn handles(before: Vector, after: Vector) -> [Vector; 2] {
    let (from, to) = (unit(before), unit(after));
    let sum = moved(from, to, 1.0);
    // A path that doubles back turns left.
    let tangent = if length(sum) < 1e-6 { [-from[1], from[0]] } else { unit(sum) };
    let per_chord = 2.0 / (3.0 * (1.0 + length(sum) / 2.0));
    let mean = (length(before) * length(after)).sqrt();
    [-length(before).min(mean), length(after).min(mean)]
        .map(|chord| tangent.map(|part| part * chord * per_chord))
}

/// The slope where two spans meet that keeps both monotone: a weighted harmonic mean, after Fritsch and Butland.
fn joint_slope(rises: [f64; 2], [before, after]: [f64; 2]) -> f64 {
    if rises[0] * rises[1] <= 0.0 {
        return 0.0;
    }
    3.0 * (before + after)
        / ((before + 2.0 * after) * before / rises[0] + (2.0 * before + after) * after / rises[1])
}

impl Span {
    fn straight(from: FeaturePoint, to: FeaturePoint) -> Self {
        let (first, last) = (from.place(), to.place());
        Self {
            plan: [first, interpolated(first, last, 1.0 / 3.0), interpolated(first, last, 2.0 / 3.0), last],
            length: from.distance_to(to),
            profiles: [
                Profile::linear(from.height_mm.into(), to.height_mm.into()),
                Profile::linear(from.half_width_mm.into(), to.half_width_mm.into()),
            ],
        }
    }

    fn chord(&self) -> Vector {
        between(self.plan[0], self.plan[3])
    }

    /// The position at `t`, and its first and second derivatives, by de Casteljau's algorithm.
    fn at(&self, t: f64) -> [Vector; 3] {
        let [a, b, c] = [0, 1, 2].map(|index| interpolated(self.plan[index], self.plan[index + 1], t));
        let (near, far) = (interpolated(a, b, t), interpolated(b, c, t));
        [
            interpolated(near, far, t),
            between(near, far).map(|part| 3.0 * part),
            between(between(a, b), between(b, c)).map(|part| 6.0 * part),
        ]
    }

    /// The far end of each of `count` segments, and the distance to it along them.
    fn polyline(&self, count: usize) -> impl Iterator<Item = (Vector, f64)> {
        (1..=count).scan((self.plan[0], 0.0), move |last, step| {
            let [place, ..] = self.at(step as f64 / count as f64);
            *last = (place, last.1 + length(between(last.0, place)));
            Some(*last)
        })
    }

    /// A chord over 1/n of a curve strays from it by an eighth of its second derivative over n squared.
    fn segments_needed(&self) -> usize {
        let sideways = (0..=STEPS).map(|step| {
            let [_, velocity, acceleration] = self.at(step as f64 / STEPS as f64);
            (velocity[0] * acceleration[1] - velocity[1] * acceleration[0]).abs() / length(velocity)
        });
        let bend = sideways.chain(self.profiles.map(Profile::max_second_derivative)).fold(0.0, f64::max);
        ((bend / (8.0 * TOLERANCE_MM)).sqrt() + 1.0).min(self.length / MIN_SEGMENT_MM) as usize
    }

    fn push_inner_points(&self, max_segments: usize, line: &mut Vec<FeaturePoint>) {
        let count = self.segments_needed().clamp(1, max_segments);
        let ends: Vec<_> = self.polyline(count).collect();
        let whole = ends[count - 1].1;
        line.extend(ends[..count - 1].iter().map(|&([x, y], along)| {
            let [height, half_width] = self.profiles.map(|profile| profile.at(along / whole));
            FeaturePoint {
                x_mm: x.round() as i32,
                y_mm: y.round() as i32,
                height_mm: height.round() as i32,
                half_width_mm: half_width.round() as u32,
            }
        }));
    }
}

/// A cubic Hermite curve over a span, from 0 at its start to 1 at its end.
#[derive(Clone, Copy)]
struct Profile {
    start: f64,
    rise: f64,
    slopes: [f64; 2],
}

impl Profile {
    fn linear(start: f64, end: f64) -> Self {
        Self { start, rise: end - start, slopes: [end - start; 2] }
    }

    fn at(self, t: f64) -> f64 {
        let [first, last] = self.slopes.map(|slope| slope - self.rise);
        self.start + t * (self.rise + (1.0 - t) * (first * (1.0 - t) - last * t))
    }

    fn max_second_derivative(self) -> f64 {
        let [first, last] = self.slopes.map(|slope| slope - self.rise);
        (4.0 * first + 2.0 * last).abs().max((2.0 * first + 4.0 * last).abs())
    }
}

fn between(from: Vector, to: Vector) -> Vector {
    [to[0] - from[0], to[1] - from[1]]
}

fn moved(from: Vector, by: Vector, times: f64) -> Vector {
    [from[0] + by[0] * times, from[1] + by[1] * times]
}

fn interpolated(from: Vector, to: Vector, part: f64) -> Vector {
    moved(from, between(from, to), part)
}

fn length([x, y]: Vector) -> f64 {
    (x * x + y * y).sqrt()
}

fn unit(vector: Vector) -> Vector {
    vector.map(|part| part / length(vector))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::abi_types::Bool;

    fn curve(points: &[(i32, i32, i32, u32)]) -> Vec<FeaturePoint> {
        let path =
            Feature { kind: FeatureKind::Path, curved: Bool::TRUE, half_x_mm: 2000, ..Feature::default() };
        let point =
            |&(x_mm, y_mm, height_mm, half_width_mm)| FeaturePoint { x_mm, y_mm, height_mm, half_width_mm };
        centre_line(&path, &points.iter().map(point).collect::<Vec<_>>()).into_owned()
    }

    /// Saves and records depend on these. A change needs a new kind of curve.
    #[test]
    fn the_segments_are_pinned() {
        let open =
            [(0, 0, 0, 0), (40_000, 3000, 3500, 0), (47_001, 11_000, 4000, 3500), (47_001, 11_000, 4100, 0)];
        let back = [(39_000, 19_000, 5000, 0), (-900_000, 250_000, -7000, 900), (39_000, 19_000, 0, 0)];
        let lines = [curve(&[&open[..], &back].concat()), curve(&[&open[..], &open[..1]].concat())];
        let words =
            |point: &FeaturePoint| [point.x_mm, point.y_mm, point.height_mm, point.half_width_mm as i32];
        let fnv = |hash: u64, word: i32| (hash ^ u64::from(word as u32)).wrapping_mul(0x100_0000_01B3);
        let pins =
            lines.map(|line| (line.len(), line.iter().flat_map(words).fold(0xCBF2_9CE4_8422_2325, fnv)));
        assert_eq!(pins, [(191, 18_259_872_074_264_129_814), (140, 13_692_435_254_297_403_947)]);
    }

    #[test]
    fn four_points_on_a_circle_close_into_that_circle() {
        let corners = [(20_000, 0), (0, 20_000), (-20_000, 0), (0, -20_000), (20_000, 0)];
        let line = curve(&corners.map(|(x, y)| (x, y, 0, 0)));
        assert!(line.len() < 120, "{} points", line.len());
        for pair in line.windows(2) {
            for part in [0.0, 0.5] {
                let radius = length(interpolated(pair[0].place(), pair[1].place(), part));
                assert!((radius - 20_000.0).abs() < 12.0, "{radius}");
            }
        }
    }

    #[test]
    fn an_even_straight_gains_no_points() {
        assert_eq!(
            curve(&[(0, 0, 0, 0), (3000, 4000, 500, 0), (3000, 4000, 500, 0), (90_000, 120_000, 15_000, 0)])
                .len(),
            3
        );
    }

    #[test]
    fn the_wildest_path_fits_the_segment_indices() {
        let corners = [(i32::MIN, i32::MIN), (i32::MAX, i32::MIN), (i32::MAX, i32::MAX)];
        for count in [3, 1023, 1024, 1025, MAX_PATH_POINTS] {
            let points: Vec<_> =
                corners.iter().cycle().take(count).map(|&(x, y)| (x, y, x, u32::MAX)).collect();
            assert!((count * 14..=MAX_SEGMENTS + 1).contains(&curve(&points).len()));
        }
    }

    proptest::proptest! {
        #[test]
        fn each_span_advances_from_one_control_point_to_the_next_without_overshoot(
            steps in proptest::collection::vec((-3..=3, -3..=3, 1..30_000, -9000..9000, 1..5000u32), 2..9),
        ) {
            let walk = steps.iter().scan((0, 0), |at, &(x, y, scale, height, half_width)| {
                *at = (at.0 + x * scale, at.1 + y * scale);
                Some((at.0, at.1, height, half_width))
            });
            let controls: Vec<_> = walk.collect();
            let line = curve(&controls);
            let mut rest = &line[..];
            for &(x_mm, y_mm, height_mm, half_width_mm) in &controls[1..] {
                let (from, to) = (rest[0], FeaturePoint { x_mm, y_mm, height_mm, half_width_mm });
                let end = rest.iter().position(|point| *point == to).expect("it passes through the point");
                let chord = between(from.place(), to.place());
                for pair in rest[..=end].windows(2) {
                    let step = between(pair[0].place(), pair[1].place());
                    assert!(step[0] * chord[0] + step[1] * chord[1] >= -1.5 * length(chord));
                    for value in [|point: FeaturePoint| point.height_mm, |point: FeaturePoint| point.half_width_mm as i32] {
                        let change = (value(pair[1]) - value(pair[0])).signum();
                        assert!(change == 0 || change == (value(to) - value(from)).signum());
                    }
                }
                rest = &rest[end..];
            }
        }
    }
}

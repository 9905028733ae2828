//! The heights that a feature and its batters allow along one row of positions, from their distance to its outline.
//!
//! The answer at a position depends on that position and the feature alone, so tiles agree on the posts they share.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, mask64x4};

use crate::feature::{Feature, FeatureEarthworks, PlacedFeature, SLACK_MM, Segment};
use crate::support::simd::{fast_max, fast_min};

/// A segment's batter is this much steeper for every millimetre that it is further than the nearest segment.
/// So the nearest one decides, as on a real road, and the next takes over without a step.
const FADE: f64 = 2.0;

/// Positions are evaluated this many at a time, in one SIMD vector.
pub(crate) const GROUP: usize = 4;

/// What is known of one group of positions.
/// Inside a path, the height is that of the segment whose centre line is nearest.
#[derive(Clone, Copy)]
pub(crate) struct DistanceSample<S: Simd> {
    /// Millimetres outside the outline; 0 or less inside it.
    pub gap: f64x4<S>,
    /// The batters' bounds on the ground, measured from the feature's height, as if every segment faded from its edge.
    lower: f64x4<S>,
    upper: f64x4<S>,
    /// The distance to the nearest centre line of those that a position is on, and the height there.
    off_centre: f64x4<S>,
    surface: f64x4<S>,
}

/// Evaluates a feature at the evenly spaced world X `xs` along world Y `y`, in millimetres.
///
/// `take` gets each group that may have a position within `margin` of the outline. Gaps over `margin` are not exact.
#[inline(always)]
pub(crate) fn eval_row<S: Simd, const N: usize>(
    simd: S,
    placed: &PlacedFeature,
    segments: &[u16],
    xs: &[[f64; GROUP]; N],
    y: f64,
    margin: f64,
    mut take: impl FnMut(usize, DistanceSample<S>),
) {
    let outline = &placed.outline;
    if !outline.may_reach_row(y, margin) {
        return;
    }
    let (west, y, per_group) =
        (xs[0][0] - outline.centre[0], y - outline.centre[1], 1.0 / (xs[1][0] - xs[0][0]));
    let x_of = {
        #[inline(always)]
        |group: usize| f64x4::load_array(simd, xs[group]) - outline.centre[0]
    };
    let groups_between = |(first, last): (f64, f64)| {
        let one_past =
            |x: f64| (fast_min(fast_max((x - west) * per_group, -1.0), N as f64) + 1.0) as i32 as usize;
        one_past(first).saturating_sub(1)..one_past(last).min(N)
    };
    let (mut samples, mut reached) = ([DistanceSample::blank(simd); N], N..0);
    let mut reach = |groups: Range<usize>| {
        if !groups.is_empty() {
            reached = reached.start.min(groups.start)..reached.end.max(groups.end);
        }
        groups
    };
    for &index in segments {
        let segment = outline.segment(index);
        for group in segment.span_between(y, y, margin).map_or(0..0, |span| reach(groups_between(span))) {
            samples[group].add_segment(placed, segment, [x_of(group), f64x4::splat(simd, y)]);
        }
    }

    // A bit for each position. Those that have an odd number of edges to their west are inside.
    let (mut enclosed, mut span) = (0u64, (f64::MAX, f64::MIN));
    let east = xs[N - 1][GROUP - 1] - outline.centre[0];
    for crossing in outline.crossings(y) {
        span = (fast_min(span.0, crossing), fast_max(span.1, crossing));
        if crossing < west {
            enclosed = !enclosed;
        } else if crossing < east {
            for group in 0..N {
                enclosed ^= x_of(group).simd_gt(crossing).to_bitmask() << (GROUP * group);
            }
        }
    }
    reach(groups_between(span));
    for (group, &(mut sample)) in reached.clone().zip(samples.get(reached).unwrap_or_default()) {
        let inside = mask64x4::from_bitmask(simd, enclosed >> (GROUP * group));
        sample.gap = inside.select(f64x4::splat(simd, 0.0), sample.gap);
        sample.surface = inside.select(x_of(group) * outline.tilt[0] + y * outline.tilt[1], sample.surface);
        take(group, sample);
    }
}

impl<S: Simd> DistanceSample<S> {
    #[inline(always)]
    fn blank(simd: S) -> Self {
        let far = f64x4::splat(simd, f64::MAX);
        Self { gap: far, lower: -far, upper: far, off_centre: far, surface: f64x4::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn add_segment(&mut self, placed: &PlacedFeature, segment: Segment, [x, y]: [f64x4<S>; 2]) {
        let (feature, [tilt_x, tilt_y]) = (placed.feature(), placed.outline.tilt);
        let (cut, fill) =
            (f64::from(feature.cut_slope_mm) / 1000.0, f64::from(feature.fill_slope_mm) / 1000.0);
        let centre = segment.nearest_to([x, y]);
        let (off_x, off_y) = (x - centre.x, y - centre.y);
        let distance = (off_x * off_x + off_y * off_y).sqrt();
        let gap = distance - centre.half_width;
        // The feature's height at the nearest position that is inside its outline.
        let mut height = centre.height;
        if tilt_x != 0.0 || tilt_y != 0.0 {
            let inside = (centre.half_width / distance.max(SLACK_MM)).min(1.0);
            height += (centre.x + off_x * inside) * tilt_x + (centre.y + off_y * inside) * tilt_y;
        }
        let in_reach = gap.simd_le(feature.reach_mm() + SLACK_MM);
        // Not written as `select`s of the old values: those compile to masked stores, which are slow on AMD.
        let far = f64x4::splat(x.simd, f64::MAX);
        self.gap = self.gap.min(gap);
        self.lower = self.lower.max(in_reach.select(height - gap * (fill + FADE), -far));
        self.upper = self.upper.min(in_reach.select(height + gap * (cut + FADE), far));
        let off_centre = gap.simd_le(SLACK_MM).select(distance, far);
        let nearest_yet = off_centre.simd_lt(self.off_centre);
        if nearest_yet.any_true() {
            self.surface = nearest_yet.select(height, self.surface);
            self.off_centre = self.off_centre.min(off_centre);
        }
    }

    #[inline(always)]
    pub fn is_within(self, margin: f64) -> mask64x4<S> {
        self.gap.simd_le(margin + SLACK_MM)
    }

    /// Clamps heights to the feature and its batters.
    #[inline(always)]
    pub fn shape(self, feature: &Feature, mut heights: f64x4<S>) -> f64x4<S> {
        let unfaded = self.gap.min(feature.reach_mm() + SLACK_MM) * FADE;
        let (lower, upper) = (self.lower + unfaded, self.upper - unfaded);
        // Between the legs of a hairpin, one leg's fill can stand above the other's cut. They meet halfway.
        let fixed = self.is_within(0.0).select(self.surface, (lower + upper) * 0.5);
        let is_fixed = self.is_within(0.0) | lower.simd_gt(upper);
        if feature.earthworks != FeatureEarthworks::FillOnly {
            heights = heights.min(is_fixed.select(fixed, upper) + f64::from(feature.height_mm));
        }
        if feature.earthworks != FeatureEarthworks::CutOnly {
            heights = heights.max(is_fixed.select(fixed, lower) + f64::from(feature.height_mm));
        }
        heights
    }
}

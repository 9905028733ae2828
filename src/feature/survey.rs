//! What a feature asks of the ground along one row of places.
//!
//! The answer at a place depends on that place and the feature alone, so tiles agree on the posts they share.

use std::ops::Range;

use super::outline::{SLACK_MM, Segment};
use super::{Feature, FeatureEarthworks, PlacedFeature};
use crate::grid::{greater, lesser, round_to_i32};

/// A segment's batter is this much steeper for every millimetre that it is further than the nearest segment.
/// So the nearest rules, as on a real road, and the next takes over without a step.
const FADE: f64 = 2.0;

/// Places are surveyed in groups of this many, which is a whole vector.
const GROUP: usize = 4;

/// Inside a path, the height is that of the segment whose centre line is nearest.
pub(crate) struct Survey<const N: usize> {
    /// Millimetres outside the outline; 0 or less inside it.
    gap: [f64; N],
    /// The batters' bounds on the ground, measured from the feature's height, as if every segment faded from its edge.
    floor: [f64; N],
    ceiling: [f64; N],
    /// The distance to the nearest centre line of those that a place is on, and the height there.
    off_centre: [f64; N],
    surface: [f64; N],
    /// No other place is within the margin.
    reached: Range<usize>,
}

impl<const N: usize> Survey<N> {
    /// Surveys evenly spaced world X `xs` along world Y `y`, in millimetres. Gaps over `margin` are not exact.
    #[inline(always)]
    pub fn new(placed: &PlacedFeature, segments: &[u16], xs: &[f64; N], y: f64, margin: f64) -> Self {
        let outline = &placed.outline;
        let (mut xs, y) = (*xs, y - outline.centre[1]);
        xs.iter_mut().for_each(|x| *x -= outline.centre[0]);
        let far = [f64::MAX; N];
        let (floor, surface) = ([f64::MIN; N], [0.0; N]);
        let mut survey = Self { gap: far, floor, ceiling: far, off_centre: far, surface, reached: N..0 };
        let per_group = 1.0 / (xs[GROUP] - xs[0]);
        let places_between = |(west, east): (f64, f64)| {
            let group = |x: f64| lesser(greater((x - xs[0]) * per_group, -1.0), (N / GROUP) as f64) + 1.0;
            (group(west) as i32 - 1).max(0) as usize * GROUP..(group(east) as i32 as usize * GROUP).min(N)
        };
        for &index in segments {
            let segment = outline.segment(index);
            if let Some(places) = segment.span_between(y, y, margin).map(places_between) {
                survey.reach(&places);
                survey.add_segment(placed, segment, (&xs, y), places);
            }
        }

        let (mut enclosed, mut span) = ([0u64; N], (f64::MAX, f64::MIN));
        for crossing in outline.crossings(y) {
            span = (lesser(span.0, crossing), greater(span.1, crossing));
            enclosed.iter_mut().zip(&xs).for_each(|(enclosed, &x)| *enclosed ^= u64::from(crossing < x));
        }
        let places = places_between(span);
        survey.reach(&places);
        for place in places {
            let x = xs[place];
            let inside = enclosed[place] != 0;
            survey.gap[place] = if inside { 0.0 } else { survey.gap[place] };
            survey.surface[place] =
                if inside { x * outline.tilt[0] + y * outline.tilt[1] } else { survey.surface[place] };
        }
        survey
    }

    #[inline(always)]
    fn reach(&mut self, places: &Range<usize>) {
        if !places.is_empty() {
            self.reached = self.reached.start.min(places.start)..self.reached.end.max(places.end);
        }
    }

    /// The `min` changes nothing, but spares the bounds checks that would keep a loop off vectors.
    #[inline(always)]
    fn reached(&self) -> Range<usize> {
        self.reached.start..self.reached.end.min(N)
    }

    #[inline(always)]
    fn add_segment(
        &mut self,
        placed: &PlacedFeature,
        segment: Segment,
        (xs, y): (&[f64; N], f64),
        places: Range<usize>,
    ) {
        let (feature, [tilt_x, tilt_y]) = (placed.feature(), placed.outline.tilt);
        let [cut, fill] = [feature.cut_slope_mm, feature.fill_slope_mm].map(|rise| f64::from(rise) / 1000.0);
        let (reach, part_along) = (feature.reach_mm() + SLACK_MM, segment.projection());
        let is_tilted = tilt_x != 0.0 || tilt_y != 0.0;
        for place in places {
            let x = xs[place];
            let centre = segment.at(part_along(x, y));
            let (off_x, off_y) = (x - centre.x, y - centre.y);
            let distance = (off_x * off_x + off_y * off_y).sqrt();
            let gap = distance - centre.half_width;
            // The feature's height at the nearest place that is inside its outline.
            let mut height = centre.height;
            if is_tilted {
                let inside = lesser(centre.half_width / greater(distance, SLACK_MM), 1.0);
                height += (centre.x + off_x * inside) * tilt_x + (centre.y + off_y * inside) * tilt_y;
            }
            let in_reach = gap <= reach;
            let nearest_yet = (gap <= SLACK_MM) & (distance < self.off_centre[place]);
            self.gap[place] = lesser(self.gap[place], gap);
            self.floor[place] =
                greater(self.floor[place], if in_reach { height - gap * (fill + FADE) } else { f64::MIN });
            self.ceiling[place] =
                lesser(self.ceiling[place], if in_reach { height + gap * (cut + FADE) } else { f64::MAX });
            self.surface[place] = if nearest_yet { height } else { self.surface[place] };
            self.off_centre[place] = if nearest_yet { distance } else { self.off_centre[place] };
        }
    }

    /// A bit for each place that is within `margin` of the outline.
    #[inline(always)]
    pub fn within(&self, margin: f64) -> u64 {
        self.reached().fold(0, |bits, place| bits | u64::from(self.is_within(place, margin)) << place)
    }

    #[inline(always)]
    fn is_within(&self, place: usize, margin: f64) -> bool {
        self.gap[place] <= margin + SLACK_MM
    }

    /// Brings two rows of heights to the feature and its batters. They stay within `most` of 0.
    #[inline(always)]
    pub fn shape(&self, feature: &Feature, rows: &mut [[i32; N]; 2], most: f64) {
        let whole =
            |height: f64| round_to_i32(lesser(greater(height + f64::from(feature.height_mm), -most), most));
        let (cuts, fills) = (
            feature.earthworks != FeatureEarthworks::FillOnly,
            feature.earthworks != FeatureEarthworks::CutOnly,
        );
        for place in self.reached() {
            let unfaded = FADE * lesser(self.gap[place], feature.reach_mm() + SLACK_MM);
            let (floor, ceiling) = (self.floor[place] + unfaded, self.ceiling[place] - unfaded);
            // Between the legs of a hairpin, one leg's fill can stand above the other's cut. They meet halfway.
            let fixed =
                if self.is_within(place, 0.0) { self.surface[place] } else { (floor + ceiling) / 2.0 };
            let is_fixed = self.is_within(place, 0.0) | (floor > ceiling);
            let (floor, ceiling) = if is_fixed { (fixed, fixed) } else { (floor, ceiling) };
            let (floor, ceiling) =
                (if fills { whole(floor) } else { i32::MIN }, if cuts { whole(ceiling) } else { i32::MAX });
            rows.iter_mut().for_each(|row| row[place] = row[place].min(ceiling).max(floor));
        }
    }
}

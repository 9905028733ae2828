//! How far each position of a row is outside an outline.
//!
//! Classes, and the guards of old records, depend on these distances to the last bit.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, mask64x4};

use super::{GROUP, GROUPS, NO_GROUPS, Positions};
use crate::feature::{FeatureOutline, SLACK_MM};
use crate::support::simd::{fast_max, fast_min};

#[inline(always)]
pub(super) fn is_within<S: Simd>(gap: f64x4<S>, margin: f64) -> mask64x4<S> {
    gap.simd_le(margin + SLACK_MM)
}

impl Positions {
    /// Gives `take` each group that may have a position within `margin` of the outline, with the millimetres that each
    /// is outside it: 0 or less inside. Gaps over `margin` are not exact.
    #[inline(always)]
    pub(super) fn measure_row<S: Simd>(
        &self,
        simd: S,
        (outline, segments): (&FeatureOutline, &[u16]),
        row: usize,
        margin: f64,
        mut take: impl FnMut(usize, f64x4<S>),
    ) {
        if !outline.may_reach_row(self.y(row), margin) {
            return;
        }
        let y = self.y(row) - outline.centre[1];
        let (mut gaps, mut reached) = ([f64x4::splat(simd, f64::MAX); GROUPS], NO_GROUPS);
        let mut reach = |span: (f64, f64)| {
            let groups = self.groups_between(outline, span);
            if !groups.is_empty() {
                reached = reached.start.min(groups.start)..reached.end.max(groups.end);
            }
            groups
        };
        for &index in segments {
            let segment = outline.segment(index);
            for group in segment.span_between(y, y, margin).map_or(0..0, &mut reach) {
                let (x, y) = (self.xs_from(simd, outline, group), f64x4::splat(simd, y));
                let centre = segment.nearest_to([x, y]);
                let (off_x, off_y) = (x - centre.x, y - centre.y);
                gaps[group] = gaps[group].min((off_x * off_x + off_y * off_y).sqrt() - centre.half_width);
            }
        }

        // A bit for each position. Those that have an odd number of edges to their west are inside.
        let (mut enclosed, mut span) = (0u64, (f64::MAX, f64::MIN));
        let [west, east] = [self.xs[0][0], self.xs[GROUPS - 1][GROUP - 1]].map(|x| x - outline.centre[0]);
        for crossing in outline.crossings(y) {
            span = (fast_min(span.0, crossing), fast_max(span.1, crossing));
            if crossing < west {
                enclosed = !enclosed;
            } else if crossing < east {
                for group in 0..GROUPS {
                    let is_past = self.xs_from(simd, outline, group).simd_gt(crossing);
                    enclosed ^= is_past.to_bitmask() << (GROUP * group);
                }
            }
        }
        reach(span);
        for group in reached {
            let inside = mask64x4::from_bitmask(simd, enclosed >> (GROUP * group));
            take(group, inside.select(f64x4::splat(simd, 0.0), gaps[group]));
        }
    }
}

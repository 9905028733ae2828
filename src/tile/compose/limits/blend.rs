//! Where posts are beside a path, a polygon or a disc, and a path's height at them.
//!
//! The nearest point of the centre line jumps across the inside of a bend, and stands still round the outside. So a
//! post takes a weighted mean of the stations (distances along the path) that the segments near it give, and has the
//! path's height at that station. Segments in a straight line all give the same one, so straight grades are exact.
//!
//! The far side of a hairpin is another leg, with a mean and a batter of its own, as if it were another feature.
//!
//! Every weight is exactly 0 for a segment further than `Margins::blend`. Tiles list different segments beyond that,
//! and still agree on the posts that they share.

use std::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::line::Line;
use crate::feature::{BEND_HALF_WIDTHS, FeatureOutline, Margins, SLACK_MM};
use crate::tile::compose::batter::{Beside, FAR_MM};

/// A segment goes from one leg to another between the cosines of these turns: 150 and 165 degrees.
const TURN_TO_ANOTHER_LEG: [f64; 2] = [-0.866, -0.966];
/// It does so too between these differences in station, in multiples of its distance from the post.
const STATIONS_TO_ANOTHER_LEG: [f64; 2] = [8.0, 12.0];
/// Across the inside of a sharp bend, a mean station is far from both feet, and would carry a crest at the corner out
/// as a ridge. So between these differences in station, in the same unit, a segment comes to give its height instead.
const STATIONS_TO_INSIDE: [f64; 2] = [0.5, 1.5];
/// Bounds the work for a path that is drawn over itself again and again.
const MAX_LEGS: usize = 4;
/// A segment of no length has no direction, so it counts only where it is alone. A power of two, to divide out exactly.
const POINT_WEIGHT: f64 = 1.0 / (1 << 30) as f64;

/// A segment near a group of posts.
pub(super) struct Candidate<S: Simd> {
    line: usize,
    gap: f64x4<S>,
    /// The gap, but with every centre line at minus the path's max half-width, however wide it is there.
    rank: f64x4<S>,
    /// The rank, or `FAR_MM` once a leg has taken the segment.
    untaken: f64x4<S>,
    station: f64x4<S>,
    /// The slope of the feature's tilt, away from the segment.
    tilt: f64x4<S>,
}

/// The segment of a leg that is nearest to each post.
#[derive(Clone, Copy)]
struct Anchor<S: Simd> {
    gap: f64x4<S>,
    rank: f64x4<S>,
    station: f64x4<S>,
    foot: f64x4<S>,
    direction: [f64x4<S>; 2],
}

/// An outline as one tile sees it.
pub(super) struct Blend<'a> {
    outline: &'a FeatureOutline,
    margins: Margins,
    pub lines: Vec<Line>,
    /// Whether the lines join up and turn so little that no post can see two legs in them.
    is_one_leg: bool,
}

/// 1 up to `from`, and 0 from `to` on.
#[inline(always)]
fn fade<S: Simd>(value: f64x4<S>, [from, to]: [f64; 2]) -> f64x4<S> {
    ((value - to) * (1.0 / (from - to))).max(0.0).min(1.0)
}

#[inline(always)]
fn inverse<S: Simd>(value: f64x4<S>) -> f64x4<S> {
    f64x4::splat(value.simd, 1.0) / value
}

/// Exactly 1 for what is no `further` than the nearest, falling smoothly to exactly 0 at `width` further.
#[inline(always)]
fn weight<S: Simd>(further: f64x4<S>, width: f64x4<S>, per_width: f64x4<S>) -> f64x4<S> {
    let left = -(further.max(0.0) * per_width) + 1.0;
    further.simd_lt(width).select(left * left, f64x4::splat(further.simd, 0.0))
}

impl<'a> Blend<'a> {
    pub fn new(outline: &'a FeatureOutline, segments: &[u16], margins: Margins) -> Self {
        let lines: Vec<_> = segments.iter().map(|&index| Line::new(outline, index)).collect();
        let is_one_leg = segments.windows(2).all(|pair| pair[0] + 1 == pair[1])
            && lines.iter().all(|line| {
                let ([x, y], middle) = (line.direction, lines[lines.len() / 2].direction);
                x * middle[0] + y * middle[1] > FRAC_1_SQRT_2
            });
        Self { outline, margins, lines, is_one_leg }
    }

    /// The surface's height without tilt, for positions from the centre, given those of `lines` that may be near.
    /// `take_leg` gets each leg's place, nearest first. Positions that `need_height` may be any distance away.
    #[inline(always)]
    pub fn evaluate<S: Simd>(
        &self,
        (x, y): (f64x4<S>, f64),
        lines: impl Iterator<Item = usize>,
        need_height: bool,
        candidates: &mut Vec<Candidate<S>>,
        mut take_leg: impl FnMut(usize, Beside<S>),
    ) -> f64x4<S> {
        let (outline, margins, zero) = (self.outline, &self.margins, f64x4::splat(x.simd, 0.0));
        let (gap, level) = (self.measure((x, y), lines, candidates), zero + outline.ends[0].height);
        if !need_height && !gap.simd_lt(margins.effect).any_true() {
            return level;
        }
        if candidates.is_empty() {
            take_leg(0, Beside { gap, run: (gap - margins.verge).max(0.0), start: level });
            return level;
        }
        let beside = {
            #[inline(always)]
            |gap: f64x4<S>, [height, tilt]: [f64x4<S>; 2]| {
                let run = (gap - margins.verge).max(0.0);
                Beside { gap, run, start: height + (x * outline.tilt[0] + y * outline.tilt[1]) - tilt * run }
            }
        };
        if let [only] = &candidates[..] {
            let height = self.height_at(only.station, candidates);
            take_leg(0, beside(gap, [height, only.tilt]));
            return height;
        }
        let (mut surface, mut nearest, mut total) = (level, zero, zero + 1.0);
        for leg in 0..MAX_LEGS {
            let anchor = self.anchor(x.simd, candidates);
            if leg > 0 && !anchor.rank.simd_lt(margins.effect).any_true() {
                break;
            }
            let [height, tilt] = self.mean_around(anchor, candidates);
            take_leg(leg, beside(anchor.gap, [height, tilt]));
            if leg == 0 {
                (surface, nearest) = (height, anchor.rank);
            } else {
                // Legs mix only where their outlines overlap.
                let width = (-nearest).min((nearest + outline.widest) * 0.5).max(SLACK_MM);
                let share = weight(anchor.rank - nearest, width, inverse(width));
                total += share;
                surface += (height - surface) * share / total;
            }
            if self.is_one_leg {
                break;
            }
        }
        surface
    }

    /// The least gap. Lists the lines as `candidates`, unless the surface has one height all over.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        (x, y): (f64x4<S>, f64),
        lines: impl Iterator<Item = usize>,
        candidates: &mut Vec<Candidate<S>>,
    ) -> f64x4<S> {
        let (outline, is_tilted) = (self.outline, self.outline.tilt != [0.0; 2]);
        let mut least = f64x4::splat(x.simd, FAR_MM);
        candidates.clear();
        for index in lines {
            let line = &self.lines[index];
            let foot = line.foot_of(x, y);
            let gap = foot.distance - foot.half_width;
            least = least.min(gap);
            if outline.is_level && !is_tilted {
                continue;
            }
            let (mut rank, mut tilt) = (gap, f64x4::splat(x.simd, 0.0));
            if outline.is_tapered {
                // Beside a sharp taper, a post of an overlapping triangle can have any gap. It must stay in the blend.
                let cap =
                    (foot.distance - line.segment.radius(-4.0 * SLACK_MM)).max(self.margins.blend - 1.0);
                rank =
                    gap.min(cap).max(0.0) + (foot.distance / foot.half_width - 1.0).min(0.0) * outline.widest;
            }
            if is_tilted {
                let [x, y] = foot.offset;
                tilt = (x * outline.tilt[0] + y * outline.tilt[1]) / foot.distance.max(SLACK_MM);
            }
            candidates.push(Candidate { line: index, gap, rank, untaken: rank, station: foot.station, tilt });
        }
        least
    }

    /// The nearest segment that no leg has taken. Where there is none, its gap and rank are `FAR_MM`.
    #[inline(always)]
    fn anchor<S: Simd>(&self, simd: S, candidates: &[Candidate<S>]) -> Anchor<S> {
        let (zero, far) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, FAR_MM));
        let mut best = Anchor { gap: far, rank: far, station: zero, foot: zero, direction: [zero; 2] };
        for candidate in candidates {
            let (line, is_nearer) = (&self.lines[candidate.line], candidate.untaken.simd_lt(best.rank));
            if is_nearer.any_true() {
                best = Anchor {
                    gap: is_nearer.select(candidate.gap, best.gap),
                    rank: candidate.untaken.min(best.rank),
                    station: is_nearer.select(candidate.station, best.station),
                    foot: is_nearer.select(line.clamp(candidate.station), best.foot),
                    direction: [
                        is_nearer.select(f64x4::splat(simd, line.direction[0]), best.direction[0]),
                        is_nearer.select(f64x4::splat(simd, line.direction[1]), best.direction[1]),
                    ],
                };
            }
        }
        best
    }

    /// The height of the anchor's leg, and its mean `Candidate::tilt`. Marks the leg's segments as taken.
    #[inline(always)]
    fn mean_around<S: Simd>(&self, anchor: Anchor<S>, candidates: &mut [Candidate<S>]) -> [f64x4<S>; 2] {
        let (outline, zero) = (self.outline, f64x4::splat(anchor.rank.simd, 0.0));
        let off_centre = (anchor.rank + outline.widest).max(SLACK_MM);
        // None on the centre line, which so has the path's own heights.
        let width = off_centre + (off_centre * 2.0).min(BEND_HALF_WIDTHS * outline.widest);
        let width = width.min(-anchor.rank + self.margins.blend).max(SLACK_MM);
        let (per_width, per_off_centre) = (inverse(width), inverse(off_centre));
        let [mut by_station, mut shift, mut by_height, mut heights, mut tilt] = [zero; 5];
        for candidate in candidates.iter_mut() {
            let (line, further) = (&self.lines[candidate.line], candidate.rank - anchor.rank);
            if self.is_one_leg && !further.simd_lt(width).any_true() {
                continue;
            }
            let apart = self.the_short_way(candidate.station - anchor.station);
            let mut share = weight(further, width, per_width);
            if line.direction == [0.0; 2] {
                share *= POINT_WEIGHT;
            }
            if !self.is_one_leg {
                let turn = anchor.direction[0] * line.direction[0] + anchor.direction[1] * line.direction[1];
                let stations = apart.abs() / (candidate.rank + outline.widest).max(off_centre);
                let on_leg = fade(turn, TURN_TO_ANOTHER_LEG) * fade(stations, STATIONS_TO_ANOTHER_LEG);
                candidate.untaken = on_leg.simd_lt(1.0).select(candidate.untaken, zero + FAR_MM);
                share *= on_leg;
            }
            // Inside a bend, stations come in the order of their feet. Outside, they come in reverse.
            let feet_apart = self.the_short_way(line.clamp(candidate.station) - anchor.foot);
            let inside = apart.min(feet_apart).max(-apart.max(feet_apart));
            let station_share = share * fade(inside * per_off_centre, STATIONS_TO_INSIDE);
            by_station += station_share;
            shift += station_share * apart;
            by_height += share - station_share;
            heights += (share - station_share) * line.height_at(candidate.station);
            tilt += share * candidate.tilt;
        }
        // The sum is 0 only for a post that has no anchor.
        let by_station = by_station.max(POINT_WEIGHT);
        let height = self.height_at(anchor.station + shift / by_station, candidates);
        let per_total = inverse(by_station + by_height);
        [height + (heights - height * by_height) * per_total, tilt * per_total]
    }

    /// A difference in station, which on a closed outline may go through the start.
    #[inline(always)]
    fn the_short_way<S: Simd>(&self, apart: f64x4<S>) -> f64x4<S> {
        let Some(lap) = self.outline.lap else { return apart };
        apart.simd_gt(0.5 * lap).select(apart - lap, apart.simd_lt(-0.5 * lap).select(apart + lap, apart))
    }

    /// The centre line's height at each station. It is nearly always on one of the `likely` segments.
    #[inline(always)]
    fn height_at<S: Simd>(&self, mut station: f64x4<S>, likely: &[Candidate<S>]) -> f64x4<S> {
        let (outline, last) = (self.outline, self.outline.ends.len() - 1);
        let mut height = f64x4::splat(station.simd, outline.ends[last].height);
        if outline.is_level {
            return height;
        }
        if let Some(lap) = outline.lap {
            station = self.the_short_way(station - 0.5 * lap) + 0.5 * lap;
        }
        let station = station.max(0.0);
        let mut look_on = {
            #[inline(always)]
            |line: &Line| {
                let is_on = station.simd_ge(line.stations[0]) & station.simd_lt(line.stations[1]);
                height = is_on.select(line.height_at(station), height);
                is_on.to_bitmask()
            }
        };
        let mut unknown = station.simd_lt(outline.stations[last]).to_bitmask();
        for candidate in likely {
            if unknown == 0 {
                break;
            }
            unknown &= !look_on(&self.lines[candidate.line]);
        }
        while unknown != 0 {
            let wanted = station.to_array()[unknown.trailing_zeros() as usize];
            let index = outline.stations.partition_point(|&start| start <= wanted) - 1;
            unknown &= !look_on(&Line::new(outline, index as u16));
        }
        height
    }
}

//! The bounds that batters put on a row of posts, and what holds where they disagree.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, mask64x4};

use super::positions::GROUPS;
use crate::feature::{Feature, FeatureEarthworks, SLACK_MM};

/// Further than any height or distance, yet safe to multiply.
pub(super) const FAR_MM: f64 = 1e30;

/// The part of its steepening in which a batter gains most of its first extra metre a metre.
const KNEE: f64 = 0.25;
/// The part at the very end, in which it turns vertical.
const TAIL: f64 = 0.05;

/// Where a group of posts is beside a feature, in millimetres.
#[derive(Clone, Copy)]
pub(super) struct Beside<S: Simd> {
    /// The distance from the outline.
    pub gap: f64x4<S>,
    /// The distance from where the batter starts.
    pub run: f64x4<S>,
    /// The height at which it starts, from the feature's own.
    pub start: f64x4<S>,
}

/// How much further than its slope a batter has gone after `run`, with `left` to go.
///
/// That is nothing in the first half, and grows without bound toward the end. So it meets any ground without knowing it.
#[inline(always)]
fn steepening<S: Simd>(run: f64x4<S>, left: f64x4<S>) -> f64x4<S> {
    let (past_half, room) = (((run - left) * 0.5).max(0.0), left.max(SLACK_MM));
    let mut extra = past_half;
    if past_half.simd_gt(0.0).any_true() {
        let half = past_half + room;
        extra = past_half * past_half * (room + half * TAIL) / (room * (past_half + half * KNEE));
    }
    left.simd_gt(0.0).select(extra, f64x4::splat(run.simd, FAR_MM))
}

/// One feature's batters over one group of posts.
struct Batter<S: Simd> {
    min: f64x4<S>,
    max: f64x4<S>,
    run: f64x4<S>,
    group: usize,
    /// The feature's place in the tile's list.
    owner: usize,
}

/// The runs to the two nearest outlines whose ground other features' batters must meet, and the owner of the nearest.
#[derive(Clone, Copy)]
struct Spared<S: Simd> {
    nearest: f64x4<S>,
    next: f64x4<S>,
    owner: f64x4<S>,
}

/// The batters over one row of posts. The order in which they are added does not matter.
pub(super) struct Batters<S: Simd> {
    simd: S,
    batters: Vec<Batter<S>>,
    spared: [Option<Spared<S>>; GROUPS],
    /// How near to spared ground a batter starts to give way.
    clearance: f64,
}

impl<S: Simd> Batters<S> {
    #[inline(always)]
    pub fn new(simd: S, clearance: f64) -> Self {
        Self { simd, batters: Vec::with_capacity(2 * GROUPS), spared: [None; GROUPS], clearance }
    }

    #[inline(always)]
    pub fn add(&mut self, (owner, feature): (usize, &Feature), group: usize, beside: Beside<S>) {
        let Beside { gap, run, start } = beside;
        let left = -gap + feature.reach_mm();
        if !left.simd_gt(0.0).any_true() {
            return;
        }
        let (start, extra) = (start + f64::from(feature.height_mm), steepening(run, left));
        let (mut min, mut max) = (f64x4::splat(self.simd, -FAR_MM), f64x4::splat(self.simd, FAR_MM));
        if feature.earthworks != FeatureEarthworks::CutOnly {
            min = start - (run * (f64::from(feature.fill_slope_mm) * 0.001) + extra);
        }
        if feature.earthworks != FeatureEarthworks::FillOnly {
            max = start + (run * (f64::from(feature.cut_slope_mm) * 0.001) + extra);
        }
        self.batters.push(Batter { min, max, run, group, owner });
    }

    /// Makes the other features' batters meet the ground before they have gone `run` further.
    #[inline(always)]
    pub fn spare(&mut self, owner: usize, group: usize, run: f64x4<S>) {
        let (far, owner) = (f64x4::splat(self.simd, FAR_MM), f64x4::splat(self.simd, owner as f64));
        let spared = self.spared[group].get_or_insert(Spared { nearest: far, next: far, owner });
        *spared = Spared {
            nearest: spared.nearest.min(run),
            next: spared.next.min(spared.nearest.max(run)),
            owner: run.simd_lt(spared.nearest).select(owner, spared.owner),
        };
    }

    /// The min and max of each group. Leaves no batters, ready for the next row.
    #[inline(always)]
    pub fn take_bounds(&mut self) -> [[f64x4<S>; 2]; GROUPS] {
        let mut bounds = [[f64x4::splat(self.simd, -FAR_MM), f64x4::splat(self.simd, FAR_MM)]; GROUPS];
        let mut disagree = mask64x4::from_bitmask(self.simd, 0);
        for batter in &mut self.batters {
            if let Some(spared) = &self.spared[batter.group] {
                let left = spared.owner.simd_eq(batter.owner as f64).select(spared.next, spared.nearest);
                // Never quite none left, so that where two verges overlap both stay level.
                let extra = steepening(batter.run.min(self.clearance), left.max(SLACK_MM));
                (batter.min, batter.max) = (batter.min - extra, batter.max + extra);
            }
            let [min, max] = &mut bounds[batter.group];
            (*min, *max) = (min.max(batter.min), max.min(batter.max));
            disagree |= min.simd_gt(*max);
        }
        if disagree.any_true() {
            self.settle(&mut bounds);
        }
        self.batters.clear();
        self.spared = [None; GROUPS];
        bounds
    }

    /// Where one fill stands above another's cut, takes a mean of the bounds that are broken. The nearer a feature is,
    /// the more it counts, so the ground ramps from one edge to the other.
    #[inline(always)]
    fn settle(&self, bounds: &mut [[f64x4<S>; 2]; GROUPS]) {
        let mut sums = [[f64x4::splat(self.simd, 0.0); 2]; GROUPS];
        for batter in &self.batters {
            let ([min, max], [heights, weights]) = (bounds[batter.group], &mut sums[batter.group]);
            if min.simd_gt(max).any_true() {
                let nearness = f64x4::splat(self.simd, 1.0) / (batter.run + SLACK_MM);
                let (over, under) = ((batter.min - max).max(0.0), (min - batter.max).max(0.0));
                *heights += (over * batter.min + under * batter.max) * nearness;
                *weights += (over + under) * nearness;
            }
        }
        for ([min, max], [heights, weights]) in bounds.iter_mut().zip(sums) {
            let disagree = min.simd_gt(*max);
            if disagree.any_true() {
                let mean = heights / disagree.select(weights, f64x4::splat(self.simd, 1.0));
                (*min, *max) = (disagree.select(mean, *min), disagree.select(mean, *max));
            }
        }
    }
}

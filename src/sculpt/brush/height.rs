//! The kernels that move posts straight from their weights.

use fearless_simd::prelude::*;

use super::halo::Halo;
use crate::command::FlattenDirection;
use crate::tile::lanes::{Lanes, Plane, TileRegion, for_lanes, round};
use crate::tile::layout::SIDE;
use crate::tile::{Heights, Posts};

/// One tile's part of a step.
pub(super) struct Pass<'a, W = Plane<f32>> {
    pub old: &'a Posts,
    pub new: &'a mut Heights,
    pub region: &'a TileRegion,
    pub weights: &'a W,
}

/// Where a kernel gets each post's weight.
pub(super) trait WeightSource {
    fn at<S: Simd>(&self, lanes: Lanes<S>) -> S::f32s;

    #[inline(always)]
    fn non_negative<S: Simd>(&self, lanes: Lanes<S>) -> S::f32s {
        self.at(lanes).max(0.0)
    }
}

impl WeightSource for Plane<f32> {
    #[inline(always)]
    fn at<S: Simd>(&self, lanes: Lanes<S>) -> S::f32s {
        lanes.load(self)
    }
}

/// How far down and how far up one step may move a post.
#[derive(Clone, Copy)]
pub(super) struct MaxDelta {
    down: f32,
    pub up: f32,
}

impl MaxDelta {
    pub const ANY: Self = Self { down: f32::MIN, up: f32::MAX };

    pub fn up_to(millimetres: u32) -> Self {
        // Beyond this an `f32` could round up, past the limit.
        let limit_mm = millimetres.min(1 << f32::MANTISSA_DIGITS) as f32;
        Self { down: -limit_mm, up: limit_mm }
    }

    pub fn only(self, direction: FlattenDirection) -> Self {
        match direction {
            FlattenDirection::RaiseOnly => Self { down: 0.0, ..self },
            FlattenDirection::LowerOnly => Self { up: 0.0, ..self },
            _ => self,
        }
    }
}

impl<'a, W: WeightSource> Pass<'a, W> {
    #[inline(always)]
    pub fn weighted_by<V>(self, weights: &'a V) -> Pass<'a, V> {
        Pass { old: self.old, new: self.new, region: self.region, weights }
    }

    /// Adds `rise` times its weight to each post.
    #[inline(always)]
    pub fn add<S: Simd>(self, simd: S, mut rise: impl FnMut(Lanes<S>) -> S::f32s) {
        self.new.derive(
            simd,
            self.old,
            self.region,
            #[inline(always)]
            |lanes, old| old + round::<S>(self.weights.at(lanes) * rise(lanes)),
        );
    }

    /// Closes each post's `gap` to its goal, clamped to `max_delta`, times its weight. A negative weight does nothing.
    #[inline(always)]
    pub fn approach<S: Simd>(
        self,
        simd: S,
        max_delta: MaxDelta,
        mut gap: impl FnMut(Lanes<S>, S::i32s) -> S::f32s,
    ) {
        self.new.derive(
            simd,
            self.old,
            self.region,
            #[inline(always)]
            |lanes, old| {
                let weight = self.weights.non_negative(lanes);
                old + round::<S>(weight * gap(lanes, old).max(max_delta.down).min(max_delta.up))
            },
        );
    }
}

#[inline(always)]
pub(super) fn raise<S: Simd>(simd: S, pass: Pass<'_, impl WeightSource>, strength: f32) {
    pass.add(
        simd,
        #[inline(always)]
        |_| S::f32s::splat(simd, strength),
    );
}

#[inline(always)]
pub(super) fn flatten<S: Simd>(simd: S, pass: Pass<'_>, target: i32, max_delta: MaxDelta) {
    pass.approach(
        simd,
        max_delta,
        #[inline(always)]
        |_, old| (S::i32s::splat(simd, target) - old).to_float(),
    );
}

/// Approaches `shape` times `height`, measured up from `footing`.
#[inline(always)]
pub(super) fn stamp<S: Simd>(
    simd: S,
    pass: Pass<'_>,
    shape: &Plane<f32>,
    footing: i32,
    height: f32,
    max_delta: MaxDelta,
) {
    pass.approach(
        simd,
        max_delta,
        #[inline(always)]
        |lanes, old| (round::<S>(lanes.load::<S::f32s>(shape) * height) + footing - old).to_float(),
    );
}

/// Approaches the 1-2-1 binomial blur of the 3 x 3 posts around, which damps every ripple and flips none.
#[inline(always)]
pub(super) fn smooth<S: Simd>(
    simd: S,
    pass: Pass<'_, impl WeightSource>,
    halo: Halo<'_>,
    gaps: &mut Plane<f32>,
    max_delta: MaxDelta,
) {
    const NARROWEST: usize = 4;
    let along = {
        #[inline(always)]
        |lanes: Lanes<S>, across: isize| {
            let [before, here, after] = halo.three(lanes, across);
            (before + after) + (here + here)
        }
    };
    // Each row is summed once, and kept for the two that follow.
    let mut kept = [[S::i32s::splat(simd, 0); 2]; SIDE / NARROWEST];
    for (kept, lanes) in kept.iter_mut().zip(Lanes::of_row(simd, pass.region.row_range().start.min(SIDE))) {
        *kept = [along(lanes, -1), along(lanes, 0)];
    }
    // A pass of its own, because a CPU overlaps two short chains of arithmetic better than one long one.
    for_lanes!(simd, pass.region, |lanes| {
        let next = along(lanes, 1);
        let [last, own] = if lanes.row.is_some() {
            let kept = &mut kept[lanes.first / S::i32s::LEN];
            std::mem::replace(kept, [kept[1], next])
        } else {
            [along(lanes, -1), along(lanes, 0)]
        };
        let sixteenths = last + own + own - (lanes.posts(pass.old) << 4) + next;
        lanes.store(gaps, sixteenths.to_float::<S::f32s>() * (1.0 / 16.0));
    });
    close_gaps(simd, pass, gaps, max_delta);
}

#[inline(always)]
pub(super) fn close_gaps<S: Simd>(
    simd: S,
    pass: Pass<'_, impl WeightSource>,
    gaps: &Plane<f32>,
    max_delta: MaxDelta,
) {
    pass.approach(
        simd,
        max_delta,
        #[inline(always)]
        |lanes, _| lanes.load(gaps),
    );
}

#[inline(always)]
pub(super) fn roughen<S: Simd>(simd: S, pass: Pass<'_>, pattern: &Plane<f32>, strength: f32) {
    pass.add(
        simd,
        #[inline(always)]
        |lanes| lanes.load::<S::f32s>(pattern).max(-1.0).min(1.0) * strength,
    );
}

/// Approaches the nearest of the terraces that lie `rise` apart from `datum`.
#[inline(always)]
pub(super) fn terrace<S: Simd>(simd: S, pass: Pass<'_>, datum: i32, rise: f32, max_delta: MaxDelta) {
    let per_rise = 1.0 / rise;
    pass.approach(
        simd,
        max_delta,
        #[inline(always)]
        |_, old| {
            let steps = (old - datum).to_float::<S::f32s>() * per_rise;
            let to_nearest = steps.round_ties_even() - steps;
            // The pull fades to nothing halfway between two terraces, so that a riser is a slope, not a stair of cells.
            let squared = to_nearest * to_nearest;
            to_nearest * rise * (squared * squared * -16.0 + 1.0)
        },
    );
}

#[inline(always)]
pub(super) fn restore<S: Simd>(simd: S, pass: Pass<'_>, base: &Posts, max_delta: MaxDelta) {
    pass.approach(
        simd,
        max_delta,
        #[inline(always)]
        |lanes, old| (lanes.posts(base) - old).to_float(),
    );
}

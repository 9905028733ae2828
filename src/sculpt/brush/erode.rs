//! The Erode brush, thermal erosion: earth slides between neighbours wherever the slope exceeds the talus angle.
//!
//! Both posts of a pair work out the same flow with opposite signs, so no earth is made or lost.

use fearless_simd::prelude::*;

use super::halo::Halo;
use super::height::Pass;
use crate::command::SculptCommand;
use crate::grid::{QUARTER_TURN, TerrainGrid, cos_sin};
use crate::ground::DEFAULT_REPOSE;
use crate::tile::lanes::{Plane, TileRegion};
use crate::tile::{MAX_HEIGHT_MM, Posts};

/// Flows are counted in sixteenths. A side neighbour gets two and a corner one gets one, which keeps a heap round.
const PER_PAIR_SHIFT: u32 = 4;

/// The talus threshold: the max stable drop to a side neighbour and to a corner one, divided by 16.
#[derive(Clone, Copy)]
pub(super) struct Talus([i32; 2]);

impl Talus {
    pub fn new(command: &SculptCommand, grid: &TerrainGrid) -> Self {
        let (cos, sin) =
            cos_sin(if command.repose == 0 { DEFAULT_REPOSE } else { command.repose.min(QUARTER_TURN - 1) });
        let drop = sin / cos * f64::from(grid.spacing_mm);
        Self(
            [drop, drop * std::f64::consts::SQRT_2]
                .map(|drop| (drop as i32).min(2 * MAX_HEIGHT_MM) >> PER_PAIR_SHIFT),
        )
    }
}

/// Writes how far each post may move in this step. It is 0 outside `region`.
#[inline(always)]
pub(super) fn allowance<S: Simd>(
    simd: S,
    region: &TileRegion,
    weights: &Plane<f32>,
    limit_mm: f32,
    out: &mut Posts,
) {
    if *region != TileRegion::FULL {
        out.fill(0);
    }
    region.for_each(
        simd,
        #[inline(always)]
        |lanes| lanes.store_posts(out, (lanes.load::<S::f32s>(weights).max(0.0) * limit_mm).to_int()),
    );
}

/// Turns allowances into the sixteenths that `slump` reads.
#[inline(always)]
pub(super) fn share_between_pairs<S: Simd>(_: S, allowances: &mut Posts) {
    allowances.iter_mut().for_each(|allowed| *allowed >>= PER_PAIR_SHIFT);
}

#[inline(always)]
pub(super) fn slump<S: Simd>(simd: S, pass: Pass<'_>, [heights, allowances]: [Halo<'_>; 2], talus: Talus) {
    pass.new.derive(
        simd,
        pass.old,
        pass.region,
        #[inline(always)]
        |lanes, old| {
            let (here, allowed) = (old >> PER_PAIR_SHIFT, allowances.three(lanes, 0)[1]);
            let flow_from = {
                #[inline(always)]
                |height: S::i32s, theirs: S::i32s, talus_drop: i32| {
                    let (height, allowed) = (height >> PER_PAIR_SHIFT, allowed.min(theirs));
                    (height - height.max(here - talus_drop).min(here + talus_drop)).min(allowed).max(-allowed)
                }
            };
            let flows_of_line = {
                #[inline(always)]
                |across: isize| {
                    let (heights, allowances) =
                        (heights.three(lanes, across), allowances.three(lanes, across));
                    let to_ends = talus.0[usize::from(across != 0)];
                    let ends = flow_from(heights[0], allowances[0], to_ends)
                        + flow_from(heights[2], allowances[2], to_ends);
                    (ends, flow_from(heights[1], allowances[1], talus.0[0]))
                }
            };
            let ((south_corners, south), (beside, _), (north_corners, north)) =
                (flows_of_line(-1), flows_of_line(0), flows_of_line(1));
            old + ((south + beside + north) << 1) + south_corners + north_corners
        },
    );
}

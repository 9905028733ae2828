//! The Erode brush: earth slides between neighbouring posts wherever the slope is too steep.
//!
//! Both posts of a pair work out the same flow with opposite signs, so no earth is made or lost.

use fearless_simd::prelude::*;

use super::height::Pass;
use super::window::Window;
use crate::command::SculptCommand;
use crate::grid::{TerrainGrid, cos_sin};
use crate::ground::lanes::{Patch, Plane};
use crate::ground::{MAX_HEIGHT_MM, Posts};

/// Flows are counted in sixteenths. A side neighbour gets two and a corner one gets one, which keeps a heap round.
const PER_PAIR_SHIFT: u32 = 4;
/// 35 degrees: loose earth.
const DEFAULT_REPOSE: u16 = 6372;
const QUARTER_TURN: u16 = 1 << 14;

/// The drop that stands to a side neighbour and to a corner one, in sixteenths.
#[derive(Clone, Copy)]
pub(super) struct Repose([i32; 2]);

impl Repose {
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

/// Writes how far each post may move in this step. It is 0 outside `patch`.
#[inline(always)]
pub(super) fn allowance<S: Simd>(simd: S, patch: &Patch, weights: &Plane<f32>, most: f32, out: &mut Posts) {
    out.fill(0);
    patch.for_each(
        simd,
        #[inline(always)]
        |lanes| lanes.store_posts(out, (lanes.load::<S::f32s>(weights).max(0.0) * most).to_int()),
    );
}

#[inline(always)]
pub(super) fn slump<S: Simd>(simd: S, pass: Pass<'_>, heights: &Window, allowances: &Window, repose: Repose) {
    const NEIGHBOURS: [(isize, isize); 8] =
        [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];
    pass.new.derive(
        simd,
        pass.old,
        pass.patch,
        #[inline(always)]
        |lanes, old| {
            let (heights, allowances) = (heights.around(lanes), allowances.around(lanes));
            let (here, allowed) = (heights.at(0, 0), allowances.at(0, 0));
            let mut flows = [S::i32s::splat(simd, 0); 2];
            for (index, (along, across)) in NEIGHBOURS.into_iter().enumerate() {
                let (rise, stands) = (heights.at(along, across) - here, repose.0[index / 4]);
                let allowed = allowed.min(allowances.at(along, across));
                flows[index / 4] += (rise - rise.max(-stands).min(stands)).min(allowed).max(-allowed);
            }
            old + flows[0] + flows[0] + flows[1]
        },
    );
}

/// Turns a window of heights or allowances into the sixteenths that `slump` reads.
#[inline(always)]
pub(super) fn per_pair(value: i32) -> i32 {
    value >> PER_PAIR_SHIFT
}

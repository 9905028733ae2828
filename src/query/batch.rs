//! Many answers in one call. Each is, bit for bit, what the single question gives.

use std::hint::select_unpredictable as pick;

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;

use super::triangle::CellPoint;
use super::{GroundHit, GroundPaint, GroundRay, GroundSample, Snapshot};
use crate::grid::{TileXY, WorldXY};
use crate::support::abi_types::Bool;
use crate::support::simd::vectorized;

/// Positions are answered this many at a time.
const RUN: usize = 64;

/// Each method answers as many questions as both of its slices have room for.
impl Snapshot {
    /// The height at each position in metres, or NaN where there is none.
    pub fn heights_at(&self, positions: &[WorldXY], out: &mut [f64]) {
        vectorized!(heights_in_runs(self, positions, out));
    }

    /// [`Self::sample_at`] for each position.
    pub fn samples_at(&self, positions: &[WorldXY], out: &mut [GroundSample]) {
        in_runs(
            positions,
            out,
            |position| self.find_sample(position),
            |found| found.sample(self.ground.frame()),
        );
    }

    /// The paint at each position, or no weight at all off the map.
    pub fn paints_at(&self, positions: &[WorldXY], out: &mut [GroundPaint]) {
        in_runs(positions, out, |position| self.find_paint(position), |found| found.paint());
    }

    /// Casts each ray, and says whether it hit. A miss leaves its entry in `out` as it was.
    pub fn raycasts(&self, rays: &[GroundRay], out: &mut [GroundHit], out_hit: &mut [Bool]) {
        for ((ray, out), out_hit) in rays.iter().zip(out).zip(out_hit) {
            let hit = self.raycast(ray);
            *out_hit = hit.is_some().into();
            if let Some(hit) = hit {
                *out = hit;
            }
        }
    }
}

/// Finds a run of values before it works on any, so that their cache misses overlap.
#[inline(always)]
fn in_runs<Found: Copy, Answer: Default>(
    positions: &[WorldXY],
    out: &mut [Answer],
    find: impl Fn(WorldXY) -> Option<Found>,
    answer: impl Fn(&Found) -> Answer,
) {
    for (positions, out) in positions.chunks(RUN).zip(out.chunks_mut(RUN)) {
        let found: ArrayVec<_, RUN> = positions.iter().map(|&position| find(position)).collect();
        out.iter_mut()
            .zip(&found)
            .for_each(|(out, found)| *out = found.as_ref().map(&answer).unwrap_or_default());
    }
}

/// Three short loops, so that the arithmetic runs on vectors. Where the tiles are in the cache, a loop of single
/// queries takes 1.4 times as long. For positions scattered over a large map this is up to a third slower than that.
#[inline(always)]
fn heights_in_runs<S: Simd>(_: S, snapshot: &Snapshot, positions: &[WorldXY], out: &mut [f64]) {
    let frame = *snapshot.ground.frame();
    let (mut tiles, mut indices, mut within) = ([[0; RUN]; 2], [[0; RUN]; 3], [[0.0; RUN]; 2]);
    let mut corners = [[0; RUN]; 3];
    for (positions, out) in positions.chunks(RUN).zip(out.chunks_mut(RUN)) {
        let count = positions.len().min(out.len()).min(RUN);
        let mut all_inside = true;
        for (nth, &position) in positions[..count].iter().enumerate() {
            let [x, y] = frame.in_cells(position);
            let inside = frame.is_inside([x, y]);
            all_inside &= inside;
            let point = CellPoint::inside([pick(inside, x, 0.0), pick(inside, y, 0.0)]);
            [tiles[0][nth], tiles[1][nth]] = [point.tile().x, point.tile().y];
            [indices[0][nth], indices[1][nth], indices[2][nth]] = point.corner_indices();
            [within[0][nth], within[1][nth]] = point.within.map(|along| pick(inside, along, f64::NAN));
        }
        for nth in 0..count {
            let at = [indices[0][nth], indices[1][nth], indices[2][nth]];
            match snapshot.triangle_in(TileXY::new(tiles[0][nth], tiles[1][nth]), at) {
                Some(found) => [corners[0][nth], corners[1][nth], corners[2][nth]] = found,
                None => [within[0][nth], within[1][nth]] = [f64::NAN; 2],
            }
        }
        for (nth, out) in out[..count].iter_mut().enumerate() {
            let point = CellPoint { cell: [0; 2], within: [within[0][nth], within[1][nth]] };
            *out = point.blend([corners[0][nth], corners[1][nth], corners[2][nth]]) / 1000.0;
        }
        if !all_inside {
            // Some of these may be on the rim.
            for (out, &position) in out.iter_mut().zip(positions).filter(|(out, _)| out.is_nan()) {
                *out = snapshot.height_at(position).unwrap_or(f64::NAN);
            }
        }
    }
}

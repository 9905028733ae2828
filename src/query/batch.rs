//! Many answers in one call. Each is, bit for bit, what the single question gives.

use std::hint::select_unpredictable as pick;

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;

use super::triangle::Spot;
use super::{GroundHit, GroundPaint, GroundRay, GroundSample, Snapshot};
use crate::grid::{TileXY, WorldXY};
use crate::support::abi_types::Bool;
use crate::support::simd::vectorized;

/// Places are answered this many at a time.
const RUN: usize = 64;

/// Each method answers as many questions as both of its slices have room for.
impl Snapshot {
    /// The height at each place in metres, or NaN where there is none.
    pub fn heights_at(&self, places: &[WorldXY], out: &mut [f64]) {
        vectorized!(heights_in_runs(self, places, out));
    }

    /// [`Self::sample_at`] for each place.
    pub fn samples_at(&self, places: &[WorldXY], out: &mut [GroundSample]) {
        in_runs(places, out, |place| self.find_sample(place), |found| found.sample(self.ground.frame()));
    }

    /// The paint at each place, or no weight at all off the map.
    pub fn paints_at(&self, places: &[WorldXY], out: &mut [GroundPaint]) {
        in_runs(places, out, |place| self.find_paint(place), |found| found.paint());
    }

    /// Casts each ray, and says whether it hit. A miss leaves its place in `out` as it was.
    pub fn raycasts(&self, rays: &[GroundRay], out: &mut [GroundHit], out_hit: &mut [Bool]) {
        for ((ray, out), out_hit) in rays.iter().zip(out).zip(out_hit) {
            *out_hit = self.raycast(ray).map(|hit| *out = hit).is_some().into();
        }
    }
}

/// Finds a run of values before it works on any, so that their cache misses overlap.
#[inline(always)]
fn in_runs<Found: Copy, Answer: Default>(
    places: &[WorldXY],
    out: &mut [Answer],
    find: impl Fn(WorldXY) -> Option<Found>,
    answer: impl Fn(&Found) -> Answer,
) {
    for (places, out) in places.chunks(RUN).zip(out.chunks_mut(RUN)) {
        let found: ArrayVec<_, RUN> = places.iter().map(|&place| find(place)).collect();
        out.iter_mut()
            .zip(&found)
            .for_each(|(out, found)| *out = found.as_ref().map(&answer).unwrap_or_default());
    }
}

/// Three short loops beat one long one: the arithmetic runs on vectors, and many cache misses overlap.
#[inline(always)]
fn heights_in_runs<S: Simd>(_: S, snapshot: &Snapshot, places: &[WorldXY], out: &mut [f64]) {
    let frame = *snapshot.ground.frame();
    let (mut tiles, mut indices, mut within) = ([[0; RUN]; 2], [[0; RUN]; 3], [[0.0; RUN]; 2]);
    let mut corners = [[0; RUN]; 3];
    for (places, out) in places.chunks(RUN).zip(out.chunks_mut(RUN)) {
        let count = places.len().min(out.len()).min(RUN);
        let mut all_inside = true;
        for (nth, &place) in places[..count].iter().enumerate() {
            let [x, y] = frame.in_cells(place);
            let inside = frame.is_inside([x, y]);
            all_inside &= inside;
            let spot = Spot::inside([pick(inside, x, 0.0), pick(inside, y, 0.0)]);
            [tiles[0][nth], tiles[1][nth]] = [spot.tile().x, spot.tile().y];
            [indices[0][nth], indices[1][nth], indices[2][nth]] = spot.corner_indices();
            [within[0][nth], within[1][nth]] = spot.within.map(|along| pick(inside, along, f64::NAN));
        }
        for nth in 0..count {
            let at = [indices[0][nth], indices[1][nth], indices[2][nth]];
            match snapshot.triangle_in(TileXY::new(tiles[0][nth], tiles[1][nth]), at) {
                Some(found) => [corners[0][nth], corners[1][nth], corners[2][nth]] = found,
                None => [within[0][nth], within[1][nth]] = [f64::NAN; 2],
            }
        }
        for (nth, out) in out[..count].iter_mut().enumerate() {
            let spot = Spot { cell: [0; 2], within: [within[0][nth], within[1][nth]] };
            *out = spot.blend([corners[0][nth], corners[1][nth], corners[2][nth]]) / 1000.0;
        }
        if !all_inside {
            // Some of these may be on the rim.
            for (out, &place) in out.iter_mut().zip(places).filter(|(out, _)| out.is_nan()) {
                *out = snapshot.height_at(place).unwrap_or(f64::NAN);
            }
        }
    }
}

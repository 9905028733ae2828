//! The Noise brush's pattern: two octaves of gradient noise, fixed to the map.

use fearless_simd::prelude::*;

use crate::command::SculptCommand;
use crate::grid::{TerrainGrid, TileXY};
use crate::tile::lanes::{Line, Plane, TileRegion, counting, for_lanes};
use crate::tile::layout::SIDE;

/// A position on the lattice is fixed-point with this many fraction bits, so the pattern repeats every 4,096 bumps.
const FRACTION_BITS: u32 = 20;
const ONE: u32 = 1 << FRACTION_BITS;
/// Each octave's frequency and height. Frequencies that share no factor keep the lattices from lining up.
const OCTAVES: [(f64, f32); 2] = [(1.0, 1.2), (2.37, 0.5)];
const DEFAULT_SCALE_CELLS: f64 = 16.0;
/// A bump is at least two cells wide, so a tile spans at most this many lattice rows.
const LATTICE_ROWS: usize = SIDE / 2 + 2;

#[derive(Clone, Copy)]
pub(super) struct Octave {
    per_post: u32,
    offset: [u32; 2],
    seed: u32,
    height: f32,
}

pub(super) fn octaves(command: &SculptCommand, grid: &TerrainGrid) -> [Octave; 2] {
    let cells = match command.scale_mm {
        0 => DEFAULT_SCALE_CELLS,
        scale_mm => f64::from(scale_mm) / f64::from(grid.spacing_mm),
    };
    let mut state = command.seed;
    let mut next = || {
        state = (state ^ state >> 15).wrapping_mul(0x2C1B_3C6D).wrapping_add(0x9E37_79B9);
        state
    };
    OCTAVES.map(|(frequency, height)| Octave {
        per_post: ((f64::from(ONE) * frequency / cells) as u32).clamp(1, ONE / 2),
        offset: [next(), next()],
        seed: next(),
        height,
    })
}

/// Along one lattice row, the noise at each column is `value + slope * (distance north of that row)`.
#[derive(Clone, Copy, Default)]
struct LatticeRow {
    value: Line<f32>,
    slope: Line<f32>,
}

#[derive(Default)]
pub(super) struct NoiseScratch {
    lattice: [LatticeRow; LATTICE_ROWS],
    /// For each row of posts: what the value and slope of the lattice rows below and above count for.
    shares: [Line<f32>; 4],
    /// The same four terms for the east column's posts.
    east: [Line<f32>; 4],
}

/// Writes the pattern at each post of `region`. It is mostly between -1 and 1.
#[inline(always)]
pub(super) fn pattern<S: Simd>(
    simd: S,
    octaves: &[Octave; 2],
    tile: TileXY,
    region: &TileRegion,
    scratch: &mut NoiseScratch,
    out: &mut Plane<f32>,
) {
    for (index, octave) in octaves.iter().enumerate() {
        let position = |post: usize, tile: i32, offset: u32| {
            (tile as u32 * SIDE as u32 + post as u32).wrapping_mul(octave.per_post).wrapping_add(offset)
        };
        let (west, south) = (position(0, tile.x, octave.offset[0]), position(0, tile.y, octave.offset[1]));
        let lattice_row_of =
            |row: usize| ((south % ONE + row as u32 * octave.per_post) / ONE) as usize % (LATTICE_ROWS - 1);
        let rows = region.row_range();
        let lattice_rows = lattice_row_of(rows.start)..lattice_row_of(rows.end.saturating_sub(1)) + 2;

        for first in (0..=SIDE).step_by(S::u32s::LEN) {
            let along = counting(simd, first as i32).bitcast::<S::u32s>() * octave.per_post;
            if region.has_columns::<S>(first) {
                fill_lattice::<S>(
                    octave,
                    along + west,
                    south,
                    lattice_rows.clone(),
                    first,
                    &mut scratch.lattice,
                );
            }
            let north = fraction::<S>(along + south);
            let above = fade::<S>(north) * octave.height;
            let below = -above + octave.height;
            for (line, share) in
                scratch.shares.iter_mut().zip([below, below * north, above, above * (north - 1.0)])
            {
                share.store_slice(&mut line.0[first..][..S::f32s::LEN]);
            }
        }
        let terms_of = |row: usize| {
            let (below, above) =
                (&scratch.lattice[lattice_row_of(row)], &scratch.lattice[lattice_row_of(row) + 1]);
            [&below.value, &below.slope, &above.value, &above.slope]
        };
        if region.reaches_east() {
            for row in rows {
                scratch
                    .east
                    .iter_mut()
                    .zip(terms_of(row))
                    .for_each(|(east, term)| east.0[row] = term.0[SIDE]);
            }
        }

        let (shares, east) = (&scratch.shares, &scratch.east);
        for_lanes!(simd, region, |lanes| {
            let mut sum = if index == 0 { S::f32s::splat(simd, 0.0) } else { lanes.load(out) };
            for term in 0..4 {
                let value: S::f32s = match lanes.row {
                    Some(row) => lanes.by_column(terms_of(row)[term]),
                    None => lanes.by_row(&east[term]),
                };
                sum += value * lanes.by_row::<S::f32s>(&shares[term]);
            }
            lanes.store(out, sum);
        });
    }
}

/// Fills one vector of columns in each of `rows`, counted from the lattice row at or below `south`.
#[inline(always)]
fn fill_lattice<S: Simd>(
    octave: &Octave,
    positions: S::u32s,
    south: u32,
    rows: std::ops::Range<usize>,
    first: usize,
    lattice: &mut [LatticeRow; LATTICE_ROWS],
) {
    let east = fraction::<S>(positions);
    // The gradients span all of `i32`; this brings them to between -1 and 1.
    let per_unit = 1.0 / (1u32 << 31) as f32;
    let after = fade::<S>(east) * per_unit;
    let before = -after + per_unit;
    let (before_by_x, after_by_x) = (before * east, after * (east - 1.0));
    let columns =
        ((positions >> FRACTION_BITS) * 0x9E37_79B1, ((positions + ONE) >> FRACTION_BITS) * 0x9E37_79B1);
    for row in rows {
        let salt = (south.wrapping_add(row as u32 * ONE) / ONE).wrapping_mul(0x85EB_CA77) ^ octave.seed;
        let (before_x, before_y) = gradient::<S>(columns.0 ^ salt);
        let (after_x, after_y) = gradient::<S>(columns.1 ^ salt);
        let LatticeRow { value, slope } = &mut lattice[row];
        (before_x * before_by_x + after_x * after_by_x).store_slice(&mut value.0[first..][..S::f32s::LEN]);
        (before_y * before + after_y * after).store_slice(&mut slope.0[first..][..S::f32s::LEN]);
    }
}

#[inline(always)]
fn gradient<S: Simd>(corner: S::u32s) -> (S::f32s, S::f32s) {
    let hash = ((corner ^ (corner >> 15)) * 0x2C1B_3C6D).bitcast::<S::i32s>();
    (hash.to_float(), (hash << 12).to_float())
}

#[inline(always)]
fn fraction<S: Simd>(positions: S::u32s) -> S::f32s {
    (positions & (ONE - 1)).bitcast::<S::i32s>().to_float::<S::f32s>() * (1.0 / ONE as f32)
}

/// Smootherstep. It goes from 0 to 1 with no slope and no curvature at either end, so the lattice leaves no creases.
#[inline(always)]
fn fade<S: Simd>(t: S::f32s) -> S::f32s {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

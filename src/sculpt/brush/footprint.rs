//! Which posts a brush covers, and the weight that its shape and falloff give each.

use std::num::NonZero;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::falloff::{Falloff, bell, disc};
use super::height::WeightSource;
use crate::command::{BrushFalloff, BrushKind, BrushOutline, SculptCommand};
use crate::grid::{Rect, TerrainGrid, TileXY};
use crate::tile::lanes::{Lanes, Line, Plane, TileRegion, counting, for_lanes};
use crate::tile::layout::SIDE;

/// Larger than `f32` rounding. It keeps a post exactly on the rim out of a round brush, and in a stamp.
const RIM_BIAS: f32 = 1.0 / (1 << 20) as f32;
/// Added to a squared distance to put a post outside the brush.
const SHUT_OUT: f32 = 4.0;

/// One map axis, in the brush's terms.
#[derive(Clone, Copy)]
struct BrushAxis {
    /// The centre is at post `nearest + rest`. Split, so that precision does not depend on where it is.
    nearest: i32,
    rest: f32,
    /// One post along this axis, in half-lengths and in half-widths.
    along: f32,
    across: f32,
    /// The posts under the brush and on the map.
    first: i32,
    last: i32,
}

pub(super) struct Footprint {
    /// The posts, or for `PaintChannel` the cells, that may get any weight.
    pub rect: Rect,
    axes: [BrushAxis; 2],
    falloff: Falloff,
    is_rectangle: bool,
    is_upright: bool,
}

impl Footprint {
    pub fn new(command: &SculptCommand, grid: &TerrainGrid) -> Self {
        let outline = BrushOutline::of(command);
        let on_cells = command.brush == BrushKind::PaintChannel;
        let (map, shift) = if on_cells { (grid.cells(), 0.5) } else { (grid.posts(), 0.0) };
        let spacing = f64::from(grid.spacing_mm);
        let per_length = spacing / outline.half_length_mm;
        let per_width = spacing / outline.half_width_mm;

        let axis = |centre_mm: i32, origin_mm: i32, reach_mm: f64, last: i32, (along, across): (f64, f64)| {
            let centre_mm = f64::from(centre_mm) - f64::from(origin_mm) - shift * spacing;
            let nearest = ((centre_mm / spacing + 0.5) as i32).clamp(0, last);
            // A thousandth of a millimetre settles posts that lie exactly on the rim.
            let reach_mm = reach_mm + if outline.is_rectangle { 0.001 } else { -0.001 };
            let (low, high) = ((centre_mm - reach_mm) / spacing, (centre_mm + reach_mm) / spacing);
            BrushAxis {
                nearest,
                rest: ((centre_mm - f64::from(nearest) * spacing) / spacing) as f32,
                along: (along * per_length) as f32,
                across: (across * per_width) as f32,
                first: if low < 0.0 { 0 } else { (low as i32).min(last) + 1 },
                last: if high < 0.0 { -1 } else { (high as i32).min(last) },
            }
        };
        let [reach_x, reach_y] = outline.reach_mm();
        let x = axis(command.centre_x_mm, grid.origin_x_mm, reach_x, map.max_x, (outline.cos, -outline.sin));
        let y = axis(command.centre_y_mm, grid.origin_y_mm, reach_y, map.max_y, (outline.sin, outline.cos));
        // A class is all or nothing, so it fills the outline whatever the falloff.
        let curve = if on_cells { BrushFalloff::Constant } else { command.falloff };
        Self {
            rect: Rect::new(x.first, y.first, x.last, y.last),
            axes: [x, y],
            falloff: Falloff::new(curve, command.hardness),
            is_rectangle: outline.is_rectangle,
            is_upright: outline.cos == 0.0 || outline.sin == 0.0,
        }
    }

    /// Whether `BrushCoords` alone give the weights, as it does for a brush with default settings.
    pub fn is_plain_bell(&self) -> bool {
        !self.is_rectangle && self.is_upright && self.falloff.is_soft_bell()
    }

    pub fn nearest_post(&self) -> [u32; 2] {
        self.axes.map(|axis| axis.nearest as u32)
    }
}

/// The posts of a tile that may get any weight, if there are any.
/// Spares a round brush its corners, and a thin one more.
#[inline(always)]
pub(super) fn region_in<S: Simd>(simd: S, footprint: &Footprint, tile: TileXY) -> Option<TileRegion> {
    const BLOCKS: usize = 4;
    const BLOCK: usize = SIDE / BLOCKS;
    const HALF: f32 = (BLOCK / 2) as f32;
    let [x, y] = footprint.axes;
    let middles = {
        #[inline(always)]
        |axis: BrushAxis, tile: i32, per_block: usize| {
            let first = (tile * SIDE as i32 - axis.nearest) as f32 + HALF - axis.rest;
            f32x16::from_fn(simd, |block| (block / per_block % BLOCKS * BLOCK) as f32) + first
        }
    };
    let (middle_x, middle_y) = (middles(x, tile.x, 1), middles(y, tile.y, BLOCKS));
    let gap = {
        // The half post of slack is far more than rounding can add up to.
        #[inline(always)]
        |per_x: f32, per_y: f32| {
            ((middle_x * per_x + middle_y * per_y).abs() - (HALF + 0.5) * (per_x.abs() + per_y.abs()))
                .max(0.0)
        }
    };
    let (along, across) = (gap(x.along, y.along), gap(x.across, y.across));
    let squared = if footprint.is_rectangle { along.max(across) } else { along * along + across * across };
    let blocks = NonZero::new(squared.simd_le(1.0 + 16.0 * RIM_BIAS).to_bitmask())?.get();
    let columns =
        (blocks | blocks >> BLOCKS | blocks >> (2 * BLOCKS) | blocks >> (3 * BLOCKS)) % (1 << BLOCKS);
    let posts = |tile: i32, first: u32, last: u32| {
        let [first, end] = [first, last + 1].map(|block| block as usize * BLOCK);
        [first, if end == SIDE { end } else { end - 1 }].map(|post| tile * SIDE as i32 + post as i32)
    };
    let [west, east] = posts(tile.x, columns.trailing_zeros(), columns.ilog2());
    let [south, north] =
        posts(tile.y, blocks.trailing_zeros() / BLOCKS as u32, blocks.ilog2() / BLOCKS as u32);
    let rect = footprint.rect.intersection(Rect::new(west, south, east, north));
    (!rect.is_empty()).then(|| TileRegion::of(rect, tile))
}

/// What each column, or each row, of one tile adds to a post's coordinates in the brush.
#[derive(Default)]
struct AxisLines {
    along: Line<f32>,
    across: Line<f32>,
    /// 0 under the brush, and `SHUT_OUT` elsewhere.
    gate: Line<f32>,
    /// The squared distance and the gate together, which is all that an axis-aligned round brush needs.
    squared: Line<f32>,
}

impl AxisLines {
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, axis: BrushAxis, tile: i32, scale: f32) {
        let (open, shut) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, SHUT_OUT));
        for vector in 0..=SIDE / S::i32s::LEN {
            let lanes = vector * S::i32s::LEN..(vector + 1) * S::i32s::LEN;
            let post = counting(simd, tile * SIDE as i32 + lanes.start as i32);
            let offset = (post - axis.nearest).to_float::<S::f32s>() - axis.rest;
            let (along, across) = (offset * (axis.along * scale), offset * (axis.across * scale));
            let gate = (post.simd_ge(axis.first) & post.simd_le(axis.last)).select(open, shut);
            along.store_slice(&mut self.along.0[lanes.clone()]);
            across.store_slice(&mut self.across.0[lanes.clone()]);
            gate.store_slice(&mut self.gate.0[lanes.clone()]);
            (along * along + across * across + gate).store_slice(&mut self.squared.0[lanes]);
        }
    }
}

/// Where the posts of one tile lie in the brush.
#[derive(Default)]
pub(super) struct BrushCoords {
    columns: AxisLines,
    rows: AxisLines,
    /// The row of tiles that `rows` is for. A step starts by emptying it.
    pub tile_row: Option<i32>,
}

impl BrushCoords {
    /// Along the brush's length and across its width, each from -1 to 1 inside it.
    #[inline(always)]
    pub fn of<S: Simd>(&self, lanes: Lanes<S>) -> (S::f32s, S::f32s) {
        (
            sum(lanes, &self.columns.along, &self.rows.along),
            sum(lanes, &self.columns.across, &self.rows.across),
        )
    }

    #[inline(always)]
    fn gate<S: Simd>(&self, lanes: Lanes<S>) -> S::f32s {
        sum(lanes, &self.columns.gate, &self.rows.gate)
    }
}

/// The weights of a plain bell, which are cheaper to work out in a kernel than to store and load.
impl WeightSource for BrushCoords {
    #[inline(always)]
    fn at<S: Simd>(&self, lanes: Lanes<S>) -> S::f32s {
        bell(lanes.simd, sum(lanes, &self.columns.squared, &self.rows.squared))
    }

    #[inline(always)]
    fn non_negative<S: Simd>(&self, lanes: Lanes<S>) -> S::f32s {
        self.at(lanes)
    }
}

#[inline(always)]
fn sum<S: Simd>(lanes: Lanes<S>, columns: &Line<f32>, rows: &Line<f32>) -> S::f32s {
    lanes.by_column::<S::f32s>(columns) + lanes.by_row::<S::f32s>(rows)
}

#[inline(always)]
pub(super) fn fill_coords<S: Simd>(simd: S, footprint: &Footprint, tile: TileXY, coords: &mut BrushCoords) {
    let scale = if footprint.is_rectangle { 1.0 - RIM_BIAS } else { 1.0 + RIM_BIAS };
    coords.columns.fill(simd, footprint.axes[0], tile.x, scale);
    if coords.tile_row.replace(tile.y) != Some(tile.y) {
        coords.rows.fill(simd, footprint.axes[1], tile.y, scale);
    }
}

/// Gives `take` the weights of each vector of `region`.
#[inline(always)]
pub(super) fn for_each_weight<S: Simd>(
    simd: S,
    footprint: &Footprint,
    coords: &BrushCoords,
    region: &TileRegion,
    mut take: impl FnMut(Lanes<S>, S::f32s),
) {
    let falloff = footprint.falloff;
    if footprint.is_rectangle && falloff.is_constant() {
        for_lanes!(simd, region, |lanes| {
            let (along, across) = coords.of(lanes);
            take(lanes, disc(simd, (along * along + coords.gate(lanes)).max(across * across)));
        });
    } else if footprint.is_rectangle {
        for_lanes!(simd, region, |lanes| {
            let (along, across) = coords.of(lanes);
            // Round near the centre and square at the edge, with no crease between.
            let inside = (-along * along + 1.0).max(0.0) * (-across * across + 1.0).max(0.0);
            take(lanes, falloff.weight(simd, -inside + 1.0 + coords.gate(lanes)));
        });
    } else if footprint.is_plain_bell() {
        for_lanes!(simd, region, |lanes| take(lanes, coords.at(lanes)));
    } else {
        for_lanes!(simd, region, |lanes| {
            let (along, across) = coords.of(lanes);
            take(lanes, falloff.weight(simd, along * along + across * across + coords.gate(lanes)));
        });
    }
}

/// Writes the weight of each post of `region`.
#[inline(always)]
pub(super) fn weigh<S: Simd>(
    simd: S,
    footprint: &Footprint,
    coords: &BrushCoords,
    region: &TileRegion,
    weights: &mut Plane<f32>,
) {
    for_each_weight(
        simd,
        footprint,
        coords,
        region,
        #[inline(always)]
        |lanes, weight| lanes.store(weights, weight),
    );
}

//! Samples a brush's mask at the posts of a tile.

use fearless_simd::prelude::*;

use super::footprint::{BrushCoords, Footprint, for_each_weight};
use crate::command::{BrushMaskFlags, Mask, SculptCommand};
use crate::tile::lanes::{Plane, TileRegion, WIDEST};
use crate::tile::layout::POSTS;

/// A mask as one command reads it.
pub(super) struct MaskShape<'a> {
    pairs: &'a [u32],
    row_length: i32,
    /// Half the distance between the first and last sample, along each axis.
    middle: [f32; 2],
    /// `middle`, negative where the mask is flipped.
    per_half_axis: [f32; 2],
    /// The sample that weighs nothing, and how much each unit above it weighs.
    zero: f32,
    per_unit: f32,
}

impl<'a> MaskShape<'a> {
    pub fn new(mask: &'a Mask, command: &SculptCommand) -> Self {
        let (width, height) = mask.size();
        let middle = [width, height].map(|side| (side - 1) as f32 / 2.0);
        let sign = |flag| if command.mask_flags.intersects(flag) { -1.0 } else { 1.0 };
        let (zero, inverted_zero) = (command.mask_zero, u16::MAX - command.mask_zero);
        Self {
            pairs: mask.pairs(),
            row_length: width as i32 + 1,
            middle,
            per_half_axis: [middle[0] * sign(BrushMaskFlags::FlipX), middle[1] * sign(BrushMaskFlags::FlipY)],
            zero: f32::from(if command.mask_flags.intersects(BrushMaskFlags::Invert) {
                inverted_zero
            } else {
                zero
            }),
            // One scale on both sides of zero, so that a straight slope in the mask stays straight.
            per_unit: sign(BrushMaskFlags::Invert) / f32::from(zero.max(inverted_zero)),
        }
    }
}

/// The vectors that have any weight, packed together.
#[derive(Default)]
pub(super) struct MaskScratch {
    /// Where each vector starts in the tile, at its first lane.
    starts: Plane<u16>,
    texels: Plane<i32>,
    fractions: [Plane<f32>; 2],
}

/// Writes the weights of `region`, times the mask's values from -1 to 1. With `shape`, those values go there instead.
///
/// Two passes, so that in the second the samples of many vectors are on their way at once.
#[inline(always)]
pub(super) fn weigh_masked<S: Simd>(
    simd: S,
    (footprint, mask): (&Footprint, &MaskShape<'_>),
    (coords, region): (&BrushCoords, &TileRegion),
    scratch: &mut MaskScratch,
    weights: &mut Plane<f32>,
    shape: Option<&mut Plane<f32>>,
) {
    let MaskScratch { starts, texels, fractions: [fractions_x, fractions_y] } = scratch;
    let MaskShape { pairs, row_length, middle, per_half_axis, zero, per_unit } = *mask;
    let width = S::i32s::LEN;
    let mut packed = 0;
    for_each_weight(
        simd,
        footprint,
        coords,
        region,
        #[inline(always)]
        |lanes, weight| {
            let (along, across) = coords.of(lanes);
            lanes.store(weights, weight);
            if weight.simd_gt(0.0).any_true() {
                let x = (along * per_half_axis[0] + middle[0]).max(0.0).min(2.0 * middle[0]);
                let y = (across * per_half_axis[1] + middle[1]).max(0.0).min(2.0 * middle[1]);
                let (column, row) = (x.to_int::<S::i32s>(), y.to_int::<S::i32s>());
                let slot = packed.min(POSTS - 1);
                starts.0[slot] = lanes.index() as u16;
                (row * row_length + column).store_slice(&mut texels.0[slot..][..width]);
                (x - column.to_float::<S::f32s>()).store_slice(&mut fractions_x.0[slot..][..width]);
                (y - row.to_float::<S::f32s>()).store_slice(&mut fractions_y.0[slot..][..width]);
                packed += width;
            }
        },
    );

    let Some(last_tap) = pairs.len().checked_sub(2) else { return };
    let (multiplies, out) = (shape.is_none(), shape.unwrap_or(weights));
    for vector in 0..packed / width {
        let slot = (vector * width).min(POSTS - 1);
        // One load fetches a post's four samples: two rows of its west column, and two of its east.
        let mut taps = [0u64; WIDEST];
        for (tap, &texel) in taps.iter_mut().zip(&texels.0[slot..][..width]) {
            let texel = texel as u32 as usize;
            assert!(texel <= last_tap);
            *tap = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&pairs[texel..texel + 2]));
        }
        let half = |first: usize| S::u64s::from_slice(simd, &taps[first..][..width / 2]).bitcast::<S::i32s>();
        let (west, east) = half(0).deinterleave(half(width / 2));
        let fraction_y = S::f32s::from_slice(simd, &fractions_y.0[slot..][..width]);
        let (west, east) = (between_rows::<S>(west, fraction_y), between_rows::<S>(east, fraction_y));
        let sample = west + (east - west) * S::f32s::from_slice(simd, &fractions_x.0[slot..][..width]);
        let (value, out) =
            ((sample - zero) * per_unit, &mut out.0[usize::from(starts.0[slot]).min(POSTS - 1)..][..width]);
        (if multiplies { S::f32s::from_slice(simd, out) * value } else { value }).store_slice(out);
    }
}

#[inline(always)]
fn between_rows<S: Simd>(pairs: S::i32s, fraction: S::f32s) -> S::f32s {
    let here = (pairs & 0xFFFF).to_float::<S::f32s>();
    let next = (pairs.bitcast::<S::u32s>() >> 16).bitcast::<S::i32s>().to_float::<S::f32s>();
    here + (next - here) * fraction
}

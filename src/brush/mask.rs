//! Samples a brush's mask at the posts of a tile.

use fearless_simd::prelude::*;

use super::footprint::Placing;
use crate::command::{BrushMaskFlags, Mask, SculptCommand};
use crate::ground::lanes::{Patch, Plane, for_lanes};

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

#[derive(Default)]
pub(super) struct MaskScratch {
    texels: Plane<i32>,
    fractions: [Plane<f32>; 2],
    /// The two columns of each bilinear tap, as the mask stores them.
    taps: Plane<[u32; 2]>,
}

/// Multiplies each weight of `patch` by the mask's value there, from -1 to 1.
///
/// Three passes, because a vector load straight after the scalar stores that fill it would stall.
#[inline(always)]
pub(super) fn multiply<S: Simd>(
    simd: S,
    mask: &MaskShape<'_>,
    placing: &Placing,
    patch: &Patch,
    scratch: &mut MaskScratch,
    weights: &mut Plane<f32>,
) {
    let MaskScratch { texels, fractions: [fractions_x, fractions_y], taps } = scratch;
    let MaskShape { pairs, row_length, middle, per_half_axis, zero, per_unit } = *mask;
    for_lanes!(simd, patch, |lanes| {
        let (along, across) = placing.of(lanes);
        let x = (along * per_half_axis[0] + middle[0]).max(0.0).min(2.0 * middle[0]);
        let y = (across * per_half_axis[1] + middle[1]).max(0.0).min(2.0 * middle[1]);
        let (column, row) = (x.to_int::<S::i32s>(), y.to_int::<S::i32s>());
        lanes.store(texels, row * row_length + column);
        lanes.store(fractions_x, x - column.to_float::<S::f32s>());
        lanes.store(fractions_y, y - row.to_float::<S::f32s>());
    });

    let Some(last_tap) = pairs.len().checked_sub(2) else { return };
    for_lanes!(simd, patch, |lanes| {
        for index in lanes.index()..lanes.index() + S::i32s::LEN {
            let texel = texels.0[index] as u32 as usize;
            assert!(texel <= last_tap);
            taps.0[index].copy_from_slice(&pairs[texel..texel + 2]);
        }
    });

    for_lanes!(simd, patch, |lanes| {
        let words: &[i32] = bytemuck::cast_slice(&taps.0[lanes.index()..][..S::i32s::LEN]);
        let (first, second) = words.split_at(S::i32s::LEN);
        let (west, east) = S::i32s::from_slice(simd, first).deinterleave(S::i32s::from_slice(simd, second));
        let fraction_y = lanes.load::<S::f32s>(fractions_y);
        let (west, east) = (between_rows::<S>(west, fraction_y), between_rows::<S>(east, fraction_y));
        let sample = west + (east - west) * lanes.load::<S::f32s>(fractions_x);
        lanes.store(weights, lanes.load::<S::f32s>(weights) * ((sample - zero) * per_unit));
    });
}

#[inline(always)]
fn between_rows<S: Simd>(pairs: S::i32s, fraction: S::f32s) -> S::f32s {
    let here = (pairs & 0xFFFF).to_float::<S::f32s>();
    let next = (pairs.bitcast::<S::u32s>() >> 16).bitcast::<S::i32s>().to_float::<S::f32s>();
    here + (next - here) * fraction
}

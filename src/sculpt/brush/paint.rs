//! The Paint brush.

use fearless_simd::prelude::*;
use triomphe::Arc;

use crate::command::SculptCommand;
use crate::tile::lanes::{Plane, TileRegion, for_lanes, round};
use crate::tile::layout::POSTS;
use crate::tile::{Paint, Weights};

/// Cover is counted in this many parts, so that scaling by it is a shift.
const FULL_COVER: u16 = 256;

/// Scales every other layer down by the cover, and gives the painted layer what they lose.
///
/// What is scaled and rounded down is the running total of the other layers. So the weights still sum to
/// 255, no other layer ever gains, and any cover at all makes progress.
#[inline(always)]
pub(super) fn lay_paint<S: Simd>(
    simd: S,
    old: &Option<Arc<Paint>>,
    region: &TileRegion,
    weights: &Plane<f32>,
    command: &SculptCommand,
) -> Option<Arc<Paint>> {
    let opacity = f32::from(command.opacity) * f32::from(FULL_COVER) / 255.0;
    let mut kept = [FULL_COVER; POSTS];
    for_lanes!(simd, region, |lanes| {
        let cover = round::<S>(lanes.load::<S::f32s>(weights).max(0.0) * opacity);
        for (kept, &cover) in kept[lanes.index()..].iter_mut().zip(cover.as_slice()) {
            *kept = FULL_COVER - cover as u16;
        }
    });

    let old = Paint::of(old).upper_layers();
    let mut layers = Vec::with_capacity(old.len() + 1);
    layers.extend_from_slice(old);
    let painted = command.paint_layer;
    if let (1.., Err(index)) = (painted, layers.binary_search_by_key(&painted, |(layer, _)| *layer)) {
        layers.insert(index, (painted, [0; POSTS]));
    }

    let mut total: Weights = [0; POSTS];
    for (layer, weights) in &mut layers {
        if *layer == painted {
            for (weight, &kept) in weights.iter_mut().zip(&kept) {
                *weight = !scaled(!*weight, kept);
            }
        } else {
            for ((weight, total), &kept) in weights.iter_mut().zip(&mut total).zip(&kept) {
                let below = *total;
                *total += *weight;
                *weight = scaled(*total, kept) - scaled(below, kept);
            }
        }
    }
    Paint::new(layers)
}

#[inline(always)]
fn scaled(weight: u8, kept: u16) -> u8 {
    (u16::from(weight) * kept / FULL_COVER) as u8
}

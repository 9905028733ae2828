//! The Paint brush.

use fearless_simd::prelude::*;
use triomphe::Arc;

use crate::command::SculptCommand;
use crate::tile::Paint;
use crate::tile::lanes::{Plane, TileRegion, for_lanes, round};
use crate::tile::layout::POSTS;
use crate::tile::paint::FULL_COVER;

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

    Paint::of(old).with_layer(command.paint_layer, &kept, 0)
}

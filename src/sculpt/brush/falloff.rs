//! How a brush's weight fades from its centre to its rim.

use fearless_simd::prelude::*;

use crate::command::BrushFalloff;
use crate::support::simd::vectorized;

#[derive(Clone, Copy)]
pub(crate) struct Falloff {
    curve: BrushFalloff,
    /// The part of the radius at full weight.
    core: f32,
    per_fade: f32,
}

impl Falloff {
    pub fn new(curve: BrushFalloff, hardness: u8) -> Self {
        let core = f32::from(hardness) / 256.0;
        Self { curve, core, per_fade: 1.0 / (1.0 - core) }
    }

    /// Whether this is the default falloff, which is `bell` and needs no square root.
    pub fn is_soft_bell(self) -> bool {
        self.curve == BrushFalloff::Smooth && self.core == 0.0
    }

    pub fn is_constant(self) -> bool {
        self.curve == BrushFalloff::Constant
    }

    /// Turns squared distances into weights.
    pub fn weigh_all(self, values: &mut [f32]) {
        #[inline(always)]
        fn weigh<S: Simd>(simd: S, falloff: Falloff, values: &mut [f32]) {
            let mut vectors = values.chunks_exact_mut(S::f32s::LEN);
            for vector in &mut vectors {
                falloff.weight(simd, S::f32s::from_slice(simd, vector)).store_slice(vector);
            }
            for value in vectors.into_remainder() {
                *value = falloff.weight(simd, S::f32s::splat(simd, *value)).as_slice()[0];
            }
        }
        vectorized!(weigh(self, values));
    }

    /// The weight at a squared distance, in radii. From 1 on it is 0.
    #[inline(always)]
    pub fn weight<S: Simd>(self, simd: S, squared: S::f32s) -> S::f32s {
        let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
        if self.is_soft_bell() {
            return bell(simd, squared);
        }
        if self.is_constant() {
            return disc(simd, squared);
        }
        let faded = ((squared.sqrt() - self.core) * self.per_fade).max(zero).min(one);
        let weight = match self.curve {
            BrushFalloff::Linear => one - faded,
            BrushFalloff::Spherical => (one - faded * faded).sqrt(),
            BrushFalloff::Tip => one - (one - (one - faded) * (one - faded)).sqrt(),
            _ => bell(simd, faded * faded),
        };
        squared.simd_lt(one).select(weight, zero)
    }
}

/// 1 inside the rim, from the squared distance.
#[inline(always)]
pub(super) fn disc<S: Simd>(simd: S, squared: S::f32s) -> S::f32s {
    squared.simd_lt(1.0).select(S::f32s::splat(simd, 1.0), S::f32s::splat(simd, 0.0))
}

/// (1 - t²)², from t².
#[inline(always)]
pub(super) fn bell<S: Simd>(simd: S, squared: S::f32s) -> S::f32s {
    let inside = (S::f32s::splat(simd, 1.0) - squared).max(0.0);
    inside * inside
}

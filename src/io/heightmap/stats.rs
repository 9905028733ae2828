//! Finds the voids among samples, and the range of the rest.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::raster::{RasterHeader, SampleType};
use super::{HeightmapImport, HeightmapNoData};
use crate::support::simd::vectorized;

/// GIS tools mark voids with the greatest float, printed with any number of digits.
const BEYOND_ANY_HEIGHT: f64 = 1e30;
/// What SRTM and its derivatives use, often with no tag to say so. No ground is that low, in metres or in feet.
const UNTAGGED_VOIDS: [f64; 2] = [-32768.0, -32767.0];
/// Filters leave a picture that was meant to span 0 to 1 a little outside it.
const OVERSHOOT: f64 = 0.05;

/// The samples that stand for no data. NaN is an unused slot.
#[derive(Clone, Copy)]
pub(super) struct VoidMarks(Option<[f64; 2]>);

impl VoidMarks {
    pub fn of(header: &RasterHeader, options: &HeightmapImport) -> Self {
        let is_float = matches!(header.sample, SampleType::Float(_));
        let only = |value| Some([header.sample.rounded(value), f64::NAN]);
        Self(match (options.no_data, header.no_data) {
            (HeightmapNoData::Value, _) => only(options.no_data_value),
            (HeightmapNoData::FromFile, Some(named)) => only(named),
            (HeightmapNoData::FromFile, None) if is_float || header.sample == SampleType::Signed(16) => {
                Some(UNTAGGED_VOIDS)
            }
            _ => is_float.then_some([f64::NAN; 2]),
        })
    }

    /// Makes every void NaN.
    pub fn apply(self, samples: &mut [f64]) {
        #[inline(always)]
        fn mark<S: Simd>(_: S, [first, second]: [f64; 2], samples: &mut [f64]) {
            for sample in samples {
                let is_void = (*sample == first) | (*sample == second) | (sample.abs() > BEYOND_ANY_HEIGHT);
                *sample = if is_void { f64::NAN } else { *sample };
            }
        }
        if let Some(marks) = self.0 {
            vectorized!(mark(marks, samples));
        }
    }
}

/// The range of some samples, and how many were NaN.
#[derive(Clone, Copy, Debug)]
pub(super) struct SampleStats {
    pub min: f64,
    pub max: f64,
    pub voids: u64,
}

impl SampleStats {
    pub const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY, voids: 0 };

    pub fn of(samples: &[f64]) -> Self {
        vectorized!(stats(samples))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), voids: self.voids + other.voids }
    }

    pub fn has_samples(&self) -> bool {
        self.min <= self.max
    }

    pub fn is_within_black_and_white(&self) -> bool {
        self.min >= -OVERSHOOT && self.max <= 1.0 + OVERSHOOT
    }
}

#[inline(always)]
fn stats<S: Simd>(simd: S, samples: &[f64]) -> SampleStats {
    let (vectors, rest) = samples.as_chunks::<8>();
    let [mut min, mut max, mut sum] = [
        f64x8::splat(simd, SampleStats::EMPTY.min),
        f64x8::splat(simd, SampleStats::EMPTY.max),
        f64x8::splat(simd, 0.0),
    ];
    for lanes in vectors {
        let lanes = f64x8::from_slice(simd, lanes);
        min = lanes.simd_lt(min).select(lanes, min);
        max = lanes.simd_gt(max).select(lanes, max);
        sum += lanes;
    }
    // One NaN spoils the sum, so only a row with voids is counted.
    let has_voids = sum.as_slice().iter().chain(rest).any(|sample| sample.is_nan());
    SampleStats {
        min: min.as_slice().iter().chain(rest).fold(SampleStats::EMPTY.min, |min, sample| min.min(*sample)),
        max: max.as_slice().iter().chain(rest).fold(SampleStats::EMPTY.max, |max, sample| max.max(*sample)),
        voids: if has_voids { samples.iter().filter(|sample| sample.is_nan()).count() as u64 } else { 0 },
    }
}

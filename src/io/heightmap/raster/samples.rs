//! The types of sample that files hold, and their values as floats.

use exr::prelude::f16;
use fearless_simd::Simd;

use crate::support::simd::vectorized;

/// How one sample is stored. Integers carry their width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::io::heightmap) enum SampleType {
    Unsigned(u8),
    Signed(u8),
    Float(u8),
}

impl SampleType {
    pub fn bits(self) -> u8 {
        let (Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits)) = self;
        bits
    }

    /// The sample that a picture shows as white.
    pub fn white(self) -> f64 {
        match self {
            Self::Unsigned(bits) => (u64::MAX >> (64 - bits)) as f64,
            Self::Signed(bits) => (u64::MAX >> (65 - bits)) as f64,
            Self::Float(_) => 1.0,
        }
    }

    /// Whether files use the type's whole range, as pictures do, and not some unit.
    pub fn spans_black_to_white(self) -> bool {
        matches!(self, Self::Unsigned(..=16))
    }

    /// `value` as a sample of this type would hold it, so that the two compare equal.
    pub fn rounded(self, value: f64) -> f64 {
        match self {
            Self::Float(16) => f16::from_f64(value).to_f64(),
            Self::Float(32) => f64::from(value as f32),
            _ => value,
        }
    }

    pub(super) fn is_readable(self) -> bool {
        matches!(
            self,
            Self::Unsigned(1 | 2 | 4 | 8 | 16 | 32 | 64)
                | Self::Signed(8 | 16 | 32 | 64)
                | Self::Float(16 | 32 | 64)
        )
    }

    pub(super) fn bytes_for(self, samples: usize) -> usize {
        (samples * usize::from(self.bits())).div_ceil(8)
    }

    pub(super) fn widen(self, bytes: &[u8], big_endian: bool, out: &mut [f64]) {
        vectorized!(widen(self, bytes, big_endian, out));
    }
}

#[inline(always)]
fn widen<S: Simd>(_: S, sample: SampleType, bytes: &[u8], big_endian: bool, out: &mut [f64]) {
    macro_rules! each {
        ($stored:ty, $value:expr) => {{
            let pairs = out.iter_mut().zip(bytes.as_chunks().0);
            if big_endian {
                for (out, stored) in pairs {
                    *out = $value(<$stored>::from_be_bytes(*stored));
                }
            } else {
                for (out, stored) in pairs {
                    *out = $value(<$stored>::from_le_bytes(*stored));
                }
            }
        }};
    }
    match sample {
        SampleType::Unsigned(8) => each!(u8, f64::from),
        SampleType::Unsigned(16) => each!(u16, f64::from),
        SampleType::Unsigned(32) => each!(u32, f64::from),
        SampleType::Unsigned(64) => each!(u64, |value| value as f64),
        SampleType::Unsigned(bits) => unpack(bytes, bits.into(), out),
        SampleType::Signed(8) => each!(i8, f64::from),
        SampleType::Signed(16) => each!(i16, f64::from),
        SampleType::Signed(32) => each!(i32, f64::from),
        SampleType::Signed(_) => each!(i64, |value| value as f64),
        SampleType::Float(16) => each!(f16, f64::from),
        SampleType::Float(32) => each!(f32, f64::from),
        SampleType::Float(_) => each!(f64, f64::from),
    }
}

/// Several samples to a byte, the first in its highest bits.
fn unpack(bytes: &[u8], bits: usize, out: &mut [f64]) {
    for (out, bit) in out.iter_mut().zip((0..).step_by(bits)) {
        *out = f64::from(bytes[bit / 8] << (bit % 8) >> (8 - bits));
    }
}

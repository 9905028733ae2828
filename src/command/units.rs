//! From degrees and fractions to the whole numbers that records hold. Each rounds and saturates, and takes NaN for 0.

use super::UNIT_ASPECT;
use crate::grid::{QUARTER_TURN, cos_sin};

/// An `Angle`, a `Repose` or a `Tilt`. It wraps.
pub fn angle_from_degrees(degrees: f64) -> u16 {
    (degrees % 360.0 * (65536.0 / 360.0)).round() as i32 as u16
}

/// An `Aspect`, from width over length. It is never 0.
pub fn aspect_from_ratio(ratio: f64) -> u16 {
    ((ratio * f64::from(UNIT_ASPECT)).round() as u16).max(1)
}

/// An `Opacity` or a `Hardness`, from 0 to 1.
pub fn byte_from_fraction(fraction: f64) -> u8 {
    (fraction * 255.0).round() as u8
}

/// The millimetres that a slope rises in a metre, as features take it.
pub fn slope_from_degrees(degrees: f64) -> i32 {
    let steepest = f64::from(QUARTER_TURN - 1) * (360.0 / 65536.0);
    let (cos, sin) = cos_sin(angle_from_degrees(degrees.clamp(-steepest, steepest)));
    (sin / cos * 1000.0).round() as i32
}

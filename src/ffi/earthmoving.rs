//! Helpers that fill in commands.

use super::boundary::{required, status};
use crate::command::{SculptCommand, units};
use crate::grid::{TerrainGrid, WorldXY};
use crate::support::error::TerrainStatus;

/// `SweepBetween`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_sweep_between_abi2(
    command: Option<&mut SculptCommand>,
    from: Option<&WorldXY>,
    to: Option<&WorldXY>,
    grid: Option<&TerrainGrid>,
) -> TerrainStatus {
    status(|| {
        required(command, "Command")?.sweep_between(
            *required(from, "From")?,
            *required(to, "To")?,
            required(grid, "Grid")?,
        )
    })
}

/// `AngleFromDegrees`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_angle_from_degrees(degrees: f64) -> u16 {
    units::angle_from_degrees(degrees)
}

/// `AspectFromRatio`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_aspect_from_ratio(ratio: f64) -> u16 {
    units::aspect_from_ratio(ratio)
}

/// `ByteFromFraction`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_byte_from_fraction(fraction: f64) -> u8 {
    units::byte_from_fraction(fraction)
}

/// `SlopeFromDegrees`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_slope_from_degrees(degrees: f64) -> i32 {
    units::slope_from_degrees(degrees)
}

//! Where the ground is seen from.

use glam::DVec3;
use smart_default::SmartDefault;

use crate::command::units::angle_from_degrees;
use crate::grid::{WorldXYZ, cos_sin};
use crate::query::HostBox;
use crate::support::error::{Result, ensure};

/// The max number of cameras of one view.
pub const MAX_CAMERAS: u32 = 16;

/// A perspective camera. Which way it looks does not matter, so turning builds nothing.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq)]
#[repr(C)]
pub struct GroundCamera {
    /// In the host's frame.
    pub position: WorldXYZ,
    /// The field of view from the bottom of the picture to the top.
    #[default(60.0)]
    pub vertical_degrees: f64,
    /// The picture's height.
    #[default(1080.0)]
    pub vertical_pixels: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Eye {
    position: DVec3,
    /// The pixels of a metre that is one of the host's units away.
    focal: f64,
}

impl Eye {
    pub fn of(camera: &GroundCamera, units_per_metre: f64) -> Result<Self> {
        let GroundCamera { position, vertical_degrees: degrees, vertical_pixels: pixels } = *camera;
        ensure!(DVec3::from(position).is_finite(), InvalidArgument, "a camera's Position must be finite");
        ensure!(
            (0.1..=179.0).contains(&degrees),
            OutOfRange,
            "VerticalDegrees is {degrees}, and must be from 0.1 to 179"
        );
        ensure!(
            (1.0..=65_536.0).contains(&pixels),
            OutOfRange,
            "VerticalPixels is {pixels}, and must be from 1 to 65536"
        );
        let (cos, sin) = cos_sin(angle_from_degrees(degrees / 2.0));
        Ok(Self { position: position.into(), focal: pixels / 2.0 * cos / sin * units_per_metre })
    }

    /// The pixels of a metre at the nearest point of a box.
    #[inline(always)]
    pub fn zoom(&self, bounds: &HostBox) -> f32 {
        let apart = (DVec3::from(bounds.min) - self.position)
            .max(self.position - DVec3::from(bounds.max))
            .max(DVec3::ZERO);
        (self.focal as f32 / (apart.length_squared() as f32).sqrt()).min(1e15)
    }
}

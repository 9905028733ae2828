//! The axes, unit and origin of a host's own coordinates.

use glam::DVec3;
use smart_default::SmartDefault;

use crate::grid::WorldXYZ;
use crate::support::abi_types::{Bool, byte_enum};
use crate::support::error::{Result, ensure};

byte_enum! {
    /// Which of a host's axes points up.
    pub enum HostUp {
        /// As in Unreal and Blender.
        Z = 0,
        /// As in Jolt, Godot and Unity.
        Y = 1,
    }
}

/// How a host counts positions. Its X is always the ground's X, and no frame mirrors the map.
/// The default is the ground's own: metres, with Z up, and left-handed like Unreal.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq)]
#[repr(C)]
pub struct HostFrame {
    /// The point of the ground's own frame that the host calls 0. Floats are precise near it.
    pub origin: WorldXYZ,
    /// 100 for centimetres.
    #[default(1.0)]
    pub units_per_metre: f64,
    /// The axis that points up.
    pub up: HostUp,
    /// With Z up, it makes the host's Y the ground's -Y. With Y up, it makes the host's Z the ground's +Y, and not -Y.
    pub right_handed: Bool,
    /// Unused.
    pub padding: [u8; 6],
}

/// A box along a host's axes, in its units. Its sides may be infinite.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct HostBox {
    /// The least X, Y and Z.
    pub min: [f64; 3],
    /// The greatest.
    pub max: [f64; 3],
}

impl HostFrame {
    pub(super) fn validate(&self) -> Result<()> {
        let units = self.units_per_metre;
        ensure!(self.up.is_known(), InvalidArgument, "Up is the unknown {:?}", self.up);
        ensure!(
            (1e-9..=1e9).contains(&units),
            InvalidArgument,
            "UnitsPerMetre is {units}, and must be from 1e-9 to 1e9"
        );
        ensure!(DVec3::from(self.origin).is_finite(), InvalidArgument, "the frame's Origin must be finite");
        Ok(())
    }

    fn y_sign(&self) -> f64 {
        if (self.up == HostUp::Y) == self.right_handed.get() { 1.0 } else { -1.0 }
    }

    /// From metres past the frame's origin.
    #[inline(always)]
    pub(super) fn offset_to_host(&self, offset: DVec3) -> DVec3 {
        let DVec3 { x, y, z } = offset * self.units_per_metre;
        let y = y * self.y_sign();
        if self.up == HostUp::Y { DVec3::new(x, z, y) } else { DVec3::new(x, y, z) }
    }

    #[inline(always)]
    pub(super) fn point_to_ground(&self, point: [f64; 3]) -> DVec3 {
        let DVec3 { x, y, z } = DVec3::from(point) / self.units_per_metre;
        let (y, z) = if self.up == HostUp::Y { (z, y) } else { (y, z) };
        DVec3::new(x, y * self.y_sign(), z) + DVec3::from(self.origin)
    }

    /// A point of the ground's own frame, as the host counts it.
    pub fn to_host(&self, point: WorldXYZ) -> Result<[f64; 3]> {
        self.validate().map(|()| self.offset_to_host(DVec3::from(point) - DVec3::from(self.origin)).into())
    }

    /// A host's point, in the ground's own frame.
    pub fn to_ground(&self, point: [f64; 3]) -> Result<WorldXYZ> {
        self.validate().map(|()| self.point_to_ground(point).into())
    }
}

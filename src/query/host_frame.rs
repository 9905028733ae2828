//! The axes, unit and origin of a host's own coordinates.

use glam::DVec3;
use smart_default::SmartDefault;

use crate::grid::WorldXYZ;
use crate::support::abi_types::{Bool, byte_enum};
use crate::support::error::{Result, ensure};

/// Further from 0 than any ground, in metres.
const FAR: f64 = 1e8;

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
    #[inline(always)]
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

    pub(super) fn y_sign(&self) -> f64 {
        if (self.up == HostUp::Y) == self.right_handed.get() { 1.0 } else { -1.0 }
    }

    /// A direction, in the host's axes.
    #[inline(always)]
    pub(super) fn turn_to_host(&self, DVec3 { x, y, z }: DVec3) -> DVec3 {
        let y = y * self.y_sign();
        if self.up == HostUp::Y { DVec3::new(x, z, y) } else { DVec3::new(x, y, z) }
    }

    /// From metres past the frame's origin.
    #[inline(always)]
    pub(super) fn offset_to_host(&self, offset: DVec3) -> DVec3 {
        self.turn_to_host(offset * self.units_per_metre)
    }

    #[inline(always)]
    pub(super) fn offset_to_ground(&self, offset: [f64; 3]) -> DVec3 {
        let DVec3 { x, y, z } = DVec3::from(offset) / self.units_per_metre;
        let (y, z) = if self.up == HostUp::Y { (z, y) } else { (y, z) };
        DVec3::new(x, y * self.y_sign(), z)
    }

    #[inline(always)]
    pub(super) fn point_to_ground(&self, point: [f64; 3]) -> DVec3 {
        self.offset_to_ground(point) + DVec3::from(self.origin)
    }

    /// From two opposite corners in the ground's own frame.
    pub(super) fn box_between(&self, a: WorldXYZ, b: WorldXYZ) -> HostBox {
        let [a, b] = [a, b].map(|corner| self.offset_to_host(DVec3::from(corner) - DVec3::from(self.origin)));
        HostBox { min: a.min(b).into(), max: a.max(b).into() }
    }

    /// The least and the greatest corner, both finite.
    #[inline(always)]
    pub(super) fn box_to_ground(&self, &HostBox { min, max }: &HostBox) -> Result<[DVec3; 2]> {
        ensure!(
            DVec3::from(min).cmple(max.into()).all(),
            InvalidArgument,
            "the box from {min:?} to {max:?} is inside out"
        );
        let [a, b] = [min, max]
            .map(|corner| self.point_to_ground(corner).clamp(DVec3::splat(-FAR), DVec3::splat(FAR)));
        Ok([a.min(b), a.max(b)])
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

//! A convex shape as a caller describes it.

use glam::{DQuat, DVec3};

use super::cuboid::Cuboid;
use super::round::Round;
use crate::grid::WorldXYZ;
use crate::support::abi_types::byte_enum;
use crate::support::error::{Result, ensure, error};

/// The limit on a shape's radius and half-sizes, in metres.
pub const MAX_SHAPE_METRES: u32 = 1_000_000;

byte_enum! {
    /// A kind of convex shape.
    pub enum GroundShapeKind {
        /// Everything within `Radius` of the centre.
        Sphere = 0,
        /// Everything within `Radius` of the line from the centre less `Half` to the centre plus `Half`.
        Capsule = 1,
        /// A box that reaches `Half` each way along its own axes, turned by `Rotation`.
        Box = 2,
    }
}

/// A convex shape about its centre, in the ground's own axes and in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundShape {
    /// A sphere's or a capsule's.
    pub radius: f64,
    /// A capsule's or a box's.
    pub half: WorldXYZ,
    /// A box's, as a quaternion of any length: X, Y, Z, W. All zeros is no turn.
    pub rotation: [f64; 4],
    /// Which of the fields above count.
    pub kind: GroundShapeKind,
    /// Unused.
    pub padding: [u8; 7],
}

pub(super) enum Checked {
    Round(Round),
    Cuboid(Cuboid),
}

impl GroundShape {
    #[inline(always)]
    pub(super) fn checked(&self) -> Result<Checked> {
        let (half, radius, max) = (DVec3::from(self.half), self.radius, f64::from(MAX_SHAPE_METRES));
        let round = |half: DVec3| {
            ensure!(
                (0.0..=max).contains(&radius),
                InvalidArgument,
                "Radius is {radius}, and must be from 0 to {max} m"
            );
            ensure!(
                half.abs().cmple(DVec3::splat(max)).all(),
                InvalidArgument,
                "Half is {half}, and must be within {max} m"
            );
            Ok(Checked::Round(Round { half, radius }))
        };
        match self.kind {
            GroundShapeKind::Sphere => round(DVec3::ZERO),
            GroundShapeKind::Capsule => round(half),
            GroundShapeKind::Box => {
                let fits = half.to_array().iter().all(|part| (0.0..=max).contains(part));
                ensure!(fits, InvalidArgument, "Half is {half}, and each part must be from 0 to {max} m");
                let turn = if self.rotation == [0.0; 4] {
                    DQuat::IDENTITY
                } else {
                    DQuat::from_array(self.rotation)
                };
                ensure!(
                    turn.length_squared().is_normal(),
                    InvalidArgument,
                    "Rotation is {turn}, which is no turn"
                );
                Ok(Checked::Cuboid(Cuboid::new(half, turn.normalize())))
            }
            unknown => Err(error!(InvalidArgument, "Kind is the unknown {unknown:?}")),
        }
    }
}

impl From<WorldXYZ> for DVec3 {
    #[inline(always)]
    fn from(WorldXYZ { x, y, z }: WorldXYZ) -> Self {
        Self { x, y, z }
    }
}

impl From<DVec3> for WorldXYZ {
    #[inline(always)]
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

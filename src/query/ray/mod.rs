//! Rays against the ground's own triangles.
//!
//! `path` puts a ray on the grid, `descent` traverses the min/max tree, `children` picks the nodes worth opening,
//! and `cell` has the one exact test. Only that test can report a hit; the rest may only rule out what is sure to miss.

mod cell;
mod children;
mod descent;
mod path;

use smart_default::SmartDefault;

use super::Snapshot;
use crate::grid::{WorldXY, WorldXYZ};
use path::Path;

/// A line of sight ignores this much at each end, so that a point on the ground is not hidden by it.
const SIGHT_MARGIN_METRES: f64 = 0.001;
/// How far past either end of a vertical ray rounding may put its hit.
const END_SLACK_METRES: f64 = 1e-9;
/// A part of a unit direction that is smaller than this is rounding, such as the cosine of a right angle.
const NEGLIGIBLE: f64 = 1e-15;

/// One ray of a batch.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq)]
#[repr(C)]
pub struct GroundRay {
    /// Where it starts, in metres. It may be off the map or under the ground.
    pub origin: WorldXYZ,
    /// It need not be normalised, but must not be 0.
    pub direction: WorldXYZ,
    /// Metres. It may be infinite. The default is in effect no limit.
    #[default(1e308)]
    pub max_distance: f64,
}

/// Where a ray first meets the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundHit {
    /// Metres.
    pub position: WorldXYZ,
    /// The triangle's unit normal. It faces up, even for a ray from below.
    pub normal: WorldXYZ,
    /// Metres from the ray's origin.
    pub distance: f64,
}

impl Snapshot {
    /// The ray's first hit, from above or below. `None` also for an invalid ray.
    pub fn raycast(&self, ray: &GroundRay) -> Option<GroundHit> {
        if ray.direction.z >= 0.0 && self.is_above_all(ray.origin.z) {
            return None;
        }
        let (direction, _) = unit_and_length(ray.direction)?;
        self.cast(ray.origin, direction, ray.max_distance)
    }

    /// Whether no ground lies between two points. False if either is not finite.
    pub fn has_line_of_sight(&self, from: WorldXYZ, to: WorldXYZ) -> bool {
        let between = WorldXYZ { x: to.x - from.x, y: to.y - from.y, z: to.z - from.z };
        let Some((direction, length)) = unit_and_length(between) else {
            return between == WorldXYZ::default();
        };
        let [x, y, z] = direction.map(|part| part * SIGHT_MARGIN_METRES);
        let origin = WorldXYZ { x: from.x + x, y: from.y + y, z: from.z + z };
        self.cast(origin, direction, length - 2.0 * SIGHT_MARGIN_METRES).is_none()
    }

    #[inline(always)]
    fn cast(&self, origin: WorldXYZ, direction: [f64; 3], max_distance: f64) -> Option<GroundHit> {
        let stays_above =
            self.is_above_all(origin.z) && self.is_above_all(origin.z + direction[2] * max_distance);
        if stays_above || max_distance.is_nan() || max_distance < 0.0 || !origin.z.is_finite() {
            None
        } else if direction[0] == 0.0 && direction[1] == 0.0 {
            self.cast_vertical(origin, direction[2], max_distance)
        } else {
            descent::first_hit(self, &Path::new(self.ground.frame(), origin, direction, max_distance)?)
        }
    }

    #[inline(always)]
    fn is_above_all(&self, metres: f64) -> bool {
        metres * 1000.0 > f64::from(self.ground.top()) + 1.0
    }

    /// By the same lookup as a height, so the two agree even on the very edge of a hole.
    #[inline(always)]
    fn cast_vertical(&self, origin: WorldXYZ, up: f64, max_distance: f64) -> Option<GroundHit> {
        let (z, tilt) = self.surface_at(WorldXY { x: origin.x, y: origin.y })?;
        let distance = (z - origin.z) * up.signum();
        (-END_SLACK_METRES..=max_distance + END_SLACK_METRES).contains(&distance).then(|| GroundHit {
            position: WorldXYZ { z, ..origin },
            normal: tilt.normal(),
            distance: distance.clamp(0.0, max_distance),
        })
    }
}

/// `None` if the vector is 0 or not finite.
#[inline(always)]
pub(super) fn unit_and_length(WorldXYZ { x, y, z }: WorldXYZ) -> Option<([f64; 3], f64)> {
    let squared = |[x, y, z]: [f64; 3]| x * x + y * y + z * z;
    let (mut parts, mut scale) = ([x, y, z], 1.0);
    if !(1e-200..1e200).contains(&squared(parts)) {
        // The squares overflowed or vanished.
        scale = x.abs().max(y.abs()).max(z.abs());
        parts = parts.map(|part| part / scale);
        if squared(parts).is_nan() {
            return None;
        }
    }
    let length = squared(parts).sqrt();
    Some((
        parts.map(|part| if part.abs() < NEGLIGIBLE * length { 0.0 } else { part / length }),
        length * scale,
    ))
}

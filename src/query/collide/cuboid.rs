//! A turned box against one triangle, by the 13 axes that can separate them.

use arrayvec::ArrayVec;
use glam::{DMat3, DQuat, DVec3};

use super::SKIN;
use super::convex::{Convex, Impact, Push};
use super::face::Face;
use crate::support::simd::{fast_max, fast_min};

/// A thinner box could pass between two triangles while it only touched each.
const MIN_HALF: f64 = 10.0 * SKIN;

pub(super) struct Cuboid {
    half: DVec3,
    to_ground: DMat3,
    to_box: DMat3,
}

/// Seen along `direction`, the box overlaps the triangle while its centre is from `low` to `high`.
#[derive(Clone, Copy)]
struct Axis {
    /// In the box's frame, and of any length.
    direction: DVec3,
    low: f64,
    high: f64,
}

impl Cuboid {
    pub fn new(half: DVec3, rotation: DQuat) -> Self {
        let to_ground = DMat3::from_quat(rotation);
        Self { half: half.max(DVec3::splat(MIN_HALF)), to_ground, to_box: to_ground.transpose() }
    }

    #[inline(always)]
    fn reach(&self, direction: DVec3) -> f64 {
        self.half.dot(direction.abs())
    }

    /// Gives `take` each axis until it returns `None`. Faces come first, so that they win ties against edges.
    #[inline(always)]
    fn for_axes(&self, face: &Face, normal: DVec3, mut take: impl FnMut(Axis) -> Option<()>) -> Option<()> {
        let [a, b, c] = face.corners.map(|corner| self.to_box * corner);
        let between = |direction: DVec3, p: f64, q: f64| {
            let reach = self.reach(direction);
            Axis { direction, low: fast_min(p, q) - reach, high: fast_max(p, q) + reach }
        };
        take(between(normal, a.dot(normal), a.dot(normal)))?;
        let (lows, highs) = (a.min(b).min(c) - self.half, a.max(b).max(c) + self.half);
        take(Axis { direction: DVec3::Z, low: lows.z, high: highs.z })?;
        take(Axis { direction: DVec3::X, low: lows.x, high: highs.x })?;
        take(Axis { direction: DVec3::Y, low: lows.y, high: highs.y })?;
        for (from, to, opposite) in [(a, b, c), (b, c, a), (c, a, b)] {
            let DVec3 { x, y, z } = to - from;
            for across in [DVec3::new(0.0, -z, y), DVec3::new(z, 0.0, -x), DVec3::new(-y, x, 0.0)] {
                // Parallel edges make no axis.
                if across.abs().element_sum() > 1e-9 {
                    take(between(across, from.dot(across), opposite.dot(across)))?;
                }
            }
        }
        Some(())
    }
}

impl Convex for Cuboid {
    #[inline(always)]
    fn extent(&self) -> DVec3 {
        self.to_ground.abs() * self.half
    }

    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        self.to_ground * self.half.copysign(self.to_box * direction)
    }

    #[inline(always)]
    fn misses(&self, [middle, half]: [DVec3; 2], from: DVec3, to: DVec3, depth: f64) -> bool {
        let reach = self.to_box.abs() * half + self.half + (SKIN - depth);
        let (first, last) = (self.to_box * (middle - from), self.to_box * (middle - to));
        (first.min(last).cmpgt(reach) | first.max(last).cmplt(-reach)).any()
    }

    #[inline(always)]
    fn impact(&self, face: &Face, direction: DVec3, enter: f64, horizon: f64) -> Option<Impact> {
        let normal = self.to_box * face.normal;
        face.plane_reached(self.reach(normal), direction, enter, horizon)?;
        let heading = self.to_box * direction;
        let (mut travel, mut leave, mut last_to_close) = (-1.0, horizon, DVec3::ZERO);
        self.for_axes(
            face,
            normal,
            #[inline(always)]
            |Axis { direction: axis, low, high }| {
                let (speed, skin) = (heading.dot(axis), SKIN * axis.abs().element_sum());
                // Counted along the motion.
                let (near, far) = if speed < 0.0 { (-high, -low) } else { (low, high) };
                if far <= skin || speed.abs() * horizon <= near + skin {
                    return None;
                }
                let pace = speed.abs().recip();
                if near >= -skin && fast_max(near, 0.0) * pace > travel + 1e-12 {
                    (travel, last_to_close) = (fast_max(near, 0.0) * pace, axis * -speed.signum());
                }
                leave = fast_min(leave, (far - skin) * pace);
                (travel <= leave).then_some(())
            },
        )?;
        Some(if travel < 0.0 {
            Impact::Inside
        } else {
            Impact::At { travel, normal: (self.to_ground * last_to_close).normalize() }
        })
    }

    /// The middle of what is left of the triangle when it is cut down to the box.
    fn touched(&self, face: &Face, centre: DVec3) -> DVec3 {
        let mut polygon: ArrayVec<DVec3, 12> =
            face.corners.map(|corner| self.to_box * (corner - centre)).into_iter().collect();
        for (axis, side) in [2, 0, 1].into_iter().flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let beyond = |point: DVec3| point[axis] * side - (self.half[axis] + SKIN);
            let Some(mut from) =
                polygon.last().copied().filter(|_| polygon.iter().any(|&point| beyond(point) > 0.0))
            else {
                continue;
            };
            for to in polygon.take() {
                let (before, after) = (beyond(from), beyond(to));
                let crossing =
                    ((before > 0.0) != (after > 0.0)).then(|| from.lerp(to, before / (before - after)));
                for kept in [crossing, (after <= 0.0).then_some(to)].into_iter().flatten() {
                    // Only rounding can make more than nine corners, and then some coincide.
                    _ = polygon.try_push(kept);
                }
                from = to;
            }
        }
        if polygon.is_empty() {
            return face.nearest_to(centre);
        }
        centre + self.to_ground * (polygon.iter().sum::<DVec3>() / polygon.len() as f64)
    }

    #[inline(always)]
    fn push_deeper_than(&self, face: &Face, depth: f64) -> Option<Push> {
        let normal = self.to_box * face.normal;
        if self.reach(normal) - face.height_of(DVec3::ZERO).abs() <= depth {
            return None;
        }
        let (mut least, mut way) = (f64::INFINITY, DVec3::ZERO);
        self.for_axes(
            face,
            normal,
            #[inline(always)]
            |Axis { direction, low, high }| {
                let overlap = fast_min(high, -low) / direction.length();
                if overlap < least {
                    (least, way) = (overlap, if high < -low { direction } else { -direction });
                }
                (least > depth).then_some(())
            },
        )?;
        Some(Push { depth: least, normal: (self.to_ground * way).normalize(), nearest: None })
    }
}

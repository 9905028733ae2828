//! A cell's two triangles, in metres from a probe's start.

use glam::DVec3;

use super::SKIN;
use super::walk::{Cell, Probe};
use crate::support::simd::{fast_max, fast_min};

/// One triangle of the ground.
#[derive(Clone, Copy)]
pub(super) struct Face {
    /// The cell's first post, the post off the diagonal, and the cell's last post.
    pub corners: [DVec3; 3],
    /// Upward, and of unit length.
    pub normal: DVec3,
    /// Whether the post off the diagonal is the one along X.
    is_along_x: bool,
}

/// A cell's four posts: its first, those along X and along Y, and its last.
#[derive(Clone, Copy)]
pub(super) struct Quad(pub [DVec3; 4]);

impl Quad {
    #[inline(always)]
    pub fn of(cell: &Cell<'_>, probe: &Probe) -> Self {
        let post = |x: usize, y: usize| {
            let along = |axis: usize, step: usize| f64::from(cell.at[axis] + step as u32) * probe.spacing;
            DVec3::new(along(0, x), along(1, y), f64::from(cell.posts[y][x]) * 0.001) + probe.corner
        };
        Self([post(0, 0), post(1, 0), post(0, 1), post(1, 1)])
    }

    /// The middle and the half-size of its bounding box.
    #[inline(always)]
    pub fn bounds(&self) -> [DVec3; 2] {
        let [first, a, b, last] = self.0;
        let low = first.with_z(fast_min(fast_min(first.z, a.z), fast_min(b.z, last.z)));
        let high = last.with_z(fast_max(fast_max(first.z, a.z), fast_max(b.z, last.z)));
        [(low + high) * 0.5, (high - low) * 0.5]
    }

    /// How far along `direction` it reaches.
    #[inline(always)]
    pub fn furthest(&self, direction: DVec3) -> f64 {
        let [a, b, c, d] = self.0;
        fast_max(fast_max(a.dot(direction), b.dot(direction)), fast_max(c.dot(direction), d.dot(direction)))
    }

    #[inline(always)]
    pub fn face(&self, is_along_x: bool) -> Face {
        let [first, along_x, along_y, last] = self.0;
        let side = if is_along_x { along_x } else { along_y };
        let (before, after) = (first.z - side.z, side.z - last.z);
        let (fall_x, fall_y) = if is_along_x { (before, after) } else { (after, before) };
        let normal = DVec3::new(fall_x, fall_y, last.x - first.x).normalize();
        Face { corners: [first, side, last], normal, is_along_x }
    }

    #[inline(always)]
    pub fn faces(&self) -> [Face; 2] {
        [self.face(true), self.face(false)]
    }
}

impl Face {
    #[inline(always)]
    pub fn edges(&self) -> [[DVec3; 2]; 3] {
        let [first, side, last] = self.corners;
        [[first, side], [side, last], [last, first]]
    }

    /// How far a point is above the triangle's plane.
    #[inline(always)]
    pub fn height_of(&self, point: DVec3) -> f64 {
        (point - self.corners[0]).dot(self.normal)
    }

    /// For each of `edges`, whether a point of the plane is beyond it.
    #[inline(always)]
    pub fn edges_before(&self, point: DVec3) -> [bool; 3] {
        let ([first, _, last], axis) = (self.corners, usize::from(!self.is_along_x));
        let (major, minor) = (point[axis] - first[axis], point[1 - axis] - first[1 - axis]);
        [minor < 0.0, point[axis] > last[axis], minor > major]
    }

    /// The triangle's nearest point.
    #[inline(always)]
    pub fn nearest_to(&self, point: DVec3) -> DVec3 {
        let foot = point - self.normal * self.height_of(point);
        let (mut nearest, mut least) = (foot, f64::INFINITY);
        for ([from, to], is_beyond) in self.edges().into_iter().zip(self.edges_before(foot)) {
            if is_beyond {
                let along = to - from;
                let on_edge = from + along * unit_clamp((point - from).dot(along) / along.length_squared());
                let squared = on_edge.distance_squared(point);
                if squared < least {
                    (nearest, least) = (on_edge, squared);
                }
            }
        }
        nearest
    }

    /// A time before which a shape cannot touch the triangle's plane, or `None` if it is clear of it throughout.
    /// The shape reaches this far along the normal either way.
    #[inline(always)]
    pub fn plane_reached(&self, reach: f64, direction: DVec3, enter: f64, horizon: f64) -> Option<f64> {
        let (height, climb) = (self.height_of(DVec3::ZERO), direction.dot(self.normal));
        let (first, last) = (height + climb * enter, height + climb * horizon);
        if fast_min(first, last) - reach >= -SKIN || fast_max(first, last) + reach < -SKIN {
            return None;
        }
        Some(if first > reach { (reach - height) / climb } else { enter })
    }
}

#[inline(always)]
pub(super) fn unit_clamp(share: f64) -> f64 {
    fast_min(fast_max(share, 0.0), 1.0)
}

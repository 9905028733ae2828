//! The walls that close the solid at holes and at the map's rim.

use glam::DVec3;

use super::face::Quad;
use super::solid::Solid;
use super::triangles::{GroundTriangle, SIDES};
use super::walk::Cell;

/// The posts along the top of a side, from left to right as seen from outside with X east and Y north.
#[inline(always)]
fn top_of(quad: &Quad, side: usize) -> [DVec3; 2] {
    [[0, 1], [1, 3], [2, 0], [3, 2]][side].map(|post| quad.0[post])
}

impl Solid<'_> {
    /// The part of a wall between two levels, and a cell past each. A whole wall would be too thin for floats.
    pub(super) fn wall_triangles(
        &self,
        cell: &Cell<'_>,
        quad: &Quad,
        side: usize,
        [low, high]: [f64; 2],
    ) -> Option<[GroundTriangle; 2]> {
        let (posts, spare) = (top_of(quad, side), quad.0[3].x - quad.0[0].x);
        let (lower, higher) = (posts[0].z.min(posts[1].z), posts[0].z.max(posts[1].z));
        if self.depth == 0.0 || low > higher || high < lower - self.depth {
            return None;
        }
        let has_top = lower <= high + spare;
        let [left, right] = posts.map(|post| if has_top { post } else { post.with_z(high + spare) });
        let foot = |post: DVec3, top: DVec3| {
            post.with_z((post.z - self.depth).max(low.min(lower) - spare).min(top.z))
        };
        let (left_foot, right_foot) = (foot(posts[0], left), foot(posts[1], right));
        let part = 2 + 2 * side as u8;
        Some([
            GroundTriangle::new(self.frame, cell, part, [left_foot, right_foot, right], [false; 3]),
            GroundTriangle::new(
                self.frame,
                cell,
                part + 1,
                [right, left, left_foot],
                [has_top, false, false],
            ),
        ])
    }

    /// How far a ray from 0 along a unit direction goes to the outside of a wall.
    pub(super) fn distance_to_wall(&self, quad: &Quad, side: usize, direction: DVec3) -> Option<f64> {
        let ([left, right], outward) = (top_of(quad, side), outward(side));
        let closing = direction.dot(outward);
        let distance = left.dot(outward) / closing;
        let (point, along) = (direction * distance, (right - left).truncate());
        let share = (point - left).truncate().dot(along) / along.length_squared();
        let below = left.lerp(right, share).z - point.z;
        // The slack closes the seam between two walls.
        let is_within = (-1e-9..=1.0 + 1e-9).contains(&share) && (0.0..=self.depth).contains(&below);
        (closing < 0.0 && distance >= 0.0 && is_within).then_some(distance)
    }
}

pub(super) fn outward(side: usize) -> DVec3 {
    DVec3::new(SIDES[side][0].into(), SIDES[side][1].into(), 0.0)
}

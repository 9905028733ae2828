//! Rays against the solid, in a host's frame.

use glam::DVec3;

use super::face::Quad;
use super::solid::Solid;
use super::triangle_id::TriangleId;
use super::walk::{Probe, walk};
use super::walls::outward;
use crate::grid::WorldXY;
use crate::query::GroundRay;

/// Where a ray first meets the solid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundSolidHit {
    /// The share of the ray's travel. It is 0 for a ray that starts inside.
    pub fraction: f64,
    /// The unit normal, out of the solid, in the host's axes.
    pub normal: [f32; 3],
    /// As `FGroundTriangle::Id`.
    pub id: u32,
}

/// A hit in the ground's own frame.
struct Met {
    distance: f64,
    normal: DVec3,
    id: TriangleId,
}

impl Solid<'_> {
    /// The first hit from `from` to `from + travel`.
    pub fn raycast(&self, from: [f64; 3], travel: [f64; 3]) -> Option<GroundSolidHit> {
        let (from, travel) = (self.frame.point_to_ground(from), self.frame.offset_to_ground(travel));
        let (met, fraction) = if self.holds(from) {
            let normal = self.snapshot.normal_at(WorldXY { x: from.x, y: from.y })?.into();
            (Met { distance: 0.0, normal, id: self.surface_id_at(from)? }, 0.0)
        } else {
            let length = travel.length();
            let met = self.first_met(from, travel.try_normalize()?, length)?;
            let fraction = met.distance / length;
            (met, fraction)
        };
        Some(GroundSolidHit {
            fraction,
            normal: self.frame.turn_to_host(met.normal).as_vec3().into(),
            id: met.id.0,
        })
    }

    fn first_met(&self, from: DVec3, direction: DVec3, length: f64) -> Option<Met> {
        let ray = GroundRay { origin: from.into(), direction: direction.into(), max_distance: length };
        let surface = self.snapshot.raycast(&ray).and_then(|hit| {
            let id = self.surface_id_at(hit.position.into())?;
            Some(Met { distance: hit.distance, normal: hit.normal.into(), id })
        });
        let length = surface.as_ref().map_or(length, |met| met.distance);
        let probe = self.reaching_up(from, from, direction);
        let Some(span) = from.is_finite().then(|| probe.over_map(self.snapshot, length)).flatten() else {
            return surface;
        };
        // Most rays are spared the search for walls: one that passed under the surface would not end above it.
        let is_in_the_open = |distance: f64| {
            let point = from + direction * distance;
            point.z * 1000.0 >= f64::from(self.snapshot.ground.top())
                || self.snapshot.height_at(WorldXY { x: point.x, y: point.y }).is_some_and(|z| point.z >= z)
        };
        let inset = ((span.leave - span.enter) / 2.0).min(1e-4);
        if is_in_the_open(span.enter + inset) && is_in_the_open(span.leave - inset) {
            return surface;
        }
        let (from_start, mut first) = (Probe::new(self.snapshot, from, DVec3::ZERO, DVec3::ZERO), surface);
        let mut horizon = length;
        walk(self.snapshot, &probe, span, |cell, _| {
            let (quad, around) = (Quad::of(&cell, &from_start), self.snapshot.posts_around(&cell));
            for side in (0..4).filter(|&side| around[side].is_none()) {
                if let Some(distance) =
                    self.distance_to_wall(&quad, side, direction).filter(|&to| to <= horizon)
                {
                    horizon = distance;
                    first = Some(Met {
                        distance,
                        normal: outward(side),
                        id: TriangleId::of(&cell, 2 + 2 * side as u8),
                    });
                }
            }
            horizon
        });
        first
    }
}

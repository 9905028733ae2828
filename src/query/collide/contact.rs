//! How deep a shape is in the ground, and which way is out.

use glam::DVec3;

use super::SKIN;
use super::convex::{Convex, Push};
use super::face::Quad;
use super::guess::likeliest_quad;
use super::shape::{Checked, GroundShape};
use super::sweep::Swept;
use super::walk::{Probe, walk};
use crate::grid::{WorldXY, WorldXYZ};
use crate::query::Snapshot;
use crate::support::error::Result;

/// A shape's deepest contact with the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundContact {
    /// The point of the ground that the shape touches once it has moved out, in metres.
    pub position: WorldXYZ,
    /// The unit direction in which to move the shape.
    pub normal: WorldXYZ,
    /// How far to move it, in metres.
    pub depth: f64,
}

/// A move that frees a shape, and the ground's normal where it comes out.
struct WayOut {
    contact: GroundContact,
    surface_normal: DVec3,
}

impl Snapshot {
    /// `None` if the shape is clear of the ground or only touches it, or `centre` is not finite.
    pub fn contact(&self, shape: &GroundShape, centre: WorldXYZ) -> Result<Option<GroundContact>> {
        let centre = DVec3::from(centre);
        Ok(match shape.checked()? {
            _ if !centre.is_finite() => None,
            Checked::Round(round) => self.contact_of(&round, centre),
            Checked::Cuboid(cuboid) => self.contact_of(&cuboid, centre),
        })
    }

    fn contact_of(&self, shape: &impl Convex, centre: DVec3) -> Option<GroundContact> {
        let deepest = self.deepest_push(shape, centre);
        if !self.is_under_ground(centre)
            && let Push { depth, normal, nearest: Some(nearest) } = deepest?
        {
            return Some(GroundContact { position: (centre + nearest).into(), normal: normal.into(), depth });
        }
        // One triangle's push may point into its neighbour. So each way out is proved by sweeping back along it.
        let lift = || {
            let (extent, flat) = (shape.extent(), |point: DVec3| WorldXY { x: point.x, y: point.y });
            let top_mm = self.height_range_over(flat(centre - extent), flat(centre + extent))?.max_mm;
            self.way_out(shape, centre, DVec3::Z, f64::from(top_mm + 1) * 0.001 + extent.z - centre.z)
        };
        let near = deepest.and_then(|push| self.way_out(shape, centre, push.normal, 1.5 * push.depth));
        let mut best = near.or_else(lift)?;
        let at_least = deepest.map_or(0.0, |push| push.depth);
        for direction in [Some(best.surface_normal), deepest.map(|push| push.normal)].into_iter().flatten() {
            if best.contact.depth > at_least * 1.001
                && direction.dot(best.contact.normal.into()) < 1.0 - 1e-6
                && let Some(shorter) = self.way_out(shape, centre, direction, best.contact.depth)
            {
                best = shorter;
            }
        }
        Some(best.contact)
    }

    fn deepest_push(&self, shape: &impl Convex, centre: DVec3) -> Option<Push> {
        let (probe, mut deepest) = (Probe::new(self, centre, shape.extent(), DVec3::ZERO), None);
        let span = probe.over_map(self, 0.0)?;
        if let Some(quad) = likeliest_quad(self, &probe, shape, DVec3::ZERO) {
            deepen(&mut deepest, shape, &quad);
        }
        walk(self, &probe, span, |cell, _| {
            deepen(&mut deepest, shape, &Quad::of(&cell, &probe));
            0.0
        });
        deepest
    }

    /// `None` unless the shape is free after `length` along `direction`.
    fn way_out(&self, shape: &impl Convex, centre: DVec3, direction: DVec3, length: f64) -> Option<WayOut> {
        let Swept::Hit(hit) = self.sweep_convex(shape, centre + direction * length, -direction, length)
        else {
            return None;
        };
        let contact =
            GroundContact { position: hit.position, normal: direction.into(), depth: length - hit.distance };
        // From beyond the rim or inside a hole, the sweep may have passed under the ground.
        (!self.is_under_ground(centre + direction * contact.depth))
            .then(|| WayOut { contact, surface_normal: hit.normal.into() })
    }
}

#[inline(always)]
fn deepen(deepest: &mut Option<Push>, shape: &impl Convex, quad: &Quad) {
    let depth = |deepest: &Option<Push>| deepest.map_or(SKIN, |push| push.depth);
    // What the deepest push so far would clear cannot need a deeper one.
    let is_cleared =
        |Push { depth, normal, .. }| quad.furthest(normal) <= shape.support(-normal).dot(normal) + depth;
    if !deepest.is_some_and(is_cleared)
        && !shape.misses(quad.bounds(), DVec3::ZERO, DVec3::ZERO, depth(deepest))
    {
        for face in quad.faces() {
            if let Some(push) = shape.push_deeper_than(&face, depth(deepest)) {
                *deepest = Some(push);
            }
        }
    }
}

//! Where a moving shape first touches the ground.

use glam::DVec3;

use super::SKIN;
use super::convex::{Convex, Impact};
use super::face::{Face, Quad};
use super::guess::likeliest_quad;
use super::shape::{Checked, GroundShape};
use super::walk::{Probe, Span, walk};
use crate::grid::WorldXY;
use crate::query::ray::unit_and_length;
use crate::query::{GroundHit, GroundRay, Snapshot};
use crate::support::error::Result;

/// The answer to a sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundSweep {
    /// The point touched, the normal from the ground to the shape, and how far the centre travelled.
    pub hit: GroundHit,
    /// If set, the distance is 0, and the point and the normal are those of the deepest contact.
    pub starts_inside: bool,
}

pub(super) enum Swept {
    Clear,
    Hit(GroundHit),
    Inside,
}

impl Snapshot {
    /// Moves a shape's centre along a ray. `None` if it touches nothing, or the ray is invalid.
    pub fn sweep(&self, shape: &GroundShape, ray: &GroundRay) -> Result<Option<GroundSweep>> {
        let (checked, origin) = (shape.checked()?, DVec3::from(ray.origin));
        let is_valid = origin.is_finite() && ray.max_distance >= 0.0;
        let Some((direction, _)) = unit_and_length(ray.direction).filter(|_| is_valid) else {
            return Ok(None);
        };
        let swept = match &checked {
            Checked::Round(round) => self.sweep_convex(round, origin, direction.into(), ray.max_distance),
            Checked::Cuboid(cuboid) => self.sweep_convex(cuboid, origin, direction.into(), ray.max_distance),
        };
        Ok(match swept {
            Swept::Clear => None,
            Swept::Hit(hit) => Some(GroundSweep { hit, starts_inside: false }),
            Swept::Inside => {
                let (position, normal) = self
                    .contact(shape, ray.origin)?
                    .map_or((ray.origin, DVec3::Z.into()), |contact| (contact.position, contact.normal));
                Some(GroundSweep { hit: GroundHit { position, normal, distance: 0.0 }, starts_inside: true })
            }
        })
    }

    pub(super) fn sweep_convex(
        &self,
        shape: &impl Convex,
        origin: DVec3,
        direction: DVec3,
        length: f64,
    ) -> Swept {
        if self.is_under_ground(origin) {
            return Swept::Inside;
        }
        let mut probe = Probe::new(self, origin, shape.extent(), direction);
        let Some(Span { enter, leave }) = probe.over_map(self, length) else { return Swept::Clear };
        // Counting from where the map begins keeps a sweep from afar precise. Rounding must not put that in the ground.
        let skipped = enter * (1.0 - 1e-12);
        probe.corner -= direction * skipped;
        let mut search =
            Search { shape, direction, horizon: leave - skipped, first: None, floor: (DVec3::ZERO, -1.0) };
        if let Some(quad) = likeliest_quad(self, &probe, shape, direction) {
            search.try_faces(&quad, 0.0);
        }
        walk(self, &probe, Span { enter: 0.0, leave: search.horizon }, |cell, enter| {
            search.try_quad(&Quad::of(&cell, &probe), enter);
            search.horizon
        });
        let Search { horizon, first, .. } = search;
        match first {
            _ if horizon < 0.0 => Swept::Inside,
            None => Swept::Clear,
            Some((face, normal)) => Swept::Hit(GroundHit {
                position: (origin + direction * skipped + shape.touched(&face, direction * horizon)).into(),
                normal: normal.into(),
                distance: (skipped + horizon).min(length),
            }),
        }
    }

    #[inline(always)]
    pub(super) fn is_under_ground(&self, point: DVec3) -> bool {
        self.height_at(WorldXY { x: point.x, y: point.y }).is_some_and(|height| height - point.z > SKIN)
    }
}

struct Search<'a, C> {
    shape: &'a C,
    direction: DVec3,
    /// How far the shape gets, of what is known so far. Negative if it starts inside.
    horizon: f64,
    /// What stops it there, and the normal.
    first: Option<(Face, DVec3)>,
    /// The plane of that touch, as its normal and offset. The shape is never below it.
    floor: (DVec3, f64),
}

impl<C: Convex> Search<'_, C> {
    #[inline(always)]
    fn try_quad(&mut self, quad: &Quad, enter: f64) {
        let (from, to) = (self.direction * enter, self.direction * self.horizon);
        if quad.furthest(self.floor.0) > self.floor.1 && !self.shape.misses(quad.bounds(), from, to, 0.0) {
            self.try_faces(quad, enter);
        }
    }

    fn try_faces(&mut self, quad: &Quad, enter: f64) {
        for face in quad.faces() {
            match self.shape.impact(&face, self.direction, enter, self.horizon) {
                Some(Impact::At { travel, normal }) if travel <= self.horizon => {
                    (self.horizon, self.first) = (travel, Some((face, normal)));
                    self.floor =
                        (normal, (self.direction * travel + self.shape.support(-normal)).dot(normal) + SKIN);
                }
                Some(Impact::Inside) => return self.horizon = -1.0,
                _ => {}
            }
        }
    }
}

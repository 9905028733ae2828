//! What physics asks: the triangles under a box, and sweeps and contacts of convex shapes.
//!
//! `walk` finds the cells near a moving box, and `face` makes their triangles. `round` and `cuboid` test one shape
//! against one triangle. All of them count metres from the shape's centre, so precision is the same all over the map.
//! `solid`, with `walls`, `solid_ray` and `changed`, is the ground as the physics adapters see it.

mod changed;
mod contact;
mod convex;
mod cuboid;
mod face;
mod guess;
mod round;
mod shape;
mod solid;
mod solid_ray;
mod sweep;
mod triangle_id;
mod triangles;
mod walk;
mod walls;

pub use contact::GroundContact;
pub use shape::{GroundShape, GroundShapeKind, MAX_SHAPE_METRES};
pub use solid::{GroundSolidOptions, Solid};
pub use solid_ray::GroundSolidHit;
pub use sweep::GroundSweep;
pub use triangles::GroundTriangle;

/// An overlap of up to this many metres counts as touching. So a shape that rests on the ground can slide over it.
const SKIN: f64 = 1e-6;

//! What physics asks: the triangles under a box, and sweeps and contacts of convex shapes.
//!
//! `walk` finds the cells near a moving box, and `face` makes their triangles. `round` and `cuboid` test one shape
//! against one triangle. All of them count metres from the shape's centre, so precision is the same all over the map.

mod contact;
mod convex;
mod cuboid;
mod face;
mod guess;
mod host_frame;
mod round;
mod shape;
mod sweep;
mod triangles;
mod walk;

pub use contact::GroundContact;
pub use host_frame::{HostBox, HostFrame, HostUp};
pub use shape::{GroundShape, GroundShapeKind, MAX_SHAPE_METRES};
pub use sweep::GroundSweep;
pub use triangles::GroundTriangle;

/// An overlap of up to this many metres counts as touching. So a shape that rests on the ground can slide over it.
const SKIN: f64 = 1e-6;

//! What renderers and cookers take: a patch's vertices and indices, and an adaptive mesh.

mod indices;
mod patch;
mod rtin;
mod simplify;
mod surface;
mod vertices;

pub use indices::PATCH_MAX_INDICES;
pub use patch::{GroundMeshOptions, GroundPatch, PATCH_SIDE, PATCH_VERTICES};
pub use simplify::{GroundSimplifyOptions, MAX_SIMPLIFY_LEVEL, SimplifiedMesh};
pub use vertices::PatchAttributes;

//! The snapshot, and the questions that any thread may ask it. None takes a lock.

mod batch;
mod changes;
mod collide;
mod copy;
mod drape;
mod far;
mod far_heights;
mod features;
mod host_frame;
mod loose;
mod mesh;
mod point;
mod range;
mod ray;
mod rects;
mod snapshot;
pub mod tile_queue;
mod tiles;
mod triangle;
pub mod view;

pub use changes::GroundTileChange;
pub use collide::{
    GroundContact, GroundShape, GroundShapeKind, GroundSolidHit, GroundSolidOptions, GroundSweep,
    GroundTriangle, MAX_SHAPE_METRES, Solid,
};
pub use copy::heights::GroundHeightScale;
pub use copy::normals::GroundNormal;
pub use copy::raster::{GroundRect, GroundStrides, Raster};
pub use copy::surface::GroundClassMap;
pub use drape::{DrapeEnd, DrapeOptions};
pub use far::{FAR_TILE_CELLS, FAR_TILE_POSTS};
pub use host_frame::{HostBox, HostFrame, HostUp};
pub use loose::{GroundLoose, NO_MATERIAL};
pub use mesh::{
    GroundMeshOptions, GroundPatch, GroundSimplifyOptions, MAX_SIMPLIFY_LEVEL, PATCH_MAX_INDICES, PATCH_SIDE,
    PATCH_VERTICES, PatchAttributes, SimplifiedMesh,
};
pub use point::{GroundPaint, GroundSample};
pub use range::GroundHeightRange;
pub use ray::{GroundHit, GroundRay};
pub(crate) use rects::{cells_of, posts_of};
pub use snapshot::Snapshot;

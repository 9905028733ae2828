//! Questions that any thread may ask a snapshot. None takes a lock, and none that succeeds allocates.

mod batch;
mod changes;
mod copy_heights;
mod copy_normals;
mod copy_surface;
mod far;
mod piece;
mod places;
mod point;
mod range;
mod raster;
mod ray;
mod tiles;
mod triangle;

pub use changes::GroundTileChange;
pub use copy_heights::GroundHeightScale;
pub use copy_normals::GroundNormal;
pub use copy_surface::GroundClassMap;
pub use far::{FAR_TILE_CELLS, FAR_TILE_POSTS};
pub use places::to_millimetres;
pub(crate) use places::{cells_of, posts_of};
pub use point::{GroundPaint, GroundSample};
pub use range::GroundHeightRange;
pub use raster::{GroundRect, GroundStrides, Raster};
pub use ray::{GroundHit, GroundRay};

//! Questions that any thread may ask a snapshot. None takes a lock or allocates.

mod changes;
mod copy_heights;
mod copy_normals;
mod copy_surface;
mod point;
mod raster;
mod tiles;

pub use changes::GroundTileChange;
pub use copy_heights::GroundHeightScale;
pub use copy_normals::GroundNormal;
pub use copy_surface::GroundClassMap;
pub use raster::{GroundRect, GroundStrides, Raster};

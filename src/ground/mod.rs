//! The ground as copy-on-write tiles, with their height bounds and content hashes.

mod authored;
mod base;
mod bounds;
mod ceilings;
mod classes;
pub(crate) mod codec;
mod digest;
mod frame;
mod heights;
pub(crate) mod lanes;
mod layer;
pub(crate) mod layout;
mod paint;
mod prefetch;
mod tile;
mod tree;
mod volume;

pub use authored::BaseLayers;
#[cfg(feature = "heightmap")]
pub(crate) use authored::bad_class;
pub use base::{Base, BaseBuilder, MAX_WORLD_CELLS};
pub(crate) use bounds::Bounds;
pub(crate) use ceilings::BLOCK;
pub(crate) use classes::Classes;
pub(crate) use digest::digest_of;
pub(crate) use frame::Frame;
pub use heights::MAX_HEIGHT_MM;
pub(crate) use heights::{Heights, HeightsPool, Posts};
pub(crate) use layer::{Flags, Layer, LayerKind};
pub use paint::PAINT_LAYERS;
pub(crate) use paint::{Paint, Weights};
pub(crate) use prefetch::prefetch;
pub(crate) use tile::{Cover, Tile};
pub(crate) use tree::{FAN, Ground, Rank};
pub(crate) use volume::Volumes;

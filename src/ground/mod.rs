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
mod node;
mod page;
mod paint;
mod prefetch;
mod samples;
mod sampling;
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
pub(crate) use node::{FAN, Square};
pub use page::{COARSEST_LEVEL, GroundPageXY, PAGE_CELLS};
pub(crate) use page::{CoarsePage, ColdTile, FinePage, Page, PageExtent, blank_page};
pub use paint::PAINT_LAYERS;
pub(crate) use paint::{Paint, Weights, upper_weights, weights_of};
pub(crate) use prefetch::prefetch;
pub(crate) use samples::Samples;
pub(crate) use sampling::CoarseTile;
pub(crate) use tile::{Cover, Tile};
pub(crate) use tree::{Ground, Rank};
pub(crate) use volume::Volumes;

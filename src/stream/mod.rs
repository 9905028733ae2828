//! Streaming: the pack that holds a base at every LOD, and which pages to hold at which.

mod bake;
pub(crate) mod cold;
mod edit_pages;
mod overlay;
mod pack;
mod tiers;

pub use bake::PackWriter;
pub(crate) use edit_pages::EditPages;
pub use overlay::Overlay;
pub(crate) use overlay::{coarsen, read_overlay};
pub use pack::{Pack, PackSource};
pub use tiers::{GroundPageRequest, GroundTiers, MAX_POINTS_OF_INTEREST};
pub(crate) use tiers::{Interest, bytes_at};

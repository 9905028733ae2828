//! The whole map: a copy-on-write tree of tiles that snapshots share, its pages at each LOD, and the authored base.

mod base;
mod base_layers;
mod child_bounds;
mod feature_lists;
mod lod;
mod materials;
mod node;
mod page;
mod page_xy;
mod tile_set;
mod tree;

pub use base::{Base, BaseBuilder, MAX_WORLD_CELLS};
pub use base_layers::BaseLayers;
#[cfg(feature = "heightmap")]
pub(crate) use base_layers::bad_class;
pub(crate) use feature_lists::{TileLists, features_over, rebuild_tile_lists};
pub(crate) use lod::{CoarseTile, Samples};
pub use materials::{DEFAULT_REPOSE, GroundMaterial, Materials, UNDIGGABLE};
pub(crate) use node::Subtree;
pub(crate) use page::{CoarsePage, ColdTile, Page, blank_page};
pub(crate) use page_xy::PageExtent;
pub use page_xy::{COARSEST_LEVEL, GroundPageXY, PAGE_CELLS};
pub(crate) use tile_set::{PagePart, TileSet};
pub(crate) use tree::{Ground, NodeKind};

const BRANCHING_BITS: u32 = 3;
/// Children along each side of a node.
pub(crate) const BRANCHING: usize = 1 << BRANCHING_BITS;

/// A page at full resolution.
pub(crate) type FinePage = triomphe::Arc<node::Node<crate::tile::Tile>>;

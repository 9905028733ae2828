//! One edit tile: its heights, classes, paint and soil, the features over it, and its bytes.
//! Knows nothing of the map around it.

mod block_max;
mod bounds;
mod cache;
mod classes;
pub(crate) mod codec;
mod component;
mod component_codec;
mod compose;
pub(crate) mod delta;
pub(crate) mod digest;
mod heights;
pub(crate) mod lanes;
pub(crate) mod layout;
mod lod_error;
pub(crate) mod paint;
mod post_set;
mod sharing;
mod soil;
mod volume;

pub(crate) use block_max::BLOCK;
pub(crate) use bounds::Bounds;
pub(crate) use cache::TileCache;
pub(crate) use classes::Classes;
pub(crate) use component::{Component, ComponentKind, SOIL_MOVED};
pub(crate) use compose::{Positions, Recomposer, bake, compose};
pub(crate) use digest::digest_of;
pub use heights::MAX_HEIGHT_MM;
pub(crate) use heights::{Heights, HeightsPool};
pub(crate) use layout::Posts;
pub(crate) use lod_error::lod_error_mm;
pub(crate) use paint::{Paint, PaintLayers, PostPaint, Weights};
pub(crate) use post_set::{CellRows, PostSet, for_each_run};
pub(crate) use sharing::Sharing;
pub(crate) use soil::{Loose, Soil, Sunk};
pub(crate) use volume::Volumes;

use triomphe::Arc;

use crate::feature::TileFeatureRef;
use crate::journal::GroundChangeWhat as What;

/// One edit tile. Its components are shared between snapshots and never change.
#[derive(Clone)]
pub(crate) struct Tile {
    pub heights: Arc<Heights>,
    pub classes: Option<Arc<Classes>>,
    pub paint: Option<Arc<Paint>>,
    pub soil: Option<Arc<Soil>>,
    /// Where features reach the tile, the components above are the composed ground.
    pub cover: Option<Arc<Cover>>,
}

pub(crate) struct Cover {
    /// The sculpted ground, which has no cover of its own.
    pub beneath: Tile,
    /// From the bottom of the stack up. Never empty.
    pub features: Arc<[TileFeatureRef]>,
}

impl Tile {
    pub fn bare(heights: Arc<Heights>) -> Self {
        Self { heights, classes: None, paint: None, soil: None, cover: None }
    }

    /// The ground that brushes read and write.
    #[inline]
    pub fn sculpted(&self) -> &Self {
        self.cover.as_ref().map_or(self, |cover| &cover.beneath)
    }

    #[inline]
    pub fn features(&self) -> &[TileFeatureRef] {
        self.cover.as_ref().map_or(&[], |cover| &cover.features)
    }

    #[inline]
    pub fn component(&self, kind: ComponentKind) -> Component {
        match kind {
            ComponentKind::Heights => Component::Heights(self.heights.clone()),
            ComponentKind::Classes => Component::Classes(self.classes.clone()),
            ComponentKind::Paint => Component::Paint(self.paint.clone()),
            ComponentKind::Soil => Component::Soil(self.soil.clone()),
        }
    }

    /// The same ground, without features and with one component replaced.
    #[inline]
    pub fn with(&self, component: Component) -> Self {
        let with_heights = |heights| Self {
            heights,
            classes: self.classes.clone(),
            paint: self.paint.clone(),
            soil: self.soil.clone(),
            cover: None,
        };
        match component {
            Component::Heights(heights) => with_heights(heights),
            Component::Classes(classes) => Self { classes, ..with_heights(self.heights.clone()) },
            Component::Paint(paint) => Self { paint, ..with_heights(self.heights.clone()) },
            Component::Soil(soil) => Self { soil, ..with_heights(self.heights.clone()) },
        }
    }

    /// Whether the tile has the same values as `component`.
    #[inline]
    pub fn holds(&self, component: &Component) -> bool {
        match component {
            Component::Heights(heights) => self.heights == *heights,
            Component::Classes(classes) => self.classes == *classes,
            Component::Paint(paint) => self.paint == *paint,
            Component::Soil(soil) => self.soil == *soil,
        }
    }

    /// The components whose values differ.
    #[inline]
    pub fn moved_from(&self, other: &Self) -> What {
        let bit = |differs: bool, what: What| if differs { what } else { What::None };
        bit(self.heights != other.heights, What::Heights)
            | bit(self.classes != other.classes, What::GroundClass)
            | bit(self.paint != other.paint, What::Paint)
            | bit(self.soil != other.soil, SOIL_MOVED)
    }

    /// Where the components and the cover are in memory.
    #[inline(always)]
    pub fn addresses(&self) -> [usize; 5] {
        fn address<T>(part: &Option<Arc<T>>) -> usize {
            part.as_ref().map_or(0, |part| part.heap_ptr().addr())
        }
        // Destructured, so that a new part of a tile cannot be left out.
        let Self { heights, classes, paint, soil, cover } = self;
        [heights.heap_ptr().addr(), address(classes), address(paint), address(soil), address(cover)]
    }

    /// A hash of the sculpted ground and of the features over it, in their order.
    pub fn digest(&self) -> u64 {
        let Self { heights, classes, paint, soil, .. } = self.sculpted();
        let ground = digest_of(&[heights.digest(), Classes::of(classes).digest(), Paint::of(paint).digest()]);
        let ground = soil.as_ref().map_or(ground, |soil| digest_of(&[ground, soil.digest()]));
        let hashed = self.features().iter().filter(|listed| listed.is_hashed);
        hashed.fold(ground, |below, listed| digest_of(&[below, listed.feature.digest()]))
    }
}

//! Everything that the ground holds for one edit tile.

use triomphe::Arc;

use super::digest::digest_of;
use super::{Classes, Heights, Layer, LayerKind, Paint};
use crate::feature::Standing;
use crate::journal::GroundChangeWhat as What;

/// One edit tile. Its parts are shared between snapshots and never change.
#[derive(Clone)]
pub(crate) struct Tile {
    pub heights: Arc<Heights>,
    pub classes: Option<Arc<Classes>>,
    pub paint: Option<Arc<Paint>>,
    /// Where features reach the tile, the parts above are the composed ground.
    pub cover: Option<Arc<Cover>>,
}

pub(crate) struct Cover {
    /// The sculpted ground, which has no cover of its own.
    pub beneath: Tile,
    /// From the bottom of the stack up. Never empty.
    pub features: Arc<[Standing]>,
}

impl Tile {
    pub fn bare(heights: Arc<Heights>) -> Self {
        Self { heights, classes: None, paint: None, cover: None }
    }

    /// The ground that brushes read and write.
    #[inline]
    pub fn sculpted(&self) -> &Self {
        self.cover.as_ref().map_or(self, |cover| &cover.beneath)
    }

    #[inline]
    pub fn features(&self) -> &[Standing] {
        self.cover.as_ref().map_or(&[], |cover| &cover.features)
    }

    #[inline]
    pub fn layer(&self, kind: LayerKind) -> Layer {
        match kind {
            LayerKind::Heights => Layer::Heights(self.heights.clone()),
            LayerKind::Classes => Layer::Classes(self.classes.clone()),
            LayerKind::Paint => Layer::Paint(self.paint.clone()),
        }
    }

    /// The same ground, without features and with one part replaced.
    #[inline]
    pub fn with(&self, layer: Layer) -> Self {
        let (heights, classes, paint) = match layer {
            Layer::Heights(heights) => (heights, self.classes.clone(), self.paint.clone()),
            Layer::Classes(classes) => (self.heights.clone(), classes, self.paint.clone()),
            Layer::Paint(paint) => (self.heights.clone(), self.classes.clone(), paint),
        };
        Self { heights, classes, paint, cover: None }
    }

    /// Whether the tile has the same values as `layer`.
    #[inline]
    pub fn holds(&self, layer: &Layer) -> bool {
        match layer {
            Layer::Heights(heights) => self.heights == *heights,
            Layer::Classes(classes) => self.classes == *classes,
            Layer::Paint(paint) => self.paint == *paint,
        }
    }

    /// The parts whose values differ.
    #[inline]
    pub fn moved_from(&self, other: &Self) -> What {
        let bit = |differs: bool, what: What| if differs { what } else { What::None };
        bit(self.heights != other.heights, What::Heights)
            | bit(self.classes != other.classes, What::GroundClass)
            | bit(self.paint != other.paint, What::Paint)
    }

    /// Where the parts are in memory.
    #[inline(always)]
    pub(super) fn addresses(&self) -> [usize; 4] {
        fn address<T>(part: &Option<Arc<T>>) -> usize {
            part.as_ref().map_or(0, |part| part.heap_ptr().addr())
        }
        // Destructured, so that a new part of a tile cannot be left out.
        let Self { heights, classes, paint, cover } = self;
        [heights.heap_ptr().addr(), address(classes), address(paint), address(cover)]
    }

    /// A hash of the sculpted ground and of the features over it, in their order.
    pub fn digest(&self) -> u64 {
        let Self { heights, classes, paint, .. } = self.sculpted();
        let ground = digest_of(&[heights.digest(), Classes::of(classes).digest(), Paint::of(paint).digest()]);
        self.features().iter().fold(ground, |below, standing| digest_of(&[below, standing.feature.digest()]))
    }
}

//! Everything that the ground holds for one edit tile.

use triomphe::Arc;

use super::digest::digest_of;
use super::{Classes, Heights, Layer, LayerKind, Paint};
use crate::journal::GroundChangeWhat as What;

/// One edit tile. Its parts are shared between snapshots and never change.
#[derive(Clone)]
pub(crate) struct Tile {
    pub heights: Arc<Heights>,
    pub classes: Option<Arc<Classes>>,
    pub paint: Option<Arc<Paint>>,
}

impl Tile {
    pub fn bare(heights: Arc<Heights>) -> Self {
        Self { heights, classes: None, paint: None }
    }

    /// The ground that brushes read and write.
    #[inline]
    pub fn sculpted(&self) -> &Self {
        self
    }

    #[inline]
    pub fn layer(&self, kind: LayerKind) -> Layer {
        match kind {
            LayerKind::Heights => Layer::Heights(self.heights.clone()),
            LayerKind::Classes => Layer::Classes(self.classes.clone()),
            LayerKind::Paint => Layer::Paint(self.paint.clone()),
        }
    }

    /// The same ground with one part replaced.
    #[inline]
    pub fn with(&self, layer: Layer) -> Self {
        let (heights, classes, paint) = match layer {
            Layer::Heights(heights) => (heights, self.classes.clone(), self.paint.clone()),
            Layer::Classes(classes) => (self.heights.clone(), classes, self.paint.clone()),
            Layer::Paint(paint) => (self.heights.clone(), self.classes.clone(), paint),
        };
        Self { heights, classes, paint }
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

    pub(super) fn digest(&self) -> u64 {
        digest_of(&[
            self.heights.digest(),
            Classes::of(&self.classes).digest(),
            Paint::of(&self.paint).digest(),
        ])
    }
}

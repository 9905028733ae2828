//! Everything that the ground holds for one edit tile.

use triomphe::Arc;

use super::digest::digest_of;
use super::{Classes, Heights, Paint};

/// One edit tile. Its parts are shared between snapshots and never change.
#[derive(Clone)]
pub(crate) struct Tile {
    pub heights: Arc<Heights>,
    pub classes: Option<Arc<Classes>>,
    pub paint: Option<Arc<Paint>>,
}

/// One part of a tile.
#[derive(Clone, PartialEq)]
pub(crate) enum Layer {
    Heights(Arc<Heights>),
    Classes(Option<Arc<Classes>>),
    Paint(Option<Arc<Paint>>),
}

impl Tile {
    pub fn bare(heights: Arc<Heights>) -> Self {
        Self { heights, classes: None, paint: None }
    }

    /// Whether the tile already has the same values as `layer`.
    #[inline]
    pub fn holds(&self, layer: &Layer) -> bool {
        match layer {
            Layer::Heights(heights) => self.heights == *heights,
            Layer::Classes(classes) => self.classes == *classes,
            Layer::Paint(paint) => self.paint == *paint,
        }
    }

    /// Puts `layer` in, and returns the part that it replaces.
    #[inline]
    pub fn replace(&mut self, layer: Layer) -> Layer {
        use std::mem::replace;
        match layer {
            Layer::Heights(heights) => Layer::Heights(replace(&mut self.heights, heights)),
            Layer::Classes(classes) => Layer::Classes(replace(&mut self.classes, classes)),
            Layer::Paint(paint) => Layer::Paint(replace(&mut self.paint, paint)),
        }
    }

    pub(super) fn digest(&self) -> u64 {
        digest_of(&[
            self.heights.digest(),
            Classes::of(&self.classes).digest(),
            Paint::of(&self.paint).digest(),
        ])
    }
}

//! What the guards kept a command from doing.

use std::collections::BTreeMap;

use super::Moved;
use super::marks::Place;
use crate::grid::TileXY;
use crate::tile::{Component, ComponentKind, HeightsPool, MAX_HEIGHT_MM, PostSet};

/// Filled in while a command is planned, and read when it is recorded.
#[derive(Default)]
pub(crate) struct HeldBack {
    /// The posts where a brush step's heights are not what the brush asked for.
    step: BTreeMap<TileXY, PostSet>,
    /// The components of an undo or a redo that the guards changed: as wanted, and as allowed.
    pub(super) reversal: Vec<(Place, Component, Component)>,
}

impl HeldBack {
    #[inline]
    pub fn note_step(&mut self, at: TileXY, wanted: Component, allowed: &Component, pool: &mut HeightsPool) {
        if wanted.kind() == ComponentKind::Heights && wanted != *allowed {
            self.step.insert(at, wanted.differences(allowed));
        }
        wanted.recycle(pool);
    }

    pub fn cuts_reversal_short(&self) -> bool {
        !self.reversal.is_empty()
    }

    pub fn note_reversal(&mut self, at: TileXY, wanted: Component, allowed: &Component) {
        if wanted != *allowed {
            self.reversal.push((Place::new(at, wanted.kind()), wanted, allowed.clone()));
        }
    }

    /// The posts of a tile that a step moved, but that a guard or the range of heights stopped short.
    #[inline]
    pub(super) fn clamped_in(&self, tile: &Moved<'_>) -> Option<PostSet> {
        let (before, after) = (&tile.before.heights, &tile.after.heights);
        let mut stopped = self.step.get(&tile.at).copied();
        if after.bounds().high.max(-after.bounds().low) == MAX_HEIGHT_MM {
            let inside = after.posts().map(|height| height.clamp(1 - MAX_HEIGHT_MM, MAX_HEIGHT_MM - 1));
            let saturated = PostSet::where_heights_differ(after.posts(), &inside);
            stopped = Some(saturated.union(stopped.unwrap_or(PostSet::EMPTY)));
        }
        let clamped = stopped?.intersection(PostSet::where_heights_differ(before.posts(), after.posts()));
        (!clamped.is_empty()).then_some(clamped)
    }
}

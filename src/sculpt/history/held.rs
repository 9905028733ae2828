//! What the guards kept a command from doing.

use std::collections::BTreeMap;

use crate::grid::TileXY;
use crate::tile::{Component, ComponentKind, HeightsPool, PostSet};

/// Filled in while a command is planned, and read when it is recorded.
#[derive(Default)]
pub(crate) struct HeldBack {
    /// The posts where a brush step's heights are not what the brush asked for.
    pub(super) step: BTreeMap<TileXY, PostSet>,
    /// The components of an undo or a redo that the guards changed: as wanted, and as allowed.
    pub(super) reversal: Vec<(TileXY, Component, Component)>,
}

impl HeldBack {
    #[inline]
    pub fn note_step(&mut self, at: TileXY, wanted: Component, allowed: &Component, pool: &mut HeightsPool) {
        if wanted.kind() == ComponentKind::Heights && wanted != *allowed {
            self.step.insert(at, wanted.differences(allowed));
        }
        wanted.recycle(pool);
    }

    pub fn note_reversal(&mut self, at: TileXY, wanted: Component, allowed: &Component) {
        if wanted != *allowed {
            self.reversal.push((at, wanted, allowed.clone()));
        }
    }
}

//! One node of the min/max tree: the height bounds of its children.

use fearless_simd::Simd;

use super::BRANCHING;
use crate::support::simd::vectorized;
use crate::tile::{Bounds, Heights};

/// The bounds of a node's children, row by row. Lows and highs are apart, so that a ray loads a row as vectors.
#[derive(Clone)]
pub(crate) struct ChildBounds {
    pub lows: [i32; BRANCHING * BRANCHING],
    pub highs: [i32; BRANCHING * BRANCHING],
}

impl ChildBounds {
    /// For the tiles of a coarse page, which may be anywhere.
    pub(crate) const ANY: Self = Self::all(Heights::RANGE);

    pub(crate) const fn all(bounds: Bounds) -> Self {
        Self { lows: [bounds.low; _], highs: [bounds.high; _] }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Bounds {
        Bounds { low: self.lows[index], high: self.highs[index] }
    }

    #[inline]
    pub(crate) fn replace(&mut self, index: usize, new: Bounds) -> Bounds {
        let old = self.get(index);
        (self.lows[index], self.highs[index]) = (new.low, new.high);
        old
    }

    pub(crate) fn union(&self) -> Bounds {
        #[inline(always)]
        fn union<S: Simd>(_: S, children: &ChildBounds) -> Bounds {
            (0..BRANCHING * BRANCHING).fold(Bounds::EMPTY, |all, index| all.union(children.get(index)))
        }
        vectorized!(union(self))
    }
}

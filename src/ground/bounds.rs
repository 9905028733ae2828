//! The lowest and highest post of some ground.

use fearless_simd::{Level, Simd};

use super::lanes::vectorized;
use super::node::FAN;

/// A range of heights in millimetres, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub low: i32,
    pub high: i32,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: i32::MAX, high: i32::MIN };

    #[inline(always)]
    pub fn of(heights: &[i32]) -> Self {
        heights.iter().fold(Self::EMPTY, |bounds, &height| bounds.union(Self { low: height, high: height }))
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }
}

/// The bounds of a node's children, row by row. Lows and highs are apart, so that a ray loads a row as vectors.
#[derive(Clone)]
pub(crate) struct ChildBounds {
    pub lows: [i32; FAN * FAN],
    pub highs: [i32; FAN * FAN],
}

impl ChildBounds {
    /// For the tiles of a coarse page, which may be anywhere.
    pub(super) const ANY: Self = Self::all(super::Heights::RANGE);

    pub(super) const fn all(bounds: Bounds) -> Self {
        Self { lows: [bounds.low; _], highs: [bounds.high; _] }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Bounds {
        Bounds { low: self.lows[index], high: self.highs[index] }
    }

    #[inline]
    pub(super) fn replace(&mut self, index: usize, new: Bounds) -> Bounds {
        let old = self.get(index);
        (self.lows[index], self.highs[index]) = (new.low, new.high);
        old
    }

    pub(super) fn union(&self) -> Bounds {
        #[inline(always)]
        fn union<S: Simd>(_: S, children: &ChildBounds) -> Bounds {
            (0..FAN * FAN).fold(Bounds::EMPTY, |all, index| all.union(children.get(index)))
        }
        vectorized!(Level::new(), union(self))
    }
}

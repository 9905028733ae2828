//! The lowest and highest post of some ground.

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

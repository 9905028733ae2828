//! How high each small block of a tile reaches, so that a ray can pass over it without reading its posts.
//!
//! There are no floors: rays come from above, and one from below is still stopped short by the tile's own bounds.

use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::lanes::vectorized;
use super::layout::{EAST, SIDE};
use super::{Bounds, FAN, Posts};

/// Cells along the side of a block.
pub(crate) const BLOCK: usize = SIDE / FAN;

/// For each block, row by row, a count of steps above the tile's lowest post that clears all the block's posts.
pub(crate) struct Ceilings {
    pub step_mm: i32,
    pub steps: [[u8; FAN]; FAN],
}

/// Ceilings that are worked out when a ray first needs them, so that a brush does not pay for them.
///
/// A row is one atomic and is never 0 once filled. Threads that race write the same values, so there is no lock.
pub(super) struct CachedCeilings([AtomicU64; FAN]);

impl CachedCeilings {
    pub const fn new() -> Self {
        Self([const { AtomicU64::new(0) }; FAN])
    }

    #[inline(always)]
    pub fn get(&self, posts: &Posts, bounds: Bounds) -> Ceilings {
        // The smallest power of two with which every count, rounded up, fits in a byte.
        let shift = u32::BITS - (bounds.high.abs_diff(bounds.low) / u32::from(u8::MAX)).leading_zeros();
        let mut steps = [[0; FAN]; FAN];
        for (y, (row, stored)) in steps.iter_mut().zip(&self.0).enumerate() {
            *row = match stored.load(Ordering::Relaxed) {
                0 => self.fill_row(y, posts, bounds.low, shift),
                known => known,
            }
            .to_le_bytes();
        }
        Ceilings { step_mm: 1 << shift, steps }
    }

    #[cold]
    fn fill_row(&self, y: usize, posts: &Posts, low: i32, shift: u32) -> u64 {
        let highs = vectorized!(Level::new(), highs_of_row(posts, y % FAN));
        let row = u64::from_le_bytes(highs.map(|high| ((high - low) >> shift) as u8 + 1));
        self.0[y].store(row, Ordering::Relaxed);
        row
    }

    #[inline]
    pub fn forget(&mut self) {
        *self = Self::new();
    }
}

#[inline(always)]
fn highs_of_row<S: Simd>(_: S, posts: &Posts, block_y: usize) -> [i32; FAN] {
    let mut columns = [i32::MIN; SIDE + 1];
    for y in block_y * BLOCK..(block_y + 1) * BLOCK + 1 {
        columns.iter_mut().zip(&posts[y * SIDE..][..SIDE]).for_each(|(high, &post)| *high = post.max(*high));
        columns[SIDE] = columns[SIDE].max(posts[EAST + y]);
    }
    std::array::from_fn(|x| Bounds::of(&columns[x * BLOCK..][..BLOCK + 1]).high)
}

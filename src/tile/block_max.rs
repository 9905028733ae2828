//! The max height of each 4 x 4 block of a tile's cells: the leaves of the min/max tree.
//! With them a ray can pass over a block without reading its posts.
//!
//! There are no min heights: rays come from above, and one from below is still stopped short by the tile's own bounds.

use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{i32x4, i32x16};

use super::layout::{EAST, SIDE};
use super::{Bounds, Posts};
use crate::support::simd::vectorized;

/// Cells along the side of a block.
pub(crate) const BLOCK: usize = 4;
/// Blocks along the side of a tile.
const BLOCKS: usize = SIDE / BLOCK;

/// Each block's max height, row by row. It is quantised to a byte: steps above the tile's lowest post, rounded up.
pub(crate) struct BlockMaxHeights {
    pub steps_per_mm: f32,
    pub steps: [[u8; BLOCKS]; BLOCKS],
}

/// Worked out when a ray first needs them, so that a brush does not pay for them.
///
/// A row is one atomic and is never 0 once filled. Threads that race write the same values, so there is no lock.
pub(crate) struct CachedBlockMaxHeights([AtomicU64; BLOCKS]);

impl CachedBlockMaxHeights {
    pub const fn new() -> Self {
        Self([const { AtomicU64::new(0) }; BLOCKS])
    }

    #[inline(always)]
    pub fn get(&self, posts: &Posts, bounds: Bounds) -> BlockMaxHeights {
        // The smallest power of two with which every count, rounded up, fits in a byte.
        let shift = u32::BITS - (bounds.high.abs_diff(bounds.low) / u32::from(u8::MAX)).leading_zeros();
        let mut rows = self.0.each_ref().map(|row| row.load(Ordering::Relaxed));
        if rows.contains(&0) {
            rows = self.fill(posts, bounds.low, shift);
        }
        // Lowering the exponent of 1 divides it by a power of two.
        let steps_per_mm = f32::from_bits(1f32.to_bits() - (shift << (f32::MANTISSA_DIGITS - 1)));
        BlockMaxHeights { steps_per_mm, steps: rows.map(u64::to_le_bytes) }
    }

    #[cold]
    fn fill(&self, posts: &Posts, low: i32, shift: u32) -> [u64; BLOCKS] {
        let rows = vectorized!(measure(posts, low, shift));
        self.0.iter().zip(rows).for_each(|(stored, row)| stored.store(row, Ordering::Relaxed));
        rows
    }

    #[inline]
    pub fn forget(&mut self) {
        *self = Self::new();
    }
}

#[inline(always)]
fn measure<S: Simd>(simd: S, posts: &Posts, low: i32, shift: u32) -> [u64; BLOCKS] {
    const HALF: usize = SIDE / 2;
    let mut rows = [0; BLOCKS];
    for (block_y, row) in rows.iter_mut().enumerate() {
        let first = block_y * BLOCK;
        let mut steps = [0; BLOCKS];
        // The highest post of the column that the next blocks along share with these.
        let mut shared = Bounds::of(&posts[EAST + first..][..BLOCK + 1]).high;
        for x in [HALF, 0] {
            let mut columns = i32x16::splat(simd, i32::MIN);
            for y in first..first + BLOCK + 1 {
                columns = columns.max(i32x16::from_slice(simd, &posts[y * SIDE + x..][..HALF]));
            }
            let [a, b, c, d] = i32x4::load_four_interleaved(simd, columns.as_slice());
            let highs = a.max(b).max(c.max(d)).max(a.shift_elements_left::<1>(shared));
            let counts = ((highs - low) >> shift) + 1;
            steps[x / BLOCK..][..HALF / BLOCK].copy_from_slice(&counts.to_array().map(|count| count as u8));
            shared = a.as_slice()[0];
        }
        *row = u64::from_le_bytes(steps);
    }
    rows
}

//! How far posts stray from a coarser mesh over them.

use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::Simd;

use super::Posts;
use super::layout::{EAST, SIDE};
use crate::support::simd::vectorized;

const LEVELS: usize = SIDE.ilog2() as usize;

/// A tile's error at levels 1 to 5, each plus one, once asked for. Threads that race to fill one write the same value.
pub(super) struct CachedLodErrors([AtomicU32; LEVELS]);

impl CachedLodErrors {
    pub const fn new() -> Self {
        Self([const { AtomicU32::new(0) }; LEVELS])
    }

    #[inline]
    pub fn forget(&mut self) {
        *self = Self::new();
    }

    #[inline]
    pub fn get(&self, posts: &Posts, level: u8) -> u32 {
        let Some(cached) = self.0.get(usize::from(level).wrapping_sub(1)) else { return 0 };
        cached.load(Ordering::Relaxed).checked_sub(1).unwrap_or_else(|| {
            let mut rows = [[0; SIDE + 1]; SIDE + 1];
            for (y, row) in rows.iter_mut().enumerate() {
                row[..SIDE].copy_from_slice(&posts[y * SIDE..][..SIDE]);
                row[SIDE] = posts[EAST + y];
            }
            let error = lod_error_mm(rows.as_flattened(), SIDE + 1, SIDE, 1 << level);
            cached.store(error + 1, Ordering::Relaxed);
            error
        })
    }
}

/// The furthest that a post is from the triangles through every `step`-th, in a square of up to 32 `cells`.
pub(crate) fn lod_error_mm(rows: &[i32], stride: usize, cells: usize, step: usize) -> u32 {
    vectorized!(furthest(rows, stride, cells, step)).ceil() as u32
}

#[inline(always)]
fn furthest<S: Simd>(_: S, rows: &[i32], stride: usize, cells: usize, step: usize) -> f32 {
    let (zero, per_post, mut worst) = (rows[0], 1.0 / step as f32, [0f32; SIDE + 1]);
    for south in (0..cells).step_by(step) {
        // For each column, the line up it in the triangle below the diagonal, and in the one above.
        let [mut from_west, mut low, mut low_rise, mut high, mut high_rise] = [[0f32; SIDE + 1]; 5];
        for west in (0..cells).step_by(step) {
            let corner = |x: usize, y: usize| (rows[(south + y) * stride + west + x] - zero) as f32;
            let [first, along_x, along_y, last] =
                [corner(0, 0), corner(step, 0), corner(0, step), corner(step, step)];
            for x in west..west + step + 1 {
                from_west[x] = (x - west) as f32;
                (low[x], low_rise[x]) =
                    (first + from_west[x] * per_post * (along_x - first), (last - along_x) * per_post);
                (high[x], high_rise[x]) =
                    (first + from_west[x] * per_post * (last - along_y), (along_y - first) * per_post);
            }
        }
        for up in 0..step + 1 {
            let (row, up) = (&rows[(south + up) * stride..][..cells + 1], up as f32);
            for (x, &height) in row.iter().enumerate().take(SIDE + 1) {
                let (below, above) = (low[x] + up * low_rise[x], high[x] + up * high_rise[x]);
                let apart = ((height - zero) as f32 - if up <= from_west[x] { below } else { above }).abs();
                worst[x] = if apart > worst[x] { apart } else { worst[x] };
            }
        }
    }
    worst.into_iter().fold(0.0, f32::max)
}

//! Copies rectangles of the ground into the caller's memory.

use crate::error::{Result, ensure};
use crate::ground::layout::{locate_post, post_index};
use crate::snapshot::Snapshot;

/// A rectangle of posts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PostRect {
    /// The first column.
    pub x: i32,
    /// The first row.
    pub y: i32,
    /// How many columns.
    pub width: u32,
    /// How many rows.
    pub height: u32,
}

impl Snapshot {
    /// How many posts `rect` has, if they are all on the map.
    pub(crate) fn count_posts(&self, rect: PostRect) -> Result<usize> {
        let PostRect { x, y, width, height } = rect;
        let fits = |first: i32, count: u32, cells: u32| {
            first >= 0 && first as u64 + u64::from(count) <= u64::from(cells) + 1
        };
        ensure!(
            fits(x, width, self.grid.cells_x) && fits(y, height, self.grid.cells_y),
            OutOfRange,
            "{width} x {height} posts from ({x}, {y}) do not lie within the map's {} x {}",
            self.grid.cells_x + 1,
            self.grid.cells_y + 1
        );
        Ok(width as usize * height as usize)
    }

    /// Copies heights in millimetres, row by row.
    pub fn copy_heights(&self, rect: PostRect, out: &mut [i32]) -> Result<()> {
        let count = self.count_posts(rect)?;
        ensure!(out.len() == count, InvalidArgument, "the buffer holds {} posts, not {count}", out.len());
        for (row, y) in out.chunks_mut(rect.width.max(1) as usize).zip(rect.y as u32..) {
            for (out, x) in row.iter_mut().zip(rect.x as u32..) {
                let (at, x, y) = locate_post(&self.grid, x, y);
                *out = self.ground.tile(at).heights.posts()[post_index(x, y)];
            }
        }
        Ok(())
    }
}

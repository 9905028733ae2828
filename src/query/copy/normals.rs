//! Copies of smooth normals for shading, by central differences.
//!
//! A post's normal comes from the posts one step to each side. On the map's rim it comes from the one side.

use std::ops::Range;

use super::piece::prefetch_row;
use super::raster::{GroundRect, Raster};
use super::{copy_pieces, round_to_u16};
use crate::grid::TileXY;
use crate::query::Snapshot;
use crate::support::error::Result;
use crate::tile::Posts;
use crate::tile::layout::{EAST, Extent, POSTS, SIDE, post_index};

/// A unit vector out of the ground. Z is up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundNormal {
    /// From -1 to 1.
    pub x: f32,
    /// From -1 to 1.
    pub y: f32,
    /// Above 0.
    pub z: f32,
}

/// The downhill gradient at each post of a tile: how many millimetres the ground falls over two cells.
struct Gradients {
    x: Posts,
    y: Posts,
}

impl Snapshot {
    /// Copies each post's normal.
    pub fn copy_normals<'a>(
        &self,
        posts: GroundRect,
        out: impl Into<Raster<'a, GroundNormal>>,
    ) -> Result<()> {
        self.copy_normals_as(posts, out.into(), |normal| normal)
    }

    /// Copies each post's normal as a texel, with X in the lowest byte and 255 in the highest.
    pub fn copy_normals_rgba<'a>(&self, posts: GroundRect, out: impl Into<Raster<'a, u32>>) -> Result<()> {
        let byte = |part: f32| u32::from(round_to_u16(part * 127.5 + 127.5));
        self.copy_normals_as(posts, out.into(), |GroundNormal { x, y, z }| {
            byte(x) | byte(y) << 8 | byte(z) << 16 | 0xFF << 24
        })
    }

    fn copy_normals_as<T: Copy + Default>(
        &self,
        rect: GroundRect,
        out: Raster<'_, T>,
        convert: impl Fn(GroundNormal) -> T,
    ) -> Result<()> {
        let run = 2.0 * self.grid.spacing_mm as f32;
        let mut gradients = Gradients { x: [0; POSTS], y: [0; POSTS] };
        copy_pieces!(self, rect, out, |tile, piece| {
            self.measure_gradients(piece.at, tile.heights().posts(), piece.rows.clone(), &mut gradients);
            let next = self.upcoming(piece.ahead(1)).heights.posts();
            piece.fill(
                #[inline(always)]
                |index| {
                    let (x, y) = (gradients.x[index] as f32, gradients.y[index] as f32);
                    let scale = 1.0 / (x * x + y * y + run * run).sqrt();
                    convert(GroundNormal { x: x * scale, y: y * scale, z: run * scale })
                },
                |y| prefetch_row(next, y),
            );
        })
    }

    /// Fills `rows` of `gradients`. The 33rd row and column are right only on the rim, where alone they are used.
    #[inline(always)]
    fn measure_gradients(&self, at: TileXY, posts: &Posts, rows: Range<usize>, gradients: &mut Gradients) {
        let rows = rows.start..rows.end.min(SIDE + 1);
        let row = |y: usize| &posts[y * SIDE..][..SIDE];
        for y in rows.clone() {
            // Along the stored order, which is wrong at each end of the row until it is mended below.
            let first = (y * SIDE).max(1) - 1;
            let (west, east) = (&posts[first..][..SIDE], &posts[first + 2..][..SIDE]);
            subtract(&mut gradients.x[first + 1..][..SIDE], west, east);
            gradients.x[y * SIDE + SIDE - 1] = row(y)[SIDE - 2] - posts[EAST + y];
            gradients.x[y * SIDE] = row(y)[0] - row(y)[1];
            let (south, north) = (y.max(1) - 1, (y + 1).min(SIDE));
            subtract(&mut gradients.y[y * SIDE..][..SIDE], row(south), row(north));
        }

        // So far the first column and row span one cell. A neighbour adds the other; on the rim they double.
        if at.x > 0 {
            self.read_tile(TileXY::new(at.x - 1, at.y), |west| {
                let west = west.heights().posts();
                rows.clone().for_each(|y| gradients.x[y * SIDE] += west[y * SIDE + SIDE - 1] - row(y)[0]);
            });
        } else {
            rows.clone().for_each(|y| gradients.x[y * SIDE] *= 2);
        }
        let (last, extent) = (self.grid.tiles().max, Extent::of(&self.grid, at));
        if at.x == last.x {
            for y in rows.clone() {
                let rim = |y: usize| posts[post_index(extent.cells_x, y)];
                let index = post_index(extent.cells_x, y);
                gradients.x[index] = 2 * (row(y)[extent.cells_x - 1] - rim(y));
                gradients.y[index] = rim(y.max(1) - 1) - rim((y + 1).min(SIDE));
            }
        }
        let row_indices = |y: usize| (0..=extent.cells_x).map(move |x| post_index(x, y));
        if rows.start == 0 && at.y > 0 {
            self.read_tile(TileXY::new(at.x, at.y - 1), |south| {
                let south = south.heights().posts();
                subtract(&mut gradients.y[..SIDE], &south[(SIDE - 1) * SIDE..][..SIDE], row(1));
                gradients.y[EAST] = south[EAST + SIDE - 1] - posts[EAST + 1];
            });
        } else if rows.start == 0 {
            row_indices(0).for_each(|index| gradients.y[index] = gradients.y[index].wrapping_mul(2));
        }
        if at.y == last.y && rows.contains(&extent.cells_y) {
            row_indices(extent.cells_y)
                .for_each(|index| gradients.y[index] = gradients.y[index].wrapping_mul(2));
        }
    }
}

#[inline(always)]
fn subtract(out: &mut [i32], from: &[i32], less: &[i32]) {
    // By way of the stack, so that the compiler knows that the three do not overlap.
    let mut row = [0; SIDE];
    for ((difference, from), less) in row.iter_mut().zip(&from[..SIDE]).zip(&less[..SIDE]) {
        *difference = from - less;
    }
    out.copy_from_slice(&row);
}

//! A wide blur, for a `Smooth` with a width. On small cells, the nearest neighbours alone smooth too slowly.

use crate::command::SculptCommand;
use crate::grid::{TerrainGrid, TileXY};
use crate::tile::Posts;
use crate::tile::lanes::Plane;
use crate::tile::layout::{SIDE, locate_post, post_index};

/// Working memory.
#[derive(Default)]
pub(super) struct Blur {
    line: Vec<i64>,
    /// Each row that the tile reads, blurred along X.
    rows: Vec<[i64; SIDE + 1]>,
}

/// Two box filters make a triangle, which flips no ripple. Each leaves `reach` fewer values.
fn filter<T: Copy>(values: &mut Vec<T>, reach: usize, add: impl Fn(T, T) -> T, subtract: impl Fn(T, T) -> T) {
    for _ in 0..2 {
        let (mut sum, count) =
            (values[1..reach].iter().fold(values[0], |sum, &value| add(sum, value)), values.len() - reach);
        for first in 0..count {
            let whole = add(sum, values[first + reach]);
            sum = subtract(whole, std::mem::replace(&mut values[first], whole));
        }
        values.truncate(count);
    }
}

impl Blur {
    /// How many posts it reads on each side. A step reads no further than the next tile.
    pub fn reach(command: &SculptCommand, grid: &TerrainGrid) -> usize {
        (command.width_mm / 2 / grid.spacing_mm).min(SIDE as u32) as usize
    }

    /// Writes how far each post of a tile is below the blurred ground. Sums are whole numbers, so tiles agree on borders.
    pub fn gaps<'a>(
        &mut self,
        (grid, at): (&TerrainGrid, TileXY),
        reach: usize,
        posts_of: impl Fn(TileXY) -> &'a Posts,
        out: &mut Plane<f32>,
    ) {
        // Off the map, the rim repeats.
        let span = |tile: i32, cells: u32| {
            (-(reach as i32)..=(SIDE + reach) as i32)
                .map(move |post| (tile * SIDE as i32 + post).clamp(0, cells as i32) as u32)
        };
        self.rows.clear();
        for y in span(at.y, grid.cells_y) {
            let mut held = (at, posts_of(at));
            self.line.clear();
            self.line.extend(span(at.x, grid.cells_x).map(|x| {
                let (tile, x, y) = locate_post(grid, x, y);
                if tile != held.0 {
                    held = (tile, posts_of(tile));
                }
                i64::from(held.1[post_index(x, y)])
            }));
            filter(&mut self.line, reach, |a, b| a + b, |a, b| a - b);
            self.rows.push(std::array::from_fn(|x| self.line[x]));
        }
        filter(
            &mut self.rows,
            reach,
            |a, b| std::array::from_fn(|x| a[x] + b[x]),
            |a, b| std::array::from_fn(|x| a[x] - b[x]),
        );
        let (own, weight) = (posts_of(at), (reach as i64 + 1).pow(4));
        for (y, row) in self.rows.iter().enumerate() {
            for (x, sum) in row.iter().enumerate() {
                out.0[post_index(x, y)] =
                    (sum - i64::from(own[post_index(x, y)]) * weight) as f32 / weight as f32;
            }
        }
    }
}

//! A tile of a coarse page, whose values are interpolated from the page's samples when they are asked for.

use arrayvec::ArrayVec;
use fearless_simd::Simd;

use super::interpolate::{Between, nearest_millimetre};
use super::samples::Samples;
use crate::grid::PAINT_LAYERS;
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::{Ground, GroundPageXY, PAGE_CELLS, Page, PageExtent};
use crate::support::simd::vectorized;
use crate::tile::layout::{CELLS, POSTS, SIDE, post_index, post_xy, set_row};
use crate::tile::{Bounds, Classes, Heights, PostPaint, Posts, Weights};

/// Where each post along one side of a tile lies among the samples.
type PostAxis = [Between; SIDE + 1];

#[derive(Clone, Copy)]
pub(crate) struct CoarseTile<'a> {
    ground: &'a Ground,
    grid: &'a TerrainGrid,
    samples: &'a Samples,
    at: TileXY,
}

impl<'a> CoarseTile<'a> {
    pub fn new(ground: &'a Ground, grid: &'a TerrainGrid, at: TileXY) -> Self {
        let Page::Coarse(page) = ground.page_of(at) else { unreachable!("the page is fine") };
        Self { ground, grid, samples: &page.samples, at }
    }

    pub fn height(self, index: usize) -> i32 {
        let [x, y] = self.post(index);
        self.ground.height(self.grid, x, y)
    }

    pub fn paint_at(self, index: usize) -> PostPaint {
        let [x, y] = self.post(index);
        self.ground.paint(self.grid, x, y)
    }

    /// The class of the cell at `index`.
    pub fn class(self, index: usize) -> u8 {
        let (x, y) =
            (self.samples.under(self.at.x, index % SIDE), self.samples.under(self.at.y, index / SIDE));
        self.samples.classes.as_ref().map_or(0, |classes| classes[y * self.samples.side() + x])
    }

    /// Conservative bounds, found without interpolating the posts.
    pub fn loose_bounds(self) -> Bounds {
        if self.posts_of_finer_pages().next().is_some() {
            return Heights::RANGE;
        }
        let (x, y) = (self.samples.under(self.at.x, 0), self.samples.under(self.at.y, 0));
        let (side, count) = (self.samples.side(), (SIDE >> self.samples.lod) + 1);
        let row = |y: usize| Bounds::of(&self.samples.heights[y * side + x..][..count]);
        (y..y + count).map(row).fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn heights(self) -> Heights {
        let mut heights = Heights::flat();
        heights.edit(|posts| {
            vectorized!(interpolate(self.samples, &self.axes(), posts));
            self.posts_of_finer_pages().for_each(|index| posts[index] = self.height(index));
        });
        heights
    }

    pub fn classes(self) -> Option<Classes> {
        let (classes, mut cells) = (self.samples.classes.as_ref()?, [0; CELLS]);
        let under =
            |tile: i32| -> [usize; SIDE] { std::array::from_fn(|cell| self.samples.under(tile, cell)) };
        // Cells past the rim stay 0, as in a resident tile.
        let on_map = |tile: i32, cells: u32| (cells as usize - tile as usize * SIDE).min(SIDE);
        let (width, height) = (on_map(self.at.x, self.grid.cells_x), on_map(self.at.y, self.grid.cells_y));
        self.spread(classes, [under(self.at.x), under(self.at.y)], |y, row| {
            if y < height {
                cells[y * SIDE..][..width].copy_from_slice(&row[..width]);
            }
        });
        Some(Classes::of_cells(cells))
    }

    /// The layers above 0 that have any weight.
    pub fn paint(self) -> ArrayVec<(u8, Weights), { PAINT_LAYERS as usize }> {
        let nearest = self.axes().map(|axis| axis.map(Between::nearest));
        let of_finer_pages: ArrayVec<_, { 2 * (SIDE + 1) }> =
            self.posts_of_finer_pages().map(|index| (index, self.paint_at(index))).collect();
        let mut layers = ArrayVec::new();
        for layer in 1..PAINT_LAYERS {
            let plane = self.samples.paint.iter().find(|(used, _)| *used == layer);
            if plane.is_none() && of_finer_pages.is_empty() {
                continue;
            }
            let mut weights = [0; POSTS];
            if let Some((_, plane)) = plane {
                self.spread(plane, nearest, |y, row| set_row(&mut weights, y, row));
            }
            of_finer_pages.iter().for_each(|(index, paint)| weights[*index] = paint[usize::from(layer)]);
            if weights != [0; POSTS] {
                layers.push((layer, weights));
            }
        }
        layers
    }

    /// The map's post for the one at `index`. Past the rim, the rim repeats.
    fn post(self, index: usize) -> [u32; 2] {
        let (x, y) = post_xy(index);
        let on_map =
            |tile: i32, within: usize, cells: u32| (tile as u32 * SIDE as u32 + within as u32).min(cells);
        [on_map(self.at.x, x, self.grid.cells_x), on_map(self.at.y, y, self.grid.cells_y)]
    }

    fn axes(self) -> [PostAxis; 2] {
        let PageExtent { cells_x, cells_y } = GroundPageXY::of(self.at).extent(self.grid);
        [(self.at.x, cells_x), (self.at.y, cells_y)].map(|(tile, cells)| {
            let first = tile as usize * SIDE % PAGE_CELLS as usize;
            std::array::from_fn(|post| Between::new((first + post).min(cells), cells, self.samples.lod))
        })
    }

    /// Gives `write` each row of the values that these columns and rows of samples have in a plane.
    fn spread<const N: usize>(
        self,
        plane: &[u8],
        [columns, rows]: [[usize; N]; 2],
        mut write: impl FnMut(usize, &[u8; N]),
    ) {
        let mut row = [0; N];
        for (y, &sample) in rows.iter().enumerate() {
            if y == 0 || sample != rows[y - 1] {
                row = columns.map(|x| plane[sample * self.samples.side() + x]);
            }
            write(y, &row);
        }
    }

    /// The posts that the tile shares with a finer page, whose values they take.
    fn posts_of_finer_pages(self) -> impl Iterator<Item = usize> {
        let is_finer = move |&(dx, dy): &(i32, i32)| {
            let beside = TileXY::new(self.at.x + dx, self.at.y + dy);
            self.grid.tiles().contains(beside) && self.ground.page_of(beside).lod() < self.samples.lod
        };
        [(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().filter(is_finer).flat_map(|(dx, dy)| {
            let offset =
                |toward: i32, along: usize| if toward == 0 { along } else { SIDE * usize::from(toward > 0) };
            (0..=SIDE).map(move |along| post_index(offset(dx, along), offset(dy, along)))
        })
    }
}

/// Works along each row of samples once, and then between those rows on vectors.
#[inline(always)]
fn interpolate<S: Simd>(_: S, samples: &Samples, [columns, rows]: &[PostAxis; 2], posts: &mut Posts) {
    let along = |y: usize| columns.map(|x| samples.height_along(y, x));
    let (mut below, mut lines) = (rows[0].sample, [along(rows[0].sample), along(rows[0].sample + 1)]);
    for (y, between) in rows.iter().enumerate() {
        if between.sample != below {
            (below, lines) = (between.sample, [lines[1], along(between.sample + 1)]);
        }
        let mut row = [0; SIDE + 1];
        for (x, height) in row.iter_mut().enumerate() {
            *height = nearest_millimetre(between.lerp(lines[0][x], lines[1][x]));
        }
        set_row(posts, y, &row);
    }
}

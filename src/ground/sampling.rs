//! The composed ground at any post, whatever is resident.
//!
//! A coarse page's posts lie between its samples. A post that two pages share takes the finer one's value,
//! so the ground has no cracks where levels meet.

use arrayvec::ArrayVec;

use super::layout::{CELLS, POSTS, SIDE, locate_post, post_index, post_place};
use super::node::Square;
use super::page::{GroundPageXY, PAGE_CELLS, Page};
use super::samples::Samples;
use super::{Classes, Ground, Heights, PAINT_LAYERS, Paint, Weights, upper_weights};
use crate::grid::{TerrainGrid, TileXY};

/// Where a post lies among a page's samples, along one axis.
#[derive(Clone, Copy)]
struct Between {
    sample: usize,
    /// From 0 at `sample` to 1 at the next.
    part: f64,
}

impl Between {
    /// The last coarse cell is short where the map ends inside it.
    #[inline]
    fn new(post: usize, cells: usize, level: u8) -> Self {
        let sample = post.min(cells - 1) >> level;
        let (first, next) = (sample << level, ((sample + 1) << level).min(cells));
        Self { sample, part: (post - first) as f64 / (next - first) as f64 }
    }

    fn nearest(self) -> usize {
        self.sample + usize::from(self.part >= 0.5)
    }
}

impl Samples {
    #[inline]
    fn height(&self, [x, y]: [Between; 2]) -> i32 {
        let mix = |a: f64, b: f64, part: f64| a + (b - a) * part;
        let row = |y: usize| {
            let pair = &self.heights[y * self.side() + x.sample..][..2];
            mix(pair[0].into(), pair[1].into(), x.part)
        };
        let height = mix(row(y.sample), row(y.sample + 1), y.part);
        (height + 0.5f64.copysign(height)) as i32
    }

    fn weight(&self, [x, y]: [Between; 2], layer: u8) -> u8 {
        let plane = self.paint.iter().find(|(used, _)| *used == layer);
        plane.map_or(0, |(_, weights)| weights[y.nearest() * self.side() + x.nearest()])
    }
}

/// Where a post's values come from.
enum Source<'a> {
    Tile(&'a super::Tile, usize),
    Samples(&'a Samples, [Between; 2]),
}

impl Ground {
    fn source(&self, grid: &TerrainGrid, x: u32, y: u32) -> Source<'_> {
        let (tile, ..) = locate_post(grid, x, y);
        let own = GroundPageXY::of(tile);
        let on_border = |post: u32, page: i32| page > 0 && post == page as u32 * PAGE_CELLS;
        let sharing = [
            (on_border(x, own.x), GroundPageXY { x: own.x - 1, ..own }),
            (on_border(y, own.y), GroundPageXY { y: own.y - 1, ..own }),
        ];
        let finer = |finest: GroundPageXY, (shares, other)| {
            if shares && self.page(other).level() < self.page(finest).level() { other } else { finest }
        };
        let at = sharing.into_iter().fold(own, finer);
        let (x, y, extent) = (x - at.x as u32 * PAGE_CELLS, y - at.y as u32 * PAGE_CELLS, at.extent(grid));
        match self.page(at) {
            Page::Fine(page) => {
                let (tile, x, y) = locate_post(&extent.grid(), x, y);
                Source::Tile(page.tile(tile), post_index(x, y))
            }
            Page::Coarse(page) => {
                let between = |post: u32, cells| Between::new(post as usize, cells, page.samples.level);
                Source::Samples(&page.samples, [between(x, extent.cells_x), between(y, extent.cells_y)])
            }
        }
    }

    /// The height of a post of the map.
    #[inline]
    pub fn height(&self, grid: &TerrainGrid, x: u32, y: u32) -> i32 {
        let (at, column, row) = locate_post(grid, x, y);
        match self
            .resident_tile(at)
            .map_or_else(|| self.source(grid, x, y), |tile| Source::Tile(tile, post_index(column, row)))
        {
            Source::Tile(tile, index) => tile.heights.posts()[index],
            Source::Samples(samples, place) => samples.height(place),
        }
    }

    fn weight(&self, grid: &TerrainGrid, x: u32, y: u32, layer: u8) -> u8 {
        match self.source(grid, x, y) {
            Source::Tile(tile, index) => upper_weights(Paint::of(&tile.paint).upper_layers(), layer)[index],
            Source::Samples(samples, place) => samples.weight(place, layer),
        }
    }
}

/// A tile of a coarse page, whose values are made up when they are asked for.
#[derive(Clone, Copy)]
pub(crate) struct CoarseTile<'a> {
    ground: &'a Ground,
    grid: &'a TerrainGrid,
    samples: &'a Samples,
    at: TileXY,
}

impl<'a> CoarseTile<'a> {
    pub fn new(ground: &'a Ground, grid: &'a TerrainGrid, at: TileXY) -> Self {
        let Page::Coarse(page) = ground.page(GroundPageXY::of(at)) else {
            unreachable!("the tile is resident")
        };
        Self { ground, grid, samples: &page.samples, at }
    }

    /// The map's post for the one at `index`. Past the rim, the rim repeats.
    fn post(self, index: usize) -> [u32; 2] {
        let (x, y) = post_place(index);
        let on_map =
            |tile: i32, within: usize, cells: u32| (tile as u32 * SIDE as u32 + within as u32).min(cells);
        [on_map(self.at.x, x, self.grid.cells_x), on_map(self.at.y, y, self.grid.cells_y)]
    }

    pub fn height(self, index: usize) -> i32 {
        let [x, y] = self.post(index);
        self.ground.height(self.grid, x, y)
    }

    pub fn heights(self) -> Heights {
        let mut heights = Heights::level();
        heights
            .edit(|posts| self.fill(posts, |place| self.samples.height(place), |index| self.height(index)));
        heights
    }

    /// The class of the cell at `index`.
    pub fn class(self, index: usize) -> u8 {
        let sample = |tile: i32, within: usize| {
            ((tile as usize * SIDE + within) % PAGE_CELLS as usize) >> self.samples.level
        };
        let (x, y) = (sample(self.at.x, index % SIDE), sample(self.at.y, index / SIDE));
        self.samples.classes.as_ref().map_or(0, |classes| classes[y * self.samples.side() + x])
    }

    pub fn classes(self) -> Option<Classes> {
        self.samples
            .classes
            .as_ref()
            .map(|_| Classes::of_cells(std::array::from_fn::<_, CELLS, _>(|index| self.class(index))))
    }

    /// The layers above 0 that have any weight.
    pub fn paint(self) -> ArrayVec<(u8, Weights), { PAINT_LAYERS as usize }> {
        let mut layers = ArrayVec::new();
        for layer in 1..PAINT_LAYERS {
            let on_edge = |index| {
                let [x, y] = self.post(index);
                self.ground.weight(self.grid, x, y, layer)
            };
            let mut weights = [0; POSTS];
            if self.samples.paint.iter().any(|(used, _)| *used == layer) {
                self.fill(&mut weights, |place| self.samples.weight(place, layer), on_edge);
            } else {
                self.for_each_page_edge(|index| weights[index] = on_edge(index));
            }
            layers.extend((weights != [0; POSTS]).then_some((layer, weights)));
        }
        layers
    }

    #[inline]
    fn fill<T>(
        self,
        values: &mut [T; POSTS],
        inside: impl Fn([Between; 2]) -> T,
        on_edge: impl Fn(usize) -> T,
    ) {
        let extent = GroundPageXY::of(self.at).extent(self.grid);
        let axis = |tile: i32, cells: usize| -> [Between; SIDE + 1] {
            std::array::from_fn(|post| {
                Between::new(
                    (tile as usize * SIDE % PAGE_CELLS as usize + post).min(cells),
                    cells,
                    self.samples.level,
                )
            })
        };
        let (columns, rows) = (axis(self.at.x, extent.cells_x), axis(self.at.y, extent.cells_y));
        for (y, &row) in rows.iter().enumerate() {
            columns
                .iter()
                .enumerate()
                .for_each(|(x, &column)| values[post_index(x, y)] = inside([column, row]));
        }
        self.for_each_page_edge(|index| values[index] = on_edge(index));
    }

    /// Visits the posts that the tile shares with another page.
    fn for_each_page_edge(self, mut visit: impl FnMut(usize)) {
        let page = GroundPageXY::of(self.at).tiles(self.grid);
        for along in 0..=SIDE {
            let edges = [
                (self.at.x == page.min.x, post_index(0, along)),
                (self.at.x == page.max.x, post_index(SIDE, along)),
                (self.at.y == page.min.y, post_index(along, 0)),
                (self.at.y == page.max.y, post_index(along, SIDE)),
            ];
            edges.into_iter().filter(|edge| edge.0).for_each(|edge| visit(edge.1));
        }
    }
}

//! Lays features over a tile's sculpted ground.

use fearless_simd::{Level, Simd};
use triomphe::Arc;

use crate::feature::{PlacedFeature, Standing, Survey};
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::lanes::vectorized;
use crate::ground::layout::{EAST, Extent, POSTS, SIDE};
use crate::ground::{Classes, Cover, Flags, HeightsPool, MAX_HEIGHT_MM, Posts, Tile};

/// A row of a tile's posts, rounded up to whole vectors.
const ROW: usize = SIDE + 8;

/// Where a tile's posts, or the centres of its cells, are in the world.
pub(crate) struct Places {
    xs: [f64; ROW],
    south: f64,
    spacing: f64,
    extent: Extent,
    on_cells: bool,
}

impl Places {
    pub fn new(grid: &TerrainGrid, at: TileXY, on_cells: bool) -> Self {
        let (spacing, shift) = (f64::from(grid.spacing_mm), if on_cells { 0.5 } else { 0.0 });
        let first = |origin_mm: i32, tile: i32| {
            f64::from(origin_mm) + (f64::from(tile) * SIDE as f64 + shift) * spacing
        };
        let (west, south) = (first(grid.origin_x_mm, at.x), first(grid.origin_y_mm, at.y));
        Self {
            xs: std::array::from_fn(|x| west + x as f64 * spacing),
            south,
            spacing,
            extent: Extent::of(grid, at),
            on_cells,
        }
    }

    /// The lower and upper corner, in millimetres.
    pub fn corners(&self) -> ([f64; 2], [f64; 2]) {
        ([self.xs[0], self.south], [self.xs[SIDE], self.y(SIDE)])
    }

    #[inline(always)]
    fn y(&self, row: usize) -> f64 {
        self.south + row as f64 * self.spacing
    }

    /// Sets the flag of each place on the map that is within `margin` of the feature's outline.
    pub fn flag_within(&self, feature: &PlacedFeature, segments: &[u16], margin: f64, flags: &mut Flags) {
        #[inline(always)]
        fn flag<S: Simd>(
            _: S,
            places: &Places,
            feature: &PlacedFeature,
            segments: &[u16],
            margin: f64,
            flags: &mut Flags,
        ) {
            let past_last = usize::from(!places.on_cells);
            let rows = 0..places.extent.cells_y + past_last;
            for y in rows.filter(|&y| feature.outline.may_reach_row(places.y(y), margin)) {
                let survey = Survey::new(feature, segments, &places.xs, places.y(y), margin);
                let columns = places.extent.cells_x + past_last;
                for (x, flag) in flags[y * SIDE..][..columns.min(SIDE)].iter_mut().enumerate() {
                    *flag |= survey.is_within(x, margin);
                }
                flags[EAST + y] |= columns > SIDE && survey.is_within(SIDE, margin);
            }
        }
        vectorized!(Level::new(), flag(self, feature, segments, margin, flags));
    }
}

/// The tile that queries see: `beneath` with `features` over it, from the bottom of the stack up.
pub(crate) fn compose(
    beneath: Tile,
    features: Arc<[Standing]>,
    (grid, at): (&TerrainGrid, TileXY),
    level: Level,
    pool: &mut HeightsPool,
) -> Tile {
    if features.is_empty() {
        return beneath;
    }
    let mut tile = beneath.clone();
    if features.iter().any(|standing| standing.feature.feature().moves_ground()) {
        let (mut heights, places) = (pool.take(), Places::new(grid, at, false));
        heights.edit(|posts| vectorized!(level, shape(beneath.heights.posts(), &features, &places, posts)));
        heights.settle(places.extent);
        if *heights == *beneath.heights {
            pool.recycle(heights.shareable());
        } else {
            tile.heights = heights.shareable();
        }
    }
    for Standing { feature, segments } in
        features.iter().filter(|standing| standing.feature.feature().sets_class.get())
    {
        let (mut inside, mut cells) = ([false; POSTS], *Classes::of(&tile.classes).cells());
        Places::new(grid, at, true).flag_within(feature, segments, 0.0, &mut inside);
        let class = feature.feature().ground_class;
        cells.iter_mut().zip(inside).for_each(|(cell, inside)| *cell = if inside { class } else { *cell });
        tile.classes = Classes::new(cells);
    }
    Tile { cover: Some(Arc::new(Cover { beneath, features })), ..tile }
}

#[inline(always)]
fn shape<S: Simd>(_: S, beneath: &Posts, features: &[Standing], places: &Places, out: &mut Posts) {
    for y in 0..=SIDE {
        let mut row = [0; ROW];
        row[..SIDE].copy_from_slice(&beneath[y * SIDE..][..SIDE]);
        row[SIDE] = beneath[EAST + y];
        for Standing { feature: placed, segments } in features {
            let feature = placed.feature();
            if feature.moves_ground() && placed.outline.may_reach_row(places.y(y), feature.reach_mm()) {
                let survey = Survey::new(placed, segments, &places.xs, places.y(y), feature.reach_mm());
                survey.shape(feature, &mut row, MAX_HEIGHT_MM.into());
            }
        }
        out[y * SIDE..][..SIDE].copy_from_slice(&row[..SIDE]);
        out[EAST + y] = row[SIDE];
    }
}

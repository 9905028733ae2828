//! The tiles that a feature reaches.

use std::collections::BTreeMap;

use super::{Feature, FeatureKind, FeaturePoint, PlacedFeature};
use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::support::error::{Result, ensure};

/// The max number of tiles that a feature may reach.
/// A tile counts once for each segment of the outline that reaches it.
pub const MAX_FEATURE_TILES: u32 = 65_536;

/// Cost model: about this many of each take as long as one pass, which lays one segment over one tile.
const EDGES_PER_PASS: usize = 64;
const SEGMENT_TESTS_PER_PASS: usize = 256;

/// Each tile that a feature reaches, with the segments of its outline that reach it.
pub(crate) type Coverage = BTreeMap<TileXY, Vec<u16>>;

/// One axis of a grid, measured from a feature's centre.
#[derive(Clone, Copy)]
struct TileAxis {
    origin: f64,
    map: f64,
    tile: f64,
    last_tile: i32,
}

impl TileAxis {
    fn both(grid: &TerrainGrid, centre: [f64; 2]) -> [Self; 2] {
        let (spacing, last) = (f64::from(grid.spacing_mm), grid.tiles().max);
        let axis = |origin_mm: i32, centre: f64, cells: u32, last_tile| Self {
            origin: f64::from(origin_mm) - centre,
            map: f64::from(cells) * spacing,
            tile: f64::from(grid.tile_cells) * spacing,
            last_tile,
        };
        [
            axis(grid.origin_x_mm, centre[0], grid.cells_x, last.x),
            axis(grid.origin_y_mm, centre[1], grid.cells_y, last.y),
        ]
    }

    /// The first and last tile from `low` to `high`. Off the map, the range is empty.
    fn tiles(self, low: f64, high: f64) -> (i32, i32) {
        let (low, high) = (low - self.origin, high - self.origin);
        let tile_at = |position: f64| ((position / self.tile) as i32).clamp(0, self.last_tile);
        if high < 0.0 || low > self.map { (0, -1) } else { (tile_at(low), tile_at(high)) }
    }

    fn edge(self, tile: i32) -> f64 {
        self.origin + f64::from(tile) * self.tile
    }
}

/// The rectangle of tiles whose answers the feature can change, batters included.
pub fn feature_footprint(
    feature: &Feature,
    points: &[FeaturePoint],
    grid: &TerrainGrid,
) -> Result<TileRange> {
    grid.validate()?;
    Ok(PlacedFeature::new(feature, points, 0)?.footprint(grid))
}

impl PlacedFeature {
    /// The rectangle of tiles whose answers the feature can change, batters included.
    pub fn footprint(&self, grid: &TerrainGrid) -> TileRange {
        // A moved post tilts the normals one post further out.
        let normals = if self.feature.moves_ground() { f64::from(grid.spacing_mm) } else { 0.0 };
        self.tiles_within(grid, self.feature.reach_mm() + normals)
    }

    /// Whether the feature has the same effect on every post and cell of a tile. `segments` are those that reach it.
    pub(crate) fn is_flat_over(&self, at: TileXY, segments: &[u16], grid: &TerrainGrid) -> bool {
        let (feature, outline) = (&self.feature, &self.outline);
        if !feature.moves_ground() && !feature.sets_class.get() {
            return true;
        }
        if feature.kind == FeatureKind::Path || (feature.moves_ground() && outline.tilt != [0.0; 2]) {
            return false;
        }
        if outline.encloses {
            return segments.is_empty();
        }
        // A disc holds the tile if it holds the furthest corner.
        let [x, y] = TileAxis::both(grid, outline.centre);
        let furthest = |axis: TileAxis, tile: i32| axis.edge(tile).abs().max(axis.edge(tile + 1).abs());
        let (x, y) = (furthest(x, at.x), furthest(y, at.y));
        (x * x + y * y).sqrt() < f64::from(feature.half_x_mm)
    }

    /// The work of laying the feature over a tile. Each row of the tile is tested against every enclosing edge.
    pub(crate) fn passes_over_tile(&self, segments: &[u16]) -> usize {
        let edges = if self.outline.encloses { self.outline.segment_indices().len() } else { 0 };
        segments.len().max(1) + edges / EDGES_PER_PASS
    }

    /// An upper bound on the work that `coverage` does besides listing tiles, in the same unit.
    pub(crate) fn passes_to_find_coverage(&self, grid: &TerrainGrid) -> usize {
        let bounds = self.footprint(grid);
        let rows = (bounds.max.y - bounds.min.y + 1) as usize;
        let area = if self.outline.encloses { bounds.count().min(MAX_FEATURE_TILES.into()) } else { 0 };
        self.outline.segment_indices().len() * (rows + area as usize) / SEGMENT_TESTS_PER_PASS
    }

    fn tiles_within(&self, grid: &TerrainGrid, margin: f64) -> TileRange {
        let (mut low, mut high) = ([f64::MAX; 2], [f64::MIN; 2]);
        for segment in self.outline.segment_indices().map(|index| self.outline.segment(index)) {
            let radius = segment.radius(margin);
            for end in [segment.from, segment.to] {
                low = [low[0].min(end.x - radius), low[1].min(end.y - radius)];
                high = [high[0].max(end.x + radius), high[1].max(end.y + radius)];
            }
        }
        let [x, y] = TileAxis::both(grid, self.outline.centre);
        let ((min_x, max_x), (min_y, max_y)) = (x.tiles(low[0], high[0]), y.tiles(low[1], high[1]));
        TileRange::new(min_x, min_y, max_x, max_y).intersection(grid.tiles())
    }

    /// The tiles that the feature reaches. The cost for a road grows with its corridor, not its bounding box.
    pub(crate) fn coverage(&self, grid: &TerrainGrid) -> Result<Coverage> {
        let (outline, reach, id) = (&self.outline, self.feature.reach_mm(), self.feature.id);
        let [x, y] = TileAxis::both(grid, outline.centre);
        let area = if outline.encloses { self.tiles_within(grid, 0.0) } else { TileRange::EMPTY };
        let mut count = 0;
        let mut allow = |more: u64| {
            count += more;
            ensure!(
                count <= MAX_FEATURE_TILES.into(),
                TooLarge,
                "feature {id} reaches more than {MAX_FEATURE_TILES} tiles"
            );
            Ok(())
        };
        allow(area.count())?;

        let mut tiles = Coverage::new();
        for index in outline.segment_indices() {
            let segment = outline.segment(index);
            let (from, to, radius) = (segment.from.y, segment.to.y, segment.radius(reach));
            let (first_row, last_row) = y.tiles(from.min(to) - radius, from.max(to) + radius);
            for row in first_row..=last_row {
                let Some((low, high)) = segment.span_between(y.edge(row), y.edge(row + 1), reach) else {
                    continue;
                };
                let (first, last) = x.tiles(low, high);
                allow((last - first + 1) as u64)?;
                for column in first..=last {
                    tiles.entry(TileXY::new(column, row)).or_default().push(index);
                }
            }
        }
        // No edge comes near the rest, so one corner says whether the whole tile is inside.
        for tile in area.iter().filter(|tile| outline.surrounds(x.edge(tile.x), y.edge(tile.y))) {
            tiles.entry(tile).or_default();
        }
        ensure!(!tiles.is_empty(), OutOfRange, "feature {id} lies wholly off the map");
        Ok(tiles)
    }
}

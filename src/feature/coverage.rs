//! The tiles that a feature reaches.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Feature, FeatureKind, FeaturePoint, PlacedFeature, TileFeatureRef};
use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::support::error::{Result, ensure};

/// The max number of tiles that a feature may reach.
/// A tile counts once for each segment of the outline that reaches it.
pub const MAX_FEATURE_TILES: u32 = 65_536;

/// Cost model: about this many of each take as long as one pass, which lays one segment over one tile.
const EDGES_PER_PASS: usize = 64;
const SEGMENT_TESTS_PER_PASS: usize = 256;

/// Each tile that a feature reaches.
pub(crate) type Coverage = BTreeMap<TileXY, TileReach>;

/// How a feature reaches one tile.
#[derive(Default)]
pub(crate) struct TileReach {
    /// Those within `Margins::blend`, in order.
    segments: Vec<u16>,
    /// How many are within `Margins::hashed`, or `None` if the tile is further out than that. Limits count only these.
    pub hashed_segments: Option<usize>,
    /// Whether the tile is within `Margins::effect`.
    is_affected: bool,
}

impl TileReach {
    pub fn listing(self, feature: &Arc<PlacedFeature>) -> TileFeatureRef {
        let is_hashed = self.hashed_segments.is_some();
        TileFeatureRef { feature: feature.clone(), segments: self.segments.into(), is_hashed }
    }
}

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
        // A moved post tilts the normals one post further out. Even a keep-out zone moves posts, by holding off batters.
        self.tiles_within(grid, self.margins(grid).effect + f64::from(grid.spacing_mm))
    }

    /// Whether the feature has the same effect on every post and cell of a tile that this many of its segments reach.
    pub(crate) fn is_flat_over(&self, at: TileXY, segments: usize, grid: &TerrainGrid) -> bool {
        let (feature, outline) = (&self.feature, &self.outline);
        if !feature.moves_ground() && !feature.sets_class.get() && !feature.paints.get() {
            return true;
        }
        if feature.kind == FeatureKind::Path || (feature.moves_ground() && outline.tilt != [0.0; 2]) {
            return false;
        }
        if outline.encloses {
            return segments == 0;
        }
        // A disc holds the tile if it holds the furthest corner.
        let [x, y] = TileAxis::both(grid, outline.centre);
        let furthest = |axis: TileAxis, tile: i32| axis.edge(tile).abs().max(axis.edge(tile + 1).abs());
        let (x, y) = (furthest(x, at.x), furthest(y, at.y));
        (x * x + y * y).sqrt() < f64::from(feature.half_x_mm)
    }

    /// The work of laying the feature over a tile. Each row of the tile is tested against every enclosing edge.
    pub(crate) fn passes_over_tile(&self, segments: usize) -> usize {
        let edges = if self.outline.encloses { self.outline.segment_indices().len() } else { 0 };
        segments.max(1) + edges / EDGES_PER_PASS
    }

    /// An upper bound on the work that `coverage` does besides listing tiles, in the same unit.
    pub(crate) fn passes_to_find_coverage(&self, grid: &TerrainGrid) -> usize {
        let normals = if self.feature.moves_ground() { f64::from(grid.spacing_mm) } else { 0.0 };
        let bounds = self.tiles_within(grid, self.margins(grid).hashed + normals);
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
        let (outline, margins, id) = (&self.outline, self.margins(grid), self.feature.id);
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
            let (south, north) = (segment.from.y.min(segment.to.y), segment.from.y.max(segment.to.y));
            let rows_within = |margin: f64| {
                let (first, last) = y.tiles(south - segment.radius(margin), north + segment.radius(margin));
                first..=last
            };
            for row in rows_within(margins.blend) {
                let [hashed, affected, blended] =
                    [margins.hashed, margins.effect, margins.blend].map(|margin| {
                        let span = segment.span_between(y.edge(row), y.edge(row + 1), margin);
                        let span = span.filter(|_| rows_within(margin).contains(&row));
                        span.map(|(low, high)| x.tiles(low, high))
                            .map_or(0..0, |(first, last)| first..last + 1)
                    });
                allow(hashed.len() as u64)?;
                for column in blended {
                    let reach = tiles.entry(TileXY::new(column, row)).or_default();
                    reach.segments.push(index);
                    reach.is_affected |= affected.contains(&column);
                    if hashed.contains(&column) {
                        *reach.hashed_segments.get_or_insert(0) += 1;
                    }
                }
            }
        }
        // No edge comes near the rest, so one corner says whether the whole tile is inside.
        for tile in area.iter().filter(|tile| outline.surrounds(x.edge(tile.x), y.edge(tile.y))) {
            let reach = tiles.entry(tile).or_default();
            reach.is_affected = true;
            reach.hashed_segments.get_or_insert(0);
        }
        if margins.blend > margins.effect {
            tiles.retain(|_, reach| reach.is_affected);
        }
        let is_on_map = tiles.values().any(|reach| reach.hashed_segments.is_some());
        ensure!(is_on_map, OutOfRange, "feature {id} lies wholly off the map");
        Ok(tiles)
    }
}

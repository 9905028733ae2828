//! The tiles around each of a reader's points.

use super::{GroundTileQueueOptions, MAX_QUEUED_TILES};
use crate::grid::{TerrainGrid, TileRange, TileXY, WorldXY};
use crate::stream::MAX_POINTS_OF_INTEREST;
use crate::support::error::{Result, ensure};

/// Further than any tile, and near enough for squares of distances to fit.
const MAX_TILE: f64 = 1e6;

/// What one point asks for, in tiles of the queue's level.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Reach {
    pub centre: TileXY,
    pub wanted: TileRange,
    /// `wanted` and its slack.
    pub kept: TileRange,
}

pub(super) fn around(
    points: &[WorldXY],
    options: &GroundTileQueueOptions,
    grid: &TerrainGrid,
) -> Result<Vec<Reach>> {
    let count = points.len();
    ensure!(
        count <= MAX_POINTS_OF_INTEREST,
        TooLarge,
        "a tile queue takes {MAX_POINTS_OF_INTEREST} points, not {count}"
    );
    ensure!(
        points.iter().all(|point| point.x.is_finite() && point.y.is_finite()),
        InvalidArgument,
        "a tile queue's points must be finite"
    );
    let last = grid.tiles().max;
    let map = TileRange::new(0, 0, last.x >> options.level, last.y >> options.level);
    let tile_metres = f64::from(grid.tile_cells << options.level) * f64::from(grid.spacing_mm) / 1000.0;
    let tile_at = |point: WorldXY, metres_on: f64, tiles_on: f64| {
        let along = |position: f64, origin_mm: i32| {
            let tile =
                ((position + metres_on - f64::from(origin_mm) / 1000.0) / tile_metres).floor() + tiles_on;
            tile.clamp(-MAX_TILE, MAX_TILE) as i32
        };
        TileXY::new(along(point.x, grid.origin_x_mm), along(point.y, grid.origin_y_mm))
    };
    let is_whole_map = options.reach_metres == 0.0;
    let metres = if is_whole_map { f64::INFINITY } else { options.reach_metres };
    let reach_of = |&point: &WorldXY| {
        let [wanted, kept] = [0.0, f64::from(options.slack_tiles)].map(|slack| {
            TileRange { min: tile_at(point, -metres, -slack), max: tile_at(point, metres, slack) }
                .intersection(map)
        });
        Reach { centre: tile_at(point, 0.0, 0.0), wanted, kept }
    };
    let points = if points.is_empty() && is_whole_map { &[WorldXY::default()] } else { points };
    let reaches: Vec<_> = points.iter().map(reach_of).collect();
    let tiles: u64 = reaches.iter().map(|reach| reach.kept.count()).sum();
    ensure!(
        tiles <= MAX_QUEUED_TILES,
        TooLarge,
        "{tiles} tiles are in reach, and a tile queue takes {MAX_QUEUED_TILES}: reach less far, or use a coarser level"
    );
    Ok(reaches)
}

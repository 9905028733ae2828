//! The true ground under a path, whatever is resident.

use super::super::Snapshot;
use super::super::tiles::{TileView, cell_index};
use super::super::triangle::CellPoint;
use crate::feature::{Feature, FeaturePoint};
use crate::grid::{TileXY, WorldXY, cos_sin};
use crate::ground::{GroundPageXY, Page, Subtree};
use crate::stream::GroundPageRequest;
use crate::support::error::{Result, ensure, error};
use crate::tile::{HeightsPool, Sharing, Tile, compose};

/// As many as meet at a corner, so that a path that weaves along a border reads each once.
const CACHED: usize = 4;

pub(super) struct Land<'a> {
    snapshot: &'a Snapshot,
    path: &'a Feature,
    cos_sin: (f64, f64),
    pages: Recent<GroundPageXY, Page>,
    tiles: Recent<TileXY, Tile>,
}

impl<'a> Land<'a> {
    pub fn new(snapshot: &'a Snapshot, path: &'a Feature) -> Self {
        Self {
            snapshot,
            path,
            cos_sin: cos_sin(path.angle),
            pages: Recent(Vec::new()),
            tiles: Recent(Vec::new()),
        }
    }

    /// The land's height at each station, plus the mean of the bumps and dips in the half-segments beside it.
    /// So straight lines between these heights hold as much earth as the land does.
    pub fn along(&mut self, stations: &[FeaturePoint]) -> Result<Vec<f64>> {
        let heights: Vec<_> = stations.iter().map(|at| self.height_at(at.place())).collect::<Result<_>>()?;
        let (mut areas, mut lengths) = (vec![0.0; stations.len()], vec![0.0; stations.len()]);
        for (index, pair) in stations.windows(2).enumerate() {
            let (from, to, length) = (pair[0].place(), pair[1].place(), pair[0].distance_to(pair[1]));
            let per_half = (length / f64::from(self.snapshot.grid.spacing_mm)) as usize + 1;
            let samples = (2 * per_half) as f64;
            for sample in 0..2 * per_half {
                let between = |from: f64, to: f64| from + (to - from) * (sample as f64 + 0.5) / samples;
                let height = self.height_at([between(from[0], to[0]), between(from[1], to[1])])?;
                let nearest = index + sample / per_half;
                areas[nearest] += (height - between(heights[index], heights[index + 1])) * length / samples;
                lengths[nearest] += length / samples;
            }
        }
        Ok((0..stations.len())
            .map(|index| heights[index] + areas[index] / f64::max(lengths[index], 1.0))
            .collect())
    }

    /// The world height in millimetres, at a place that is measured as the path's points are.
    pub fn height_at(&mut self, [x, y]: [f64; 2]) -> Result<f64> {
        let (Self { snapshot, path, .. }, (cos, sin)) = (&*self, self.cos_sin);
        let (id, snapshot) = (path.id, *snapshot);
        let place = WorldXY {
            x: (f64::from(path.centre_x_mm) + x * cos - y * sin) / 1000.0,
            y: (f64::from(path.centre_y_mm) + x * sin + y * cos) / 1000.0,
        };
        let point = CellPoint::of(snapshot.ground.frame(), place).ok_or_else(|| {
            error!(OutOfRange, "feature {id} is off the map at ({:.3}, {:.3}) m", place.x, place.y)
        })?;
        let tile = TileView::Stored(self.tile(point.tile())?);
        ensure!(
            !tile.is_hole(cell_index(point.cell)),
            OutOfRange,
            "feature {id} crosses a hole at ({:.3}, {:.3}) m",
            place.x,
            place.y
        );
        Ok(point.blend(point.corners(tile.heights().posts())))
    }

    /// A tile at full resolution. An earlier version of the path is left out, or it would be draped over itself.
    fn tile(&mut self, at: TileXY) -> Result<&Tile> {
        let Self { snapshot, path, pages, tiles, .. } = self;
        tiles.get_or_make(at, || {
            let page = GroundPageXY::of(at);
            let read =
                || Ok(snapshot.read_overlay(GroundPageRequest { page, level: 0, padding: [0; 3] })?.page);
            let tile = match snapshot.ground.fine_tile(at) {
                Some(tile) => tile,
                None => pages.get_or_make(page, read)?.tile(at),
            };
            let others = tile.features().iter().filter(|listed| listed.feature.feature().id != path.id);
            if others.clone().count() == tile.features().len() {
                return Ok(tile.clone());
            }
            let (pool, sharing) = (&mut HeightsPool::default(), &mut Sharing::default());
            Ok(compose(
                tile.sculpted().clone(),
                others.cloned().collect(),
                (&snapshot.grid, at),
                pool,
                sharing,
            ))
        })
    }
}

/// The last few values made, oldest first.
struct Recent<K, V>(Vec<(K, V)>);

impl<K: PartialEq, V> Recent<K, V> {
    fn get_or_make(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<&V> {
        if let Some(index) = self.0.iter().rposition(|(held, _)| *held == key) {
            return Ok(&self.0[index].1);
        }
        if self.0.len() == CACHED {
            self.0.remove(0);
        }
        self.0.push((key, make()?));
        Ok(&self.0[self.0.len() - 1].1)
    }
}

//! An edit worked out and not yet made. A preview is a plan that is thrown away.

use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::journal::{FarChange, GroundChangeWhat as What};
use crate::query::Snapshot;
use crate::sculpt::brush::Tools;
use crate::tile::layout::SIDE;
use crate::tile::{ComponentKind, HeightsPool, Recomposer, Tile};

pub(super) struct Change {
    pub at: TileXY,
    pub tile: Tile,
    pub moved: What,
}

#[derive(Default)]
pub(super) struct Plan {
    pub changes: Vec<Change>,
    /// The range that listeners get.
    pub changed: TileRange,
    /// Where heights moved.
    pub far_changes: Vec<FarChange>,
    /// How many tiles were worked on, whether or not they changed.
    pub work: u64,
    recomposer: Recomposer,
}

impl Plan {
    pub fn clear(&mut self, pool: &mut HeightsPool) {
        self.changes.drain(..).for_each(|change| pool.recycle(change.tile.heights));
        (self.changed, self.work) = (TileRange::EMPTY, 0);
        self.far_changes.clear();
    }

    pub fn moved(&self) -> What {
        self.changes.iter().fold(What::None, |moved, change| moved | change.moved)
    }

    /// Plans new sculpted ground for a tile, finding what moved, and where, by comparing values.
    pub fn put_sculpted(&mut self, snapshot: &Snapshot, at: TileXY, mut tile: Tile) {
        let (old, base) = (snapshot.ground.tile(at).sculpted(), snapshot.authored.tile(at));
        // Whatever is back at the base's values shares the base's memory again.
        let edited = tile.moved_from(base);
        for kind in ComponentKind::ALL.into_iter().filter(|kind| !edited.intersects(kind.what())) {
            tile = tile.with(base.layer(kind));
        }
        let moved = tile.moved_from(old);
        self.work += 1;
        if moved != What::None {
            self.cover_differences(&snapshot.grid, at, old, &tile);
            self.changes.push(Change { at, tile, moved });
        }
    }

    /// Finishes a plan of sculpted tiles: each gets the features that it had.
    #[inline]
    pub fn lay_features_back(&mut self, snapshot: &Snapshot, tools: &mut Tools) {
        for Change { at, tile, .. } in &mut self.changes {
            let old = snapshot.ground.tile(*at);
            if let Some(cover) = &old.cover {
                let place = (&snapshot.grid, *at);
                *tile = self.recomposer.recompose((old, cover), tile.clone(), place, &mut tools.pool);
            }
        }
    }

    /// Widens the ranges by what differs between two versions of a tile. For edits whose shape is not known.
    pub fn cover_differences(&mut self, grid: &TerrainGrid, at: TileXY, before: &Tile, after: &Tile) {
        for kind in ComponentKind::all_in(after.moved_from(before)) {
            let differs = before.layer(kind).differences(&after.layer(kind));
            let (first_x, first_y) = (at.x * SIDE as i32, at.y * SIDE as i32);
            let rect = differs.bounds().moved_by(first_x, first_y);
            let tiles = match kind {
                ComponentKind::Heights => rect.intersection(grid.posts()).tiles_of_normals(),
                ComponentKind::Classes => rect.tiles_of_cells(),
                ComponentKind::Paint => rect.tiles_of_posts(),
            };
            let tiles = tiles.intersection(grid.tiles());
            self.changed = self.changed.union(tiles);
            if kind == ComponentKind::Heights {
                self.add_far_change(tiles);
            }
        }
    }

    /// Tiles come row by row, so a run of them makes one rectangle.
    pub fn add_far_change(&mut self, tiles: TileRange) {
        match self.far_changes.last_mut().map(|last| &mut last.edit_tiles) {
            Some(last) if last.union(tiles).count() <= last.count() + tiles.count() => {
                *last = last.union(tiles)
            }
            _ => self.far_changes.push(FarChange { edit_tiles: tiles, ..FarChange::default() }),
        }
    }
}

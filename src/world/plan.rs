//! The tiles that an edit would write, and what every kind of edit uses to work them out.

use std::cell::RefCell;

use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::journal::{FarChange, GroundChangeWhat as What};
use crate::query::Snapshot;
use crate::sculpt::FeatureCaches;
use crate::sculpt::brush::Tools;
use crate::sculpt::history::Moved;
use crate::sculpt::soil::{Ledger, Site};
use crate::tile::layout::SIDE;
use crate::tile::{ComponentKind, HeightsPool, SOIL_MOVED, Tile};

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
    /// The earth that tools moved.
    pub ledger: Ledger,
}

/// Buffers and caches that outlive an edit, so that the next one allocates nothing. They never change a result.
#[derive(Default)]
pub(super) struct Workspace {
    pub tools: Tools,
    pub site: Box<Site>,
    pub caches: RefCell<FeatureCaches>,
    /// Empty, and kept for its capacity.
    pub spare_plan: Plan,
}

/// Fills in a plan on top of `snapshot`.
pub(super) struct Planner<'a> {
    pub snapshot: &'a Snapshot,
    pub workspace: &'a mut Workspace,
    pub plan: &'a mut Plan,
}

impl Planner<'_> {
    /// `tile`, in which whatever is back at the base's values shares the base's memory again.
    pub fn sharing_base(&self, at: TileXY, tile: Tile) -> Tile {
        let base = self.snapshot.authored.tile(at);
        let edited = tile.moved_from(base);
        let restored = ComponentKind::ALL.into_iter().filter(|kind| !edited.intersects(kind.what()));
        restored.fold(tile, |tile, kind| tile.with(base.component(kind)))
    }

    /// Plans new sculpted ground for a tile, finding what moved, and where, by comparing values.
    pub fn put_sculpted(&mut self, at: TileXY, tile: Tile) {
        let (Snapshot { ground, grid, .. }, tile) = (self.snapshot, self.sharing_base(at, tile));
        let old = ground.tile(at).sculpted();
        let moved = tile.moved_from(old);
        self.plan.work += 1;
        if moved != What::None {
            self.plan.cover_differences(grid, at, old, &tile);
            self.plan.changes.push(Change { at, tile, moved });
        }
    }

    /// Plans a tile that already has its features laid over it.
    pub fn put_composed(&mut self, at: TileXY, tile: Tile) {
        let old = self.snapshot.ground.tile(at);
        self.plan.work += 1;
        self.plan.cover_differences(&self.snapshot.grid, at, old, &tile);
        self.plan.changes.push(Change { at, moved: tile.moved_from(old), tile });
    }

    /// Finishes a plan of sculpted tiles: each gets the features that it had.
    #[inline]
    pub fn lay_features_back(&mut self) {
        let (Snapshot { ground, grid, stack, .. }, Workspace { tools, caches, .. }) =
            (self.snapshot, &mut *self.workspace);
        if stack.is_empty() {
            return;
        }
        for Change { at, tile, .. } in &mut self.plan.changes {
            let old = ground.tile(*at);
            if let Some(cover) = &old.cover {
                *tile = caches.get_mut().recomposer.recompose(
                    (old, cover),
                    tile.clone(),
                    (grid, *at),
                    &mut tools.pool,
                );
            }
        }
    }
}

impl Plan {
    #[inline]
    pub fn clear(&mut self, pool: &mut HeightsPool) {
        self.changes.drain(..).for_each(|change| pool.recycle(change.tile.heights));
        (self.changed, self.work) = (TileRange::EMPTY, 0);
        self.far_changes.clear();
        self.ledger.clear();
    }

    /// What it does to the sculpted ground of the snapshot that it was made on, found by comparing values.
    pub fn sculpted_changes<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = Moved<'a>> {
        self.changes.iter().filter_map(|change| {
            let (before, after) = (snapshot.ground.tile(change.at).sculpted(), change.tile.sculpted());
            let what = after.moved_from(before);
            (what != What::None).then_some(Moved { at: change.at, before, after, what })
        })
    }

    /// As readers are told of it.
    pub fn moved(&self) -> What {
        let moved = self.changes.iter().fold(What::None, |moved, change| moved | change.moved);
        if moved.intersects(SOIL_MOVED) { What(moved.0 & !SOIL_MOVED.0) | What::Heights } else { moved }
    }

    /// Widens the ranges by what differs between two versions of a tile. For edits whose shape is not known.
    fn cover_differences(&mut self, grid: &TerrainGrid, at: TileXY, before: &Tile, after: &Tile) {
        for kind in ComponentKind::all_in(after.moved_from(before)) {
            let differs = before.component(kind).differences(&after.component(kind));
            let (first_x, first_y) = (at.x * SIDE as i32, at.y * SIDE as i32);
            let rect = differs.bounds().moved_by(first_x, first_y);
            let tiles = match kind {
                ComponentKind::Heights => rect.intersection(grid.posts()).tiles_of_normals(),
                ComponentKind::Classes => rect.tiles_of_cells(),
                ComponentKind::Paint | ComponentKind::Soil => rect.tiles_of_posts(),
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

//! The tiles that a reader on a budget has yet to build, from the journal and from where its players are.

mod backlog;
mod changes;
mod reach;
mod stale;

use smart_default::SmartDefault;

use super::{GroundRect, Snapshot, cells_of, posts_of};
use crate::grid::{EDIT_TILE_CELLS, TerrainGrid, TileRange, TileXY, WorldXY};
use crate::journal::{ChangeCause, FAR_LEVELS, GroundChangeWhat, GroundCursor, GroundFilter};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, ensure};
pub(super) use backlog::Backlog;
pub(super) use changes::{Change, read_changes};
use stale::{StaleTiles, Staleness};

/// The max number of tiles in reach of one queue. A tile counts once for each point that reaches it.
pub const MAX_QUEUED_TILES: u64 = 262_144;

/// Which tiles a reader keeps, and what makes one stale.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct GroundTileQueueOptions {
    /// A tile is wanted if any of it is this close to a point, along both axes. 0 is the whole map.
    pub reach_metres: f64,
    /// Hysteresis: a tile is dropped only when it is more than this many tiles out of reach.
    /// So a player who walks to and fro at the edge causes no rebuilds.
    #[default(1)]
    pub slack_tiles: u32,
    /// 0 for edit tiles. Above that, the far tiles of this level, each 2^Level edit tiles a side.
    pub level: u8,
    /// The changes that make a tile stale. `None` means all of them.
    #[default(GroundChangeWhat::Heights)]
    pub what: GroundChangeWhat,
    /// How many cells past its border a tile's build reads, as a navmesh's does. A change there makes it stale too.
    pub margin_cells: u16,
}

/// A tile to build, or to build again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundTileJob {
    /// The tile, at the queue's level.
    pub tile: TileXY,
    /// Its cells, clipped to the map.
    pub cells: GroundRect,
    /// The posts at their corners.
    pub posts: GroundRect,
    /// The first of those posts, in metres.
    pub min: WorldXY,
    /// The last of them, in metres.
    pub max: WorldXY,
    /// What may have changed since it was last handed out. The first time, it has every bit that the queue watches.
    pub what: GroundChangeWhat,
    /// Whether an edit, a load or a join is among the reasons. Neither this nor the next is set by coming into reach.
    pub edited: Bool,
    /// Whether ground that streamed in or out is among them.
    pub streamed: Bool,
    /// Unused.
    pub padding: [u8; 5],
}

/// One reader's stale tiles. It holds no snapshot, so it never keeps old ground alive.
pub struct TileQueue {
    options: GroundTileQueueOptions,
    cursor: GroundCursor,
    grid: TerrainGrid,
    tiles: StaleTiles,
}

impl TileQueue {
    /// A queue that wants nothing until its first `update`.
    pub fn new(options: &GroundTileQueueOptions) -> Result<Self> {
        let GroundTileQueueOptions { reach_metres, level, what, .. } = *options;
        ensure!(reach_metres >= 0.0, InvalidArgument, "ReachMetres is {reach_metres}, and must be 0 or more");
        ensure!(u32::from(level) < FAR_LEVELS, OutOfRange, "there is no far level {level}");
        ensure!(what.has_only_known_bits(), InvalidArgument, "What is {:#04x}, with an unknown bit", what.0);
        let what = GroundFilter { what, ..GroundFilter::default() }.wanted();
        Ok(Self {
            options: GroundTileQueueOptions { what, ..*options },
            cursor: GroundCursor::default(),
            grid: TerrainGrid::default(),
            tiles: StaleTiles::default(),
        })
    }

    /// Queues the tiles that have come into reach of `points`, and those that have changed up to `ground`.
    pub fn update(&mut self, ground: &Snapshot, points: &[WorldXY]) -> Result<()> {
        let reaches = reach::around(points, &self.options, ground.grid())?;
        self.tiles.follow(reaches, self.options.what);
        self.grid = *ground.grid();
        self.read_journal(ground);
        Ok(())
    }

    /// Takes the most urgent stale tile.
    pub fn next_job(&mut self) -> Option<GroundTileJob> {
        let (tile, Staleness { what, edited, streamed }) = self.tiles.next_stale()?;
        let (grid, level) = (&self.grid, self.options.level);
        let first = TileXY::new(tile.x << level, tile.y << level);
        let edit_tiles =
            TileRange::new(first.x, first.y, first.x + (1 << level) - 1, first.y + (1 << level) - 1);
        let cells = cells_of(grid, edit_tiles);
        let metres =
            |origin_mm: i32, post: f64| (f64::from(origin_mm) + post * f64::from(grid.spacing_mm)) / 1000.0;
        let corner = |across: u32, down: u32| WorldXY {
            x: metres(grid.origin_x_mm, f64::from(cells.x) + f64::from(across)),
            y: metres(grid.origin_y_mm, f64::from(cells.y) + f64::from(down)),
        };
        let (min, max) = (corner(0, 0), corner(cells.width, cells.height));
        Some(GroundTileJob {
            tile,
            cells,
            posts: posts_of(grid, edit_tiles),
            min,
            max,
            what,
            edited: edited.into(),
            streamed: streamed.into(),
            padding: [0; _],
        })
    }

    /// Takes a tile that was handed out and is no longer wanted.
    pub fn next_dropped(&mut self) -> Option<TileXY> {
        self.tiles.next_dropped()
    }

    /// How many tiles are stale.
    pub fn stale_count(&self) -> usize {
        self.tiles.stale_count()
    }

    fn read_journal(&mut self, ground: &Snapshot) {
        let (wanted, level) = (self.options.what, u32::from(self.options.level));
        let margin = u32::from(self.options.margin_cells).div_ceil(EDIT_TILE_CELLS) as i32;
        read_changes(ground, &mut self.cursor, |Change { edit_tiles, what, levels, cause }| {
            if what.intersects(wanted) && levels >> level & 1 != 0 && !edit_tiles.is_empty() {
                let is_streaming = matches!(cause, Some(ChangeCause::Stream | ChangeCause::Residency));
                // With no cause, it may have been either.
                let streamed = is_streaming || (cause.is_none() && ground.is_streamed());
                let change =
                    Staleness { what: GroundChangeWhat(what.0 & wanted.0), edited: !is_streaming, streamed };
                let reached = edit_tiles.grown(margin).intersection(ground.grid().tiles());
                self.tiles.mark(ground.far_tiles_over(reached, level), change);
            }
        });
    }
}

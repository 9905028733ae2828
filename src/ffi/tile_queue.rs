//! A reader's queue of stale tiles.

use super::boundary::{
    Exclusive, array, exclusive, into_handle, object, or_default, release, required, status,
};
use super::query::QUERY;
use crate::grid::{TileXY, WorldXY};
use crate::query::Snapshot;
use crate::query::tile_queue::{self, GroundTileJob, GroundTileQueueOptions};
use crate::support::abi_types::Bool;
use crate::support::error::TerrainStatus;

const QUEUE: &str = "FGroundTileQueue";

type TileQueue = Exclusive<tile_queue::TileQueue>;

fn take<T>(
    queue: Option<&TileQueue>,
    out: Option<&mut T>,
    next: fn(&mut tile_queue::TileQueue) -> Option<T>,
) -> Bool {
    or_default(|| {
        let out = required(out, "Out")?;
        Ok(next(&mut *exclusive(queue, QUEUE)?).map(|taken| *out = taken).is_some().into())
    })
}

/// `FGroundTileQueue::Create`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_tile_queue_create_abi2(
    options: Option<&GroundTileQueueOptions>,
    out: Option<&mut *const TileQueue>,
) -> TerrainStatus {
    status(|| {
        let out = required(out, "Out")?;
        *out = into_handle(TileQueue::new(tile_queue::TileQueue::new(required(options, "Options")?)?));
        Ok(())
    })
}

/// Destroys a queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_tile_queue_release(queue: *const TileQueue) {
    // SAFETY: the caller's handle.
    unsafe { release(queue) }
}

/// `FGroundTileQueue::Update`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_tile_queue_update(
    queue: Option<&TileQueue>,
    query: Option<&Snapshot>,
    points: *const WorldXY,
    count: usize,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's array.
        exclusive(queue, QUEUE)?.update(object(query, QUERY)?, unsafe { array(points, count, "Points") }?)
    })
}

/// `FGroundTileQueue::Next`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_tile_queue_next(queue: Option<&TileQueue>, out: Option<&mut GroundTileJob>) -> Bool {
    take(queue, out, tile_queue::TileQueue::next_job)
}

/// `FGroundTileQueue::NextDropped`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_tile_queue_next_dropped(
    queue: Option<&TileQueue>,
    out: Option<&mut TileXY>,
) -> Bool {
    take(queue, out, tile_queue::TileQueue::next_dropped)
}

/// `FGroundTileQueue::StaleCount`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_tile_queue_stale_count(queue: Option<&TileQueue>) -> usize {
    or_default(|| Ok(exclusive(queue, QUEUE)?.stale_count()))
}

//! Tiers, overlays and the far field.

use libc::c_void;

use super::boundary::{
    array, buffer, into_handle, list_into, object, or_default, progress, release, required, retain, share,
    status,
};
use super::query::{QUERY, answer};
use super::status::TerrainProgress;
use super::world::WORLD;
use crate::command::{SculptCommand, SculptLimits};
use crate::grid::{TileRange, TileXY, WorldXY};
use crate::query::{FAR_TILE_POSTS, Snapshot};
use crate::stream::{GroundPageRequest, GroundTiers, Overlay};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, TerrainStatus};
use crate::world::World;

/// `FTerrainWorld::SetInterest`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_set_interest(
    world: *const World,
    points: *const WorldXY,
    count: usize,
    tiers: Option<&GroundTiers>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's array.
        let points = unsafe { array(points, count, "Points") }?;
        // SAFETY: the caller's handle.
        unsafe { share(world, WORLD) }?.set_interest(points, required(tiers, "Tiers")?)
    })
}

/// `FTerrainWorld::Stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_stream(
    world: *const World,
    points: *const WorldXY,
    count: usize,
    tiers: Option<&GroundTiers>,
    on_progress: TerrainProgress,
    context: *mut c_void,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's array and callback.
        let (points, progress) = unsafe { (array(points, count, "Points")?, progress(on_progress, context)) };
        // SAFETY: the caller's handle.
        unsafe { share(world, WORLD) }?.stream(points, required(tiers, "Tiers")?, progress)
    })
}

/// `FTerrainWorld::WantedOverlays`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_wanted_overlays(
    world: Option<&World>,
    out: *mut GroundPageRequest,
    capacity: usize,
) -> usize {
    // SAFETY: the caller's buffer.
    or_default(|| unsafe { list_into(object(world, WORLD)?.wanted_overlays(), out, capacity) })
}

/// `FTerrainWorld::OverlaysFor`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_overlays_for(
    world: Option<&World>,
    command: Option<&SculptCommand>,
    limits: Option<&SculptLimits>,
    out: *mut GroundPageRequest,
    capacity: usize,
) -> usize {
    or_default(|| {
        let pages = object(world, WORLD)?.pages_for(required(command, "Command")?, limits);
        // SAFETY: the caller's buffer.
        unsafe { list_into(pages.into_iter().map(GroundPageRequest::fine), out, capacity) }
    })
}

/// `FTerrainWorld::Land`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_land(
    world: *const World,
    overlays: *const *const Overlay,
    count: usize,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's array, of handles that are null or live.
        let handles = unsafe { array(overlays.cast::<Option<&Overlay>>(), count, "Overlays") }?;
        let overlays =
            handles.iter().map(|&handle| object(handle, "FGroundOverlay")).collect::<Result<Vec<_>>>()?;
        // SAFETY: the caller's handle.
        unsafe { share(world, WORLD) }?.land(overlays.into_iter()).map(drop)
    })
}

/// `FGroundQuery::ReadOverlay`. The caller releases the overlay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_read_overlay(
    query: *const Snapshot,
    request: Option<&GroundPageRequest>,
    out: Option<&mut *const Overlay>,
) -> TerrainStatus {
    status(|| {
        let out = required(out, "Out")?;
        // SAFETY: the caller's handle.
        *out = into_handle(unsafe { share(query, QUERY) }?.read_overlay(*required(request, "Request")?)?);
        Ok(())
    })
}

/// Increments the reference count of an overlay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_overlay_retain(overlay: *const Overlay) {
    // SAFETY: the caller's handle.
    unsafe { retain(overlay) }
}

/// Decrements the reference count of an overlay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_overlay_release(overlay: *const Overlay) {
    // SAFETY: the caller's handle.
    unsafe { release(overlay) }
}

/// `FGroundQuery::DetailAt`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_detail_at(
    query: Option<&Snapshot>,
    x: f64,
    y: f64,
    out_level: Option<&mut u8>,
) -> Bool {
    answer(query, out_level, |query| Ok(query.detail_at(WorldXY { x, y })))
}

/// `FGroundQuery::CopyFarTile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_far_tile(
    query: Option<&Snapshot>,
    level: u32,
    x: i32,
    y: i32,
    out_mm: *mut i32,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's buffer.
        let out = unsafe { buffer(out_mm, FAR_TILE_POSTS.pow(2) as usize, "Out_mm") }?;
        object(query, QUERY)?.copy_far_tile(
            level,
            TileXY { x, y },
            required(out.first_chunk_mut(), "Out_mm")?,
        )
    })
}

/// `FGroundQuery::FarTilesOver`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_far_tiles_over(
    query: Option<&Snapshot>,
    edit_tiles: Option<&TileRange>,
    level: u32,
    out: Option<&mut TileRange>,
) {
    or_default(|| {
        *required(out, "Out")? =
            object(query, QUERY)?.far_tiles_over(*required(edit_tiles, "EditTiles")?, level);
        Ok(())
    })
}

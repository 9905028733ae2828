//! Saving and loading.

use libc::c_char;

use super::boundary::{array, buffer, into_handle, object, path, release, required, retain, share, status};
use super::query::QUERY;
use super::world::WORLD;
use crate::grid::TileXY;
use crate::io::save::ChangedBase;
use crate::query::Snapshot;
use crate::support::error::{Result, TerrainStatus};
use crate::support::fs::read_file;
use crate::world::World;

/// Bytes that the library made.
pub struct Bytes(Vec<u8>);

/// How to load a save, and what was found in it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct TerrainLoad {
    /// In: what to do if the save was made on other ground of the same grid.
    pub on_changed_base: ChangedBase,
    /// In, and may be null: where to list the edited tiles whose base has changed.
    pub changed_tiles: *mut TileXY,
    /// In: how many fit there.
    pub changed_tile_capacity: usize,
    /// Out: how many there are, even if not all fit.
    pub changed_tile_count: usize,
    /// Out: the newest server record in the save. The world's own position is not set.
    pub seq: u64,
}

/// # Safety
/// `world` is the caller's handle, and the list in `load` its buffer.
unsafe fn load_into(world: *const World, bytes: &[u8], load: Option<&mut TerrainLoad>) -> Result<()> {
    let mut unasked = TerrainLoad::default();
    let load = load.unwrap_or(&mut unasked);
    // SAFETY: promised by the caller.
    let tiles = unsafe { buffer(load.changed_tiles, load.changed_tile_capacity, "ChangedTiles") }?;
    // SAFETY: promised by the caller.
    let loaded = unsafe { share(world, WORLD) }?.load(bytes, load.on_changed_base)?;
    tiles.iter_mut().zip(&loaded.changed_base).for_each(|(out, tile)| *out = *tile);
    (load.changed_tile_count, load.seq) = (loaded.changed_base.len(), loaded.seq);
    Ok(())
}

/// `FGroundQuery::Save`, to memory. The caller releases the bytes.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_save(
    query: Option<&Snapshot>,
    out: Option<&mut *const Bytes>,
) -> TerrainStatus {
    status(|| {
        let out = required(out, "Out")?;
        *out = into_handle(Bytes(object(query, QUERY)?.save()));
        Ok(())
    })
}

/// `FGroundQuery::Save`, to a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_save_file(
    query: Option<&Snapshot>,
    utf8_path: *const c_char,
) -> TerrainStatus {
    // SAFETY: the caller's text.
    status(|| object(query, QUERY)?.save_to(unsafe { path(utf8_path) }?))
}

/// `FTerrainWorld::Load`, from memory. `Load` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_load(
    world: *const World,
    data: *const u8,
    size: usize,
    load: Option<&mut TerrainLoad>,
) -> TerrainStatus {
    // SAFETY: the caller's handle, bytes and buffer.
    status(|| unsafe { load_into(world, array(data, size, "Data")?, load) })
}

/// `FTerrainWorld::Load`, from a file. `Load` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_load_file(
    world: *const World,
    utf8_path: *const c_char,
    load: Option<&mut TerrainLoad>,
) -> TerrainStatus {
    // SAFETY: the caller's handle, text and buffer.
    status(|| unsafe { load_into(world, &read_file(path(utf8_path)?)?, load) })
}

/// The first byte, or null.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_bytes_data(bytes: Option<&Bytes>) -> *const u8 {
    bytes.map_or(std::ptr::null(), |bytes| bytes.0.as_ptr())
}

/// How many bytes.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_bytes_size(bytes: Option<&Bytes>) -> usize {
    bytes.map_or(0, |bytes| bytes.0.len())
}

/// Increments the reference count of some bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_bytes_retain(bytes: *const Bytes) {
    // SAFETY: the caller's handle.
    unsafe { retain(bytes) }
}

/// Decrements the reference count of some bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_bytes_release(bytes: *const Bytes) {
    // SAFETY: the caller's handle.
    unsafe { release(bytes) }
}

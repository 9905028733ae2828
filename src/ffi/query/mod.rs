//! Snapshots, and what they answer.

use super::boundary::{buffer, object, or_default, release, required, retain, status};
use super::journal::read_changes;
use crate::bytes::Bool;
use crate::error::TerrainStatus;
use crate::grid::{Revision, TerrainGrid, WorldXY};
use crate::journal::{ChangesRead, GroundChange, GroundCursor};
use crate::query::PostRect;
use crate::snapshot::Snapshot;

pub(super) const QUERY: &str = "FGroundQuery";

/// Adds an owner to a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_retain(query: *const Snapshot) {
    // SAFETY: the caller's handle.
    unsafe { retain(query) }
}

/// Takes an owner from a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_release(query: *const Snapshot) {
    // SAFETY: the caller's handle.
    unsafe { release(query) }
}

/// `FGroundQuery::Revision`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_revision(query: Option<&Snapshot>) -> Revision {
    query.map_or(0, Snapshot::revision)
}

/// `FGroundQuery::Seq`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_seq(query: Option<&Snapshot>) -> u64 {
    query.map_or(0, Snapshot::seq)
}

/// `FGroundQuery::Grid`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_grid(
    query: Option<&Snapshot>,
    out: Option<&mut TerrainGrid>,
) -> TerrainStatus {
    status(|| {
        *required(out, "Out")? = *object(query, QUERY)?.grid();
        Ok(())
    })
}

/// `FGroundQuery::StateHash`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_state_hash(query: Option<&Snapshot>) -> u64 {
    or_default(|| Ok(object(query, QUERY)?.state_hash()))
}

/// `FGroundQuery::HeightAt`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_height_at(
    query: Option<&Snapshot>,
    x: f64,
    y: f64,
    out_metres: Option<&mut f64>,
) -> Bool {
    or_default(|| {
        let out = required(out_metres, "OutMetres")?;
        Ok(object(query, QUERY)?.height_at(WorldXY { x, y }).map(|metres| *out = metres).is_some().into())
    })
}

/// `FGroundQuery::CopyHeights`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_heights(
    query: Option<&Snapshot>,
    post_x: i32,
    post_y: i32,
    width: u32,
    height: u32,
    out_mm: *mut i32,
) -> TerrainStatus {
    status(|| {
        let (query, rect) = (object(query, QUERY)?, PostRect { x: post_x, y: post_y, width, height });
        // SAFETY: the caller's buffer.
        query.copy_heights(rect, unsafe { buffer(out_mm, query.count_posts(rect)?, "Out_mm") }?)
    })
}

/// `FGroundQuery::ChangesSince`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_changes_since(
    query: Option<&Snapshot>,
    cursor: Option<&mut GroundCursor>,
    out: *mut GroundChange,
    capacity: usize,
    out_read: Option<&mut ChangesRead>,
) {
    // SAFETY: the caller's buffer.
    unsafe {
        read_changes(cursor, (out, capacity), out_read, |cursor, out| {
            Ok(object(query, QUERY)?.journal().changes_since(cursor, out))
        });
    }
}

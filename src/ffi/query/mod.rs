//! Snapshots, and what they answer.

pub mod collide;
pub mod copy;
pub mod drape;
pub mod mesh;
pub mod places;
pub mod point;
pub mod ray;
pub mod solid;

use super::boundary::{buffer, object, or_default, release, required, retain, status};
use super::journal::read_changes;
use crate::grid::{Revision, TerrainGrid};
use crate::journal::{ChangesRead, GroundChange, GroundCursor, GroundFilter};
use crate::query::{GroundTileChange, Snapshot};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, TerrainStatus};

pub(super) const QUERY: &str = "FGroundQuery";

/// The body of a question that may have no answer. `out` is written only if it has one.
#[inline(always)]
pub(super) fn answer<T>(
    query: Option<&Snapshot>,
    out: Option<&mut T>,
    ask: impl FnOnce(&Snapshot) -> Result<Option<T>>,
) -> Bool {
    or_default(|| {
        let out = required(out, "Out")?;
        Ok(ask(object(query, QUERY)?)?.map(|found| *out = found).is_some().into())
    })
}

/// Increments the reference count of a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_retain(query: *const Snapshot) {
    // SAFETY: the caller's handle.
    unsafe { retain(query) }
}

/// Decrements the reference count of a snapshot.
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

/// `FGroundQuery::ChangesSince` with a filter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_matching_changes_since(
    query: Option<&Snapshot>,
    cursor: Option<&mut GroundCursor>,
    filter: Option<&GroundFilter>,
    out: *mut GroundChange,
    capacity: usize,
    out_read: Option<&mut ChangesRead>,
) {
    // SAFETY: the caller's buffer.
    unsafe {
        read_changes(cursor, (out, capacity), out_read, |cursor, out| {
            Ok(object(query, QUERY)?.journal().matching_changes_since(
                cursor,
                required(filter, "Filter")?,
                out,
            ))
        });
    }
}

/// `FGroundQuery::ChangedTiles`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_changed_tiles(
    query: Option<&Snapshot>,
    older: Option<&Snapshot>,
    filter: Option<&GroundFilter>,
    out: *mut GroundTileChange,
    capacity: usize,
    out_count: Option<&mut usize>,
) -> TerrainStatus {
    status(|| {
        let (out_count, filter) = (required(out_count, "OutCount")?, required(filter, "Filter")?);
        // SAFETY: the caller's buffer.
        let out = unsafe { buffer(out, capacity, "Out") }?;
        *out_count = object(query, QUERY)?.changed_tiles(object(older, QUERY)?, filter, out)?;
        Ok(())
    })
}

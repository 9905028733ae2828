//! The journal on its own.

use super::boundary::{array, buffer, into_handle, object, or_default, release, required, retain, status};
use crate::grid::{Revision, TerrainGrid, TileRange};
use crate::journal::{
    ChangeCause, ChangesRead, FarChange, GroundChange, GroundChangeWhat, GroundCursor, GroundFilter, Journal,
    JournalView, Publish,
};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, TerrainStatus};

const JOURNAL: &str = "FGroundJournal";
const VIEW: &str = "FGroundJournalView";

/// One publish, as a host that keeps its own terrain describes it. Ranges are clipped to the map.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct GroundPublish {
    /// Must be above the last publish's, until the next `Reset`.
    pub revision: Revision,
    /// The newest server record in the publish. Ignored for `Stream` and `Residency`.
    pub seq: u64,
    /// Why it happened.
    pub cause: ChangeCause,
    /// Unused.
    pub padding0: [u8; 3],
    /// The range that the host's listeners get.
    pub changed: TileRange,
    /// What a `Sculpt` publish moved. Ignored for other causes.
    pub moved: GroundChangeWhat,
    /// Unused.
    pub padding1: [u8; 3],
    /// The footprint of each feature that was inserted, removed or replaced (before and after). `Commit` and `Undo` only.
    pub feature_tiles: *const TileRange,
    /// How many footprints.
    pub feature_count: usize,
    /// Where the far ground changed. Any number: they are merged if there are too many.
    pub far_changes: *const FarChange,
    /// How many far changes.
    pub far_count: usize,
}

/// The body of every `ChangesSince`. After a failure, `out_read` says that nothing was read.
///
/// # Safety
/// `out` is the caller's buffer of `capacity` entries.
#[inline(always)]
pub(super) unsafe fn read_changes(
    cursor: Option<&mut GroundCursor>,
    (out, capacity): (*mut GroundChange, usize),
    out_read: Option<&mut ChangesRead>,
    read: impl FnOnce(&mut GroundCursor, &mut [GroundChange]) -> Result<ChangesRead>,
) {
    match required(out_read, "OutRead") {
        Ok(out_read) => {
            // SAFETY: promised by the caller.
            *out_read =
                or_default(|| read(required(cursor, "Cursor")?, unsafe { buffer(out, capacity, "Out") }?))
        }
        Err(failure) => failure.remember(),
    }
}

/// `FGroundJournal::Create`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_journal_create_abi1(
    grid: Option<&TerrainGrid>,
    capacity: usize,
    out: Option<&mut *const Journal>,
) -> TerrainStatus {
    status(|| {
        let out = required(out, "Out")?;
        *out = into_handle(Journal::new(*required(grid, "Grid")?, capacity)?);
        Ok(())
    })
}

/// Destroys a journal. Its views live on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_journal_release(journal: *const Journal) {
    // SAFETY: the caller's handle.
    unsafe { release(journal) }
}

/// `FGroundJournal::Publish`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_journal_publish(
    journal: Option<&Journal>,
    what: Option<&GroundPublish>,
) -> TerrainStatus {
    status(|| {
        let what = required(what, "What")?;
        let GroundPublish { revision, seq, cause, changed, moved, .. } = *what;
        let moved = if cause == ChangeCause::Sculpt { moved } else { GroundChangeWhat::None };
        // SAFETY: the caller's arrays.
        let (feature_tiles, far_changes) = unsafe {
            (
                array(what.feature_tiles, what.feature_count, "FeatureTiles")?,
                array(what.far_changes, what.far_count, "FarChanges")?,
            )
        };
        object(journal, JOURNAL)?.publish(&Publish {
            revision,
            seq,
            cause,
            changed,
            moved,
            feature_tiles,
            far_changes,
        })
    })
}

/// `FGroundJournal::SetFarData`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_journal_set_far_data(journal: Option<&Journal>, on: Bool) {
    or_default(|| object(journal, JOURNAL).map(|journal| journal.set_far_data(on.get())))
}

/// `FGroundJournal::Reset`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_journal_reset(journal: Option<&Journal>) {
    or_default(|| object(journal, JOURNAL)?.reset())
}

/// `FGroundJournal::ChangesSince`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_journal_changes_since(
    journal: Option<&Journal>,
    cursor: Option<&mut GroundCursor>,
    out: *mut GroundChange,
    capacity: usize,
    out_read: Option<&mut ChangesRead>,
) {
    // SAFETY: the caller's buffer.
    unsafe {
        read_changes(cursor, (out, capacity), out_read, |cursor, out| {
            Ok(object(journal, JOURNAL)?.changes_since(cursor, out))
        });
    }
}

/// `FGroundJournal::ChangesSince` with a filter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_journal_matching_changes_since(
    journal: Option<&Journal>,
    cursor: Option<&mut GroundCursor>,
    filter: Option<&GroundFilter>,
    out: *mut GroundChange,
    capacity: usize,
    out_read: Option<&mut ChangesRead>,
) {
    // SAFETY: the caller's buffer.
    unsafe {
        read_changes(cursor, (out, capacity), out_read, |cursor, out| {
            Ok(object(journal, JOURNAL)?.matching_changes_since(cursor, required(filter, "Filter")?, out))
        });
    }
}

/// `FGroundJournal::View`. The caller releases the result.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_journal_view(journal: Option<&Journal>) -> *const JournalView {
    or_default(|| Ok(into_handle(object(journal, JOURNAL)?.view())))
}

/// Increments the reference count of a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_journal_view_retain(view: *const JournalView) {
    // SAFETY: the caller's handle.
    unsafe { retain(view) }
}

/// Decrements the reference count of a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_journal_view_release(view: *const JournalView) {
    // SAFETY: the caller's handle.
    unsafe { release(view) }
}

/// `FGroundJournalView::ChangesSince`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_journal_view_changes_since(
    view: Option<&JournalView>,
    cursor: Option<&mut GroundCursor>,
    out: *mut GroundChange,
    capacity: usize,
    out_read: Option<&mut ChangesRead>,
) {
    // SAFETY: the caller's buffer.
    unsafe {
        read_changes(cursor, (out, capacity), out_read, |cursor, out| {
            Ok(object(view, VIEW)?.changes_since(cursor, out))
        });
    }
}

/// `FGroundJournalView::ChangesSince` with a filter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_journal_view_matching_changes_since(
    view: Option<&JournalView>,
    cursor: Option<&mut GroundCursor>,
    filter: Option<&GroundFilter>,
    out: *mut GroundChange,
    capacity: usize,
    out_read: Option<&mut ChangesRead>,
) {
    // SAFETY: the caller's buffer.
    unsafe {
        read_changes(cursor, (out, capacity), out_read, |cursor, out| {
            Ok(object(view, VIEW)?.matching_changes_since(cursor, required(filter, "Filter")?, out))
        });
    }
}

//! Checkpoints and record files.

use libc::{c_char, c_void};

use super::authority::SculptRecordSink;
use super::boundary::{
    Exclusive, array, buffer, exclusive, into_handle, object, or_default, path, release, required, retain,
    status,
};
use crate::replication::{self, Checkpoint, record_seq};
use crate::support::error::TerrainStatus;

const CHECKPOINT: &str = "FSculptCheckpoint";
const RECORD_FILE: &str = "FSculptRecordFile";

type RecordFile = Exclusive<replication::RecordFile>;

/// Increments the reference count of a checkpoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_checkpoint_retain(checkpoint: *const Checkpoint) {
    // SAFETY: the caller's handle.
    unsafe { retain(checkpoint) }
}

/// Decrements the reference count of a checkpoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_checkpoint_release(checkpoint: *const Checkpoint) {
    // SAFETY: the caller's handle.
    unsafe { release(checkpoint) }
}

/// `FSculptCheckpoint::Seq`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_checkpoint_seq(checkpoint: Option<&Checkpoint>) -> u64 {
    checkpoint.map_or(0, Checkpoint::seq)
}

/// `FSculptCheckpoint::Data`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_checkpoint_data(checkpoint: Option<&Checkpoint>) -> *const u8 {
    or_default(|| Ok(object(checkpoint, CHECKPOINT)?.bytes().as_ptr()))
}

/// `FSculptCheckpoint::Size`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_checkpoint_size(checkpoint: Option<&Checkpoint>) -> usize {
    or_default(|| Ok(object(checkpoint, CHECKPOINT)?.bytes().len()))
}

/// `FSculptCheckpoint::PieceCount`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_checkpoint_piece_count(
    checkpoint: Option<&Checkpoint>,
    piece_bytes: usize,
) -> usize {
    or_default(|| object(checkpoint, CHECKPOINT)?.piece_count(piece_bytes))
}

/// `FSculptCheckpoint::CopyPiece`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_checkpoint_copy_piece(
    checkpoint: Option<&Checkpoint>,
    index: usize,
    out: *mut u8,
    piece_bytes: usize,
) -> usize {
    or_default(|| {
        // SAFETY: the caller's buffer.
        object(checkpoint, CHECKPOINT)?.copy_piece(index, unsafe { buffer(out, piece_bytes, "Out") }?)
    })
}

/// `FSculptCheckpoint::Save`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_checkpoint_save(
    checkpoint: Option<&Checkpoint>,
    utf8_path: *const c_char,
) -> TerrainStatus {
    // SAFETY: the caller's text.
    status(|| object(checkpoint, CHECKPOINT)?.save_to(unsafe { path(utf8_path) }?))
}

/// `FSculptRecordFile::Open`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_record_file_open_abi2(
    utf8_path: *const c_char,
    out: Option<&mut *const RecordFile>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's text.
        let (path, out) = (unsafe { path(utf8_path) }?, required(out, "Out")?);
        *out = into_handle(RecordFile::new(replication::RecordFile::open(path)?));
        Ok(())
    })
}

/// Closes a record file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_record_file_release(file: *const RecordFile) {
    // SAFETY: the caller's handle.
    unsafe { release(file) }
}

/// `FSculptRecordFile::Append`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_record_file_append(
    file: Option<&RecordFile>,
    record: *const u8,
    size: usize,
) -> TerrainStatus {
    // SAFETY: the caller's bytes.
    status(|| exclusive(file, RECORD_FILE)?.append(unsafe { array(record, size, "Record") }?))
}

/// `FSculptRecordFile::Sync`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_record_file_sync(file: Option<&RecordFile>) -> TerrainStatus {
    status(|| exclusive(file, RECORD_FILE)?.sync())
}

/// `FSculptRecordFile::Read`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_record_file_read_abi2(
    utf8_path: *const c_char,
    sink: SculptRecordSink,
    context: *mut c_void,
) -> TerrainStatus {
    status(|| {
        let sink = required(sink, "Sink")?;
        let take = |record: &[u8]| {
            // SAFETY: the host gave the callback and its context together.
            record_seq(record).map(|seq| unsafe { sink(context, seq, record.as_ptr(), record.len()) })
        };
        // SAFETY: the caller's text.
        replication::RecordFile::read(unsafe { path(utf8_path) }?, take)
    })
}

//! The layout of a record file, and reading one after a crash. `docs/formats.md` has the bytes.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::record::check_of;
use crate::support::alloc::zeroed;
use crate::support::container::{Format, START_BYTES};
use crate::support::error::{Result, ensure};
use crate::support::fs::failed_to;

pub(crate) const RECORD_FILE: Format = Format { magic: *b"ORRYRECS", version: 2, name: "record file" };

/// A length, a check on that length, and a check on the record.
pub(crate) type RecordFrame = [u8; FRAME_BYTES];
pub(crate) const FRAME_BYTES: usize = 12;
/// In place of a length: a frame with no record, which says that all before it had reached the disk.
const SYNC_MARK: u32 = u32::MAX;

fn frame(length: u32, checked: &[u8]) -> RecordFrame {
    bytemuck::cast([length, check_of(&length.to_le_bytes()), check_of(checked)])
}

pub(crate) fn frame_of(record: &[u8]) -> RecordFrame {
    frame(record.len() as u32, record)
}

/// A mark checks its own offset, so that bytes inside a record do not pass for one.
pub(crate) fn sync_mark_at(offset: u64) -> RecordFrame {
    frame(SYNC_MARK, &offset.to_le_bytes())
}

/// What a read found.
pub(crate) struct Scan {
    /// `None` if the head never reached the disk.
    pub format: Option<u32>,
    /// Where the last whole frame ends.
    pub end: u64,
}

/// Gives `take` each record of the file, up to the first damage. Damage is a fault only in what had been synced.
pub(crate) fn read(path: &Path, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<Scan> {
    let failed = failed_to("read", path);
    let mut file = BufReader::new(File::open(path).map_err(failed)?);
    let size = file.get_ref().metadata().map_err(failed)?.len();
    let mut next = |count: u64| -> Result<Vec<u8>> {
        let mut bytes = zeroed(count as usize)?;
        file.read_exact(&mut bytes).map(|()| bytes).map_err(failed)
    };
    let head = next(size.min(START_BYTES))?;
    let format = RECORD_FILE.version_of(&head);
    // A later format is no damage.
    if matches!(head.strip_prefix(&RECORD_FILE.magic), Some([1..=u8::MAX, 0, 0, 0])) {
        format.clone()?;
    }

    let (mut end, mut torn_bytes) = (START_BYTES, 0);
    while size >= end + FRAME_BYTES as u64 {
        let found = next(FRAME_BYTES as u64)?;
        if found == sync_mark_at(end) {
            end += FRAME_BYTES as u64;
            continue;
        }
        let length: u32 = bytemuck::pod_read_unaligned(&found[..4]);
        torn_bytes = FRAME_BYTES;
        if found[..8] != frame(length, &[])[..8] {
            break;
        }
        torn_bytes += length as usize;
        if torn_bytes as u64 > size - end {
            break;
        }
        let record = next(length.into())?;
        if found != frame_of(&record) {
            break;
        }
        take(&record)?;
        (end, torn_bytes) = (end + torn_bytes as u64, 0);
    }

    // Someone else's file must not be taken for one of ours with a damaged head, and be written over.
    let is_torn_head = head.iter().zip(RECORD_FILE.start()).all(|(&byte, ours)| byte == ours || byte == 0);
    if end == START_BYTES && !is_torn_head {
        format.clone()?;
    }
    let mut rest = Vec::new();
    file.seek(SeekFrom::Start(end))
        .and_then(|_| file.take(size.saturating_sub(end)).read_to_end(&mut rest))
        .map_err(failed)?;
    let was_synced = match format {
        // It has no marks. Only a torn last record, and the zeros that a power cut leaves, are known not to have been.
        Ok(1) => rest.iter().skip(torn_bytes.max(FRAME_BYTES)).any(|&byte| byte != 0),
        _ => (end..).zip(rest.windows(FRAME_BYTES)).any(|(offset, bytes)| {
            bytes.starts_with(&SYNC_MARK.to_le_bytes()) && bytes == sync_mark_at(offset)
        }),
    };
    ensure!(!was_synced, Corrupt, "{} is damaged at byte {end}", path.display());
    Ok(Scan { format: format.ok(), end })
}

//! A file of records that survives its writer being killed. `docs/formats.md` has the layout.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::record::{check_of, record_seq};
use crate::error::{Result, ensure, error};
use crate::file::{failed_to, open_as_only_writer, sync_new};
use crate::format::{Format, START_BYTES};
use crate::memory::zeroed;
use crate::reader::{Reader, write};

const RECORD_FILE: Format = Format { magic: *b"ORRYRECS", version: 1, name: "record file" };

/// A record's length, a check on that length, and a check on the record.
type Frame = [u32; 3];

fn frame_of(record: &[u8]) -> Frame {
    let length = record.len() as u32;
    [length, check_of(&length.to_le_bytes()), check_of(record)]
}

/// A record file, open for appending.
pub struct RecordFile {
    file: File,
    path: PathBuf,
    /// Where the last whole record ends.
    end: u64,
    /// Set while what follows `end` may be a torn record.
    is_torn: bool,
}

impl RecordFile {
    /// Opens the file at `path`, or starts it, and keeps other writers out until it is dropped.
    /// A torn last record is cut off by the next append.
    pub fn open(path: &Path) -> Result<Self> {
        let (mut file, failed) = (open_as_only_writer(path)?, failed_to("start", path));
        if file.metadata().map_err(failed)?.len() == 0 {
            file.write_all(&RECORD_FILE.start()).and_then(|()| sync_new(&file, path)).map_err(failed)?;
        }
        let end = Self::read(path, |_| Ok(()))?;
        Ok(Self { file, path: path.into(), end, is_torn: true })
    }

    /// Hands the record to the operating system, so that it outlives this process.
    pub fn append(&mut self, record: &[u8]) -> Result<()> {
        ensure!(u32::try_from(record.len()).is_ok(), TooLarge, "no record has {} bytes", record.len());
        // One entry that is no record would make the rest of the file unreadable.
        record_seq(record)?;
        let mut framed = Vec::new();
        framed.try_reserve_exact(size_of::<Frame>() + record.len())?;
        write(&mut framed, frame_of(record));
        framed.extend_from_slice(record);
        let failed = failed_to("write", &self.path);
        if std::mem::replace(&mut self.is_torn, true) {
            self.file
                .set_len(self.end)
                .and_then(|()| self.file.seek(SeekFrom::Start(self.end)))
                .map_err(failed)?;
        }
        self.file.write_all(&framed).map_err(failed)?;
        (self.end, self.is_torn) = (self.end + framed.len() as u64, false);
        Ok(())
    }

    /// Waits until every record is on the disk, so that it outlives a power cut too.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(failed_to("sync", &self.path))
    }

    /// Gives `take` each whole record of the file at `path`, and returns where the last one ends.
    ///
    /// A torn last record is no fault. Damage with records after it is.
    pub fn read(path: &Path, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<u64> {
        let failed = failed_to("read", path);
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        // Its writer was killed as it started the file.
        if size == 0 {
            return Ok(0);
        }
        let mut file = BufReader::new(file.take(size));
        let mut next = |count: u64| -> Result<Vec<u8>> {
            let mut bytes = zeroed(count as usize)?;
            file.read_exact(&mut bytes).map(|()| bytes).map_err(failed)
        };
        RECORD_FILE.check_start(&mut Reader::new(&next(size.min(START_BYTES))?))?;

        let (mut end, frame_bytes) = (START_BYTES, size_of::<Frame>() as u64);
        while size - end >= frame_bytes {
            let frame: Frame = Reader::new(&next(frame_bytes)?).read()?;
            if frame[1] == check_of(&frame[0].to_le_bytes()) {
                if u64::from(frame[0]) > size - end - frame_bytes {
                    break;
                }
                let record = next(frame[0].into())?;
                if frame == frame_of(&record) {
                    take(&record)?;
                    end += frame_bytes + record.len() as u64;
                    continue;
                }
            }
            // After a power cut, a file can be longer than what reached the disk, and the rest reads as zeros.
            let more = file.bytes().find(|byte| !matches!(byte, Ok(0))).transpose().map_err(failed)?;
            return more
                .map_or(Ok(end), |_| Err(error!(Corrupt, "{} is damaged at byte {end}", path.display())));
        }
        Ok(end)
    }
}

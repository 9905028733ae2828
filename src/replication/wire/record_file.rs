//! A file of records that survives its writer being killed. Recovery reaches every record that it accepts.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::frames::{self, FRAME_BYTES, RECORD_FILE, frame_of, sync_mark_at};
use super::record::RecordHeader;
use super::route::{self, RunSpan};
use super::run::RunId;
use crate::support::error::{Result, ensure};
use crate::support::fs::{failed_to, open_as_only_writer, sync_data, sync_new};

/// The most bytes that wait in memory while the disk refuses them.
const MAX_UNWRITTEN_BYTES: usize = 64 << 20;

/// A record file, open for appending.
pub struct RecordFile {
    file: File,
    path: PathBuf,
    /// Every record taken so far, written or not.
    spans: Vec<RunSpan>,
    /// Where the last whole frame ends.
    end: u64,
    /// Frames that belong at `end`. Those of a failed write stay here, so that later records leave no gap.
    unwritten: Vec<u8>,
    /// Set while the file may go on past `end`.
    is_torn: bool,
    /// The system may have dropped what it could not sync, and would not say so again.
    has_failed_sync: bool,
}

impl RecordFile {
    /// Opens the file at `path`, or starts it, and keeps other writers out until it is dropped.
    /// Whatever follows the last whole record is cut off by the next append.
    pub fn open(path: &Path) -> Result<Self> {
        let file = open_as_only_writer(path)?;
        let (spans, scan) = Self::scan(path)?;
        let failed = failed_to("start", path);
        let is_torn = file.metadata().map_err(failed)?.len() > scan.end;
        let mut this = Self {
            file,
            path: path.into(),
            spans,
            end: scan.end,
            unwritten: Vec::new(),
            is_torn,
            has_failed_sync: false,
        };
        if scan.format != Some(RECORD_FILE.version) {
            this.file
                .write_all(&RECORD_FILE.start())
                .and_then(|()| sync_new(&this.file, path))
                .map_err(failed)?;
        }
        this.file.seek(SeekFrom::Start(this.end)).map_err(failed)?;
        // In format 1, damage to any record but the last was a fault. It stays one.
        if scan.format == Some(1) {
            this.sync()?;
        }
        Ok(this)
    }

    /// Hands the record to the operating system, so that it outlives this process. A repeat is ignored.
    /// If the write fails, the record is kept, and written by the next append or sync that can.
    pub fn append(&mut self, record: &[u8]) -> Result<()> {
        ensure!(record.len() < u32::MAX as usize, TooLarge, "no record has {} bytes", record.len());
        let (header, _) = RecordHeader::split(record)?;
        if self.is_new(&header)? {
            // The disk may have recovered, and then there is room again.
            if self.unwritten.len() > MAX_UNWRITTEN_BYTES {
                self.flush()?;
            }
            self.unwritten.try_reserve(FRAME_BYTES + record.len())?;
            self.unwritten.extend_from_slice(&frame_of(record));
            self.unwritten.extend_from_slice(record);
            route::extend(&mut self.spans, &header);
        }
        self.flush()
    }

    /// False for a repeat. Refuses a record that a replay of this file could not get to.
    fn is_new(&self, &RecordHeader { run, seq, .. }: &RecordHeader) -> Result<bool> {
        let path = self.path.display();
        let Some(span) = self.spans.last().filter(|span| span.run == run) else {
            let has_ended = self.spans.iter().any(|span| span.run == run);
            ensure!(
                !has_ended,
                OtherRun,
                "record {seq} is from a run that a later one has followed in {path}"
            );
            return Ok(true);
        };
        // Two records of format 1 can have one position, and differ.
        if run != RunId::UNNAMED && (span.first_seq..=span.last_seq).contains(&seq) {
            return Ok(false);
        }
        let next = span.last_seq + 1;
        ensure!(
            seq == next,
            Conflict,
            "{path} needs record {next} next, not {seq}: save a checkpoint, and start a new file"
        );
        Ok(true)
    }

    /// Waits until every record is on the disk, so that it outlives a power cut too.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        let synced = sync_data(&self.file);
        self.has_failed_sync = synced.is_err();
        synced.map_err(failed_to("sync", &self.path))?;
        // The records are safe whether or not the mark is written now.
        self.unwritten.extend_from_slice(&sync_mark_at(self.end));
        self.flush().or(Ok(()))
    }

    fn flush(&mut self) -> Result<()> {
        ensure!(
            !self.has_failed_sync,
            Io,
            "{} could not be synced, and may have lost records: save a checkpoint, and start a new file",
            self.path.display()
        );
        self.write_unwritten().map_err(failed_to("write", &self.path))
    }

    fn write_unwritten(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.is_torn, true) {
            self.file.set_len(self.end)?;
            // Or a power cut could bring the old bytes back, after the new ones.
            sync_data(&self.file)?;
            self.file.seek(SeekFrom::Start(self.end))?;
        }
        self.file.write_all(&self.unwritten)?;
        (self.end, self.is_torn) = (self.end + self.unwritten.len() as u64, false);
        self.unwritten.clear();
        Ok(())
    }

    /// Gives `take` each whole record of the file at `path`. Damage past the last sync ends the file, and is no fault.
    pub fn read(path: &Path, take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        frames::read(path, take).map(drop)
    }

    pub(crate) fn scan(path: &Path) -> Result<(Vec<RunSpan>, frames::Scan)> {
        let mut spans = Vec::new();
        let note =
            |record: &[u8]| RecordHeader::split(record).map(|(header, _)| route::extend(&mut spans, &header));
        let scan = frames::read(path, note)?;
        Ok((spans, scan))
    }
}

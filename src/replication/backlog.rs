//! Numbers records, hands them to the host, and keeps the newest to be sent again.

use std::collections::VecDeque;

use super::record::{self, HEADER_BYTES, MAX_SEQ, PART_PREFIX_BYTES, Part};
use super::rules::SculptAuthorityOptions;
use crate::error::{Result, ensure};

/// Gets each record's position and bytes.
pub(crate) type Sink = Box<dyn FnMut(u64, &[u8]) + Send>;

const LEAST_RECORD_LIMIT: u32 = 128;

/// Records end to end, so that keeping one allocates nothing.
#[derive(Default)]
struct Run {
    bytes: Vec<u8>,
    starts: Vec<u32>,
}

pub(super) struct Backlog {
    /// The position of the newest record.
    pub seq: u64,
    sink: Sink,
    /// Oldest first. The oldest is dropped whole.
    runs: VecDeque<Run>,
    run_bytes: usize,
    most_payload: usize,
}

impl Backlog {
    const RUNS: usize = 8;

    pub fn new(seq: u64, options: &SculptAuthorityOptions, sink: Sink) -> Result<Self> {
        ensure!(
            options.max_record_bytes >= LEAST_RECORD_LIMIT,
            OutOfRange,
            "MaxRecordBytes must be at least {LEAST_RECORD_LIMIT}"
        );
        ensure!(seq <= MAX_SEQ / 2, OutOfRange, "a log cannot start at {seq}, past {}", MAX_SEQ / 2);
        let run_bytes = (options.backlog_bytes / Self::RUNS).min(u32::MAX as usize / 2);
        Ok(Self {
            seq,
            sink,
            runs: [Run::default()].into(),
            run_bytes,
            most_payload: options.max_record_bytes as usize - HEADER_BYTES,
        })
    }

    /// The position that the last record of `payload` will have.
    #[inline]
    pub fn seq_after(&self, payload: &[u8]) -> u64 {
        let records = if payload.len() <= self.most_payload {
            1
        } else {
            payload.len().div_ceil(self.most_payload - PART_PREFIX_BYTES)
        };
        self.seq + records as u64
    }

    #[inline]
    pub fn append(&mut self, slot: u16, payload: &[u8]) {
        if payload.len() <= self.most_payload {
            return self.append_record(slot, &[], payload);
        }
        let (first, last) = (self.seq + 1, self.seq_after(payload));
        for (seq, bytes) in (first..).zip(payload.chunks(self.most_payload - PART_PREFIX_BYTES)) {
            self.append_record(
                slot,
                &Part { bytes, is_first: seq == first, is_last: seq == last }.prefix(),
                bytes,
            );
        }
    }

    pub fn get(&self, seq: u64) -> Option<&[u8]> {
        let mut back = self.seq.checked_sub(seq)? as usize;
        for Run { bytes, starts } in self.runs.iter().rev() {
            if let Some(index) = starts.len().checked_sub(back + 1) {
                return Some(
                    &bytes[starts[index] as usize
                        ..starts.get(index + 1).map_or(bytes.len(), |&end| end as usize)],
                );
            }
            back -= starts.len();
        }
        None
    }

    #[inline]
    fn append_record(&mut self, slot: u16, prefix: &[u8], payload: &[u8]) {
        if self.runs.back().is_none_or(|run| run.bytes.len() > self.run_bytes) {
            self.start_run();
        }
        let Some(Run { bytes, starts }) = self.runs.back_mut() else { return };
        let start = bytes.len();
        self.seq += 1;
        starts.push(start as u32);
        for field in [&record::header(self.seq, slot), prefix, payload] {
            bytes.extend_from_slice(field);
        }
        (self.sink)(self.seq, &bytes[start..]);
    }

    #[cold]
    fn start_run(&mut self) {
        let mut run = if self.runs.len() > Self::RUNS {
            self.runs.pop_front().unwrap_or_default()
        } else {
            Run::default()
        };
        run.bytes.clear();
        run.starts.clear();
        self.runs.push_back(run);
    }
}

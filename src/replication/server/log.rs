//! An authority's log: it numbers records, hands them to the host, and answers questions about them.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::backlog::Backlog;
use super::rules::SculptAuthorityOptions;
use crate::command::{SculptKind, SculptLimits};
use crate::replication::wire::checkpoint::{Checkpoint, LogState};
use crate::replication::wire::limits_table::LimitsTable;
use crate::replication::wire::record::{self, MAX_HEADER_BYTES, PART_PREFIX_BYTES, Part, RecordHeader};
use crate::replication::wire::run::Run;
use crate::support::byte_io::write;
use crate::support::error::Result;
use crate::world::Owner;

/// Gets each record's position and bytes.
pub(crate) type Sink = Box<dyn FnMut(u64, &[u8]) + Send>;

/// What an authority has logged. Any thread or callback may ask, while an edit runs too.
pub struct RecordLog {
    pub(crate) owner: Owner,
    run: Run,
    /// Never held during a callback.
    kept: Mutex<Kept>,
}

struct Kept {
    backlog: Backlog,
    limits: LimitsTable,
    /// The masks that this run's records have named.
    masks: BTreeSet<u64>,
}

impl RecordLog {
    /// The position of the newest record.
    pub fn seq(&self) -> u64 {
        self.kept.lock().backlog.seq
    }

    /// Shows `read` a recent record, or `None` if it is too old.
    pub fn with_record<T>(&self, seq: u64, read: impl FnOnce(Option<&[u8]>) -> T) -> T {
        read(self.kept.lock().backlog.get(seq))
    }

    /// The state as of the newest record. Taking it is quick; its bytes are made when first asked for.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        let kept = self.kept.lock();
        let snapshot = self.owner.world().query();
        self.owner.check()?;
        // An edit is published just before its records are added.
        let seq = kept.backlog.seq.max(snapshot.seq());
        let masks = kept.masks.iter().copied().collect();
        Ok(Checkpoint::new(snapshot, seq, LogState { run: self.run, limits: kept.limits.clone(), masks }))
    }
}

/// The one writer of a log.
pub(crate) struct LogWriter {
    pub log: Arc<RecordLog>,
    seq: u64,
    sink: Sink,
    record: Vec<u8>,
    max_payload: usize,
    /// The limits of the last step, and their slot.
    last_limits: Option<(SculptLimits, u16)>,
}

impl LogWriter {
    pub fn new(owner: Owner, run: Run, options: &SculptAuthorityOptions, sink: Sink) -> Self {
        let seq = run.origin.first_seq - 1;
        let backlog = Backlog::new(seq, options.backlog_bytes);
        let kept = Mutex::new(Kept { backlog, limits: LimitsTable::default(), masks: BTreeSet::new() });
        Self {
            log: Arc::new(RecordLog { owner, run, kept }),
            seq,
            sink,
            record: Vec::new(),
            max_payload: options.max_record_bytes as usize - MAX_HEADER_BYTES,
            last_limits: None,
        }
    }

    /// The position that the last record of `payload` will have.
    #[inline]
    pub fn seq_after(&self, payload: &[u8]) -> u64 {
        self.seq + self.records_for(payload)
    }

    #[inline]
    pub fn records_for(&self, payload: &[u8]) -> u64 {
        if payload.len() <= self.max_payload {
            1
        } else {
            payload.len().div_ceil(self.max_payload - PART_PREFIX_BYTES) as u64
        }
    }

    /// Adds as many records as `payload` needs, and returns the position of the last.
    #[inline]
    pub fn append(&mut self, header: RecordHeader, payload: &[u8]) -> u64 {
        if payload.len() <= self.max_payload {
            self.append_record(header, &[], payload);
            return self.seq;
        }
        let (first, last) = (self.seq + 1, self.seq_after(payload));
        for (seq, bytes) in (first..).zip(payload.chunks(self.max_payload - PART_PREFIX_BYTES)) {
            let part = Part { bytes, is_first: seq == first, is_last: seq == last };
            self.append_record(header, &part.prefix(), bytes);
        }
        last
    }

    /// Each hash record repeats the run's origin, for a client that missed the first record.
    pub fn append_hash(&mut self, state_hash: u64) -> u64 {
        let mut payload = record::patch(SculptKind::HashCheck);
        write(&mut payload, state_hash);
        self.append(RecordHeader { origin: Some(self.log.run.origin), ..RecordHeader::default() }, &payload)
    }

    pub fn note_mask(&self, mask: u64) {
        self.log.kept.lock().masks.insert(mask);
    }

    /// Limits that no slot holds get a record of their own first.
    #[inline]
    pub fn slot_for(&mut self, limits: &SculptLimits) -> Result<u16> {
        match self.last_limits {
            Some((last, slot)) if last == *limits => Ok(slot),
            _ => {
                let slot = self.find_or_send(limits)?;
                self.last_limits = Some((*limits, slot));
                Ok(slot)
            }
        }
    }

    fn find_or_send(&mut self, limits: &SculptLimits) -> Result<u16> {
        let mut kept = self.log.kept.lock();
        if let Some(slot) = kept.limits.slot_of(limits) {
            return Ok(slot);
        }
        let slot = kept.limits.free_slot(self.seq);
        kept.limits.set(slot, *limits)?;
        drop(kept);
        let mut payload = record::patch(SculptKind::LimitsPatch);
        limits.write(&mut payload);
        self.append(RecordHeader { slot, ..RecordHeader::default() }, &payload);
        Ok(slot)
    }

    #[inline]
    fn append_record(&mut self, mut header: RecordHeader, prefix: &[u8], payload: &[u8]) {
        let run = &self.log.run;
        self.seq += 1;
        (header.run, header.seq) = (run.id, self.seq);
        if self.seq == run.origin.first_seq {
            header.origin = Some(run.origin);
        }
        header.wrap(prefix, payload, &mut self.record);
        self.log.kept.lock().backlog.push(&self.record);
        (self.sink)(self.seq, &self.record);
    }
}

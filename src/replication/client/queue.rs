//! Records of one run that have arrived, and wait for those before them.

use std::collections::BTreeMap;

/// Counted for each record, on top of its bytes.
const RECORD_OVERHEAD: usize = 64;

/// How far ahead gaps are listed. A host walks through them, so one wild position must not make that endless.
const HORIZON: u64 = 65_536;

/// Positions in the server's log, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct SculptSeqRange {
    /// The first.
    pub first: u64,
    /// The last.
    pub last: u64,
}

#[derive(Default)]
pub(crate) struct Queue {
    records: BTreeMap<u64, Box<[u8]>>,
    pub bytes: usize,
    /// The furthest position that has been seen, kept or not.
    pub furthest: u64,
}

impl Queue {
    /// Past `max_bytes` the furthest records are dropped, so the next one needed always has room.
    #[inline]
    pub fn insert(&mut self, seq: u64, record: Box<[u8]>, max_bytes: usize) {
        self.furthest = self.furthest.max(seq);
        self.bytes += record.len() + RECORD_OVERHEAD;
        let repeat = self.records.insert(seq, record);
        self.count_out(repeat.as_deref());
        while self.bytes > max_bytes && self.records.len() > 1 {
            let dropped = self.records.pop_last();
            self.count_out(dropped.as_ref().map(|(_, record)| &**record));
        }
    }

    #[inline]
    pub fn take(&mut self, seq: u64) -> Option<Box<[u8]>> {
        let record = self.records.remove(&seq);
        self.count_out(record.as_deref());
        record
    }

    pub fn first(&self) -> Option<u64> {
        self.records.first_key_value().map(|(&seq, _)| seq)
    }

    pub fn has(&self, seq: u64) -> bool {
        self.records.contains_key(&seq)
    }

    /// Keeps what follows a checkpoint at `seq`, and forgets positions too far ahead to be believed.
    pub fn restart_at(&mut self, seq: u64) {
        let horizon = seq + HORIZON;
        self.records.retain(|&held, _| held > seq && held <= horizon);
        if self.furthest > horizon {
            self.furthest = self.records.last_key_value().map_or(seq, |(&last, _)| last);
        }
        self.bytes = self.records.values().map(|record| record.len() + RECORD_OVERHEAD).sum();
        self.furthest = self.furthest.max(seq);
    }

    /// The gaps between `applied` and the furthest position seen, in order.
    pub fn missing(&self, applied: u64) -> impl Iterator<Item = SculptSeqRange> {
        let held = self.records.keys().copied().chain([self.furthest + 1]);
        let gaps = held.scan(applied, move |before, seq| {
            Some(SculptSeqRange {
                first: std::mem::replace(before, seq) + 1,
                last: (seq - 1).min(applied + HORIZON),
            })
        });
        gaps.filter(|gap| gap.first <= gap.last)
    }

    fn count_out(&mut self, record: Option<&[u8]>) {
        self.bytes -= record.map_or(0, |record| record.len() + RECORD_OVERHEAD);
    }
}

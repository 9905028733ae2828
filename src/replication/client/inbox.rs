//! Where a replayer stands in the server's log, and the records that wait, sorted by run.

use std::collections::VecDeque;

use super::queue::{Queue, SculptSeqRange};
use crate::ground::GroundPageXY;
use crate::replication::wire::record::RecordHeader;
use crate::replication::wire::run::{Origin, Run, RunId};

/// How many earlier runs are remembered, to tell their late packets from news of a restart.
const RUNS_KEPT: usize = 16;

/// The run that was last heard of and is not the one being followed.
struct OtherRun {
    id: RunId,
    origin: Option<Origin>,
    queue: Queue,
}

#[derive(Default)]
pub(crate) struct Inbox {
    /// `None` until the first join.
    pub run: Option<Run>,
    /// The position of the newest record applied.
    pub applied: u64,
    /// Whether gaps are worth asking for. They are not while a checkpoint is needed or being loaded.
    pub is_following: bool,
    pub needed_pages: Vec<GroundPageXY>,
    queue: Queue,
    other: Option<OtherRun>,
    /// Runs that were followed before, each with the furthest position seen in it.
    left: VecDeque<(RunId, u64)>,
}

impl Inbox {
    pub fn run_id(&self) -> Option<RunId> {
        self.run.map(|run| run.id)
    }

    #[inline]
    pub fn receive(&mut self, header: &RecordHeader, record: &[u8], max_bytes: usize) {
        if self.run_id() == Some(header.run) {
            if header.seq > self.applied {
                let held = self.other.as_ref().map_or(0, |other| other.queue.bytes);
                self.queue.insert(header.seq, record.into(), max_bytes.saturating_sub(held));
            }
            return;
        }
        // A run that was left is believed again only for a new hash record, which shows that it still runs.
        if self.furthest_in_left(header.run).is_some_and(|seen| header.origin.is_none() || header.seq <= seen)
        {
            return;
        }
        self.other.take_if(|other| other.id != header.run);
        let other = self.other.get_or_insert_with(|| OtherRun {
            id: header.run,
            origin: None,
            queue: Queue::default(),
        });
        other.origin = other.origin.or(header.origin);
        other.queue.insert(header.seq, record.into(), max_bytes.saturating_sub(self.queue.bytes));
        self.follow_resumed_run();
    }

    /// Whether a checkpoint is news to a replayer that stands at `seq` of `run`. A late repeat must not take it back in time.
    pub fn is_news(&self, (run, seq): (RunId, u64), (of_run, at): (RunId, u64)) -> bool {
        if of_run == run { at > seq } else { self.furthest_in_left(of_run).is_none_or(|seen| at > seen) }
    }

    fn furthest_in_left(&self, run: RunId) -> Option<u64> {
        self.left.iter().find(|left| left.0 == run).map(|left| left.1)
    }

    /// Whether the server is in a run that cannot be reached from here by records.
    #[inline]
    pub fn is_stranded(&self) -> bool {
        let (Some(run), Some(other)) = (self.run_id(), &self.other) else { return false };
        match other.origin {
            Some(origin) => origin.parent != Some(run) || origin.first_seq <= self.applied,
            None => other.queue.first().is_some_and(|first| first <= self.applied + 1),
        }
    }

    pub fn has_next(&self) -> bool {
        self.queue.has(self.applied + 1)
    }

    /// Whether a record has been heard of and not applied.
    pub fn is_behind(&self) -> bool {
        self.queue.furthest > self.applied || self.other.is_some()
    }

    #[inline]
    pub fn take_next(&mut self) -> Option<Box<[u8]>> {
        self.queue.take(self.applied + 1)
    }

    pub fn put_back(&mut self, record: Box<[u8]>) {
        self.queue.insert(self.applied + 1, record, usize::MAX);
    }

    #[inline]
    pub fn advance(&mut self) {
        self.applied += 1;
        self.follow_resumed_run();
    }

    /// A server that resumed exactly here is followed with no join.
    #[inline]
    fn follow_resumed_run(&mut self) {
        if let Some(OtherRun { id, origin: Some(origin), .. }) = self.other
            && self.run.is_some_and(|run| origin.parent == Some(run.id))
            && origin.first_seq == self.applied + 1
        {
            self.restart_at(Run { id, origin }, self.applied);
        }
    }

    /// Moves to position `seq` of `run`, keeping the records that follow it.
    pub fn restart_at(&mut self, run: Run, seq: u64) {
        let other = self.other.take().filter(|other| other.id == run.id);
        if self.run_id() != Some(run.id) {
            let old = std::mem::replace(&mut self.queue, other.map(|other| other.queue).unwrap_or_default());
            self.left.retain(|left| left.0 != run.id);
            self.left.truncate(RUNS_KEPT - 1);
            if let Some(left) = self.run_id() {
                self.left.push_front((left, old.furthest));
            }
        }
        (self.run, self.applied) = (Some(run), seq);
        self.queue.restart_at(seq);
        self.needed_pages.clear();
    }

    /// The records to ask the server for again. Those of its newest run tell whether that run can be followed.
    pub fn missing(&self) -> impl Iterator<Item = SculptSeqRange> {
        let queue = self.other.as_ref().map_or(&self.queue, |other| &other.queue);
        queue.missing(self.applied).filter(|_| self.is_following)
    }
}

//! Which records of a file lead from a checkpoint to the newest ground in it. A file may hold several runs.

use super::record::RecordHeader;
use super::run::{Origin, Run, RunId};

/// Records of one run that stand together in a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunSpan {
    pub run: RunId,
    pub origin: Option<Origin>,
    pub first_seq: u64,
    pub last_seq: u64,
}

/// Notes the next record of a file.
pub(crate) fn extend(spans: &mut Vec<RunSpan>, &RecordHeader { run, seq, origin, .. }: &RecordHeader) {
    match spans.last_mut() {
        Some(span) if span.run == run => (span.origin, span.last_seq) = (span.origin.or(origin), seq),
        _ => spans.push(RunSpan { run, origin, first_seq: seq, last_seq: seq }),
    }
}

/// For each span, the last position to replay in it, or 0 to skip it. `None` if the file's newest run cannot be reached
/// from position `seq` of the run `from`, where the ground has this hash.
pub(crate) fn route(spans: &[RunSpan], from: &Run, seq: u64, state_hash: u64) -> Option<Vec<u64>> {
    let own_span = spans.iter().rposition(|span| span.run == from.id);
    let is_older = |index: usize| match (own_span, &spans[index]) {
        (Some(own), _) => index < own,
        (None, span) if span.run == RunId::UNNAMED || from.origin.parent == Some(span.run) => true,
        (None, span) => span.origin.is_some_and(|origin| origin.start_time < from.origin.start_time),
    };
    // From the newest run back. Each begins where its parent stood or, failing that, on the ground that its hash names.
    let walk = || {
        let (mut ends, mut index, mut end) = (vec![0; spans.len()], spans.len().checked_sub(1)?, u64::MAX);
        loop {
            let span = &spans[index];
            ends[index] = end;
            if span.run == from.id {
                return Some(ends);
            }
            let origin = span.origin.filter(|origin| origin.first_seq == span.first_seq)?;
            if origin.parent == Some(from.id) && origin.first_seq == seq + 1 {
                return Some(ends);
            }
            end = origin.parent.map_or(u64::MAX, |_| origin.first_seq.saturating_sub(1));
            index = match spans[..index].iter().rposition(|earlier| Some(earlier.run) == origin.parent) {
                Some(parent) => parent,
                None if is_older(index) => return None,
                None if origin.start_hash == state_hash => return Some(ends),
                None => index.checked_sub(1)?,
            };
        }
    };
    // A checkpoint that is newer than the whole file needs none of it.
    walk().or_else(|| spans.len().checked_sub(1).is_none_or(is_older).then(|| vec![0; spans.len()]))
}

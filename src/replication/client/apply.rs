//! Applies one record to a world.

use super::prediction::Prediction;
use crate::command::{SculptCommand, SculptKind, SculptRefusal};
use crate::ground::GroundPageXY;
use crate::query::Snapshot;
use crate::replication::wire::limits_table::LimitsTable;
use crate::replication::wire::record::{Part, Payload, RecordHeader};
use crate::support::error::{Error, Result, TerrainStatus, ensure, error};
use crate::world::{Baking, Pages, Planned, Transaction};

/// What the records so far have set up.
#[derive(Default)]
pub(crate) struct ReplayState {
    pub limits: LimitsTable,
    /// The parts so far of a payload that spans records.
    pub parts: Vec<u8>,
    pub needed_pages: Vec<GroundPageXY>,
    pub prediction: Option<Prediction>,
}

/// What applying one record may do.
#[derive(Clone, Copy)]
pub(crate) struct ApplyOptions {
    pub read_pages: bool,
    /// The longest payload that may be put together from parts.
    pub patch_bytes: usize,
}

impl ReplayState {
    /// Returns the work done, or `None` if the record waits for pages. Sculpts are left unpublished.
    #[inline]
    pub fn apply(
        &mut self,
        transaction: &Transaction<'_>,
        record: &[u8],
        options: ApplyOptions,
    ) -> Result<Option<u64>> {
        let (header, payload) = RecordHeader::split(record)?;
        if header.begins_run() {
            self.limits = LimitsTable::default();
        }
        let work = match Part::of(&header, payload) {
            None => self.apply_payload(transaction, &header, payload, options.read_pages)?,
            Some(part @ Part { is_last: false, .. }) => {
                self.add_part(&part, options.patch_bytes)?;
                return Ok(Some(1));
            }
            Some(last) => {
                self.add_part(&last, options.patch_bytes)?;
                let mut joined = std::mem::take(&mut self.parts);
                let work = self.apply_payload(transaction, &header, &joined, options.read_pages);
                // The record may be tried again.
                joined.truncate(joined.len() - last.bytes.len());
                self.parts = joined;
                work?
            }
        };
        if work.is_some() {
            self.parts = Vec::new();
        }
        Ok(work)
    }

    fn add_part(&mut self, part: &Part<'_>, max_bytes: usize) -> Result<()> {
        // A server that crashed part-way through a payload never sends the rest.
        if part.is_first {
            self.parts.clear();
        }
        let length = self.parts.len() + part.bytes.len();
        ensure!(
            length <= max_bytes,
            TooLarge,
            "its patch is longer than the {max_bytes} that BufferBytes allows"
        );
        if length > self.parts.capacity() {
            self.parts.try_reserve_exact((2 * length).min(max_bytes) - self.parts.len())?;
        }
        self.parts.extend_from_slice(part.bytes);
        Ok(())
    }

    #[inline]
    fn apply_payload(
        &mut self,
        transaction: &Transaction<'_>,
        header: &RecordHeader,
        payload: &[u8],
        read_pages: bool,
    ) -> Result<Option<u64>> {
        let &RecordHeader { seq, slot, moved_nothing, .. } = header;
        let mut stage = |pages: Pages| stage(transaction, pages, read_pages, &mut self.needed_pages);
        let (pages_work, planned) = match Payload::parse(header, payload, &transaction.grid())? {
            Payload::Command(command) if command.kind == SculptKind::EndStroke => return Ok(Some(1)),
            Payload::Command(command) if moved_nothing => {
                self.confirm(&command, seq);
                return Ok(Some(1));
            }
            Payload::Command(command) => {
                ensure!(
                    command.kind == SculptKind::Brush,
                    Corrupt,
                    "an undo is sent as a patch, never as itself"
                );
                let limits = self.limits.get(slot)?;
                let Some(work) = stage(transaction.pages_for(&command, limits))? else { return Ok(None) };
                let planned = Planned::staged_sculpt(transaction, &command, limits)
                    .map_err(|refusal| refused(&command, refusal))?;
                self.confirm(&command, seq);
                (work, planned)
            }
            Payload::Tiles(patch) => {
                { transaction.world.tile_allowance }.spend(patch.tiles.len())?;
                let Some(work) = stage(transaction.pages_under(patch.written_tiles()))? else {
                    return Ok(None);
                };
                (work, Planned::staged_patch(transaction, &patch)?)
            }
            Payload::Features(cause, features, baked) => {
                let mut allowance = transaction.world.tile_allowance;
                allowance.spend(baked.as_ref().map_or(0, |patch| patch.tiles.len()))?;
                if !allowance.is_unlimited() {
                    for feature in features.iter().filter_map(|(_, feature)| feature.as_ref()) {
                        allowance.spend_on(feature, &transaction.grid())?;
                    }
                }
                transaction.publish_sculpts()?;
                let edit = transaction.with_working(|snapshot| snapshot.stack.edit_from_states(features));
                let change = transaction.feature_change(
                    &edit,
                    baked.as_ref().map_or(Baking::Recorded(&[]), Baking::Patched),
                    cause,
                    true,
                )?;
                let Some(work) = stage(transaction.pages_under(change.written_tiles()))? else {
                    return Ok(None);
                };
                let planned = Planned::staged_features(transaction, change)?;
                let work = work + planned.work() + 1;
                return planned.commit(Some(seq)).map(|()| Some(work));
            }
            Payload::Limits(limits) => return self.limits.set(slot, limits).map(|()| Some(1)),
            Payload::Materials(materials) => {
                return Planned::materials(transaction, &materials).apply(Some(seq)).map(|()| Some(1));
            }
            Payload::Hash(expected) => {
                let found = transaction.with_working(Snapshot::state_hash);
                ensure!(
                    found == expected,
                    Diverged,
                    "the server's hash is {expected:016x}, and this world's is {found:016x}"
                );
                return Ok(Some(1));
            }
        };
        let work = pages_work + planned.work().max(1);
        planned.replay(seq).map(|()| Some(work))
    }

    fn confirm(&mut self, command: &SculptCommand, seq: u64) {
        if let Some(prediction) = &mut self.prediction {
            prediction.confirm(command, seq);
        }
    }
}

/// Returns the work of reading the pages. If that is not allowed it returns `None`, and names them in `needed`.
#[inline]
fn stage(
    transaction: &Transaction<'_>,
    pages: Pages,
    may_read: bool,
    needed: &mut Vec<GroundPageXY>,
) -> Result<Option<u64>> {
    if !pages.missing.is_empty() {
        if !may_read {
            transaction.wait_for(&pages);
            *needed = pages.missing;
            return Ok(None);
        }
        // Pages land in a publish of their own, so what is pending goes out first.
        transaction.publish_sculpts()?;
    }
    // Any fault in the pack is this machine's, and no sign that its ground differs.
    transaction.stage(&pages).map_err(|failure| match failure.status {
        TerrainStatus::OutOfMemory => failure,
        _ => error!(Io, "{failure}"),
    })?;
    Ok(Some(pages.work()))
}

fn refused(command: &SculptCommand, refusal: SculptRefusal) -> Error {
    match refusal {
        SculptRefusal::UnknownMask => {
            error!(MissingMask, "it needs the brush mask {:016x}, which this machine lacks", command.mask)
        }
        SculptRefusal::OutOfMemory => error!(OutOfMemory, "there is not enough memory for its brush step"),
        _ => {
            error!(Diverged, "this world refuses it as {refusal:?}: {}", refusal.sentence().to_string_lossy())
        }
    }
}

//! Applies one record to a world.

use super::prediction::Prediction;
use crate::command::{SculptCommand, SculptKind, SculptRefusal};
use crate::grid::TileRange;
use crate::ground::GroundPageXY;
use crate::journal::ChangeCause;
use crate::replication::server::rules::PAGE_READ_WORK;
use crate::replication::wire::limits_table::LimitsTable;
use crate::replication::wire::record::{Header, Part, Payload};
use crate::support::error::{Error, Result, TerrainStatus, ensure, error};
use crate::world::Turn;

/// One range may have this many tiles that none of its edits touched.
const SLACK_TILES: u64 = 4;

/// What the records so far have set up.
#[derive(Default)]
pub(crate) struct Applied {
    pub limits: LimitsTable,
    /// The parts so far of a payload that spans records.
    pub parts: Vec<u8>,
    pub needed_pages: Vec<GroundPageXY>,
    pub prediction: Option<Prediction>,
}

/// What applying one record may do.
#[derive(Clone, Copy)]
pub(crate) struct Leeway {
    pub read_pages: bool,
    /// The longest payload that may be put together from parts.
    pub patch_bytes: usize,
}

impl Applied {
    /// Returns the work done, or `None` if the record waits for pages. Sculpts are left unpublished.
    #[inline]
    pub fn apply(&mut self, turn: &Turn<'_>, record: &[u8], leeway: Leeway) -> Result<Option<u64>> {
        let (header, payload) = Header::split(record)?;
        if header.begins_run() {
            self.limits = LimitsTable::default();
        }
        let work = match Part::of(&header, payload) {
            None => self.apply_payload(turn, &header, payload, leeway.read_pages)?,
            Some(part @ Part { is_last: false, .. }) => {
                self.add_part(&part, leeway.patch_bytes)?;
                return Ok(Some(1));
            }
            Some(last) => {
                self.add_part(&last, leeway.patch_bytes)?;
                let mut whole = std::mem::take(&mut self.parts);
                let work = self.apply_payload(turn, &header, &whole, leeway.read_pages);
                // The record may be tried again.
                whole.truncate(whole.len() - last.bytes.len());
                self.parts = whole;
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
        turn: &Turn<'_>,
        header: &Header,
        payload: &[u8],
        read_pages: bool,
    ) -> Result<Option<u64>> {
        // Pages land in a publish of their own, so what is pending goes out first.
        let (&Header { seq, slot, moved_nothing, .. }, mut read_work) = (header, 0);
        let mut may_go_on = |missing: Vec<GroundPageXY>| -> Result<bool> {
            if missing.is_empty() {
                return Ok(true);
            }
            if !read_pages {
                self.needed_pages = missing;
                return Ok(false);
            }
            turn.publish(ChangeCause::Sculpt)?;
            read_work = missing.len() as u64 * PAGE_READ_WORK;
            // Any fault in the pack is this machine's, and no sign that its ground differs.
            turn.borrow_pages(&missing).map(|()| true).map_err(|failure| match failure.status {
                TerrainStatus::OutOfMemory => failure,
                _ => error!(Io, "{failure}"),
            })
        };
        match Payload::parse(header, payload, &turn.grid())? {
            Payload::Command(command) if command.kind == SculptKind::EndStroke => return Ok(Some(1)),
            Payload::Command(command) => {
                ensure!(
                    command.kind == SculptKind::Brush,
                    Corrupt,
                    "an undo is sent as a patch, never as itself"
                );
                let limits = self.limits.get(slot)?;
                if !moved_nothing {
                    if !may_go_on(turn.pages_for(&command, limits))? {
                        return Ok(None);
                    }
                    turn.plan_sculpt_on_whole_pages(&command, limits)
                        .map_err(|refusal| refused(&command, refusal))?;
                }
                if let Some(prediction) = &mut self.prediction {
                    prediction.confirm(&command, seq);
                }
                if moved_nothing {
                    return Ok(Some(1));
                }
            }
            Payload::Tiles(patch) => {
                turn.tile_allowance().spend(patch.tiles.len())?;
                if !may_go_on(turn.pages_under(patch.tiles.iter().map(|&at| at.into())))? {
                    return Ok(None);
                }
                turn.plan_patch(&patch)?;
            }
            Payload::Features(cause, features) => {
                let mut allowance = turn.tile_allowance();
                if !allowance.is_unlimited() {
                    for feature in features.iter().filter_map(|(_, feature)| feature.as_ref()) {
                        allowance.spend_on(feature, &turn.grid())?;
                    }
                }
                turn.publish(ChangeCause::Sculpt)?;
                let tiles = turn.apply_feature_edit_if(
                    &turn.edit_from_states(features),
                    cause,
                    Some(seq),
                    may_go_on,
                )?;
                return Ok(tiles.map(|tiles| tiles + read_work + 1));
            }
            Payload::Limits(limits) => return self.limits.set(slot, limits).map(|()| Some(1)),
            Payload::Hash(expected) => {
                let found = turn.working_hash();
                ensure!(
                    found == expected,
                    Diverged,
                    "the server's hash is {expected:016x}, and this world's is {found:016x}"
                );
                return Ok(Some(1));
            }
        }
        turn.land_borrowed()?;
        let (pending, planned) = turn.pending_and_planned_ranges();
        if are_far_apart(pending, planned) {
            turn.publish(ChangeCause::Sculpt)?;
        }
        let work = turn.planned_work().max(1) + read_work;
        turn.apply_without_history(seq)?;
        Ok(Some(work))
    }
}

fn are_far_apart(a: TileRange, b: TileRange) -> bool {
    a.union(b).count() > a.count() + b.count() + SLACK_TILES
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

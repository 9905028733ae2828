//! Applies one record to a world.

use super::prediction::Prediction;
use super::record::{self, LimitsTable, Part, Payload};
use crate::command::{SculptCommand, SculptKind, SculptRefusal};
use crate::error::{Error, Result, ensure, error};
use crate::grid::TileRange;
use crate::ground::GroundPageXY;
use crate::journal::ChangeCause;
use crate::world::Turn;

/// One range may have this many tiles that none of its edits touched.
const SLACK_TILES: u64 = 4;

/// What the records so far have set up.
#[derive(Default)]
pub(super) struct Applied {
    pub seq: u64,
    pub limits: LimitsTable,
    /// The parts so far of a payload that spans records.
    pub parts: Vec<u8>,
    pub needed_pages: Vec<GroundPageXY>,
    pub prediction: Option<Prediction>,
}

impl Applied {
    /// Returns the work done, or `None` if the record waits for pages. Sculpts are left unpublished.
    #[inline]
    pub fn apply(&mut self, turn: &Turn<'_>, record: &[u8], read_pages: bool) -> Result<Option<u64>> {
        let (seq, slot, payload) = record::split(record)?;
        let work = match Part::of(payload) {
            None => self.apply_payload(turn, (seq, slot), payload, read_pages)?,
            Some(Part { bytes, is_last: true, .. }) => {
                self.apply_payload(turn, (seq, slot), &[&self.parts, bytes].concat(), read_pages)?
            }
            Some(Part { bytes, is_first, .. }) => {
                // A server that crashed part-way through a payload never sends the rest.
                self.parts.truncate(if is_first { 0 } else { self.parts.len() });
                self.parts.extend_from_slice(bytes);
                self.seq = seq;
                return Ok(Some(1));
            }
        };
        if work.is_some() {
            (self.seq, self.parts) = (seq, Vec::new());
        }
        Ok(work)
    }

    #[inline]
    fn apply_payload(
        &mut self,
        turn: &Turn<'_>,
        (seq, slot): (u64, u16),
        payload: &[u8],
        read_pages: bool,
    ) -> Result<Option<u64>> {
        // Pages land in a publish of their own, so what is pending goes out first.
        let mut may_go_on = |missing: Vec<GroundPageXY>| -> Result<bool> {
            if missing.is_empty() {
                return Ok(true);
            }
            if !read_pages {
                self.needed_pages = missing;
                return Ok(false);
            }
            turn.publish(ChangeCause::Sculpt)?;
            // Any fault in the pack is this machine's, and no sign that its ground differs.
            turn.borrow_pages(&missing).map(|()| true).map_err(|failure| error!(Io, "{failure}"))
        };
        match Payload::parse(payload, &turn.grid())? {
            Payload::Command(command) if command.kind == SculptKind::EndStroke => return Ok(Some(1)),
            Payload::Command(command) => {
                ensure!(
                    command.kind == SculptKind::Brush,
                    Corrupt,
                    "an undo is sent as a patch, never as itself"
                );
                let limits = self.limits.get(slot)?;
                if !may_go_on(turn.pages_for(&command, limits))? {
                    return Ok(None);
                }
                turn.plan_sculpt(&command, limits).map_err(|refusal| refused(&command, refusal))?;
                self.prediction.iter_mut().for_each(|prediction| prediction.confirm(&command, seq));
            }
            Payload::Tiles(patch) => {
                if !may_go_on(turn.pages_under(patch.tiles.iter().map(|&at| at.into())))? {
                    return Ok(None);
                }
                turn.plan_patch(&patch)?;
            }
            Payload::Features(cause, features) => {
                let edit = turn.edit_to(features);
                turn.publish(ChangeCause::Sculpt)?;
                let tiles = turn.tiles_of(&edit)?;
                if !may_go_on(turn.pages_under(tiles.iter().map(|&at| at.into())))? {
                    return Ok(None);
                }
                return turn
                    .apply_feature_edit(&edit, cause, Some(seq))
                    .map(|()| Some(tiles.len() as u64 + 1));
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
        let work = turn.planned_work().max(1);
        turn.apply_without_history(seq);
        Ok(Some(work))
    }
}

fn are_far_apart(a: TileRange, b: TileRange) -> bool {
    a.union(b).count() > a.count() + b.count() + SLACK_TILES
}

fn refused(command: &SculptCommand, refusal: SculptRefusal) -> Error {
    if refusal == SculptRefusal::UnknownMask {
        return error!(
            MissingMask,
            "it needs the brush mask {:016x}, which this machine lacks", command.mask
        );
    }
    error!(Diverged, "this world refuses it as {refusal:?}: {}", refusal.sentence().to_string_lossy())
}

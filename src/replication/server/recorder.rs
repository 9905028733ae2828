//! Takes one sculpt command from its plan to its record.

use super::log::LogWriter;
use super::player::Player;
use super::rules::SculptRules;
use crate::command::{
    Encoded, SculptCommand, SculptKind, SculptLimits, SculptRefusal, Verdict, encode, require,
};
use crate::replication::wire::record::{self, RecordHeader, SAFE_PAYLOAD_BYTES};
use crate::support::error::Result;
use crate::world::{Growth, Planned, Transaction};

/// Sending this much of an undo to every client is one unit of work.
const BYTES_PER_WORK: usize = 128;
/// No tile of an undo packs smaller on rough ground, so a stroke can be refused before any of it is read.
const MIN_BYTES_PER_TILE: usize = 256;

/// A planned command, with the payload that would replicate it.
pub(super) struct SculptEdit<'a> {
    pub planned: Planned<'a>,
    pub growth: Growth,
    command: SculptCommand,
    limits: Option<&'a SculptLimits>,
    payload: Payload,
}

enum Payload {
    Command(Encoded),
    /// The tiles that an edit comes to. Clients keep no history, so an undo or a redo is sent that way.
    Patch(Vec<u8>),
}

impl Payload {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Command(encoded) => encoded,
            Self::Patch(bytes) => bytes,
        }
    }
}

/// An edit that has been made, and is still to be logged.
pub(super) struct Unlogged(RecordHeader, Payload);

fn is_reversal(command: &SculptCommand) -> bool {
    matches!(command.kind, SculptKind::UndoStroke | SculptKind::RedoStroke)
}

impl<'a> SculptEdit<'a> {
    #[inline]
    pub fn new(
        planned: Planned<'a>,
        command: SculptCommand,
        limits: Option<&'a SculptLimits>,
    ) -> Verdict<Self> {
        if is_reversal(&command) {
            return Ok(Self::as_patch(planned, command));
        }
        Ok(Self {
            growth: planned.growth(),
            planned,
            command,
            limits,
            payload: Payload::Command(encode(&command)?),
        })
    }

    pub fn as_patch(planned: Planned<'a>, command: SculptCommand) -> Self {
        let mut patch = record::patch(SculptKind::TilePatch);
        planned.write_patch(&mut patch);
        Self { growth: planned.growth(), planned, command, limits: None, payload: Payload::Patch(patch) }
    }

    pub fn payload_bytes(&self) -> usize {
        self.payload.bytes().len()
    }

    /// Plans a player's command, and charges for each part of the work as it is done.
    #[inline]
    pub fn of_player(
        player: &mut Player,
        transaction: &'a Transaction<'a>,
        command: SculptCommand,
        rules: &'a SculptRules,
    ) -> Verdict<Self> {
        // About eight seconds of the player's budget.
        let max_bytes = (rules.work_per_second as usize * 1024).clamp(1 << 20, SAFE_PAYLOAD_BYTES);
        if is_reversal(&command) {
            let tiles = transaction.history().tiles_of(command.stroke, command.kind).count();
            player.charge((tiles / BYTES_PER_WORK) as u64);
            require(tiles <= max_bytes / MIN_BYTES_PER_TILE, SculptRefusal::StrokeTooLarge)?;
        }
        let limits = Some(&rules.limits);
        let pages = transaction.pages_for(&command, limits);
        player.charge(pages.work());
        transaction.stage(&pages)?;
        let edit = Self::new(Planned::staged_sculpt(transaction, &command, limits)?, command, limits)?;
        let bytes = edit.payload_bytes();
        player.charge(edit.planned.work().saturating_sub(1) + (bytes / BYTES_PER_WORK) as u64);
        require(bytes <= max_bytes, SculptRefusal::StrokeTooLarge).map(|()| edit)
    }
}

/// The log, and what is counted from the commands in it.
pub(super) struct Recorder {
    pub log: LogWriter,
    pub last_stroke: u32,
    /// How many tiles differ from the base.
    pub edited_tiles: u64,
}

impl Recorder {
    /// `sent` with the world's number for its stroke.
    #[inline]
    pub fn in_world(&self, sent: &SculptCommand, player: &mut Player) -> Verdict<SculptCommand> {
        require(sent.stroke != 0, SculptRefusal::BadStroke)?;
        if sent.kind == SculptKind::EndStroke {
            player.forgotten.remove(sent.stroke);
        }
        let known = player.world_stroke(sent.stroke);
        let names_a_stroke = sent.kind == SculptKind::EndStroke || is_reversal(sent);
        require(known.is_some() || !names_a_stroke, SculptRefusal::UnknownStroke)?;
        Ok(SculptCommand { stroke: known.unwrap_or(self.next_stroke()), ..*sent })
    }

    fn next_stroke(&self) -> u32 {
        self.last_stroke.checked_add(1).unwrap_or(1)
    }

    /// Makes the edit and publishes it, as part of the stroke that `player` calls `own_stroke`.
    #[inline]
    pub fn commit(
        &mut self,
        transaction: &Transaction<'_>,
        edit: SculptEdit<'_>,
        player: &mut Player,
        own_stroke: u32,
    ) -> Result<Unlogged> {
        let record = self.apply(transaction, edit, (player, own_stroke), &mut 0)?;
        transaction.publish_sculpts().map(|()| record)
    }

    /// The same, but it leaves the edit to be published with others. `unlogged` counts their records.
    #[inline]
    pub fn apply(
        &mut self,
        transaction: &Transaction<'_>,
        edit: SculptEdit<'_>,
        (player, own_stroke): (&mut Player, u32),
        unlogged: &mut u64,
    ) -> Result<Unlogged> {
        let SculptEdit { planned, growth, command, limits, payload } = edit;
        let mut header = RecordHeader::default();
        if let Payload::Command(_) = payload {
            header.slot = limits.map_or(Ok(0), |limits| self.log.slot_for(limits))?;
            header.moved_nothing = growth.tiles.is_empty();
        }
        planned.apply(Some(self.log.seq_after(payload.bytes()) + *unlogged))?;
        *unlogged += self.log.records_for(payload.bytes());
        self.edited_tiles = growth.added_to(self.edited_tiles);
        if command.stroke == self.next_stroke() {
            self.last_stroke = command.stroke;
            if player.forgotten.contains(own_stroke) {
                // The rest of a stroke whose start is forgotten.
                transaction.history().forget(command.stroke);
            }
        }
        if let Some((own, unnamed)) = player.use_stroke(own_stroke, command.stroke) {
            if transaction.history().may_go_on(unnamed) {
                player.forgotten.insert(own);
            }
            transaction.history().discard(unnamed);
        }
        if command.kind == SculptKind::Brush && command.mask != 0 {
            self.log.note_mask(command.mask);
        }
        Ok(Unlogged(header, payload))
    }

    /// Runs the host's sink, so it comes after the transaction. Returns the position of the last record.
    #[inline]
    pub fn append(&mut self, Unlogged(header, payload): &Unlogged) -> u64 {
        self.log.append(*header, payload.bytes())
    }
}

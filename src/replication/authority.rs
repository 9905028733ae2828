//! The server: it decides what happens to the ground, and numbers it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::backlog::Backlog;
use super::checkpoint::Checkpoint;
use super::edited::EditedArea;
use super::player::Player;
use super::record::{self, LimitsTable};
use super::replayer::Replayer;
use super::rules::{SculptAuthorityOptions, SculptRules};
use crate::command::{SculptCommand, SculptKind, SculptLimits, SculptRefusal, Verdict, decode, encode};
use crate::error::Result;
use crate::grid::WorldXY;
use crate::journal::ChangeCause;
use crate::reader::write;
use crate::stack::FeatureEdit;
use crate::world::{FeatureOps, GroundReport, Turn, World};

type Veto<'a> = &'a mut dyn FnMut(&SculptCommand, &GroundReport) -> bool;

/// Who sent a command, and under which rules.
pub struct Request<'a> {
    /// The host's own number for the player.
    pub player: u64,
    /// The host's clock, in seconds from any start.
    pub now_seconds: f64,
    /// Where the player is.
    pub position: WorldXY,
    /// What the player may do with the tool in hand.
    pub rules: &'a SculptRules,
    /// Sees a step that has passed every other rule, and what it will move. Returning false refuses it.
    pub allow: Option<Veto<'a>>,
}

/// Checks players' commands, applies them to a world, and turns every edit into a numbered record.
pub struct Authority {
    world: Arc<World>,
    players: FxHashMap<u64, Player>,
    /// The server's own strokes.
    server: Player,
    last_stroke: u32,
    edited: EditedArea,
    max_edited_tiles: usize,
    log: Log,
}

/// What turns an applied plan into records.
struct Log {
    backlog: Backlog,
    limits: LimitsTable,
}

impl Authority {
    /// Starts a log at the world's record position, and clears its undo history.
    /// `sink` gets each record's position and bytes, in order.
    pub fn new(
        world: Arc<World>,
        options: &SculptAuthorityOptions,
        sink: impl FnMut(u64, &[u8]) + Send + 'static,
    ) -> Result<Self> {
        let turn = world.take_turn()?;
        let backlog = Backlog::new(turn.record_seq(), options, Box::new(sink))?;
        // Strokes are numbered afresh, and a player's undo must not reach an older stroke of the same number.
        turn.forget_history();
        drop(turn);
        Ok(Self {
            log: Log { backlog, limits: LimitsTable::default() },
            edited: EditedArea::of(&world.query()),
            max_edited_tiles: options.max_edited_tiles as usize,
            world,
            players: FxHashMap::default(),
            server: Player::default(),
            last_stroke: 0,
        })
    }

    /// Carries on the log that `replayer` has applied, as a server does after a crash.
    pub fn resume(
        replayer: &Replayer,
        options: &SculptAuthorityOptions,
        sink: impl FnMut(u64, &[u8]) + Send + 'static,
    ) -> Result<Self> {
        let (world, seq, limits) = replayer.handover()?;
        world.set_record_seq(seq);
        let mut authority = Self::new(world, options, sink)?;
        authority.log.limits = limits;
        Ok(authority)
    }

    /// The position of the newest record.
    pub fn seq(&self) -> u64 {
        self.log.backlog.seq
    }

    /// Decodes, checks and applies a player's bytes, and returns the position of the record.
    pub fn submit(&mut self, request: Request<'_>, bytes: &[u8]) -> Verdict<u64> {
        let Request { player, now_seconds, position, rules, allow } = request;
        let player = self.players.entry(player).or_default();
        SculptRefusal::OverBudget.unless(player.has_budget(now_seconds, rules.work_per_second))?;
        player.charge(1);
        let sent = decode(bytes)?;
        rules.allow(&sent, position)?;
        let (command, begins_stroke) = in_world(&sent, player, self.last_stroke)?;

        let turn = self.world.take_turn()?;
        turn.plan_sculpt(&command, Some(&rules.limits))?;
        player.charge(turn.planned_work().saturating_sub(1));
        let mut newly_edited = 0;
        turn.for_each_planned_tile(|at| newly_edited += usize::from(self.edited.lacks(at)));
        SculptRefusal::AreaFull
            .unless(newly_edited == 0 || self.edited.count() + newly_edited <= self.max_edited_tiles)?;
        if let Some(allow) = allow.filter(|_| command.kind != SculptKind::EndStroke) {
            SculptRefusal::Vetoed.unless(allow(&sent, &turn.report()))?;
        }

        if newly_edited != 0 {
            turn.for_each_planned_tile(|at| self.edited.insert(at));
        }
        if begins_stroke {
            self.last_stroke = command.stroke;
        }
        player.use_stroke(sent.stroke, command.stroke);
        self.log.sculpt(turn, &command, Some(&rules.limits))
    }

    /// Applies one of the server's own commands, and returns the position of the record.
    pub fn apply(&mut self, sent: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<u64> {
        let (command, begins_stroke) = in_world(sent, &self.server, self.last_stroke)?;
        let turn = self.world.take_turn()?;
        turn.plan_sculpt(&command, limits)?;
        turn.for_each_planned_tile(|at| self.edited.insert(at));
        if begins_stroke {
            self.last_stroke = command.stroke;
        }
        self.server.use_stroke(sent.stroke, command.stroke);
        self.log.sculpt(turn, &command, limits)
    }

    /// [`World::apply_feature_ops`] as a commit, and its record.
    pub fn commit(&mut self, ops: &FeatureOps<'_>) -> Result<FeatureEdit> {
        let edit = self.world.take_turn()?.edit_of(ops)?;
        self.apply_feature_edit(&edit, ChangeCause::Commit).map(|()| edit)
    }

    /// [`World::apply_feature_edit`], and its record.
    pub fn apply_feature_edit(&mut self, edit: &FeatureEdit, cause: ChangeCause) -> Result<()> {
        let (turn, payload) = (self.world.take_turn()?, record::feature_patch(edit, cause));
        turn.apply_feature_edit(edit, cause, Some(self.log.backlog.seq_after(&payload)))?;
        drop(turn);
        self.log.backlog.append(0, &payload);
        Ok(())
    }

    /// Adds a record of the state hash, which every replayer compares with its own when it gets there.
    pub fn record_hash(&mut self) -> u64 {
        let mut payload = record::patch(SculptKind::HashCheck);
        write(&mut payload, self.world.state_hash());
        self.log.backlog.append(0, &payload);
        self.seq()
    }

    /// A recent record, to send again.
    pub fn record(&self, seq: u64) -> Option<&[u8]> {
        self.log.backlog.get(seq)
    }

    /// The state as of the newest record. Taking it is quick; its bytes are made when first asked for.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint::new(self.world.query(), self.seq(), self.log.limits.clone(), self.world.masks().ids())
    }

    /// Forgets a player who has left, and packs their strokes.
    pub fn remove_player(&mut self, player: u64) -> Result<()> {
        let turn = self.world.take_turn()?;
        self.players
            .remove(&player)
            .iter()
            .flat_map(Player::world_strokes)
            .for_each(|stroke| turn.end_stroke(stroke));
        Ok(())
    }
}

/// `sent` with the world's number for its stroke, and whether that number is new.
#[inline]
fn in_world(sent: &SculptCommand, player: &Player, last_stroke: u32) -> Verdict<(SculptCommand, bool)> {
    SculptRefusal::BadStroke.unless(sent.stroke != 0)?;
    let names_a_stroke =
        matches!(sent.kind, SculptKind::EndStroke | SculptKind::UndoStroke | SculptKind::RedoStroke);
    let known = player.world_stroke(sent.stroke);
    SculptRefusal::UnknownStroke.unless(known.is_some() || !names_a_stroke)?;
    let stroke = known.unwrap_or(last_stroke.checked_add(1).unwrap_or(1));
    Ok((SculptCommand { stroke, ..*sent }, known.is_none()))
}

impl Log {
    /// Applies the turn's plan and records it: a step as itself, and an undo or a redo as the tiles that it came to.
    #[inline]
    fn sculpt(
        &mut self,
        turn: Turn<'_>,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
    ) -> Verdict<u64> {
        let (encoded, mut patch);
        let (slot, payload): (_, &[u8]) = if matches!(command.kind, SculptKind::Brush | SculptKind::EndStroke)
        {
            encoded = encode(command)?;
            (limits.map_or(Ok(0), |limits| self.slot_for(limits))?, &encoded)
        } else {
            patch = record::patch(SculptKind::TilePatch);
            turn.pack_plan(&mut patch);
            (0, &patch)
        };
        turn.apply_sculpt(command, Some(self.backlog.seq_after(payload)))?;
        turn.publish(ChangeCause::Sculpt)?;
        drop(turn);
        self.backlog.append(slot, payload);
        Ok(self.backlog.seq)
    }

    /// Limits that no slot holds get a record of their own first.
    #[inline]
    fn slot_for(&mut self, limits: &SculptLimits) -> Result<u16> {
        if let Some(slot) = self.limits.slot_of(limits) {
            return Ok(slot);
        }
        let (slot, mut payload) =
            (self.limits.free_slot(self.backlog.seq), record::patch(SculptKind::LimitsPatch));
        self.limits.set(slot, *limits)?;
        write(&mut payload, *limits);
        self.backlog.append(slot, &payload);
        Ok(slot)
    }
}

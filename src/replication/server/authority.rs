//! The server: it decides what happens to the ground, and numbers it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::log::{Log, LogWriter, Sink};
use super::player::Player;
use super::rules::{PAGE_READ_WORK, SculptAuthorityOptions, SculptRules};
use crate::command::{
    SculptCommand, SculptKind, SculptLimits, SculptRefusal, Verdict, decode, encode, require,
};
use crate::feature::FeatureEdit;
use crate::grid::WorldXY;
use crate::journal::ChangeCause;
use crate::replication::client::replayer::Replayer;
use crate::replication::wire::record::{self, Header, MAX_SEQ, SAFE_PAYLOAD_BYTES};
use crate::replication::wire::run::{Run, RunId};
use crate::support::error::{Result, ensure};
use crate::world::{FeatureOps, GroundReport, Growth, Turn, World};

const MIN_RECORD_BYTES: u32 = 128;
/// Sending this much of an undo to every client is one unit of work.
const BYTES_PER_WORK: usize = 128;
/// No tile of an undo packs smaller on rough ground, so a stroke can be refused before any of it is read.
const MIN_BYTES_PER_TILE: usize = 256;
/// A player's share of undo history is checked after this much work.
const HISTORY_CHECK_WORK: u64 = 256;
/// However many players there are, each may keep at least one part in this many of the undo history.
const HISTORY_SHARES: usize = 8;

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
    log: Arc<Log>,
    players: FxHashMap<u64, Player>,
    /// Those who left in debt, so that coming back is no way out of it.
    departed: FxHashMap<u64, Player>,
    /// The server's own strokes.
    server: Player,
    now_seconds: f64,
    max_edited_tiles: u64,
    recorder: Recorder,
}

/// Applies a planned command and logs it.
struct Recorder {
    log: LogWriter,
    last_stroke: u32,
    /// How many tiles differ from the base.
    edited_tiles: u64,
    /// The payload of the undo or redo that is planned.
    patch: Vec<u8>,
}

impl Authority {
    /// Starts a run after the world's record position, and clears its undo history. The world then takes no other edits.
    /// `sink` gets each record's position and bytes, in order.
    pub fn new(
        world: Arc<World>,
        options: &SculptAuthorityOptions,
        sink: impl FnMut(u64, &[u8]) + Send + 'static,
    ) -> Result<Self> {
        Self::start(world, None, options, Box::new(sink))
    }

    /// Carries on the log that `replayer` has applied, as a server does after a crash, and takes its world over.
    pub fn resume(
        replayer: &Replayer,
        options: &SculptAuthorityOptions,
        sink: impl FnMut(u64, &[u8]) + Send + 'static,
    ) -> Result<Self> {
        let (world, run, seq) = replayer.handover()?;
        Self::start(world, Some((run, seq)), options, Box::new(sink))
    }

    fn start(
        world: Arc<World>,
        resumed: Option<(RunId, u64)>,
        options: &SculptAuthorityOptions,
        sink: Sink,
    ) -> Result<Self> {
        ensure!(
            options.max_record_bytes >= MIN_RECORD_BYTES,
            OutOfRange,
            "MaxRecordBytes must be at least {MIN_RECORD_BYTES}"
        );
        let turn = world.take_turn()?;
        let snapshot = turn.newest();
        let seq = resumed.map_or(turn.record_seq(), |(_, seq)| seq).max(snapshot.seq());
        ensure!(seq <= MAX_SEQ / 2, OutOfRange, "a log cannot start at {seq}, past {}", MAX_SEQ / 2);
        let run = Run::start(resumed.map(|(parent, _)| parent), seq + 1, snapshot.state_hash())?;
        // Strokes are numbered afresh, and a player's undo must not reach an older stroke of the same number.
        turn.history().clear();
        let log = LogWriter::new(turn.take_over(world.clone()), run, options, sink);
        Ok(Self {
            log: log.log.clone(),
            players: FxHashMap::default(),
            departed: FxHashMap::default(),
            server: Player::default(),
            now_seconds: 0.0,
            max_edited_tiles: options.max_edited_tiles.into(),
            recorder: Recorder {
                log,
                last_stroke: 0,
                edited_tiles: snapshot.edited_tile_count(),
                patch: Vec::new(),
            },
        })
    }

    /// What has been logged so far.
    pub fn log(&self) -> &Arc<Log> {
        &self.log
    }

    /// Decodes, checks and applies a player's bytes, and returns the position of the record.
    /// The player pays for the work that it takes, whether or not it is accepted.
    pub fn submit(&mut self, request: Request<'_>, bytes: &[u8]) -> Verdict<u64> {
        let Request { player: id, now_seconds, position, rules, allow } = request;
        let player_count = self.players.len();
        let player = self.players.entry(id).or_insert_with(|| self.departed.remove(&id).unwrap_or_default());
        self.now_seconds = now_seconds;
        require(player.has_budget(now_seconds, rules), SculptRefusal::OverBudget)?;
        player.charge(1);
        let sent = decode(bytes)?;
        rules.allow(&sent, position)?;
        let command = self.recorder.in_world(&sent, player)?;

        let turn = self.log.owner.take_turn()?;
        self.recorder.plan_for(player, &turn, &command, rules)?;
        let growth = turn.planned_growth();
        require(
            growth.new_tiles <= growth.restored_tiles
                || growth.added_to(self.recorder.edited_tiles) <= self.max_edited_tiles,
            SculptRefusal::AreaFull,
        )?;
        // An undo only goes where its stroke has been.
        let spreads = command.kind == SculptKind::Brush;
        require(!spreads || player.may_spread(growth.tiles, growth.new_tiles), SculptRefusal::OverBudget)?;
        if let Some(allow) = allow.filter(|_| command.kind != SculptKind::EndStroke) {
            require(allow(&sent, &turn.report()), SculptRefusal::Vetoed)?;
        }

        if spreads {
            player.spread(growth.tiles, growth.new_tiles);
        }
        if player.unchecked_work >= HISTORY_CHECK_WORK && spreads {
            player.unchecked_work = 0;
            turn.history().keep_to_share(player.world_strokes(), player_count.clamp(1, HISTORY_SHARES));
        }
        self.recorder.commit(turn, (player, sent.stroke), &command, Some(&rules.limits), growth)
    }

    /// Applies one of the server's own commands, and returns the position of the record.
    pub fn apply(&mut self, sent: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<u64> {
        let command = self.recorder.in_world(sent, &self.server)?;
        let turn = self.log.owner.take_turn()?;
        turn.plan_sculpt(&command, limits)?;
        self.recorder.pack_reversal(&turn, &command);
        let growth = turn.planned_growth();
        self.recorder.commit(turn, (&mut self.server, sent.stroke), &command, limits, growth)
    }

    /// [`World::apply_feature_ops`] as a commit, and its record.
    pub fn commit(&mut self, ops: &FeatureOps<'_>) -> Result<FeatureEdit> {
        let edit = self.log.owner.take_turn()?.edit_from_ops(ops)?;
        self.apply_feature_edit(&edit, ChangeCause::Commit).map(|()| edit)
    }

    /// [`World::apply_feature_edit`], and its record.
    pub fn apply_feature_edit(&mut self, edit: &FeatureEdit, cause: ChangeCause) -> Result<()> {
        let (log, payload) = (&mut self.recorder.log, record::feature_patch(edit, cause));
        self.log.owner.take_turn()?.apply_feature_edit(edit, cause, Some(log.seq_after(&payload)))?;
        log.append(Header::default(), &payload);
        Ok(())
    }

    /// Adds a record of the state hash, which every replayer compares with its own when it gets there.
    pub fn record_hash(&mut self) -> Result<u64> {
        let hash = self.log.owner.world().state_hash();
        self.log.owner.check()?;
        Ok(self.recorder.log.append_hash(hash))
    }

    /// Forgets a player who has left, and their strokes.
    pub fn remove_player(&mut self, id: u64) -> Result<()> {
        let turn = self.log.owner.take_turn()?;
        if let Some(mut player) = self.players.remove(&id) {
            player.world_strokes().for_each(|stroke| turn.history().discard(stroke));
            player.leave();
            // Swept only before the table would grow, so that a departure costs the same on average.
            if self.departed.len() == self.departed.capacity() {
                self.departed.retain(|_, player| player.owes_anything(self.now_seconds));
                self.departed.reserve(self.departed.len());
            }
            self.departed.insert(id, player);
        }
        Ok(())
    }
}

fn is_reversal(command: &SculptCommand) -> bool {
    matches!(command.kind, SculptKind::UndoStroke | SculptKind::RedoStroke)
}

impl Recorder {
    /// `sent` with the world's number for its stroke.
    #[inline]
    fn in_world(&self, sent: &SculptCommand, player: &Player) -> Verdict<SculptCommand> {
        require(sent.stroke != 0, SculptRefusal::BadStroke)?;
        let known = player.world_stroke(sent.stroke);
        let names_a_stroke = sent.kind == SculptKind::EndStroke || is_reversal(sent);
        require(known.is_some() || !names_a_stroke, SculptRefusal::UnknownStroke)?;
        Ok(SculptCommand { stroke: known.unwrap_or(self.next_stroke()), ..*sent })
    }

    fn next_stroke(&self) -> u32 {
        self.last_stroke.checked_add(1).unwrap_or(1)
    }

    /// Plans a player's command, and charges for each part of the work as it is done.
    #[inline]
    fn plan_for(
        &mut self,
        player: &mut Player,
        turn: &Turn<'_>,
        command: &SculptCommand,
        rules: &SculptRules,
    ) -> Verdict<()> {
        // About eight seconds of the player's budget.
        let max_patch_bytes = (rules.work_per_second as usize * 1024).clamp(1 << 20, SAFE_PAYLOAD_BYTES);
        if is_reversal(command) {
            let tiles = turn.history().tiles_of(command.stroke, command.kind).count();
            player.charge((tiles / BYTES_PER_WORK) as u64);
            require(tiles <= max_patch_bytes / MIN_BYTES_PER_TILE, SculptRefusal::StrokeTooLarge)?;
        }
        let missing = turn.pages_for(command, Some(&rules.limits));
        player.charge(missing.len() as u64 * PAGE_READ_WORK);
        turn.borrow_pages(&missing)?;
        turn.plan_sculpt_on_whole_pages(command, Some(&rules.limits))?;
        self.pack_reversal(turn, command);
        player.charge(turn.planned_work().saturating_sub(1) + (self.patch.len() / BYTES_PER_WORK) as u64);
        require(self.patch.len() <= max_patch_bytes, SculptRefusal::StrokeTooLarge)
    }

    /// Clients keep no history, so an undo or a redo is sent as the tiles that it comes to.
    #[inline]
    fn pack_reversal(&mut self, turn: &Turn<'_>, command: &SculptCommand) {
        self.patch = Vec::new();
        if is_reversal(command) {
            self.patch = record::patch(SculptKind::TilePatch);
            turn.pack_plan(&mut self.patch);
        }
    }

    #[inline]
    fn commit(
        &mut self,
        turn: Turn<'_>,
        (player, own_stroke): (&mut Player, u32),
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
        growth: Growth,
    ) -> Verdict<u64> {
        let (patch, encoded, mut header);
        header = Header::default();
        let payload: &[u8] = if is_reversal(command) {
            patch = std::mem::take(&mut self.patch);
            &patch
        } else {
            encoded = encode(command)?;
            header.slot = limits.map_or(Ok(0), |limits| self.log.slot_for(limits))?;
            header.moved_nothing = growth.tiles.is_empty();
            &encoded
        };
        turn.apply_sculpt(command, Some(self.log.seq_after(payload)))?;
        self.edited_tiles = growth.added_to(self.edited_tiles);
        if command.stroke == self.next_stroke() {
            self.last_stroke = command.stroke;
        }
        if let Some(unnamed) = player.use_stroke(own_stroke, command.stroke) {
            turn.history().discard(unnamed);
        }
        if command.kind == SculptKind::Brush && command.mask != 0 {
            self.log.note_mask(command.mask);
        }
        turn.publish(ChangeCause::Sculpt)?;
        drop(turn);
        Ok(self.log.append(header, payload))
    }
}

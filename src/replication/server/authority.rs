//! The server: it decides what happens to the ground, and numbers it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::load::EarthLoad;
use super::log::{LogWriter, RecordLog, Sink};
use super::player::Player;
use super::recorder::{Recorder, SculptEdit};
use super::rules::{SculptAuthorityOptions, SculptRules};
use super::within_load::plan_within_load;
use crate::command::{SculptCommand, SculptKind, SculptLimits, SculptRefusal, Verdict, decode, require};
use crate::feature::StackEdit;
use crate::grid::WorldXY;
use crate::ground::Materials;
use crate::journal::ChangeCause;
use crate::replication::client::replayer::Replayer;
use crate::replication::wire::record::{self, MAX_SEQ, RecordHeader, SAFE_PAYLOAD_BYTES};
use crate::replication::wire::run::{Run, RunId};
use crate::support::error::{Result, ensure};
use crate::world::FeatureEdit;
use crate::world::{BakedTile, Baking};
use crate::world::{FeatureOps, GroundReport, HeightsWrite, Owner, Pages, Planned, World, edited_tile_count};

const MIN_RECORD_BYTES: u32 = 128;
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
    log: Arc<RecordLog>,
    players: FxHashMap<u64, Player>,
    /// Those who left in debt, so that coming back is no way out of it.
    departed: FxHashMap<u64, Player>,
    /// The server's own strokes.
    server: Player,
    now_seconds: f64,
    max_edited_tiles: u64,
    recorder: Recorder,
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
        let transaction = world.begin()?;
        let snapshot = transaction.newest();
        let seq = resumed.map_or(transaction.record_seq(), |(_, seq)| seq).max(snapshot.seq());
        ensure!(seq <= MAX_SEQ / 2, OutOfRange, "a log cannot start at {seq}, past {}", MAX_SEQ / 2);
        let run = Run::start(resumed.map(|(parent, _)| parent), seq + 1, snapshot.state_hash())?;
        // Strokes are numbered afresh, and a player's undo must not reach an older stroke of the same number.
        transaction.history().clear();
        let log = LogWriter::new(Owner::take_over(&world, &transaction), run, options, sink);
        Ok(Self {
            log: log.log.clone(),
            players: FxHashMap::default(),
            departed: FxHashMap::default(),
            server: Player::default(),
            now_seconds: 0.0,
            max_edited_tiles: options.max_edited_tiles.into(),
            recorder: Recorder { log, last_stroke: 0, edited_tiles: edited_tile_count(&snapshot) },
        })
    }

    /// What has been logged so far.
    pub fn log(&self) -> &Arc<RecordLog> {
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

        let transaction = self.log.owner.begin()?;
        let (edit, load) = plan_within_load(player, &transaction, command, rules)?;
        let growth = edit.growth;
        require(
            growth.new_tiles <= growth.restored_tiles
                || growth.added_to(self.recorder.edited_tiles) <= self.max_edited_tiles,
            SculptRefusal::AreaFull,
        )?;
        // An undo only goes where its stroke has been.
        let spreads = command.kind == SculptKind::Brush;
        require(!spreads || player.may_spread(growth.tiles, growth.new_tiles), SculptRefusal::OverBudget)?;
        if let Some(allow) = allow.filter(|_| command.kind != SculptKind::EndStroke) {
            require(allow(&sent, &edit.planned.report()), SculptRefusal::Vetoed)?;
        }

        if spreads {
            player.spread(growth.tiles, growth.new_tiles);
        }
        if player.unchecked_work >= HISTORY_CHECK_WORK && spreads {
            player.unchecked_work = 0;
            transaction
                .history()
                .keep_to_share(player.world_strokes(), player_count.clamp(1, HISTORY_SHARES));
        }
        let record = self.recorder.commit(&transaction, edit, player, sent.stroke)?;
        if let Some(load) = load {
            player.load = load;
        }
        drop(transaction);
        Ok(self.recorder.append(&record))
    }

    /// Applies one of the server's own commands, and returns the position of the record.
    pub fn apply(&mut self, sent: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<u64> {
        self.apply_reported(sent, limits, None)
    }

    /// The same, and what the command moved.
    pub fn apply_reported(
        &mut self,
        sent: &SculptCommand,
        limits: Option<&SculptLimits>,
        report: Option<&mut GroundReport>,
    ) -> Verdict<u64> {
        let command = self.recorder.in_world(sent, &mut self.server)?;
        let transaction = self.log.owner.begin()?;
        let record =
            Planned::sculpt(&transaction, &command, limits)?.reporting(report, |planned| -> Verdict<_> {
                let edit = SculptEdit::new(planned, command, limits)?;
                Ok(self.recorder.commit(&transaction, edit, &mut self.server, sent.stroke)?)
            })?;
        drop(transaction);
        Ok(self.recorder.append(&record))
    }

    /// [`World::apply_batch`], and a record for each command that is accepted.
    pub fn apply_batch(
        &mut self,
        commands: &[SculptCommand],
        limits: Option<&SculptLimits>,
        mut refused: impl FnMut(usize, SculptRefusal),
    ) -> Result<()> {
        let (transaction, recorder, server) = (self.log.owner.begin()?, &mut self.recorder, &mut self.server);
        let pages_for = |sent: &SculptCommand| {
            let stroke = server.world_stroke(sent.stroke).unwrap_or(sent.stroke);
            transaction.pages_for(&SculptCommand { stroke, ..*sent }, limits)
        };
        transaction.stage(&Pages::union(commands.iter().map(pages_for)))?;
        let (mut records, mut unlogged) = (Vec::new(), 0);
        for (index, sent) in commands.iter().enumerate() {
            let edit = recorder.in_world(sent, server).and_then(|command| {
                SculptEdit::new(Planned::staged_sculpt(&transaction, &command, limits)?, command, limits)
            });
            match edit {
                Ok(edit) => {
                    records.push(recorder.apply(&transaction, edit, (server, sent.stroke), &mut unlogged)?)
                }
                Err(refusal) => refused(index, refusal),
            }
        }
        transaction.publish_sculpts()?;
        drop(transaction);
        records.iter().for_each(|record| _ = recorder.append(record));
        Ok(())
    }

    /// [`World::write_heights`] in one of the server's own strokes, and its records.
    pub fn write_heights(
        &mut self,
        write: &HeightsWrite<'_>,
        report: Option<&mut GroundReport>,
    ) -> Result<()> {
        let stroke = self.recorder.in_world(&write.as_step(), &mut self.server).map_or(0, |step| step.stroke);
        let (in_world, transaction) = (HeightsWrite { stroke, ..*write }, self.log.owner.begin()?);
        let record = Planned::heights(&transaction, &in_world)?.reporting(report, |planned| {
            let edit = SculptEdit::as_patch(planned, in_world.as_step());
            let bytes = edit.payload_bytes();
            ensure!(bytes <= SAFE_PAYLOAD_BYTES, TooLarge, "the heights pack to {bytes} bytes, and clients take {SAFE_PAYLOAD_BYTES}: write them in parts");
            self.recorder.commit(&transaction, edit, &mut self.server, write.stroke)
        })?;
        drop(transaction);
        self.recorder.append(&record);
        Ok(())
    }

    /// [`World::set_materials`], and its record.
    pub fn set_materials(&mut self, materials: &Materials) -> Result<()> {
        let (log, mut payload) = (&mut self.recorder.log, record::patch(SculptKind::MaterialsPatch));
        materials.write(&mut payload);
        Planned::materials(&self.log.owner.begin()?, materials).commit(Some(log.seq_after(&payload)))?;
        log.append(RecordHeader::default(), &payload);
        Ok(())
    }

    /// What a player carries.
    pub fn load_of(&self, player: u64) -> EarthLoad {
        self.players.get(&player).map(|player| player.load).unwrap_or_default()
    }

    /// Replaces what a player carries, as when a game restores a player or sells them gravel.
    pub fn set_load(&mut self, id: u64, load: &EarthLoad) -> Result<()> {
        load.validate()?;
        self.players.entry(id).or_insert_with(|| self.departed.remove(&id).unwrap_or_default()).load = *load;
        Ok(())
    }

    /// [`World::apply_feature_ops`] as a commit, and its record.
    pub fn commit(&mut self, ops: &FeatureOps<'_>, report: Option<&mut GroundReport>) -> Result<FeatureEdit> {
        let stack = self.log.owner.begin()?.edit_from_ops(ops)?;
        let baked = self.change_features(&stack, Baking::FromOps, ChangeCause::Commit, report)?;
        Ok(FeatureEdit { stack, baked })
    }

    /// [`World::apply_feature_edit`], and its record.
    pub fn apply_feature_edit(
        &mut self,
        edit: &FeatureEdit,
        cause: ChangeCause,
        report: Option<&mut GroundReport>,
    ) -> Result<()> {
        self.change_features(&edit.stack, Baking::Recorded(&edit.baked), cause, report).map(drop)
    }

    /// A bake is sent as its result, so that a record never depends on how features shape the ground.
    fn change_features(
        &mut self,
        edit: &StackEdit,
        baking: Baking<'_>,
        cause: ChangeCause,
        report: Option<&mut GroundReport>,
    ) -> Result<Vec<BakedTile>> {
        let (transaction, Recorder { log, edited_tiles, .. }) = (self.log.owner.begin()?, &mut self.recorder);
        let planned =
            Planned::features(&transaction, transaction.feature_change(edit, baking, cause, true)?)?;
        let (baked, growth, moved) =
            (planned.baked_tiles(), planned.growth(), report.is_some().then(|| planned.report()));
        let mut patch = Vec::new();
        planned.write_patch(&mut patch);
        let payload = record::feature_patch(edit, cause, (!baked.is_empty()).then_some(&patch));
        planned.commit(Some(log.seq_after(&payload)))?;
        *edited_tiles = growth.added_to(*edited_tiles);
        drop(transaction);
        log.append(RecordHeader::default(), &payload);
        if let (Some(report), Some(moved)) = (report, moved) {
            *report = moved;
        }
        Ok(baked)
    }

    /// Adds a record of the state hash, which every replayer compares with its own when it gets there.
    pub fn record_hash(&mut self) -> Result<u64> {
        let hash = self.log.owner.world().state_hash();
        self.log.owner.check()?;
        Ok(self.recorder.log.append_hash(hash))
    }

    /// Forgets a player who has left, with their strokes and their load.
    pub fn remove_player(&mut self, id: u64) -> Result<()> {
        let transaction = self.log.owner.begin()?;
        if let Some(mut player) = self.players.remove(&id) {
            player.world_strokes().for_each(|stroke| transaction.history().discard(stroke));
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

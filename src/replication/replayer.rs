//! A client: it applies the server's records in order, however they arrive.

use std::path::Path;
use std::sync::Arc;

use smart_default::SmartDefault;

use super::applied::{Applied, Leeway};
use super::checkpoint;
use super::inbox::{Inbox, RECORD_OVERHEAD, SculptSeqRange};
use super::pieces::Assembly;
use super::prediction::Prediction;
use super::record::{LimitsTable, MAX_SEQ, record_seq};
use super::record_file::RecordFile;
use crate::bytes::{Bool, byte_enum};
use crate::command::{SculptCommand, SculptLimits, SculptRefusal, Verdict};
use crate::error::{Error, Result, TerrainStatus, ensure, error};
use crate::ground::GroundPageXY;
use crate::memory::claim;
use crate::save::ChangedBase;
use crate::world::{Loading, World};

/// The default of `buffer_bytes`. A patch this long is taken even with a smaller buffer.
const LEAST_PATCH_LIMIT: usize = 16 << 20;

/// Settings of one replayer.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct SculptReplayerOptions {
    /// The most memory for records that wait. Past it the furthest are dropped, and are listed as missing.
    /// A patch that spans records counts too. If one passes both this and 16 MiB, the replayer must join again.
    #[default(16_777_216)]
    pub buffer_bytes: usize,
    /// On streamed ground, whether pages are read on demand. If not, `Apply` stops and names them, and `Predict` refuses.
    #[default(Bool::TRUE)]
    pub read_pages: Bool,
    /// Whether a join only checks the checkpoint, and leaves `Apply` to load it within its budget. The state is then `Ready`.
    pub join_in_steps: Bool,
    /// Unused.
    pub padding: [u8; 6],
}

byte_enum! {
    /// What a replayer is waiting for.
    pub enum SculptReplayState {
        /// It needs a checkpoint before it can apply anything.
        NeedsJoin = 0,
        /// It has applied every record that it has heard of.
        CaughtUp = 1,
        /// The next record, or the rest of a checkpoint, is there to be applied.
        Ready = 2,
        /// A later record has come, but the next one has not.
        NeedsRecords = 3,
        /// The next record needs pages that are not resident.
        NeedsPages = 4,
        /// Its ground is not the server's, and it must join again.
        Diverged = 5,
        /// Another call on it is still running, so it cannot say.
        Busy = 6,
    }
}

/// Keeps a world in step with a server's log.
pub struct Replayer {
    world: Arc<World>,
    options: SculptReplayerOptions,
    /// Why records cannot be applied until the next join.
    halted: Option<Error>,
    inbox: Inbox,
    assembly: Assembly,
    /// A checkpoint that `apply` has still to load, and its limits.
    joining: Option<(Loading, LimitsTable)>,
    log: Applied,
}

impl Replayer {
    /// A replayer that buffers records until it is given a checkpoint.
    pub fn new(world: Arc<World>, options: &SculptReplayerOptions) -> Self {
        let halted = Some(error!(NotJoined, "the replayer has not been given a checkpoint"));
        Self {
            world,
            options: *options,
            halted,
            inbox: Inbox::default(),
            assembly: Assembly::default(),
            joining: None,
            log: Applied::default(),
        }
    }

    /// The position of the newest record applied.
    pub fn seq(&self) -> u64 {
        self.log.seq
    }

    /// What it is waiting for.
    pub fn state(&self) -> SculptReplayState {
        match &self.halted {
            _ if self.joining.is_some() => SculptReplayState::Ready,
            Some(why) if why.status == TerrainStatus::NotJoined => SculptReplayState::NeedsJoin,
            Some(_) => SculptReplayState::Diverged,
            None if !self.log.needed_pages.is_empty() => SculptReplayState::NeedsPages,
            None if self.inbox.has(self.seq() + 1) => SculptReplayState::Ready,
            None if self.inbox.furthest > self.seq() => SculptReplayState::NeedsRecords,
            None => SculptReplayState::CaughtUp,
        }
    }

    /// Loads a checkpoint. One of another base or version, or that needs a mask, is refused and changes nothing.
    pub fn join(&mut self, bytes: &[u8]) -> Result<()> {
        let (limits, save) = checkpoint::open(bytes, self.world.masks())?;
        let turn = self.world.take_turn()?;
        let mut loading = turn.begin_load(save, ChangedBase::Refuse)?;
        ensure!(loading.seq() < MAX_SEQ, Corrupt, "no log has a position {}", loading.seq());
        if self.options.join_in_steps.get() {
            self.joining = Some((loading, limits));
            return Ok(());
        }
        loading.build(&turn, u64::MAX)?;
        drop(turn);
        self.finish_join(loading, limits)
    }

    /// A page that cannot be read, or a lack of memory, leaves the checkpoint to be tried again.
    fn go_on_joining(&mut self, most_work: u64) -> Result<()> {
        let Some((loading, _)) = &mut self.joining else { return Ok(()) };
        let outcome = loading.build(&self.world.take_turn()?, most_work);
        outcome.inspect_err(|failure| _ = self.joining.take_if(|_| !may_pass(failure)))?;
        let built = self.joining.take_if(|(loading, _)| loading.is_built());
        built.map_or(Ok(()), |(loading, limits)| self.finish_join(loading, limits))
    }

    fn finish_join(&mut self, loading: Loading, limits: LimitsTable) -> Result<()> {
        let seq = loading.seq();
        self.world.take_turn()?.finish_load(loading, Some(seq))?;
        self.log = Applied { seq, limits, prediction: self.log.prediction.take(), ..Applied::default() };
        self.halted = None;
        self.inbox.restart_at(seq);
        self.show_prediction(true)
    }

    /// Takes one piece of a checkpoint, and joins when it has them all.
    pub fn receive_piece(&mut self, piece: &[u8]) -> Result<()> {
        // A stray repeat must not take a replayer that is doing well back in time.
        let from = match &self.joining {
            Some((loading, _)) => loading.seq() + 1,
            None if self.halted.is_some() => 0,
            None => self.seq() + 1,
        };
        self.assembly.add(piece, from)?.map_or(Ok(()), |bytes| self.join(&bytes))
    }

    /// Takes a record, in any order. A repeat is ignored.
    #[inline]
    pub fn receive(&mut self, bytes: &[u8]) -> Result<()> {
        let seq = record_seq(bytes)?;
        if seq > self.seq() {
            claim(bytes.len() + RECORD_OVERHEAD)?;
            self.inbox.insert(seq, bytes.into(), self.room_for_records());
        }
        Ok(())
    }

    #[inline]
    fn room_for_records(&self) -> usize {
        self.options.buffer_bytes.saturating_sub(self.log.parts.len())
    }

    /// The records to ask the server for again.
    pub fn missing(&self) -> impl Iterator<Item = SculptSeqRange> {
        self.inbox.missing(self.seq()).filter(|_| self.halted.is_none() && self.joining.is_none())
    }

    /// The pages that the last `apply` stopped for.
    pub fn needed_pages(&self) -> &[GroundPageXY] {
        &self.log.needed_pages
    }

    /// Applies waiting records until about `most_work` tiles have been worked on.
    pub fn apply(&mut self, most_work: u64) -> Result<()> {
        if self.joining.is_some() {
            self.go_on_joining(most_work)?;
            // A call with a budget has spent it.
            if most_work != u64::MAX {
                return Ok(());
            }
        }
        let patch_bytes = self.options.buffer_bytes.max(LEAST_PATCH_LIMIT);
        self.apply_waiting(most_work, Leeway { read_pages: self.options.read_pages.get(), patch_bytes })
    }

    fn apply_waiting(&mut self, most_work: u64, leeway: Leeway) -> Result<()> {
        match &self.halted {
            Some(why) if why.status == TerrainStatus::NotJoined => return Ok(()),
            Some(why) => return Err(why.clone()),
            None => self.log.needed_pages.clear(),
        }
        let (turn, mut work, mut outcome) = (self.world.take_turn()?, 0, Ok(()));
        while work < most_work
            && let Some(record) = self.inbox.take(self.log.seq + 1)
        {
            match self.log.apply(&turn, &record, leeway) {
                Ok(Some(done)) => work += done,
                stopped => {
                    outcome = stopped
                        .map(drop)
                        .map_err(|failure| failure.about(format_args!("record {}", self.log.seq + 1)));
                    self.inbox.insert(self.log.seq + 1, record, self.options.buffer_bytes);
                    break;
                }
            }
        }
        turn.publish_sculpts()?;
        drop(turn);
        if let Err(failure) = &mut outcome
            && !may_pass(failure)
        {
            failure.status = TerrainStatus::Diverged;
            self.halted = Some(failure.clone());
            // The record may be what is damaged, so the next join asks for it again.
            self.inbox.take(self.log.seq + 1);
        }
        self.show_prediction(false).and(outcome)
    }

    /// Applies every record of a record file that comes after [`Self::seq`].
    pub fn replay_file(&mut self, path: &Path) -> Result<()> {
        self.go_on_joining(u64::MAX)?;
        self.halted.clone().map_or(Ok(()), Err)?;
        // The file is this machine's own, and no later checkpoint can stand in for a patch that is refused.
        let leeway = Leeway { read_pages: true, patch_bytes: usize::MAX };
        RecordFile::read(path, |record| {
            let (seq, next) = (record_seq(record)?, self.seq() + 1);
            ensure!(
                seq <= next,
                Corrupt,
                "record {next} is needed, but {} goes on from {seq}",
                path.display()
            );
            self.receive(record).and_then(|()| self.apply_waiting(u64::MAX, leeway))
        })
        .map(drop)
    }

    /// The confirmed ground with this client's pending steps on top. It has a journal of its own, and takes no edits.
    pub fn predicted(&mut self) -> Result<Arc<World>> {
        Ok(self.prediction()?.0.world.clone())
    }

    /// Shows a brush step on the predicted ground at once, and returns a ticket for `settle`.
    pub fn predict(&mut self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<u64> {
        let may_read = self.options.read_pages.get();
        SculptRefusal::PageUnreadable.unless(may_read || self.world.pages_for(command, limits).is_empty())?;
        let (prediction, confirmed) = self.prediction()?;
        prediction.predict(confirmed, command, limits)
    }

    /// Passes on the server's answer to a predicted step: the position of its record, or 0 if it was refused.
    pub fn settle(&mut self, ticket: u64, seq: u64) -> Result<()> {
        let applied = self.seq();
        self.prediction()?.0.settle(ticket, seq, applied);
        self.show_prediction(false)
    }

    /// What an authority needs to carry on from here. A payload that was cut off part-way never happened.
    pub(super) fn handover(&self) -> Result<(Arc<World>, u64, LimitsTable)> {
        ensure!(self.joining.is_none(), NotJoined, "a checkpoint is still being loaded");
        self.halted.clone().map_or(Ok(()), Err)?;
        ensure!(
            self.inbox.furthest <= self.seq(),
            NotJoined,
            "record {} has not been applied",
            self.seq() + 1
        );
        Ok((self.world.clone(), self.seq(), self.log.limits.clone()))
    }

    fn prediction(&mut self) -> Result<(&mut Prediction, &World)> {
        let prediction = self.log.prediction.take().map_or_else(|| Prediction::new(&self.world), Ok)?;
        Ok((self.log.prediction.insert(prediction), &self.world))
    }

    fn show_prediction(&mut self, reset: bool) -> Result<()> {
        let Some(prediction) = &mut self.log.prediction else { return Ok(()) };
        prediction.drop_through(self.log.seq);
        prediction.catch_up(&self.world, reset)
    }
}

/// A read may go through when tried again, a mask may be registered, and memory freed. Nothing else can be mended.
fn may_pass(failure: &Error) -> bool {
    matches!(failure.status, TerrainStatus::Io | TerrainStatus::MissingMask | TerrainStatus::OutOfMemory)
}

//! A client: it applies the server's records in order, however they arrive.

use std::path::Path;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use smart_default::SmartDefault;

use super::apply::{ApplyOptions, ReplayState};
use super::inbox::Inbox;
use super::prediction::Prediction;
use super::queue::SculptSeqRange;
use crate::command::{SculptCommand, SculptLimits, SculptRefusal, Verdict, require};
use crate::ground::GroundPageXY;
use crate::io::save::ChangedBase;
use crate::replication::wire::checkpoint::LogState;
use crate::replication::wire::pieces::Assembly;
use crate::replication::wire::record::{MAX_SEQ, RecordHeader, SAFE_PAYLOAD_BYTES};
use crate::replication::wire::record_file::RecordFile;
use crate::replication::wire::route::{self, route};
use crate::replication::wire::run::{Run, RunId};
use crate::support::abi_types::{Bool, byte_enum};
use crate::support::error::{Error, Result, TerrainStatus, ensure, error};
use crate::support::fs::read_file;
use crate::world::{Loading, Owner, World};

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
        /// It needs a checkpoint: it has had none, or the server has restarted from other ground.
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

/// Where a replayer stands. Any thread or callback may ask, while another call on the replayer runs too.
#[derive(Default)]
pub struct ReplayProgress(Mutex<Inbox>);

impl ReplayProgress {
    /// The position of the newest record applied.
    pub fn seq(&self) -> u64 {
        self.0.lock().applied
    }

    /// The records to ask the server for again.
    pub fn missing(&self) -> Vec<SculptSeqRange> {
        self.0.lock().missing().collect()
    }

    /// The pages that the last `apply` stopped for.
    pub fn needed_pages(&self) -> Vec<GroundPageXY> {
        self.0.lock().needed_pages.clone()
    }
}

/// Keeps a world in step with a server's log.
pub struct Replayer {
    owner: Owner,
    options: SculptReplayerOptions,
    /// Why records cannot be applied until the next join.
    halted: Option<Error>,
    progress: Arc<ReplayProgress>,
    assembly: Assembly,
    /// A checkpoint that `apply` has still to load.
    joining: Option<(Loading, LogState)>,
    log: ReplayState,
}

impl Replayer {
    /// A replayer that buffers records until it is given a checkpoint. The world then takes no other edits.
    pub fn new(world: Arc<World>, options: &SculptReplayerOptions) -> Result<Self> {
        let owner = Owner::take_over(&world, &world.begin()?);
        Ok(Self {
            owner,
            options: *options,
            halted: Some(error!(NotJoined, "the replayer has not been given a checkpoint")),
            progress: Arc::default(),
            assembly: Assembly::default(),
            joining: None,
            log: ReplayState::default(),
        })
    }

    /// Where it stands.
    pub fn progress(&self) -> &Arc<ReplayProgress> {
        &self.progress
    }

    /// The position of the newest record applied.
    pub fn seq(&self) -> u64 {
        self.progress.seq()
    }

    #[inline]
    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.progress.0.lock()
    }

    /// What it is waiting for.
    pub fn state(&self) -> SculptReplayState {
        let inbox = self.inbox();
        match &self.halted {
            _ if self.owner.check().is_err() => SculptReplayState::NeedsJoin,
            _ if self.joining.is_some() => SculptReplayState::Ready,
            Some(why) if why.status == TerrainStatus::NotJoined => SculptReplayState::NeedsJoin,
            Some(_) => SculptReplayState::Diverged,
            None if !inbox.needed_pages.is_empty() => SculptReplayState::NeedsPages,
            None if inbox.has_next() => SculptReplayState::Ready,
            None if inbox.is_behind() => SculptReplayState::NeedsRecords,
            None => SculptReplayState::CaughtUp,
        }
    }

    fn set_halted(&mut self, why: Option<Error>) {
        self.halted = why;
        self.inbox().is_following = self.halted.is_none() && self.joining.is_none();
    }

    /// Loads a running server's checkpoint. One of another base or a newer version, or whose run has used a mask that
    /// this machine lacks, is refused and changes nothing.
    pub fn join(&mut self, bytes: &[u8]) -> Result<()> {
        let (log, save) = LogState::open(bytes, Some(self.owner.world().masks()))?;
        self.begin_join(log, save)
    }

    /// Loads a stored checkpoint, whatever masks and command version its server had.
    pub fn join_file(&mut self, path: &Path) -> Result<()> {
        let bytes = read_file(path)?;
        let (log, save) = LogState::open(&bytes, None)?;
        self.begin_join(log, save)
    }

    fn begin_join(&mut self, log: LogState, save: &[u8]) -> Result<()> {
        self.owner.take_back()?;
        let transaction = self.owner.begin()?;
        let mut loading = Loading::begin(
            &transaction.newest(),
            transaction.world.tile_allowance,
            save,
            ChangedBase::Refuse,
        )?;
        ensure!(loading.seq() < MAX_SEQ, Corrupt, "no log has a position {}", loading.seq());
        if self.options.join_in_steps.get() {
            self.joining = Some((loading, log));
            self.inbox().is_following = false;
            return Ok(());
        }
        loading.build(&transaction.newest(), u64::MAX)?;
        drop(transaction);
        self.finish_join(loading, log)
    }

    /// A page that cannot be read, or a lack of memory, leaves the checkpoint to be tried again.
    fn go_on_joining(&mut self, max_work: u64) -> Result<()> {
        let Some((loading, _)) = &mut self.joining else { return Ok(()) };
        let transaction = self.owner.begin()?;
        let mut outcome = loading.build(&transaction.newest(), max_work);
        drop(transaction);
        if outcome.as_ref().is_err_and(|failure| !is_retryable(failure)) {
            self.joining = None;
        } else if let Some((loading, log)) = self.joining.take_if(|(loading, _)| loading.is_built()) {
            outcome = self.finish_join(loading, log);
        }
        self.inbox().is_following = self.halted.is_none() && self.joining.is_none();
        outcome
    }

    fn finish_join(&mut self, loading: Loading, log: LogState) -> Result<()> {
        let (run, seq) = (log.run, loading.seq());
        self.owner.begin()?.load(loading, Some(seq))?;
        self.log = ReplayState {
            limits: log.limits,
            prediction: self.log.prediction.take(),
            ..ReplayState::default()
        };
        let mut inbox = self.progress.0.lock();
        let was_in = inbox.run_id();
        inbox.restart_at(run, seq);
        self.assembly.retain(|of_run, at| inbox.is_news((run.id, seq), (of_run, at)));
        drop(inbox);
        self.set_halted(None);
        self.show_prediction(was_in, true)
    }

    /// Takes one piece of a checkpoint, and joins when it has them all.
    pub fn receive_piece(&mut self, piece: &[u8]) -> Result<()> {
        let inbox = self.progress.0.lock();
        let position = match &self.joining {
            Some((loading, log)) => Some((log.run.id, loading.seq())),
            None => inbox.run_id().filter(|_| self.halted.is_none()).map(|run| (run, inbox.applied)),
        };
        let is_wanted = |run, seq| position.is_none_or(|position| inbox.is_news(position, (run, seq)));
        let joined = self.assembly.add(piece, is_wanted)?;
        drop(inbox);
        joined.map_or(Ok(()), |bytes| self.join(&bytes))
    }

    /// Takes a record, in any order. A repeat is ignored.
    #[inline]
    pub fn receive(&mut self, record: &[u8]) -> Result<()> {
        let (header, _) = RecordHeader::split(record)?;
        let room = self.options.buffer_bytes.saturating_sub(self.log.parts.len());
        let mut inbox = self.inbox();
        let was_in = inbox.run_id();
        inbox.receive(&header, record, room);
        let is_unusual = inbox.is_stranded() || inbox.run_id() != was_in;
        drop(inbox);
        if is_unusual { self.notice_restart(was_in) } else { Ok(()) }
    }

    /// Halts if the server has restarted somewhere that records cannot reach.
    fn notice_restart(&mut self, was_in: Option<RunId>) -> Result<()> {
        if self.halted.is_none() && self.inbox().is_stranded() {
            self.set_halted(Some(error!(
                NotJoined,
                "the server has restarted, and its checkpoint is needed"
            )));
        }
        self.show_prediction(was_in, false)
    }

    /// Applies waiting records until about `max_work` tiles have been worked on.
    pub fn apply(&mut self, max_work: u64) -> Result<()> {
        if self.joining.is_some() {
            self.go_on_joining(max_work)?;
            // A call with a budget has spent it.
            if max_work != u64::MAX {
                return Ok(());
            }
        }
        let patch_bytes = self.options.buffer_bytes.max(SAFE_PAYLOAD_BYTES);
        self.apply_waiting(max_work, ApplyOptions { read_pages: self.options.read_pages.get(), patch_bytes })
    }

    fn apply_waiting(&mut self, max_work: u64, options: ApplyOptions) -> Result<()> {
        match &self.halted {
            Some(why) if why.status == TerrainStatus::NotJoined => return self.owner.check(),
            Some(why) => return Err(why.clone()),
            None => {}
        }
        let (mut transaction, mut work, mut outcome) = (self.owner.begin()?, 0, Ok(()));
        transaction.is_replay = true;
        let mut inbox = self.progress.0.lock();
        let was_in = inbox.run_id();
        while work < max_work
            && let Some(record) = inbox.take_next()
        {
            // Listeners run meanwhile, and may ask where the replayer stands.
            match MutexGuard::unlocked(&mut inbox, || self.log.apply(&transaction, &record, options)) {
                Ok(Some(done)) => work += done,
                stopped => {
                    let seq = inbox.applied + 1;
                    outcome =
                        stopped.map(drop).map_err(|failure| failure.about(format_args!("record {seq}")));
                    // The record may be what is damaged, and then the next join asks for it again.
                    if outcome.as_ref().err().is_none_or(is_retryable) {
                        inbox.put_back(record);
                    }
                    break;
                }
            }
            inbox.advance();
        }
        inbox.needed_pages = std::mem::take(&mut self.log.needed_pages);
        drop(inbox);
        transaction.publish_sculpts()?;
        drop(transaction);
        if let Err(failure) = &mut outcome
            && !is_retryable(failure)
        {
            failure.status = TerrainStatus::Diverged;
            self.set_halted(Some(failure.clone()));
        }
        self.notice_restart(was_in).and(outcome)
    }

    /// Applies the records of a file that lead from here to the newest ground in it.
    pub fn replay_file(&mut self, path: &Path) -> Result<()> {
        self.go_on_joining(u64::MAX)?;
        let (world, run, seq) = self.position()?;
        let other_run =
            || error!(OtherRun, "{} ends in a run that does not follow from this checkpoint", path.display());
        let (spans, _) = RecordFile::scan(path)?;
        let ends = route(&spans, &run, seq, world.state_hash()).ok_or_else(other_run)?;
        // The file is this machine's own, and no later checkpoint can stand in for a patch that is refused.
        let (options, mut seen) = (ApplyOptions { read_pages: true, patch_bytes: usize::MAX }, Vec::new());
        RecordFile::read(path, |record| {
            let (header @ RecordHeader { seq, .. }, _) = RecordHeader::split(record)?;
            route::extend(&mut seen, &header);
            if ends.get(seen.len() - 1).is_none_or(|&end| seq > end) {
                return Ok(());
            }
            if self.inbox().run_id() != Some(header.run) {
                let Some(origin) = header.origin.filter(|origin| origin.start_hash == world.state_hash())
                else {
                    // What has been replayed is not where the server was, so nothing may resume from it.
                    self.set_halted(Some(other_run()));
                    return Err(other_run());
                };
                self.inbox().restart_at(Run { id: header.run, origin }, seq.saturating_sub(1));
            }
            let next = self.seq() + 1;
            ensure!(
                seq <= next,
                Corrupt,
                "record {next} is needed, but {} goes on from {seq}",
                path.display()
            );
            self.receive(record)?;
            self.apply_waiting(u64::MAX, options)?;
            self.halted.clone().map_or(Ok(()), Err)
        })
    }

    /// The confirmed ground with this client's pending steps on top. It has a journal of its own, and takes no edits.
    pub fn predicted(&mut self) -> Result<Arc<World>> {
        Ok(self.prediction()?.0.world.clone())
    }

    /// Shows a brush step on the predicted ground at once, and returns a ticket for `settle`.
    pub fn predict(&mut self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<u64> {
        let may_read = self.options.read_pages.get();
        let (prediction, confirmed) = self.prediction()?;
        require(may_read || confirmed.pages_for(command, limits).is_empty(), SculptRefusal::PageUnreadable)?;
        prediction.predict(confirmed, command, limits)
    }

    /// Passes on the server's answer to a predicted step: the position of its record, or 0 if it was refused.
    pub fn settle(&mut self, ticket: u64, seq: u64) -> Result<()> {
        let applied = self.seq();
        self.prediction()?.0.settle(ticket, seq, applied);
        self.show_prediction(None, false)
    }

    /// The world, and where in which run it stands. An error unless it is following a log.
    fn position(&self) -> Result<(Arc<World>, Run, u64)> {
        self.owner.check()?;
        ensure!(self.joining.is_none(), NotJoined, "a checkpoint is still being loaded");
        self.halted.clone().map_or(Ok(()), Err)?;
        let inbox = self.inbox();
        Ok((self.owner.world().clone(), inbox.run.unwrap_or_default(), inbox.applied))
    }

    /// What an authority needs to carry on from here. A payload that was cut off part-way never happened.
    pub(crate) fn handover(&self) -> Result<(Arc<World>, RunId, u64)> {
        let (world, run, seq) = self.position()?;
        ensure!(!self.inbox().is_behind(), NotJoined, "record {} has not been applied", seq + 1);
        Ok((world, run.id, seq))
    }

    fn prediction(&mut self) -> Result<(&mut Prediction, &World)> {
        let world = self.owner.world();
        let prediction = self.log.prediction.take().map_or_else(|| Prediction::new(world), Ok)?;
        Ok((self.log.prediction.insert(prediction), world))
    }

    /// `was_in` is the run in which the pending steps were sent, if that may have changed.
    fn show_prediction(&mut self, was_in: Option<RunId>, reset: bool) -> Result<()> {
        let Some(prediction) = &mut self.log.prediction else { return Ok(()) };
        let inbox = self.progress.0.lock();
        if was_in.is_some() && was_in != inbox.run_id() {
            prediction.drop_all();
        }
        prediction.drop_through(inbox.applied);
        drop(inbox);
        prediction.catch_up(self.owner.world(), reset)
    }
}

/// A read may go through when tried again, a mask may be registered, and memory freed. Nothing else can be mended.
fn is_retryable(failure: &Error) -> bool {
    matches!(failure.status, TerrainStatus::Io | TerrainStatus::MissingMask | TerrainStatus::OutOfMemory)
}

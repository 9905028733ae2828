//! A server that crashes, a greedy player, and a client on a link that loses and reorders, with the manual's glue.

use std::path::PathBuf;
use std::sync::Arc;

use orrery_terrain_core::command::{SculptCommand, SculptKind, SculptLimits, SculptRefusal, encode};
use orrery_terrain_core::grid::WorldXY;
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::replication::*;
use orrery_terrain_core::world::{VectorLevel, World};
use parking_lot::Mutex;
use proptest::prelude::*;

use super::script::{Action, action};
use super::stage::{GRID, Stage, tiers};

#[derive(Clone, Debug)]
pub enum Event {
    Act(Action),
    /// One player sends as much as is taken, of steps with this strength.
    Flood(i32),
    SaveCheckpoint,
    /// The server dies, and this share of the record file's unsynced bytes had reached the disk.
    Crash(f64),
    /// The operator goes back to the last checkpoint, as a plain save or as a backup.
    Restore {
        as_save: bool,
    },
}

pub fn events(length: usize) -> impl Strategy<Value = Vec<Event>> {
    let event = prop_oneof![
        12 => action().prop_map(Event::Act),
        1 => (0..2).prop_map(Event::Flood),
        2 => Just(Event::SaveCheckpoint),
        2 => prop_oneof![Just(1.0), 0.0..1.0].prop_map(Event::Crash),
        1 => any::<bool>().prop_map(|as_save| Event::Restore { as_save }),
    ];
    prop::collection::vec(event, length / 2..=length)
}

type Shared<T> = Arc<Mutex<T>>;

pub struct Game {
    is_streamed: bool,
    folder: tempfile::TempDir,
    dice: fastrand::Rng,
    now_seconds: f64,
    mask: u64,
    pub server: Arc<World>,
    authority: Option<Authority>,
    file: Shared<Option<RecordFile>>,
    synced_bytes: u64,
    wire: Shared<Vec<Vec<u8>>>,
    pub client: Arc<World>,
    replayer: Replayer,
}

impl Game {
    pub fn new(is_streamed: bool, seed: u64) -> Self {
        let client = Stage::get().player(!is_streamed, VectorLevel::Best);
        let mut game = Self {
            is_streamed,
            folder: tempfile::tempdir().unwrap(),
            dice: fastrand::Rng::with_seed(seed),
            now_seconds: 0.0,
            mask: client.mask,
            server: Stage::get().player(is_streamed, VectorLevel::Best).world,
            authority: None,
            file: Shared::default(),
            synced_bytes: 0,
            wire: Shared::default(),
            replayer: Replayer::new(client.world.clone(), &SculptReplayerOptions::default()).unwrap(),
            client: client.world,
        };
        game.serve(None);
        game.perform(&Event::SaveCheckpoint);
        game
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn serve(&mut self, resumed: Option<&Replayer>) {
        *self.file.lock() = Some(RecordFile::open(&self.path("records")).unwrap());
        let (file, wire, options) = (self.file.clone(), self.wire.clone(), SculptAuthorityOptions::default());
        let sink = move |_, record: &[u8]| {
            file.lock().as_mut().unwrap().append(record).unwrap();
            wire.lock().push(record.to_vec());
        };
        self.authority = Some(match resumed {
            Some(replayer) => Authority::resume(replayer, &options, sink).unwrap(),
            None => Authority::new(self.server.clone(), &options, sink).unwrap(),
        });
    }

    fn stop(&mut self) {
        (self.authority, *self.file.lock()) = (None, None);
        self.server = Stage::get().player(self.is_streamed, VectorLevel::Best).world;
    }

    fn join_checkpoint(&self) -> Replayer {
        let mut replayer = Replayer::new(self.server.clone(), &SculptReplayerOptions::default()).unwrap();
        replayer.join_file(&self.path("checkpoint")).unwrap();
        replayer
    }

    fn submit(
        &mut self,
        player: u64,
        command: &SculptCommand,
        limits: SculptLimits,
    ) -> Result<u64, SculptRefusal> {
        let rules = &SculptRules { limits, allow_undo: true.into(), ..SculptRules::default() };
        let request = Request {
            player,
            now_seconds: self.now_seconds,
            position: WorldXY::default(),
            rules,
            allow: None,
        };
        let bytes = encode(&SculptCommand { mask: command.mask * self.mask, ..*command })?;
        self.authority.as_mut().unwrap().submit(request, &bytes)
    }

    pub fn perform(&mut self, event: &Event) {
        self.now_seconds += 2.0;
        match event {
            Event::Act(Action::Sculpt(commands, limits)) => {
                commands.iter().for_each(|command| {
                    _ = self.submit(1, command, limits.unwrap_or(SculptLimits::UNLIMITED))
                });
            }
            Event::Act(Action::Features(ops)) => {
                let ops: Vec<_> = ops.iter().map(|(op, points)| (*op, &points[..])).collect();
                _ = self.authority.as_mut().unwrap().commit(&ops, None);
            }
            Event::Act(Action::Stream(point, reach)) => {
                for world in [&self.server, &self.client] {
                    world.stream(&[*point], &tiers(*reach), |_, _| true).unwrap();
                }
            }
            Event::Act(_) => {}
            Event::Flood(strength_mm) => self.flood(*strength_mm),
            Event::SaveCheckpoint => {
                self.file.lock().as_mut().unwrap().sync().unwrap();
                self.synced_bytes = self.path("records").metadata().unwrap().len();
                self.authority
                    .as_ref()
                    .unwrap()
                    .log()
                    .checkpoint()
                    .unwrap()
                    .save_to(&self.path("checkpoint"))
                    .unwrap();
            }
            Event::Crash(kept) => {
                let hash = self.server.state_hash();
                self.stop();
                let file = std::fs::File::options().write(true).open(self.path("records")).unwrap();
                let unsynced = file.metadata().unwrap().len() - self.synced_bytes;
                file.set_len(self.synced_bytes + (unsynced as f64 * kept) as u64).unwrap();
                let mut replayer = self.join_checkpoint();
                replayer.replay_file(&self.path("records")).unwrap();
                assert!(*kept < 1.0 || self.server.state_hash() == hash, "recovery lost a record");
                self.serve(Some(&replayer));
            }
            Event::Restore { as_save } => {
                self.stop();
                if *as_save {
                    self.server
                        .load(&std::fs::read(self.path("checkpoint")).unwrap(), ChangedBase::Refuse)
                        .unwrap();
                    self.serve(None);
                } else {
                    self.serve(Some(&self.join_checkpoint()));
                }
                self.authority.as_mut().unwrap().record_hash().unwrap();
            }
        }
    }

    /// However the greedy player spends a second, it costs the others little.
    fn flood(&mut self, strength_mm: i32) {
        let sent_before: usize = self.wire.lock().iter().map(Vec::len).sum();
        let mut step = SculptCommand { stroke: 9, radius_mm: 900, strength_mm, ..SculptCommand::default() };
        for index in 0..2000 {
            step.centre_x_mm = GRID.origin_x_mm + self.dice.i32(0..200_000);
            step.centre_y_mm = GRID.origin_y_mm + self.dice.i32(0..200_000);
            step.kind = [SculptKind::UndoStroke, SculptKind::RedoStroke]
                .get(index % 100)
                .copied()
                .unwrap_or(SculptKind::Brush);
            _ = self.submit(666, &step, SculptLimits::default());
        }
        let sent = self.wire.lock().iter().map(Vec::len).sum::<usize>() - sent_before;
        assert!(sent < 300_000, "one player's second sent {sent} bytes");
        let dig = SculptCommand { kind: SculptKind::Brush, strength_mm: -100, ..step };
        assert_eq!(self.submit(2, &dig, SculptLimits::default()).err(), None);
    }

    /// Carries most of what is on the wire, in any order. Some is held up until after the server's next restart.
    pub fn deliver(&mut self) {
        let mut wire = std::mem::take(&mut *self.wire.lock());
        self.dice.shuffle(&mut wire);
        for record in wire {
            match self.dice.u8(..10) {
                0 => {}
                1 => self.wire.lock().push(record),
                _ => self.replayer.receive(&record).unwrap(),
            }
        }
        self.replayer.apply(u64::MAX).unwrap();
    }

    /// Lets one hash record through, and then does what the client's state asks until it is caught up.
    pub fn settle(&mut self) {
        let authority = self.authority.as_mut().unwrap();
        let (seq, log) = (authority.record_hash().unwrap(), authority.log());
        let copy = |seq| log.with_record(seq, |record| record.map(<[u8]>::to_vec));
        self.replayer.receive(&copy(seq).unwrap()).unwrap();
        for _ in 0..4 {
            self.replayer.apply(u64::MAX).unwrap();
            let missing = self.replayer.progress().missing();
            let records: Option<Vec<_>> =
                missing.iter().flat_map(|gap| gap.first..=gap.last).map(copy).collect();
            match (self.replayer.state(), records) {
                (SculptReplayState::CaughtUp, _) => return,
                (SculptReplayState::NeedsRecords, Some(records)) => {
                    records.iter().for_each(|record| self.replayer.receive(record).unwrap());
                }
                _ => {
                    let (checkpoint, piece) = (log.checkpoint().unwrap(), &mut [0; 1200]);
                    for index in 0..checkpoint.piece_count(piece.len()).unwrap() {
                        let length = checkpoint.copy_piece(index, piece).unwrap();
                        self.replayer.receive_piece(&piece[..length]).unwrap();
                    }
                }
            }
        }
        panic!("the client is stuck as {:?}", self.replayer.state());
    }
}

//! Everything that a replayer needs to start from: a save, its run, the limits in force, and the masks in play.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::limits_table::LimitsTable;
use super::record::check_version;
use super::run::{Origin, Run, RunId};
use crate::command::{MaskRegistry, SCULPT_COMMAND_VERSION, SculptLimits};
use crate::io::save::{CHECKPOINT, CheckpointParts};
use crate::query::Snapshot;
use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, ensure};
use crate::support::fs::write_file;

/// What a checkpoint holds beside its save.
pub(crate) struct LogState {
    pub run: Run,
    pub limits: LimitsTable,
    pub masks: Vec<u64>,
}

/// A server's state at one position of its log, for late join and for recovery. Any thread.
pub struct Checkpoint {
    snapshot: Arc<Snapshot>,
    seq: u64,
    log: LogState,
    bytes: OnceLock<Vec<u8>>,
}

impl Checkpoint {
    pub(crate) fn new(snapshot: Arc<Snapshot>, seq: u64, log: LogState) -> Self {
        Self { snapshot, seq, log, bytes: OnceLock::new() }
    }

    /// The position of the newest record that it includes.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    pub(crate) fn run(&self) -> RunId {
        self.log.run.id
    }

    /// The whole checkpoint. The first call compresses the edited ground.
    pub fn bytes(&self) -> &[u8] {
        self.bytes
            .get_or_init(|| CheckpointParts::join(&self.log.to_bytes(), &self.snapshot.save_at(self.seq)))
    }

    /// Replaces the file at `path`. Whatever happens, the old checkpoint or the new one is there.
    pub fn save_to(&self, path: &Path) -> Result<()> {
        write_file(path, &[self.bytes()])
    }
}

impl LogState {
    fn to_bytes(&self) -> Vec<u8> {
        let mut out = vec![SCULPT_COMMAND_VERSION];
        write(&mut out, [self.limits.slots.len() as u32, self.masks.len() as u32]);
        self.limits.slots.iter().for_each(|limits| limits.write(&mut out));
        self.masks.iter().for_each(|&mask| write(&mut out, mask));
        write(&mut out, self.run.id.0);
        self.run.origin.write(&mut out);
        out
    }

    /// The state and the save in a checkpoint.
    ///
    /// With `live_masks` it is a running server's, and this machine must be able to follow its records. A stored one
    /// is never refused for that: the ground in it needs no brush, and each later record says what it needs.
    pub fn open<'a>(bytes: &'a [u8], live_masks: Option<&MaskRegistry>) -> Result<(Self, &'a [u8])> {
        let CheckpointParts { format, log, save } = CheckpointParts::split(bytes)?;
        let mut reader = Reader::new(log);
        let (version, [limit_count, mask_count]): (u8, [u32; 2]) = (reader.read()?, reader.read()?);
        ensure!(
            limit_count as usize <= LimitsTable::MAX_SLOTS,
            Corrupt,
            "the {} has {limit_count} sets of limits",
            CHECKPOINT.name
        );
        let slots =
            (0..limit_count).map(|_| SculptLimits::read(&mut reader, format == 1)).collect::<Result<_>>()?;
        let masks = reader.read_many(mask_count as usize)?;
        let (run, masks) = match format {
            // It listed every mask that was registered, used or not.
            1 => (Run::default(), Vec::new()),
            _ => (Run { id: RunId(reader.read()?), origin: Origin::read(&mut reader)? }, masks),
        };
        reader.finish()?;
        if let Some(registry) = live_masks {
            check_version(version)?;
            let missing: Vec<_> = masks.iter().filter(|&&id| !registry.contains(id)).take(32).collect();
            ensure!(
                missing.is_empty(),
                MissingMask,
                "the server uses brush masks that this machine lacks: {missing:016x?}"
            );
        }
        Ok((Self { run, limits: LimitsTable { slots }, masks }, save))
    }
}

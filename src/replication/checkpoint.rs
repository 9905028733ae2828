//! Everything that a replayer needs to start from: a save, the limits in force, and the ids of the masks.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::record::{LimitsTable, check_version};
use crate::command::{MaskRegistry, SCULPT_COMMAND_VERSION};
use crate::error::{Result, ensure};
use crate::file::Replacement;
use crate::format::Format;
use crate::reader::write;
use crate::snapshot::Snapshot;

const CHECKPOINT: Format = Format { magic: *b"ORRYJOIN", version: 1, name: "checkpoint" };

/// A server's state at one position of its log, for late join and for recovery. Any thread.
pub struct Checkpoint {
    snapshot: Arc<Snapshot>,
    seq: u64,
    limits: LimitsTable,
    masks: Vec<u64>,
    bytes: OnceLock<Vec<u8>>,
}

impl Checkpoint {
    pub(super) fn new(snapshot: Arc<Snapshot>, seq: u64, limits: LimitsTable, masks: Vec<u64>) -> Self {
        Self { snapshot, seq, limits, masks, bytes: OnceLock::new() }
    }

    /// The position of the newest record that it includes.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// The whole checkpoint. The first call compresses the edited ground.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.get_or_init(|| {
            let mut out = CHECKPOINT.start();
            write(&mut out, SCULPT_COMMAND_VERSION);
            write(&mut out, [self.limits.slots.len() as u32, self.masks.len() as u32]);
            out.extend_from_slice(bytemuck::cast_slice(&self.limits.slots));
            out.extend_from_slice(bytemuck::cast_slice(&self.masks));
            out.extend(self.snapshot.save_at(self.seq));
            CHECKPOINT.seal(out)
        })
    }

    /// Replaces the file at `path`. Whatever happens, the old checkpoint or the new one is there.
    pub fn save_to(&self, path: &Path) -> Result<()> {
        Replacement::write_whole(path, self.bytes())
    }
}

/// The limits and the save in a checkpoint, if a machine with these masks can follow its log.
pub(super) fn open<'a>(bytes: &'a [u8], masks: &MaskRegistry) -> Result<(LimitsTable, &'a [u8])> {
    let mut reader = CHECKPOINT.open(bytes)?;
    check_version(reader.read()?)?;
    let [limits, mask_count]: [u32; 2] = reader.read()?;
    ensure!(
        limits as usize <= LimitsTable::MOST_SLOTS,
        Corrupt,
        "the checkpoint has {limits} sets of limits"
    );
    let limits = LimitsTable { slots: reader.read_many(limits as usize)? };
    let mut missing: Vec<u64> = reader.read_many(mask_count as usize)?;
    missing.retain(|&id| !masks.contains(id));
    ensure!(
        missing.is_empty(),
        MissingMask,
        "the server has brush masks that this machine lacks: {:016x?}",
        &missing[..missing.len().min(32)]
    );
    Ok((limits, reader.rest()))
}

//! A run is the life of one authority. A position in the log means something only within its run.

use std::time::SystemTime;

use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, error};

/// Names a run. It is random, since a server that restarts may remember nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RunId(pub u32);

impl RunId {
    /// Format 1 named no runs, so all that it stored counts as this one.
    pub const UNNAMED: Self = Self(0);
}

/// Where a run began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// The run whose log it carries on, if it was resumed.
    pub parent: Option<RunId>,
    pub first_seq: u64,
    /// The state hash before its first record.
    pub start_hash: u64,
    /// Nanoseconds since 1970. Read only to order two runs that nothing else connects.
    pub start_time: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    pub id: RunId,
    pub origin: Origin,
}

impl Run {
    pub fn start(parent: Option<RunId>, first_seq: u64, start_hash: u64) -> Result<Self> {
        let id = getrandom::u32().map_err(|cause| error!(Io, "cannot get a random number: {cause}"))?;
        let start_time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as u64);
        Ok(Self { id: RunId(id.max(1)), origin: Origin { parent, first_seq, start_hash, start_time } })
    }
}

impl Origin {
    pub const BYTES: usize = 29;

    pub fn write(&self, out: &mut Vec<u8>) {
        write(out, u8::from(self.parent.is_some()));
        write(out, self.parent.unwrap_or_default().0);
        write(out, [self.first_seq, self.start_hash, self.start_time]);
    }

    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (has_parent, parent): (u8, u32) = (reader.read()?, reader.read()?);
        let [first_seq, start_hash, start_time] = reader.read()?;
        Ok(Self { parent: (has_parent != 0).then_some(RunId(parent)), first_seq, start_hash, start_time })
    }
}

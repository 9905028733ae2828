//! A checkpoint as a container: the state of a server's log, which a load skips, and then a whole save.

use crate::command::SculptLimits;
use crate::support::byte_io::write;
use crate::support::container::Format;
use crate::support::error::Result;

pub(crate) const CHECKPOINT: Format = Format { magic: *b"ORRYJOIN", version: 2, name: "checkpoint" };

pub(crate) struct CheckpointParts<'a> {
    pub format: u32,
    pub log: &'a [u8],
    pub save: &'a [u8],
}

impl<'a> CheckpointParts<'a> {
    pub fn join(log: &[u8], save: &[u8]) -> Vec<u8> {
        let mut out = CHECKPOINT.start();
        out.reserve_exact(log.len() + save.len() + 2 * size_of::<u64>());
        write(&mut out, log.len() as u64);
        out.extend_from_slice(log);
        out.extend_from_slice(save);
        CHECKPOINT.seal(out)
    }

    pub fn split(bytes: &'a [u8]) -> Result<Self> {
        let (format, mut reader) = (CHECKPOINT.version_of(bytes)?, CHECKPOINT.open(bytes)?);
        let log_bytes = match format {
            // It gave no length, only the counts of its limits and masks.
            1 => {
                let [_, counts @ ..]: [u8; 9] = reader.clone().read()?;
                let [limits, masks] = bytemuck::cast::<_, [u32; 2]>(counts).map(|count| count as usize);
                9 + limits * SculptLimits::FORMAT_1_BYTES + masks * size_of::<u64>()
            }
            _ => reader.read::<u64>()? as usize,
        };
        Ok(Self { format, log: reader.take(log_bytes)?, save: reader.rest() })
    }
}

/// The save in a checkpoint. Anything else is taken for a save itself.
pub(crate) fn save_in(bytes: &[u8]) -> Result<&[u8]> {
    if bytes.starts_with(&CHECKPOINT.magic) { Ok(CheckpointParts::split(bytes)?.save) } else { Ok(bytes) }
}

//! The bytes of the server's log. `docs/formats.md` has the layout.

use std::ops::Range;
use std::sync::Arc;

use twox_hash::XxHash3_64;

use super::run::{Origin, RunId};
use crate::command::{SCULPT_COMMAND_VERSION, SculptCommand, SculptKind, SculptLimits, decode};
use crate::feature::{PlacedFeature, StackEdit};
use crate::grid::TerrainGrid;
use crate::ground::Materials;
use crate::journal::ChangeCause;
use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, ensure, error};
use crate::world::TilePatch;

/// The most that a record adds to its payload: the position and flags before it, and the run's origin after it.
pub(crate) const MAX_HEADER_BYTES: usize = 8 + Origin::BYTES;
/// Where a payload names its run. A command has its stroke there, which no replayer needs.
const RUN_IN_PAYLOAD: Range<usize> = 2..6;
/// The version, the kind, the run, and whether the part is first or last.
pub(crate) const PART_PREFIX_BYTES: usize = 7;
/// Every replayer takes a payload this long, however small its buffer.
pub(crate) const SAFE_PAYLOAD_BYTES: usize = 16 << 20;
const SEQ_BITS: u32 = 48;
pub(crate) const MAX_SEQ: u64 = (1 << SEQ_BITS) - 1;

// Flags above the slot. Format 1 had none.
const HAS_RUN: u16 = 1 << 15;
const HAS_ORIGIN: u16 = 1 << 14;
const MOVED_NOTHING: u16 = 1 << 13;

/// What a record says about its payload.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RecordHeader {
    pub run: RunId,
    /// Format 1 left no room for the run in a patch.
    pub is_format_1: bool,
    pub seq: u64,
    /// The slot of the limits that it was applied under.
    pub slot: u16,
    /// A step that changed nothing, so that a client need not read any ground for it.
    pub moved_nothing: bool,
    /// On a run's first record and on its hash records.
    pub origin: Option<Origin>,
}

impl RecordHeader {
    /// Makes `out` the record whose payload is `prefix` and then `rest`.
    #[inline]
    pub fn wrap(&self, prefix: &[u8], rest: &[u8], out: &mut Vec<u8>) {
        let flag = |is_set: bool, flag: u16| if is_set { flag } else { 0 };
        let flags =
            HAS_RUN | flag(self.origin.is_some(), HAS_ORIGIN) | flag(self.moved_nothing, MOVED_NOTHING);
        out.clear();
        write(out, self.seq | u64::from(self.slot | flags) << SEQ_BITS);
        let payload = out.len();
        out.extend_from_slice(prefix);
        out.extend_from_slice(rest);
        out[payload..][RUN_IN_PAYLOAD].copy_from_slice(&self.run.0.to_le_bytes());
        if let Some(origin) = &self.origin {
            origin.write(out);
        }
    }

    /// A record's header and its payload.
    #[inline]
    pub fn split(record: &[u8]) -> Result<(Self, &[u8])> {
        Self::read(record).ok_or_else(|| error!(Corrupt, "a record is cut short"))
    }

    #[inline]
    fn read(record: &[u8]) -> Option<(Self, &[u8])> {
        let (&word, mut payload) = record.split_first_chunk()?;
        let word = u64::from_le_bytes(word);
        let flags = (word >> SEQ_BITS) as u16;
        let mut header = Self {
            seq: word & MAX_SEQ,
            slot: flags & (MOVED_NOTHING - 1),
            moved_nothing: flags & MOVED_NOTHING != 0,
            is_format_1: flags & HAS_RUN == 0,
            ..Self::default()
        };
        if flags & HAS_ORIGIN != 0 {
            let origin;
            (payload, origin) = payload.split_last_chunk::<{ Origin::BYTES }>()?;
            header.origin = Some(Origin::read(&mut Reader::new(origin)).ok()?);
        }
        if !header.is_format_1 {
            header.run = RunId(bytemuck::pod_read_unaligned(payload.get(RUN_IN_PAYLOAD)?));
        }
        Some((header, payload))
    }

    /// What follows the version, the kind and the run in a patch.
    fn patch_body<'a>(&self, payload: &'a [u8]) -> Option<&'a [u8]> {
        payload.get(if self.is_format_1 { RUN_IN_PAYLOAD.start } else { RUN_IN_PAYLOAD.end }..)
    }

    pub fn begins_run(&self) -> bool {
        self.origin.is_some_and(|origin| origin.first_seq == self.seq)
    }
}

/// A record's position in its log.
pub fn record_seq(record: &[u8]) -> Result<u64> {
    RecordHeader::split(record).map(|(header, _)| header.seq)
}

/// The check that a piece or a record file keeps on its bytes.
pub(crate) fn check_of(bytes: &[u8]) -> u32 {
    XxHash3_64::oneshot(bytes) as u32
}

/// The start of a payload that is not a command.
pub(crate) fn patch(kind: SculptKind) -> Vec<u8> {
    vec![SCULPT_COMMAND_VERSION, kind.0, 0, 0, 0, 0]
}

/// `baked` is the tile patch of an edit that changes the sculpted ground too.
pub(crate) fn feature_patch(edit: &StackEdit, cause: ChangeCause, baked: Option<&[u8]>) -> Vec<u8> {
    let mut out = patch(if baked.is_some() { SculptKind::BakePatch } else { SculptKind::FeaturePatch });
    if let Some(baked) = baked {
        write(&mut out, baked.len() as u64);
        out.extend_from_slice(baked);
    }
    write(&mut out, cause);
    for delta in &edit.deltas {
        write(&mut out, delta.id);
        write(&mut out, u8::from(delta.after.is_some()));
        delta.after.iter().for_each(|feature| feature.pack(&mut out));
    }
    out
}

pub(crate) enum Payload<'a> {
    Command(SculptCommand),
    Tiles(TilePatch<'a>),
    /// Each feature as it is to be, or `None` to remove it; and what is baked.
    Features(ChangeCause, Vec<(u64, Option<Arc<PlacedFeature>>)>, Option<TilePatch<'a>>),
    Limits(SculptLimits),
    Materials(Materials),
    Hash(u64),
}

/// One record's share of a payload that is too long for one.
pub(crate) struct Part<'a> {
    pub bytes: &'a [u8],
    pub is_first: bool,
    pub is_last: bool,
}

impl<'a> Part<'a> {
    /// `None` for a whole payload.
    #[inline]
    pub fn of(header: &RecordHeader, payload: &'a [u8]) -> Option<Self> {
        payload.get(1).filter(|&&kind| SculptKind(kind) == SculptKind::PatchPart)?;
        let (place, bytes) = header.patch_body(payload)?.split_first()?;
        Some(Self { bytes, is_first: place & 1 != 0, is_last: place & 2 != 0 })
    }

    pub fn prefix(&self) -> [u8; PART_PREFIX_BYTES] {
        let place = u8::from(self.is_first) | u8::from(self.is_last) << 1;
        [SCULPT_COMMAND_VERSION, SculptKind::PatchPart.0, 0, 0, 0, 0, place]
    }
}

impl<'a> Payload<'a> {
    #[inline]
    pub fn parse(header: &RecordHeader, payload: &'a [u8], grid: &TerrainGrid) -> Result<Self> {
        let mut reader = Reader::new(payload);
        let (version, kind): (u8, SculptKind) = (reader.read()?, reader.read()?);
        check_version(version)?;
        let mut reader = Reader::new(header.patch_body(payload).unwrap_or_default());
        let parsed = match kind {
            SculptKind::TilePatch => return TilePatch::parse(reader, grid).map(Self::Tiles),
            SculptKind::FeaturePatch => Self::parse_features(&mut reader, None)?,
            SculptKind::BakePatch => {
                let length = reader.read::<u64>()? as usize;
                let baked = TilePatch::parse(Reader::new(reader.take(length)?), grid)?;
                Self::parse_features(&mut reader, Some(baked))?
            }
            SculptKind::LimitsPatch => Self::Limits(SculptLimits::read(&mut reader, header.is_format_1)?),
            SculptKind::MaterialsPatch => Self::Materials(Materials::read(&mut reader)?),
            SculptKind::HashCheck => Self::Hash(reader.read()?),
            _ => {
                return decode(payload)
                    .map(Self::Command)
                    .map_err(|refusal| error!(Corrupt, "its command is {refusal:?}"));
            }
        };
        reader.finish().map(|()| parsed)
    }

    fn parse_features(reader: &mut Reader<'_>, baked: Option<TilePatch<'a>>) -> Result<Self> {
        let (cause, mut features) = (reader.read()?, Vec::new());
        while !reader.is_empty() {
            let (id, is_there): (u64, u8) = (reader.read()?, reader.read()?);
            let feature = (is_there != 0).then(|| PlacedFeature::unpack(reader)).transpose()?;
            ensure!(
                feature.as_ref().is_none_or(|placed| placed.feature().id == id),
                Corrupt,
                "a feature has two ids"
            );
            features.try_reserve(1)?;
            features.push((id, feature.map(Arc::new)));
        }
        Ok(Self::Features(cause, features, baked))
    }
}

pub(crate) fn check_version(version: u8) -> Result<()> {
    ensure!(
        (1..=SCULPT_COMMAND_VERSION).contains(&version),
        Unsupported,
        "the server's records are version {version}, and this library's are version {SCULPT_COMMAND_VERSION}"
    );
    Ok(())
}

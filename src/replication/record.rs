//! The bytes of the server's log. `docs/formats.md` has the layout.

use std::sync::Arc;

use twox_hash::XxHash3_64;

use crate::command::{SCULPT_COMMAND_VERSION, SculptCommand, SculptKind, SculptLimits, decode};
use crate::error::{Result, ensure, error};
use crate::feature::PlacedFeature;
use crate::grid::TerrainGrid;
use crate::journal::ChangeCause;
use crate::memory::claim;
use crate::reader::{Reader, write};
use crate::stack::FeatureEdit;
use crate::world::TilePatch;

pub(super) const HEADER_BYTES: usize = 8;
/// The version, the kind, and whether the part is first or last.
pub(super) const PART_PREFIX_BYTES: usize = 3;
const SEQ_BITS: u32 = 48;
pub(super) const MAX_SEQ: u64 = (1 << SEQ_BITS) - 1;

/// A record's position in the log, and the slot of the limits that it was applied under.
pub(super) fn header(seq: u64, slot: u16) -> [u8; HEADER_BYTES] {
    (seq | u64::from(slot) << SEQ_BITS).to_le_bytes()
}

/// The position, the slot and the payload.
pub(super) fn split(record: &[u8]) -> Result<(u64, u16, &[u8])> {
    let (header, payload) =
        record.split_first_chunk().ok_or_else(|| error!(Corrupt, "a record is cut short"))?;
    let header = u64::from_le_bytes(*header);
    Ok((header & MAX_SEQ, (header >> SEQ_BITS) as u16, payload))
}

/// A record's position in its log.
pub fn record_seq(record: &[u8]) -> Result<u64> {
    split(record).map(|(seq, ..)| seq)
}

/// The check that a piece or a record file keeps on its bytes.
pub(super) fn check_of(bytes: &[u8]) -> u32 {
    XxHash3_64::oneshot(bytes) as u32
}

/// The start of a payload that is not a command.
pub(super) fn patch(kind: SculptKind) -> Vec<u8> {
    vec![SCULPT_COMMAND_VERSION, kind.0]
}

pub(super) fn feature_patch(edit: &FeatureEdit, cause: ChangeCause) -> Vec<u8> {
    let mut out = patch(SculptKind::FeaturePatch);
    write(&mut out, cause);
    for swap in &edit.swaps {
        write(&mut out, swap.id);
        write(&mut out, u8::from(swap.after.is_some()));
        swap.after.iter().for_each(|feature| feature.pack(&mut out));
    }
    out
}

pub(super) enum Payload<'a> {
    Command(SculptCommand),
    Tiles(TilePatch<'a>),
    /// Each feature as it is to be, or `None` to remove it.
    Features(ChangeCause, Vec<(u64, Option<Arc<PlacedFeature>>)>),
    Limits(SculptLimits),
    Hash(u64),
}

/// One record's share of a payload that is too long for one.
pub(super) struct Part<'a> {
    pub bytes: &'a [u8],
    pub is_first: bool,
    pub is_last: bool,
}

impl<'a> Part<'a> {
    /// `None` for a whole payload.
    #[inline]
    pub fn of(payload: &'a [u8]) -> Option<Self> {
        let (&[_, kind, place], bytes) = payload.split_first_chunk()?;
        (SculptKind(kind) == SculptKind::PatchPart).then_some(Self {
            bytes,
            is_first: place & 1 != 0,
            is_last: place & 2 != 0,
        })
    }

    pub fn prefix(&self) -> [u8; PART_PREFIX_BYTES] {
        [
            SCULPT_COMMAND_VERSION,
            SculptKind::PatchPart.0,
            u8::from(self.is_first) | u8::from(self.is_last) << 1,
        ]
    }
}

impl<'a> Payload<'a> {
    #[inline]
    pub fn parse(payload: &'a [u8], grid: &TerrainGrid) -> Result<Self> {
        let mut reader = Reader::new(payload);
        let (version, kind): (u8, SculptKind) = (reader.read()?, reader.read()?);
        check_version(version)?;
        let parsed = match kind {
            SculptKind::TilePatch => return TilePatch::parse(reader, grid).map(Self::Tiles),
            SculptKind::FeaturePatch => Self::parse_features(&mut reader)?,
            SculptKind::LimitsPatch => Self::Limits(reader.read()?),
            SculptKind::HashCheck => Self::Hash(reader.read()?),
            _ => {
                return decode(payload)
                    .map(Self::Command)
                    .map_err(|refusal| error!(Corrupt, "its command is {refusal:?}"));
            }
        };
        reader.finish().map(|()| parsed)
    }

    fn parse_features(reader: &mut Reader<'_>) -> Result<Self> {
        let (cause, mut features) = (reader.read()?, Vec::new());
        while !reader.is_empty() {
            let (id, is_there): (u64, u8) = (reader.read()?, reader.read()?);
            let feature = (is_there != 0).then(|| PlacedFeature::unpack(reader)).transpose()?;
            ensure!(
                feature.as_ref().is_none_or(|placed| placed.feature().id == id),
                Corrupt,
                "a feature has two ids"
            );
            // Its place here, and in the edit that is made of these.
            claim(size_of::<[u64; 16]>())?;
            features.try_reserve(1)?;
            features.push((id, feature.map(Arc::new)));
        }
        Ok(Self::Features(cause, features))
    }
}

pub(super) fn check_version(version: u8) -> Result<()> {
    ensure!(
        version == SCULPT_COMMAND_VERSION,
        Unsupported,
        "the server's records are version {version}, and this library's are version {SCULPT_COMMAND_VERSION}"
    );
    Ok(())
}

/// The limits that records name by slot, so that players under different limits cost no extra bytes. Slot 0 is no limits.
#[derive(Clone, Default)]
pub(super) struct LimitsTable {
    pub slots: Vec<SculptLimits>,
}

impl LimitsTable {
    pub const MOST_SLOTS: usize = 1024;

    pub fn get(&self, slot: u16) -> Result<Option<&SculptLimits>> {
        let Some(index) = usize::from(slot).checked_sub(1) else { return Ok(None) };
        self.slots.get(index).map(Some).ok_or_else(|| error!(Corrupt, "it names limits that were never sent"))
    }

    #[inline]
    pub fn slot_of(&self, limits: &SculptLimits) -> Option<u16> {
        self.slots.iter().position(|held| held == limits).map(|index| index as u16 + 1)
    }

    /// A slot for new limits. Once the table is full, any old one will do: its limits are sent again when next used.
    pub fn free_slot(&self, seq: u64) -> u16 {
        1 + if self.slots.len() < Self::MOST_SLOTS {
            self.slots.len()
        } else {
            seq as usize % Self::MOST_SLOTS
        } as u16
    }

    pub fn set(&mut self, slot: u16, limits: SculptLimits) -> Result<()> {
        let index = usize::from(slot).wrapping_sub(1);
        ensure!(
            index <= self.slots.len() && index < Self::MOST_SLOTS,
            Corrupt,
            "it sets limits in slot {slot}"
        );
        self.slots.resize(self.slots.len().max(index + 1), limits);
        self.slots[index] = limits;
        Ok(())
    }
}

//! The limits that records name by slot, so that players under different limits cost no extra bytes.

use crate::command::SculptLimits;
use crate::support::error::{Result, ensure, error};

/// Slot 0 is no limits. Each run starts with an empty table.
#[derive(Clone, Default)]
pub(crate) struct LimitsTable {
    pub slots: Vec<SculptLimits>,
}

impl LimitsTable {
    pub const MAX_SLOTS: usize = 1024;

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
        1 + if self.slots.len() < Self::MAX_SLOTS { self.slots.len() } else { seq as usize % Self::MAX_SLOTS }
            as u16
    }

    pub fn set(&mut self, slot: u16, limits: SculptLimits) -> Result<()> {
        let index = usize::from(slot).wrapping_sub(1);
        ensure!(
            index <= self.slots.len() && index < Self::MAX_SLOTS,
            Corrupt,
            "it sets limits in slot {slot}"
        );
        self.slots.resize(self.slots.len().max(index + 1), limits);
        self.slots[index] = limits;
        Ok(())
    }
}

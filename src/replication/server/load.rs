//! The earth that a player carries.

use super::rules::SculptRules;
use crate::command::{SculptCommand, SculptRefusal, Verdict, post_volume_mm3, require};
use crate::grid::{HOLE_CLASS, TerrainGrid};
use crate::sculpt::soil::Ledger;
use crate::support::error::{Result, ensure};

/// Sixteen of these still fit in a sum.
const MAX_MM3: i64 = 1 << 58;

/// What one player carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct EarthLoad {
    /// Cubic millimetres of each material. A litre is a million.
    pub by_material_mm3: [i64; 16],
}

impl EarthLoad {
    pub(super) fn validate(&self) -> Result<()> {
        for (material, &volume) in self.by_material_mm3.iter().enumerate() {
            let max = if material == usize::from(HOLE_CLASS) { 0 } else { MAX_MM3 };
            ensure!(
                (0..=max).contains(&volume),
                OutOfRange,
                "the load has {volume} of material {material}, and may have from 0 to {max}"
            );
        }
        Ok(())
    }

    pub(super) fn room_mm3(&self, rules: &SculptRules) -> i64 {
        rules.max_load_cm3.saturating_mul(1000).min(MAX_MM3 as u64) as i64
            - self.by_material_mm3.iter().sum::<i64>()
    }

    /// `command` with the material that there is most of, if it names none.
    pub(super) fn choosing_material(&self, command: SculptCommand) -> SculptCommand {
        let most = (0..HOLE_CLASS).rev().max_by_key(|&material| self.by_material_mm3[usize::from(material)]);
        SculptCommand { material: command.material_or(most.unwrap_or(0)), ..command }
    }

    pub(super) fn after(&self, ledger: &Ledger, rules: &SculptRules, grid: &TerrainGrid) -> Verdict<Self> {
        let mut after = *self;
        for entry in &ledger.entries {
            let held = &mut after.by_material_mm3[usize::from(entry.material)];
            *held = held.saturating_add((entry.dug - entry.laid).saturating_mul(post_volume_mm3(grid)));
            require(*held >= 0, SculptRefusal::LoadEmpty)?;
            require(*held <= MAX_MM3, SculptRefusal::LoadFull)?;
        }
        // A load that is over its limit, after a change of tool, may still shrink.
        require(after.room_mm3(rules) >= self.room_mm3(rules).min(0), SculptRefusal::LoadFull).map(|()| after)
    }
}

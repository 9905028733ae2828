//! How samples map to heights.

use crate::support::abi_types::byte_enum;
use crate::support::error::{Result, ensure};

/// Unreal's landscape: this sample is at the actor's Z, and this many samples rise one centimetre at Z scale 1.
pub(super) const UNREAL_MIDDLE: f64 = 32768.0;
pub(super) const UNREAL_SAMPLES_PER_UNIT: f64 = 128.0;

byte_enum! {
    /// Which sample `HighMetres` is the height of.
    pub enum HeightmapScaleKind {
        /// No scale is given: an import takes the scale that the file implies, and an export fits one to the ground.
        Automatic = 0,
        /// White: the greatest value of an integer sample, or 1.0 of a float.
        Range = 1,
        /// Sample 1, for files that count metres, feet or another unit.
        PerUnit = 2,
    }
}

/// The linear mapping from a file's samples to heights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct HeightmapScale {
    /// The height of sample 0.
    pub low_metres: f64,
    /// The height of the sample that `Kind` names.
    pub high_metres: f64,
    /// Which sample that is.
    pub kind: HeightmapScaleKind,
    /// Unused.
    pub padding: [u8; 7],
}

impl HeightmapScale {
    /// Black is at `low_metres` and white at `high_metres`.
    pub fn range(low_metres: f64, high_metres: f64) -> Self {
        Self { low_metres, high_metres, kind: HeightmapScaleKind::Range, padding: [0; 7] }
    }

    /// Samples count units of `unit_metres` up from `zero_metres`.
    pub fn units(unit_metres: f64, zero_metres: f64) -> Self {
        Self { kind: HeightmapScaleKind::PerUnit, ..Self::range(zero_metres, zero_metres + unit_metres) }
    }

    /// An Unreal landscape's Z scale, and its Z location in centimetres.
    pub fn unreal(z_scale: f64, location_z_cm: f64) -> Self {
        let metres =
            |sample| ((sample - UNREAL_MIDDLE) / UNREAL_SAMPLES_PER_UNIT * z_scale + location_z_cm) / 100.0;
        Self::range(metres(0.0), metres(f64::from(u16::MAX)))
    }

    /// A Unity terrain's height, and its Y position.
    pub fn unity(terrain_height_metres: f64, position_y_metres: f64) -> Self {
        Self::range(position_y_metres, position_y_metres + terrain_height_metres)
    }

    pub(super) fn is_automatic(&self) -> bool {
        self.kind == HeightmapScaleKind::Automatic
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Self { low_metres: low, high_metres: high, kind, .. } = *self;
        ensure!(kind.is_known(), InvalidArgument, "the scale's Kind is the unknown {kind:?}");
        if self.is_automatic() {
            let unset = low == 0.0 && high == 0.0;
            ensure!(unset, InvalidArgument, "the scale has heights, so its Kind must be Range or PerUnit");
        } else {
            let usable = ((high - low) * 1000.0).is_normal() && (low * 1000.0).is_finite();
            ensure!(
                usable,
                InvalidArgument,
                "a scale needs two different finite heights, not {low} and {high}"
            );
        }
        Ok(())
    }

    /// The line for samples whose greatest value is `white`.
    pub(super) fn line(&self, white: f64) -> ScaleLine {
        let samples = if self.kind == HeightmapScaleKind::Range { white } else { 1.0 };
        let zero_mm = self.low_metres * 1000.0;
        ScaleLine { zero_mm, step_mm: (self.high_metres * 1000.0 - zero_mm) / samples }
    }
}

/// A scale applied to one type of sample.
#[derive(Clone, Copy, Debug)]
pub(super) struct ScaleLine {
    pub zero_mm: f64,
    pub step_mm: f64,
}

impl ScaleLine {
    #[inline(always)]
    pub fn height_mm(self, sample: f64) -> f64 {
        sample * self.step_mm + self.zero_mm
    }

    #[inline(always)]
    pub fn sample(self, height_mm: f64) -> f64 {
        (height_mm - self.zero_mm) / self.step_mm
    }
}

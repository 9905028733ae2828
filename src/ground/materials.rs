//! What each class of ground is like to dig.

use smart_default::SmartDefault;

use crate::grid::{HOLE_CLASS, QUARTER_TURN, cos_sin};
use crate::support::byte_io::{Reader, write};
use crate::support::error::{Result, ensure, error};
use crate::tile::digest_of;

/// The `Hardness` of ground that no tool can dig.
pub const UNDIGGABLE: u8 = 255;
/// The repose of ordinary loose earth: 35 degrees, in the units of `Angle`.
pub const DEFAULT_REPOSE: u16 = 6372;

/// Every class but the hole has a material, with the class's own number.
const COUNT: usize = HOLE_CLASS as usize;

/// What one class of ground is like to dig.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Eq)]
#[repr(C)]
pub struct GroundMaterial {
    /// How far below the authored ground the bedrock lies. The default is no bedrock.
    #[default(u32::MAX)]
    pub depth_mm: u32,
    /// The steepest slope at which it rests when loose, in the units of `Angle`. From 1 to 89 degrees.
    #[default(DEFAULT_REPOSE)]
    pub repose: u16,
    /// The part of a cut that undisturbed ground resists, in 255ths. Loose earth resists nothing.
    pub hardness: u8,
    /// Unused.
    pub padding: u8,
}

/// A world's table of materials.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Materials([GroundMaterial; COUNT]);

impl Materials {
    /// The classes from 0 take `given`, and the rest the default.
    pub fn new(given: &[GroundMaterial]) -> Result<Self> {
        let count = given.len();
        ensure!(
            count <= COUNT + 1,
            OutOfRange,
            "there are {count} materials, but only {} classes",
            COUNT + 1
        );
        let (mut table, degree) = (Self::default(), QUARTER_TURN / 90);
        for (class, (slot, material)) in table.0.iter_mut().zip(given).enumerate() {
            ensure!(
                (degree..=QUARTER_TURN - degree).contains(&material.repose),
                OutOfRange,
                "the Repose of class {class} is {}, and must be from 1 to 89 degrees: see AngleFromDegrees",
                material.repose
            );
            *slot = GroundMaterial { padding: 0, ..*material };
        }
        Ok(table)
    }

    /// The default for a hole, and for a class that does not exist.
    #[inline]
    pub fn of(&self, class: u8) -> GroundMaterial {
        self.0.get(usize::from(class)).copied().unwrap_or_default()
    }

    pub(crate) fn has_bedrock(&self) -> bool {
        self.0.iter().any(|material| material.depth_mm != u32::MAX)
    }

    /// How many millimetres a material may fall over one cell and stay at rest.
    pub(crate) fn drop_mm(&self, material: u8, spacing_mm: u32) -> f32 {
        let (cos, sin) = cos_sin(self.of(material).repose);
        (sin / cos * f64::from(spacing_mm)).min(1e6) as f32
    }

    pub(crate) fn digest(&self) -> u64 {
        digest_of(&self.stored())
    }

    fn stored(&self) -> [u64; COUNT] {
        self.0.map(|each| {
            u64::from(each.depth_mm) | u64::from(each.repose) << 32 | u64::from(each.hardness) << 48
        })
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        write(out, self.stored());
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let material = |word: u64| GroundMaterial {
            depth_mm: word as u32,
            repose: (word >> 32) as u16,
            hardness: (word >> 48) as u8,
            padding: 0,
        };
        Self::new(&reader.read::<[u64; COUNT]>()?.map(material))
            .map_err(|failure| error!(Corrupt, "{failure}"))
    }
}

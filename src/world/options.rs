//! What a host can choose when it creates a world.

use fearless_simd::Level;
use smart_default::SmartDefault;

use crate::journal::DEFAULT_JOURNAL_CAPACITY;
use crate::support::abi_types::byte_enum;
use crate::support::error::{Result, error};

/// The memory that a world gives to undo history unless told otherwise.
pub const DEFAULT_HISTORY_BYTES: usize = 67_108_864;

byte_enum! {
    /// A set of SIMD instructions. Each gives the same ground, bit for bit.
    pub enum VectorLevel {
        /// The widest that the CPU has.
        Best = 0,
        /// No vector instructions.
        Scalar = 1,
        /// x86-64's baseline.
        Sse2 = 2,
        /// SSE 4.2.
        Sse4 = 3,
        /// AVX2.
        Avx2 = 4,
        /// AVX-512.
        Avx512 = 5,
        /// Arm's NEON.
        Neon = 6,
    }
}

/// Settings of one world. None of them changes what an accepted edit does to the ground.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct TerrainWorldOptions {
    /// The journal keeps at least this many of the newest entries, and at most about twice as many.
    #[default(DEFAULT_JOURNAL_CAPACITY)]
    pub journal_capacity: usize,
    /// The most memory that undo history takes; the oldest strokes are forgotten first. 0 turns undo off.
    #[default(DEFAULT_HISTORY_BYTES)]
    pub history_bytes: usize,
    /// Forces the SIMD instructions of this world's edits, loads, saves and streaming, for tests. Creation fails if the CPU lacks it.
    pub vector_level: VectorLevel,
    /// Unused.
    pub padding: [u8; 3],
    /// The most tiles that one save, checkpoint or patch may bring. A tile counts once if it is edited, and once for
    /// each segment of a feature that reaches it. With 0, the limit grows with the input's size: see `docs/limits.md`.
    pub max_incoming_tiles: u32,
}

impl VectorLevel {
    /// `None` leaves the choice to the CPU.
    pub(super) fn forced(self) -> Result<Option<Level>> {
        let lacking = || error!(Unsupported, "this CPU does not have the vector level {self:?}");
        (self != Self::Best).then(|| self.on_this_cpu().ok_or_else(lacking)).transpose()
    }

    pub(super) fn of(simd: Level) -> Self {
        let same = |known: Level| std::mem::discriminant(&known) == std::mem::discriminant(&simd);
        Self::ALL.iter().copied().find(|name| name.on_this_cpu().is_some_and(same)).unwrap_or(Self::Scalar)
    }

    fn on_this_cpu(self) -> Option<Level> {
        let best = Level::new();
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Sse2 => best.as_sse2().map(Level::Sse2),
            #[cfg(target_arch = "x86_64")]
            Self::Sse4 => best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => best.as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => best.as_avx512().map(Level::Avx512),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => best.as_neon().map(Level::Neon),
            Self::Scalar => best.is_fallback().then_some(best),
            _ => None,
        }
    }
}

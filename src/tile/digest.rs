//! Content hashes that are worked out when first asked for.

use std::sync::atomic::{AtomicU64, Ordering};

use twox_hash::XxHash3_64;

pub(crate) fn digest_of(values: &[impl bytemuck::NoUninit]) -> u64 {
    XxHash3_64::oneshot(bytemuck::cast_slice(values))
}

#[inline(always)]
pub(crate) fn salted_digest_of<const N: usize>(values: &[impl bytemuck::NoUninit; N], salt: usize) -> u64 {
    XxHash3_64::oneshot_with_seed(salt as u64, bytemuck::cast_slice(values))
}

/// A remembered hash. Threads that race to fill it write the same value, so it needs no lock.
#[derive(Debug, Default)]
pub(crate) struct CachedDigest(AtomicU64);

impl CachedDigest {
    const UNKNOWN: u64 = 0;

    pub const fn new() -> Self {
        Self(AtomicU64::new(Self::UNKNOWN))
    }

    #[inline]
    pub fn get_or(&self, compute: impl FnOnce() -> u64) -> u64 {
        match self.0.load(Ordering::Relaxed) {
            Self::UNKNOWN => self.fill(compute),
            known => known,
        }
    }

    #[cold]
    fn fill(&self, compute: impl FnOnce() -> u64) -> u64 {
        let digest = compute();
        self.0.store(digest, Ordering::Relaxed);
        digest
    }

    #[inline]
    pub fn forget(&mut self) {
        *self.0.get_mut() = Self::UNKNOWN;
    }
}

impl Clone for CachedDigest {
    fn clone(&self) -> Self {
        Self(AtomicU64::new(self.0.load(Ordering::Relaxed)))
    }
}

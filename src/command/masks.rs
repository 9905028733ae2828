//! Brush masks, and the registry that names them by content.

use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use crate::support::error::{Result, ensure};

/// The max width and height of a brush mask, in samples.
pub const MAX_MASK_SIDE: u32 = 4096;

/// A greyscale image that shapes a brush.
#[derive(Debug)]
pub struct Mask {
    width: u32,
    height: u32,
    /// Each sample with the next row's above it, so that one load fetches all four of a bilinear tap.
    /// Rows are one longer than `width`; the last row and column repeat.
    pairs: Vec<u32>,
}

impl Mask {
    /// Refuses a size that no mask may have, before its samples are read.
    pub(crate) fn sample_count(width: u32, height: u32) -> Result<usize> {
        ensure!(width != 0 && height != 0, InvalidArgument, "a mask of {width} x {height} has no samples");
        ensure!(
            width.max(height) <= MAX_MASK_SIDE,
            TooLarge,
            "a mask of {width} x {height} is past the limit of {MAX_MASK_SIDE} samples a side"
        );
        Ok(width as usize * height as usize)
    }

    fn new(samples: &[u16], width: u32, height: u32) -> Result<Self> {
        let mut pairs = Vec::new();
        pairs.try_reserve_exact(samples.len() + height as usize)?;
        let row = |y: u32| &samples[(y.min(height - 1) * width) as usize..][..width as usize];
        for y in 0..height {
            pairs.extend(
                row(y).iter().zip(row(y + 1)).map(|(&here, &next)| u32::from(here) | u32::from(next) << 16),
            );
            pairs.extend_from_within(pairs.len() - 1..);
        }
        Ok(Self { width, height, pairs })
    }

    /// Samples along X and along Y.
    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    pub(crate) fn pairs(&self) -> &[u32] {
        &self.pairs
    }
}

/// The masks that commands may name. Any thread may read it or add to it.
#[derive(Debug, Default)]
pub struct MaskRegistry {
    masks: RwLock<FxHashMap<u64, Arc<Mask>>>,
}

impl MaskRegistry {
    /// Adds a mask of row-major samples and returns its id, which depends on nothing but its content.
    pub fn register(&self, samples: &[u16], width: u32, height: u32) -> Result<u64> {
        let expected = Mask::sample_count(width, height)?;
        ensure!(
            samples.len() == expected,
            InvalidArgument,
            "a mask of {width} x {height} has {expected} samples, not {}",
            samples.len()
        );
        let size = u64::from(width) << 32 | u64::from(height);
        let id = XxHash3_64::oneshot_with_seed(size, bytemuck::cast_slice(samples)).max(1);
        if !self.contains(id) {
            let mask = Arc::new(Mask::new(samples, width, height)?);
            self.masks.write().insert(id, mask);
        }
        Ok(id)
    }

    /// Whether a mask has this id.
    pub fn contains(&self, id: u64) -> bool {
        self.masks.read().contains_key(&id)
    }

    /// The mask with this id.
    pub fn get(&self, id: u64) -> Option<Arc<Mask>> {
        self.masks.read().get(&id).cloned()
    }

    /// Makes this registry hold exactly the masks of `other`.
    pub fn assign(&self, other: &Self) {
        let masks = other.masks.read().clone();
        *self.masks.write() = masks;
    }
}

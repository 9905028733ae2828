//! What tools have left on one tile: loose earth, and how deep sweeps have cut.

use triomphe::Arc;

use super::digest::{CachedDigest, digest_of};
use super::layout::POSTS;
use super::{PostSet, Posts};

/// One post's loose earth: its floor, and in the low four bits its material plus one. 0 is none.
///
/// All that lies above the floor is loose, so a brush that moves the post need not know of this.
#[derive(Clone, Copy)]
pub(crate) struct Loose(pub i32);

impl Loose {
    pub(super) const LOW_BITS: u32 = 4;

    #[inline(always)]
    pub fn new(floor_mm: i32, material: u8) -> Self {
        Self(floor_mm << Self::LOW_BITS | (i32::from(material) + 1))
    }

    /// The top of the undisturbed ground, under a post of this height.
    #[inline(always)]
    pub fn floor(self, height_mm: i32) -> i32 {
        if self.0 == 0 { height_mm } else { (self.0 >> Self::LOW_BITS).min(height_mm) }
    }

    #[inline(always)]
    pub fn material(self, height_mm: i32) -> Option<u8> {
        (self.floor(height_mm) < height_mm).then_some((self.0 as u8 & 15).wrapping_sub(1))
    }
}

/// How far sweeps have sunk one post, in the low 16 bits, under the low 16 bits of the height that they sank it from.
/// 0 is none. It stops counting once anything else has moved the post.
#[derive(Clone, Copy)]
pub(crate) struct Sunk(pub i32);

impl Sunk {
    pub(super) const LOW_BITS: u32 = 16;

    /// A berm has sunk by less than 0.
    #[inline(always)]
    pub fn new(height_mm: i32, sunk_mm: i32) -> Self {
        let sunk_mm = sunk_mm.clamp(i16::MIN.into(), i16::MAX.into());
        Self(if sunk_mm == 0 { 0 } else { (height_mm + sunk_mm) << Self::LOW_BITS | sunk_mm & 0xFFFF })
    }

    #[inline(always)]
    pub fn depth(self, height_mm: i32) -> i32 {
        let sunk_mm = i32::from(self.0 as i16);
        if (height_mm + sunk_mm) as i16 == (self.0 >> Self::LOW_BITS) as i16 { sunk_mm } else { 0 }
    }
}

/// A `Loose` for each post, and then a `Sunk` for each.
pub(crate) struct Soil {
    planes: [Posts; 2],
    has_loose: bool,
    digest: CachedDigest,
}

static UNTOUCHED: Soil = Soil { planes: [[0; POSTS]; 2], has_loose: false, digest: CachedDigest::new() };

impl Soil {
    /// `old` after `change`. `None` if that leaves nothing: such a tile stores nothing.
    pub fn edited(old: &Option<Arc<Self>>, change: impl FnOnce(&mut [Posts; 2])) -> Option<Arc<Self>> {
        let mut soil = triomphe::UniqueArc::new(Self {
            planes: Self::of(old).planes,
            has_loose: false,
            digest: CachedDigest::new(),
        });
        change(&mut soil.planes);
        soil.has_loose = soil.planes[0] != UNTOUCHED.planes[0];
        (soil.has_loose || soil.planes[1] != UNTOUCHED.planes[1]).then(|| soil.shareable())
    }

    /// False only if no post has loose earth.
    #[inline]
    pub fn has_loose(&self) -> bool {
        self.has_loose
    }

    #[inline]
    pub fn of(stored: &Option<Arc<Self>>) -> &Self {
        stored.as_deref().unwrap_or(&UNTOUCHED)
    }

    #[inline]
    pub fn planes(&self) -> &[Posts; 2] {
        &self.planes
    }

    #[inline]
    pub fn loose(&self, post: usize) -> Loose {
        Loose(self.planes[0][post])
    }

    pub fn digest(&self) -> u64 {
        self.digest.get_or(|| digest_of(self.planes.as_flattened()))
    }

    pub(super) fn differences(&self, other: &Self) -> PostSet {
        let of = |plane: usize| PostSet::where_heights_differ(&self.planes[plane], &other.planes[plane]);
        of(0).union(of(1))
    }
}

impl PartialEq for Soil {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.planes == other.planes
    }
}

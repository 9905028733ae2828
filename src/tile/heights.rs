//! One tile's heights, and the pool that recycles their memory.

use fearless_simd::prelude::*;
use triomphe::{Arc, UniqueArc};

use super::Bounds;
use super::block_max::{BlockMaxHeights, CachedBlockMaxHeights};
use super::digest::{CachedDigest, digest_of};
use super::lanes::{Lanes, TileRegion};
use super::layout::{Extent, POSTS, Posts, SIDE};
use super::lod_error::CachedLodErrors;
use crate::support::prefetch::prefetch;
use crate::support::simd::vectorized;

/// Heights stay within this many millimetres of 0, and saturate there.
pub const MAX_HEIGHT_MM: i32 = 50_000_000;

/// The heights of a tile's posts in millimetres, with their exact bounds.
///
/// It is aligned no more than `malloc` aligns. glibc does not reuse the gap of a freed over-aligned block for another
/// of its size, so with 32 a process that streams keeps growing.
#[repr(C, align(16))]
pub(crate) struct Heights {
    posts: Posts,
    bounds: Bounds,
    /// Between `bounds` and `digest`, so that fetching those two fetches this.
    block_max: CachedBlockMaxHeights,
    digest: CachedDigest,
    lod_errors: CachedLodErrors,
}

impl Heights {
    pub const RANGE: Bounds = Bounds { low: -MAX_HEIGHT_MM, high: MAX_HEIGHT_MM };

    /// Flat ground at 0.
    pub const fn flat() -> Self {
        Self {
            posts: [0; POSTS],
            bounds: Bounds { low: 0, high: 0 },
            block_max: CachedBlockMaxHeights::new(),
            digest: CachedDigest::new(),
            lod_errors: CachedLodErrors::new(),
        }
    }

    /// Stands in for tiles past the map's rim: it hashes as flat ground, and widens no bounds.
    pub(crate) const fn off_map() -> Self {
        Self { bounds: Bounds::EMPTY, ..Self::flat() }
    }

    #[inline(always)]
    pub fn posts(&self) -> &Posts {
        &self.posts
    }

    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    #[inline(always)]
    pub fn block_max(&self) -> BlockMaxHeights {
        self.block_max.get(&self.posts, self.bounds)
    }

    /// Starts loading what `block_max` reads.
    #[inline(always)]
    pub fn prefetch_block_max(&self) {
        prefetch(&self.bounds);
        prefetch(&self.digest);
    }

    /// The furthest that a post is from the triangles of a level up to 5.
    #[inline]
    pub fn lod_error_mm(&self, level: u8) -> u32 {
        self.lod_errors.get(&self.posts, level)
    }

    pub fn digest(&self) -> u64 {
        self.digest.get_or(|| digest_of(&self.posts))
    }

    /// Becomes `old` with `change` applied to each vector of `region`. Follow it with `settle`.
    #[inline(always)]
    pub fn derive<S: Simd>(
        &mut self,
        simd: S,
        old: &Posts,
        region: &TileRegion,
        mut change: impl FnMut(Lanes<S>, S::i32s) -> S::i32s,
    ) {
        // A copy stays in registers.
        let (region, mut writer) = (*region, PostWriter::new(simd, &mut self.posts));
        let rows = region.row_range();
        writer.copy_rows(old, 0..rows.start);
        for row in rows.clone() {
            for lanes in Lanes::of_row(simd, row) {
                let posts = lanes.posts(old);
                writer.write(lanes, if region.covers(lanes) { change(lanes, posts) } else { posts });
            }
        }
        writer.copy_rows(old, rows.end..SIDE + 1);
        Lanes::for_each_east(
            simd,
            #[inline(always)]
            |lanes| {
                let posts = lanes.posts(old);
                writer.write(lanes, if region.reaches_east() { change(lanes, posts) } else { posts });
            },
        );
        let bounds = writer.bounds();
        self.finish_write(bounds);
    }

    /// Lets `change` write any posts, then works the bounds out again. Follow it with `settle`.
    pub fn edit(&mut self, change: impl FnOnce(&mut Posts)) {
        #[inline(always)]
        fn measure<S: Simd>(_: S, posts: &Posts) -> Bounds {
            Bounds::of(posts)
        }
        change(&mut self.posts);
        self.finish_write(vectorized!(measure(&self.posts)));
    }

    /// Takes the new posts' bounds, and forgets what was worked out from the old ones.
    #[inline(always)]
    fn finish_write(&mut self, bounds: Bounds) {
        self.bounds = bounds;
        self.block_max.forget();
        self.digest.forget();
        self.lod_errors.forget();
    }

    /// Restores the invariants that a write may have broken: heights saturate, and the rim repeats.
    #[inline]
    pub fn settle(&mut self, extent: Extent) {
        if extent != Extent::FULL {
            self.edit(|posts| extent.repeat_rim(posts));
        }
        if !Self::RANGE.contains(self.bounds) {
            self.edit(|posts| *posts = posts.map(|height| height.clamp(-MAX_HEIGHT_MM, MAX_HEIGHT_MM)));
        }
    }
}

impl PartialEq for Heights {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.bounds == other.bounds && self.posts == other.posts)
    }
}

/// Stores vectors of posts and gathers their bounds in the same pass.
struct PostWriter<'a, S: Simd> {
    simd: S,
    posts: &'a mut Posts,
    low: S::i32s,
    high: S::i32s,
}

impl<'a, S: Simd> PostWriter<'a, S> {
    #[inline(always)]
    fn new(simd: S, posts: &'a mut Posts) -> Self {
        Self { simd, posts, low: S::i32s::splat(simd, i32::MAX), high: S::i32s::splat(simd, i32::MIN) }
    }

    #[inline(always)]
    fn write(&mut self, lanes: Lanes<S>, mut value: S::i32s) {
        lanes.store_posts(self.posts, value);
        if lanes.is_corner() {
            value = lanes.posts(self.posts);
        }
        self.low = self.low.min(value);
        self.high = self.high.max(value);
    }

    #[inline(always)]
    fn copy_rows(&mut self, from: &Posts, rows: std::ops::Range<usize>) {
        for row in rows {
            for lanes in Lanes::of_row(self.simd, row) {
                self.write(lanes, lanes.posts(from));
            }
        }
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        Bounds { low: self.low.reduce_min(), high: self.high.reduce_max() }
    }
}

/// Tiles that nothing refers to any more, kept for the next edit: they are warm, and need no zeroing.
#[derive(Default)]
pub(crate) struct HeightsPool {
    spare: Vec<UniqueArc<Heights>>,
}

impl HeightsPool {
    /// About 4.5 MB: enough for a brush of radius 500 cells.
    const MAX_KEPT: usize = 1024;

    /// A tile with any contents.
    #[inline]
    pub fn take(&mut self) -> UniqueArc<Heights> {
        self.spare.pop().unwrap_or_else(|| UniqueArc::new(Heights::flat()))
    }

    #[inline]
    pub fn recycle(&mut self, heights: Arc<Heights>) {
        if self.spare.len() < Self::MAX_KEPT
            && let Ok(unshared) = Arc::try_unique(heights)
        {
            self.spare.push(unshared);
        }
    }
}

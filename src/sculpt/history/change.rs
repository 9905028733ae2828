//! What one stroke did to one component of one tile.

use fearless_simd::Simd;

use crate::support::byte_io::Reader;
use crate::support::error::Result;
use crate::support::simd::vectorized;
use crate::tile::codec::{pack_posts, unpack_posts};
use crate::tile::lanes::{TileRegion, for_lanes};
use crate::tile::layout::{Extent, POSTS};
use crate::tile::{Component, ComponentKind, HeightsPool, PostSet, Posts, Tile, digest_of};

/// A change that may still grow. Both components are shared with snapshots, so keeping it up costs almost nothing.
pub(super) struct OpenChange {
    /// What the stroke would have had to start from to end at `result`, had it been alone.
    origin: Component,
    result: Component,
}

impl OpenChange {
    pub fn new(before: Component, after: Component) -> Self {
        Self { origin: before, result: after }
    }

    pub fn result(&self) -> &Component {
        &self.result
    }

    pub fn bytes(&self) -> usize {
        self.origin.bytes() + self.result.bytes()
    }

    /// Adds a step that took `before` to `after`, leaving out what others did since the last one.
    #[inline]
    pub fn extend(&mut self, before: &Tile, after: Component, pool: &mut HeightsPool) {
        if before.holds(&self.result) {
            self.result = after;
        } else {
            self.extend_past_others(&before.component(after.kind()), after, pool);
        }
    }

    fn extend_past_others(&mut self, before: &Component, after: Component, pool: &mut HeightsPool) {
        let (origin, result) = match (&self.origin, &self.result, before) {
            (Component::Heights(origin), Component::Heights(result), Component::Heights(before)) => {
                let mut shifted = pool.take();
                let mut own_rise = [0; POSTS];
                subtract(result.posts(), origin.posts(), &mut own_rise);
                shifted.edit(|posts| subtract(before.posts(), &own_rise, posts));
                (Component::Heights(shifted.shareable()), after)
            }
            _ => {
                let written = before.differences(&after);
                let overpainted = before.differences(&self.result).intersection(written);
                (
                    self.origin.mixed_with(before, &overpainted, pool),
                    self.result.mixed_with(&after, &written, pool),
                )
            }
        };
        std::mem::replace(self, Self { origin, result }).recycle(pool);
    }

    pub fn recycle(self, pool: &mut HeightsPool) {
        self.origin.recycle(pool);
        self.result.recycle(pool);
    }

    /// Appends only what changed.
    pub fn pack(&self, out: &mut Vec<u8>, pool: &mut HeightsPool) {
        if let (Component::Heights(origin), Component::Heights(result)) = (&self.origin, &self.result) {
            let mut rise = [0; POSTS];
            subtract(result.posts(), origin.posts(), &mut rise);
            return pack_posts(&rise, out);
        }
        let changed = self.origin.differences(&self.result);
        for side in [&self.origin, &self.result] {
            pack_part(side, &changed, out, pool);
        }
    }
}

/// Appends a component with zero outside `posts`.
fn pack_part(component: &Component, posts: &PostSet, out: &mut Vec<u8>, pool: &mut HeightsPool) {
    match component {
        Component::Heights(heights) => {
            let mut part = [0; POSTS];
            posts.copy(heights.posts(), &mut part);
            pack_posts(&part, out);
        }
        Component::Classes(_) => Component::Classes(None).mixed_with(component, posts, pool).pack(out),
        Component::Paint(_) => Component::Paint(None).mixed_with(component, posts, pool).pack(out),
        Component::Soil(_) => Component::Soil(None).mixed_with(component, posts, pool).pack(out),
    }
}

/// A hash of a component's values at some posts.
pub(super) fn digest_at(component: &Component, posts: &PostSet, pool: &mut HeightsPool) -> u64 {
    let mut bytes = Vec::new();
    pack_part(component, posts, &mut bytes, pool);
    digest_of(&bytes)
}

/// Reads a packed change, and gives the component of `tile` with that change taken back.
/// The heights may be out of range.
pub(super) fn take_back(
    kind: ComponentKind,
    packed: &mut Reader<'_>,
    tile: &Tile,
    extent: Extent,
    pool: &mut HeightsPool,
) -> Result<Component> {
    if kind == ComponentKind::Heights {
        let (mut rise, mut heights) = ([0; POSTS], pool.take());
        unpack_posts(packed, &mut rise)?;
        heights.edit(|posts| subtract(tile.heights.posts(), &rise, posts));
        return Ok(Component::Heights(heights.shareable()));
    }
    let (origin, result) =
        (Component::unpack(kind, extent, packed, pool)?, Component::unpack(kind, extent, packed, pool)?);
    let now = tile.component(kind);
    Ok(origin.mixed_with(&now, &now.differences(&result), pool))
}

/// Wrapping, so that any run of sums and differences is exact wherever its end is in range.
fn subtract(from: &Posts, less: &Posts, out: &mut Posts) {
    #[inline(always)]
    fn subtract<S: Simd>(simd: S, from: &Posts, less: &Posts, out: &mut Posts) {
        for_lanes!(simd, TileRegion::FULL, |lanes| lanes
            .store_posts(out, lanes.posts(from) - lanes.posts(less)));
    }
    vectorized!(subtract(from, less, out));
}

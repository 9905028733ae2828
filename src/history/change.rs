//! What one stroke did to one layer of one tile.

use fearless_simd::{Level, Simd};

use crate::error::Result;
use crate::ground::codec::{pack_posts, unpack_posts};
use crate::ground::lanes::{Patch, for_lanes, vectorized};
use crate::ground::layout::{Extent, POSTS};
use crate::ground::{HeightsPool, Layer, LayerKind, Posts, Tile};
use crate::reader::Reader;

/// A change that may still grow. Both layers are shared with snapshots, so keeping it up costs almost nothing.
pub(super) struct OpenChange {
    /// What the stroke would have had to start from to end at `result`, had it been alone.
    origin: Layer,
    result: Layer,
}

impl OpenChange {
    pub fn new(before: Layer, after: Layer) -> Self {
        Self { origin: before, result: after }
    }

    pub fn bytes(&self) -> usize {
        self.origin.bytes() + self.result.bytes()
    }

    /// Adds a step that took `before` to `after`, leaving out what others did since the last one.
    #[inline]
    pub fn extend(&mut self, before: &Tile, after: Layer, pool: &mut HeightsPool) {
        if before.holds(&self.result) {
            self.result = after;
        } else {
            self.extend_past_others(&before.layer(after.kind()), after, pool);
        }
    }

    fn extend_past_others(&mut self, before: &Layer, after: Layer, pool: &mut HeightsPool) {
        let (origin, result) = match (&self.origin, &self.result, before) {
            (Layer::Heights(origin), Layer::Heights(result), Layer::Heights(before)) => {
                let mut shifted = pool.take();
                let mut own_rise = [0; POSTS];
                subtract(result.posts(), origin.posts(), &mut own_rise);
                shifted.edit(|posts| subtract(before.posts(), &own_rise, posts));
                (Layer::Heights(shifted.shareable()), after)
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
        let blank = match (&self.origin, &self.result) {
            (Layer::Heights(origin), Layer::Heights(result)) => {
                let mut rise = [0; POSTS];
                subtract(result.posts(), origin.posts(), &mut rise);
                return pack_posts(&rise, out);
            }
            (Layer::Classes(_), _) => Layer::Classes(None),
            _ => Layer::Paint(None),
        };
        let changed = self.origin.differences(&self.result);
        for side in [&self.origin, &self.result] {
            blank.mixed_with(side, &changed, pool).pack(out);
        }
    }
}

/// Reads a packed change, and gives the layer of `tile` with that change taken back.
pub(super) fn take_back(
    kind: LayerKind,
    packed: &mut Reader<'_>,
    (tile, extent): (&Tile, Extent),
    pool: &mut HeightsPool,
) -> Result<Layer> {
    if kind == LayerKind::Heights {
        let (mut rise, mut heights) = ([0; POSTS], pool.take());
        unpack_posts(packed, &mut rise)?;
        heights.edit(|posts| subtract(tile.heights.posts(), &rise, posts));
        heights.settle(extent);
        return Ok(Layer::Heights(heights.shareable()));
    }
    let (origin, result) =
        (Layer::unpack(kind, extent, packed, pool)?, Layer::unpack(kind, extent, packed, pool)?);
    let now = tile.layer(kind);
    Ok(origin.mixed_with(&now, &now.differences(&result), pool))
}

/// Wrapping, so that any run of sums and differences is exact wherever its end is in range.
fn subtract(from: &Posts, less: &Posts, out: &mut Posts) {
    #[inline(always)]
    fn subtract<S: Simd>(simd: S, from: &Posts, less: &Posts, out: &mut Posts) {
        for_lanes!(simd, Patch::WHOLE, |lanes| lanes.store_posts(out, lanes.posts(from) - lanes.posts(less)));
    }
    vectorized!(Level::new(), subtract(from, less, out));
}

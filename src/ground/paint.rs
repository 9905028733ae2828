//! One tile's paint weights.

use triomphe::Arc;

use super::digest::{CachedDigest, digest_of};
use super::layout::POSTS;

/// How many paint layers a world has. A post's weights always sum to 255.
pub const PAINT_LAYERS: u8 = 16;

/// One layer's weight at each post of a tile.
pub(crate) type Weights = [u8; POSTS];

/// The layers above 0 that a tile uses. Layer 0 has whatever weight they leave.
pub(crate) struct Paint {
    /// By ascending layer, and none all zero.
    layers: Vec<(u8, Weights)>,
    digest: CachedDigest,
}

static BARE: Paint = Paint { layers: Vec::new(), digest: CachedDigest::new() };

impl Paint {
    /// `None` if all the weight is in layer 0: such a tile stores nothing. No post's weights may pass 255.
    pub fn new(mut layers: Vec<(u8, Weights)>) -> Option<Arc<Self>> {
        layers.retain(|(_, weights)| *weights != [0; POSTS]);
        debug_assert!(layers.is_sorted_by(|a, b| a.0 < b.0) && layers.iter().all(|(layer, _)| *layer != 0));
        (!layers.is_empty()).then(|| Arc::new(Self { layers, digest: CachedDigest::new() }))
    }

    #[inline]
    pub fn of(stored: &Option<Arc<Self>>) -> &Self {
        stored.as_deref().unwrap_or(&BARE)
    }

    pub fn upper_layers(&self) -> &[(u8, Weights)] {
        &self.layers
    }

    /// The weights of any layer, 0 included.
    pub fn weights(&self, layer: u8) -> Weights {
        *weights_of(&self.layers, layer, &mut None)
    }

    /// The layers above 0 that either tile uses.
    pub fn layers_with(&self, other: &Self) -> impl Iterator<Item = u8> + use<> {
        let used = self.layers.iter().chain(&other.layers).fold(0u16, |used, (layer, _)| used | 1 << layer);
        (1..PAINT_LAYERS).filter(move |layer| used >> layer & 1 != 0)
    }

    pub fn digest(&self) -> u64 {
        self.digest.get_or(|| {
            let chain = |so_far, (layer, weights): &(u8, Weights)| {
                digest_of(&[so_far, u64::from(*layer), digest_of(weights)])
            };
            self.layers.iter().fold(1, chain)
        })
    }
}

impl PartialEq for Paint {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.layers == other.layers
    }
}

static NO_WEIGHT: Weights = [0; POSTS];
static FULL_WEIGHT: Weights = [u8::MAX; POSTS];

/// The weights of a layer above 0, among a tile's upper layers.
#[inline(always)]
pub(crate) fn upper_weights(layers: &[(u8, Weights)], layer: u8) -> &Weights {
    // Each layer looked at is a cache miss. They ascend from 1, so this one is no further in than its number.
    let found = layers.iter().take(layer.into()).rev().find(|(used, _)| *used <= layer);
    found.filter(|found| found.0 == layer).map_or(&NO_WEIGHT, |found| &found.1)
}

/// The weights of any layer. Only layer 0 of a painted tile has to be worked out, and that goes in `room`.
#[inline(always)]
pub(crate) fn weights_of<'a>(
    layers: &'a [(u8, Weights)],
    layer: u8,
    room: &'a mut Option<Weights>,
) -> &'a Weights {
    match (layer, layers) {
        (0, []) => &FULL_WEIGHT,
        (0, _) => {
            let left = room.insert(FULL_WEIGHT);
            for (_, weights) in layers {
                left.iter_mut().zip(weights).for_each(|(left, weight)| *left = left.saturating_sub(*weight));
            }
            left
        }
        _ => upper_weights(layers, layer),
    }
}

//! One tile's paint weights.

use triomphe::Arc;

use super::digest::{CachedDigest, digest_of};
use super::layout::POSTS;
use crate::grid::PAINT_LAYERS;

/// One layer's weight at each post of a tile.
pub(crate) type Weights = [u8; POSTS];

/// One post's weight in each layer above 0. That of layer 0 is left at 0.
pub(crate) type PostPaint = [u8; PAINT_LAYERS as usize];

/// The layers above 0 that a tile uses. Layer 0 has whatever weight they leave.
pub(crate) struct Paint {
    /// By ascending layer, and none all zero.
    layers: Vec<(u8, Weights)>,
    used: u16,
    digest: CachedDigest,
}

/// Cover is counted in this many parts, so that scaling by it is a shift.
pub(crate) const FULL_COVER: u16 = 256;

static BARE: Paint = Paint { layers: Vec::new(), used: 0, digest: CachedDigest::new() };

impl Paint {
    /// `None` if all the weight is in layer 0: such a tile stores nothing. No post's weights may sum to more than 255.
    pub fn new(mut layers: Vec<(u8, Weights)>) -> Option<Arc<Self>> {
        layers.retain(|(_, weights)| *weights != [0; POSTS]);
        debug_assert!(layers.is_sorted_by(|a, b| a.0 < b.0) && layers.iter().all(|(layer, _)| *layer != 0));
        (!layers.is_empty()).then(|| {
            Arc::new(Self { used: PaintLayers::new(&layers).used, layers, digest: CachedDigest::new() })
        })
    }

    #[inline]
    pub fn of(stored: &Option<Arc<Self>>) -> &Self {
        stored.as_deref().unwrap_or(&BARE)
    }

    /// A bit for each layer above 0 that has any weight.
    pub(crate) fn used(&self) -> u16 {
        self.used
    }

    pub fn upper_layers(&self) -> &[(u8, Weights)] {
        &self.layers
    }

    #[inline(always)]
    pub fn layers(&self) -> PaintLayers<'_> {
        PaintLayers { used: self.used, layers: &self.layers }
    }

    /// The weights of any layer, 0 included.
    pub fn weights(&self, layer: u8) -> Weights {
        *self.layers().any(layer, &mut None)
    }

    /// The layers above 0 that either tile uses.
    pub fn layers_with(&self, other: &Self) -> impl Iterator<Item = u8> + use<> {
        layers_in(self.used | other.used)
    }

    /// Scales every other layer down to `kept` parts of `FULL_COVER`, and gives the `painted` layer what they lose.
    /// The layers above 0 whose bits are in `spared` stay as they are.
    ///
    /// What is scaled and rounded down is the running total of the other layers. So the weights still sum to
    /// 255, no other layer ever gains, and any cover at all makes progress.
    #[inline(always)]
    pub fn with_layer(&self, painted: u8, kept: &[u16; POSTS], spared: u16) -> Option<Arc<Self>> {
        let scaled = |weight: u8, kept: u16| (u16::from(weight) * kept / FULL_COVER) as u8;
        let mut layers = Vec::with_capacity(self.layers.len() + 1);
        layers.extend_from_slice(&self.layers);
        if let (1.., Err(index)) = (painted, layers.binary_search_by_key(&painted, |(layer, _)| *layer)) {
            layers.insert(index, (painted, [0; POSTS]));
        }
        let is_spared = |layer: u8| layer != painted && spared >> layer & 1 != 0;
        let (mut room, mut total): (Weights, Weights) = ([u8::MAX; POSTS], [0; POSTS]);
        for (_, weights) in layers.iter().filter(|(layer, _)| is_spared(*layer)) {
            room.iter_mut().zip(weights).for_each(|(room, weight)| *room -= weight);
        }
        for (layer, weights) in layers.iter_mut().filter(|(layer, _)| !is_spared(*layer)) {
            if *layer == painted {
                for ((weight, room), &kept) in weights.iter_mut().zip(&room).zip(kept) {
                    *weight = room - scaled(room - *weight, kept);
                }
            } else {
                for ((weight, total), &kept) in weights.iter_mut().zip(&mut total).zip(kept) {
                    let below = *total;
                    *total += *weight;
                    *weight = scaled(*total, kept) - scaled(below, kept);
                }
            }
        }
        Self::new(layers)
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

/// The layers above 0 whose bits are set.
#[inline(always)]
pub(crate) fn layers_in(bits: u16) -> impl Iterator<Item = u8> {
    let mut used = bits & !1;
    std::iter::from_fn(move || {
        let layer = (used != 0).then_some(used.trailing_zeros() as u8)?;
        used &= used - 1;
        Some(layer)
    })
}

static NO_WEIGHT: Weights = [0; POSTS];
static FULL_WEIGHT: Weights = [u8::MAX; POSTS];

/// A tile's layers above 0, wherever they are kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PaintLayers<'a> {
    /// A bit for each layer, so that finding one does not cost a cache miss for each of the others.
    used: u16,
    layers: &'a [(u8, Weights)],
}

impl<'a> PaintLayers<'a> {
    pub fn new(layers: &'a [(u8, Weights)]) -> Self {
        Self { used: layers.iter().fold(0, |used, (layer, _)| used | 1 << layer), layers }
    }

    /// The weights of a layer above 0.
    #[inline(always)]
    pub fn upper(self, layer: u8) -> &'a Weights {
        let below = self.used & !(u16::MAX << layer);
        if self.used >> layer & 1 == 0 { &NO_WEIGHT } else { &self.layers[below.count_ones() as usize].1 }
    }

    /// The weights of any layer. Only layer 0 of a painted tile has to be worked out, and that goes in `room`.
    #[inline(always)]
    pub fn any(self, layer: u8, room: &'a mut Option<Weights>) -> &'a Weights {
        match (layer, self.layers) {
            (0, []) => &FULL_WEIGHT,
            (0, layers) => {
                let left = room.insert(FULL_WEIGHT);
                for (_, weights) in layers {
                    left.iter_mut()
                        .zip(weights)
                        .for_each(|(left, weight)| *left = left.saturating_sub(*weight));
                }
                left
            }
            _ => self.upper(layer),
        }
    }

    /// The paint of the post at this index.
    #[inline(always)]
    pub fn at(self, index: usize) -> PostPaint {
        let mut paint = PostPaint::default();
        for (layer, (_, weights)) in layers_in(self.used).zip(self.layers) {
            paint[usize::from(layer)] = weights[index];
        }
        paint
    }
}

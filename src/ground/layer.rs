//! One part of a tile, and what can be done to any part alike.

use triomphe::Arc;

use super::layout::POSTS;
use super::{Classes, Heights, HeightsPool, Paint};
use crate::journal::GroundChangeWhat as What;

/// A flag for each post of a tile or, in its first `CELLS` places, for each cell.
pub(crate) type Flags = [bool; POSTS];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LayerKind {
    Heights,
    Classes,
    Paint,
}

impl LayerKind {
    pub const ALL: [Self; 3] = [Self::Heights, Self::Classes, Self::Paint];

    pub fn what(self) -> What {
        match self {
            Self::Heights => What::Heights,
            Self::Classes => What::GroundClass,
            Self::Paint => What::Paint,
        }
    }

    /// The kinds that `what` names.
    pub fn all_in(what: What) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |kind| what.intersects(kind.what()))
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Layer {
    Heights(Arc<Heights>),
    Classes(Option<Arc<Classes>>),
    Paint(Option<Arc<Paint>>),
}

impl Layer {
    pub fn kind(&self) -> LayerKind {
        match self {
            Self::Heights(_) => LayerKind::Heights,
            Self::Classes(_) => LayerKind::Classes,
            Self::Paint(_) => LayerKind::Paint,
        }
    }

    /// About how much memory the values take. It is the same on every machine.
    pub fn bytes(&self) -> usize {
        const OVERHEAD: usize = 192;
        let planes = match self {
            Self::Heights(_) => size_of::<i32>(),
            Self::Classes(_) => 1,
            Self::Paint(paint) => Paint::of(paint).upper_layers().len() + 1,
        };
        OVERHEAD + planes * POSTS
    }

    /// Where two layers of one kind have different values.
    pub fn differences(&self, other: &Self) -> Flags {
        let mut flags = [false; POSTS];
        match (self, other) {
            (Self::Heights(a), Self::Heights(b)) => flag_differences(&mut flags, a.posts(), b.posts()),
            (Self::Classes(a), Self::Classes(b)) => {
                flag_differences(&mut flags, Classes::of(a).cells(), Classes::of(b).cells())
            }
            (Self::Paint(a), Self::Paint(b)) => {
                let (a, b) = (Paint::of(a), Paint::of(b));
                a.layers_with(b)
                    .for_each(|layer| flag_differences(&mut flags, &a.weights(layer), &b.weights(layer)));
            }
            _ => unreachable!("the layers are of different kinds"),
        }
        flags
    }

    /// The values of `other` where `flags` is set, and of `self` elsewhere.
    pub fn mixed_with(&self, other: &Self, flags: &Flags, pool: &mut HeightsPool) -> Self {
        match (self, other) {
            (Self::Heights(own), Self::Heights(other)) => {
                let mut mixed = pool.take();
                mixed.edit(|posts| *posts = mix(*own.posts(), other.posts(), flags));
                Self::Heights(mixed.shareable())
            }
            (Self::Classes(own), Self::Classes(other)) => {
                Self::Classes(Classes::new(mix(*Classes::of(own).cells(), Classes::of(other).cells(), flags)))
            }
            (Self::Paint(own), Self::Paint(other)) => {
                let (own, other) = (Paint::of(own), Paint::of(other));
                let mixed = own
                    .layers_with(other)
                    .map(|layer| (layer, mix(own.weights(layer), &other.weights(layer), flags)));
                Self::Paint(Paint::new(mixed.collect()))
            }
            _ => unreachable!("the layers are of different kinds"),
        }
    }

    pub fn recycle(self, pool: &mut HeightsPool) {
        if let Self::Heights(heights) = self {
            pool.recycle(heights);
        }
    }
}

fn flag_differences<T: PartialEq>(flags: &mut Flags, a: &[T], b: &[T]) {
    flags.iter_mut().zip(a.iter().zip(b)).for_each(|(flag, (a, b))| *flag |= a != b);
}

fn mix<T: Copy, const N: usize>(mut own: [T; N], other: &[T; N], flags: &Flags) -> [T; N] {
    for ((own, &other), &flag) in own.iter_mut().zip(other).zip(flags) {
        *own = if flag { other } else { *own };
    }
    own
}

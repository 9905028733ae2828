//! A tile's components: its heights, classes, paint and soil, and what can be done to them all alike.

use triomphe::Arc;

use super::layout::POSTS;
use super::{Classes, Heights, HeightsPool, Paint, PostSet, Soil};
use crate::journal::GroundChangeWhat as What;

/// The bit for soil, beside the journal's own. Readers are told of it as a change of heights.
pub(crate) const SOIL_MOVED: What = What(32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ComponentKind {
    Heights,
    Classes,
    Paint,
    Soil,
}

impl ComponentKind {
    pub const ALL: [Self; 4] = [Self::Heights, Self::Classes, Self::Paint, Self::Soil];

    pub fn what(self) -> What {
        match self {
            Self::Heights => What::Heights,
            Self::Classes => What::GroundClass,
            Self::Paint => What::Paint,
            Self::Soil => SOIL_MOVED,
        }
    }

    /// The kinds that `what` names.
    pub fn all_in(what: What) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |kind| what.intersects(kind.what()))
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Component {
    Heights(Arc<Heights>),
    Classes(Option<Arc<Classes>>),
    Paint(Option<Arc<Paint>>),
    Soil(Option<Arc<Soil>>),
}

impl Component {
    pub fn kind(&self) -> ComponentKind {
        match self {
            Self::Heights(_) => ComponentKind::Heights,
            Self::Classes(_) => ComponentKind::Classes,
            Self::Paint(_) => ComponentKind::Paint,
            Self::Soil(_) => ComponentKind::Soil,
        }
    }

    /// About how much memory the values take. It is the same on every machine.
    pub fn bytes(&self) -> usize {
        const OVERHEAD: usize = 192;
        let planes = match self {
            Self::Heights(_) => size_of::<i32>(),
            Self::Classes(_) => 1,
            Self::Paint(paint) => Paint::of(paint).upper_layers().len() + 1,
            Self::Soil(_) => 2 * size_of::<i32>(),
        };
        OVERHEAD + planes * POSTS
    }

    /// Where two components of one kind have different values.
    pub fn differences(&self, other: &Self) -> PostSet {
        match (self, other) {
            (Self::Heights(a), Self::Heights(b)) => PostSet::where_heights_differ(a.posts(), b.posts()),
            (Self::Classes(a), Self::Classes(b)) => {
                PostSet::where_bytes_differ(Classes::of(a).cells(), Classes::of(b).cells())
            }
            (Self::Paint(a), Self::Paint(b)) => {
                let (a, b) = (Paint::of(a), Paint::of(b));
                let of_layer =
                    |layer| PostSet::where_bytes_differ(a.layers().upper(layer), b.layers().upper(layer));
                a.layers_with(b).map(of_layer).fold(PostSet::EMPTY, PostSet::union)
            }
            (Self::Soil(a), Self::Soil(b)) => Soil::of(a).differences(Soil::of(b)),
            _ => unreachable!("the components are of different kinds"),
        }
    }

    /// The values of `other` in `set`, and of `self` elsewhere.
    pub fn mixed_with(&self, other: &Self, set: &PostSet, pool: &mut HeightsPool) -> Self {
        match (self, other) {
            (Self::Heights(own), Self::Heights(other)) => {
                let mut mixed = pool.take();
                mixed.edit(|posts| {
                    *posts = *own.posts();
                    set.copy(other.posts(), posts);
                });
                Self::Heights(mixed.shareable())
            }
            (Self::Classes(own), Self::Classes(other)) => {
                let mut cells = *Classes::of(own).cells();
                set.copy(Classes::of(other).cells(), &mut cells);
                Self::Classes(Classes::new(cells))
            }
            (Self::Paint(own), Self::Paint(other)) => {
                let (own, other) = (Paint::of(own), Paint::of(other));
                let mut mixed: Vec<_> =
                    own.layers_with(other).map(|layer| (layer, *own.layers().upper(layer))).collect();
                mixed.iter_mut().for_each(|(layer, weights)| set.copy(other.layers().upper(*layer), weights));
                Self::Paint(Paint::new(mixed))
            }
            (Self::Soil(own), Self::Soil(other)) => Self::Soil(Soil::edited(own, |planes| {
                planes.iter_mut().zip(Soil::of(other).planes()).for_each(|(own, other)| set.copy(other, own));
            })),
            _ => unreachable!("the components are of different kinds"),
        }
    }

    pub fn recycle(self, pool: &mut HeightsPool) {
        if let Self::Heights(heights) = self {
            pool.recycle(heights);
        }
    }
}

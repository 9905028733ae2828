//! What features there are: each one's record, outline and tiles, and the stack that orders them. Knows no ground.

mod budget;
mod coverage;
mod curve;
mod edit;
mod margins;
mod outline;
mod record;
mod serialize;
mod stack;
mod validate;

use std::sync::Arc;

pub(crate) use budget::FeatureBudget;
pub(crate) use coverage::Coverage;
pub use coverage::{MAX_FEATURE_TILES, feature_footprint};
pub(crate) use curve::centre_line;
pub(crate) use edit::StackEdit;
pub(crate) use margins::{BEND_HALF_WIDTHS, Margins};
pub(crate) use outline::{FeatureOutline, SLACK_MM, Segment};
pub use record::*;
pub(crate) use stack::Stack;
pub use validate::{MAX_BATTER_REACH_MM, MAX_PATH_POINTS, MAX_POLYGON_POINTS};

use crate::support::error::{Result, ensure};

/// Leaves room for more inserts than can ever be made.
pub(crate) const MAX_RANK: u64 = u64::MAX / 2;

/// A valid feature with its place in the stack's order.
#[derive(Debug)]
pub struct PlacedFeature {
    feature: Feature,
    points: Box<[FeaturePoint]>,
    rank: u64,
    pub(crate) outline: FeatureOutline,
    digest: u64,
}

impl PlacedFeature {
    /// Checks a feature, and gives it a rank.
    pub fn new(feature: &Feature, points: &[FeaturePoint], rank: u64) -> Result<Self> {
        ensure!(
            rank <= MAX_RANK,
            BadFeature,
            "feature {} has a rank past the limit of {MAX_RANK}",
            feature.id
        );
        let (feature, points) = validate::validated(feature, points)?;
        let digest = serialize::digest_of(&feature, points);
        Ok(Self {
            outline: FeatureOutline::new(&feature, points),
            feature,
            points: points.into(),
            rank,
            digest,
        })
    }

    /// The record. Its `points` address is null: see [`Self::points`].
    pub fn feature(&self) -> &Feature {
        &self.feature
    }

    /// A polygon's corners or a path's points.
    pub fn points(&self) -> &[FeaturePoint] {
        &self.points
    }

    /// A feature with a higher rank lies over one with a lower.
    pub fn rank(&self) -> u64 {
        self.rank
    }

    /// Sorts features from the bottom of the stack up.
    pub(crate) fn order(&self) -> (u64, u64) {
        (self.rank, self.feature.id)
    }

    /// A hash of the content. The rank is left out, since it depends on history.
    pub(crate) fn digest(&self) -> u64 {
        self.digest
    }
}

impl PartialEq for PlacedFeature {
    fn eq(&self, other: &Self) -> bool {
        (self.rank, self.feature, &self.points) == (other.rank, other.feature, &other.points)
    }
}

/// A feature as one tile sees it.
#[derive(Clone)]
pub(crate) struct TileFeatureRef {
    pub feature: Arc<PlacedFeature>,
    /// The segments of its outline that may reach the tile. None, for a tile deep inside a plate.
    pub segments: Box<[u16]>,
    /// Whether the tile's hash includes the feature: see `Margins::hashed`.
    pub is_hashed: bool,
}

/// Whether two tiles have the same features in the same order.
pub(crate) fn are_the_same(a: &[TileFeatureRef], b: &[TileFeatureRef]) -> bool {
    a.iter().map(|listed| listed.feature.digest).eq(b.iter().map(|listed| listed.feature.digest))
}

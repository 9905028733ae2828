//! A change to the stack that can be taken back and made again.

use std::sync::Arc;

use crate::feature::{Feature, FeatureOp, FeatureOpKind, FeaturePoint, PlacedFeature};

/// One feature before and after. At least one side is there.
#[derive(Clone, Debug)]
pub(crate) struct Swap {
    pub id: u64,
    pub before: Option<Arc<PlacedFeature>>,
    pub after: Option<Arc<PlacedFeature>>,
}

/// What a commit did to the stack.
#[derive(Clone, Debug, Default)]
pub struct FeatureEdit {
    pub(crate) swaps: Vec<Swap>,
}

impl FeatureEdit {
    /// The edit that takes this one back.
    pub fn inverse(&self) -> Self {
        let swaps = self.swaps.iter().rev().cloned();
        Self {
            swaps: swaps
                .map(|Swap { id, before, after }| Swap { id, before: after, after: before })
                .collect(),
        }
    }

    /// Ops that make the same change to any world with the same stack.
    pub fn ops(&self) -> impl ExactSizeIterator<Item = (FeatureOp, &[FeaturePoint])> {
        self.swaps.iter().map(|swap| match &swap.after {
            Some(placed) => {
                let kind = if swap.before.is_some() { FeatureOpKind::Replace } else { FeatureOpKind::Insert };
                (FeatureOp { kind, feature: *placed.feature(), rank: placed.rank() }, placed.points())
            }
            None => {
                let feature = Feature { id: swap.id, ..Feature::default() };
                (FeatureOp { kind: FeatureOpKind::Remove, feature, ..FeatureOp::default() }, &[][..])
            }
        })
    }
}

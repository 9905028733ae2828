//! A change to the stack that can be taken back and made again.

use std::sync::Arc;

use super::{Feature, FeatureOp, FeatureOpKind, FeaturePoint, PlacedFeature};

/// One feature before and after. At least one side is there.
#[derive(Clone, Debug)]
pub(crate) struct FeatureDelta {
    pub id: u64,
    pub before: Option<Arc<PlacedFeature>>,
    pub after: Option<Arc<PlacedFeature>>,
    /// Whether the feature goes into the sculpted ground or, in an undo, comes out of it.
    pub is_bake: bool,
}

/// What a commit did to the stack.
#[derive(Clone, Debug, Default)]
pub(crate) struct StackEdit {
    pub(crate) deltas: Vec<FeatureDelta>,
}

impl StackEdit {
    /// The edit that takes this one back.
    pub fn inverse(&self) -> Self {
        let deltas = self.deltas.iter().rev().cloned();
        Self {
            deltas: deltas
                .map(|delta| FeatureDelta { before: delta.after, after: delta.before, ..delta })
                .collect(),
        }
    }

    /// The features that go into the sculpted ground.
    pub fn baked(&self) -> impl Iterator<Item = &Arc<PlacedFeature>> {
        self.deltas.iter().filter(|delta| delta.is_bake).filter_map(|delta| delta.before.as_ref())
    }

    /// Ops that make the same change to any world with the same stack.
    pub fn ops(&self) -> impl ExactSizeIterator<Item = (FeatureOp, &[FeaturePoint])> {
        self.deltas.iter().map(|delta| match &delta.after {
            Some(placed) => {
                let kind =
                    if delta.before.is_some() { FeatureOpKind::Replace } else { FeatureOpKind::Insert };
                (FeatureOp { kind, feature: *placed.feature(), rank: placed.rank() }, placed.points())
            }
            None => {
                let feature = Feature { id: delta.id, ..Feature::default() };
                (
                    FeatureOp {
                        kind: if delta.is_bake { FeatureOpKind::Bake } else { FeatureOpKind::Remove },
                        feature,
                        ..FeatureOp::default()
                    },
                    &[][..],
                )
            }
        })
    }
}

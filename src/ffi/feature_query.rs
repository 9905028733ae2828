//! A snapshot's features.

use super::boundary::{list_into, object, or_default, required};
use super::feature_edit::pointing_at;
use super::query::QUERY;
use crate::feature::Feature;
use crate::grid::WorldXY;
use crate::query::Snapshot;

/// `FGroundQuery::FeaturesIn`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_features_in(
    query: Option<&Snapshot>,
    min: Option<&WorldXY>,
    max: Option<&WorldXY>,
    out: *mut Feature,
    capacity: usize,
) -> usize {
    or_default(|| {
        let found = object(query, QUERY)?.features_in(*required(min, "Min")?, *required(max, "Max")?);
        // SAFETY: the caller's buffer.
        unsafe {
            list_into(
                found.iter().map(|placed| pointing_at(placed.feature(), placed.points())),
                out,
                capacity,
            )
        }
    })
}

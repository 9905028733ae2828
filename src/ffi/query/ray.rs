//! Rays.

use super::{QUERY, answer};
use crate::ffi::boundary::{array, buffer, object, or_default, required, status};
use crate::grid::WorldXYZ;
use crate::query::{GroundHit, GroundRay, Snapshot};
use crate::support::abi_types::Bool;
use crate::support::error::TerrainStatus;

/// `FGroundQuery::Raycast`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_raycast(
    query: Option<&Snapshot>,
    ray: Option<&GroundRay>,
    out: Option<&mut GroundHit>,
) -> Bool {
    answer(query, out, |query| Ok(query.raycast(required(ray, "Ray")?)))
}

/// `FGroundQuery::Raycasts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_raycasts(
    query: Option<&Snapshot>,
    rays: *const GroundRay,
    count: usize,
    out: *mut GroundHit,
    out_did_hit: *mut Bool,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's arrays.
        let (rays, out, out_did_hit) = unsafe {
            (
                array(rays, count, "Rays")?,
                buffer(out, count, "Out")?,
                buffer(out_did_hit, count, "OutDidHit")?,
            )
        };
        object(query, QUERY).map(|query| query.raycasts(rays, out, out_did_hit))
    })
}

/// `FGroundQuery::HasLineOfSight`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_has_line_of_sight(
    query: Option<&Snapshot>,
    from: Option<&WorldXYZ>,
    to: Option<&WorldXYZ>,
) -> Bool {
    or_default(|| {
        Ok(object(query, QUERY)?.has_line_of_sight(*required(from, "From")?, *required(to, "To")?).into())
    })
}

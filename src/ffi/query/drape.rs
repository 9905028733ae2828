//! Draping a path over the land.

use super::QUERY;
use crate::feature::{Feature, FeaturePoint, PointsAddress};
use crate::ffi::boundary::{list_into, object, required, status};
use crate::ffi::feature_edit::points_of;
use crate::query::{DrapeOptions, Snapshot};
use crate::support::error::TerrainStatus;

/// `FGroundQuery::DrapePath`. `OutPath` must not be `Path`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_drape_path(
    query: Option<&Snapshot>,
    path: Option<&Feature>,
    options: Option<&DrapeOptions>,
    out: *mut FeaturePoint,
    capacity: usize,
    out_path: Option<&mut Feature>,
) -> TerrainStatus {
    status(|| {
        let (path, options) = (required(path, "Path")?, required(options, "Options")?);
        let out_path = required(out_path, "OutPath")?;
        // SAFETY: the caller's points. They are not read again once `out`, which may hold them, is written.
        let (draped, points) =
            object(query, QUERY)?.drape_path(path, unsafe { points_of(path) }?, options)?;
        // SAFETY: the caller's buffer.
        let fits = unsafe { list_into(points, out, capacity) }? <= capacity;
        *out_path =
            Feature { points: PointsAddress(if fits { out.expose_provenance() } else { 0 }), ..draped };
        Ok(())
    })
}

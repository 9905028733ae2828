//! Triangles, sweeps and contacts.

use super::{QUERY, answer};
use crate::ffi::boundary::{buffer, object, or_default, required, status};
use crate::grid::WorldXYZ;
use crate::query::{
    GroundContact, GroundHit, GroundRay, GroundShape, GroundTriangle, HostBox, HostFrame, Snapshot,
};
use crate::support::abi_types::Bool;
use crate::support::error::TerrainStatus;

/// `FGroundQuery::TrianglesIn`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_triangles_in(
    query: Option<&Snapshot>,
    frame: Option<&HostFrame>,
    bounds: Option<&HostBox>,
    out: *mut GroundTriangle,
    capacity: usize,
) -> usize {
    or_default(|| {
        // SAFETY: the caller's buffer.
        let (out, mut count) = (unsafe { buffer(out, capacity, "Out") }?, 0);
        object(query, QUERY)?.triangles_in(
            required(frame, "Frame")?,
            required(bounds, "Box")?,
            |triangle| {
                if let Some(place) = out.get_mut(count) {
                    *place = triangle;
                }
                count += 1;
            },
        )?;
        Ok(count)
    })
}

/// `FGroundQuery::Sweep`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_sweep(
    query: Option<&Snapshot>,
    shape: Option<&GroundShape>,
    ray: Option<&GroundRay>,
    out: Option<&mut GroundHit>,
    out_starts_inside: Option<&mut Bool>,
) -> Bool {
    answer(query, out, |query| {
        let sweep = query.sweep(required(shape, "Shape")?, required(ray, "Ray")?)?;
        if let Some(out) = out_starts_inside {
            *out = sweep.is_some_and(|sweep| sweep.starts_inside).into();
        }
        Ok(sweep.map(|sweep| sweep.hit))
    })
}

/// `FGroundQuery::Contact`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_contact(
    query: Option<&Snapshot>,
    shape: Option<&GroundShape>,
    centre: Option<&WorldXYZ>,
    out: Option<&mut GroundContact>,
) -> Bool {
    answer(query, out, |query| query.contact(required(shape, "Shape")?, *required(centre, "Centre")?))
}

/// `ToHost`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_frame_to_host(
    frame: Option<&HostFrame>,
    point: Option<&mut WorldXYZ>,
) -> TerrainStatus {
    status(|| {
        let point = required(point, "Point")?;
        required(frame, "Frame")?.to_host(*point).map(|[x, y, z]| *point = WorldXYZ { x, y, z })
    })
}

/// `ToGround`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_frame_to_ground(
    frame: Option<&HostFrame>,
    point: Option<&mut WorldXYZ>,
) -> TerrainStatus {
    status(|| {
        let point = required(point, "Point")?;
        required(frame, "Frame")?.to_ground([point.x, point.y, point.z]).map(|ground| *point = ground)
    })
}

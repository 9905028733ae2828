//! The ground as a physics engine sees it.

use libc::c_void;

use super::{QUERY, answer};
use crate::ffi::boundary::{object, or_default, required, status};
use crate::grid::WorldXYZ;
use crate::query::{GroundSolidHit, GroundSolidOptions, GroundTriangle, HostBox, Snapshot, Solid};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, TerrainStatus};

/// Takes one triangle. Returns the share of the travel that still matters, or less than 0 to stop.
pub type GroundTriangleVisitor =
    Option<unsafe extern "C" fn(context: *mut c_void, triangle: *const GroundTriangle) -> f64>;

/// Takes one box.
pub type HostBoxVisitor = Option<unsafe extern "C" fn(context: *mut c_void, bounds: *const HostBox)>;

#[inline(always)]
fn solid<'a>(query: Option<&'a Snapshot>, options: Option<&'a GroundSolidOptions>) -> Result<Solid<'a>> {
    Solid::new(object(query, QUERY)?, required(options, "Options")?)
}

#[inline(always)]
fn parts(point: Option<&WorldXYZ>, name: &str) -> Result<[f64; 3]> {
    required(point, name).map(|point| [point.x, point.y, point.z])
}

/// `FGroundSolid::Bounds`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_solid_bounds(
    query: Option<&Snapshot>,
    options: Option<&GroundSolidOptions>,
    out: Option<&mut HostBox>,
) -> TerrainStatus {
    status(|| {
        *required(out, "Out")? = solid(query, options)?.bounds();
        Ok(())
    })
}

/// `FGroundSolid::VisitTriangles`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_solid_visit_triangles(
    query: Option<&Snapshot>,
    options: Option<&GroundSolidOptions>,
    bounds: Option<&HostBox>,
    travel: Option<&WorldXYZ>,
    visit: GroundTriangleVisitor,
    context: *mut c_void,
) -> TerrainStatus {
    status(|| {
        let (bounds, travel, visit) =
            (required(bounds, "Box")?, parts(travel, "Travel")?, required(visit, "Visit")?);
        // SAFETY: the caller's callback and context.
        solid(query, options)?.visit_triangles(bounds, travel, |triangle| unsafe { visit(context, triangle) })
    })
}

/// `FGroundSolid::Cover`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_solid_cover(
    query: Option<&Snapshot>,
    options: Option<&GroundSolidOptions>,
    point: Option<&WorldXYZ>,
    out: Option<&mut GroundTriangle>,
) -> Bool {
    answer(query, out, |_| Ok(solid(query, options)?.cover(parts(point, "Point")?)))
}

/// `FGroundSolid::Triangle`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_solid_triangle(
    query: Option<&Snapshot>,
    options: Option<&GroundSolidOptions>,
    id: u32,
    beside: Option<&WorldXYZ>,
    out: Option<&mut GroundTriangle>,
) -> Bool {
    answer(query, out, |_| Ok(solid(query, options)?.triangle(id, beside.map(|at| [at.x, at.y, at.z]))))
}

/// `FGroundSolid::Raycast`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_solid_raycast(
    query: Option<&Snapshot>,
    options: Option<&GroundSolidOptions>,
    from: Option<&WorldXYZ>,
    travel: Option<&WorldXYZ>,
    out: Option<&mut GroundSolidHit>,
) -> Bool {
    answer(query, out, |_| Ok(solid(query, options)?.raycast(parts(from, "From")?, parts(travel, "Travel")?)))
}

/// `FGroundSolid::VisitChanges`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_solid_visit_changes(
    query: Option<&Snapshot>,
    options: Option<&GroundSolidOptions>,
    older: Option<&Snapshot>,
    visit: HostBoxVisitor,
    context: *mut c_void,
) -> TerrainStatus {
    status(|| {
        let visit = required(visit, "Visit")?;
        // SAFETY: the caller's callback and context.
        solid(query, options)?.visit_changes(older, |bounds| unsafe { visit(context, bounds) });
        Ok(())
    })
}

/// `FGroundSolid::DiffersUnder`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_solid_differs_under(
    query: Option<&Snapshot>,
    options: Option<&GroundSolidOptions>,
    older: Option<&Snapshot>,
    bounds: Option<&HostBox>,
) -> Bool {
    or_default(|| Ok(solid(query, options)?.differs_under(older, required(bounds, "Box")?)?.into()))
}

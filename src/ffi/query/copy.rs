//! Copies of rectangles.

use std::cell::Cell;

use super::QUERY;
use crate::ffi::boundary::{array, object, required, status};
use crate::query::{
    GroundClassMap, GroundHeightScale, GroundNormal, GroundRect, GroundStrides, Raster, Snapshot,
};
use crate::support::error::{Result, TerrainStatus};

/// The body of every copy. Null strides mean packed rows.
///
/// # Safety
/// `out` is the caller's buffer, with room for `rect` at `strides`.
#[inline(always)]
unsafe fn copy<T>(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    out: *mut T,
    strides: Option<&GroundStrides>,
    fill: impl FnOnce(&Snapshot, GroundRect, Raster<'_, T>) -> Result<()>,
) -> TerrainStatus {
    status(|| {
        let (query, rect) = (object(query, QUERY)?, *required(rect, "Rect")?);
        let strides = strides.copied().unwrap_or_default();
        query.check_posts(rect)?;
        // SAFETY: promised by the caller. They are cells because other threads may be filling the gaps.
        let values = unsafe { array(out.cast::<Cell<T>>(), strides.span(rect)?, "Out") }?;
        fill(query, rect, Raster::of_cells(values, strides))
    })
}

/// `FGroundQuery::CopyHeights`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_heights(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    out_mm: *mut i32,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { copy(query, rect, out_mm, strides, |query, rect, out| query.copy_heights(rect, out)) }
}

/// `FGroundQuery::CopyHeightsMetres`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_heights_metres(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    out_metres: *mut f32,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { copy(query, rect, out_metres, strides, |query, rect, out| query.copy_heights_metres(rect, out)) }
}

/// `FGroundQuery::MarkHolePosts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_mark_hole_posts(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    mark: f32,
    out_metres: *mut f32,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe {
        copy(query, rect, out_metres, strides, |query, rect, out| query.mark_hole_posts(rect, mark, out))
    }
}

/// `FGroundQuery::CopyHeights16`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_heights_u16(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    scale: Option<&GroundHeightScale>,
    out: *mut u16,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe {
        copy(query, rect, out, strides, |query, rect, out| {
            query.copy_heights_u16(rect, *required(scale, "Scale")?, out)
        })
    }
}

/// `FGroundQuery::CopyHeights16` for `int16_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_heights_i16(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    scale: Option<&GroundHeightScale>,
    out: *mut i16,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe {
        copy(query, rect, out, strides, |query, rect, out| {
            query.copy_heights_i16(rect, *required(scale, "Scale")?, out)
        })
    }
}

/// `FGroundQuery::CopyNormals`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_normals(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    out: *mut GroundNormal,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { copy(query, rect, out, strides, |query, rect, out| query.copy_normals(rect, out)) }
}

/// `FGroundQuery::CopyNormalsRgba`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_normals_rgba(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    out: *mut u32,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { copy(query, rect, out, strides, |query, rect, out| query.copy_normals_rgba(rect, out)) }
}

/// `FGroundQuery::CopyClasses`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_classes(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    out: *mut u8,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { copy(query, rect, out, strides, |query, rect, out| query.copy_classes(rect, out)) }
}

/// `FGroundQuery::CopyMaterials`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_materials(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    map: Option<&GroundClassMap>,
    out: *mut u8,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe {
        copy(query, rect, out, strides, |query, rect, out| {
            query.copy_materials(rect, required(map, "Map")?, out)
        })
    }
}

/// `FGroundQuery::CopyHoles`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_holes(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    out: *mut u8,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { copy(query, rect, out, strides, |query, rect, out| query.copy_holes(rect, out)) }
}

/// `FGroundQuery::CopyPaint`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_paint(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    layer: u8,
    out: *mut u8,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { copy(query, rect, out, strides, |query, rect, out| query.copy_paint(rect, layer, out)) }
}

/// `FGroundQuery::CopyPaintRgba`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_paint_rgba(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    first_layer: u8,
    out: *mut u32,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe {
        copy(query, rect, out, strides, |query, rect, out| query.copy_paint_rgba(rect, first_layer, out))
    }
}

/// `FGroundQuery::CopyLoose`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_copy_loose(
    query: Option<&Snapshot>,
    rect: Option<&GroundRect>,
    out: *mut u8,
    strides: Option<&GroundStrides>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { copy(query, rect, out, strides, |query, rect, out| query.copy_loose(rect, out)) }
}

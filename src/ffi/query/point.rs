//! Answers at points, and over rectangles.

use super::{QUERY, answer};
use crate::ffi::boundary::{array, buffer, object, or_default, required, status};
use crate::grid::{WorldXY, WorldXYZ};
use crate::ground::GroundMaterial;
use crate::query::{
    GroundHeightRange, GroundHeightScale, GroundLoose, GroundPaint, GroundRect, GroundSample, Snapshot,
};
use crate::support::abi_types::Bool;
use crate::support::error::TerrainStatus;

/// The body of every batch of points.
///
/// # Safety
/// `places` and `out` are the caller's arrays of `count` values.
#[inline(always)]
unsafe fn answer_each<T>(
    query: Option<&Snapshot>,
    places: *const WorldXY,
    count: usize,
    out: *mut T,
    ask: impl FnOnce(&Snapshot, &[WorldXY], &mut [T]),
) -> TerrainStatus {
    status(|| {
        // SAFETY: promised by the caller.
        let (places, out) = unsafe { (array(places, count, "Places")?, buffer(out, count, "Out")?) };
        object(query, QUERY).map(|query| ask(query, places, out))
    })
}

/// `FGroundQuery::HeightAt`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_height_at(
    query: Option<&Snapshot>,
    x: f64,
    y: f64,
    out_metres: Option<&mut f64>,
) -> Bool {
    answer(query, out_metres, |query| Ok(query.height_at(WorldXY { x, y })))
}

/// `FGroundQuery::NormalAt`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_normal_at(
    query: Option<&Snapshot>,
    x: f64,
    y: f64,
    out: Option<&mut WorldXYZ>,
) -> Bool {
    answer(query, out, |query| Ok(query.normal_at(WorldXY { x, y })))
}

/// `FGroundQuery::SlopeAt`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_slope_at(
    query: Option<&Snapshot>,
    x: f64,
    y: f64,
    out: Option<&mut f64>,
) -> Bool {
    answer(query, out, |query| Ok(query.slope_at(WorldXY { x, y })))
}

/// `FGroundQuery::ClassAt`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_class_at(
    query: Option<&Snapshot>,
    x: f64,
    y: f64,
    out: Option<&mut u8>,
) -> Bool {
    answer(query, out, |query| Ok(query.class_at(WorldXY { x, y })))
}

/// `FGroundQuery::PaintAt`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_paint_at(
    query: Option<&Snapshot>,
    x: f64,
    y: f64,
    out: Option<&mut GroundPaint>,
) -> Bool {
    answer(query, out, |query| Ok(query.paint_at(WorldXY { x, y })))
}

/// `FGroundQuery::IsHole`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_is_hole(query: Option<&Snapshot>, x: f64, y: f64) -> Bool {
    or_default(|| Ok(object(query, QUERY)?.is_hole(WorldXY { x, y }).into()))
}

/// `FGroundQuery::HeightsAt`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_heights_at(
    query: Option<&Snapshot>,
    places: *const WorldXY,
    count: usize,
    out_metres: *mut f64,
) -> TerrainStatus {
    // SAFETY: the caller's arrays.
    unsafe { answer_each(query, places, count, out_metres, Snapshot::heights_at) }
}

/// `FGroundQuery::SamplesAt`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_samples_at(
    query: Option<&Snapshot>,
    places: *const WorldXY,
    count: usize,
    out: *mut GroundSample,
) -> TerrainStatus {
    // SAFETY: the caller's arrays.
    unsafe { answer_each(query, places, count, out, Snapshot::samples_at) }
}

/// `FGroundQuery::PaintsAt`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_paints_at(
    query: Option<&Snapshot>,
    places: *const WorldXY,
    count: usize,
    out: *mut GroundPaint,
) -> TerrainStatus {
    // SAFETY: the caller's arrays.
    unsafe { answer_each(query, places, count, out, Snapshot::paints_at) }
}

/// `FGroundQuery::HeightRange`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_height_range(
    query: Option<&Snapshot>,
    posts: Option<&GroundRect>,
    out: Option<&mut GroundHeightRange>,
) -> TerrainStatus {
    status(|| {
        *required(out, "Out")? = object(query, QUERY)?.height_range(*required(posts, "Posts")?)?;
        Ok(())
    })
}

/// `FGroundQuery::HeightRangeOver`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_height_range_over(
    query: Option<&Snapshot>,
    lower: Option<&WorldXY>,
    upper: Option<&WorldXY>,
    out: Option<&mut GroundHeightRange>,
) -> Bool {
    answer(query, out, |query| {
        Ok(query.height_range_over(*required(lower, "Lower")?, *required(upper, "Upper")?))
    })
}

/// `FGroundQuery::FitHeightScale`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_fit_height_scale(
    query: Option<&Snapshot>,
    posts: Option<&GroundRect>,
    out: Option<&mut GroundHeightScale>,
) -> TerrainStatus {
    status(|| {
        *required(out, "Out")? = object(query, QUERY)?.fit_height_scale(*required(posts, "Posts")?)?;
        Ok(())
    })
}

/// `FGroundQuery::LooseAt`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_loose_at(
    query: Option<&Snapshot>,
    x: f64,
    y: f64,
    out: Option<&mut GroundLoose>,
) -> Bool {
    answer(query, out, |query| Ok(query.loose_at(WorldXY { x, y })))
}

/// `FGroundQuery::Material`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_material(
    query: Option<&Snapshot>,
    ground_class: u8,
    out: Option<&mut GroundMaterial>,
) -> Bool {
    answer(query, out, |query| Ok(Some(query.materials().of(ground_class))))
}

//! Features and edits on their own.

use super::boundary::{array, list_into, object, or_default, release, required, retain, status};
use crate::feature::{Feature, FeatureOp, FeaturePoint, PointsAddress, feature_footprint};
use crate::grid::{TerrainGrid, TileRange};
use crate::journal::ChangeCause;
use crate::support::abi_types::byte_enum;
use crate::support::error::{Result, TerrainStatus, ensure};
use crate::world::FeatureEdit;

const EDIT: &str = "FFeatureEdit";

byte_enum! {
    /// Which way to apply an edit.
    pub enum FeatureEditDirection {
        /// Take it back, with the cause `Undo`.
        Undo = 0,
        /// Make it again, with the cause `Commit`.
        Redo = 1,
    }
}

/// Where a feature can change the ground or the answers about it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FeatureFootprint {
    /// The tiles, batters included, clipped to the map.
    pub edit_tiles: TileRange,
}

/// # Safety
/// The feature's address and count are the caller's array, if its kind reads points.
pub(super) unsafe fn points_of<'a>(feature: &Feature) -> Result<&'a [FeaturePoint]> {
    if !feature.has_points() {
        return Ok(&[]);
    }
    feature.check_point_count(feature.point_count)?;
    // SAFETY: promised by the caller.
    unsafe { array(std::ptr::with_exposed_provenance(feature.points.0), feature.point_count, "Points") }
}

/// # Safety
/// `ops` is the caller's array, and each feature in it is as `points_of` needs.
pub(super) unsafe fn ops_with_points<'a>(
    ops: *const FeatureOp,
    count: usize,
) -> Result<Vec<(FeatureOp, &'a [FeaturePoint])>> {
    let with_points = |op: &FeatureOp| match op.kind.gives_feature() {
        false => Ok((*op, &[][..])),
        // SAFETY: promised by the caller.
        true => Ok((*op, unsafe { points_of(&op.feature) }?)),
    };
    // SAFETY: promised by the caller.
    unsafe { array(ops, count, "Ops") }?.iter().map(with_points).collect()
}

pub(super) fn pointing_at(feature: &Feature, points: &[FeaturePoint]) -> Feature {
    Feature {
        points: PointsAddress(
            points.first().map_or(0, |first| std::ptr::from_ref(first).expose_provenance()),
        ),
        ..*feature
    }
}

/// The edit as it is to be applied, and its cause.
pub(super) fn directed(
    edit: Option<&FeatureEdit>,
    direction: FeatureEditDirection,
) -> Result<(FeatureEdit, ChangeCause)> {
    let edit = object(edit, EDIT)?;
    ensure!(direction.is_known(), InvalidArgument, "{} is neither Undo nor Redo", direction.0);
    Ok(if direction == FeatureEditDirection::Undo {
        (edit.inverse(), ChangeCause::Undo)
    } else {
        (edit.clone(), ChangeCause::Commit)
    })
}

/// `FeatureFootprint`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_feature_footprint_abi2(
    feature: Option<&Feature>,
    grid: Option<&TerrainGrid>,
    out: Option<&mut FeatureFootprint>,
) -> TerrainStatus {
    status(|| {
        let (feature, out) = (required(feature, "Feature")?, required(out, "Out")?);
        // SAFETY: the caller's points.
        out.edit_tiles = feature_footprint(feature, unsafe { points_of(feature) }?, required(grid, "Grid")?)?;
        Ok(())
    })
}

/// `FFeatureEdit::Ops`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_feature_edit_ops(
    edit: Option<&FeatureEdit>,
    direction: FeatureEditDirection,
    out: *mut FeatureOp,
    capacity: usize,
) -> usize {
    or_default(|| {
        let (edit, _) = directed(edit, direction)?;
        let ops =
            edit.ops()?.map(|(op, points)| FeatureOp { feature: pointing_at(&op.feature, points), ..op });
        // SAFETY: the caller's buffer.
        unsafe { list_into(ops, out, capacity) }
    })
}

/// Increments the reference count of an edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_feature_edit_retain(edit: *const FeatureEdit) {
    // SAFETY: the caller's handle.
    unsafe { retain(edit) }
}

/// Decrements the reference count of an edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_feature_edit_release(edit: *const FeatureEdit) {
    // SAFETY: the caller's handle.
    unsafe { release(edit) }
}

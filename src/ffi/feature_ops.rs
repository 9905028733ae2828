//! A world's feature calls.

use super::boundary::{into_handle, object, or_default, required, share, status};
use super::feature_edit::{FeatureEditDirection, directed, ops_with_points, pointing_at};
use super::world::WORLD;
use crate::feature::{Feature, FeatureOp};
use crate::journal::ChangeCause;
use crate::support::abi_types::Bool;
use crate::support::error::TerrainStatus;
use crate::world::FeatureEdit;
use crate::world::{GroundReport, World};

/// `FTerrainWorld::ApplyFeatureOps` and, with `OutEdit`, `Commit`. The caller releases the edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_apply_feature_ops(
    world: *const World,
    ops: *const FeatureOp,
    count: usize,
    cause: ChangeCause,
    out_edit: Option<&mut *const FeatureEdit>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's handle and ops.
        let edit = unsafe { share(world, WORLD)?.apply_feature_ops(&ops_with_points(ops, count)?, cause) }?;
        if let Some(out) = out_edit {
            *out = into_handle(edit);
        }
        Ok(())
    })
}

/// `FTerrainWorld::Apply`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_apply_feature_edit(
    world: *const World,
    edit: Option<&FeatureEdit>,
    direction: FeatureEditDirection,
) -> TerrainStatus {
    status(|| {
        let (edit, cause) = directed(edit, direction)?;
        // SAFETY: the caller's handle.
        unsafe { share(world, WORLD) }?.apply_feature_edit(&edit, cause)
    })
}

/// `FTerrainWorld::PreviewFeatureOps`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_preview_feature_ops(
    world: *const World,
    ops: *const FeatureOp,
    count: usize,
    out_report: Option<&mut GroundReport>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's ops.
        let (ops, out) = (unsafe { ops_with_points(ops, count) }?, required(out_report, "OutReport")?);
        // SAFETY: the caller's handle.
        *out = unsafe { share(world, WORLD) }?.preview_feature_ops(&ops)?;
        Ok(())
    })
}

/// `FTerrainWorld::FindFeature`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_world_find_feature(
    world: Option<&World>,
    id: u64,
    out: Option<&mut Feature>,
) -> Bool {
    or_default(|| {
        let (found, out) = (object(world, WORLD)?.feature(id), required(out, "Out")?);
        Ok(found.map(|placed| *out = pointing_at(placed.feature(), placed.points())).is_some().into())
    })
}

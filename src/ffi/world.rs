//! The world: creation, settings, listeners and brushes.

use std::sync::Arc;

use libc::{c_char, c_void};

use super::boundary::{
    HostContext, array, attempt, buffer, into_handle, object, or_default, release, required, share, status,
};
use super::command::refusal;
use super::journal::read_changes;
use crate::command::{MaskRegistry, SculptCommand, SculptLimits, SculptRefusal};
use crate::grid::TerrainGrid;
use crate::ground::Base;
use crate::ground::{GroundMaterial, Materials};
use crate::journal::{ChangesRead, GroundChange, GroundCursor};
use crate::query::{GroundRect, Snapshot};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, TerrainStatus};
use crate::world::{GroundNotice, GroundReport, HeightsWrite, TerrainWorldOptions, VectorLevel, World};

pub(super) const WORLD: &str = "FTerrainWorld";

/// Runs after each publish, on the publishing thread. It may query the world, but not edit it.
pub type GroundListener = Option<unsafe extern "C" fn(context: *mut c_void, notice: *const GroundNotice)>;

pub(super) fn world_handle(world: impl Into<Arc<World>>) -> *const World {
    let world = world.into();
    world.add_host_handle();
    into_handle(world)
}

/// The end of every export that makes a world. Null options are the defaults.
pub(super) fn create_world(
    options: Option<&TerrainWorldOptions>,
    out: Option<&mut *const World>,
    base: impl FnOnce() -> Result<Base>,
) -> Result<()> {
    let out = required(out, "Out")?;
    *out = world_handle(World::new(Arc::new(base()?), &options.copied().unwrap_or_default())?);
    Ok(())
}

/// Null heights give flat ground.
///
/// # Safety
/// Unless null, `heights_mm` points to one height for each post of `grid`.
pub(super) unsafe fn base_of_heights(grid: TerrainGrid, heights_mm: *const i32) -> Result<Base> {
    if heights_mm.is_null() {
        return Base::flat(grid);
    }
    Base::validate_grid(&grid)?;
    let posts = (grid.cells_x as usize + 1) * (grid.cells_y as usize + 1);
    // SAFETY: promised by the caller.
    Base::from_heights(grid, unsafe { array(heights_mm, posts, "Heights_mm") }?)
}

/// `FTerrainWorld::Create`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_create_abi2(
    grid: Option<&TerrainGrid>,
    heights_mm: *const i32,
    options: Option<&TerrainWorldOptions>,
    out: Option<&mut *const World>,
) -> TerrainStatus {
    // SAFETY: the caller's array.
    status(|| create_world(options, out, || unsafe { base_of_heights(*required(grid, "Grid")?, heights_mm) }))
}

/// Destroys a world. Its snapshots live on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_release(world: *const World) {
    // SAFETY: the caller's handle.
    unsafe {
        if let Some(world) = world.as_ref() {
            world.drop_host_handle();
        }
        release(world);
    }
}

/// `FTerrainWorld::Query`. The caller releases the result.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_world_query(world: Option<&World>) -> *const Snapshot {
    or_default(|| Ok(into_handle::<Snapshot>(object(world, WORLD)?.query())))
}

/// The world's mask registry, to fill a slot with. The caller releases the result.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_world_masks(world: Option<&World>) -> *const MaskRegistry {
    or_default(|| Ok(into_handle::<MaskRegistry>(object(world, WORLD)?.masks().clone())))
}

/// `FTerrainWorld::ApplyBrush`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_apply_brush(
    world: *const World,
    command: Option<&SculptCommand>,
    limits: Option<&SculptLimits>,
    out_report: Option<&mut GroundReport>,
) -> SculptRefusal {
    refusal(|| {
        // SAFETY: the caller's handle.
        let (world, command) = (unsafe { share(world, WORLD) }?, required(command, "Command")?);
        Ok(match out_report {
            Some(out) => world.apply_reported(command, limits).map(|report| *out = report),
            None => world.apply(command, limits),
        })
    })
}

/// `FTerrainWorld::PreviewBrush`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_preview_brush(
    world: *const World,
    command: Option<&SculptCommand>,
    limits: Option<&SculptLimits>,
    out_report: Option<&mut GroundReport>,
) -> SculptRefusal {
    refusal(|| {
        let out = required(out_report, "OutReport")?;
        // SAFETY: the caller's handle.
        Ok(unsafe { share(world, WORLD) }?
            .preview(required(command, "Command")?, limits)
            .map(|report| *out = report))
    })
}

/// `FTerrainWorld::ApplyBrushes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_apply_brushes(
    world: *const World,
    commands: *const SculptCommand,
    count: usize,
    limits: Option<&SculptLimits>,
    out_refusals: *mut SculptRefusal,
) -> usize {
    // SAFETY: the caller's handle and arrays.
    unsafe {
        batch(commands, count, out_refusals, |commands, refused| {
            share(world, WORLD)?.apply_batch(commands, limits, refused)
        })
    }
}

/// The body of a batch of commands. Returns how many were accepted.
///
/// # Safety
/// The caller's arrays, of which the second may be null.
pub(super) unsafe fn batch(
    commands: *const SculptCommand,
    count: usize,
    out_refusals: *mut SculptRefusal,
    apply: impl FnOnce(&[SculptCommand], &mut dyn FnMut(usize, SculptRefusal)) -> Result<()>,
) -> usize {
    or_default(|| {
        let wanted = if out_refusals.is_null() { 0 } else { count };
        // SAFETY: promised by the caller.
        let refusals = unsafe { buffer(out_refusals, wanted, "OutRefusals") }?;
        refusals.fill(SculptRefusal::None);
        let mut accepted = count;
        let mut refused = |index: usize, refusal| {
            accepted -= 1;
            if let Some(slot) = refusals.get_mut(index) {
                *slot = refusal;
            }
        };
        // SAFETY: promised by the caller.
        let outcome = attempt(|| apply(unsafe { array(commands, count, "Commands") }?, &mut refused));
        if let Err(failure) = &outcome {
            refusals.fill(failure.clone().into());
        }
        outcome.map(|()| accepted)
    })
}

/// # Safety
/// `heights_mm` is the caller's, with a height for each of `posts`.
pub(super) unsafe fn heights_write<'a>(
    stroke: u32,
    posts: Option<&GroundRect>,
    heights_mm: *const i32,
    limits: Option<&'a SculptLimits>,
) -> Result<HeightsWrite<'a>> {
    let posts = *required(posts, "Posts")?;
    // SAFETY: promised by the caller.
    let heights_mm =
        unsafe { array(heights_mm, posts.width as usize * posts.height as usize, "Heights_mm") }?;
    Ok(HeightsWrite { stroke, posts, heights_mm, limits })
}

/// `FTerrainWorld::WriteHeights`. `Limits` and `OutReport` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_write_heights(
    world: *const World,
    stroke: u32,
    posts: Option<&GroundRect>,
    heights_mm: *const i32,
    limits: Option<&SculptLimits>,
    out_report: Option<&mut GroundReport>,
) -> TerrainStatus {
    // SAFETY: the caller's handle and array.
    status(|| unsafe {
        share(world, WORLD)?.write_heights(&heights_write(stroke, posts, heights_mm, limits)?, out_report)
    })
}

/// `FTerrainWorld::SetMaterials`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_set_materials(
    world: *const World,
    materials: *const GroundMaterial,
    count: usize,
) -> TerrainStatus {
    // SAFETY: the caller's handle and array.
    status(|| unsafe {
        share(world, WORLD)?.set_materials(&Materials::new(array(materials, count, "Materials")?)?)
    })
}

/// `FTerrainWorld::SetFarData`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_world_set_far_data(world: Option<&World>, on: Bool) -> TerrainStatus {
    status(|| object(world, WORLD)?.set_far_data(on.get()))
}

/// `FTerrainWorld::SetRecordSeq`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_world_set_record_seq(world: Option<&World>, seq: u64) -> TerrainStatus {
    status(|| object(world, WORLD)?.set_record_seq(seq))
}

/// `FTerrainWorld::FarChanges`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_far_changes(
    world: Option<&World>,
    cursor: Option<&mut GroundCursor>,
    out: *mut GroundChange,
    capacity: usize,
    out_read: Option<&mut ChangesRead>,
) {
    // SAFETY: the caller's buffer.
    unsafe {
        read_changes(cursor, (out, capacity), out_read, |cursor, out| {
            Ok(object(world, WORLD)?.far_changes(cursor, out))
        })
    }
}

/// `FTerrainWorld::StateHash`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_world_state_hash(world: Option<&World>) -> u64 {
    or_default(|| Ok(object(world, WORLD)?.state_hash()))
}

/// `FTerrainWorld::VectorLevel`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_world_vector_level(world: Option<&World>) -> VectorLevel {
    or_default(|| Ok(object(world, WORLD)?.vector_level()))
}

/// The enumerator's name. Static text.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_vector_level_name(level: VectorLevel) -> *const c_char {
    level.name().as_ptr()
}

/// `FTerrainWorld::AddListener`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_add_listener(
    world: Option<&World>,
    listener: GroundListener,
    context: *mut c_void,
) -> u64 {
    or_default(|| {
        let (listener, context) = (required(listener, "Listener")?, HostContext::new(context));
        // SAFETY: the host keeps the callback and its context valid until it removes the listener.
        Ok(object(world, WORLD)?.add_listener(move |notice| unsafe { listener(context.get(), notice) }))
    })
}

/// `FTerrainWorld::RemoveListener`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_world_remove_listener(world: Option<&World>, id: u64) -> Bool {
    or_default(|| Ok(object(world, WORLD)?.remove_listener(id).into()))
}

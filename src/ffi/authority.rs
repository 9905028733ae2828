//! The server's side of replication.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use libc::c_void;
use parking_lot::MutexGuard;

use super::boundary::{
    Exclusive, HostContext, array, buffer, exclusive, into_handle, object, or_default, release, required,
    share, status,
};
use super::command::refusal;
use super::feature_edit::{FeatureEditDirection, directed, ops_with_points};
use super::replayer::Replayer;
use super::world::{WORLD, batch, heights_write};
use crate::command::{SculptCommand, SculptLimits, SculptRefusal};
use crate::feature::FeatureOp;
use crate::grid::WorldXY;
use crate::ground::{GroundMaterial, Materials};
use crate::query::GroundRect;
use crate::replication::{
    self, Checkpoint, EarthLoad, RecordLog, Request, SculptAuthorityOptions, SculptRules,
};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, TerrainStatus};
use crate::world::FeatureEdit;
use crate::world::{GroundReport, World};

const AUTHORITY: &str = "FSculptAuthority";

/// What an `FSculptAuthority` holds.
pub struct Authority {
    calls: Exclusive<replication::Authority>,
    /// Answers questions while a call runs.
    log: Arc<RecordLog>,
    /// A call goes on after one of its callbacks has destroyed the wrapper, and must then leave the sink alone.
    released: Arc<AtomicBool>,
}

/// Gets each record, in order, to send to every client and to append to a file. The bytes last until it returns.
pub type SculptRecordSink =
    Option<unsafe extern "C" fn(context: *mut c_void, seq: u64, record: *const u8, size: usize)>;

/// Sees a command that has passed every other rule, and what it will move. Returning false refuses it as `Vetoed`.
pub type SculptVeto = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        command: *const SculptCommand,
        report: *const GroundReport,
    ) -> Bool,
>;

/// Who sent a command, and under which rules.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SculptRequest {
    /// The host's own number for the player.
    pub player: u64,
    /// The host's clock, in seconds from any start.
    pub now_seconds: f64,
    /// Where the player is, in metres. Read only if the rules set a reach.
    pub position: WorldXY,
    /// What the player may do with the tool in hand.
    pub rules: SculptRules,
    /// The game's own say. May be null.
    pub allow: SculptVeto,
    /// Handed to `Allow`.
    pub context: *mut c_void,
}

impl Authority {
    /// # Safety
    /// The host keeps the callback and its context valid until it releases the result.
    unsafe fn start(
        sink: SculptRecordSink,
        context: *mut c_void,
        out: Option<&mut *const Self>,
        make: impl FnOnce(replication::Sink) -> Result<replication::Authority>,
    ) -> Result<()> {
        let (sink, context, out) =
            (required(sink, "Sink")?, HostContext::new(context), required(out, "Out")?);
        let released = Arc::new(AtomicBool::new(false));
        let is_released = released.clone();
        let authority = make(Box::new(move |seq, record| {
            if !is_released.load(Ordering::Relaxed) {
                // SAFETY: promised by the caller.
                unsafe { sink(context.get(), seq, record.as_ptr(), record.len()) }
            }
        }))?;
        *out = into_handle(Self { log: authority.log().clone(), calls: Exclusive::new(authority), released });
        Ok(())
    }

    #[inline(always)]
    fn lock(handle: Option<&Self>) -> Result<MutexGuard<'_, replication::Authority>> {
        exclusive(handle.map(|authority| &authority.calls), AUTHORITY)
    }

    /// Runs a call whose callbacks may destroy the authority.
    ///
    /// # Safety
    /// `handle` is the caller's.
    #[inline(always)]
    unsafe fn edit<T>(handle: *const Self, call: impl FnOnce(&mut replication::Authority) -> T) -> Result<T> {
        // SAFETY: promised by the caller.
        let held = unsafe { share(handle, AUTHORITY) }?;
        Ok(call(&mut *Self::lock(Some(&held))?))
    }
}

/// `FSculptAuthority::Create`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_create(
    world: *const World,
    options: Option<&SculptAuthorityOptions>,
    sink: SculptRecordSink,
    context: *mut c_void,
    out: Option<&mut *const Authority>,
) -> TerrainStatus {
    // SAFETY: the caller's handle and callback.
    status(|| unsafe {
        let (world, options) = (share(world, WORLD)?, required(options, "Options")?);
        Authority::start(sink, context, out, |sink| replication::Authority::new(world, options, sink))
    })
}

/// `FSculptAuthority::Resume`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_resume(
    replayer: Option<&Replayer>,
    options: Option<&SculptAuthorityOptions>,
    sink: SculptRecordSink,
    context: *mut c_void,
    out: Option<&mut *const Authority>,
) -> TerrainStatus {
    status(|| {
        let (replayer, options) = (Replayer::lock(replayer)?, required(options, "Options")?);
        // SAFETY: the caller's callback.
        unsafe {
            Authority::start(sink, context, out, |sink| {
                replication::Authority::resume(&replayer, options, sink)
            })
        }
    })
}

/// Destroys an authority.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_release(authority: *const Authority) {
    // SAFETY: the caller's handle.
    unsafe {
        if let Some(authority) = authority.as_ref() {
            authority.released.store(true, Ordering::Relaxed);
        }
        release(authority);
    }
}

/// `FSculptAuthority::Submit`. `OutSeq` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_submit(
    authority: *const Authority,
    request: Option<&SculptRequest>,
    data: *const u8,
    size: usize,
    out_seq: Option<&mut u64>,
) -> SculptRefusal {
    // SAFETY: the caller's arguments.
    unsafe { orrery_authority_submit_reported(authority, request, data, size, out_seq, None) }
}

/// `FSculptAuthority::Submit` with a report. `OutSeq` and `OutReport` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_submit_reported(
    authority: *const Authority,
    request: Option<&SculptRequest>,
    data: *const u8,
    size: usize,
    out_seq: Option<&mut u64>,
    out_report: Option<&mut GroundReport>,
) -> SculptRefusal {
    let (mut seq, mut moved) = (0, None);
    let verdict = refusal(|| {
        let &SculptRequest { player, now_seconds, position, ref rules, allow, context } =
            required(request, "Request")?;
        let mut see = |command: &SculptCommand, report: &GroundReport| {
            moved = Some(*report);
            // SAFETY: the host gave the callback and its context together.
            allow.is_none_or(|allow| unsafe { allow(context, command, report) }.get())
        };
        // Volumes take time to measure, so they are left out unless someone reads them.
        let allow = (allow.is_some() || out_report.is_some()).then_some(&mut see as _);
        let request = Request { player, now_seconds, position, rules, allow };
        // SAFETY: the caller's handle and bytes.
        let verdict = unsafe {
            let bytes = array(data, size, "Data")?;
            Authority::edit(authority, |authority| authority.submit(request, bytes))
        }?;
        Ok(verdict.map(|accepted| seq = accepted))
    });
    if let Some(out) = out_seq {
        *out = seq;
    }
    if let Some(out) = out_report {
        *out = moved.filter(|_| seq != 0).unwrap_or_default();
    }
    verdict
}

/// `FSculptAuthority::ApplyBrush`. `OutReport` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_apply_brush(
    authority: *const Authority,
    command: Option<&SculptCommand>,
    limits: Option<&SculptLimits>,
    out_report: Option<&mut GroundReport>,
) -> SculptRefusal {
    refusal(|| {
        let command = required(command, "Command")?;
        // SAFETY: the caller's handle.
        unsafe {
            Authority::edit(authority, |authority| {
                authority.apply_reported(command, limits, out_report).map(drop)
            })
        }
    })
}

/// `FSculptAuthority::ApplyBrushes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_apply_brushes(
    authority: *const Authority,
    commands: *const SculptCommand,
    count: usize,
    limits: Option<&SculptLimits>,
    out_refusals: *mut SculptRefusal,
) -> usize {
    // SAFETY: the caller's handle and arrays.
    unsafe {
        batch(commands, count, out_refusals, |commands, refused| {
            Authority::edit(authority, |authority| authority.apply_batch(commands, limits, refused))?
        })
    }
}

/// `FSculptAuthority::WriteHeights`. `Limits` and `OutReport` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_write_heights(
    authority: *const Authority,
    stroke: u32,
    posts: Option<&GroundRect>,
    heights_mm: *const i32,
    limits: Option<&SculptLimits>,
    out_report: Option<&mut GroundReport>,
) -> TerrainStatus {
    // SAFETY: the caller's handle and array.
    status(|| unsafe {
        let write = heights_write(stroke, posts, heights_mm, limits)?;
        Authority::edit(authority, |authority| authority.write_heights(&write, out_report))?
    })
}

/// `FSculptAuthority::SetMaterials`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_set_materials(
    authority: *const Authority,
    materials: *const GroundMaterial,
    count: usize,
) -> TerrainStatus {
    // SAFETY: the caller's handle and array.
    status(|| unsafe {
        let materials = Materials::new(array(materials, count, "Materials")?)?;
        Authority::edit(authority, |authority| authority.set_materials(&materials))?
    })
}

/// `FSculptAuthority::LoadOf`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_load_of(
    authority: Option<&Authority>,
    player: u64,
    out: Option<&mut EarthLoad>,
) -> TerrainStatus {
    status(|| {
        *required(out, "Out")? = Authority::lock(authority)?.load_of(player);
        Ok(())
    })
}

/// `FSculptAuthority::SetLoad`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_set_load(
    authority: Option<&Authority>,
    player: u64,
    load: Option<&EarthLoad>,
) -> TerrainStatus {
    status(|| Authority::lock(authority)?.set_load(player, required(load, "Load")?))
}

/// `FSculptAuthority::Commit`. The caller releases the edit. `OutReport` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_commit(
    authority: *const Authority,
    ops: *const FeatureOp,
    count: usize,
    out_edit: Option<&mut *const FeatureEdit>,
    out_report: Option<&mut GroundReport>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's ops.
        let (ops, out) = (unsafe { ops_with_points(ops, count) }?, required(out_edit, "OutEdit")?);
        // SAFETY: the caller's handle.
        *out = into_handle(unsafe {
            Authority::edit(authority, |authority| authority.commit(&ops, out_report))
        }??);
        Ok(())
    })
}

/// `FSculptAuthority::Apply`. `OutReport` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_apply_feature_edit(
    authority: *const Authority,
    edit: Option<&FeatureEdit>,
    direction: FeatureEditDirection,
    out_report: Option<&mut GroundReport>,
) -> TerrainStatus {
    status(|| {
        let (edit, cause) = directed(edit, direction)?;
        // SAFETY: the caller's handle.
        unsafe {
            Authority::edit(authority, |authority| authority.apply_feature_edit(&edit, cause, out_report))
        }?
    })
}

/// `FSculptAuthority::Seq`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_seq(authority: Option<&Authority>) -> u64 {
    or_default(|| Ok(object(authority, AUTHORITY)?.log.seq()))
}

/// `FSculptAuthority::RecordHash`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_record_hash(authority: *const Authority) -> u64 {
    // SAFETY: the caller's handle.
    or_default(|| unsafe { Authority::edit(authority, replication::Authority::record_hash) }?)
}

/// `FSculptAuthority::CopyRecord`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_copy_record(
    authority: Option<&Authority>,
    seq: u64,
    out: *mut u8,
    capacity: usize,
) -> usize {
    or_default(|| {
        // SAFETY: the caller's buffer.
        let out = unsafe { buffer(out, capacity, "Out") }?;
        Ok(object(authority, AUTHORITY)?.log.with_record(seq, |record| {
            let record = record.unwrap_or_default();
            if let Some(out) = out.get_mut(..record.len()) {
                out.copy_from_slice(record);
            }
            record.len()
        }))
    })
}

/// `FSculptAuthority::Checkpoint`. The caller releases the result.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_checkpoint(authority: Option<&Authority>) -> *const Checkpoint {
    or_default(|| Ok(into_handle(object(authority, AUTHORITY)?.log.checkpoint()?)))
}

/// `FSculptAuthority::RemovePlayer`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_remove_player(
    authority: Option<&Authority>,
    player: u64,
) -> TerrainStatus {
    status(|| Authority::lock(authority)?.remove_player(player))
}

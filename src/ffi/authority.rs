//! The server's side of replication.

use libc::c_void;

use super::boundary::{
    Exclusive, HostContext, array, buffer, exclusive, into_handle, or_default, release, required, share,
    status,
};
use super::command::refusal;
use super::feature_edit::{FeatureEditDirection, directed, ops_with_points};
use super::replayer::{REPLAYER, Replayer};
use super::world::WORLD;
use crate::bytes::Bool;
use crate::command::{SculptCommand, SculptLimits, SculptRefusal};
use crate::error::{Result, TerrainStatus};
use crate::feature::FeatureOp;
use crate::grid::WorldXY;
use crate::replication::{self, Checkpoint, Request, SculptAuthorityOptions, SculptRules};
use crate::stack::FeatureEdit;
use crate::world::{GroundReport, World};

const AUTHORITY: &str = "FSculptAuthority";

type Authority = Exclusive<replication::Authority>;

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

/// # Safety
/// The host keeps the callback and its context valid while the result lives.
unsafe fn sink_of(
    sink: SculptRecordSink,
    context: *mut c_void,
) -> Result<impl FnMut(u64, &[u8]) + Send + 'static> {
    let (sink, context) = (required(sink, "Sink")?, HostContext::new(context));
    // SAFETY: promised by the caller.
    Ok(move |seq, record: &[u8]| unsafe { sink(context.get(), seq, record.as_ptr(), record.len()) })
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
    status(|| {
        // SAFETY: the caller's handle and callback.
        let (world, sink, out) =
            unsafe { (share(world, WORLD)?, sink_of(sink, context)?, required(out, "Out")?) };
        *out = into_handle(Authority::new(replication::Authority::new(
            world,
            required(options, "Options")?,
            sink,
        )?));
        Ok(())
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
        // SAFETY: the caller's callback.
        let (replayer, sink, out) =
            (exclusive(replayer, REPLAYER)?, unsafe { sink_of(sink, context) }?, required(out, "Out")?);
        *out = into_handle(Authority::new(replication::Authority::resume(
            &replayer,
            required(options, "Options")?,
            sink,
        )?));
        Ok(())
    })
}

/// Destroys an authority.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_release(authority: *const Authority) {
    // SAFETY: the caller's handle.
    unsafe { release(authority) }
}

/// `FSculptAuthority::Submit`. `OutSeq` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_submit(
    authority: Option<&Authority>,
    request: Option<&SculptRequest>,
    data: *const u8,
    size: usize,
    out_seq: Option<&mut u64>,
) -> SculptRefusal {
    let mut unwanted = 0;
    let out_seq = out_seq.unwrap_or(&mut unwanted);
    *out_seq = 0;
    refusal(|| {
        let &SculptRequest { player, now_seconds, position, ref rules, allow, context } =
            required(request, "Request")?;
        let mut allow = allow.map(|allow| {
            move |command: &SculptCommand, report: &GroundReport| {
                // SAFETY: the host gave the callback and its context together.
                unsafe { allow(context, command, report) }.get()
            }
        });
        let request =
            Request { player, now_seconds, position, rules, allow: allow.as_mut().map(|allow| allow as _) };
        // SAFETY: the caller's bytes.
        let verdict = exclusive(authority, AUTHORITY)?.submit(request, unsafe { array(data, size, "Data") }?);
        Ok(verdict.map(|seq| *out_seq = seq))
    })
}

/// `FSculptAuthority::ApplyBrush`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_apply_brush(
    authority: Option<&Authority>,
    command: Option<&SculptCommand>,
    limits: Option<&SculptLimits>,
) -> SculptRefusal {
    refusal(|| Ok(exclusive(authority, AUTHORITY)?.apply(required(command, "Command")?, limits).map(drop)))
}

/// `FSculptAuthority::Commit`. The caller releases the edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_authority_commit(
    authority: Option<&Authority>,
    ops: *const FeatureOp,
    count: usize,
    out_edit: Option<&mut *const FeatureEdit>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's ops.
        let (ops, out) = (unsafe { ops_with_points(ops, count) }?, required(out_edit, "OutEdit")?);
        *out = into_handle(exclusive(authority, AUTHORITY)?.commit(&ops)?);
        Ok(())
    })
}

/// `FSculptAuthority::Apply`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_apply_feature_edit(
    authority: Option<&Authority>,
    edit: Option<&FeatureEdit>,
    direction: FeatureEditDirection,
) -> TerrainStatus {
    status(|| {
        let (edit, cause) = directed(edit, direction)?;
        exclusive(authority, AUTHORITY)?.apply_feature_edit(&edit, cause)
    })
}

/// `FSculptAuthority::Seq`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_seq(authority: Option<&Authority>) -> u64 {
    or_default(|| Ok(exclusive(authority, AUTHORITY)?.seq()))
}

/// `FSculptAuthority::RecordHash`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_record_hash(authority: Option<&Authority>) -> u64 {
    or_default(|| Ok(exclusive(authority, AUTHORITY)?.record_hash()))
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
        let authority = exclusive(authority, AUTHORITY)?;
        let record = authority.record(seq).unwrap_or_default();
        // SAFETY: the caller's buffer.
        if let Some(out) = unsafe { buffer(out, capacity, "Out") }?.get_mut(..record.len()) {
            out.copy_from_slice(record);
        }
        Ok(record.len())
    })
}

/// `FSculptAuthority::Checkpoint`. The caller releases the result.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_checkpoint(authority: Option<&Authority>) -> *const Checkpoint {
    or_default(|| Ok(into_handle(exclusive(authority, AUTHORITY)?.checkpoint())))
}

/// `FSculptAuthority::RemovePlayer`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_authority_remove_player(
    authority: Option<&Authority>,
    player: u64,
) -> TerrainStatus {
    status(|| exclusive(authority, AUTHORITY)?.remove_player(player))
}

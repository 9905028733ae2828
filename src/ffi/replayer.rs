//! A client's side of replication.

use libc::c_char;

use std::sync::Arc;

use parking_lot::MutexGuard;

use super::boundary::{
    Exclusive, array, attempt, exclusive, into_handle, list_into, object, or_default, path, release,
    required, share, status,
};
use super::command::refusal;
use super::world::{WORLD, world_handle};
use crate::command::{SculptCommand, SculptLimits, SculptRefusal};
use crate::replication::{self, ReplayProgress, SculptReplayState, SculptReplayerOptions, SculptSeqRange};
use crate::stream::GroundPageRequest;
use crate::support::error::{Result, TerrainStatus};
use crate::world::World;

const REPLAYER: &str = "FSculptReplayer";

/// What an `FSculptReplayer` holds.
pub struct Replayer {
    calls: Exclusive<replication::Replayer>,
    /// Answers questions while a call runs.
    progress: Arc<ReplayProgress>,
}

impl Replayer {
    #[inline(always)]
    pub(super) fn lock(handle: Option<&Self>) -> Result<MutexGuard<'_, replication::Replayer>> {
        exclusive(handle.map(|replayer| &replayer.calls), REPLAYER)
    }

    /// Runs a call whose callbacks may destroy the replayer.
    ///
    /// # Safety
    /// `handle` is the caller's.
    #[inline(always)]
    unsafe fn edit<T>(
        handle: *const Self,
        call: impl FnOnce(&mut replication::Replayer) -> Result<T>,
    ) -> Result<T> {
        // SAFETY: promised by the caller.
        let held = unsafe { share(handle, REPLAYER) }?;
        call(&mut *Self::lock(Some(&held))?)
    }
}

/// `FSculptReplayer::Create`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_create(
    world: *const World,
    options: Option<&SculptReplayerOptions>,
    out: Option<&mut *const Replayer>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's handle.
        let (world, out) = (unsafe { share(world, WORLD) }?, required(out, "Out")?);
        let replayer = replication::Replayer::new(world, required(options, "Options")?)?;
        *out =
            into_handle(Replayer { progress: replayer.progress().clone(), calls: Exclusive::new(replayer) });
        Ok(())
    })
}

/// Destroys a replayer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_release(replayer: *const Replayer) {
    // SAFETY: the caller's handle.
    unsafe { release(replayer) }
}

/// `FSculptReplayer::Join`, from memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_join(
    replayer: *const Replayer,
    data: *const u8,
    size: usize,
) -> TerrainStatus {
    // SAFETY: the caller's handle and bytes.
    status(|| unsafe { Replayer::edit(replayer, |replayer| replayer.join(array(data, size, "Data")?)) })
}

/// `FSculptReplayer::Join`, from a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_join_file(
    replayer: *const Replayer,
    utf8_path: *const c_char,
) -> TerrainStatus {
    // SAFETY: the caller's handle and text.
    status(|| unsafe { Replayer::edit(replayer, |replayer| replayer.join_file(path(utf8_path)?)) })
}

/// `FSculptReplayer::ReceivePiece`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_receive_piece(
    replayer: *const Replayer,
    piece: *const u8,
    size: usize,
) -> TerrainStatus {
    // SAFETY: the caller's handle and bytes.
    status(|| unsafe {
        Replayer::edit(replayer, |replayer| replayer.receive_piece(array(piece, size, "Piece")?))
    })
}

/// `FSculptReplayer::Receive`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_receive(
    replayer: Option<&Replayer>,
    record: *const u8,
    size: usize,
) -> TerrainStatus {
    // SAFETY: the caller's bytes.
    status(|| Replayer::lock(replayer)?.receive(unsafe { array(record, size, "Record") }?))
}

/// `FSculptReplayer::Apply`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_apply(replayer: *const Replayer, max_work: u64) -> TerrainStatus {
    // SAFETY: the caller's handle.
    status(|| unsafe { Replayer::edit(replayer, |replayer| replayer.apply(max_work)) })
}

/// `FSculptReplayer::ReplayFile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_replay_file(
    replayer: *const Replayer,
    utf8_path: *const c_char,
) -> TerrainStatus {
    // SAFETY: the caller's handle and text.
    status(|| unsafe { Replayer::edit(replayer, |replayer| replayer.replay_file(path(utf8_path)?)) })
}

/// `FSculptReplayer::Seq`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replayer_seq(replayer: Option<&Replayer>) -> u64 {
    or_default(|| Ok(object(replayer, REPLAYER)?.progress.seq()))
}

/// `FSculptReplayer::State`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replayer_state(replayer: Option<&Replayer>) -> SculptReplayState {
    attempt(|| Ok(Replayer::lock(replayer)?.state())).unwrap_or_else(|failure| match failure.status {
        TerrainStatus::Busy => SculptReplayState::Busy,
        _ => SculptReplayState::NeedsJoin,
    })
}

/// The enumerator's name. Static text.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replay_state_name(state: SculptReplayState) -> *const c_char {
    state.name().as_ptr()
}

/// `FSculptReplayer::Missing`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_missing(
    replayer: Option<&Replayer>,
    out: *mut SculptSeqRange,
    capacity: usize,
) -> usize {
    // SAFETY: the caller's buffer.
    or_default(|| unsafe { list_into(object(replayer, REPLAYER)?.progress.missing(), out, capacity) })
}

/// `FSculptReplayer::NeededOverlays`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_needed_overlays(
    replayer: Option<&Replayer>,
    out: *mut GroundPageRequest,
    capacity: usize,
) -> usize {
    or_default(|| {
        let pages = object(replayer, REPLAYER)?.progress.needed_pages();
        // SAFETY: the caller's buffer.
        unsafe { list_into(pages.into_iter().map(GroundPageRequest::fine), out, capacity) }
    })
}

/// `FSculptReplayer::PredictedWorld`. The caller releases the world.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replayer_predicted_world(
    replayer: Option<&Replayer>,
    out: Option<&mut *const World>,
) -> TerrainStatus {
    status(|| {
        let out = required(out, "Out")?;
        *out = world_handle(Replayer::lock(replayer)?.predicted()?);
        Ok(())
    })
}

/// `FSculptReplayer::Predict`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_predict(
    replayer: *const Replayer,
    command: Option<&SculptCommand>,
    limits: Option<&SculptLimits>,
    out_ticket: Option<&mut u64>,
) -> SculptRefusal {
    refusal(|| {
        let (command, out) = (required(command, "Command")?, required(out_ticket, "OutTicket")?);
        // SAFETY: the caller's handle.
        let ticket = unsafe { Replayer::edit(replayer, |replayer| Ok(replayer.predict(command, limits))) }?;
        Ok(ticket.map(|ticket| *out = ticket))
    })
}

/// `FSculptReplayer::Settle`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_settle(
    replayer: *const Replayer,
    ticket: u64,
    seq: u64,
) -> TerrainStatus {
    // SAFETY: the caller's handle.
    status(|| unsafe { Replayer::edit(replayer, |replayer| replayer.settle(ticket, seq)) })
}

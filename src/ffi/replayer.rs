//! A client's side of replication.

use libc::c_char;

use super::boundary::{
    Exclusive, array, exclusive, into_handle, list_into, or_default, path, release, required, share, status,
};
use super::command::refusal;
use super::world::WORLD;
use crate::command::{SculptCommand, SculptLimits, SculptRefusal};
use crate::error::TerrainStatus;
use crate::file::read_file;
use crate::replication::{self, SculptReplayState, SculptReplayerOptions, SculptSeqRange};
use crate::stream::GroundPageRequest;
use crate::world::World;

pub(super) const REPLAYER: &str = "FSculptReplayer";

pub(super) type Replayer = Exclusive<replication::Replayer>;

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
        *out = into_handle(Replayer::new(replication::Replayer::new(world, required(options, "Options")?)));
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
    replayer: Option<&Replayer>,
    data: *const u8,
    size: usize,
) -> TerrainStatus {
    // SAFETY: the caller's bytes.
    status(|| exclusive(replayer, REPLAYER)?.join(unsafe { array(data, size, "Data") }?))
}

/// `FSculptReplayer::Join`, from a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_join_file(
    replayer: Option<&Replayer>,
    utf8_path: *const c_char,
) -> TerrainStatus {
    // SAFETY: the caller's text.
    status(|| exclusive(replayer, REPLAYER)?.join(&read_file(unsafe { path(utf8_path) }?)?))
}

/// `FSculptReplayer::ReceivePiece`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_receive_piece(
    replayer: Option<&Replayer>,
    piece: *const u8,
    size: usize,
) -> TerrainStatus {
    // SAFETY: the caller's bytes.
    status(|| exclusive(replayer, REPLAYER)?.receive_piece(unsafe { array(piece, size, "Piece") }?))
}

/// `FSculptReplayer::Receive`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_receive(
    replayer: Option<&Replayer>,
    record: *const u8,
    size: usize,
) -> TerrainStatus {
    // SAFETY: the caller's bytes.
    status(|| exclusive(replayer, REPLAYER)?.receive(unsafe { array(record, size, "Record") }?))
}

/// `FSculptReplayer::Apply`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replayer_apply(replayer: Option<&Replayer>, most_work: u64) -> TerrainStatus {
    status(|| exclusive(replayer, REPLAYER)?.apply(most_work))
}

/// `FSculptReplayer::ReplayFile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_replay_file(
    replayer: Option<&Replayer>,
    utf8_path: *const c_char,
) -> TerrainStatus {
    // SAFETY: the caller's text.
    status(|| exclusive(replayer, REPLAYER)?.replay_file(unsafe { path(utf8_path) }?))
}

/// `FSculptReplayer::Seq`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replayer_seq(replayer: Option<&Replayer>) -> u64 {
    or_default(|| Ok(exclusive(replayer, REPLAYER)?.seq()))
}

/// `FSculptReplayer::State`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replayer_state(replayer: Option<&Replayer>) -> SculptReplayState {
    or_default(|| Ok(exclusive(replayer, REPLAYER)?.state()))
}

/// `FSculptReplayer::Missing`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_missing(
    replayer: Option<&Replayer>,
    out: *mut SculptSeqRange,
    capacity: usize,
) -> usize {
    // SAFETY: the caller's buffer.
    or_default(|| unsafe { list_into(exclusive(replayer, REPLAYER)?.missing(), out, capacity) })
}

/// `FSculptReplayer::NeededOverlays`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_replayer_needed_overlays(
    replayer: Option<&Replayer>,
    out: *mut GroundPageRequest,
    capacity: usize,
) -> usize {
    or_default(|| {
        let replayer = exclusive(replayer, REPLAYER)?;
        // SAFETY: the caller's buffer.
        unsafe {
            list_into(replayer.needed_pages().iter().copied().map(GroundPageRequest::whole), out, capacity)
        }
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
        *out = into_handle::<World>(exclusive(replayer, REPLAYER)?.predicted()?);
        Ok(())
    })
}

/// `FSculptReplayer::Predict`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replayer_predict(
    replayer: Option<&Replayer>,
    command: Option<&SculptCommand>,
    limits: Option<&SculptLimits>,
    out_ticket: Option<&mut u64>,
) -> SculptRefusal {
    refusal(|| {
        let (command, out) = (required(command, "Command")?, required(out_ticket, "OutTicket")?);
        Ok(exclusive(replayer, REPLAYER)?.predict(command, limits).map(|ticket| *out = ticket))
    })
}

/// `FSculptReplayer::Settle`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_replayer_settle(
    replayer: Option<&Replayer>,
    ticket: u64,
    seq: u64,
) -> TerrainStatus {
    status(|| exclusive(replayer, REPLAYER)?.settle(ticket, seq))
}

//! The command check and the wire form.

use libc::{c_char, c_void};

use super::boundary::{array, attempt, buffer, or_default, required};
use crate::command::{self, SculptCommand, SculptLimits, SculptRefusal, StrokeSpacing, Verdict, channels};
use crate::grid::{TerrainGrid, WorldXY};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, ensure, error};

/// Answers whether `Masks` holds a mask with this id.
pub type HasMaskCallback = Option<unsafe extern "C" fn(masks: *const c_void, mask: u64) -> Bool>;

/// Runs the body of an export that answers with a refusal.
#[inline(always)]
pub(super) fn refusal(body: impl FnOnce() -> Result<Verdict<()>>) -> SculptRefusal {
    attempt(body).map_or_else(SculptRefusal::from, SculptRefusal::from)
}

/// `CheckSculptCommand`. `Grid` may be null; a null `HasMask` or `Masks` holds no mask.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_command_check_abi2(
    command: Option<&SculptCommand>,
    limits: Option<&SculptLimits>,
    grid: Option<&TerrainGrid>,
    has_mask: HasMaskCallback,
    masks: *const c_void,
) -> SculptRefusal {
    // SAFETY: the host gave the callback and its argument together.
    let has_mask =
        |id| !masks.is_null() && has_mask.is_some_and(|has_mask| unsafe { has_mask(masks, id) }.get());
    refusal(|| Ok(command::check(required(command, "Command")?, required(limits, "Limits")?, grid, has_mask)))
}

/// `BrushTileCount`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_command_tile_count_abi2(
    command: Option<&SculptCommand>,
    grid: Option<&TerrainGrid>,
) -> u64 {
    attempt(|| Ok(command::brush_tile_count(required(command, "Command")?, required(grid, "Grid")?)))
        .unwrap_or(u64::MAX)
}

/// `EncodeSculptCommand`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_command_encode_abi2(
    command: Option<&SculptCommand>,
    out: *mut u8,
    capacity: usize,
) -> usize {
    or_default(|| {
        let bytes = command::encode(required(command, "Command")?)
            .map_err(|refusal| error!(InvalidArgument, "the command cannot be encoded: {refusal:?}"))?;
        let size = bytes.len();
        ensure!(
            size <= capacity,
            InvalidArgument,
            "the command takes {size} bytes, but the buffer has {capacity}"
        );
        // SAFETY: the caller's buffer has at least `size` bytes.
        unsafe { buffer(out, size, "Out") }?.copy_from_slice(&bytes);
        Ok(size)
    })
}

/// `DecodeSculptCommand`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_command_decode_abi2(
    bytes: *const u8,
    size: usize,
    out: Option<&mut SculptCommand>,
) -> SculptRefusal {
    refusal(|| {
        // SAFETY: the caller's array.
        let (bytes, out) = (unsafe { array(bytes, size, "Bytes") }?, required(out, "Out")?);
        Ok(command::decode(bytes).map(|command| *out = command))
    })
}

/// `IsPaintOnlyChannel`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_channel_is_paint_only(channel: u8) -> Bool {
    channels::is_paint_only(channel).into()
}

/// The enumerator's name. Static text.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_refusal_name(refusal: SculptRefusal) -> *const c_char {
    refusal.name().as_ptr()
}

/// What the refusal means, as a sentence that a player may be shown. Static text.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_refusal_sentence(refusal: SculptRefusal) -> *const c_char {
    refusal.sentence().as_ptr()
}

/// `FStrokeSpacer::MoveTo`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_stroke_move_to_abi2(
    spacing: Option<&mut StrokeSpacing>,
    x: f64,
    y: f64,
    out: *mut SculptCommand,
    capacity: usize,
) -> usize {
    or_default(|| {
        // SAFETY: the caller's buffer.
        required(spacing, "Spacing")?.move_to(WorldXY { x, y }, unsafe { buffer(out, capacity, "Out") }?)
    })
}

//! The authority's check. The order of the rules is part of the contract.

use super::{
    BrushKind, SCULPT_COMMAND_VERSION, SCULPT_MAX_CENTRE_MM, SculptCommand, SculptKind, SculptLimits,
    SculptRefusal as Refusal, brush_tile_count, channels, require,
};
use crate::grid::{GROUND_CLASSES, HOLE_CLASS, TerrainGrid};

/// The first rule that `command` breaks, if any. Without a grid, stamps are not limited by tile count.
#[inline]
pub fn check(
    command: &SculptCommand,
    limits: &SculptLimits,
    grid: Option<&TerrainGrid>,
    has_mask: impl FnOnce(u64) -> bool,
) -> Result<(), Refusal> {
    require(command.version == SCULPT_COMMAND_VERSION, Refusal::BadVersion)?;
    require(command.kind.is_command(), Refusal::BadKind)?;
    require(command.stroke != 0, Refusal::BadStroke)?;
    if command.kind != SculptKind::Brush {
        return Ok(());
    }
    require(command.is_well_formed_brush(), Refusal::BadKind)?;

    require(command.radius_mm != 0, Refusal::ZeroRadius)?;
    let is_stamp = command.brush == BrushKind::Stamp;
    if is_stamp {
        require(
            limits.stamps.get() && command.radius_mm <= limits.max_stamp_radius_mm,
            Refusal::StampTooLarge,
        )?;
    } else {
        require(command.radius_mm <= limits.max_radius_mm, Refusal::RadiusTooLarge)?;
    }

    let allowed = -SCULPT_MAX_CENTRE_MM..=SCULPT_MAX_CENTRE_MM;
    require(
        allowed.contains(&command.centre_x_mm) && allowed.contains(&command.centre_y_mm),
        Refusal::CentreOutOfRange,
    )?;

    match command.brush {
        BrushKind::PaintChannel => check_channel(command, limits),
        BrushKind::Paint => require(command.paint_layer <= limits.max_paint_layer, Refusal::LayerTooHigh),
        BrushKind::Stamp => check_stamp_size(command, limits, grid),
        _ => require(command.strength_mm.unsigned_abs() <= limits.max_strength_mm, Refusal::TooStrong),
    }?;

    require(if command.mask == 0 { !is_stamp } else { has_mask(command.mask) }, Refusal::UnknownMask)
}

#[inline]
fn check_channel(command: &SculptCommand, limits: &SculptLimits) -> Result<(), Refusal> {
    require(command.channel == channels::GROUND_CLASS, Refusal::UnknownChannel)?;
    require(limits.paint_ground_class.get(), Refusal::ChannelNotAllowed)?;
    require(command.channel_value < GROUND_CLASSES, Refusal::BadChannelValue)?;
    require(command.channel_value != HOLE_CLASS || limits.paint_holes.get(), Refusal::HolesNotAllowed)
}

#[inline]
fn check_stamp_size(
    command: &SculptCommand,
    limits: &SculptLimits,
    grid: Option<&TerrainGrid>,
) -> Result<(), Refusal> {
    require(
        command.strength_mm.unsigned_abs() <= limits.max_stamp_height_mm
            && grid.is_none_or(|grid| brush_tile_count(command, grid) <= u64::from(limits.max_stamp_tiles)),
        Refusal::StampTooLarge,
    )
}

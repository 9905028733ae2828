//! The authority's check. The order of the rules is part of the contract.

use super::{
    BrushKind, GROUND_CLASSES, HOLE_CLASS, SCULPT_COMMAND_VERSION, SCULPT_MAX_CENTRE_MM, SculptCommand,
    SculptKind, SculptLimits, SculptRefusal as Refusal, brush_tile_count, channels,
};
use crate::grid::TerrainGrid;

/// The first rule that `command` breaks, if any. Without a grid, stamps are not limited by tile count.
#[inline]
pub fn check(
    command: &SculptCommand,
    limits: &SculptLimits,
    grid: Option<&TerrainGrid>,
    has_mask: impl FnOnce(u64) -> bool,
) -> Result<(), Refusal> {
    Refusal::BadVersion.unless(command.version == SCULPT_COMMAND_VERSION)?;
    Refusal::BadKind.unless(command.kind.is_command())?;
    Refusal::BadStroke.unless(command.stroke != 0)?;
    if command.kind != SculptKind::Brush {
        return Ok(());
    }
    Refusal::BadKind.unless(command.is_well_formed_brush())?;

    Refusal::ZeroRadius.unless(command.radius_mm != 0)?;
    let is_stamp = command.brush == BrushKind::Stamp;
    if is_stamp {
        Refusal::StampTooLarge
            .unless(limits.stamps.get() && command.radius_mm <= limits.max_stamp_radius_mm)?;
    } else {
        Refusal::RadiusTooLarge.unless(command.radius_mm <= limits.max_radius_mm)?;
    }

    let allowed = -SCULPT_MAX_CENTRE_MM..=SCULPT_MAX_CENTRE_MM;
    Refusal::CentreOutOfRange
        .unless(allowed.contains(&command.centre_x_mm) && allowed.contains(&command.centre_y_mm))?;

    match command.brush {
        BrushKind::PaintChannel => check_channel(command, limits),
        BrushKind::Paint => Refusal::LayerTooHigh.unless(command.paint_layer <= limits.max_paint_layer),
        BrushKind::Stamp => check_stamp_size(command, limits, grid),
        _ => Refusal::TooStrong.unless(command.strength_mm.unsigned_abs() <= limits.max_strength_mm),
    }?;

    Refusal::UnknownMask.unless(if command.mask == 0 { !is_stamp } else { has_mask(command.mask) })
}

#[inline]
fn check_channel(command: &SculptCommand, limits: &SculptLimits) -> Result<(), Refusal> {
    Refusal::UnknownChannel.unless(command.channel == channels::GROUND_CLASS)?;
    Refusal::ChannelNotAllowed.unless(limits.paint_ground_class.get())?;
    Refusal::BadChannelValue.unless(command.channel_value < GROUND_CLASSES)?;
    Refusal::HolesNotAllowed.unless(command.channel_value != HOLE_CLASS || limits.paint_holes.get())
}

#[inline]
fn check_stamp_size(
    command: &SculptCommand,
    limits: &SculptLimits,
    grid: Option<&TerrainGrid>,
) -> Result<(), Refusal> {
    Refusal::StampTooLarge.unless(
        command.strength_mm.unsigned_abs() <= limits.max_stamp_height_mm
            && grid.is_none_or(|grid| brush_tile_count(command, grid) <= u64::from(limits.max_stamp_tiles)),
    )
}

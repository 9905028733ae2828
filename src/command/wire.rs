//! The bytes of a command. `docs/commands.md` has the layout.

use super::{
    BrushFalloff, BrushKind, SCULPT_COMMAND_VERSION, SculptCommand, SculptKind, SculptRefusal, UNIT_ASPECT,
    require,
};
use bytemuck::Pod;

/// No encoded command is longer than this.
pub const SCULPT_COMMAND_MAX_BYTES: usize = 64;

// Bits of the options byte, above the two that hold the flatten direction or the stamp blend.
const MODE: u8 = 0b11;
const HAS_SHAPE: u8 = 1 << 2;
const HAS_HARDNESS: u8 = 1 << 3;
const HAS_MASK: u8 = 1 << 4;
const HAS_WIDTH: u8 = 1 << 5;

/// An encoded command.
#[derive(Clone, Copy, Debug)]
pub struct Encoded {
    bytes: [u8; SCULPT_COMMAND_MAX_BYTES],
    len: usize,
}

impl std::ops::Deref for Encoded {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// The one encoding of `command`, without the fields that its kind does not read.
pub fn encode(command: &SculptCommand) -> Result<Encoded, SculptRefusal> {
    let mut encoded = Encoded { bytes: [0; SCULPT_COMMAND_MAX_BYTES], len: 0 };
    transfer(&mut encoded, &mut { *command })?;
    Ok(encoded)
}

/// The command that `bytes` encode, with defaults in the fields that its kind does not read.
pub fn decode(mut bytes: &[u8]) -> Result<SculptCommand, SculptRefusal> {
    let mut command = SculptCommand::default();
    transfer(&mut bytes, &mut command)?;
    require(bytes.is_empty(), SculptRefusal::Malformed)?;
    Ok(command)
}

/// Moves fields to or from bytes, so that the layout is written once for both directions.
trait Wire {
    fn field(&mut self, value: &mut impl Pod) -> Result<(), SculptRefusal>;
}

impl Wire for Encoded {
    fn field(&mut self, value: &mut impl Pod) -> Result<(), SculptRefusal> {
        let bytes = bytemuck::bytes_of(value);
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
        Ok(())
    }
}

impl Wire for &[u8] {
    fn field(&mut self, value: &mut impl Pod) -> Result<(), SculptRefusal> {
        let bytes = self.split_off(..size_of_val(value)).ok_or(SculptRefusal::Malformed)?;
        *value = bytemuck::pod_read_unaligned(bytes);
        Ok(())
    }
}

fn transfer(wire: &mut impl Wire, command: &mut SculptCommand) -> Result<(), SculptRefusal> {
    wire.field(&mut command.version)?;
    // Every version so far has these bytes, and stored commands keep decoding. The check refuses the old ones.
    require((1..=SCULPT_COMMAND_VERSION).contains(&command.version), SculptRefusal::BadVersion)?;
    wire.field(&mut command.kind.0)?;
    require(command.kind.is_command(), SculptRefusal::BadKind)?;
    wire.field(&mut command.stroke)?;
    if command.kind == SculptKind::Brush { transfer_brush(wire, command) } else { Ok(()) }
}

fn transfer_brush(wire: &mut impl Wire, command: &mut SculptCommand) -> Result<(), SculptRefusal> {
    // Before packing too, which would cut a wild enum byte down to a known value.
    require(command.is_well_formed_brush(), SculptRefusal::BadKind)?;
    // The brush's fifth bit is above the falloff.
    let mut tool = command.brush.0 & 0xF | command.falloff.0 << 4 | command.brush.0 >> 4 << 7;
    let mut options = options_of(command);
    wire.field(&mut tool)?;
    wire.field(&mut options)?;
    (command.brush, command.falloff) = (BrushKind(tool & 0xF | tool >> 7 << 4), BrushFalloff(tool >> 4 & 7));
    match command.brush {
        BrushKind::Flatten => command.flatten_direction.0 = options & MODE,
        _ => command.stamp_blend.0 = options & MODE,
    }
    require(command.is_well_formed_brush(), SculptRefusal::BadKind)?;

    wire.field(&mut command.centre_x_mm)?;
    wire.field(&mut command.centre_y_mm)?;
    wire.field(&mut command.radius_mm)?;
    transfer_brush_settings(wire, command)?;
    if options & HAS_SHAPE != 0 {
        wire.field(&mut command.angle)?;
        wire.field(&mut command.aspect)?;
    }
    if options & HAS_HARDNESS != 0 {
        wire.field(&mut command.hardness)?;
    }
    if options & HAS_MASK != 0 {
        wire.field(&mut command.mask)?;
        wire.field(&mut command.mask_flags.0)?;
        wire.field(&mut command.mask_zero)?;
    }
    if options & HAS_WIDTH != 0 {
        wire.field(&mut command.width_mm)?;
    }
    require(command.is_well_formed_brush(), SculptRefusal::BadKind)?;
    // A spare bit, or a group that holds only defaults, would be a second encoding of the same command.
    require(options == options_of(command), SculptRefusal::Malformed)
}

fn transfer_brush_settings(wire: &mut impl Wire, command: &mut SculptCommand) -> Result<(), SculptRefusal> {
    if command.brush.moves_heights() {
        wire.field(&mut command.strength_mm)?;
    }
    match command.brush {
        BrushKind::Flatten => wire.field(&mut command.target_mm),
        BrushKind::Paint => wire.field(&mut command.paint_layer).and(wire.field(&mut command.opacity)),
        BrushKind::PaintChannel => {
            wire.field(&mut command.channel).and(wire.field(&mut command.channel_value))
        }
        BrushKind::Noise => wire.field(&mut command.seed).and(wire.field(&mut command.scale_mm)),
        BrushKind::Terrace => wire.field(&mut command.target_mm).and(wire.field(&mut command.scale_mm)),
        BrushKind::Erode => wire.field(&mut command.repose),
        brush if brush.is_tool() => transfer_tool_settings(wire, command),
        _ => Ok(()),
    }
}

fn transfer_tool_settings(wire: &mut impl Wire, command: &mut SculptCommand) -> Result<(), SculptRefusal> {
    let brush = command.brush;
    if brush.takes_load() || brush.lays_load() {
        wire.field(&mut command.volume_cm3)?;
    }
    if brush.lays_load() {
        wire.field(&mut command.material)?;
    }
    if brush.is_swept() {
        wire.field(&mut command.length_mm)?;
    }
    match brush {
        BrushKind::Trench | BrushKind::Rut | BrushKind::Blast => wire.field(&mut command.depth_mm),
        BrushKind::Ramp | BrushKind::Blade => wire
            .field(&mut command.target_mm)
            .and(wire.field(&mut command.rise_mm))
            .and(wire.field(&mut command.tilt)),
        _ => Ok(()),
    }
}

fn options_of(command: &SculptCommand) -> u8 {
    let mode = match command.brush {
        BrushKind::Flatten => command.flatten_direction.0,
        _ => command.stamp_blend.0,
    };
    let reads_width =
        command.brush == BrushKind::Smooth || (command.brush.is_tool() && command.brush != BrushKind::Dump);
    let bit = |set: bool, bit: u8| if set { bit } else { 0 };
    mode | bit(command.angle != 0 || command.aspect != UNIT_ASPECT, HAS_SHAPE)
        | bit(command.hardness != 0, HAS_HARDNESS)
        | bit(command.mask != 0, HAS_MASK)
        | bit(reads_width && command.width_mm != 0, HAS_WIDTH)
}

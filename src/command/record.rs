//! The command record and the enums in it.

use smart_default::SmartDefault;

use crate::support::abi_types::{byte_enum, byte_flags};

/// The record version. It rises whenever a record would move the ground differently.
pub const SCULPT_COMMAND_VERSION: u8 = 2;
/// How far from the world's origin a brush may be centred, on each axis.
pub const SCULPT_MAX_CENTRE_MM: i32 = 1_000_000_000;
/// The aspect of a brush as wide as it is long.
pub const UNIT_ASPECT: u16 = 256;

byte_enum! {
    /// What a record asks for. Kinds from 128 up are patches, which only an authority makes.
    pub enum SculptKind {
        /// One step of a brush.
        Brush = 0,
        /// The stroke has had its last step.
        EndStroke = 1,
        /// Take the stroke back.
        UndoStroke = 2,
        /// Put an undone stroke back.
        RedoStroke = 3,
        /// New contents for whole tiles.
        TilePatch = 128,
        /// A change to the feature stack.
        FeaturePatch = 129,
        /// Limits that later records name.
        LimitsPatch = 130,
        /// The server's state hash at this position.
        HashCheck = 131,
        /// Part of a patch that is too long for one record.
        PatchPart = 132,
        /// A change to the feature stack, with new contents for the tiles that it bakes or unbakes.
        BakePatch = 133,
        /// A new table of materials.
        MaterialsPatch = 134,
    }
}

byte_enum! {
    /// What a brush step does to the ground under it.
    pub enum BrushKind {
        /// Adds `Strength_mm`; a negative strength digs.
        Raise = 0,
        /// Moves toward `Target_mm`.
        Flatten = 1,
        /// Moves each post toward the mean of its neighbours.
        Smooth = 2,
        /// Places the mask as a shape `Strength_mm` high.
        Stamp = 3,
        /// Lays `PaintLayer` over the other layers at `Opacity`.
        Paint = 4,
        /// Sets `Channel` of each cell to `ChannelValue`.
        PaintChannel = 5,
        /// Adds bumps that are fixed to the world, chosen by `Seed` and `Scale_mm`.
        Noise = 6,
        /// Moves toward flat steps `Scale_mm` apart, one of them at `Target_mm`.
        Terrace = 7,
        /// Thermal erosion: slopes steeper than `Repose` slump, and the volume of earth is conserved.
        Erode = 8,
        /// Moves back toward the authored ground.
        Restore = 9,
        /// A tool: takes up to `Volume_cm3` of earth.
        Scoop = 10,
        /// A tool: lays up to `Volume_cm3` of `Material` as a heap that is at rest.
        Dump = 11,
        /// A swept tool: takes a cut of even depth.
        Trench = 12,
        /// A swept tool: cuts and fills to a plane.
        Ramp = 13,
        /// A swept tool: presses a track, and pushes its earth into berms.
        Rut = 14,
        /// A swept tool: cuts to a plane, and pushes the earth ahead.
        Blade = 15,
        /// A tool: digs a crater, and throws the earth onto its rim.
        Blast = 16,
    }
}

byte_enum! {
    /// How a brush fades from its centre to its rim.
    pub enum BrushFalloff {
        /// A bell, flat at the centre and at the rim.
        Smooth = 0,
        /// A cone.
        Linear = 1,
        /// A dome.
        Spherical = 2,
        /// A spike.
        Tip = 3,
        /// No fading.
        Constant = 4,
    }
}

byte_enum! {
    /// Which way `Flatten` may move a post.
    pub enum FlattenDirection {
        /// Up or down.
        Both = 0,
        /// Up only.
        RaiseOnly = 1,
        /// Down only.
        LowerOnly = 2,
    }
}

byte_enum! {
    /// How a stamp combines with the ground. All but `Add` measure the shape up from the post nearest its centre.
    pub enum StampBlend {
        /// The shape is added to the ground.
        Add = 0,
        /// The ground becomes the shape.
        Replace = 1,
        /// Ground above the shape is cut down to it.
        Min = 2,
        /// Ground below the shape is filled up to it.
        Max = 3,
    }
}

byte_flags! {
    /// How a brush reads its mask.
    pub enum BrushMaskFlags {
        /// As registered.
        None = 0,
        /// Each sample becomes 65535 minus its value.
        Invert = 1,
        /// Mirrored along the brush's length.
        FlipX = 2,
        /// Mirrored along its width.
        FlipY = 4,
    }
}

/// One edit that a player asks for: a brush step, the end of a stroke, an undo or a redo.
/// Only a `Brush` reads the fields after `Stroke`.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Eq)]
#[repr(C)]
pub struct SculptCommand {
    /// Must be `kSculptCommandVersion`.
    #[default(SCULPT_COMMAND_VERSION)]
    pub version: u8,
    /// What is asked for.
    pub kind: SculptKind,
    /// Unused.
    pub padding0: u16,
    /// The stroke's id. Steps with the same id are undone together. Must not be 0.
    pub stroke: u32,
    /// What the step does.
    pub brush: BrushKind,
    /// How it fades toward the rim.
    pub falloff: BrushFalloff,
    /// Read by `Flatten`.
    pub flatten_direction: FlattenDirection,
    /// Read by `Stamp`; must be `Add` on any other brush.
    pub stamp_blend: StampBlend,
    /// World X of the centre.
    pub centre_x_mm: i32,
    /// World Y of the centre.
    pub centre_y_mm: i32,
    /// The brush's radius or, if it is not round, half of its longer side.
    pub radius_mm: u32,
    /// The height that `Raise`, `Stamp` and `Noise` add, and the max that other height brushes move a post.
    pub strength_mm: i32,
    /// The height that `Flatten` moves toward, the height of one of `Terrace`'s steps, and where a `Ramp` or a `Blade` starts.
    pub target_mm: i32,
    /// Rotates the brush's length from +X toward +Y. 65536 would be 360 degrees.
    pub angle: u16,
    /// Width divided by length, times 256. Must not be 0.
    #[default(UNIT_ASPECT)]
    pub aspect: u16,
    /// Picks the pattern of `Noise`.
    pub seed: u32,
    /// A registered mask's id, or 0 for none.
    pub mask: u64,
    /// Must be `None` without a mask.
    pub mask_flags: BrushMaskFlags,
    /// The fraction of the radius that has full weight before the falloff starts, in 256ths.
    pub hardness: u8,
    /// The mask sample that means no change; lower ones work in reverse. Must be 0 without a mask.
    pub mask_zero: u16,
    /// Read by `PaintChannel`: one of `Channels`.
    pub channel: u8,
    /// Read by `PaintChannel`: the class to set.
    pub channel_value: u8,
    /// Read by `Paint`.
    pub paint_layer: u8,
    /// Read by `Paint`: 255 covers the other layers in one step.
    #[default(255)]
    pub opacity: u8,
    /// The size of `Noise`'s largest bumps (0: 16 cells), or the rise of a `Terrace` step (0: 4 cells).
    pub scale_mm: u32,
    /// The talus angle: the steepest slope that `Erode` leaves, in the units of `Angle`. 0 means 35 degrees.
    pub repose: u16,
    /// How steeply a `Ramp` or a `Blade` rises toward the side that `Angle` turns to, in the units of `Angle`.
    pub tilt: i16,
    /// The max that a tool takes into its load or lays from it. The default is no limit.
    #[default(u32::MAX)]
    pub volume_cm3: u32,
    /// From one end of a swept tool's path to the other.
    pub length_mm: u32,
    /// The width of a swept tool, a scoop's bite or a blast's crater, or that over which `Smooth` averages. 0 picks one.
    pub width_mm: u32,
    /// The depth of a `Trench`, a `Rut` or a `Blast`. 0 means `Strength_mm`.
    pub depth_mm: u32,
    /// How much higher a `Ramp` or a `Blade` ends than it starts.
    pub rise_mm: i32,
    /// The class of earth that a `Dump` or a `Ramp` lays. The default, or any that is no material, is what lies there.
    #[default(255)]
    pub material: u8,
    /// Unused.
    pub padding1: [u8; 3],
}

impl SculptCommand {
    /// Whether the brush fields keep to the record format. Decoding and checking share this rule.
    #[inline]
    pub(super) fn is_well_formed_brush(&self) -> bool {
        let mask_fields_unset = (self.mask_flags == BrushMaskFlags::None) & (self.mask_zero == 0);
        self.brush.is_known()
            & self.falloff.is_known()
            & self.flatten_direction.is_known()
            & self.mask_flags.has_only_known_bits()
            & self.stamp_blend.is_known()
            & (self.aspect != 0)
            & ((self.mask != 0) | mask_fields_unset)
            & ((self.brush == BrushKind::Stamp) | (self.stamp_blend == StampBlend::Add))
    }
}

impl SculptKind {
    /// Whether a player may send this kind.
    #[inline]
    pub fn is_command(self) -> bool {
        matches!(self, Self::Brush | Self::EndStroke | Self::UndoStroke | Self::RedoStroke)
    }
}

impl BrushKind {
    /// Whether the brush moves posts, as opposed to painting them.
    pub fn moves_heights(self) -> bool {
        !matches!(self, Self::Paint | Self::PaintChannel)
    }

    /// Whether it moves earth and keeps count of it.
    #[inline]
    pub fn is_tool(self) -> bool {
        self.0 >= Self::Scoop.0
    }

    /// Whether it is a tool that runs from one point to another.
    pub fn is_swept(self) -> bool {
        matches!(self, Self::Trench | Self::Ramp | Self::Rut | Self::Blade)
    }

    /// Whether it is a tool that may add to a load.
    pub fn takes_load(self) -> bool {
        matches!(self, Self::Scoop | Self::Trench | Self::Ramp)
    }

    /// Whether it is a tool that may lay earth from a load.
    pub fn lays_load(self) -> bool {
        matches!(self, Self::Dump | Self::Ramp)
    }
}

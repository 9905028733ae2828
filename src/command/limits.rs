//! The authority's rules.

use smart_default::SmartDefault;

use crate::support::abi_types::Bool;
use crate::support::byte_io::{Reader, write};
use crate::support::error::Result;

/// What an authority lets one command do. The defaults suit a public server: hand tools and paint only.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Eq)]
#[repr(C)]
pub struct SculptLimits {
    /// The largest radius of any brush but a stamp.
    #[default(16_000)]
    pub max_radius_mm: u32,
    /// The largest strength, up or down, of any height brush but a stamp.
    #[default(1_000)]
    pub max_strength_mm: u32,
    /// The largest radius of a stamp.
    #[default(64_000)]
    pub max_stamp_radius_mm: u32,
    /// The largest strength, up or down, of a stamp.
    #[default(20_000)]
    pub max_stamp_height_mm: u32,
    /// The max number of edit tiles under a stamp, as `BrushTileCount` counts them.
    #[default(64)]
    pub max_stamp_tiles: u32,
    /// A guard: ground this close to a feature's outline is left alone.
    #[default(1_000)]
    pub keep_out_margin_mm: u32,
    /// A guard: how far below the authored ground a post may go. The default is no limit.
    #[default(u32::MAX)]
    pub max_dig_mm: u32,
    /// A guard: how far above the authored ground a post may go. The default is no limit.
    #[default(u32::MAX)]
    pub max_pile_mm: u32,
    /// The highest layer that `Paint` may lay.
    #[default(15)]
    pub max_paint_layer: u8,
    /// Whether stamps are allowed.
    pub stamps: Bool,
    /// Whether `PaintChannel` may set ground classes.
    pub paint_ground_class: Bool,
    /// Whether it may cut holes. Without this, existing holes and their posts are guarded too.
    pub paint_holes: Bool,
    /// Whether `Paint` may lay its layer inside features' outlines and margins.
    pub paint_on_features: Bool,
    /// Unused.
    pub padding: [u8; 3],
}

impl SculptLimits {
    /// Limits that refuse only what the record format does.
    pub const UNLIMITED: Self = Self {
        max_radius_mm: u32::MAX,
        max_strength_mm: u32::MAX,
        max_stamp_radius_mm: u32::MAX,
        max_stamp_height_mm: u32::MAX,
        max_stamp_tiles: u32::MAX,
        keep_out_margin_mm: 0,
        max_dig_mm: u32::MAX,
        max_pile_mm: u32::MAX,
        max_paint_layer: u8::MAX,
        stamps: Bool::TRUE,
        paint_ground_class: Bool::TRUE,
        paint_holes: Bool::TRUE,
        paint_on_features: Bool::FALSE,
        padding: [0; 3],
    };

    /// What format 1 stored.
    pub(crate) const FORMAT_1_BYTES: usize = 36;

    /// The stored form, which stays as it is when the record's layout changes.
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        let Self {
            max_radius_mm,
            max_strength_mm,
            max_stamp_radius_mm,
            max_stamp_height_mm,
            max_stamp_tiles,
            keep_out_margin_mm,
            max_dig_mm,
            max_pile_mm,
            max_paint_layer,
            stamps,
            paint_ground_class,
            paint_holes,
            paint_on_features,
            padding: _,
        } = *self;
        write(
            out,
            [max_radius_mm, max_strength_mm, max_stamp_radius_mm, max_stamp_height_mm, max_stamp_tiles],
        );
        write(out, [keep_out_margin_mm, max_dig_mm, max_pile_mm]);
        write(out, max_paint_layer);
        write(
            out,
            [stamps, paint_ground_class, paint_holes, paint_on_features].map(|flag| u8::from(flag.get())),
        );
    }

    pub(crate) fn read(reader: &mut Reader<'_>, is_format_1: bool) -> Result<Self> {
        Ok(Self {
            max_radius_mm: reader.read()?,
            max_strength_mm: reader.read()?,
            max_stamp_radius_mm: reader.read()?,
            max_stamp_height_mm: reader.read()?,
            max_stamp_tiles: reader.read()?,
            keep_out_margin_mm: reader.read()?,
            max_dig_mm: reader.read()?,
            max_pile_mm: reader.read()?,
            max_paint_layer: reader.read()?,
            stamps: reader.read()?,
            paint_ground_class: reader.read()?,
            paint_holes: reader.read()?,
            paint_on_features: if is_format_1 { Bool::FALSE } else { reader.read()? },
            padding: [0; 3],
        })
    }
}

//! What a `PaintChannel` brush can name.

/// The class of each cell. The only channel that `PaintChannel` writes.
pub const GROUND_CLASS: u8 = 0;
/// The weights of paint layer 0. Paint channels are written by the `Paint` brush alone.
pub const FIRST_PAINT: u8 = 1;
/// The weights of paint layer 15.
pub const LAST_PAINT: u8 = 16;

/// Whether `channel` holds paint weights.
pub fn is_paint_only(channel: u8) -> bool {
    (FIRST_PAINT..=LAST_PAINT).contains(&channel)
}

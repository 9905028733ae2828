//! The sculpt command: its record, its wire form and the authority's check. Knows no world.

pub mod channels;
mod check;
mod limits;
mod masks;
mod outline;
mod record;
mod refusal;
mod spacer;
mod sweep;
pub mod units;
mod wire;

pub use check::check;
pub use limits::SculptLimits;
pub use masks::{MAX_MASK_SIDE, Mask, MaskRegistry};
pub(crate) use outline::BrushOutline;
pub use outline::brush_tile_count;
pub use record::*;
pub(crate) use refusal::require;
pub use refusal::{SculptRefusal, Verdict};
pub use spacer::StrokeSpacing;
pub(crate) use sweep::{SweepShape, post_volume_mm3, volume_in_posts};
pub use wire::{Encoded, SCULPT_COMMAND_MAX_BYTES, decode, encode};

//! What a sculpt command does to tiles: the brushes, the earthmoving tools, the guards that hold them back, and undo history.

pub(crate) mod brush;
mod guards;
pub(crate) mod history;
pub(crate) mod soil;

pub(crate) use guards::{FeatureCaches, Guards};

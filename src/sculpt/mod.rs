//! What a sculpt command does to tiles: the brushes, the guards that hold them back, and undo history.

pub(crate) mod brush;
mod guards;
pub(crate) mod history;

pub(crate) use guards::{FeatureCaches, Guards};

//! Coarse pages: their samples, and the ground that is interpolated between them.

mod interpolate;
mod samples;
mod tile;

pub(crate) use samples::Samples;
pub(crate) use tile::CoarseTile;

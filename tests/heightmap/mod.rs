//! Heightmaps, layers and masks, through files that each test writes or finds in `ORRERY_TEST_DATA`.
#![cfg(feature = "heightmap")]

mod export;
mod formats;
mod geotiff;
mod layers;
mod masks;
mod real_files;
mod refusals;
mod support;
mod voids;
mod writers;

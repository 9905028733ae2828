//! Heightmaps, layers and masks, through files that each test writes or finds in `ORRERY_TEST_DATA`.
#![cfg(feature = "heightmap")]

mod export;
mod formats;
mod georeference;
mod geotiff;
mod grids;
mod layers;
mod maps;
mod masks;
mod pictures;
mod raw;
mod real_files;
mod refusals;
mod resampling;
mod srtm;
mod support;
mod tiff_codecs;
mod tile_sets;
mod true_size;
mod voids;
mod writers;

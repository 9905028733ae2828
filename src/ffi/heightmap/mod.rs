//! Heightmap and mask files.

//! Other tools' heightmap and mask files.

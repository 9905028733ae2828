//! What an import assumed or made up, as sentences.

use orrery_terrain_core::io::heightmap::{HeightmapInfo, HeightmapVoids};

/// `of_file` is what `HeightmapFile::assumptions` gave.
pub fn assumed(of_file: &[String], info: &HeightmapInfo) -> Vec<String> {
    let HeightmapInfo { min_metres, max_metres, .. } = info;
    let scale = (info.scale_assumed.get() && !info.min_sample.is_nan()).then(|| {
        format!("It has no scale, so it is read as {min_metres} to {max_metres} m. --scale sets one.")
    });
    of_file.iter().cloned().chain(scale).collect()
}

/// The world's size, and how it comes from the samples.
pub fn world(info: &HeightmapInfo) -> String {
    let HeightmapInfo { cells_x, cells_y, spacing_mm, .. } = *info;
    let [spacing, across, down] =
        [1, cells_x, cells_y].map(|cells| f64::from(cells) * f64::from(spacing_mm) / 1000.0);
    let changes = [
        (info.resampled, ", resampled"),
        (info.rows_reversed, ", rows reversed"),
        (info.columns_reversed, ", columns reversed"),
    ];
    let changes: String = changes.iter().filter(|(made, _)| made.get()).map(|&(_, words)| words).collect();
    format!("{cells_x} x {cells_y} cells of {spacing} m, {across} x {down} m{changes}")
}

/// Says it all on standard error.
pub fn print(of_file: &[String], info: &HeightmapInfo, voids: HeightmapVoids) {
    for sentence in assumed(of_file, info) {
        eprintln!("note: {sentence}");
    }
    if info.resampled.get() || info.rows_reversed.get() || info.columns_reversed.get() {
        eprintln!("note: The world has {}.", world(info));
    }
    if info.voids > 0 {
        let fate = if voids == HeightmapVoids::Holes { "made holes" } else { "filled" };
        eprintln!("note: {} voids were {fate}.", info.voids);
    }
}

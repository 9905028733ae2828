//! Writes georeferenced maps.

use orrery_terrain_core::io::heightmap::{HeightmapFile, HeightmapImport};
use tiff::tags::Tag;

use super::support::*;
use super::writers::*;

pub const UTM: &[[u16; 2]] = &[[1024, 1], [3072, 32632]];
pub const DEGREES: &[[u16; 2]] = &[[1024, 2], [2048, 4326]];

pub fn write_keys(tags: &mut Tags<'_, '_>, keys: &[[u16; 2]]) {
    let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
    let directory: Vec<_> = [1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
}

/// A GeoTIFF with its centre at `centre`, and these steps from column to column and from row to row.
pub fn turned_map(
    size: [usize; 2],
    metres: &[f32],
    keys: &[[u16; 2]],
    centre: [f64; 2],
    [column, row]: [[f64; 2]; 2],
) -> Vec<u8> {
    let [x, y] =
        [0, 1].map(|axis| centre[axis] - (column[axis] * size[0] as f64 + row[axis] * size[1] as f64) / 2.0);
    float_tiff(size, metres, |tags| {
        let matrix =
            [[column[0], row[0], 0.0, x], [column[1], row[1], 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        tags.write_tag(Tag::ModelTransformationTag, matrix.as_flattened()).unwrap();
        write_keys(tags, keys);
    })
}

/// In metres, with these steps along X and Y.
pub fn utm_map(size: [usize; 2], metres: &[f32], [x, y]: [f64; 2]) -> Vec<u8> {
    turned_map(size, metres, UTM, [5e5, 5e6], [[x, 0.0], [0.0, y]])
}

pub fn spaced(spacing_mm: u32) -> HeightmapImport {
    HeightmapImport { spacing_mm, ..defaults() }
}

pub fn assumptions(map: &Scratch) -> String {
    HeightmapFile::open(&map.path, &defaults()).unwrap().assumptions().join(" ")
}

/// Holds a map of `SIZE` to cells of this many metres, within 1%.
#[track_caller]
pub fn assert_cells(imported: &Imported, metres: [f64; 2]) {
    let grid = imported.snapshot.grid();
    assert_eq!([imported.info.cells_x, imported.info.cells_y], [grid.cells_x, grid.cells_y]);
    for (axis, cells) in [grid.cells_x, grid.cells_y].into_iter().enumerate() {
        let found = f64::from(cells) * f64::from(grid.spacing_mm) / 1000.0 / (SIZE[axis] - 1) as f64;
        assert!((found / metres[axis] - 1.0).abs() < 0.01, "{found} m for {metres:?}");
    }
}

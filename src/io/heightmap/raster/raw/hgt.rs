//! SRTM's tiles, whose name is their place: `N42E001` has its south-west post at 42 degrees north, 1 east.

use crate::io::heightmap::raster::geotiff::METRES_PER_DEGREE;
use crate::io::heightmap::raster::{GeoTransform, MapUnits, RasterHeader};

/// Tiles beyond 50 degrees of latitude may have half the columns.
pub(super) fn narrow_size(file_bytes: u64) -> Option<[usize; 2]> {
    [[1801, 3601], [601, 1201]].into_iter().find(|[width, height]| (width * height * 2) as u64 == file_bytes)
}

/// Places a tile by the first of `names` that has a place in it.
pub(super) fn place(header: &mut RasterHeader, names: &[&str]) {
    let (columns, rows) = (header.width.saturating_sub(1), header.height.saturating_sub(1));
    if columns == 0 || rows == 0 {
        return;
    }
    // A tile spans one degree, rims included.
    let spacing_metres = METRES_PER_DEGREE / rows as f64;
    header.spacing_metres = Some(spacing_metres);
    let cause = match names.iter().find_map(|name| south_west_post(name)) {
        Some([west, south]) if rows.is_multiple_of(columns) => {
            let [dx, dy] = [1.0 / columns as f64, 1.0 / rows as f64];
            let corner = [west - dx / 2.0, south + 1.0 + dy / 2.0];
            header.transform = Some(GeoTransform { corner, column_step: [dx, 0.0], row_step: [0.0, -dy] });
            header.map_units = MapUnits::Degrees;
            return;
        }
        Some(_) => "It does not have the shape of a whole tile",
        None => "Its name does not give its latitude, as N42E001.hgt does",
    };
    header.assumptions.push(format!(
        "{cause}, so its cells were taken as squares of {spacing_metres:.3} m, and its width may be wrong."
    ));
}

/// Longitude and latitude, from anywhere in a name such as `n42e001.SRTMGL1 (2).hgt`.
fn south_west_post(name: &str) -> Option<[f64; 2]> {
    let degrees = |text: &[u8], [positive, negative]: [u8; 2], limit: i32| {
        let digit = |sum: i32, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i32::from(byte - b'0'));
        let size = text[1..].iter().try_fold(0, digit)?;
        let signed = [(positive, size), (negative, -size)].into_iter().find(|(side, _)| *side == text[0])?.1;
        (-limit..limit).contains(&signed).then_some(f64::from(signed))
    };
    let name = name.to_ascii_uppercase().replace('_', "");
    name.as_bytes()
        .windows(7)
        .find_map(|at| Some([degrees(&at[3..], *b"EW", 180)?, degrees(&at[..3], *b"NS", 90)?]))
}

//! The `.hdr` beside a file of samples, in ESRI's form or in ENVI's.

use std::path::{Path, PathBuf};

use super::Layout;
use crate::io::heightmap::raster::text::{Keywords, number, read_header_text, sibling};
use crate::io::heightmap::raster::{GeoTransform, MapUnits, RasterHeader, SampleType, extension_of, prj};
use crate::io::heightmap::{HeightmapFormat, HeightmapScale};
use crate::support::error::{Result, ensure, error};

/// `a.raw.hdr` or `a.hdr`.
pub(super) fn find(path: &Path) -> Option<PathBuf> {
    let own = path.extension().unwrap_or_default().to_string_lossy();
    Some(path.with_extension(format!("{own}.hdr")))
        .filter(|path| path.is_file())
        .or_else(|| sibling(path, "hdr"))
}

/// What the header at `hdr` says of the file at `path`. `None` if it is in neither form, as an HDR picture is.
pub(super) fn read(hdr: &Path, path: &Path, file_bytes: u64) -> Result<Option<Layout>> {
    let text = read_header_text(hdr)?;
    let lower = text.to_ascii_lowercase();
    let layout = if lower.trim_start().starts_with("envi") {
        envi(&envi_keywords(&lower)?)?
    } else if lower.contains("ncols") || lower.contains("nrows") {
        esri(&esri_keywords(&lower)?, extension_of(path) == "flt", file_bytes)?
    } else {
        return Ok(None);
    };
    Ok(Some(layout))
}

/// A keyword and its value on each line. Other lines are comments.
fn esri_keywords(text: &str) -> Result<Keywords> {
    let mut keywords = Keywords::default();
    for line in text.split(['\r', '\n']) {
        let mut words =
            line.split(|at: char| at.is_whitespace() || "=:\"".contains(at)).filter(|word| !word.is_empty());
        if let Some(keyword) = words.next().filter(|word| word.starts_with(char::is_alphabetic)) {
            keywords.insert(keyword, words.next().unwrap_or_default())?;
        }
    }
    Ok(keywords)
}

fn esri(keywords: &Keywords, is_flt: bool, file_bytes: u64) -> Result<Layout> {
    let size @ [width, height] = keywords.size(["ncols", "nrows"])?;
    check_one_band(keywords.count(&["nbands"])?)?;
    let skip_bytes = keywords.count(&["skipbytes"])?.unwrap_or(0) as u64;
    let no_data = keywords.number(&["nodata", "nodata_value"])?;
    let bits_that_fit =
        || file_bytes.saturating_sub(skip_bytes).checked_div(width as u64 * height as u64).unwrap_or(0) * 8;
    let bits = keywords
        .count(&["nbits"])?
        .map_or_else(|| if is_flt { 32 } else { bits_that_fit() }, |bits| bits as u64);
    let kind = keywords.text(&["pixeltype"]).or(is_flt.then_some("float"));
    let sample = match (kind, bits) {
        (Some("float" | "floatingpoint"), 32 | 64) => SampleType::Float(bits as u8),
        (Some("signedint"), 8 | 16 | 32) => SampleType::Signed(bits as u8),
        (None, 8 | 16) if no_data.is_some_and(|mark| mark < 0.0) => SampleType::Signed(bits as u8),
        (Some("unsignedint"), 8 | 16 | 32) | (None, 8 | 16) => SampleType::Unsigned(bits as u8),
        (None, 32) => {
            return Err(error!(Corrupt, "32 bits may be of any type: add PIXELTYPE FLOAT or SIGNEDINT"));
        }
        _ => {
            return Err(error!(
                Unsupported,
                "samples of {bits} bits and PIXELTYPE `{:.40}` are not read: check NBITS, NCOLS and NROWS",
                kind.unwrap_or("unsignedint")
            ));
        }
    };
    let big_endian = match keywords.text(&["byteorder"]) {
        None => None,
        Some("i" | "intel" | "lsbfirst") => Some(false),
        Some("m" | "motorola" | "msbfirst") => Some(true),
        Some(other) => {
            return Err(error!(Corrupt, "BYTEORDER is `{other:.40}`, not I, M, LSBFIRST or MSBFIRST"));
        }
    };
    let mut header = RasterHeader::new(HeightmapFormat::Bil, size, 1, sample);
    keywords.place(&mut header)?;
    header.no_data = no_data;
    header.scale = Some(HeightmapScale::units(1.0, 0.0));
    let row_stride = keywords.count(&["totalrowbytes"])?.unwrap_or(0);
    let row_gap_bytes = row_stride.saturating_sub(header.row_bytes());
    Ok(Layout {
        big_endian,
        is_sign_known: kind.is_some(),
        skip_bytes,
        row_gap_bytes,
        ..Layout::described(header)
    })
}

/// Lines of `keyword = value`, where a value in braces may span lines.
fn envi_keywords(text: &str) -> Result<Keywords> {
    let (mut keywords, mut rest) = (Keywords::default(), text);
    while !rest.is_empty() {
        let (line, after) = rest.split_at(rest.find(['\r', '\n']).map_or(rest.len(), |end| end + 1));
        let entry = line.split_once('=').filter(|_| !line.trim_start().starts_with(';'));
        let Some((keyword, value)) = entry else {
            rest = after;
            continue;
        };
        let (value, after) = match rest[keyword.len() + 1..].trim_start().strip_prefix('{') {
            Some(open) => open.split_once('}').ok_or_else(|| error!(Corrupt, "a brace is never closed"))?,
            None => (value, after),
        };
        keywords.insert(&keyword.split_whitespace().collect::<Vec<_>>().join(" "), value.trim())?;
        rest = after;
    }
    Ok(keywords)
}

fn envi(keywords: &Keywords) -> Result<Layout> {
    let size = keywords.size(["samples", "lines"])?;
    check_one_band(keywords.count(&["bands"])?)?;
    let sample = match keywords.count(&["data type"])? {
        Some(1) => SampleType::Unsigned(8),
        Some(2) => SampleType::Signed(16),
        Some(3) => SampleType::Signed(32),
        Some(4) => SampleType::Float(32),
        Some(5) => SampleType::Float(64),
        Some(12) => SampleType::Unsigned(16),
        Some(13) => SampleType::Unsigned(32),
        Some(14) => SampleType::Signed(64),
        Some(15) => SampleType::Unsigned(64),
        Some(other) => return Err(error!(Unsupported, "data type {other} holds no heights")),
        None => return Err(error!(Corrupt, "the header gives no data type")),
    };
    let mut header = RasterHeader::new(HeightmapFormat::Bil, size, 1, sample);
    header.no_data = keywords.number(&["data ignore value"])?;
    if let Some(map_info) = keywords.text(&["map info"]) {
        place_by_map_info(map_info, keywords.text(&["coordinate system string"]), &mut header)?;
    }
    let (gain, offset) = (keywords.number(&["data gain values"])?, keywords.number(&["data offset values"])?);
    if header.transform.is_some() || gain.is_some() || offset.is_some() {
        header.scale = Some(HeightmapScale::units(gain.unwrap_or(1.0), offset.unwrap_or(0.0)));
    }
    Ok(Layout {
        big_endian: keywords.count(&["byte order"])?.map(|order| order != 0),
        is_sign_known: true,
        skip_bytes: keywords.count(&["header offset"])?.unwrap_or(0) as u64,
        ..Layout::described(header)
    })
}

/// The projection, a sample counted from 1, its coordinates, the cell size, and then options.
fn place_by_map_info(map_info: &str, system: Option<&str>, header: &mut RasterHeader) -> Result<()> {
    let fields: Vec<_> = map_info.split(',').map(str::trim).collect();
    let numbers: Vec<_> =
        fields.iter().skip(1).map_while(|field| number(field).filter(|at| at.is_finite())).collect();
    let [column, row, x, y, dx, dy, ..] = numbers[..] else {
        return Err(error!(Corrupt, "its map info lacks a place or a cell size: `{map_info:.80}`"));
    };
    ensure!(dx != 0.0 && dy != 0.0, Corrupt, "its map info has a cell size of {dx:?} x {dy:?}");
    let option = |name: &str| {
        fields.iter().find_map(|field| Some(field.strip_prefix(name)?.split_once('=')?.1.trim()))
    };
    let dy = match option("rotation").map_or(Some(0.0), number) {
        Some(0.0) => dy,
        // How GDAL writes a south-up map.
        Some(180.0 | -180.0) => -dy,
        _ => {
            return Err(error!(
                Unsupported,
                "the map is rotated: turn it north-up with `gdalwarp IN OUT.tif`"
            ));
        }
    };
    let corner = [x - (column - 1.0) * dx, y + (row - 1.0) * dy];
    header.transform = Some(GeoTransform { corner, column_step: [dx, 0.0], row_step: [0.0, -dy] });
    if let Some(reference) = system.and_then(prj::parse) {
        header.map_units = MapUnits::Described(Box::new(reference));
        return Ok(());
    }
    header.map_units = match (fields[0], option("units")) {
        ("geographic lat/lon", None) | (_, Some("degrees")) => MapUnits::Degrees,
        (name, _) if name.contains("mercator") && !name.contains("transverse") => MapUnits::Unstated,
        ("utm", None) | (_, Some("meters")) => MapUnits::Projected(1.0),
        (_, Some("feet")) => MapUnits::Projected(0.3048),
        (_, Some(other)) => {
            return Err(error!(Unsupported, "its map info has the unknown unit `{other:.40}`"));
        }
        (_, None) => MapUnits::Unstated,
    };
    Ok(())
}

fn check_one_band(bands: Option<usize>) -> Result<()> {
    let bands = bands.unwrap_or(1);
    ensure!(
        bands == 1,
        Unsupported,
        "it has {bands} bands: take one out with `gdal_translate -b 1 IN OUT.tif`"
    );
    Ok(())
}

//! What GeoTIFF's and GDAL's tags say about voids, spacing and the unit of height.

use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::tiff_decoder::{Tiff, failure, first_of};
use super::{RasterHeader, damaged};
use crate::io::heightmap::HeightmapScale;
use crate::support::error::Result;

/// Along a meridian, on a sphere of the Earth's mean radius.
pub(super) const METRES_PER_DEGREE: f64 = 111_195.0;
const FOOT: f64 = 0.3048;
const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

const GDAL_METADATA: Tag = Tag::Unknown(42112);
const MODEL_TYPE_KEY: u16 = 1024;
const GEOGRAPHIC_MODEL: u16 = 2;
const LINEAR_UNITS_KEY: u16 = 3076;
const VERTICAL_UNITS_KEY: u16 = 4099;

pub(super) fn describe(tiff: &mut Tiff, header: &mut RasterHeader) -> Result<()> {
    header.no_data = read(tiff, Tag::GdalNodata, Value::into_string)?.as_deref().map(number).transpose()?;

    let directory = read(tiff, Tag::GeoKeyDirectoryTag, Value::into_u16_vec)?.unwrap_or_default();
    // After a heading, each entry is a key, where its value is kept (0 for in place), a count and the value.
    let key = |wanted| {
        let mut entries = directory.as_chunks::<4>().0.iter().skip(1);
        entries.find(|entry| entry[..2] == [wanted, 0]).map(|entry| entry[3])
    };
    let citation = read(tiff, Tag::GeoAsciiParamsTag, Value::into_string)?.unwrap_or_default();
    // GeoTIFF 1.1 gives a compound system no unit keys, but its name reads "Across (ftUS) + Height (ftUS)".
    let (across, up) = citation.split_once(" + ").unzip();
    let linear_unit = key(LINEAR_UNITS_KEY)
        .and_then(metres_in_epsg_unit)
        .or(metres_in_named_system(across.unwrap_or(&citation)));
    let vertical_unit = key(VERTICAL_UNITS_KEY)
        .and_then(metres_in_epsg_unit)
        .or(up.map(|name| metres_in_named_system(name).unwrap_or(1.0)));
    let map_unit = if key(MODEL_TYPE_KEY) == Some(GEOGRAPHIC_MODEL) {
        METRES_PER_DEGREE
    } else {
        linear_unit.unwrap_or(1.0)
    };
    header.spacing_metres = distance_between_rows(tiff)?.map(|distance| distance * map_unit);
    header.has_unread_mask = header.no_data.is_none() && has_mask_band(tiff);

    let is_elevation = header.spacing_metres.is_some() || !directory.is_empty();
    header.alpha_marks_voids = is_elevation && matches!(first_of(tiff, Tag::ExtraSamples)?, Some(1 | 2));

    let band = read(tiff, GDAL_METADATA, Value::into_string)?.as_deref().map(GdalBand::parse).transpose()?;
    let GdalBand { scale, offset, unit_metres } = band.unwrap_or_default();
    if is_elevation || scale.is_some() || offset.is_some() {
        let unit = vertical_unit.or(unit_metres).or(linear_unit).unwrap_or(1.0);
        header.scale = Some(HeightmapScale::units(scale.unwrap_or(1.0) * unit, offset.unwrap_or(0.0) * unit));
    }
    Ok(())
}

fn read<T>(tiff: &mut Tiff, tag: Tag, convert: fn(Value) -> tiff::TiffResult<T>) -> Result<Option<T>> {
    tiff.find_tag(tag).and_then(|value| value.map(convert).transpose()).map_err(failure)
}

fn number(text: &str) -> Result<f64> {
    text.trim().parse().map_err(|_| damaged(format_args!("its tags have {text:?} for a number")))
}

fn distance_between_rows(tiff: &mut Tiff) -> Result<Option<f64>> {
    if let Some([_, y, ..]) = read(tiff, Tag::ModelPixelScaleTag, Value::into_f64_vec)?.as_deref() {
        return Ok(Some(y.abs()));
    }
    Ok(match read(tiff, Tag::ModelTransformationTag, Value::into_f64_vec)?.as_deref() {
        Some([_, x, _, _, _, y, ..]) => Some((x * x + y * y).sqrt()),
        _ => None,
    })
}

fn metres_in_epsg_unit(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(SURVEY_FOOT),
        _ => None,
    }
}

fn metres_in_named_system(name: &str) -> Option<f64> {
    [("(ftUS)", SURVEY_FOOT), ("(ft)", FOOT)]
        .into_iter()
        .find(|(unit, _)| name.contains(unit))
        .map(|(_, metres)| metres)
}

/// Whether one of the images after the first is a mask, which is where GDAL can keep voids instead of a nodata value.
fn has_mask_band(tiff: &mut Tiff) -> bool {
    const IS_MASK: u32 = 4;
    /// More than any file has overviews, and an end to a chain that loops.
    const MAX_IMAGES: usize = 40;

    let mut next = tiff.image_ifd().directory().next();
    (0..MAX_IMAGES)
        .map_while(|_| {
            let directory = tiff.read_directory(next?).ok()?;
            next = directory.next();
            tiff.read_directory_tags(&directory).find_tag_unsigned::<u32>(Tag::NewSubfileType).ok()
        })
        .any(|kind| kind.unwrap_or(0) & IS_MASK != 0)
}

/// What GDAL's metadata says about the first band.
#[derive(Default)]
struct GdalBand {
    scale: Option<f64>,
    offset: Option<f64>,
    unit_metres: Option<f64>,
}

impl GdalBand {
    fn parse(xml: &str) -> Result<Self> {
        let document = roxmltree::Document::parse(xml).map_err(damaged)?;
        let item = |role| {
            let mut of_band = document.descendants().filter(|item| item.attribute("sample") == Some("0"));
            of_band.find(|item| item.attribute("role") == Some(role))?.text()
        };
        let unit_metres = item("unittype").and_then(|unit| match unit.to_ascii_lowercase().as_str() {
            "m" | "metre" | "meter" | "metres" | "meters" => Some(1.0),
            "ft" | "foot" | "feet" => Some(FOOT),
            "us survey foot" | "us-ft" | "ftus" => Some(SURVEY_FOOT),
            "cm" | "centimetre" | "centimeter" => Some(0.01),
            "mm" | "millimetre" | "millimeter" => Some(0.001),
            _ => None,
        });
        let (scale, offset) =
            (item("scale").map(number).transpose()?, item("offset").map(number).transpose()?);
        Ok(Self { scale, offset, unit_metres })
    }
}

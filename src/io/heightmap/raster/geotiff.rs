//! What GeoTIFF's and GDAL's tags say about voids, placement and the unit of height.

use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::epsg::{self, FOOT, SURVEY_FOOT};
use super::geokeys::{GEOGRAPHIC_MODEL, GeoKeys, LINEAR_UNITS, MODEL_TYPE, VERTICAL_UNITS};
use super::placement::{GeoTransform, MapUnits, Reference, Stated};
use super::tiff_decoder::{Tiff, failure, first_of};
use super::{RasterHeader, damaged};
use crate::io::heightmap::HeightmapScale;
use crate::support::error::Result;

/// Along a meridian, on a sphere of the Earth's mean radius.
pub(super) const METRES_PER_DEGREE: f64 = 111_195.0;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub(super) fn describe(tiff: &mut Tiff, header: &mut RasterHeader) -> Result<()> {
    header.no_data = read(tiff, Tag::GdalNodata, Value::into_string)?.as_deref().map(number).transpose()?;
    header.has_unread_mask = header.no_data.is_none() && has_mask_band(tiff);
    let keys = GeoKeys {
        directory: read(tiff, Tag::GeoKeyDirectoryTag, Value::into_u16_vec)?.unwrap_or_default(),
        numbers: numbers(tiff, Tag::GeoDoubleParamsTag),
        citation: read(tiff, Tag::GeoAsciiParamsTag, Value::into_string)?.unwrap_or_default(),
    };
    let band = read(tiff, GDAL_METADATA, Value::into_string)?.as_deref().map(GdalBand::parse).transpose()?;
    let (band, row_distance) = (band.unwrap_or_default(), distance_between_rows(tiff)?);
    let is_elevation = row_distance.is_some() || !keys.directory.is_empty();
    header.alpha_marks_voids = is_elevation && matches!(first_of(tiff, Tag::ExtraSamples)?, Some(1 | 2));
    describe_kept_samples(&keys, &band, row_distance, header);

    let model = Model {
        pixel_scale: numbers(tiff, Tag::ModelPixelScaleTag),
        tiepoint: numbers(tiff, Tag::ModelTiepointTag),
        matrix: numbers(tiff, Tag::ModelTransformationTag),
    };
    header.transform = model.transform(&keys, &mut header.assumptions);
    if !keys.directory.is_empty() || band != GdalBand::default() {
        let reference = reference(&keys, &band, &model, &mut header.assumptions);
        header.map_units = MapUnits::Described(Box::new(reference));
    }
    Ok(())
}

/// The spacing and scale under `bKeepSamples`. Saves name the base that these give by its hash, so they are frozen.
fn describe_kept_samples(
    keys: &GeoKeys,
    band: &GdalBand,
    row_distance: Option<f64>,
    header: &mut RasterHeader,
) {
    let of_key =
        |key| keys.value(key).filter(|code| (9001..=9003).contains(code)).and_then(epsg::metres_in_unit);
    let of_system = |name: &str| {
        [("(ftUS)", SURVEY_FOOT), ("(ft)", FOOT)]
            .into_iter()
            .find_map(|(unit, metres)| name.contains(unit).then_some(metres))
    };
    let (across, up) = keys.citation.split_once(" + ").unzip();
    let linear_unit = of_key(LINEAR_UNITS).or(of_system(across.unwrap_or(&keys.citation)));
    let vertical_unit = of_key(VERTICAL_UNITS).or(up.map(|name| of_system(name).unwrap_or(1.0)));
    let band_unit = band.unit.as_deref().map(str::to_ascii_lowercase).and_then(|name| {
        let known = "m,metre,meter,metres,meters,ft,foot,feet,us survey foot,us-ft,ftus,\
                     cm,centimetre,centimeter,mm,millimetre,millimeter";
        known.split(',').find(|known| *known == name).and_then(epsg::metres_in_named_unit)
    });
    let is_geographic = keys.value(MODEL_TYPE) == Some(GEOGRAPHIC_MODEL);
    let map_unit = if is_geographic { METRES_PER_DEGREE } else { linear_unit.unwrap_or(1.0) };
    header.spacing_metres = row_distance.map(|distance| distance * map_unit);
    if row_distance.is_some() || !keys.directory.is_empty() || band.line().is_some() {
        let unit = vertical_unit.or(band_unit).or(linear_unit).unwrap_or(1.0);
        let [factor, offset] = band.line().unwrap_or([1.0, 0.0]);
        header.scale = Some(HeightmapScale::units(factor * unit, offset * unit));
    }
}

fn reference(keys: &GeoKeys, band: &GdalBand, model: &Model, assumptions: &mut Vec<String>) -> Reference {
    let of_name =
        |name: &String| Stated::or_unknown(epsg::metres_in_named_unit(name), || format!("{name:?}"));
    let [of_key, of_system] = keys.height_units();
    let mut units = [of_key, band.unit.as_ref().map(of_name).unwrap_or_default(), of_system].into_iter();
    let height_unit = units.find(|unit| *unit != Stated::Nothing).unwrap_or_default();
    if let Stated::Known(taken) = height_unit
        && units.any(|other| matches!(other, Stated::Known(other) if (other / taken - 1.0).abs() > 0.001))
    {
        assumptions.push(format!("Its tags disagree on the unit of height, which is taken as {taken:.4} m."));
    }
    // As in GDAL: with no vertical system, writers put anything in Z.
    let z_line = model.z_line().filter(|_| band.line().is_none());
    if let Some([factor, offset]) = z_line.filter(|_| !keys.has_vertical_system()) {
        assumptions.push(format!(
            "It has no vertical system, so its Z scale of {factor} and offset of {offset} are not applied."
        ));
    }
    let mut reference = Reference {
        across: keys.horizontal_system(),
        height_unit,
        counts_depth: keys.counts_depth(),
        sample_line: band.line().or(z_line.filter(|_| keys.has_vertical_system())),
    };
    if let Some(system) = keys.esri_system() {
        reference.complete_from(system);
    }
    reference
}

/// The tags that tie samples to map coordinates. Each is empty if the file lacks it.
struct Model {
    pixel_scale: Vec<f64>,
    tiepoint: Vec<f64>,
    matrix: Vec<f64>,
}

impl Model {
    fn transform(&self, keys: &GeoKeys, assumptions: &mut Vec<String>) -> Option<GeoTransform> {
        let transform = match (&self.pixel_scale[..], &self.matrix[..]) {
            (&[across, down, ..], _) if across != 0.0 && down != 0.0 => {
                let [column, row, _, x, y] = self.tiepoint.first_chunk().copied().unwrap_or_default();
                // A spacing alone, as our own exports have, puts the map nowhere.
                if keys.directory.is_empty() && [x, y] == [0.0; 2] && across == down {
                    return None;
                }
                if self.tiepoint.is_empty() {
                    assumptions.push("It has no tiepoint, so its corner is taken to be at (0, 0).".into());
                }
                if down < 0.0 {
                    assumptions.push(
                        "Its pixel scale is negative in Y, which is taken as north-up, as in GDAL.".into(),
                    );
                }
                GeoTransform { corner: [x, y], column_step: [across, 0.0], row_step: [0.0, -down.abs()] }
                    .starting_at([-column, -row])
            }
            (_, &[column_x, row_x, _, x, column_y, row_y, _, y, ..]) => {
                GeoTransform { corner: [x, y], column_step: [column_x, column_y], row_step: [row_x, row_y] }
            }
            _ => {
                if self.tiepoint.len() > 6 {
                    assumptions.push(
                        "It is placed by control points, which are not read: `gdalwarp` applies them.".into(),
                    );
                }
                return None;
            }
        };
        Some(if keys.places_centres() { transform.starting_at([-0.5; 2]) } else { transform })
    }

    /// The factor and offset from a sample to the model's Z, if they change anything.
    fn z_line(&self) -> Option<[f64; 2]> {
        let (&factor, &[_, _, sample, _, _, z]) = (self.pixel_scale.get(2)?, self.tiepoint.first_chunk()?);
        // A factor of 0 says that none is given.
        let factor = if factor == 0.0 { 1.0 } else { factor };
        Some([factor, z - sample * factor]).filter(|line| *line != [1.0, 0.0])
    }
}

/// Empty if the tag is missing or holds something else.
fn numbers(tiff: &mut Tiff, tag: Tag) -> Vec<f64> {
    read(tiff, tag, Value::into_f64_vec).ok().flatten().unwrap_or_default()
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
#[derive(Default, PartialEq)]
struct GdalBand {
    scale: Option<f64>,
    offset: Option<f64>,
    unit: Option<String>,
}

impl GdalBand {
    fn parse(xml: &str) -> Result<Self> {
        let document = roxmltree::Document::parse(xml).map_err(damaged)?;
        let item = |role| {
            let mut of_band = document.descendants().filter(|item| item.attribute("sample") == Some("0"));
            of_band.find(|item| item.attribute("role") == Some(role))?.text()
        };
        let unit = item("unittype").filter(|unit| !unit.trim().is_empty()).map(String::from);
        let (scale, offset) =
            (item("scale").map(number).transpose()?, item("offset").map(number).transpose()?);
        Ok(Self { scale, offset, unit })
    }

    fn line(&self) -> Option<[f64; 2]> {
        self.scale.or(self.offset).map(|_| [self.scale.unwrap_or(1.0), self.offset.unwrap_or(0.0)])
    }
}

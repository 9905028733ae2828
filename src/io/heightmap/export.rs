//! Writes a snapshot's heights as 16-bit PNG, `.r16` or float TIFF.

use std::io::{Seek, Write};
use std::path::Path;

use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::Gray32Float;
use tiff::tags::Tag;

use super::HeightmapScale;
use super::meter::Progress;
use super::posts::{PostRows, encoding_failed, write_png};
use super::raster::{RANGE_KEYWORD, SPACING_KEYWORD, extension_of};
use super::scale::{ScaleLine, UNREAL_MIDDLE, UNREAL_SAMPLES_PER_UNIT};
use super::sidecar::replace_with_sidecar;
use crate::query::{GroundRect, Snapshot};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, ensure, error};
use crate::support::fs::{failed_to, replace};
use crate::support::simd::round_to_i32;
use crate::tile::Bounds;

const WHITE: f64 = u16::MAX as f64;

/// Which posts to write, and how.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeightmapExport {
    /// The scale of 16-bit samples. An automatic one is fitted to the posts that are written.
    pub scale: HeightmapScale,
    /// The posts to write, at least 2 x 2. If it is all zeros, every post.
    pub posts: GroundRect,
    /// Writes the row with the greatest Y first, for an engine whose north is +Y.
    pub flip_rows: Bool,
    /// Unused.
    pub padding: [u8; 7],
}

/// What was written, and what to type into another tool to get the same ground.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeightmapExported {
    /// The scale to import it with. Unity's Terrain Height is `HighMetres - LowMetres`, and its Y is `LowMetres`.
    pub scale: HeightmapScale,
    /// The height of one 16-bit step. No post is off by more than half of it. 0 for float TIFF.
    pub step_metres: f64,
    /// An Unreal landscape's X and Y scale.
    pub unreal_xy_scale: f64,
    /// Its Z scale. 0 for float TIFF, which Unreal does not import.
    pub unreal_z_scale: f64,
    /// Its Z location, in centimetres.
    pub unreal_location_z: f64,
    /// Samples in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

/// Writes posts, those in holes too, in the format that the extension names. A failure leaves the old files.
///
/// Float TIFF is always in metres.
pub fn export(
    snapshot: &Snapshot,
    path: &Path,
    options: &HeightmapExport,
    progress: Progress<'_>,
) -> Result<HeightmapExported> {
    let scale = &options.scale;
    scale.validate()?;
    let mut rows = PostRows::within(snapshot, options.posts, options.flip_rows.get(), progress)?;
    let [width, height] = rows.size();
    let spacing_metres = f64::from(snapshot.grid().spacing_mm) / 1000.0;
    let in_metres = HeightmapExported {
        scale: HeightmapScale::units(1.0, 0.0),
        unreal_xy_scale: f64::from(snapshot.grid().spacing_mm) / 10.0,
        width,
        height,
        ..HeightmapExported::default()
    };

    let format = ExportFormat::of(path)?;
    if format == ExportFormat::FloatTiff {
        let is_metres = scale.is_automatic() || *scale == in_metres.scale;
        ensure!(is_metres, InvalidArgument, "a float TIFF is written in metres, and takes no scale");
        replace(path, |out| write_tiff(out, &mut rows, spacing_metres, path))?;
        return Ok(in_metres);
    }

    let bounds = rows.bounds()?;
    let line = if scale.is_automatic() { fitted_line(bounds) } else { checked_line(scale, bounds)? };
    let scale = HeightmapScale::range(line.zero_mm / 1000.0, line.height_mm(WHITE) / 1000.0);
    let sample = |&height_mm: &i32| round_to_i32(line.sample(height_mm.into()).clamp(0.0, WHITE)) as u16;
    let mut samples: Vec<u16> = Vec::new();
    let mut write_samples = |out: &mut dyn Write, is_big_endian: bool| {
        (0..height).try_for_each(|y| {
            samples.clear();
            samples.extend(rows.read(y)?.iter().map(sample));
            if is_big_endian {
                samples.iter_mut().for_each(|sample| *sample = sample.to_be());
            }
            out.write_all(bytemuck::cast_slice(&samples)).map_err(failed_to("write", path))
        })
    };
    if format == ExportFormat::Png {
        let range = format!("{} {}", scale.low_metres, scale.high_metres);
        let notes = [(RANGE_KEYWORD, range), (SPACING_KEYWORD, spacing_metres.to_string())];
        let pixel = (png::ColorType::Grayscale, png::BitDepth::Sixteen);
        write_png(path, [width, height], pixel, &notes, |out| write_samples(out, true))?;
    } else {
        replace_with_sidecar(path, [width, height], &scale, spacing_metres, |out| write_samples(out, false))?;
    }
    Ok(HeightmapExported {
        scale,
        step_metres: line.step_mm.abs() / 1000.0,
        unreal_z_scale: line.step_mm * UNREAL_SAMPLES_PER_UNIT / 10.0,
        unreal_location_z: line.height_mm(UNREAL_MIDDLE) / 10.0,
        ..in_metres
    })
}

/// The kinds of file that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    /// 16-bit grey PNG.
    Png,
    /// Little-endian 16-bit samples with no header, and a `.json` beside them.
    R16,
    /// 32-bit float TIFF, in metres.
    FloatTiff,
}

impl ExportFormat {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        match extension_of(path).as_str() {
            "png" => Ok(Self::Png),
            "r16" | "raw" => Ok(Self::R16),
            "tif" | "tiff" => Ok(Self::FloatTiff),
            _ => Err(error!(
                Unsupported,
                "cannot write {}: name it .png, .r16, .raw, .tif or .tiff",
                path.display()
            )),
        }
    }
}

/// The finest line in whole millimetres that spans the ground. Whole numbers are exact to type, and survive an import.
fn fitted_line(Bounds { low, high }: Bounds) -> ScaleLine {
    let step_mm = (f64::from(high - low) / WHITE).ceil().max(1.0);
    let spare_mm = step_mm * WHITE - f64::from(high - low);
    // Centred, to leave room for sculpting both ways in the tool that reads it.
    let zero_mm =
        f64::from(low) - (spare_mm / 2.0 / step_mm).ceil().min((spare_mm / step_mm).floor()) * step_mm;
    ScaleLine { zero_mm, step_mm }
}

/// Refuses a scale that would clip the ground.
fn checked_line(scale: &HeightmapScale, bounds: Bounds) -> Result<ScaleLine> {
    let line = scale.line(WHITE);
    // Heights were themselves rounded to a millimetre, which may be more than a step.
    let slack = 0.5 * (1.0 / line.step_mm.abs()).max(1.0);
    ensure!(
        [bounds.low, bounds.high]
            .iter()
            .all(|&height| (-slack..=WHITE + slack).contains(&line.sample(height.into()))),
        OutOfRange,
        "the ground spans {} to {} m, but 16 bits at this scale hold only {} to {} m",
        f64::from(bounds.low) / 1000.0,
        f64::from(bounds.high) / 1000.0,
        line.zero_mm / 1000.0,
        line.height_mm(WHITE) / 1000.0
    );
    Ok(line)
}

fn write_tiff(
    out: impl Write + Seek,
    rows: &mut PostRows<'_>,
    spacing_metres: f64,
    path: &Path,
) -> Result<()> {
    let ([width, height], failed) = (rows.size(), encoding_failed(path));
    let mut encoder = TiffEncoder::new(out).map_err(failed)?;
    let mut image = encoder.new_image::<Gray32Float>(width, height).map_err(failed)?;
    image.rows_per_strip(1).map_err(failed)?;
    let tags = image.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[spacing_metres, spacing_metres, 0.0][..]).map_err(failed)?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0f64; 6][..]).map_err(failed)?;
    // No place on Earth, but a unit: after the heading, samples stand for areas, and both axes and heights are metres.
    let keys: [[u16; 4]; 4] = [[1, 1, 0, 3], [1025, 0, 1, 1], [3076, 0, 1, 9001], [4099, 0, 1, 9001]];
    tags.write_tag(Tag::GeoKeyDirectoryTag, keys.as_flattened()).map_err(failed)?;
    // With a nodata value named, no reader takes a real height for a void.
    tags.write_tag(Tag::GdalNodata, "nan").map_err(failed)?;
    let mut metres = Vec::new();
    for y in 0..height {
        metres.clear();
        metres.extend(rows.read(y)?.iter().map(|&height_mm| (f64::from(height_mm) / 1000.0) as f32));
        image.write_strip(&metres).map_err(failed)?;
    }
    image.finish().map_err(failed)
}

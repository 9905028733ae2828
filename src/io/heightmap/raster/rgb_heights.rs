//! Terrain-RGB and Terrarium, in which web maps spread one height over a pixel's red, green and blue.

use super::placement::{Reference, Stated};
use super::{MapUnits, RasterFile, RasterHeader, Rows, SampleType, Source};
use crate::io::heightmap::{HeightmapEncoding, HeightmapFormat, HeightmapScale};
use crate::support::error::{Result, TerrainStatus, ensure, error};

/// A little past the deepest trench and the highest peak.
const EARTH_METRES: [f64; 2] = [-11_100.0, 9_000.0];
/// No map lies wholly below this, but many a dark picture would.
const MIN_PEAK_METRES: f64 = -8_000.0;
/// Channels that are no further apart than this could be a tinted grey.
const TINT_LEVELS: f64 = 8.0;

/// How a pixel, read as one 24-bit number, becomes metres.
#[derive(Clone, Copy)]
struct Code {
    name: &'static str,
    steps_per_metre: f64,
    sea_level: f64,
    /// The channel that changes from one sample of real ground to the next, while those before it seldom do.
    busy_channel: usize,
}

const TERRAIN_RGB: Code =
    Code { name: "Terrain-RGB", steps_per_metre: 10.0, sea_level: 100_000.0, busy_channel: 2 };
const TERRARIUM: Code =
    Code { name: "Terrarium", steps_per_metre: 256.0, sea_level: 8_388_608.0, busy_channel: 1 };

impl Code {
    fn metres(self, number: f64) -> f64 {
        (number - self.sea_level) / self.steps_per_metre
    }
}

/// `None` for a pixel that is missing, clear or black, which is how these tiles mark voids.
fn number(pixel: &[f64]) -> Option<f64> {
    let number = pixel[0] * 65536.0 + pixel[1] * 256.0 + pixel[2];
    (number > 0.0 && pixel.get(3) != Some(&0.0)).then_some(number)
}

/// Opens a heightmap, as metres if its colours encode them. To find that out, it may be opened and read twice.
pub(super) fn open(source: &Source, encoding: HeightmapEncoding) -> Result<RasterFile> {
    let (picture, blame) = (source.open_pixels()?, |failure| source.blame(failure));
    match encoding {
        HeightmapEncoding::TerrainRgb => decoded(picture, TERRAIN_RGB).map_err(blame),
        HeightmapEncoding::Terrarium => decoded(picture, TERRARIUM).map_err(blame),
        HeightmapEncoding::Automatic if could_be_encoded(&picture.header) => {
            let Some(code) = detect(picture).map_err(blame)? else { return source.open_pixels() };
            let mut heights = decoded(source.open_pixels()?, code).map_err(blame)?;
            let assumption =
                format!("The colours were read as {}, since only that gives real ground.", code.name);
            heights.header.assumptions.push(assumption);
            Ok(heights)
        }
        _ => Ok(picture),
    }
}

fn could_be_encoded(header: &RasterHeader) -> bool {
    header.channels >= 3 && header.sample == SampleType::Unsigned(8) && header.format != HeightmapFormat::Jpeg
}

fn decoded(picture: RasterFile, code: Code) -> Result<RasterFile> {
    ensure!(
        could_be_encoded(&picture.header),
        InvalidArgument,
        "it is not {}, which takes red, green and blue of 8 bits each, stored without loss",
        code.name
    );
    let channels = picture.header.channels;
    let mut header = RasterHeader {
        channels: 1,
        sample: SampleType::Float(64),
        no_data: None,
        alpha_marks_voids: false,
        scale: Some(HeightmapScale::units(1.0, 0.0)),
        ..picture.header.clone()
    };
    if let MapUnits::Described(reference) = &mut header.map_units {
        let across = reference.across.clone();
        **reference = Reference { across, height_unit: Stated::Known(1.0), ..Default::default() };
    }
    let decode = move |rows: &mut Rows<'_>| {
        picture.read(|pixels| {
            let pixels = pixels.chunks_exact(channels);
            rows.push_samples(
                pixels.map(|pixel| number(pixel).map_or(f64::NAN, |number| code.metres(number))),
            )
        })
    };
    Ok(RasterFile { header, decode: Box::new(decode) })
}

/// The code that the picture is plainly in, if any.
fn detect(picture: RasterFile) -> Result<Option<Code>> {
    let (channels, mut survey) = (picture.header.channels, Survey::default());
    let read = picture.read(|pixels| {
        survey.add_row(pixels, channels);
        // Most grey pictures are ruled out by their first row.
        survey.codes_within_earth().next().map(drop).ok_or_else(|| error!(Cancelled, "ruled out"))
    });
    match read {
        Err(failure) if failure.status != TerrainStatus::Cancelled => Err(failure),
        _ => Ok(survey.codes_within_earth().find(|&code| survey.looks_like_ground(code))),
    }
}

/// What the rows so far are like.
#[derive(Default)]
struct Survey {
    /// The min and max number.
    range: Option<[f64; 2]>,
    pixels: u64,
    greys: u64,
    /// Pixels that are neither grey nor only red.
    colours: u64,
    /// For each channel, the sum of its changes from pixel to pixel.
    changes: [f64; 3],
}

impl Survey {
    fn add_row(&mut self, pixels: &[f64], channels: usize) {
        let mut previous: Option<&[f64]> = None;
        for pixel in pixels.chunks_exact(channels) {
            let Some(number) = number(pixel) else { continue };
            let [min, max] = self.range.unwrap_or([number; 2]);
            self.range = Some([min.min(number), max.max(number)]);
            let is_grey = (pixel[0] - pixel[1]).abs().max((pixel[0] - pixel[2]).abs()) <= TINT_LEVELS;
            self.pixels += 1;
            self.greys += u64::from(is_grey);
            self.colours += u64::from(!is_grey && pixel[1] + pixel[2] > 0.0);
            for ((change, now), before) in self.changes.iter_mut().zip(pixel).zip(previous.unwrap_or(pixel)) {
                *change += (now - before).abs();
            }
            previous = Some(pixel);
        }
    }

    /// At most one, once there is a pixel: Terrain-RGB's red is under 3, and Terrarium's over 83.
    fn codes_within_earth(&self) -> impl Iterator<Item = Code> {
        [TERRAIN_RGB, TERRARIUM].into_iter().filter(|code| {
            self.range.is_none_or(|[min, max]| {
                code.metres(min) >= EARTH_METRES[0] && code.metres(max) <= EARTH_METRES[1]
            })
        })
    }

    /// In a photograph, a normal map or a splat map, the channels change about as much as each other.
    fn looks_like_ground(&self, code: Code) -> bool {
        let (calm, busy) = (&self.changes[..code.busy_channel], self.changes[code.busy_channel]);
        self.colours > 0
            && self.greys * 2 < self.pixels
            && self.range.is_some_and(|[_, max]| code.metres(max) >= MIN_PEAK_METRES)
            && calm.iter().zip([16.0, 3.0]).all(|(change, ratio)| change * ratio <= busy)
    }
}

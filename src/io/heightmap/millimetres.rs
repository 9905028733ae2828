//! Turns rows of samples into rows of heights.

use fearless_simd::Simd;

use super::HeightmapScale;
use super::raster::SampleType;
use super::scale::ScaleLine;
use super::stats::SampleStats;
use super::voids::VOID;
use crate::support::error::{Result, error};
use crate::support::simd::{round_to_i32, vectorized};
use crate::tile::MAX_HEIGHT_MM;

const LIMIT_MM: f64 = MAX_HEIGHT_MM as f64;
/// Ground at the limit may come back from a 16-bit export this far past it, and then saturates.
const SLACK_MM: f64 = 1000.0;

/// Floats within this range are a picture. Sharpening and erosion leave one well past black and white, and a map in
/// metres that is this flat is rare.
const PICTURE_RANGE: [f64; 2] = [-0.5, 2.0];

/// The stated scale or, failing that, the one that the file's samples imply so far.
pub(super) struct ScaleGuess {
    sample: SampleType,
    stated: Option<HeightmapScale>,
    /// Keeps to the narrow range of a picture that saves may depend on.
    is_frozen: bool,
    seen: SampleStats,
}

impl ScaleGuess {
    pub fn new(sample: SampleType, stated: Option<HeightmapScale>, is_frozen: bool) -> Self {
        Self { sample, stated, is_frozen, seen: SampleStats::EMPTY }
    }

    pub fn see(&mut self, row: SampleStats) {
        self.seen = self.seen.union(row);
    }

    /// A picture gets the scale of a new Unreal landscape; samples that no picture has are metres.
    pub fn scale(&self) -> HeightmapScale {
        let usual = if self.is_picture() {
            HeightmapScale::unreal(100.0, 0.0)
        } else {
            HeightmapScale::units(1.0, 0.0)
        };
        self.stated.unwrap_or(usual)
    }

    pub fn line(&self) -> ScaleLine {
        self.scale().line(self.sample.white())
    }

    fn is_picture(&self) -> bool {
        match self.sample {
            SampleType::Float(_) if self.is_frozen => self.seen.is_within_black_and_white(),
            SampleType::Float(_) => self.seen.min >= PICTURE_RANGE[0] && self.seen.max <= PICTURE_RANGE[1],
            _ => self.sample.spans_black_to_white(),
        }
    }

    fn may_change(&self) -> bool {
        self.stated.is_none() && matches!(self.sample, SampleType::Float(_)) && self.is_picture()
    }
}

/// Hands a sink each row of heights with `VOID` in its voids, and whether it has any.
pub(super) struct Scaler {
    /// It must have seen each row before `push` does.
    pub guess: ScaleGuess,
    /// Floats with no scale wait here for as long as they could be either a picture or metres.
    undecided: Vec<Vec<f32>>,
    heights_mm: Vec<i32>,
    rows_given: usize,
}

impl Scaler {
    pub fn new(guess: ScaleGuess) -> Self {
        Self { guess, undecided: Vec::new(), heights_mm: Vec::new(), rows_given: 0 }
    }

    pub fn push(
        &mut self,
        samples: &[f64],
        row: SampleStats,
        sink: &mut impl FnMut(&[i32], bool) -> Result<()>,
    ) -> Result<()> {
        if self.guess.may_change() {
            let mut kept = Vec::new();
            kept.try_reserve_exact(samples.len())?;
            kept.extend(samples.iter().map(|&sample| sample as f32));
            self.undecided.push(kept);
            return Ok(());
        }
        self.flush(sink)?;
        self.give(samples, row, sink)
    }

    /// Hands on the rows that wait, under the scale that the samples so far imply.
    pub fn flush(&mut self, sink: &mut impl FnMut(&[i32], bool) -> Result<()>) -> Result<()> {
        std::mem::take(&mut self.undecided).into_iter().try_for_each(|kept| {
            let samples: Vec<_> = kept.into_iter().map(f64::from).collect();
            self.give(&samples, SampleStats::of(&samples), sink)
        })
    }

    fn give(
        &mut self,
        samples: &[f64],
        row: SampleStats,
        sink: &mut impl FnMut(&[i32], bool) -> Result<()>,
    ) -> Result<()> {
        let line = self.guess.line();
        check_range(samples, row, line, self.rows_given)?;
        self.heights_mm.resize(samples.len(), 0);
        vectorized!(scale_row(samples, line, &mut self.heights_mm));
        self.rows_given += 1;
        sink(&self.heights_mm, row.voids > 0)
    }
}

fn check_range(samples: &[f64], row: SampleStats, line: ScaleLine, y: usize) -> Result<()> {
    let too_far = |sample: &f64| line.height_mm(*sample).abs() > LIMIT_MM + SLACK_MM;
    match [row.min, row.max].iter().any(too_far).then(|| samples.iter().position(too_far)).flatten() {
        Some(x) => Err(error!(
            OutOfRange,
            "sample {} at ({x}, {y}) is {} m high, but heights lie within {} m of 0: \
             give another scale, or name it as the nodata value",
            samples[x],
            line.height_mm(samples[x]) / 1000.0,
            MAX_HEIGHT_MM / 1000
        )),
        None => Ok(()),
    }
}

#[inline(always)]
fn scale_row<S: Simd>(_: S, samples: &[f64], line: ScaleLine, heights_mm: &mut [i32]) {
    for (height_mm, &sample) in heights_mm.iter_mut().zip(samples) {
        let height = line.height_mm(sample).clamp(-LIMIT_MM, LIMIT_MM);
        *height_mm = round_to_i32(if sample.is_nan() { f64::from(VOID) } else { height });
    }
}

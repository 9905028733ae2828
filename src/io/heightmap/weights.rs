//! Reads a picture as weights from 0 to 1, however a terrain tool has stored them.

use super::channels::Picker;
use super::meter::Meter;
use super::raster::{RasterFile, RasterHeader, Source};
use super::stats::{SampleStats, VoidMarks};
use super::{HeightmapChannel, HeightmapFormat, HeightmapImport};
use crate::support::error::Result;

/// An open mask or weightmap.
pub(super) struct WeightFile {
    pub source: Source,
    raster: RasterFile,
    channel: HeightmapChannel,
}

impl WeightFile {
    pub fn open(source: Source, channel: HeightmapChannel) -> Result<Self> {
        let raster = source.open()?;
        Picker::of(&raster.header, channel).map_err(|failure| source.blame(failure))?;
        Ok(Self { source, raster, channel })
    }

    pub fn header(&self) -> &RasterHeader {
        &self.raster.header
    }

    /// How many rows `read_weights` counts.
    pub fn rows_to_read(&self) -> usize {
        self.header().height * (1 + usize::from(self.needs_stats()))
    }

    /// Hands `sink` each row in the file's own values. Voids are 0, and alpha is left out.
    pub fn read_samples(
        self,
        meter: &mut Meter<'_>,
        mut sink: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        scan(self.raster, self.channel, false, meter, |samples| sink(samples))
            .map_err(|failure| self.source.blame(failure))
    }

    /// Hands `sink` each row of weights.
    pub fn read_weights(
        self,
        meter: &mut Meter<'_>,
        mut sink: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        let (header, mut channel) = (self.header(), self.channel);
        // An EXR's colours already have its alpha in them.
        let mut times_alpha = self.heeds_alpha() && header.format != HeightmapFormat::Exr;
        let (mut black, mut white) = (0.0, header.sample.white());
        if self.needs_stats() {
            let (stats, alpha) = self.gather_stats(meter)?;
            if self.heeds_alpha() && stats.max == 0.0 && alpha.min < alpha.max {
                (channel, times_alpha) = (HeightmapChannel::Alpha, false);
            } else if !header.sample.spans_black_to_white() {
                // Such as a stamp in metres: clipping it would flatten its peaks.
                let range = if stats.is_within_black_and_white() { SampleStats::EMPTY } else { stats };
                (black, white) = (range.min.min(0.0), range.max.max(1.0));
            }
        }
        let scanned = scan(self.raster, channel, times_alpha, meter, |samples| {
            samples
                .iter_mut()
                .for_each(|sample| *sample = ((*sample - black) / (white - black)).clamp(0.0, 1.0));
            sink(samples)
        });
        scanned.map_err(|failure| self.source.blame(failure))
    }

    /// The ranges of the chosen channel and of the last, from a separate pass over the file.
    fn gather_stats(&self, meter: &mut Meter<'_>) -> Result<(SampleStats, SampleStats)> {
        let (raster, mut colour, mut alpha) = (self.source.open()?, SampleStats::EMPTY, SampleStats::EMPTY);
        let header = raster.header.clone();
        let (mut picker, marks) =
            (Picker::of(&header, self.channel)?, VoidMarks::of(&header, &HeightmapImport::default()));
        let scanned = raster.read(|pixels| {
            for pixel in pixels.chunks_exact(header.channels) {
                let last = pixel[header.channels - 1];
                alpha = alpha.union(SampleStats { min: last, max: last, voids: 0 });
            }
            let samples = picker.pick(pixels, None::<fn(f64, f64) -> f64>)?;
            marks.apply(samples);
            colour = colour.union(SampleStats::of(samples));
            meter.count_row()
        });
        scanned.map(|()| (colour, alpha)).map_err(|failure| self.source.blame(failure))
    }

    fn heeds_alpha(&self) -> bool {
        self.channel == HeightmapChannel::Automatic && self.header().has_alpha()
    }

    fn needs_stats(&self) -> bool {
        self.heeds_alpha() || !self.header().sample.spans_black_to_white()
    }
}

fn scan(
    raster: RasterFile,
    channel: HeightmapChannel,
    times_alpha: bool,
    meter: &mut Meter<'_>,
    mut sink: impl FnMut(&mut [f64]) -> Result<()>,
) -> Result<()> {
    let mut picker = Picker::of(&raster.header, channel)?;
    let (marks, opaque) =
        (VoidMarks::of(&raster.header, &HeightmapImport::default()), raster.header.sample.white());
    raster.read(|pixels| {
        let samples = picker.pick(pixels, times_alpha.then_some(|sample, alpha| sample * alpha / opaque))?;
        marks.apply(samples);
        samples.iter_mut().for_each(|sample| *sample = if sample.is_nan() { 0.0 } else { *sample });
        sink(samples)?;
        meter.count_row()
    })
}

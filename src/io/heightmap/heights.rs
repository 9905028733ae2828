//! Reads a heightmap as rows of posts, for any sink.

use std::path::Path;

use super::assumptions::Assumptions;
use super::channels::Picker;
use super::layout::{Layout, is_frozen};
use super::meter::{Meter, Progress};
use super::millimetres::{ScaleGuess, Scaler};
use super::raster::{RasterFile, Source, read_georeference};
use super::resample::Resampler;
use super::stats::{SampleStats, VoidMarks};
use super::true_size::height_scale;
use super::voids::{PostRow, VoidFiller};
use super::{HeightmapFormat, HeightmapImport, HeightmapInfo, HeightmapNoData, HeightmapScale};
use crate::grid::TerrainGrid;
use crate::support::error::{Result, ensure, error};

/// A heightmap whose header has been read and checked.
pub struct HeightmapFile {
    source: Source,
    pub(super) raster: RasterFile,
    options: HeightmapImport,
    pub(super) layout: Layout,
    /// The caller's scale, or else the file's.
    stated: Option<HeightmapScale>,
    assumed: Assumptions,
}

impl HeightmapFile {
    /// Opens the file at `path`, and decodes nothing yet.
    pub fn open(path: &Path, options: &HeightmapImport) -> Result<Self> {
        options.validate()?;
        let source = Source::of_heights(path, options);
        let mut raster = source.open()?;
        if raster.header.has_unread_mask && options.no_data == HeightmapNoData::FromFile {
            let advice = "save it with a nodata value, or say which sample marks them";
            return Err(source.blame(error!(Unsupported, "its voids are in a mask band: {advice}")));
        }
        let header = &mut raster.header;
        let mut assumed = Assumptions::default();
        std::mem::take(&mut header.assumptions).into_iter().for_each(|sentence| assumed.add(sentence));
        let mut plan = || {
            let is_frozen = is_frozen(header.format, options);
            if !is_frozen {
                read_georeference(path, header)?;
            }
            let layout = Layout::new(header, options, &mut assumed)?;
            let stated = match header.format {
                _ if !options.scale.is_automatic() => Some(options.scale),
                HeightmapFormat::Hgt => Some(HeightmapScale::units(1.0, 0.0)),
                _ if is_frozen => header.scale,
                _ => height_scale(header, &mut assumed),
            };
            stated.as_ref().map_or(Ok(()), HeightmapScale::validate).map(|()| (layout, stated))
        };
        let (layout, stated) = plan().map_err(|failure| source.blame(failure))?;
        Ok(Self { raster, source, options: *options, layout, stated, assumed })
    }

    /// The grid of the world that an import makes.
    pub fn grid(&self) -> Result<TerrainGrid> {
        self.layout.grid(&self.options).map_err(|failure| self.source.blame(failure))
    }

    /// What had to be assumed, each as a sentence for the user. A guessed scale is not among them, since that is
    /// known only once the samples are read: see `HeightmapInfo::scale_assumed`.
    pub fn assumptions(&self) -> &[String] {
        &self.assumed.sentences
    }

    /// Reads the whole file to describe it.
    pub fn info(self, progress: Progress<'_>) -> Result<HeightmapInfo> {
        self.read_samples(progress, |_| Ok(()))
    }

    /// Hands `sink` each row that is taken, in the file's order and its own values, with NaN for a void.
    pub fn read_samples(
        self,
        progress: Progress<'_>,
        mut sink: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<HeightmapInfo> {
        let mut meter = Meter::new(progress, self.raster.header.height);
        let (mut guess, info) = (self.scale_guess(), self.info_from_header());
        let stats = scan(self.raster, &self.options, &self.layout, |whole_row, taken| {
            guess.see(whole_row);
            taken.map_or(Ok(()), |(samples, _)| sink(samples))?;
            meter.count_row()
        });
        Ok(with_samples(info, &guess, stats.map_err(|failure| self.source.blame(failure))?))
    }

    /// Hands `sink` each row of posts from Y = 0 up: their heights in millimetres with voids filled, and which of them
    /// were voids. That second slice may be empty for a row that had none. If the file starts at the other end, every
    /// row is held until the last is read.
    pub fn read_heights(
        self,
        progress: Progress<'_>,
        sink: impl FnMut(&[i32], &[bool]) -> Result<()>,
    ) -> Result<HeightmapInfo> {
        let mut meter = Meter::new(progress, self.rows_to_read());
        self.read_upwards(&mut meter, sink)
    }

    /// The file's rows, and the world's too if they are made from them.
    pub(super) fn rows_to_read(&self) -> usize {
        self.raster.header.height + if self.layout.is_resampled() { self.layout.axes[1].cells + 1 } else { 0 }
    }

    pub(super) fn read_upwards(
        self,
        meter: &mut Meter<'_>,
        mut sink: impl FnMut(&[i32], &[bool]) -> Result<()>,
    ) -> Result<HeightmapInfo> {
        if !self.layout.axes[1].is_reversed() {
            return self.read_in_file_order(meter, sink);
        }
        let mut held = Vec::new();
        let info = self.read_in_file_order(meter, |heights_mm, was_void| {
            PostRow::copy_of(heights_mm, was_void).map(|row| held.push(row))
        })?;
        held.into_iter().rev().try_for_each(|row| sink(&row.heights_mm, &row.was_void)).map(|()| info)
    }

    /// The same rows, starting at whichever end the file does.
    pub(super) fn read_in_file_order(
        self,
        meter: &mut Meter<'_>,
        mut sink: impl FnMut(&[i32], &[bool]) -> Result<()>,
    ) -> Result<HeightmapInfo> {
        let mut resampler = None;
        if self.layout.is_resampled() {
            self.grid()?;
            resampler = Some(Resampler::new(&self.layout)?);
        }
        let mut give = |heights_mm: &[i32], was_void: &[bool], meter: &mut Meter<'_>| match &mut resampler {
            Some(resampler) => resampler.push(heights_mm, was_void, &mut |heights_mm, was_void| {
                sink(heights_mm, was_void).and_then(|()| meter.count_row())
            }),
            None => sink(heights_mm, was_void),
        };
        let (mut scaler, info) = (Scaler::new(self.scale_guess()), self.info_from_header());
        let mut filler = VoidFiller::new(self.layout.axes[1].stored_backwards);
        let stats = scan(self.raster, &self.options, &self.layout, |whole_row, taken| {
            scaler.guess.see(whole_row);
            if let Some((samples, row)) = taken {
                scaler.push(samples, row, &mut |heights_mm, has_voids| {
                    filler.push(heights_mm, has_voids, meter, &mut give)
                })?;
            }
            meter.count_row()
        });
        let stats = stats.and_then(|stats| {
            ensure!(stats.has_samples(), Unsupported, "all {} of its samples are voids", stats.voids);
            scaler
                .flush(&mut |heights_mm, has_voids| filler.push(heights_mm, has_voids, meter, &mut give))?;
            filler.flush(meter, &mut give).map(|()| stats)
        });
        Ok(with_samples(info, &scaler.guess, stats.map_err(|failure| self.source.blame(failure))?))
    }

    fn scale_guess(&self) -> ScaleGuess {
        ScaleGuess::new(
            self.raster.header.sample,
            self.stated,
            is_frozen(self.raster.header.format, &self.options),
        )
    }

    fn info_from_header(&self) -> HeightmapInfo {
        let (header, [columns, rows]) = (&self.raster.header, self.layout.axes);
        HeightmapInfo {
            width: header.width as u32,
            height: header.height as u32,
            cells_x: columns.cells as u32,
            cells_y: rows.cells as u32,
            spacing_mm: self.layout.spacing_mm,
            format: header.format,
            bits: header.sample.bits(),
            scale_assumed: self.stated.is_none().into(),
            spacing_assumed: self.assumed.has_spacing.into(),
            more_assumed: self.assumed.has_more.into(),
            resampled: self.layout.is_resampled().into(),
            rows_reversed: rows.is_reversed().into(),
            columns_reversed: columns.is_reversed().into(),
            ..Default::default()
        }
    }
}

/// Hands `sink` the statistics of each row of the file and, if the row is taken, the samples taken and theirs. Samples
/// run from the west, with NaN for voids. Returns the statistics of all that are taken.
fn scan(
    raster: RasterFile,
    options: &HeightmapImport,
    layout: &Layout,
    mut sink: impl FnMut(SampleStats, Option<(&[f64], SampleStats)>) -> Result<()>,
) -> Result<SampleStats> {
    let mut picker = Picker::of_heights(&raster.header);
    let (marks, mut total) = (VoidMarks::of(&raster.header, options), SampleStats::EMPTY);
    let void_if_clear = |sample, alpha| if alpha == 0.0 { f64::NAN } else { sample };
    let uses_alpha = raster.header.alpha_marks_voids && options.no_data != HeightmapNoData::Never;
    let ([columns, rows], mut rows_read) = (layout.axes, 0);
    raster.read(|pixels| {
        let samples = picker.pick(pixels, uses_alpha.then_some(void_if_clear))?;
        marks.apply(samples);
        let whole_row = SampleStats::of(samples);
        rows_read += 1;
        if !rows.in_file().contains(&(rows_read - 1)) {
            return sink(whole_row, None);
        }
        let samples = &mut samples[columns.in_file()];
        if columns.stored_backwards {
            samples.reverse();
        }
        let row = if columns.samples == columns.file_samples { whole_row } else { SampleStats::of(samples) };
        total = total.union(row);
        sink(whole_row, Some((samples, row)))
    })?;
    Ok(total)
}

fn with_samples(info: HeightmapInfo, guess: &ScaleGuess, stats: SampleStats) -> HeightmapInfo {
    let samples = if stats.has_samples() { [stats.min, stats.max] } else { [f64::NAN; 2] };
    let metres = samples.map(|sample| guess.line().height_mm(sample).round_ties_even() / 1000.0);
    HeightmapInfo {
        min_sample: samples[0],
        max_sample: samples[1],
        min_metres: metres[0].min(metres[1]),
        max_metres: metres[0].max(metres[1]),
        scale: guess.scale(),
        voids: stats.voids,
        ..info
    }
}

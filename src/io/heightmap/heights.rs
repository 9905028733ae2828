//! Reads a heightmap as rows of millimetres, for any sink.

use std::path::Path;

use super::channels::Picker;
use super::meter::{Meter, Progress};
use super::millimetres::{Scaler, usual_scale};
use super::raster::{RasterFile, RasterHeader, Source};
use super::stats::{SampleStats, VoidMarks};
use super::voids::VoidFiller;
use super::{HeightmapFormat, HeightmapImport, HeightmapNoData, HeightmapScale};
use crate::grid::TerrainGrid;
use crate::support::abi_types::Bool;
use crate::support::error::{Result, ensure, error};

/// What a heightmap file holds.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeightmapInfo {
    /// The min sample, in the file's own values, voids left out. NaN if all are voids.
    pub min_sample: f64,
    /// The max sample.
    pub max_sample: f64,
    /// The height of the lowest post under `Scale`.
    pub min_metres: f64,
    /// The height of the highest post.
    pub max_metres: f64,
    /// The scale that was asked for or, failing that, the one that the file implies.
    pub scale: HeightmapScale,
    /// How many samples have no data.
    pub voids: u64,
    /// Samples in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// The cells along X of the world that an import makes.
    pub cells_x: u32,
    /// Its cells along Y.
    pub cells_y: u32,
    /// The distance between its posts.
    pub spacing_mm: u32,
    /// The kind of file.
    pub format: HeightmapFormat,
    /// The size of one sample.
    pub bits: u8,
    /// Whether neither the caller nor the file gave a scale, so that the usual one for its samples was taken.
    pub scale_assumed: Bool,
    /// Whether neither the caller nor the file gave a spacing, or the file gave one in no unit.
    pub spacing_assumed: Bool,
    /// Whether anything else had to be assumed, such as the unit of height. `orrery-terrain info` says what.
    pub more_assumed: Bool,
    /// Whether the posts are interpolated between the samples.
    pub resampled: Bool,
    /// Whether the file's last row is at Y = 0.
    pub rows_reversed: Bool,
    /// Whether the file's last column is at X = 0.
    pub columns_reversed: Bool,
    /// Unused.
    pub padding: [u8; 4],
}

/// A heightmap whose header has been read and checked.
pub struct HeightmapFile {
    source: Source,
    raster: RasterFile,
    options: HeightmapImport,
}

impl HeightmapFile {
    /// Opens the file at `path`, and decodes nothing yet.
    pub fn open(path: &Path, options: &HeightmapImport) -> Result<Self> {
        options.validate()?;
        let source = Source::of_heights(path, options);
        let raster = source.open()?;
        if raster.header.has_unread_mask && options.no_data == HeightmapNoData::FromFile {
            let advice = "save it with a nodata value, or say which sample marks them";
            return Err(source.blame(error!(Unsupported, "its voids are in a mask band: {advice}")));
        }
        Ok(Self { raster, source, options: *options })
    }

    /// The grid that has one post for each sample.
    pub fn grid(&self) -> Result<TerrainGrid> {
        let RasterHeader { width, height, .. } = self.raster.header;
        if width.min(height) < 2 {
            return Err(self
                .source
                .blame(error!(BadGrid, "{width} x {height} samples make no cell: a map needs 2 x 2")));
        }
        let HeightmapImport { origin_x_mm, origin_y_mm, .. } = self.options;
        let cells = TerrainGrid::with_cells(width as u32 - 1, height as u32 - 1);
        Ok(TerrainGrid { origin_x_mm, origin_y_mm, spacing_mm: self.spacing_mm(), ..cells })
    }

    /// What had to be assumed, each as a sentence for the user. A guessed scale is not among them, since that is
    /// known only once the samples are read: see `HeightmapInfo::scale_assumed`.
    pub fn assumptions(&self) -> &[String] {
        &self.raster.header.assumptions
    }

    /// Reads the whole file to describe it.
    pub fn info(self, progress: Progress<'_>) -> Result<HeightmapInfo> {
        self.read_samples(progress, |_| Ok(()))
    }

    /// Hands `sink` each row in the file's own values, with NaN for a void.
    pub fn read_samples(
        self,
        progress: Progress<'_>,
        mut sink: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<HeightmapInfo> {
        let mut meter = Meter::new(progress, self.raster.header.height);
        let (header, spacing_mm, stated) =
            (self.raster.header.clone(), self.spacing_mm(), self.stated_scale()?);
        let stats =
            scan(self.raster, &self.options, |samples, _| sink(samples).and_then(|()| meter.count_row()));
        let stats = stats.map_err(|failure| self.source.blame(failure))?;
        Ok(describe(&header, spacing_mm, stated, stats))
    }

    /// Hands `sink` each row of heights in millimetres with its voids filled, and which of its posts were voids.
    /// That second slice is empty for a row that had none.
    pub fn read_heights(
        self,
        progress: Progress<'_>,
        sink: impl FnMut(&[i32], &[bool]) -> Result<()>,
    ) -> Result<HeightmapInfo> {
        let mut meter = Meter::new(progress, self.rows_to_read());
        self.read_metered(&mut meter, sink)
    }

    pub(super) fn rows_to_read(&self) -> usize {
        self.raster.header.height
    }

    pub(super) fn read_metered(
        self,
        meter: &mut Meter<'_>,
        mut sink: impl FnMut(&[i32], &[bool]) -> Result<()>,
    ) -> Result<HeightmapInfo> {
        let (header, spacing_mm, stated) =
            (self.raster.header.clone(), self.spacing_mm(), self.stated_scale()?);
        let (mut scaler, mut filler) = (Scaler::new(header.sample, stated), VoidFiller::default());
        let stats = scan(self.raster, &self.options, |samples, row| {
            scaler.push(samples, row, &mut |heights_mm, has_voids| {
                filler.push(heights_mm, has_voids, meter, &mut sink)
            })?;
            meter.count_row()
        });
        let stats = stats.and_then(|stats| {
            ensure!(stats.has_samples(), Unsupported, "all {} of its samples are voids", stats.voids);
            scaler
                .flush(&mut |heights_mm, has_voids| filler.push(heights_mm, has_voids, meter, &mut sink))?;
            filler.flush(meter, &mut sink).map(|()| stats)
        });
        Ok(describe(&header, spacing_mm, stated, stats.map_err(|failure| self.source.blame(failure))?))
    }

    fn spacing_mm(&self) -> u32 {
        let from_file = self.raster.header.spacing_metres.map(|metres| (metres * 1000.0).round() as u32);
        let mut known = [Some(self.options.spacing_mm), from_file].into_iter().flatten();
        known.find(|&spacing_mm| spacing_mm != 0).unwrap_or(TerrainGrid::default().spacing_mm)
    }

    fn stated_scale(&self) -> Result<Option<HeightmapScale>> {
        let header = &self.raster.header;
        let stated = match header.format {
            _ if !self.options.scale.is_automatic() => Some(self.options.scale),
            HeightmapFormat::Hgt => Some(HeightmapScale::units(1.0, 0.0)),
            _ => header.scale,
        };
        if let Some(scale) = &stated {
            scale.validate().map_err(|failure| self.source.blame(failure))?;
        }
        Ok(stated)
    }
}

/// Hands `sink` each row of single samples with NaN for voids, and that row's statistics. Returns the whole file's.
fn scan(
    raster: RasterFile,
    options: &HeightmapImport,
    mut sink: impl FnMut(&[f64], SampleStats) -> Result<()>,
) -> Result<SampleStats> {
    let mut picker = Picker::of_heights(&raster.header);
    let (marks, mut total) = (VoidMarks::of(&raster.header, options), SampleStats::EMPTY);
    let void_if_clear = |sample, alpha| if alpha == 0.0 { f64::NAN } else { sample };
    let uses_alpha = raster.header.alpha_marks_voids && options.no_data != HeightmapNoData::Never;
    raster.read(|pixels| {
        let samples = picker.pick(pixels, uses_alpha.then_some(void_if_clear))?;
        marks.apply(samples);
        let row = SampleStats::of(samples);
        total = total.union(row);
        sink(samples, row)
    })?;
    Ok(total)
}

fn describe(
    header: &RasterHeader,
    spacing_mm: u32,
    stated: Option<HeightmapScale>,
    stats: SampleStats,
) -> HeightmapInfo {
    let scale = stated.unwrap_or_else(|| usual_scale(header.sample, stats));
    let samples = if stats.has_samples() { [stats.min, stats.max] } else { [f64::NAN; 2] };
    let metres =
        samples.map(|sample| scale.line(header.sample.white()).height_mm(sample).round_ties_even() / 1000.0);
    HeightmapInfo {
        min_sample: samples[0],
        max_sample: samples[1],
        min_metres: metres[0].min(metres[1]),
        max_metres: metres[0].max(metres[1]),
        scale,
        voids: stats.voids,
        width: header.width as u32,
        height: header.height as u32,
        spacing_mm,
        format: header.format,
        bits: header.sample.bits(),
        scale_assumed: stated.is_none().into(),
        cells_x: header.width as u32 - 1,
        cells_y: header.height as u32 - 1,
        ..Default::default()
    }
}

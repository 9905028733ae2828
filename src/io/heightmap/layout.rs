//! Which of a file's samples an import takes, which way round, and how many posts it makes of them.

use std::ops::Range;

use super::assumptions::Assumptions;
use super::raster::RasterHeader;
use super::true_size::cell_metres;
use super::{HeightmapFormat, HeightmapImport};
use crate::grid::TerrainGrid;
use crate::ground::MAX_WORLD_CELLS;
use crate::query::GroundRect;
use crate::support::error::{Result, ensure};

/// Samples whose distance is this near to the spacing are not worth blurring.
const NEARLY_EQUAL: f64 = 0.005;

/// Whether saves may name this import's base by its hash, so that how the file is read must never change.
pub(super) fn is_frozen(format: HeightmapFormat, options: &HeightmapImport) -> bool {
    use HeightmapFormat as Format;
    options.keep_samples.get()
        && matches!(format, Format::Png | Format::Raw | Format::Hgt | Format::Tiff | Format::Exr)
}

/// The columns or the rows. Samples and posts are counted from the west or the north.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub file_samples: usize,
    /// The first sample that is taken.
    pub first: usize,
    /// How many are taken.
    pub samples: usize,
    /// The first and the last post fall on the first and the last sample taken.
    pub cells: usize,
    /// The file starts in the east or the south.
    pub stored_backwards: bool,
    /// The world starts in the south.
    pub flipped: bool,
}

impl Axis {
    pub fn is_resampled(self) -> bool {
        self.cells + 1 != self.samples
    }

    /// Whether the file's order is the opposite of the world's.
    pub fn is_reversed(self) -> bool {
        self.stored_backwards != self.flipped
    }

    /// The samples that are taken, counted in the file's order.
    pub fn in_file(self) -> Range<usize> {
        let first =
            if self.stored_backwards { self.file_samples - self.first - self.samples } else { self.first };
        first..first + self.samples
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// The columns, then the rows.
    pub axes: [Axis; 2],
    pub spacing_mm: u32,
}

impl Layout {
    pub fn new(header: &RasterHeader, options: &HeightmapImport, assumed: &mut Assumptions) -> Result<Self> {
        let keeps_samples = options.keep_samples.get();
        let backwards =
            header.transform.filter(|_| !keeps_samples).map_or([false; 2], |map| map.runs_backwards());
        let taken = taken(options.source_rect, [header.width, header.height])?;
        let mut axes = [0, 1].map(|axis| Axis {
            file_samples: [header.width, header.height][axis],
            first: taken[axis].start,
            samples: taken[axis].len(),
            cells: taken[axis].len() - 1,
            stored_backwards: backwards[axis],
            flipped: axis == 1 && options.flip_rows.get(),
        });
        let asked = Some(options.spacing_mm).filter(|&spacing_mm| spacing_mm != 0);
        let is_measured = !is_frozen(header.format, options) && (!keeps_samples || asked.is_none());
        let Some(transform) = header.transform.filter(|_| is_measured) else {
            return Ok(Self {
                axes,
                spacing_mm: asked.unwrap_or_else(|| spacing_of_samples(header, assumed)),
            });
        };

        let centre = axes.map(Axis::in_file).map(|taken| (taken.start + taken.end) as f64 / 2.0);
        let cell_mm = cell_metres(header, &transform, centre, assumed)?.map(|metres| metres * 1000.0);
        let finest = if keeps_samples { cell_mm[1] } else { cell_mm[0].min(cell_mm[1]) }.round();
        ensure!(
            asked.is_some() || (1.0..=f64::from(u32::MAX)).contains(&finest),
            Unsupported,
            "its cells measure {:e} x {:e} m, which no world's do: mend its georeference, or keep its samples as \
             posts and give a spacing",
            cell_mm[0] / 1000.0,
            cell_mm[1] / 1000.0
        );
        let spacing_mm = asked.unwrap_or(finest as u32);
        for (axis, cell_mm) in axes.iter_mut().zip(cell_mm) {
            let ratio = cell_mm / f64::from(spacing_mm);
            if !keeps_samples && (ratio - 1.0).abs() > NEARLY_EQUAL && axis.cells > 0 {
                axis.cells = ((axis.cells as f64 * ratio).round() as u32).clamp(1, u32::MAX - 1) as usize;
            }
        }
        Ok(Self { axes, spacing_mm })
    }

    pub fn is_resampled(&self) -> bool {
        self.axes.iter().any(|axis| axis.is_resampled())
    }

    /// The world's grid, if there can be such a world.
    pub fn grid(&self, options: &HeightmapImport) -> Result<TerrainGrid> {
        let ([width, height], spacing_mm) = (self.axes.map(|axis| axis.cells as u64 + 1), self.spacing_mm);
        ensure!(
            width.min(height) >= 2,
            BadGrid,
            "{width} x {height} samples make no cell: a map needs 2 x 2"
        );
        let (max_side, max_posts) = (u64::from(MAX_WORLD_CELLS) + 1, options.max_samples);
        ensure!(
            width.max(height) <= max_side && width * height <= max_posts,
            TooLarge,
            "at a spacing of {spacing_mm} mm it makes {width} x {height} posts, past the limit of {max_side} a side \
             or {max_posts} in all: ask for a wider spacing, or for a rectangle of it"
        );
        let HeightmapImport { origin_x_mm, origin_y_mm, .. } = *options;
        let cells = TerrainGrid::with_cells(width as u32 - 1, height as u32 - 1);
        Ok(TerrainGrid { origin_x_mm, origin_y_mm, spacing_mm, ..cells })
    }
}

fn taken(rect: GroundRect, size: [usize; 2]) -> Result<[Range<usize>; 2]> {
    if rect == GroundRect::default() {
        return Ok(size.map(|samples| 0..samples));
    }
    let GroundRect { x, y, width, height } = rect;
    let fits = |first: i32, count: u32, samples: usize| {
        first >= 0 && count >= 2 && i64::from(first) + i64::from(count) <= samples as i64
    };
    ensure!(
        fits(x, width, size[0]) && fits(y, height, size[1]),
        InvalidArgument,
        "the rectangle of {width} x {height} samples from ({x}, {y}) must be at least 2 x 2, and lie within the \
         file's {} x {}",
        size[0],
        size[1]
    );
    Ok([(x, width), (y, height)].map(|(first, count)| first as usize..first as usize + count as usize))
}

/// The spacing when each sample is one post, and the caller gave none.
fn spacing_of_samples(header: &RasterHeader, assumed: &mut Assumptions) -> u32 {
    let stated = header.spacing_metres.map(|metres| (metres * 1000.0).round() as u32);
    stated.filter(|&spacing_mm| spacing_mm != 0).unwrap_or_else(|| {
        assumed.about_spacing("No distance between its samples was read, so it is taken as 1 m.".into());
        TerrainGrid::default().spacing_mm
    })
}

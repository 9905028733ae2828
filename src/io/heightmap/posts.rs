//! What every writer shares: a snapshot's true posts a row at a time, and the PNG around them.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use super::meter::{Meter, Progress};
use crate::ground::{GroundPageXY, PAGE_CELLS};
use crate::query::{GroundRect, Snapshot};
use crate::stream::GroundPageRequest;
use crate::support::error::{Error, Result, error};
use crate::support::fs::replace;
use crate::tile::Bounds;

pub(super) struct PostRows<'a> {
    snapshot: &'a Snapshot,
    /// A row of pages, and the snapshot with that row at full resolution. So a streamed world is never all in memory.
    band: Option<(u32, Cow<'a, Snapshot>)>,
    meter: Meter<'a>,
    heights_mm: Vec<i32>,
}

impl<'a> PostRows<'a> {
    pub fn new(snapshot: &'a Snapshot, progress: Progress<'a>) -> Self {
        let grid = snapshot.grid();
        let meter = Meter::new(progress, grid.cells_y as usize + 1);
        Self { snapshot, band: None, meter, heights_mm: vec![0; grid.cells_x as usize + 1] }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.snapshot.grid().cells_x + 1, self.snapshot.grid().cells_y + 1]
    }

    /// The lowest and highest post, those in holes included.
    pub fn bounds(&self) -> Result<Bounds> {
        let [width, height] = self.size();
        // Exact on coarse ground too, since it takes in whole pages.
        let range = self.snapshot.height_range(GroundRect { x: 0, y: 0, width, height })?;
        Ok(Bounds { low: range.min_mm, high: range.max_mm })
    }

    /// Row `y`, counted as progress. Read each row once, in order.
    pub fn read(&mut self, y: u32) -> Result<&[i32]> {
        self.read_with_ground(y).map(|(heights_mm, _)| heights_mm)
    }

    /// `read`, and the class of each cell that starts on the row, or for the last row that ends on it.
    pub fn read_with_classes(&mut self, y: u32, classes: &mut [u8]) -> Result<&[i32]> {
        let (heights_mm, ground) = self.read_with_ground(y)?;
        let grid = ground.grid();
        let cells = GroundRect { x: 0, y: y.min(grid.cells_y - 1) as i32, width: grid.cells_x, height: 1 };
        ground.copy_classes(cells, classes)?;
        Ok(heights_mm)
    }

    fn read_with_ground(&mut self, y: u32) -> Result<(&[i32], &Snapshot)> {
        self.meter.count_row()?;
        let posts = GroundRect { x: 0, y: y as i32, width: self.size()[0], height: 1 };
        let page_row = y.min(self.snapshot.grid().cells_y - 1) / PAGE_CELLS;
        let held = self.band.take().filter(|(held, _)| *held == page_row);
        let band = match held {
            Some(band) => band,
            None => (page_row, with_fine_pages(self.snapshot, page_row)?),
        };
        let (_, ground) = self.band.insert(band);
        ground.copy_heights(posts, &mut self.heights_mm[..])?;
        Ok((&self.heights_mm, ground))
    }
}

/// `snapshot` with one row of its pages at full resolution.
fn with_fine_pages(snapshot: &Snapshot, page_row: u32) -> Result<Cow<'_, Snapshot>> {
    let mut fine = Cow::Borrowed(snapshot);
    for x in 0..snapshot.grid().cells_x.div_ceil(PAGE_CELLS) {
        let at = GroundPageXY { x: x as i32, y: page_row as i32 };
        if snapshot.ground.page(at).lod() > 0 {
            fine.to_mut().ground.set_page(at, snapshot.read_overlay(GroundPageRequest::fine(at))?.page);
        }
    }
    Ok(fine)
}

pub(super) fn encoding_failed<E: Display>(path: &Path) -> impl Fn(E) -> Error + Copy + '_ {
    move |cause| error!(Io, "cannot write {}: {cause}", path.display())
}

/// Replaces the file at `path` with a PNG of the rows that `write_rows` writes, and text chunks for `notes`.
pub(super) fn write_png(
    path: &Path,
    [width, height]: [u32; 2],
    (colour, depth): (png::ColorType, png::BitDepth),
    notes: &[(&str, String)],
    write_rows: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let failed = encoding_failed(path);
    replace(path, |out| {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        // Three times as fast as the default on ground, for 2 to 8% more bytes.
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        for (keyword, text) in notes {
            encoder.add_text_chunk((*keyword).to_owned(), text.clone()).map_err(failed)?;
        }
        let mut writer = encoder.write_header().map_err(failed)?;
        let mut rows = writer.stream_writer_with_size(1 << 16).map_err(failed)?;
        write_rows(&mut rows)?;
        rows.finish().map_err(failed)?;
        writer.finish().map_err(failed)
    })
}

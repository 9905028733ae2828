//! What every writer shares: a snapshot's posts a row at a time, and the PNG around them.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use super::meter::{Meter, Progress};
use crate::error::{Error, Result, error};
use crate::file::replace;
use crate::ground::Bounds;
use crate::query::GroundRect;
use crate::snapshot::Snapshot;

pub(super) struct PostRows<'a> {
    snapshot: &'a Snapshot,
    meter: Meter<'a>,
    heights_mm: Vec<i32>,
}

impl<'a> PostRows<'a> {
    pub fn new(snapshot: &'a Snapshot, progress: Progress<'a>) -> Self {
        let grid = snapshot.grid();
        let meter = Meter::new(progress, grid.cells_y as usize + 1);
        Self { snapshot, meter, heights_mm: vec![0; grid.cells_x as usize + 1] }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.snapshot.grid().cells_x + 1, self.snapshot.grid().cells_y + 1]
    }

    /// The lowest and highest post, those in holes included.
    pub fn bounds(&mut self) -> Result<Bounds> {
        (0..self.size()[1]).try_fold(Bounds::EMPTY, |bounds, y| Ok(bounds.union(Bounds::of(self.copy(y)?))))
    }

    /// Row `y`, counted as progress. Read each row once.
    pub fn read(&mut self, y: u32) -> Result<&[i32]> {
        self.meter.count_row()?;
        self.copy(y)
    }

    fn copy(&mut self, y: u32) -> Result<&[i32]> {
        let row = GroundRect { x: 0, y: y as i32, width: self.size()[0], height: 1 };
        self.snapshot.copy_heights(row, &mut self.heights_mm[..])?;
        Ok(&self.heights_mm)
    }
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

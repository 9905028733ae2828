//! What every writer shares: a snapshot's true posts a row at a time, and the PNG around them.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use super::meter::{Meter, Progress};
use crate::ground::{GroundPageXY, PAGE_CELLS};
use crate::query::{GroundRect, Snapshot};
use crate::stream::GroundPageRequest;
use crate::support::error::{Error, Result, ensure, error};
use crate::support::fs::replace;
use crate::tile::Bounds;

pub(super) struct PostRows<'a> {
    snapshot: &'a Snapshot,
    posts: GroundRect,
    is_flipped: bool,
    /// A row of pages, and the snapshot with that row at full resolution. So a streamed world is never all in memory.
    band: Option<(u32, Cow<'a, Snapshot>)>,
    meter: Meter<'a>,
    heights_mm: Vec<i32>,
}

impl<'a> PostRows<'a> {
    /// The rows of `posts`, or of the whole map if that is all zeros. Flipped rows start at the greatest Y.
    pub fn within(
        snapshot: &'a Snapshot,
        posts: GroundRect,
        is_flipped: bool,
        progress: Progress<'a>,
    ) -> Result<Self> {
        let all = all_posts(snapshot);
        let posts @ GroundRect { x, y, width, height } =
            if posts == GroundRect::default() { all } else { posts };
        ensure!(
            width.min(height) >= 2,
            InvalidArgument,
            "{width} x {height} posts make no cell: a map needs 2 x 2"
        );
        let fits =
            |first: i32, count: u32, all: u32| first >= 0 && first as u64 + u64::from(count) <= all.into();
        ensure!(
            fits(x, width, all.width) && fits(y, height, all.height),
            OutOfRange,
            "{width} x {height} posts from ({x}, {y}) reach outside the map's {} x {}",
            all.width,
            all.height
        );
        let meter = Meter::new(progress, height as usize);
        Ok(Self { snapshot, posts, is_flipped, band: None, meter, heights_mm: vec![0; width as usize] })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.posts.width, self.posts.height]
    }

    /// The lowest and highest post, those in holes included.
    pub fn bounds(&mut self) -> Result<Bounds> {
        let posts = self.posts;
        let bounds_in = |ground: &Snapshot, posts| {
            ground.height_range(posts).map(|range| Bounds { low: range.min_mm, high: range.max_mm })
        };
        if posts == all_posts(self.snapshot) {
            return bounds_in(self.snapshot, posts);
        }
        // A coarse page knows only the range of all its posts, and the file must not depend on what is resident.
        let (mut bounds, mut y, end) = (Bounds::EMPTY, posts.y as u32, posts.y as u32 + posts.height);
        while y < end {
            self.meter.report()?;
            let height = (y + 1).next_multiple_of(PAGE_CELLS).min(end) - y;
            let page_row = self.page_row(y);
            let ground = with_fine_pages(self.snapshot, posts, page_row)?;
            bounds = bounds.union(bounds_in(&ground, GroundRect { y: y as i32, height, ..posts })?);
            y += height;
        }
        Ok(bounds)
    }

    /// A row of the file, counted as progress. Read each row once, in order.
    pub fn read(&mut self, row: u32) -> Result<&[i32]> {
        self.read_with_ground(row).map(|(heights_mm, _)| heights_mm)
    }

    /// `read`, and the class of each cell that starts on the row, or for the map's last row that ends on it.
    pub fn read_with_classes(&mut self, row: u32, classes: &mut [u8]) -> Result<&[i32]> {
        let y = self.y_of(row).min(self.snapshot.grid().cells_y - 1) as i32;
        let cells = GroundRect { y, width: self.posts.width - 1, height: 1, ..self.posts };
        let (heights_mm, ground) = self.read_with_ground(row)?;
        ground.copy_classes(cells, classes)?;
        Ok(heights_mm)
    }

    fn y_of(&self, row: u32) -> u32 {
        self.posts.y as u32 + if self.is_flipped { self.posts.height - 1 - row } else { row }
    }

    fn page_row(&self, y: u32) -> u32 {
        y.min(self.snapshot.grid().cells_y - 1) / PAGE_CELLS
    }

    fn read_with_ground(&mut self, row: u32) -> Result<(&[i32], &Snapshot)> {
        self.meter.count_row()?;
        let y = self.y_of(row);
        let page_row = self.page_row(y);
        let held = self.band.take().filter(|(held, _)| *held == page_row);
        let band = match held {
            Some(band) => band,
            None => (page_row, with_fine_pages(self.snapshot, self.posts, page_row)?),
        };
        let (_, ground) = self.band.insert(band);
        ground.copy_heights(GroundRect { y: y as i32, height: 1, ..self.posts }, &mut self.heights_mm[..])?;
        Ok((&self.heights_mm, ground))
    }
}

fn all_posts(snapshot: &Snapshot) -> GroundRect {
    GroundRect { x: 0, y: 0, width: snapshot.grid().cells_x + 1, height: snapshot.grid().cells_y + 1 }
}

/// `snapshot` with full resolution in those pages of one row that hold the columns of `posts`.
fn with_fine_pages(snapshot: &Snapshot, posts: GroundRect, page_row: u32) -> Result<Cow<'_, Snapshot>> {
    let mut fine = Cow::Borrowed(snapshot);
    let page_of = |x: u32| x.min(snapshot.grid().cells_x - 1) / PAGE_CELLS;
    for x in page_of(posts.x as u32)..=page_of(posts.x as u32 + posts.width - 1) {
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

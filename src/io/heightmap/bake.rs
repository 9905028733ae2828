//! Bakes a heightmap into a pack, holding one row of pages at a time.

use std::path::Path;

use super::meter::{Meter, Progress};
use super::voids::PostRow;
use super::{HeightmapFile, HeightmapImport, HeightmapInfo, HeightmapVoids};
use crate::ground::{BaseBuilder, BaseLayers, GroundPageXY, PAGE_CELLS};
use crate::stream::PackWriter;
use crate::support::error::Result;

const PAGE: usize = PAGE_CELLS as usize;

/// Replaces the file at `pack` with the base that importing the heightmap at `path` would give.
pub fn bake(
    path: &Path,
    options: &HeightmapImport,
    pack: &Path,
    progress: Progress<'_>,
) -> Result<HeightmapInfo> {
    let heightmap = HeightmapFile::open(path, options)?;
    let grid = heightmap.grid()?;
    let mut writer = PackWriter::create(grid, pack)?;
    let is_reversed = heightmap.layout.axes[1].is_reversed();
    let (mut band, mut page_y) =
        (Vec::new(), if is_reversed { (grid.cells_y - 1) / PAGE_CELLS } else { 0 } as i32);
    let mut meter = Meter::new(progress, heightmap.rows_to_read());
    let info = heightmap.read_in_file_order(&mut meter, |heights_mm, was_void| {
        let holes = if options.voids == HeightmapVoids::Holes { was_void } else { &[] };
        band.push(PostRow::copy_of(heights_mm, holes)?);
        let cells_y = writer.page_grid(GroundPageXY { x: 0, y: page_y })?.cells_y as usize;
        if band.len() > cells_y {
            let mut upwards: Vec<_> = band.iter().collect();
            if is_reversed {
                upwards.reverse();
            }
            for x in 0..grid.cells_x.div_ceil(PAGE_CELLS) as i32 {
                add_page(&mut writer, GroundPageXY { x, y: page_y }, &upwards)?;
            }
            // The last row is also the first of the next pages.
            band.drain(..cells_y);
            page_y += if is_reversed { -1 } else { 1 };
        }
        Ok(())
    })?;
    writer.finish().map(|()| info)
}

fn add_page(writer: &mut PackWriter, at: GroundPageXY, band: &[&PostRow]) -> Result<()> {
    let grid = writer.page_grid(at)?;
    let (mut builder, mut layers) = (BaseBuilder::new(grid)?, BaseLayers::new(grid)?);
    let first = at.x as usize * PAGE;
    let posts = first..=first + grid.cells_x as usize;
    for (y, row) in band.iter().enumerate() {
        builder.push_row(&row.heights_mm[posts.clone()])?;
        if let Some(holes) = row.was_void.get(posts.clone()) {
            layers.cut_holes_around(y, holes);
        }
    }
    writer.add_page(at, &builder.finish()?.with_layers(layers)?)
}

//! Bakes a heightmap into a pack, holding one row of pages at a time.

use std::path::Path;

use super::meter::Progress;
use super::{HeightmapFile, HeightmapImport, HeightmapInfo, HeightmapVoids};
use crate::ground::{BaseBuilder, BaseLayers, GroundPageXY, PAGE_CELLS};
use crate::stream::PackWriter;
use crate::support::error::Result;

const PAGE: usize = PAGE_CELLS as usize;

/// One row of posts.
struct Row {
    heights_mm: Vec<i32>,
    /// The posts to cut holes around. Empty if there are none.
    holes: Vec<bool>,
}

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
    let (mut band, mut page_y) = (Vec::new(), 0);
    let info = heightmap.read_heights(progress, |heights_mm, was_void| {
        let holes = if options.voids == HeightmapVoids::Holes { was_void.to_vec() } else { Vec::new() };
        band.push(Row { heights_mm: heights_mm.to_vec(), holes });
        let cells_y = writer.page_grid(GroundPageXY { x: 0, y: page_y })?.cells_y as usize;
        if band.len() > cells_y {
            for x in 0..grid.cells_x.div_ceil(PAGE_CELLS) as i32 {
                add_page(&mut writer, GroundPageXY { x, y: page_y }, &band)?;
            }
            // The last row is also the first of the next pages.
            band.drain(..cells_y);
            page_y += 1;
        }
        Ok(())
    })?;
    writer.finish().map(|()| info)
}

fn add_page(writer: &mut PackWriter, at: GroundPageXY, band: &[Row]) -> Result<()> {
    let grid = writer.page_grid(at)?;
    let (mut builder, mut layers) = (BaseBuilder::new(grid)?, BaseLayers::new(grid)?);
    let first = at.x as usize * PAGE;
    let posts = first..=first + grid.cells_x as usize;
    for (y, row) in band.iter().enumerate() {
        builder.push_row(&row.heights_mm[posts.clone()])?;
        if let Some(holes) = row.holes.get(posts.clone()) {
            layers.cut_holes_around(y, holes);
        }
    }
    writer.add_page(at, &builder.finish()?.with_layers(layers)?)
}

//! Builds a base from a heightmap and the layers that go with it.

use std::path::Path;

use super::layers::LayerFile;
use super::meter::{Meter, Progress};
use super::{ArrayFit, HeightmapFile, HeightmapImport, HeightmapInfo, HeightmapLayer, HeightmapVoids};
use crate::ground::{Base, BaseBuilder, BaseLayers};
use crate::support::error::Result;

/// The heightmap at `path` as a base.
pub fn import(
    path: &Path,
    options: &HeightmapImport,
    progress: Progress<'_>,
) -> Result<(Base, HeightmapInfo)> {
    import_with_layers(path, options, &[], |_, _| Ok(()), progress)
}

/// The same, with classes, holes and paint from `files` and from whatever `author` adds.
pub fn import_with_layers(
    path: &Path,
    options: &HeightmapImport,
    files: &[(&Path, HeightmapLayer)],
    author: impl FnOnce(&mut BaseLayers, ArrayFit) -> Result<()>,
    progress: Progress<'_>,
) -> Result<(Base, HeightmapInfo)> {
    let heightmap = HeightmapFile::open(path, options)?;
    let grid = heightmap.grid()?;
    let (mut builder, mut layers) = (BaseBuilder::new(grid)?, BaseLayers::new(grid)?);
    let layout = heightmap.layout;
    author(&mut layers, ArrayFit(layout))?;
    // Every header is checked before any long work starts.
    let open = |(path, layer): &(&Path, HeightmapLayer)| {
        LayerFile::open(path, layer, options, &heightmap.raster.header, &layout, &mut layers)
    };
    let files: Vec<_> = files.iter().map(open).collect::<Result<_>>()?;
    let rows = heightmap.rows_to_read() + files.iter().map(LayerFile::rows_to_read).sum::<usize>();
    let mut meter = Meter::new(progress, rows);

    let mut y = 0;
    let info = heightmap.read_upwards(&mut meter, |heights_mm, was_void| {
        if options.voids == HeightmapVoids::Holes && !was_void.is_empty() {
            layers.cut_holes_around(y, was_void);
        }
        y += 1;
        builder.push_row(heights_mm)
    })?;
    files.into_iter().try_for_each(|file| file.read_into(&mut layers, &mut meter))?;
    Ok((builder.finish()?.with_layers(layers)?, info))
}

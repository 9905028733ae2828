//! Weightmaps, class maps and hole masks from files.

use std::path::Path;

use super::fit::Fitter;
use super::layout::{Axis, Layout};
use super::meter::Meter;
use super::raster::{RasterHeader, Source, read_georeference};
use super::weights::WeightFile;
use super::{HeightmapChannel, HeightmapImport, HeightmapRawLayout};
use crate::ground::{BaseLayers, bad_class};
use crate::support::abi_types::{Bool, byte_enum};
use crate::support::error::{Result, ensure};
use crate::support::simd::round_to_i32;

byte_enum! {
    /// What a picture says about the ground.
    pub enum HeightmapLayerKind {
        /// The weight of one paint layer, from black for none to white for full.
        Paint = 0,
        /// Each sample, or palette index, is a cell's ground class.
        Classes = 1,
        /// A cell is a hole where the picture is at least half white.
        Holes = 2,
    }
}

/// How to read a picture that has one sample for each of the heightmap's, or for each of the world's posts, or one
/// fewer each way. It is cropped, resampled and turned with the heightmap.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeightmapLayer {
    /// For a file with no header.
    pub raw: HeightmapRawLayout,
    /// What the picture holds.
    pub kind: HeightmapLayerKind,
    /// For `Paint`: the layer whose weights the picture holds.
    pub paint_layer: u8,
    /// The picture's channel to read. List a splat map once for each of its channels.
    pub channel: HeightmapChannel,
    /// Swaps black and white in paint and holes. Unity's hole masks need it.
    pub invert: Bool,
    /// Stretches a picture of any other size over the map, which is otherwise refused.
    pub stretch: Bool,
    /// Unused.
    pub padding: [u8; 7],
}

/// A layer's file, open and known to fit the map.
pub(super) struct LayerFile {
    file: WeightFile,
    layer: HeightmapLayer,
    fitter: Fitter,
}

impl LayerFile {
    pub fn open(
        path: &Path,
        layer: &HeightmapLayer,
        options: &HeightmapImport,
        map: &RasterHeader,
        layout: &Layout,
        layers: &mut BaseLayers,
    ) -> Result<Self> {
        let holds_classes = layer.kind == HeightmapLayerKind::Classes;
        let file = WeightFile::open(
            Source::of_weights(path, layer.raw, options.max_samples, holds_classes).over(map, options),
            layer.channel,
        )?;
        let mut header = file.header().clone();
        let mut backwards = layout.axes.map(|axis| axis.stored_backwards);
        if !options.keep_samples.get() {
            read_georeference(path, &mut header).map_err(|failure| file.source.blame(failure))?;
            backwards = header.transform.map_or(backwards, |transform| transform.runs_backwards());
        }
        let fitter = Self::register(layer, [header.width, header.height], backwards, layout, layers);
        Ok(Self { fitter: fitter.map_err(|failure| file.source.blame(failure))?, file, layer: *layer })
    }

    fn register(
        layer: &HeightmapLayer,
        size: [usize; 2],
        backwards: [bool; 2],
        layout: &Layout,
        layers: &mut BaseLayers,
    ) -> Result<Fitter> {
        let fits = |posts: [usize; 2]| size == posts || size == posts.map(|posts| posts - 1);
        let (samples, posts) =
            (layout.axes.map(|axis| axis.file_samples), layout.axes.map(|axis| axis.cells + 1));
        ensure!(
            layer.stretch.get() || fits(samples) || fits(posts),
            InvalidArgument,
            "it has {} x {} samples, but the map has {} x {} posts, from a file of {} x {}: resize it, or ask for it \
             to be stretched",
            size[0],
            size[1],
            posts[0],
            posts[1],
            samples[0],
            samples[1]
        );
        // A picture covers the whole file, unless only the world has its size.
        let covers_world = !fits(samples) && fits(posts);
        let axes = [0, 1].map(|axis| {
            let of_file = Axis { stored_backwards: backwards[axis], ..layout.axes[axis] };
            if covers_world {
                Axis { file_samples: posts[axis], first: 0, samples: posts[axis], ..of_file }
            } else {
                of_file
            }
        });
        ensure!(layer.kind.is_known(), InvalidArgument, "its kind is the unknown {:?}", layer.kind);
        match layer.kind {
            HeightmapLayerKind::Paint => {
                layers.start_paint(layer.paint_layer).map(|()| Fitter::to_posts(axes, size))
            }
            HeightmapLayerKind::Classes => layers.start_classes().map(|()| Fitter::to_cells(axes, size)),
            _ => Ok(Fitter::to_cells(axes, size)),
        }
    }

    pub fn rows_to_read(&self) -> usize {
        if self.layer.kind == HeightmapLayerKind::Classes {
            self.file.header().height
        } else {
            self.file.rows_to_read()
        }
    }

    pub fn read_into(self, layers: &mut BaseLayers, meter: &mut Meter<'_>) -> Result<()> {
        let Self { file, layer, mut fitter } = self;
        let weight =
            |&value: &f64| round_to_i32(if layer.invert.get() { 1.0 - value } else { value } * 255.0) as u8;
        let mut bytes = Vec::new();
        let mut write_row = |y, row: &[f64]| {
            bytes.clear();
            match layer.kind {
                HeightmapLayerKind::Classes => {
                    if let Some(x) = row.iter().position(|&value| f64::from(value as u8) != value) {
                        return Err(bad_class(x, y, row[x]));
                    }
                    bytes.extend(row.iter().map(|&value| value as u8));
                    return layers.set_class_row(y, &bytes);
                }
                HeightmapLayerKind::Paint => {
                    bytes.extend(row.iter().map(weight));
                    layers.set_paint_row(layer.paint_layer, y, &bytes);
                }
                _ => {
                    bytes.extend(row.iter().map(|value| u8::from(weight(value) >= 128)));
                    layers.cut_hole_row(y, &bytes);
                }
            }
            Ok(())
        };
        let fit = |samples: &[f64]| fitter.push(samples, &mut write_row);
        if layer.kind == HeightmapLayerKind::Classes {
            file.read_samples(meter, fit)
        } else {
            file.read_weights(meter, fit)
        }
    }
}

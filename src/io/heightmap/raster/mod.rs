//! Opens a file of any format as rows of samples.

mod archive;
mod asc;
mod dted;
mod epsg;
mod exr;
mod exr_channels;
mod geokeys;
mod georeference;
mod geotiff;
mod picture;
mod placement;
mod png;
mod prj;
mod projection;
mod raw;
mod rgb_heights;
mod rows;
mod samples;
mod text;
mod tiff;
mod tiff_codecs;
mod tiff_decoder;
mod tile_seams;
mod tile_set;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

pub(super) use self::png::{RANGE_KEYWORD, SPACING_KEYWORD};
pub(super) use georeference::read_georeference;
pub(super) use placement::{GeoTransform, MapUnits, Stated};
pub(super) use projection::{Method, Projection};
use rows::Rows;
pub(super) use samples::SampleType;
pub(super) use text::{read_header_text, sibling};
use tile_set::{TileLayout, TileSet};

use super::{HeightmapFormat, HeightmapImport, HeightmapRawLayout, HeightmapScale};
use crate::grid::GROUND_CLASSES;
use crate::ground::MAX_WORLD_CELLS;
use crate::support::error::{Error, Result, ensure, error};
use crate::support::fs::failed_to;

const MAX_SIDE: usize = MAX_WORLD_CELLS as usize + 1;
/// Deflate cannot exceed 1032 to 1, nor LZW about 2600 to 1, so a header that claims more than this is false.
const MAX_COMPRESSION: u64 = 4096;
/// Sparse and lossy files can beat that ratio, and this much memory does no harm.
const ALWAYS_PLAUSIBLE_BYTES: u64 = 16 << 20;

/// What a file says before its samples.
#[derive(Clone, Debug)]
pub(super) struct RasterHeader {
    pub format: HeightmapFormat,
    pub width: usize,
    pub height: usize,
    /// Grey, grey and alpha, RGB, or RGBA.
    pub channels: usize,
    pub sample: SampleType,
    pub no_data: Option<f64>,
    /// In a GeoTIFF, a transparent pixel has no data.
    pub alpha_marks_voids: bool,
    /// The file marks its voids in a separate image, which the TIFF decoder cannot read.
    pub has_unread_mask: bool,
    pub scale: Option<HeightmapScale>,
    /// The distance between rows.
    pub spacing_metres: Option<f64>,
    pub transform: Option<GeoTransform>,
    pub map_units: MapUnits,
    /// What had to be assumed, each as a sentence for the user.
    pub assumptions: Vec<String>,
    /// How many bytes of samples one byte of the file can hold.
    max_compression: u64,
    /// `None` for a single file.
    tiles: Option<TileLayout>,
}

impl RasterHeader {
    fn new(
        format: HeightmapFormat,
        [width, height]: [usize; 2],
        channels: usize,
        sample: SampleType,
    ) -> Self {
        let (no_data, scale, spacing_metres) = (None, None, None);
        Self {
            format,
            width,
            height,
            channels,
            sample,
            no_data,
            alpha_marks_voids: false,
            has_unread_mask: false,
            scale,
            spacing_metres,
            transform: None,
            map_units: MapUnits::Unstated,
            assumptions: Vec::new(),
            max_compression: MAX_COMPRESSION,
            tiles: None,
        }
    }

    pub fn has_alpha(&self) -> bool {
        self.channels.is_multiple_of(2)
    }

    fn row_bytes(&self) -> usize {
        self.sample.bytes_for(self.width * self.channels)
    }

    fn check_size(&self, max_samples: u64, file_bytes: u64) -> Result<()> {
        let Self { width, height, .. } = *self;
        ensure!(width > 0 && height > 0, Corrupt, "it has no samples");
        ensure!(
            width.max(height) <= MAX_SIDE,
            TooLarge,
            "{width} x {height} samples are past the limit of {MAX_SIDE} a side"
        );
        ensure!(
            (width * height) as u64 <= max_samples,
            TooLarge,
            "{width} x {height} samples are past the limit of {max_samples} in all"
        );
        ensure!(
            (self.row_bytes() * height) as u64
                <= ALWAYS_PLAUSIBLE_BYTES.max(file_bytes.saturating_mul(self.max_compression)),
            Corrupt,
            "its header claims {width} x {height} samples, which its {file_bytes} bytes cannot hold"
        );
        Ok(())
    }
}

/// A file, and what the caller knows about it.
#[derive(Clone)]
pub(super) struct Source {
    pub path: PathBuf,
    pub raw: HeightmapRawLayout,
    pub max_samples: u64,
    /// Whether a palette's colours only stand for the indices, which are then the samples.
    pub holds_classes: bool,
    /// `None` for a mask or a layer.
    pub import: Option<HeightmapImport>,
    /// Whether a name like `island_x0_y0.png` stands for its whole set of tiles.
    joins_tiles: bool,
    /// How the heightmap's tiles lie, for a layer, whose own seams may be blank.
    tiles_of_map: Option<TileLayout>,
}

type Input = BufReader<File>;
/// Decodes a file whose header has passed its checks.
type Decode = Box<dyn FnOnce(&mut Rows<'_>) -> Result<()>>;

/// An open file whose samples are yet to be read.
pub(super) struct RasterFile {
    pub header: RasterHeader,
    decode: Decode,
}

impl Source {
    pub fn of_heights(path: &Path, options: &HeightmapImport) -> Self {
        Self {
            import: Some(*options),
            joins_tiles: !options.keep_samples.get(),
            ..Self::of_weights(path, options.raw, options.max_samples, false)
        }
    }

    pub fn of_weights(path: &Path, raw: HeightmapRawLayout, max_samples: u64, holds_classes: bool) -> Self {
        Self {
            path: path.into(),
            raw,
            max_samples,
            holds_classes,
            import: None,
            joins_tiles: false,
            tiles_of_map: None,
        }
    }

    /// The same file as a layer of `map`, so that a set of tiles is joined as the map's is.
    pub fn over(self, map: &RasterHeader, options: &HeightmapImport) -> Self {
        Self { joins_tiles: !options.keep_samples.get(), tiles_of_map: map.tiles.clone(), ..self }
    }

    pub fn open(&self) -> Result<RasterFile> {
        match &self.import {
            Some(import) => rgb_heights::open(self, import.encoding),
            None => self.open_pixels(),
        }
    }

    /// The file, or the set of tiles that it is in.
    fn open_pixels(&self) -> Result<RasterFile> {
        match if self.joins_tiles { TileSet::around(self)? } else { None } {
            Some(set) => set.open(self),
            None => self.open_file(),
        }
    }

    fn open_file(&self) -> Result<RasterFile> {
        let classes = self.holds_classes.then_some(GROUND_CLASSES);
        let failed = failed_to("read", &self.path);
        let mut input = BufReader::with_capacity(1 << 16, File::open(&self.path).map_err(failed)?);
        let file_bytes = input.get_ref().metadata().map_err(failed)?.len();
        let format = self.format(input.fill_buf().map_err(failed)?);
        let raster = format.and_then(|format| match format {
            HeightmapFormat::Png => png::open(input, classes),
            HeightmapFormat::Tiff => tiff::open(input),
            HeightmapFormat::Exr => exr::open(input, self.import.as_ref()),
            HeightmapFormat::Bmp => picture::open_bmp(input, classes),
            HeightmapFormat::Jpeg => picture::open_jpeg(input),
            HeightmapFormat::Tga => picture::open_tga(input),
            HeightmapFormat::Asc => asc::open(input, file_bytes, self),
            HeightmapFormat::Bil => raw::open_grid(input, file_bytes, self),
            HeightmapFormat::Dted => dted::open(input, file_bytes),
            HeightmapFormat::Hgt if extension_of(&self.path) != "hgt" => archive::open(input, self),
            _ => raw::open(input, file_bytes, self),
        });
        let checked =
            |raster: RasterFile| raster.header.check_size(self.max_samples, file_bytes).map(|()| raster);
        raster.and_then(checked).map_err(|failure| self.blame(failure))
    }

    /// Puts the file's name before a failure's message.
    pub fn blame(&self, failure: Error) -> Error {
        failure.about(format_args!("{}", self.path.display()))
    }

    /// Content decides, since files get renamed. Only a file with no header goes by its extension.
    fn format(&self, start: &[u8]) -> Result<HeightmapFormat> {
        match (start, extension_of(&self.path).as_str()) {
            ([], _) => Err(error!(Corrupt, "the file is empty")),
            ([0x89, b'P', b'N', b'G', ..], _) => Ok(HeightmapFormat::Png),
            ([b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..], _) => Ok(HeightmapFormat::Tiff),
            ([0x76, 0x2f, 0x31, 0x01, ..], _) => Ok(HeightmapFormat::Exr),
            ([b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, 8, ..], "zip" | "gz") => Ok(HeightmapFormat::Hgt),
            _ if start.starts_with(b"version https://git-lfs") => {
                Err(error!(Unsupported, "it is a Git LFS pointer: fetch the real file with `git lfs pull`"))
            }
            (_, "r8" | "r16" | "raw" | "r32" | "hgt") => Ok(HeightmapFormat::Raw),
            (_, "bil" | "bip" | "bsq" | "flt") => Ok(HeightmapFormat::Bil),
            ([b'U', b'H', b'L', b'1', ..], _) | (_, "dt0" | "dt1" | "dt2") => Ok(HeightmapFormat::Dted),
            (_, extension) if extension == "asc" || asc::is_start_of_one(start) => Ok(HeightmapFormat::Asc),
            // After the raw files, whose first samples may well look like signatures this short.
            ([b'B', b'M', ..], _) => Ok(HeightmapFormat::Bmp),
            ([0xff, 0xd8, 0xff, ..], _) => Ok(HeightmapFormat::Jpeg),
            (_, "tga") => Ok(HeightmapFormat::Tga),
            (_, extension @ ("png" | "tif" | "tiff" | "exr" | "bmp" | "jpg" | "jpeg")) => {
                Err(error!(Corrupt, "it does not start as a .{extension} file does"))
            }
            _ => Err(error!(
                Unsupported,
                "it is not a PNG, TIFF, EXR, BMP, JPEG, DTED or ASCII grid, \
                 nor named .tga, .r8, .r16, .raw, .r32, .hgt, .bil or .flt"
            )),
        }
    }
}

impl RasterFile {
    /// Hands `sink` each row from the first, with a pixel's channels side by side. A sample that is missing is NaN.
    pub fn read(self, mut sink: impl FnMut(&mut [f64]) -> Result<()>) -> Result<()> {
        let mut rows = Rows::new(&self.header, &mut sink);
        (self.decode)(&mut rows)?;
        rows.finish()
    }
}

/// In lower case, and empty if there is none.
pub(super) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    error!(Corrupt, "the file is damaged or cut short: {cause}")
}

/// Decoders report bad data as I/O errors too, but only the system's own have a code.
fn read_failed(cause: io::Error) -> Error {
    if cause.raw_os_error().is_some() { error!(Io, "{cause}") } else { damaged(cause) }
}

//! What a caller can say about a heightmap file.

use libc::c_char;
use smart_default::SmartDefault;

use super::HeightmapScale;
use crate::query::GroundRect;
use crate::support::abi_types::{Bool, byte_enum};
use crate::support::error::{Result, ensure};

/// The default limit on a file's width times its height: about 23,000 a side, which makes a world of 2.3 GB.
pub const DEFAULT_MAX_HEIGHTMAP_SAMPLES: u64 = 536_870_912;

byte_enum! {
    /// A kind of file.
    pub enum HeightmapFormat {
        /// PNG.
        Png = 0,
        /// Samples with no header: `.r16`, `.raw` or `.r32`.
        Raw = 1,
        /// An SRTM tile.
        Hgt = 2,
        /// TIFF or GeoTIFF.
        Tiff = 3,
        /// OpenEXR.
        Exr = 4,
        /// An ESRI ASCII grid, `.asc`.
        Asc = 5,
        /// An ESRI binary grid: `.bil` or `.flt`, with its `.hdr`.
        Bil = 6,
        /// DTED.
        Dted = 7,
        /// BMP.
        Bmp = 8,
        /// JPEG.
        Jpeg = 9,
        /// TGA.
        Tga = 10,
    }
}

byte_enum! {
    /// What becomes of posts for which the file has no height.
    pub enum HeightmapVoids {
        /// Each is filled smoothly, within the range of the heights around its void.
        Fill = 0,
        /// Each is filled, and every cell that touches it becomes a hole.
        Holes = 1,
    }
}

byte_enum! {
    /// Which samples are voids. NaN, infinity and floats beyond 1e30 always are.
    pub enum HeightmapNoData {
        /// The value that the file names or, if it names none, -32768 and -32767 in 16-bit and float samples.
        FromFile = 0,
        /// `NoDataValue`.
        Value = 1,
        /// No others.
        Never = 2,
    }
}

byte_enum! {
    /// One sample of a file with no header.
    pub enum HeightmapRawSample {
        /// `Float32` for `.r32`, `Signed16` for `.hgt`, and otherwise `Unsigned16`.
        FromExtension = 0,
        /// One byte.
        Unsigned8 = 1,
        /// Two bytes, 0 to 65535.
        Unsigned16 = 2,
        /// Two bytes, -32768 to 32767.
        Signed16 = 3,
        /// A four-byte float.
        Float32 = 4,
    }
}

byte_enum! {
    /// The byte order of a file with no header.
    pub enum HeightmapByteOrder {
        /// Big-endian for `.hgt`, and otherwise little-endian. A file that is plainly the other way round is refused.
        FromExtension = 0,
        /// Little-endian, which Unity calls Windows.
        Little = 1,
        /// Big-endian, which Unity calls Mac.
        Big = 2,
    }
}

byte_enum! {
    /// How a picture's colours stand for heights.
    pub enum HeightmapEncoding {
        /// Grey, or whichever of the other two gives ground that could be real. Colour that is neither is refused.
        Automatic = 0,
        /// Grey: the channels are the same but for rounding.
        Grey = 1,
        /// Mapbox's Terrain-RGB: tenths of a metre above -10,000 m.
        TerrainRgb = 2,
        /// Terrarium: 256ths of a metre above -32,768 m.
        Terrarium = 3,
    }
}

/// What a file with no header cannot say for itself. Other files ignore it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeightmapRawLayout {
    /// Samples in a row. With `Height` also 0, the file must be square.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// The type of a sample.
    pub sample: HeightmapRawSample,
    /// The order of a sample's bytes.
    pub byte_order: HeightmapByteOrder,
    /// Unused.
    pub padding: [u8; 2],
}

/// How to read a heightmap. X runs east from the west edge, and Y south from the north edge.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct HeightmapImport {
    /// How samples become heights.
    pub scale: HeightmapScale,
    /// The sample that marks a void, when `NoData` is `Value`.
    pub no_data_value: f64,
    /// A file with more samples than this, or that would make more posts, is refused before it is decoded.
    #[default(DEFAULT_MAX_HEIGHTMAP_SAMPLES)]
    pub max_samples: u64,
    /// World X of the first post.
    pub origin_x_mm: i32,
    /// World Y of the first post.
    pub origin_y_mm: i32,
    /// Distance between posts. A georeferenced map is resampled to it, and any other has a post for each sample. 0
    /// takes the shorter side of the file's cells, or one metre if it does not say.
    pub spacing_mm: u32,
    /// For `.r16`, `.raw`, `.r32` and `.hgt`.
    pub raw: HeightmapRawLayout,
    /// What becomes of voids.
    pub voids: HeightmapVoids,
    /// Which samples are voids.
    pub no_data: HeightmapNoData,
    /// Takes each sample as one post, in the file's order, whatever its true size and north. Saves that were made before
    /// maps were resampled need this.
    pub keep_samples: Bool,
    /// Puts north at the greatest Y, for an engine whose north is +Y.
    pub flip_rows: Bool,
    /// How a colour picture stands for heights.
    pub encoding: HeightmapEncoding,
    /// Unused.
    pub padding: [u8; 3],
    /// The samples to take, counted from the north-west corner. With a width and height of 0, all of them.
    pub source_rect: GroundRect,
    /// The EXR channel that holds heights, as UTF-8 that ends in a NUL. If it is empty, one is chosen by its name.
    pub channel: [c_char; 32],
}

impl HeightmapImport {
    pub(super) fn validate(&self) -> Result<()> {
        ensure!(self.voids.is_known(), InvalidArgument, "Voids is the unknown {:?}", self.voids);
        ensure!(self.no_data.is_known(), InvalidArgument, "NoData is the unknown {:?}", self.no_data);
        ensure!(self.encoding.is_known(), InvalidArgument, "Encoding is the unknown {:?}", self.encoding);
        self.scale.validate()
    }
}

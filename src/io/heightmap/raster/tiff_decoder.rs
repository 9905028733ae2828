//! What the TIFF reader and the GeoTIFF tags share: the decoder, and its failures as ours.

use tiff::decoder::Decoder;
use tiff::tags::{CompressionMethod, Tag};
use tiff::{TiffError, TiffUnsupportedError};

use super::{Input, damaged, read_failed};
use crate::support::error::{Error, Result, error};

pub(super) const CONVERT: &str = "convert it with `gdal_translate -co COMPRESS=DEFLATE in.tif out.tif`";

pub(super) type Tiff = Decoder<Input>;

pub(super) fn first_of(tiff: &mut Tiff, tag: Tag) -> Result<Option<u16>> {
    Ok(tiff.find_tag_unsigned_vec(tag).map_err(failure)?.and_then(|values| values.first().copied()))
}

pub(super) fn failure(cause: TiffError) -> Error {
    match cause {
        TiffError::IoError(cause) => read_failed(cause),
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            let method = match method {
                CompressionMethod::Unknown(34925) => "LZMA".to_owned(),
                _ => format!("{method:?}"),
            };
            error!(Unsupported, "its compression is {method}: {CONVERT}")
        }
        TiffError::UnsupportedError(cause) => error!(Unsupported, "save it as grey with no palette: {cause}"),
        TiffError::LimitsExceeded => {
            error!(TooLarge, "its header claims a size past the limit of any heightmap")
        }
        _ => damaged(cause),
    }
}

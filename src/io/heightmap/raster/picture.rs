//! BMP, TGA and JPEG. Their decoders give the whole picture at once, eight bits a channel.

use image::codecs::bmp::BmpDecoder;
use image::codecs::tga::TgaDecoder;
use image::{ImageDecoder, ImageError};
use rustc_hash::FxHashMap;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::png::are_greys_below;
use super::{Input, RasterFile, RasterHeader, Rows, SampleType, damaged, read_failed};
use crate::io::heightmap::HeightmapFormat;
use crate::support::alloc::zeroed;
use crate::support::error::{Error, Result, error};

/// A run of 255 palette colours takes two bytes.
const MAX_RUN_LENGTH_COMPRESSION: u64 = 512;
/// How many levels apart lossy compression may leave the channels of a grey pixel.
const CHROMA_NOISE: u8 = 12;

/// With `classes`, a palette's indices are the samples, unless its entries are themselves greys below that number.
pub(super) fn open_bmp(input: Input, classes: Option<u8>) -> Result<RasterFile> {
    let decoder = BmpDecoder::new(input).map_err(failure)?;
    let indices = match (decoder.get_palette(), classes) {
        (Some(palette), Some(classes)) if !are_greys_below(palette, classes) => {
            // Last to first, so that a colour that is listed twice gets its first index.
            Some(palette.iter().enumerate().rev().map(|(index, &colour)| (colour, index as u8)).collect())
        }
        _ => None,
    };
    Ok(open(HeightmapFormat::Bmp, decoder, indices))
}

pub(super) fn open_tga(input: Input) -> Result<RasterFile> {
    Ok(open(HeightmapFormat::Tga, TgaDecoder::new(input).map_err(failure)?, None))
}

fn open(
    format: HeightmapFormat,
    decoder: impl ImageDecoder + 'static,
    indices: Option<FxHashMap<[u8; 3], u8>>,
) -> RasterFile {
    let size = <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize);
    let channels = if indices.is_some() { 1 } else { decoder.color_type().channel_count().into() };
    let mut header = RasterHeader::new(format, size, channels, SampleType::Unsigned(8));
    header.max_compression = MAX_RUN_LENGTH_COMPRESSION;
    let decode = move |rows: &mut Rows<'_>| {
        let mut pixels = zeroed(decoder.total_bytes() as usize)?;
        decoder.read_image(&mut pixels).map_err(failure)?;
        if let Some(indices) = indices {
            let colours = pixels.as_chunks::<3>().0.iter();
            pixels = colours.map(|colour| indices.get(colour).copied().unwrap_or(0)).collect();
        }
        rows.drain(&mut pixels)
    };
    RasterFile { header, decode: Box::new(decode) }
}

fn failure(cause: ImageError) -> Error {
    match cause {
        ImageError::IoError(cause) => read_failed(cause),
        ImageError::Unsupported(cause) => error!(Unsupported, "save it as a PNG: {cause}"),
        _ => damaged(cause),
    }
}

pub(super) fn open_jpeg(input: Input) -> Result<RasterFile> {
    // Unless it is strict, the decoder makes up the rest of a file that is cut short.
    let options =
        DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(input, options);
    decoder.decode_headers().map_err(damaged)?;
    let info = decoder.info().ok_or_else(|| damaged("it has no image"))?;
    let colours = if info.components == 1 { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(colours));

    let size = [info.width, info.height].map(usize::from);
    let header =
        RasterHeader::new(HeightmapFormat::Jpeg, size, colours.num_components(), SampleType::Unsigned(8));
    let decode = move |rows: &mut Rows<'_>| {
        let mut pixels = zeroed(rows.header.row_bytes() * rows.header.height)?;
        decoder.decode_into(&mut pixels).map_err(damaged)?;
        drop(decoder);
        if colours == ColorSpace::RGB {
            remove_chroma_noise(pixels.as_chunks_mut().0);
        }
        rows.drain(&mut pixels)
    };
    Ok(RasterFile { header, decode: Box::new(decode) })
}

/// Gives every channel the luma, if the whole picture is grey but for noise.
fn remove_chroma_noise(pixels: &mut [[u8; 3]]) {
    if pixels.iter().all(|&[red, green, blue]| red.abs_diff(green).max(blue.abs_diff(green)) <= CHROMA_NOISE)
    {
        for pixel in pixels {
            let [red, green, blue] = pixel.map(u32::from);
            *pixel = [((299 * red + 587 * green + 114 * blue + 500) / 1000) as u8; 3];
        }
    }
}

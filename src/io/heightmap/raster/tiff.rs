//! TIFF: the first image, in strips or tiles.

use tiff::ColorType;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::tiff_codecs::{self, Codec};
use super::tiff_decoder::{Tiff, failure, first_of};
use super::{Input, RasterFile, RasterHeader, Rows, SampleType, geotiff};
use crate::io::heightmap::HeightmapFormat;
use crate::support::alloc::zeroed;
use crate::support::error::{Result, ensure, error};

/// A tile may be larger than its image, but only up to this many samples a side.
const MAX_PADDED_TILE_SIDE: u32 = 4096;

pub(super) fn open(input: Input) -> Result<RasterFile> {
    let mut limits = Limits::default();
    // One strip may be the whole image. It is streamed, so its stored length takes no memory.
    limits.intermediate_buffer_size = usize::MAX;
    let mut tiff = Decoder::new(input).map_err(failure)?.with_limits(limits);

    let (width, height) = tiff.dimensions().map_err(failure)?;
    let (channels, bits) = match tiff.colortype().map_err(failure)? {
        ColorType::Gray(bits) => (1, bits),
        ColorType::RGB(bits) => (3, bits),
        ColorType::RGBA(bits) => (4, bits),
        ColorType::Multiband { bit_depth, num_samples: bands @ ..=4 } => (bands.into(), bit_depth),
        other => return Err(error!(Unsupported, "its pixels are {other:?}: save one band, as grey")),
    };
    let sample = match first_of(&mut tiff, Tag::SampleFormat)?.unwrap_or(1) {
        1 => SampleType::Unsigned(bits),
        2 => SampleType::Signed(bits),
        3 => SampleType::Float(bits),
        other => return Err(error!(Unsupported, "its sample format {other} is neither integer nor float")),
    };
    ensure!(
        sample.is_readable() && (bits >= 8 || channels == 1),
        Unsupported,
        "its samples have {bits} bits: save them with 8, 16 or 32"
    );
    let orientation = first_of(&mut tiff, Tag::Orientation)?.unwrap_or(1);
    ensure!(
        orientation <= 1,
        Unsupported,
        "it is stored turned or mirrored (orientation {orientation}): save it upright"
    );
    if tiff.get_chunk_type() == ChunkType::Tile {
        let (across, down) = tiff.chunk_dimensions();
        ensure!(
            across <= width.max(MAX_PADDED_TILE_SIDE) && down <= height.max(MAX_PADDED_TILE_SIDE),
            TooLarge,
            "tiles of {across} x {down} are past the limit for an image of {width} x {height}"
        );
    }

    let mut header =
        RasterHeader::new(HeightmapFormat::Tiff, [width as usize, height as usize], channels, sample);
    geotiff::describe(&mut tiff, &mut header)?;
    let planes = if first_of(&mut tiff, Tag::PlanarConfiguration)? == Some(2) { channels } else { 1 };
    let codec = Codec::of(&mut tiff, &header, planes)?;
    if codec.is_some() {
        header.max_compression = tiff_codecs::MAX_COMPRESSION;
    }
    Ok(RasterFile { header, decode: Box::new(move |rows| decode(tiff, codec, planes, rows)) })
}

/// Gathers each row of strips or tiles into a band of whole rows.
fn decode(mut tiff: Tiff, codec: Option<Codec>, planes: usize, rows: &mut Rows<'_>) -> Result<()> {
    let header @ &RasterHeader { width, height, channels, sample, .. } = rows.header;
    let [chunk_width, chunk_height] = <[u32; 2]>::from(tiff.chunk_dimensions()).map(|side| side as usize);
    let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
    let lengths =
        if tiff.get_chunk_type() == ChunkType::Tile { Tag::TileByteCounts } else { Tag::StripByteCounts };
    let lengths = tiff.get_tag_u64_vec(lengths).map_err(failure)?;

    let (mut band, mut chunk) = (Vec::new(), DecodingResult::U8(Vec::new()));
    let chunk_row_bytes = sample.bytes_for(chunk_width * channels / planes);
    let is_whole_band = chunk_width == width && planes == 1;
    for band_index in 0..down {
        let band_rows = chunk_height.min(height - band_index * chunk_height);
        let band_bytes = band_rows * header.row_bytes();
        rows.gaps.clear();
        for (plane, column) in (0..planes).flat_map(|plane| (0..across).map(move |column| (plane, column))) {
            let index = (plane * down + band_index) * across + column;
            let columns = column * chunk_width..width.min((column + 1) * chunk_width);
            if lengths[index] == 0 {
                // A sparse file leaves out chunks that hold only its nodata value or, if it has none, only zeros.
                if header.no_data.is_some() {
                    rows.gaps.push(columns.clone());
                }
                chunk = DecodingResult::U8(zeroed(band_rows * chunk_row_bytes)?);
            } else if let Some(codec) = &codec {
                let decoded = codec.read(&mut tiff, index, lengths[index], band_rows)?;
                if is_whole_band {
                    band = decoded;
                    continue;
                }
                chunk = DecodingResult::U8(decoded);
            } else if is_whole_band {
                resize(&mut band, band_bytes)?;
                tiff.read_chunk_bytes(index as u32, &mut band).map_err(failure)?;
                continue;
            } else {
                // With its padding, so that it is one read: row by row, tiff 0.11 fails on sound LZW tiles.
                tiff.read_chunk_to_buffer(&mut chunk, index as u32, chunk_row_bytes).map_err(failure)?;
            }
            // Only now, so that a false size is found out before memory is taken for it.
            resize(&mut band, band_bytes)?;
            let start = sample.bytes_for(columns.start * channels + plane);
            let used = sample.bytes_for(columns.len() * channels / planes);
            let decoded = chunk.as_buffer(0);
            for (to, from) in
                band.chunks_mut(header.row_bytes()).zip(decoded.as_bytes().chunks(chunk_row_bytes))
            {
                interleave(&mut to[start..], &from[..used], sample.bytes_for(1), planes);
            }
        }
        rows.drain(&mut band)?;
    }
    Ok(())
}

fn resize(bytes: &mut Vec<u8>, length: usize) -> Result<()> {
    bytes.try_reserve_exact(length.saturating_sub(bytes.len()))?;
    bytes.resize(length, 0);
    Ok(())
}

fn interleave(to: &mut [u8], plane: &[u8], sample_bytes: usize, planes: usize) {
    let run = if planes == 1 { plane.len() } else { sample_bytes };
    for (to, from) in to.chunks_mut(run * planes).zip(plane.chunks(run)) {
        to[..run].copy_from_slice(from);
    }
}

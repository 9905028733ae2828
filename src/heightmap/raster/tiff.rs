//! TIFF: the first image, in strips or tiles.

use tiff::decoder::{ChunkType, Decoder, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError, TiffUnsupportedError};

use super::{Header, Input, MAX_SIDE, Raster, Rows, SampleType, damaged, geotiff, read_failed};
use crate::error::{Error, Result, ensure, error};
use crate::heightmap::HeightmapFormat;

pub(super) type Tiff = Decoder<Input>;

pub(super) fn open(input: Input) -> Result<Raster> {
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
    let chunk_width = tiff.chunk_dimensions().0 as usize;
    ensure!(
        chunk_width <= MAX_SIDE,
        TooLarge,
        "rows of {chunk_width} samples are past the limit of {MAX_SIDE} a side"
    );

    let mut header = Header::new(HeightmapFormat::Tiff, [width as usize, height as usize], channels, sample);
    geotiff::describe(&mut tiff, &mut header)?;
    Ok(Raster { header, decode: Box::new(|rows| decode(tiff, rows)) })
}

pub(super) fn first_of(tiff: &mut Tiff, tag: Tag) -> Result<Option<u16>> {
    Ok(tiff.find_tag_unsigned_vec(tag).map_err(failure)?.and_then(|values| values.first().copied()))
}

/// Gathers each row of strips or tiles into a band of whole rows.
fn decode(mut tiff: Tiff, rows: &mut Rows<'_>) -> Result<()> {
    let header @ &Header { width, height, channels, sample, .. } = rows.header;
    let [chunk_width, chunk_height] = <[u32; 2]>::from(tiff.chunk_dimensions()).map(|side| side as usize);
    let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
    let planes = if first_of(&mut tiff, Tag::PlanarConfiguration)? == Some(2) { channels } else { 1 };
    let lengths =
        if tiff.get_chunk_type() == ChunkType::Tile { Tag::TileByteCounts } else { Tag::StripByteCounts };
    let lengths = tiff.get_tag_u64_vec(lengths).map_err(failure)?;

    let (mut band, mut chunk) = (Vec::new(), Vec::new());
    for band_index in 0..down {
        let band_rows = chunk_height.min(height - band_index * chunk_height);
        resize(&mut band, band_rows * header.row_bytes())?;
        rows.gaps.clear();
        for (plane, column) in (0..planes).flat_map(|plane| (0..across).map(move |column| (plane, column))) {
            let index = (plane * down + band_index) * across + column;
            let columns = column * chunk_width..width.min((column + 1) * chunk_width);
            let chunk_row_bytes = sample.bytes_for(columns.len() * channels / planes);
            if lengths[index] == 0 {
                // A sparse file leaves out chunks that hold only its nodata value or, if it has none, only zeros.
                rows.gaps.extend(header.no_data.map(|_| columns.clone()));
                chunk.clear();
                resize(&mut chunk, band_rows * chunk_row_bytes)?;
            } else if across == 1 && planes == 1 {
                tiff.read_chunk_bytes(index as u32, &mut band).map_err(failure)?;
                continue;
            } else {
                // In planes after the first, the decoder counts the padding below the image as rows.
                let stored_rows = tiff.chunk_data_dimensions(index as u32).1 as usize;
                ensure!(stored_rows <= height.max(4096), Corrupt, "its tiles are far taller than the image");
                resize(&mut chunk, stored_rows * chunk_row_bytes)?;
                tiff.read_chunk_bytes(index as u32, &mut chunk).map_err(failure)?;
            }
            let start = sample.bytes_for(columns.start * channels + plane);
            for (to, from) in band.chunks_mut(header.row_bytes()).zip(chunk.chunks(chunk_row_bytes)) {
                interleave(&mut to[start..], from, sample.bytes_for(1), planes);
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

pub(super) fn failure(cause: TiffError) -> Error {
    match cause {
        TiffError::IoError(cause) => read_failed(cause),
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            error!(Unsupported, "its compression is {method:?}: save it with Deflate, LZW, PackBits or none")
        }
        TiffError::UnsupportedError(cause) => error!(Unsupported, "save it as grey with no palette: {cause}"),
        TiffError::LimitsExceeded => {
            error!(TooLarge, "its header claims a size past the limit of any heightmap")
        }
        _ => damaged(cause),
    }
}

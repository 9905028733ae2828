//! PNG. Samples are taken as stored: gamma and colour chunks are never applied.

use std::io::Seek;

use png::{ColorType, Decoder, DecodingError, Info, Reader, Transformations};

use super::{Input, RasterFile, RasterHeader, Rows, SampleType, damaged, read_failed};
use crate::io::heightmap::{HeightmapFormat, HeightmapScale};
use crate::support::alloc::zeroed;
use crate::support::error::{Error, Result, error};

/// Text chunks in which our own exports keep their scale: the heights of black and white, and the post spacing.
pub(in crate::io::heightmap) const RANGE_KEYWORD: &str = "Height range in metres";
pub(in crate::io::heightmap) const SPACING_KEYWORD: &str = "Post spacing in metres";

/// With `classes`, a palette's indices are the samples, unless its entries are themselves greys below that number.
pub(super) fn open(mut input: Input, classes: Option<u8>) -> Result<RasterFile> {
    let expand = wants_palette_applied(start(&mut input, false)?.info(), classes);
    input.rewind().map_err(read_failed)?;
    let reader = start(input, expand)?;

    let (info, (colour, depth)) = (reader.info(), reader.output_color_type());
    let size = [info.width as usize, info.height as usize];
    let mut header =
        RasterHeader::new(HeightmapFormat::Png, size, colour.samples(), SampleType::Unsigned(depth as u8));
    if let (ColorType::Grayscale, Some(transparent)) = (info.color_type, &info.trns) {
        header.no_data = Some(transparent.iter().fold(0.0, |value, &byte| value * 256.0 + f64::from(byte)));
    }
    header.scale = numbers(info, RANGE_KEYWORD).map(|[low, high]| HeightmapScale::range(low, high));
    header.spacing_metres = numbers(info, SPACING_KEYWORD).map(|[spacing]| spacing);
    Ok(RasterFile { header, decode: Box::new(|rows| decode(reader, rows)) })
}

fn start<R: std::io::BufRead + Seek>(input: R, expand: bool) -> Result<Reader<R>> {
    let mut decoder = Decoder::new(input);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(if expand { Transformations::EXPAND } else { Transformations::IDENTITY });
    decoder.read_info().map_err(failure)
}

fn wants_palette_applied(info: &Info<'_>, classes: Option<u8>) -> bool {
    let palette = info.palette.as_deref().unwrap_or_default().as_chunks().0;
    info.color_type == ColorType::Indexed && classes.is_none_or(|classes| are_greys_below(palette, classes))
}

/// Optimisers turn a grey class map into such a palette, in any order.
pub(super) fn are_greys_below(palette: &[[u8; 3]], limit: u8) -> bool {
    palette.iter().all(|&[red, green, blue]| red == green && red == blue && red < limit)
}

fn numbers<const N: usize>(info: &Info<'_>, keyword: &str) -> Option<[f64; N]> {
    let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword)?;
    let values: Option<Vec<f64>> = chunk.text.split_whitespace().map(|word| word.parse().ok()).collect();
    values?.try_into().ok()
}

fn decode(mut reader: Reader<Input>, rows: &mut Rows<'_>) -> Result<()> {
    rows.big_endian = true;
    if reader.info().interlaced {
        let mut image = zeroed(rows.header.row_bytes() * rows.header.height)?;
        reader.next_frame(&mut image).map_err(failure)?;
        return rows.drain(&mut image);
    }
    while let Some(row) = reader.next_row().map_err(failure)? {
        rows.push(row.data())?;
    }
    Ok(())
}

fn failure(cause: DecodingError) -> Error {
    match cause {
        DecodingError::IoError(cause) => read_failed(cause),
        DecodingError::LimitsExceeded => {
            error!(TooLarge, "its header claims a size past the limit of any heightmap")
        }
        _ => damaged(cause),
    }
}

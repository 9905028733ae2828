//! Zstandard and LERC strips and tiles. The `tiff` crate needs a C library for the first, and lacks the second.

use std::io::{Read, Seek, SeekFrom};

use flate2::read::ZlibDecoder;
use lerc_core::{DataType, PixelData};
use ruzstd::decoding::StreamingDecoder;
use tiff::decoder::ChunkType;
use tiff::tags::{ByteOrder, Tag};

use super::tiff_decoder::{CONVERT, Tiff, failure, first_of};
use super::{RasterHeader, SampleType, damaged, read_failed};
use crate::support::error::{Result, ensure, error};

/// Zstandard needs four bytes for 128 KiB of one value, and LERC about as few for a flat tile.
pub(super) const MAX_COMPRESSION: u64 = 32_768;

const LERC: u16 = 34887;
const ZSTANDARD: u16 = 50000;
/// LERC's version, and the compression that was applied after it.
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);
const WHITE_IS_ZERO: u16 = 0;

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    None,
    Deflate,
    Zstandard,
}

#[derive(Clone, Copy, PartialEq)]
enum Predictor {
    None,
    Horizontal,
    FloatingPoint,
}

/// Decodes the chunks of one image.
pub(super) struct Codec {
    packing: Packing,
    is_lerc: bool,
    predictor: Predictor,
    offsets: Vec<u64>,
    sample: SampleType,
    /// In one chunk, which holds either every channel or one.
    channels: usize,
    is_swapped: bool,
}

impl Codec {
    /// `None` if the image has some other compression.
    pub fn of(tiff: &mut Tiff, header: &RasterHeader, planes: usize) -> Result<Option<Self>> {
        let (packing, is_lerc) = match first_of(tiff, Tag::Compression)? {
            Some(ZSTANDARD) => (Packing::Zstandard, false),
            Some(LERC) => (packing_after_lerc(tiff)?, true),
            _ => return Ok(None),
        };
        let sample = header.sample;
        let predictor = match (first_of(tiff, Tag::Predictor)?.filter(|_| !is_lerc), sample) {
            (None | Some(1), _) => Predictor::None,
            (Some(2), _) if sample.bits() >= 8 => Predictor::Horizontal,
            (Some(3), SampleType::Float(_)) => Predictor::FloatingPoint,
            (Some(other), _) => {
                return Err(damaged(format_args!("predictor {other} does not suit its samples")));
            }
        };
        ensure!(
            first_of(tiff, Tag::PhotometricInterpretation)? != Some(WHITE_IS_ZERO)
                && usize::from(first_of(tiff, Tag::SamplesPerPixel)?.unwrap_or(1)) == header.channels,
            Unsupported,
            "it is inverted or has extra bands: {CONVERT}"
        );
        let offsets =
            if tiff.get_chunk_type() == ChunkType::Tile { Tag::TileOffsets } else { Tag::StripOffsets };
        Ok(Some(Self {
            packing,
            is_lerc,
            predictor,
            offsets: tiff.get_tag_u64_vec(offsets).map_err(failure)?,
            sample,
            channels: header.channels / planes,
            is_swapped: (tiff.byte_order() == ByteOrder::BigEndian) != cfg!(target_endian = "big"),
        }))
    }

    /// The first `rows` rows of a chunk that takes `length` bytes of the file, in this machine's byte order.
    pub fn read(&self, tiff: &mut Tiff, index: usize, length: u64, rows: usize) -> Result<Vec<u8>> {
        let [width, height] = <[u32; 2]>::from(tiff.chunk_dimensions()).map(|side| side as usize);
        let row_bytes = self.sample.bytes_for(width * self.channels);
        let input = tiff.inner();
        input.seek(SeekFrom::Start(self.offsets[index])).map_err(damaged)?;
        let stored = input.take(length);
        let mut bytes = if self.is_lerc {
            // A blob is never much larger than the samples in it.
            let limit = row_bytes.saturating_mul(height).saturating_mul(2).saturating_add(1024);
            self.decode_lerc(&self.unpack(stored, limit)?, width, [rows, height])?
        } else {
            self.unpack(stored, row_bytes * rows)?
        };
        if bytes.len() < row_bytes * rows {
            return Err(damaged(format_args!("strip or tile {index} has too few samples")));
        }
        bytes.truncate(row_bytes * rows);
        bytes.chunks_exact_mut(row_bytes).for_each(|row| self.restore(row));
        Ok(bytes)
    }

    /// Memory grows with what really comes out, up to `limit`.
    fn unpack(&self, stored: impl Read, limit: usize) -> Result<Vec<u8>> {
        let unpacked: Box<dyn Read> = match self.packing {
            Packing::None => Box::new(stored),
            Packing::Deflate => Box::new(ZlibDecoder::new(stored)),
            Packing::Zstandard => Box::new(StreamingDecoder::new(stored).map_err(damaged)?),
        };
        let mut bytes = Vec::new();
        unpacked.take(limit as u64).read_to_end(&mut bytes).map_err(read_failed)?;
        Ok(bytes)
    }

    /// A last strip may have either of `heights`: the rows that the image has left, or those of any other strip.
    fn decode_lerc(&self, blob: &[u8], width: usize, heights: [usize; 2]) -> Result<Vec<u8>> {
        // Before the decoder allocates for the size that the blob claims.
        let [rows, columns, depth] = lerc_size(blob).ok_or_else(|| damaged("a LERC blob has no header"))?;
        if columns != width || !heights.contains(&rows) || depth > self.channels {
            return Err(damaged(format_args!("a LERC blob claims {columns} x {rows} x {depth} samples")));
        }
        let decoded = lerc_reader::decode_first(blob).map_err(damaged)?;
        if sample_type(decoded.info.data_type) != self.sample {
            return Err(damaged("a LERC blob has another type of sample than its image"));
        }
        let mut bytes = bytes_of(&decoded.pixels).to_vec();
        let is_valid = |pixel: usize| decoded.mask.as_ref().is_none_or(|mask| mask[pixel] != 0);
        let pixel_bytes = self.sample.bytes_for(depth);
        // LERC keeps an alpha that is all or nothing as its mask.
        if self.sample == SampleType::Unsigned(8) && depth + 1 == self.channels {
            let pixels = bytes.chunks(pixel_bytes).enumerate();
            let alpha = |pixel| if is_valid(pixel) { u8::MAX } else { 0 };
            return Ok(pixels
                .flat_map(|(pixel, colour)| colour.iter().copied().chain([alpha(pixel)]))
                .collect());
        }
        ensure!(depth == self.channels, Unsupported, "its bands have separate LERC masks: {CONVERT}");
        let nan = match self.sample {
            SampleType::Float(32) => f32::NAN.to_ne_bytes().repeat(depth),
            SampleType::Float(_) => f64::NAN.to_ne_bytes().repeat(depth),
            _ => Vec::new(),
        };
        for (_, void) in bytes.chunks_mut(pixel_bytes).enumerate().filter(|&(pixel, _)| !is_valid(pixel)) {
            ensure!(!nan.is_empty(), Unsupported, "its integers have voids in a LERC mask: {CONVERT}");
            void.copy_from_slice(&nan);
            if self.is_swapped {
                void.reverse();
            }
        }
        Ok(bytes)
    }

    /// Undoes the file's byte order and its predictor.
    fn restore(&self, row: &mut [u8]) {
        let size = self.sample.bytes_for(1);
        if self.predictor == Predictor::FloatingPoint {
            // The row holds every sample's highest byte, then every second byte, and so on.
            accumulate::<1>(row, self.channels);
            let (planes, samples) = (row.to_vec(), row.len() / size);
            for (rank, plane) in planes.chunks(samples).enumerate() {
                let place = if cfg!(target_endian = "big") { rank } else { size - 1 - rank };
                row.chunks_exact_mut(size).zip(plane).for_each(|(sample, &byte)| sample[place] = byte);
            }
            return;
        }
        if self.is_swapped {
            row.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        match (self.predictor, size) {
            (Predictor::Horizontal, 1) => accumulate::<1>(row, self.channels),
            (Predictor::Horizontal, 2) => accumulate::<2>(row, self.channels),
            (Predictor::Horizontal, 4) => accumulate::<4>(row, self.channels),
            (Predictor::Horizontal, _) => accumulate::<8>(row, self.channels),
            _ => {}
        }
    }
}

fn packing_after_lerc(tiff: &mut Tiff) -> Result<Packing> {
    let parameters = tiff.find_tag_unsigned_vec::<u32>(LERC_PARAMETERS).map_err(failure)?.unwrap_or_default();
    match parameters.get(1) {
        None | Some(0) => Ok(Packing::None),
        Some(1) => Ok(Packing::Deflate),
        Some(2) => Ok(Packing::Zstandard),
        Some(other) => Err(error!(Unsupported, "its LERC has the unknown compression {other}: {CONVERT}")),
    }
}

/// Adds to each integer of `N` bytes the one that is `stride` before it.
fn accumulate<const N: usize>(row: &mut [u8], stride: usize) {
    let low = if cfg!(target_endian = "big") { 8 - N..8 } else { 0..N };
    let widen = |stored: [u8; N]| {
        let mut wide = [0; 8];
        wide[low.clone()].copy_from_slice(&stored);
        u64::from_ne_bytes(wide)
    };
    let values = row.as_chunks_mut::<N>().0;
    for index in stride..values.len() {
        let sum = widen(values[index]).wrapping_add(widen(values[index - stride]));
        values[index].copy_from_slice(&sum.to_ne_bytes()[low.clone()]);
    }
}

/// A blob's rows, columns and samples in a pixel.
fn lerc_size(blob: &[u8]) -> Option<[usize; 3]> {
    let words = blob.strip_prefix(b"Lerc2 ")?.as_chunks().0;
    let word = |index: usize| words.get(index).map(|&word| u32::from_le_bytes(word) as usize);
    // Version 3 put a checksum before the size, and version 4 a depth after it.
    match word(0)? {
        ..=2 => Some([word(1)?, word(2)?, 1]),
        3 => Some([word(2)?, word(3)?, 1]),
        _ => Some([word(2)?, word(3)?, word(4).filter(|&depth| depth > 0)?]),
    }
}

fn sample_type(stored: DataType) -> SampleType {
    match stored {
        DataType::I8 => SampleType::Signed(8),
        DataType::U8 => SampleType::Unsigned(8),
        DataType::I16 => SampleType::Signed(16),
        DataType::U16 => SampleType::Unsigned(16),
        DataType::I32 => SampleType::Signed(32),
        DataType::U32 => SampleType::Unsigned(32),
        DataType::F32 => SampleType::Float(32),
        DataType::F64 => SampleType::Float(64),
    }
}

fn bytes_of(pixels: &PixelData) -> &[u8] {
    match pixels {
        PixelData::I8(samples) => bytemuck::cast_slice(samples),
        PixelData::U8(samples) => samples,
        PixelData::I16(samples) => bytemuck::cast_slice(samples),
        PixelData::U16(samples) => bytemuck::cast_slice(samples),
        PixelData::I32(samples) => bytemuck::cast_slice(samples),
        PixelData::U32(samples) => bytemuck::cast_slice(samples),
        PixelData::F32(samples) => bytemuck::cast_slice(samples),
        PixelData::F64(samples) => bytemuck::cast_slice(samples),
    }
}

//! Works out how a file of bare samples is laid out.

use super::hgt;
use crate::io::heightmap::raster::{RasterHeader, SampleType};
use crate::io::heightmap::{HeightmapByteOrder, HeightmapFormat, HeightmapRawLayout, HeightmapRawSample};
use crate::support::error::{Result, ensure, error};

pub(super) struct Layout {
    pub header: RasterHeader,
    /// `None` if nothing says.
    pub big_endian: Option<bool>,
    pub is_sign_known: bool,
    /// Whether it is square only because its length allows that.
    pub is_size_guessed: bool,
    pub is_our_export: bool,
    /// Bytes before the first row.
    pub skip_bytes: u64,
    /// Bytes between rows.
    pub row_gap_bytes: usize,
}

impl Layout {
    /// Packed rows of a known size.
    pub fn described(header: RasterHeader) -> Self {
        Self {
            header,
            big_endian: None,
            is_sign_known: false,
            is_size_guessed: false,
            is_our_export: false,
            skip_bytes: 0,
            row_gap_bytes: 0,
        }
    }

    pub fn from_extension(extension: &str, file_bytes: u64, stated: &HeightmapRawLayout) -> Result<Self> {
        let is_tile = extension == "hgt";
        let sample = stated_sample(stated)?.unwrap_or(usual_sample(extension));
        let narrow = hgt::narrow_size(file_bytes).filter(|_| is_tile && sample.bits() == 16);
        let known = stated_size(stated)?.or(narrow);
        let size = known.map_or_else(|| square_size(file_bytes, sample), Ok)?;
        let format = if is_tile { HeightmapFormat::Hgt } else { HeightmapFormat::Raw };
        let header = RasterHeader::new(format, size, 1, sample);
        Self { is_size_guessed: known.is_none() && !is_tile, ..Self::described(header) }
            .settle(stated, file_bytes)
    }

    pub fn assuming(mut self, sentence: &str) -> Self {
        self.header.assumptions.push(sentence.into());
        self
    }

    /// Lays what the caller states over this, and checks the result against the file's length.
    pub fn settle(mut self, stated: &HeightmapRawLayout, file_bytes: u64) -> Result<Self> {
        if let Some(size) = stated_size(stated)? {
            [self.header.width, self.header.height] = size;
        }
        if let Some(sample) = stated_sample(stated)? {
            (self.header.sample, self.is_sign_known) = (sample, true);
        }
        match stated.byte_order {
            HeightmapByteOrder::FromExtension => {}
            HeightmapByteOrder::Little => self.big_endian = Some(false),
            HeightmapByteOrder::Big => self.big_endian = Some(true),
            unknown => return Err(error!(InvalidArgument, "the byte order is the unknown {unknown:?}")),
        }
        let RasterHeader { width, height, sample, .. } = self.header;
        let (bits, gap) = (sample.bits(), self.row_gap_bytes as u128);
        let expected =
            u128::from(self.skip_bytes) + (width as u128 * u128::from(bits / 8) + gap) * height as u128;
        ensure!(
            expected == file_bytes.into() || expected == u128::from(file_bytes) + gap,
            InvalidArgument,
            "{width} x {height} samples of {bits} bits take {expected} bytes, but the file has {file_bytes}"
        );
        Ok(self)
    }
}

pub(super) fn usual_sample(extension: &str) -> SampleType {
    match extension {
        "r8" => SampleType::Unsigned(8),
        "r32" => SampleType::Float(32),
        "hgt" => SampleType::Signed(16),
        _ => SampleType::Unsigned(16),
    }
}

fn stated_sample(stated: &HeightmapRawLayout) -> Result<Option<SampleType>> {
    Ok(match stated.sample {
        HeightmapRawSample::FromExtension => None,
        HeightmapRawSample::Unsigned8 => Some(SampleType::Unsigned(8)),
        HeightmapRawSample::Unsigned16 => Some(SampleType::Unsigned(16)),
        HeightmapRawSample::Signed16 => Some(SampleType::Signed(16)),
        HeightmapRawSample::Float32 => Some(SampleType::Float(32)),
        unknown => return Err(error!(InvalidArgument, "the raw sample type is the unknown {unknown:?}")),
    })
}

fn stated_size(&HeightmapRawLayout { width, height, .. }: &HeightmapRawLayout) -> Result<Option<[usize; 2]>> {
    ensure!(
        (width == 0) == (height == 0),
        InvalidArgument,
        "give both a width and a height, not {width} x {height}"
    );
    Ok((width != 0).then_some([width as usize, height as usize]))
}

fn square_size(file_bytes: u64, sample: SampleType) -> Result<[usize; 2]> {
    let bits = sample.bits();
    let side_at = |bits: u8| {
        let sample_bytes = u64::from(bits / 8);
        Some((file_bytes / sample_bytes).isqrt()).filter(|side| side * side * sample_bytes == file_bytes)
    };
    side_at(bits).map(|side| [side as usize; 2]).ok_or_else(|| {
        // Never guessed: 512 x 256 samples of 16 bits have the length of 512 x 512 of 8.
        let squares = [8, 16, 32].into_iter().filter_map(|bits| Some((side_at(bits)?, bits)));
        let hints: String = squares
            .map(|(side, bits)| format!(", or its sample type if it is {side} x {side} of {bits} bits"))
            .collect();
        error!(
            InvalidArgument,
            "its size is unclear, since {file_bytes} bytes are no square of {bits}-bit samples: \
             give its width and height{hints}"
        )
    })
}

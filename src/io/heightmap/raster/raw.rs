//! Files with no header: `.r16`, `.raw`, `.r32` and SRTM's `.hgt`.

use std::io::{BufRead, Read};

use super::geotiff::METRES_PER_DEGREE;
use super::{Input, RasterFile, RasterHeader, Rows, SampleType, read_failed};
use crate::io::heightmap::{HeightmapByteOrder, HeightmapFormat, HeightmapRawLayout, HeightmapRawSample};
use crate::support::error::{Result, ensure, error};

pub(super) fn open(
    mut input: Input,
    file_bytes: u64,
    extension: &str,
    layout: &HeightmapRawLayout,
) -> Result<RasterFile> {
    let is_srtm = extension == "hgt";
    let sample = match (layout.sample, extension) {
        (HeightmapRawSample::Unsigned8, _) => SampleType::Unsigned(8),
        (HeightmapRawSample::Float32, _) | (HeightmapRawSample::FromExtension, "r32") => {
            SampleType::Float(32)
        }
        (HeightmapRawSample::Signed16, _) | (HeightmapRawSample::FromExtension, "hgt") => {
            SampleType::Signed(16)
        }
        (HeightmapRawSample::Unsigned16 | HeightmapRawSample::FromExtension, _) => SampleType::Unsigned(16),
        (unknown, _) => {
            return Err(error!(InvalidArgument, "the raw sample type is the unknown {unknown:?}"));
        }
    };
    let size = size_of_file(file_bytes, sample, layout)?;
    let big_endian = match layout.byte_order {
        HeightmapByteOrder::Little => false,
        HeightmapByteOrder::Big => true,
        HeightmapByteOrder::FromExtension => {
            let swapped =
                sample.bits() == 16 && looks_swapped(input.fill_buf().map_err(read_failed)?, is_srtm);
            let [usual, other] = if is_srtm { ["big", "little"] } else { ["little", "big"] };
            ensure!(
                !swapped,
                InvalidArgument,
                "it is noise as {usual}-endian samples but smooth as {other}-endian: give its byte order"
            );
            is_srtm
        }
        unknown => return Err(error!(InvalidArgument, "the byte order is the unknown {unknown:?}")),
    };

    let mut header =
        RasterHeader::new(if is_srtm { HeightmapFormat::Hgt } else { HeightmapFormat::Raw }, size, 1, sample);
    // A tile spans one degree, rims included.
    header.spacing_metres = (is_srtm && size[1] > 1).then(|| METRES_PER_DEGREE / (size[1] - 1) as f64);
    let decode = move |rows: &mut Rows<'_>| {
        rows.big_endian = big_endian;
        let mut row = vec![0; rows.header.row_bytes()];
        (0..rows.header.height).try_for_each(|_| {
            input.read_exact(&mut row).map_err(read_failed)?;
            rows.push(&row)
        })
    };
    Ok(RasterFile { header, decode: Box::new(decode) })
}

fn size_of_file(file_bytes: u64, sample: SampleType, layout: &HeightmapRawLayout) -> Result<[usize; 2]> {
    let (bits, HeightmapRawLayout { width, height, .. }) = (sample.bits(), *layout);
    if (width, height) != (0, 0) {
        ensure!(
            width != 0 && height != 0,
            InvalidArgument,
            "give both a width and a height, not {width} x {height}"
        );
        let expected = u128::from(width) * u128::from(height) * u128::from(bits / 8);
        ensure!(
            expected == file_bytes.into(),
            InvalidArgument,
            "{width} x {height} samples of {bits} bits take {expected} bytes, but the file has {file_bytes}"
        );
        return Ok([width as usize, height as usize]);
    }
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

/// Whether 16-bit samples jump about as no ground does, yet are smooth with their bytes the other way round.
fn looks_swapped(start: &[u8], big_endian: bool) -> bool {
    const MIN_SAMPLES: usize = 1024;
    /// A mean step between neighbours, of 65536. Random samples have 16384.
    const NOISE: usize = 2048;
    const SMOOTHER_BY: usize = 8;

    let samples = start.as_chunks::<2>().0;
    let roughness = |big_endian| {
        let value = if big_endian { i16::from_be_bytes } else { i16::from_le_bytes };
        let step = |pair: &[[u8; 2]]| usize::from(value(pair[0]).wrapping_sub(value(pair[1])).unsigned_abs());
        samples.windows(2).map(step).sum::<usize>()
    };
    // Eight bits of data in either byte are always smoother as the low byte, which proves nothing.
    let varies = |byte: usize| samples.iter().any(|sample| sample[byte] != samples[0][byte]);
    let as_read = roughness(big_endian);
    samples.len() >= MIN_SAMPLES
        && varies(0)
        && varies(1)
        && as_read > NOISE * samples.len()
        && as_read > SMOOTHER_BY * roughness(!big_endian)
}

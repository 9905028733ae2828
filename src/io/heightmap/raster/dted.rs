//! DTED: three records of text, then a record for each column of heights, from west to east and south to north.

use std::io::Read;
use std::ops::Range;

use super::{
    GeoTransform, Input, MapUnits, RasterFile, RasterHeader, Rows, SampleType, damaged, read_failed,
};
use crate::io::heightmap::{HeightmapFormat, HeightmapScale};
use crate::support::alloc::zeroed;
use crate::support::error::{Result, ensure};

const LABEL_BYTES: usize = 80;
/// The DSI and ACC records, which say nothing that an import needs.
const UNUSED_BYTES: usize = 648 + 2700;
const COLUMN_MARK: u8 = 0xaa;
const COLUMN_HEAD_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 4;
const VOID: i16 = -32767;

pub(super) fn open(mut input: Input, file_bytes: u64) -> Result<RasterFile> {
    let (mut label, mut head_bytes) = ([0; LABEL_BYTES], UNUSED_BYTES);
    // Files that came from tape start with a volume label and a header label.
    for _ in 0..3 {
        input.read_exact(&mut label).map_err(read_failed)?;
        head_bytes += LABEL_BYTES;
        if !label.starts_with(b"VOL") && !label.starts_with(b"HDR") {
            break;
        }
    }
    ensure!(label.starts_with(b"UHL"), Corrupt, "it does not start as a DTED file does");

    let field = |at: Range<usize>| {
        let text = String::from_utf8_lossy(&label[at]);
        text.trim().parse::<u16>().map_err(|_| damaged(format_args!("its header has {text:?} for a number")))
    };
    let angle = |at: usize, [positive, negative]: [u8; 2]| {
        let [degrees, minutes, seconds] =
            [field(at..at + 3)?, field(at + 3..at + 5)?, field(at + 5..at + 7)?];
        let angle = f64::from(degrees) + f64::from(minutes) / 60.0 + f64::from(seconds) / 3600.0;
        match label[at + 7] {
            side if side == positive => Ok(angle),
            side if side == negative => Ok(-angle),
            side => Err(damaged(format_args!("its header has {:?} for a hemisphere", char::from(side)))),
        }
    };
    let (west, south) = (angle(4, *b"EW")?, angle(12, *b"NS")?);
    let [dx, dy] =
        [field(20..24)?, field(24..28)?].map(|tenths_of_second| f64::from(tenths_of_second) / 36_000.0);
    ensure!(dx > 0.0 && dy > 0.0, Corrupt, "its header gives no distance between posts");
    let size @ [width, height] = [field(47..51)?, field(51..55)?].map(usize::from);
    let needed = (head_bytes + width * column_bytes(height)) as u64;
    if file_bytes < needed {
        return Err(damaged(format_args!(
            "{width} x {height} posts take {needed} bytes, but it has {file_bytes}"
        )));
    }
    input.seek_relative(UNUSED_BYTES as i64).map_err(read_failed)?;

    let mut header = RasterHeader::new(HeightmapFormat::Dted, size, 1, SampleType::Signed(16));
    let corner = [west - dx / 2.0, south + dy * (height as f64 - 0.5)];
    header.transform = Some(GeoTransform { corner, column_step: [dx, 0.0], row_step: [0.0, -dy] });
    header.map_units = MapUnits::Degrees;
    header.scale = Some(HeightmapScale::units(1.0, 0.0));
    header.no_data = Some(VOID.into());
    Ok(RasterFile { header, decode: Box::new(|rows| decode(input, rows)) })
}

fn column_bytes(height: usize) -> usize {
    COLUMN_HEAD_BYTES + 2 * height + CHECKSUM_BYTES
}

/// Holds the whole tile, since the first row needs the last column.
fn decode(mut input: Input, rows: &mut Rows<'_>) -> Result<()> {
    let RasterHeader { width, height, .. } = *rows.header;
    let (mut image, mut column) = (zeroed(2 * width * height)?, vec![0; column_bytes(height)]);
    for x in 0..width {
        input.read_exact(&mut column).map_err(read_failed)?;
        let (summed, checksum) = column.split_at(column.len() - CHECKSUM_BYTES);
        let sum: u32 = summed.iter().map(|&byte| u32::from(byte)).sum();
        if summed[0] != COLUMN_MARK || checksum != sum.to_be_bytes() {
            return Err(damaged(format_args!(
                "column {x} fails its checksum; `gdal_translate IN OUT.tif` converts it unchecked"
            )));
        }
        let from_north = summed[COLUMN_HEAD_BYTES..].as_chunks().0.iter().rev();
        for (row, &stored) in image.chunks_exact_mut(2 * width).zip(from_north) {
            row[2 * x..][..2].copy_from_slice(&metres(stored).to_le_bytes());
        }
    }
    rows.drain(&mut image)
}

/// The format has a sign and a magnitude. Some writers use two's complement, which shows as a depth that no sea has.
fn metres(stored: [u8; 2]) -> i16 {
    const DEEPER_THAN_ANY_SEA: i16 = -16_000;

    let twos_complement = i16::from_be_bytes(stored);
    let height = if twos_complement < 0 { -(twos_complement & i16::MAX) } else { twos_complement };
    if height < DEEPER_THAN_ANY_SEA && height != VOID { twos_complement } else { height }
}

//! Zstandard and LERC in a TIFF.

use std::io::Read;

use lerc_writer::{EncodeOptions, MaskView, RasterView};
use orrery_terrain_core::support::error::TerrainStatus as Status;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tiff::tags::Tag;

use super::support::*;
use super::writers::*;

const ZSTANDARD: (Tag, &[u16]) = (Tag::Compression, &[50000]);
const LERC: (Tag, &[u16]) = (Tag::Compression, &[34887]);
const FLOATS: [(Tag, &[u16]); 2] = [(Tag::BitsPerSample, &[32]), (Tag::SampleFormat, &[3])];

fn zstandard(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

fn lerc<T: lerc_core::Sample>(size: [usize; 2], samples: &[T], valid: Option<&[u8]>) -> Vec<u8> {
    let [width, height] = size.map(|side| side as u32);
    let mask = valid.map(|valid| MaskView::new(width, height, valid).unwrap());
    lerc_writer::encode(RasterView::new(width, height, 1, samples).unwrap(), mask, EncodeOptions::new())
        .unwrap()
}

#[track_caller]
fn assert_is_hills(stored: &[u8], tags: &[(Tag, &[u16])]) {
    let imported = load("a.dem", tiff_of_strip(SIZE, stored, tags), as_stored()).unwrap();
    assert_eq!(imported.heights_mm(), times(&hills(), 1));
}

#[test]
fn zstandard_reads_with_each_predictor() {
    let samples = hills();
    assert_is_hills(&zstandard(&little_endian(&samples)), &[ZSTANDARD]);

    let at = |x, y| samples[y * SIZE[0] + x];
    let steps = table(SIZE, |x, y| at(x, y).wrapping_sub(if x == 0 { 0 } else { at(x - 1, y) }));
    assert_is_hills(&zstandard(&little_endian(&steps)), &[ZSTANDARD, (Tag::Predictor, &[2])]);

    let byte = |x, y| f32::from(at(x % SIZE[0], y)).to_be_bytes()[x / SIZE[0]];
    let steps = table([SIZE[0] * 4, SIZE[1]], |x, y| {
        byte(x, y).wrapping_sub(if x == 0 { 0 } else { byte(x - 1, y) })
    });
    assert_is_hills(&zstandard(&steps), &[ZSTANDARD, (Tag::Predictor, &[3]), FLOATS[0], FLOATS[1]]);
}

#[test]
fn lerc_reads_alone_and_under_deflate_or_zstandard() {
    let (blob, mut deflated) = (lerc(SIZE, &hills(), None), Vec::new());
    flate2::read::ZlibEncoder::new(&blob[..], Default::default()).read_to_end(&mut deflated).unwrap();
    for (packing, stored) in (0..).zip([&blob, &deflated, &zstandard(&blob)]) {
        assert_is_hills(stored, &[LERC, (Tag::Unknown(50674), &[4, packing])]);
    }
}

#[test]
fn a_lerc_mask_marks_voids() {
    let blob = lerc([3, 2], &[5f32; 6], Some(&[1, 1, 0, 1, 1, 1]));
    let imported =
        load("a.tif", tiff_of_strip([3, 2], &blob, &[LERC, FLOATS[0], FLOATS[1]]), defaults()).unwrap();
    assert_eq!((imported.info.voids, imported.heights_mm()), (1, vec![5000; 6]));
}

#[test]
fn a_strip_that_is_cut_short_or_smaller_than_its_header_says_is_refused() {
    for (codec, stored) in
        [(ZSTANDARD, zstandard(&little_endian(&hills()))), (LERC, lerc(SIZE, &hills(), None))]
    {
        let refused = |size, stored| {
            assert_refused(
                load("a.tif", tiff_of_strip(size, stored, &[codec]), defaults()),
                Status::Corrupt,
                "a.tif",
            )
        };
        (1..stored.len()).step_by(97).for_each(|length| refused(SIZE, &stored[..length]));
        refused([SIZE[0], SIZE[1] + 1], &stored);
        refused([20_000; 2], &stored);
    }
}

#[test]
fn a_lerc_blob_that_disagrees_with_its_image_is_refused() {
    let outcome = |blob: &[u8]| load("a.tif", tiff_of_strip(SIZE, blob, &[LERC]), defaults());
    assert_refused(outcome(&lerc(SIZE, &floats(&hills()), None)), Status::Corrupt, "LERC");
    let mut blob = lerc(SIZE, &hills(), None);
    blob[14..18].copy_from_slice(&1_000_000u32.to_le_bytes());
    assert_refused(outcome(&blob), Status::Corrupt, "claims 70 x 1000000");
}

#[test]
fn another_compression_is_refused_with_the_command_that_converts_it() {
    let bytes = tiff_of_strip([2, 2], &[0; 8], &[(Tag::Compression, &[34925])]);
    assert_refused(
        load("a.tif", bytes, defaults()),
        Status::Unsupported,
        "LZMA: convert it with `gdal_translate",
    );
}

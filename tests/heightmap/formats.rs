//! The same ground comes out of every way of saving it.

use exr::prelude::{Blocks, Encoding, LineOrder, Vec2};
use orrery_terrain_core::io::heightmap::*;
use png::{BitDepth, ColorType, ScaledFloat};
use tiff::encoder::colortype::{Gray16, Gray32, Gray64Float, GrayI16, RGB16};
use tiff::encoder::{Compression, DeflateLevel};

use super::support::*;
use super::writers::*;

#[track_caller]
fn assert_is_hills(name: &str, bytes: Vec<u8>) {
    assert_eq!(
        load(name, bytes, sized(SIZE, as_stored())).unwrap().heights_mm(),
        times(&hills(), 1),
        "{name}"
    );
}

#[test]
fn sixteen_bits_span_the_range_with_no_step_lost() {
    let heights =
        |scale| load("a.png", png16([2, 2], &[0, 32768, 65535, 0]), scaled(scale)).unwrap().heights_mm();
    assert_eq!(heights(HeightmapScale::range(0.0, 1000.0)), [0, 500_008, 1_000_000, 0]);
    assert_eq!(heights(HeightmapScale::unreal(100.0, 0.0)), [-256_000, 0, 255_992, -256_000]);
    assert_eq!(heights(HeightmapScale::default()), heights(HeightmapScale::unreal(100.0, 0.0)));
    assert_eq!(heights(HeightmapScale::unreal(50.0, 1000.0)), [-118_000, 10_000, 137_996, -118_000]);
    assert_eq!(heights(HeightmapScale::unity(600.0, -5.0)), [-5000, 295_005, 595_000, -5000]);
}

#[test]
fn a_picture_gives_the_same_ground_at_any_depth() {
    let greys = [0, 51, 102, 255];
    let heights = |name, bytes| load(name, bytes, defaults()).unwrap().heights_mm();
    let expected = heights("a.png", png16([2, 2], &greys.map(|grey| u16::from(grey) * 257)));
    assert_eq!(heights("a.png", png8([2, 2], &greys)), expected);
    let nibbles = png_with([2, 2], (ColorType::Grayscale, BitDepth::Four), &[0x03, 0x6f], |_| ());
    assert_eq!(heights("a.png", nibbles), expected);
    assert_eq!(
        heights("a.png", png_of_palette([2, 2], &[3, 2, 1, 0], &[[255; 3], [102; 3], [51; 3], [0; 3]])),
        expected
    );
    assert_eq!(
        heights("a.exr", exr([2, 2], &[("Y", &[0.0, 0.2, 0.4, 1.0])], Encoding::UNCOMPRESSED)),
        expected
    );
}

#[test]
fn floats_that_leave_0_to_1_even_in_the_last_row_are_metres() {
    let imported = load("a.tif", float_tiff([2, 2], &[0.0, 0.5, 1.0, 7.25], |_| ()), defaults()).unwrap();
    assert_eq!(imported.heights_mm(), [0, 500, 1000, 7250]);
    assert!(imported.info.scale_assumed.get());
}

#[test]
fn gamma_and_colour_chunks_change_no_height() {
    let data = big_endian(&hills());
    assert_is_hills(
        "gamma.png",
        png_with(SIZE, GREY_16, &data, |png| png.set_source_gamma(ScaledFloat::new(0.3))),
    );
    let intent = png::SrgbRenderingIntent::Perceptual;
    assert_is_hills("srgb.png", png_with(SIZE, GREY_16, &data, |png| png.set_source_srgb(intent)));
}

#[test]
fn grey_or_red_in_a_colour_file_is_a_heightmap() {
    let pixels = |pixel: fn(u16) -> Vec<u16>| hills().into_iter().flat_map(pixel).collect::<Vec<_>>();
    let png =
        |colour, pixel| png_with(SIZE, (colour, BitDepth::Sixteen), &big_endian(&pixels(pixel)), |_| ());
    assert_is_hills("grey.png", png(ColorType::Rgb, |grey| vec![grey; 3]));
    assert_is_hills("red.png", png(ColorType::Rgba, |red| vec![red, 0, 0, 65535]));
    assert_is_hills("alpha.png", png(ColorType::GrayscaleAlpha, |grey| vec![grey, grey / 2]));
    assert_is_hills(
        "grey.tif",
        tiff_with::<RGB16>(SIZE, &pixels(|grey| vec![grey; 3]), Compression::Lzw, |_| ()),
    );
}

#[test]
fn tiff_reads_alike_in_each_compression_and_sample_type() {
    let samples = hills();
    for compression in [
        Compression::Uncompressed,
        Compression::Lzw,
        Compression::Packbits,
        Compression::Deflate(DeflateLevel::Fast),
    ] {
        assert_is_hills("u16.tif", tiff_with::<Gray16>(SIZE, &samples, compression, |_| ()));
        assert_is_hills(
            "i16.tif",
            tiff_with::<GrayI16>(SIZE, bytemuck::cast_slice(&samples), compression, |_| ()),
        );
        assert_is_hills(
            "u32.tif",
            tiff_with::<Gray32>(SIZE, bytemuck::cast_slice(&times(&samples, 1)), compression, |_| ()),
        );
        let doubles: Vec<f64> = samples.iter().map(|&sample| sample.into()).collect();
        assert_is_hills("f64.tif", tiff_with::<Gray64Float>(SIZE, &doubles, compression, |_| ()));
    }
}

#[test]
fn lzw_tiles_read_whatever_their_padding() {
    for width in 33..=96 {
        let samples = table([width, 45], |x, y| (100 + x / 3 + y * y / 40) as u16);
        let imported = load("a.tif", sparse_tiled_tiff([width, 45], &samples), as_stored()).unwrap();
        assert_eq!(imported.heights_mm(), times(&samples, 1), "{width} wide");
    }
}

#[test]
fn a_strip_too_large_to_keep_whole_still_arrives_in_order() {
    let size = [2100, 2101];
    let samples = table(size, |x, y| (y * 3 + x % 2) as f64);
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<Gray64Float>(2100, 2101).unwrap();
    image.rows_per_strip(2101).unwrap();
    image.write_data(&samples).unwrap();
    let heights_mm = load("a.tif", bytes.into_inner(), as_stored()).unwrap().heights_mm();
    assert!(heights_mm.into_iter().map(f64::from).eq(samples));
}

#[test]
fn exr_reads_alike_in_each_layout_and_channel_set() {
    let (samples, zeros) = (floats(&hills()), vec![0.0; SIZE[0] * SIZE[1]]);
    let tiles = Encoding { blocks: Blocks::Tiles(Vec2(16, 16)), ..Encoding::SMALL_FAST_LOSSLESS };
    let upward = |encoding| Encoding { line_order: LineOrder::Decreasing, ..encoding };
    for encoding in [Encoding::UNCOMPRESSED, tiles, upward(tiles), upward(Encoding::SMALL_LOSSLESS)] {
        assert_is_hills("one.exr", exr(SIZE, &[("height", &samples)], encoding));
        assert_is_hills(
            "red.exr",
            exr(SIZE, &[("R", &samples), ("G", &zeros), ("B", &zeros), ("A", &zeros)], encoding),
        );
        assert_is_hills(
            "layer.exr",
            exr(SIZE, &[("View.R", &samples), ("View.G", &samples), ("View.B", &samples)], encoding),
        );
    }
}

#[test]
fn a_raw_file_of_513_by_257_loads_with_its_size() {
    let samples = table([513, 257], |x, y| (x * 90 + y) as u16);
    let imported = load("a.raw", little_endian(&samples), sized([513, 257], as_stored())).unwrap();
    assert_eq!((imported.info.width, imported.info.height), (513, 257));
    assert_eq!(imported.heights_mm(), times(&samples, 1));
}

#[test]
fn raw_files_take_each_sample_type_and_byte_order() {
    let heights = |name, bytes: &[u8], sample, byte_order| {
        let raw = HeightmapRawLayout { sample, byte_order, ..Default::default() };
        load(name, bytes, HeightmapImport { raw, ..as_stored() }).unwrap().heights_mm()
    };
    let (usual_type, usual_order) = Default::default();
    let samples = [1, 2, 300, 65535];
    assert_eq!(heights("a.r16", &little_endian(&samples), usual_type, usual_order), [1, 2, 300, 65535]);
    assert_eq!(
        heights("a.raw", &big_endian(&samples), usual_type, HeightmapByteOrder::Big),
        [1, 2, 300, 65535]
    );
    assert_eq!(heights("a.hgt", &big_endian(&samples), usual_type, usual_order), [1, 2, 300, -1]);
    assert_eq!(heights("a.raw", &[1, 2, 3, 255], HeightmapRawSample::Unsigned8, usual_order), [1, 2, 3, 255]);
    assert_eq!(
        heights("a.r32", bytemuck::cast_slice(&[1.0f32, -2.0, 3.0, 4.0]), usual_type, usual_order),
        [1, -2, 3, 4]
    );
}

#[test]
fn a_name_may_be_upper_case_or_not_ascii_or_wrong() {
    assert_is_hills("HÖHE 地形.R16", little_endian(&hills()));
    assert_is_hills("N00E000.HGT", big_endian(&hills()));
    for (name, bytes) in with_each_header(SIZE, &hills()) {
        assert_is_hills(&format!("Карта {}", name.to_uppercase()), bytes.clone());
        assert_is_hills("renamed.dem", bytes);
    }
}

#[test]
fn rows_reach_any_sink_without_a_world() {
    let (scratch, mut heights_mm) = (file("a.png", png16(SIZE, &hills())), Vec::new());
    let heightmap = HeightmapFile::open(
        &scratch.path,
        &HeightmapImport { origin_x_mm: -7, spacing_mm: 250, ..as_stored() },
    )
    .unwrap();
    let grid = heightmap.grid().unwrap();
    assert_eq!((grid.origin_x_mm, grid.spacing_mm, grid.cells_x, grid.cells_y), (-7, 250, 69, 44));
    let sink = |row: &[i32], _: &[bool]| {
        heights_mm.extend_from_slice(row);
        Ok(())
    };
    heightmap.read_heights(&mut |_, _| true, sink).unwrap();
    assert_eq!(heights_mm, times(&hills(), 1));
}

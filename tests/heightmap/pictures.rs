//! BMP, TGA and JPEG; colours that are nearly grey or that encode heights; and the channels of an EXR.

use exr::prelude::Encoding;
use image::ExtendedColorType::{L8, Rgb8};
use image::codecs::bmp::BmpEncoder;
use image::codecs::tga::TgaEncoder;
use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus as Status;

use super::support::*;
use super::writers::*;

const SIDES: [u32; 2] = [SIZE[0] as u32, SIZE[1] as u32];

fn greys() -> Vec<u8> {
    hills().iter().map(|sample| (sample / 100) as u8).collect()
}

fn greys_mm() -> Vec<i32> {
    greys().into_iter().map(i32::from).collect()
}

fn in_colour(colour: impl Fn(usize, u8) -> [u8; 3]) -> Vec<u8> {
    greys().into_iter().enumerate().flat_map(|(index, grey)| colour(index, grey)).collect()
}

fn bmp(pixels: &[u8], palette: Option<&[[u8; 3]]>) -> Vec<u8> {
    let (mut bytes, colour) = (Vec::new(), if pixels.len() == greys().len() { L8 } else { Rgb8 });
    BmpEncoder::new(&mut bytes).encode_with_palette(pixels, SIDES[0], SIDES[1], colour, palette).unwrap();
    bytes
}

fn tga(pixels: &[u8]) -> Vec<u8> {
    let (mut bytes, colour) = (Vec::new(), if pixels.len() == greys().len() { L8 } else { Rgb8 });
    TgaEncoder::new(&mut bytes).encode(pixels, SIDES[0], SIDES[1], colour).unwrap();
    bytes
}

fn jpeg(pixels: &[u8], is_progressive: bool) -> Vec<u8> {
    use jpeg_encoder::ColorType::{Luma, Rgb};
    let (mut bytes, colour) = (Vec::new(), if pixels.len() == greys().len() { Luma } else { Rgb });
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 95);
    encoder.set_progressive(is_progressive);
    encoder.encode(pixels, SIZE[0] as u16, SIZE[1] as u16, colour).unwrap();
    bytes
}

#[test]
fn bmp_and_tga_give_their_exact_greys_as_heights_and_as_masks() {
    for pixels in [greys(), in_colour(|_, grey| [grey; 3])] {
        for (name, bytes) in [("a.bmp", bmp(&pixels, None)), ("a.TGA", tga(&pixels))] {
            let scratch = file(name, bytes);
            assert_eq!(load_path(&scratch.path, as_stored()).unwrap().heights_mm(), greys_mm(), "{name}");
            let mask = MaskPicture::load(&scratch.path, HeightmapChannel::Automatic).unwrap();
            assert_eq!(mask.samples, Vec::from_iter(greys().into_iter().map(|grey| u16::from(grey) * 257)));
        }
    }
}

#[test]
fn a_bmp_s_palette_indices_are_classes() {
    let indices = table(SIZE, |x, _| (x % 3) as u8);
    let classes = file("classes.bmp", bmp(&indices, Some(&[[0, 200, 0], [90, 90, 90], [0, 0, 255]])));
    let layer = HeightmapLayer { kind: HeightmapLayerKind::Classes, ..Default::default() };
    let map = file("a.png", png16([71, 46], &[0; 71 * 46]));
    let imported =
        import_with_layers(&map.path, &defaults(), &[(&classes.path, layer)], |_, _| Ok(()), &mut |_, _| {
            true
        });
    assert_eq!(Imported::new(imported.unwrap()).classes(), indices);
}

#[test]
fn a_jpeg_is_grey_despite_its_chroma_noise() {
    let tinted =
        in_colour(|index, grey| [grey.saturating_add((index / 9 % 4) as u8), grey, grey.saturating_sub(3)]);
    for (pixels, is_progressive) in [(greys(), false), (greys(), true), (tinted, false)] {
        let heights = load("a.jpg", jpeg(&pixels, is_progressive), as_stored()).unwrap().heights_mm();
        assert!(heights.iter().zip(greys_mm()).all(|(height, grey)| (height - grey).abs() <= 2));
    }
    let photo = jpeg(&in_colour(|_, grey| [grey, 200, 30]), false);
    assert_refused(load("a.jpg", photo, defaults()), Status::Unsupported, "colour picture");
}

#[test]
fn a_picture_that_is_cut_short_or_claims_a_false_size_is_refused() {
    let frame =
        |bytes: &[u8]| bytes.windows(2).position(|pair| matches!(pair, [0xff, 0xc0 | 0xc2])).unwrap() + 5;
    let (baseline, progressive) = (jpeg(&greys(), false), jpeg(&greys(), true));
    let files = [
        ("a.bmp", [18, 22], bmp(&greys(), None)),
        ("a.tga", [12, 14], tga(&greys())),
        ("a.jpg", [frame(&baseline), frame(&baseline) + 2], baseline),
        ("b.jpg", [frame(&progressive), frame(&progressive) + 2], progressive),
    ];
    for (name, sides_at, bytes) in files {
        let whole = load(name, &bytes, as_stored()).unwrap().heights_mm();
        for length in (0..bytes.len()).step_by(if name.ends_with("jpg") { 1 } else { 41 }) {
            match load(name, &bytes[..length], as_stored()) {
                Ok(imported) => {
                    assert!(imported.heights_mm() == whole, "{name}: {length} of {}", bytes.len())
                }
                Err(failure) => assert_eq!(failure.status, Status::Corrupt, "{length} bytes: {failure}"),
            }
        }
        // 257 and 20,046 a side, in either byte order. JPEG decoders pad a picture that ends early but properly.
        for byte in [0x01, 0x4e].into_iter().skip(usize::from(name.ends_with("jpg"))) {
            let mut lying = bytes.clone();
            sides_at.iter().for_each(|&at| lying[at..at + 2].fill(byte));
            assert_refused(load(name, lying, defaults()), Status::Corrupt, name);
        }
    }
}

#[test]
fn a_raw_file_may_start_like_a_bmp() {
    let imported = load("a.r16", b"BMBMBMBM", as_stored()).unwrap();
    assert_eq!(imported.heights_mm(), [0x4d42; 4]);
}

#[test]
fn channels_that_are_a_level_apart_are_grey() {
    let pixels = in_colour(|index, grey| [grey, grey + u8::from(index % 3 == 0), grey.saturating_sub(1)]);
    assert_eq!(load("a.png", png8(SIZE, &pixels), as_stored()).unwrap().heights_mm(), greys_mm());
}

/// Whole half metres, which both codes hold exactly.
fn ground_mm() -> Vec<i32> {
    hills().iter().map(|&sample| i32::from(sample) / 9 * 500 - 40_000).collect()
}

fn encoded(encoding: HeightmapEncoding) -> Vec<u8> {
    let number = |mm: i32| {
        if encoding == HeightmapEncoding::Terrarium { mm / 500 * 128 + (1 << 23) } else { mm / 100 + 100_000 }
    };
    ground_mm().into_iter().flat_map(|mm| number(mm).to_be_bytes().into_iter().skip(1)).collect()
}

#[test]
fn terrain_rgb_and_terrarium_are_metres_whether_named_or_not() {
    for code in [HeightmapEncoding::TerrainRgb, HeightmapEncoding::Terrarium] {
        let mut pixels = encoded(code);
        let read = |pixels: &[u8], encoding| {
            load("a.png", png8(SIZE, pixels), HeightmapImport { encoding, ..defaults() })
        };
        assert_eq!(read(&pixels, code).unwrap().heights_mm(), ground_mm());
        assert_eq!(read(&pixels, HeightmapEncoding::Automatic).unwrap().heights_mm(), ground_mm());
        assert_refused(read(&pixels, HeightmapEncoding::Grey), Status::Unsupported, "colour picture");
        assert_refused(read(&greys(), code), Status::InvalidArgument, "red, green and blue of 8 bits");
        pixels[30..33].fill(0);
        assert_eq!(read(&pixels, HeightmapEncoding::Automatic).unwrap().info.voids, 1);
    }
}

#[test]
fn other_pictures_are_not_taken_for_encoded_heights() {
    let normal_map = in_colour(|index, grey| [120 + (index % 17) as u8, 100 + grey / 4, 255]);
    let splat_map = in_colour(|_, grey| [0, grey, 255 - grey]);
    let blue_only = in_colour(|_, grey| [0, 0, grey]);
    let stained_grey = in_colour(|index, _| [128, if index == 5 { 200 } else { 128 }, 128]);
    for pixels in [normal_map, splat_map, blue_only, stained_grey] {
        assert_refused(load("a.png", png8(SIZE, &pixels), defaults()), Status::Unsupported, "colour picture");
    }
    // Sea level in Terrarium, but also a picture that uses only red.
    let red = load("a.png", png8([2, 2], &[128, 0, 0].repeat(4)), as_stored());
    assert_eq!(red.unwrap().heights_mm(), [128; 4]);
}

#[test]
fn an_exr_s_channel_is_the_one_asked_for_or_the_one_named_for_heights() {
    let read = |names: &[&str], wanted: &str| {
        // Each channel holds its place in `names`, but those of a grey picture all hold 9.
        let samples = Vec::from_iter(
            (0..).zip(names).map(|(at, name)| [if name.len() == 1 { 9.0 } else { at as f32 }; 4]),
        );
        let channels =
            Vec::from_iter(names.iter().zip(&samples).map(|(name, samples)| (*name, &samples[..])));
        let mut options = as_stored();
        options.channel.iter_mut().zip(wanted.bytes()).for_each(|(to, byte)| *to = byte as _);
        load("a.exr", exr([2, 2], &channels, Encoding::UNCOMPRESSED), options).map(|map| map.heights_mm()[0])
    };
    assert_eq!(read(&["flow", "Height", "mask"], ""), Ok(1));
    assert_eq!(read(&["flow", "Height", "mask"], "mask"), Ok(2));
    assert_eq!(read(&["mask.Z", "height.Z"], ""), Ok(1));
    assert_eq!(read(&["c.R", "c.G", "c.B", "height"], ""), Ok(3));
    assert_eq!(read(&["R", "G", "B", "height"], ""), Ok(9));
    assert_eq!(read(&["R", "G", "B", "height"], "height"), Ok(3));
    assert_refused(read(&["height", "elevation"], ""), Status::Unsupported, "channels are elevation, height");
    assert_refused(read(&["flow", "wear"], "rock"), Status::InvalidArgument, "channels are flow, wear");
    assert_refused(read(&["flow"], &"x".repeat(32)), Status::InvalidArgument, "ends in a NUL");
}

//! Bad files and bad options get a message that names the cause.

use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus as Status;
use proptest::prelude::*;
use tiff::tags::Tag;

use super::support::*;
use super::writers::*;

#[test]
fn one_coloured_pixel_makes_a_colour_picture() {
    let mut pixels = vec![90; 4 * 3 * 3];
    pixels[(2 * 4 + 3) * 3 + 1] = 92;
    let cause = "photo.png: it is a colour picture, with red 90, green 92 and blue 90 at (3, 2)";
    assert_refused(load("photo.png", png8([4, 3], &pixels), defaults()), Status::Unsupported, cause);
}

#[test]
fn a_raw_file_of_the_wrong_length_is_told_both_lengths() {
    let outcome = load("a.r16", vec![0; 263_680], sized([513, 257], defaults()));
    assert_refused(outcome, Status::InvalidArgument, "take 263682 bytes, but the file has 263680");
}

#[test]
fn a_raw_file_s_size_is_never_guessed() {
    assert_refused(
        load("a.raw", vec![0; 513 * 257 * 2], defaults()),
        Status::InvalidArgument,
        "give its width and height",
    );
    assert_refused(
        load("a.raw", vec![0; 512 * 256 * 2], defaults()),
        Status::InvalidArgument,
        "512 x 512 of 8 bits",
    );
    assert_refused(load("a.raw", [0; 8], sized([2, 0], defaults())), Status::InvalidArgument, "give both");
}

#[test]
fn a_raw_file_in_the_other_byte_order_is_not_read_as_noise() {
    let options = sized(SIZE, defaults());
    assert_refused(
        load("a.raw", big_endian(&hills()), options),
        Status::InvalidArgument,
        "smooth as big-endian",
    );
    let cliffs = table(SIZE, |x, y| if (x + y) % 2 == 0 { 0 } else { 32768 });
    let noise =
        table(SIZE, |x, y| (((x + y * 70) as u64).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as u16);
    for rough in [cliffs, noise] {
        assert_eq!(
            load("a.raw", little_endian(&rough), sized(SIZE, as_stored())).unwrap().heights_mm(),
            times(&rough, 1)
        );
    }
}

#[test]
fn an_absurd_size_is_refused_from_the_header_alone() {
    let open = |bytes: Vec<u8>| HeightmapFile::open(&file("a", bytes).path, &defaults()).map(|_| ());
    let png = |side| {
        let mut bytes = Vec::new();
        let mut writer = png::Encoder::new(&mut bytes, side, side).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0; 16]).unwrap();
        drop(writer);
        bytes
    };
    let tiff = |side: u32| {
        let sides = [Tag::ImageWidth, Tag::ImageLength, Tag::RowsPerStrip];
        float_tiff([2, 2], &[0.0; 4], |tags| {
            sides.into_iter().for_each(|tag| tags.write_tag(tag, side).unwrap())
        })
    };
    let exr = |side: u32| {
        let mut bytes = exr([2, 2], &[("Y", &[0.0; 4])], exr::prelude::Encoding::UNCOMPRESSED);
        let find =
            |bytes: &[u8], name: &[u8]| bytes.windows(name.len()).position(|found| found == name).unwrap();
        // Renamed, since the decoder would notice that this optional count disagrees.
        let count = find(&bytes, b"chunkCount");
        bytes[count] = b'x';
        let corner = find(&bytes, b"dataWindow") + b"dataWindow\0box2i\0".len() + 12;
        bytes[corner..][..8].copy_from_slice(bytemuck::cast_slice(&[side - 1; 2]));
        bytes
    };
    for claim in [&png as &dyn Fn(u32) -> Vec<u8>, &tiff, &exr] {
        assert_refused(open(claim(1_000_000_000)), Status::TooLarge, "past the limit");
        assert_refused(open(claim(100_000)), Status::TooLarge, "100000 x 100000 samples are past the limit");
        assert_refused(open(claim(20_000)), Status::Corrupt, "bytes cannot hold");
    }
    let small_limit = HeightmapImport { max_samples: 3, ..defaults() };
    assert_refused(load("a.r16", [0; 8], small_limit), Status::TooLarge, "limit of 3");
}

#[test]
fn a_file_that_is_no_heightmap_is_called_what_it_is() {
    assert_refused(load("a.r16", [], defaults()), Status::Corrupt, "empty");
    assert_refused(load("a.png", "<html>", defaults()), Status::Corrupt, "does not start as a .png");
    assert_refused(load("a.gif", "GIF89a", defaults()), Status::Unsupported, "not a PNG, TIFF");
    assert_refused(load("a.hgt.zip", b"PK\x03\x04", defaults()), Status::Corrupt, "unpack it");
    assert_refused(
        load("a.r16", "version https://git-lfs.github.com/spec/v1", defaults()),
        Status::Unsupported,
        "LFS",
    );
    assert_refused(
        load("a.png", png16([1, 2], &[0, 0]), defaults()),
        Status::BadGrid,
        "1 x 2 samples make no cell",
    );
    assert_refused(
        load_path("no/such/map.png".as_ref(), defaults()),
        Status::Io,
        "cannot read no/such/map.png",
    );
}

#[test]
fn a_height_that_a_world_cannot_hold_is_refused_with_its_place() {
    let bytes = float_tiff([2, 2], &[0.0, 0.0, 0.0, -99999.0], |_| ());
    assert_refused(load("a.tif", bytes, defaults()), Status::OutOfRange, "sample -99999 at (1, 1)");
}

#[test]
fn options_that_make_no_sense_are_refused() {
    let refused =
        |options, cause| assert_refused(load("a.r16", [0; 8], options), Status::InvalidArgument, cause);
    refused(scaled(HeightmapScale::range(5.0, 5.0)), "two different finite heights");
    refused(scaled(HeightmapScale::unreal(f64::NAN, 0.0)), "two different finite heights");
    refused(scaled(HeightmapScale { high_metres: 100.0, ..Default::default() }), "Kind must be");
    refused(HeightmapImport { voids: HeightmapVoids(9), ..defaults() }, "Voids is the unknown");
}

#[test]
fn progress_rises_to_its_total_and_any_call_can_cancel() {
    let picture = table([40, 200], |x, y| if y % 50 == 9 { f32::NAN } else { x as f32 / 40.0 });
    let scratch = file("a.tif", float_tiff([40, 200], &picture, |_| ()));
    let mut reports = Vec::new();
    let mut record = |done, total| {
        reports.push((done, total));
        true
    };
    import(&scratch.path, &defaults(), &mut record).unwrap();
    assert!(reports.is_sorted() && reports.len() > 6 && reports.last() == Some(&(200, 200)), "{reports:?}");
    for cancel_at in 0..reports.len() {
        let mut calls = 0..;
        let outcome = import(&scratch.path, &defaults(), &mut |_, _| calls.next() != Some(cancel_at));
        assert_refused(outcome.map(Imported::new), Status::Cancelled, "cancelled");
    }
}

#[test]
fn a_file_cut_short_is_refused_or_has_lost_no_sample() {
    for (name, bytes) in with_each_header(SIZE, &hills()) {
        for length in (0..bytes.len()).step_by(23) {
            match load(name, &bytes[..length], as_stored()) {
                Ok(imported) => assert_eq!(imported.heights_mm(), times(&hills(), 1)),
                Err(failure) => assert_eq!(failure.status, Status::Corrupt, "{length} bytes: {failure}"),
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_loads_or_is_refused_by_name(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let samples = table([34, 5], |x, y| (x * y + 1) as u16);
        for (name, mut bytes) in with_each_header([34, 5], &samples).into_iter().chain([("tiles.tif", sparse_tiled_tiff([34, 5], &samples))]) {
            damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            if let Err(failure) = load(name, bytes, defaults()) {
                prop_assert!(failure.message.contains(name), "{failure}");
            }
        }
    }
}

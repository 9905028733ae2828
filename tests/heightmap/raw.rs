//! Raw files: their sidecars, and the readings that their samples rule out.

use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus as Status;

use super::grids::{assert_survives_mutation, kept, load_among, utf16};
use super::support::*;
use super::writers::{big_endian, little_endian};

const JSON: &str = r#"{"width": 128, "height": 32, "bbp": 16}"#;

/// From -1 to 1.
fn waves(x: usize, y: usize) -> f64 {
    let (x, y) = (x as f64, y as f64);
    0.7 * (x / 23.0 + y / 41.0).sin() * (y / 17.0).cos() + 0.3 * (x / 7.0 - y / 9.0).sin()
}

fn land(size: [usize; 2]) -> Vec<u16> {
    table(size, |x, y| (20_000.0 + 9000.0 * waves(x, y)) as u16)
}

/// In a flat sea, around the middle of the map.
fn island(size @ [width, height]: [usize; 2], peak: f64) -> Vec<u16> {
    table(size, |x, y| {
        let from_middle = (x as f64 / width as f64 - 0.5).hypot(y as f64 / height as f64 - 0.55);
        ((1.0 - from_middle / 0.25).max(0.0) * peak * (1.0 + 0.3 * waves(x, y))) as u16
    })
}

fn stating(raw: HeightmapRawLayout) -> HeightmapImport {
    HeightmapImport { raw, ..as_stored() }
}

#[test]
fn unreal_s_sidecar_gives_the_size_however_it_was_saved() {
    let samples = land([128, 32]);
    let loose = "\u{feff}{\r\n\"Width\": \"128\", \"Height\": 32.0, \"bpp\": 16, \"note\": []}";
    for json in [JSON.into(), loose.into(), utf16(JSON)] {
        let imported =
            load_among(&[("a.raw", &little_endian(&samples)), ("a.json", &json)], as_stored()).unwrap();
        assert_eq!((imported.info.width, imported.heights_mm()), (128, times(&samples, 1)));
    }
    let bytes: &[u8] = &[1, 2, 3, 4, 5, 255];
    let json = br#"{"width": 3, "height": 2, "bbp": 8}"#;
    assert_eq!(
        load_among(&[("a.raw", bytes), ("a.json", json)], as_stored()).unwrap().heights_mm(),
        [1, 2, 3, 4, 5, 255]
    );
    assert_eq!(load("a.r8", &bytes[2..], as_stored()).unwrap().heights_mm(), [3, 4, 5, 255]);
}

#[test]
fn a_wrong_sidecar_is_named_and_an_unrelated_file_is_passed_over() {
    let bytes = little_endian(&land([64, 64]));
    let beside =
        |name, text: &str, options| load_among(&[("a.raw", &bytes), (name, text.as_bytes())], options);
    let stale = JSON.replace("32", "33");
    assert_refused(
        beside("a.json", &stale, defaults()),
        Status::InvalidArgument,
        "in a.json: 128 x 33 samples",
    );
    assert_refused(beside("a.json", &JSON.replace('}', ",}"), defaults()), Status::Corrupt, "line 1 column");
    assert_refused(beside("a.json", "", defaults()), Status::Corrupt, "in a.json: it is empty");
    assert_eq!(beside("a.json", &stale, sized([64, 64], defaults())).unwrap().info.width, 64);
    for (name, text) in
        [("a.json", "[1]"), ("a.json", r#"{"width": 9, "height": 0.5}"#), ("a.hdr", "#?RADIANCE")]
    {
        assert_eq!(beside(name, text, defaults()).unwrap().info.width, 64);
    }
    assert_survives_mutation(
        &[("a.raw", &bytes[..12]), ("a.json", br#"{"width":3,"height":2,"bbp":16}"#)],
        1,
    );
}

#[test]
fn an_oblong_with_the_length_of_a_square_is_asked_for_its_size() {
    for size @ [width, height] in [[512, 128], [128, 512], [360, 160], [160, 360], [1024, 64]] {
        for samples in [land(size), island(size, 9000.0)] {
            let bytes = little_endian(&samples);
            assert_refused(
                load("a.r16", &bytes, defaults()),
                Status::InvalidArgument,
                &format!("as {width} x {height}"),
            );
            assert_eq!(
                load("a.r16", &bytes, sized(size, as_stored())).unwrap().heights_mm(),
                times(&samples, 1)
            );
        }
    }
}

#[test]
fn signed_samples_are_asked_for_their_type() {
    let heights = table([65, 65], |x, y| (40.0 + 300.0 * waves(x, y)) as i32);
    let bytes = little_endian(&heights.iter().map(|&height| height as u16).collect::<Vec<_>>());
    assert_refused(load("a.raw", &bytes, defaults()), Status::InvalidArgument, "smooth as signed");
    let of_type =
        |sample| load("a.raw", &bytes, stating(HeightmapRawLayout { sample, ..Default::default() })).unwrap();
    assert_eq!(of_type(HeightmapRawSample::Signed16).heights_mm(), heights);
    assert_eq!(of_type(HeightmapRawSample::Unsigned16).info.max_sample, 65535.0);
}

#[test]
fn big_endian_samples_are_asked_for_their_order_wherever_the_land_is() {
    let big = stating(HeightmapRawLayout { byte_order: HeightmapByteOrder::Big, ..Default::default() });
    for peak in [30_000.0, 400.0] {
        let samples = island([513, 513], peak);
        assert_refused(
            load("a.raw", big_endian(&samples), defaults()),
            Status::InvalidArgument,
            "smooth as big-endian",
        );
        assert_eq!(load("a.raw", big_endian(&samples), big).unwrap().heights_mm(), times(&samples, 1));
    }
    let floats: Vec<_> = land([40, 40]).iter().flat_map(|&sample| f32::from(sample).to_be_bytes()).collect();
    assert_refused(load("a.r32", floats, defaults()), Status::InvalidArgument, "smooth as big-endian");
}

#[test]
fn true_squares_come_in_however_odd() {
    let size = [256, 256];
    let mut dice = fastrand::Rng::with_seed(3);
    let squares = [
        land(size),
        island(size, 40_000.0),
        land(size).iter().map(|sample| sample + dice.u16(..20_000)).collect(),
        land(size).iter().map(|sample| if *sample > 28_000 { u16::MAX } else { sample & 0xff00 }).collect(),
        land(size)
            .iter()
            .map(|sample| if *sample > 22_000 { u16::MAX } else { sample.saturating_sub(20_000) })
            .collect(),
        (0..256 * 256).map(|_| dice.u16(..)).collect(),
        table(size, |x, _| (x * 257) as u16),
        table(size, |_, y| (y * 257) as u16),
        table(size, |x, y| (x + y * 200) as u16),
        table(size, |x, y| (x * y) as u16),
        table(size, |x, y| (x % 32 * 100 + y) as u16),
        table(size, |x, y| ((x + y * 256) * 37 % 1000) as u16),
        table(size, |x, y| ((x / 8 + y / 8) % 2 * 65535) as u16),
        table(size, |x, y| (x * 9 + y % 2 * 3000) as u16),
        table(size, |x, y| (x / 128 * 9000 + y) as u16),
        table(size, |x, y| (20_000.0 + 9000.0 * waves(x % 128, y % 128)) as u16),
    ];
    for (index, samples) in squares.iter().enumerate() {
        let imported = load("a.r16", little_endian(samples), as_stored());
        assert_eq!(
            imported.map(|imported| imported.heights_mm() == times(samples, 1)),
            Ok(true),
            "square {index}"
        );
    }
}

#[test]
fn kept_samples_are_those_that_old_saves_were_made_on() {
    let keep = HeightmapImport { scale: as_stored().scale, ..kept() };
    let oblong = land([128, 32]);
    for json in [JSON, "{\"bbp\""] {
        let imported =
            load_among(&[("a.raw", &little_endian(&oblong)), ("a.json", json.as_bytes())], keep).unwrap();
        assert_eq!((imported.info.width, imported.heights_mm()), (64, times(&oblong, 1)));
    }
    let swapped: Vec<_> = island([513, 513], 30_000.0).iter().map(|sample| sample.swap_bytes()).collect();
    assert_eq!(load("a.raw", little_endian(&swapped), keep).unwrap().heights_mm(), times(&swapped, 1));
}

//! Public files, against the figures that numpy, rasterio, pypng and OpenEXR read from them.
//!
//! `scripts/test` runs these when `ORRERY_TEST_DATA` is set. With Cargo alone, add `-- --include-ignored`.

use std::path::{Path, PathBuf};

use orrery_terrain_core::io::heightmap::*;

use super::support::*;

fn data_folder() -> PathBuf {
    std::env::var_os("ORRERY_TEST_DATA").expect("ORRERY_TEST_DATA names the folder of real files").into()
}

fn samples_of(path: &Path, options: &HeightmapImport) -> (Vec<f64>, HeightmapInfo) {
    let mut samples = Vec::new();
    let sink = |row: &[f64]| {
        samples.extend_from_slice(row);
        Ok(())
    };
    let info = HeightmapFile::open(path, options).unwrap().read_samples(&mut |_, _| true, sink).unwrap();
    (samples, info)
}

/// Name, width, height, min, max, sum, voids, and the samples at a third and a quarter, at the middle, and at three
/// fifths and two thirds of the width and height.
const FIGURES: &str = "
    heightmaps/N42E001.hgt 1201 1201 349 3100 1969219669 7652 1950 1095 1154
    heightmaps/eudem_f32_deflate.tif 42 42 -0.08528364449739456 2006.44775390625 540615.476005815 496 \
        38.55730438232422 38.7532958984375 192.90476989746094
    heightmaps/etopo1_1deg_f32.tif 361 181 -9200 5855 -123356954 0 -163 -4935 -1926
    heightmaps/gz_unfinished_f32_untagged_voids.tif 33 33 -10 1909 9333 282 3 2 4
    heightmaps/predictor3_f32_lzw.tif 200 200 0 0.9992643594741821 20008.279317855835 0 \
        0.9398421049118042 0.203125 0.3926132917404175
    heightmaps/panda3d_heightfield_1024.png 1024 1024 6312 63555 28811296029 0 32336 36211 18004
    heightmaps/gameplay3d_256.r16 256 256 4500 48308 1439195059 0 15021 20121 34324
    heightmaps/raylib_heightmap_rgb.png 128 128 0 255 1304074 0 147 196 172
    masks/kenney_circle_05.png 512 512 0 242 9180422 0 27 242 113
    masks/mundus_circle_smooth.png 128 128 0 255 1362815 0 151 255 229
    masks/terrain3d_mountain1.exr 256 256 0 1.0048747062683105 10731.050065979412 0 \
        0.25428736209869385 0.922496497631073 0.4829745888710022
    pngsuite/basi0g16.png 32 32 0 65535 37857070 0 27136 45056 54528
    pngsuite/basn0g01.png 32 32 0 1 500 0 1 0 0
    pngsuite/basn0g04.png 32 32 0 14 7168 0 4 8 9
    pngsuite/basn0g08.png 32 32 0 255 130056 0 244 18 181
    pngsuite/basn0g16.png 32 32 0 65535 37857070 0 27136 45056 54528
    pngsuite/basn4a16.png 32 32 0 63420 33242928 0 17475 0 23830
    pngsuite/g03n0g16.png 32 32 0 65535 44753466 0 40863 51400 0";

#[test]
#[ignore = "needs ORRERY_TEST_DATA"]
fn every_file_gives_the_samples_that_other_readers_find() {
    let folder = data_folder();
    for line in FIGURES.trim().lines() {
        let (name, figures) = line.trim().split_once(' ').unwrap();
        let (samples, info) = samples_of(&folder.join(name), &defaults());
        let (width, height) = (info.width as usize, info.height as usize);
        let sum = samples.iter().filter(|sample| !sample.is_nan()).sum();
        let spots = [(width / 3, height / 4), (width / 2, height / 2), (width * 3 / 5, height * 2 / 3)];
        let summary = [width as f64, height as f64, info.min_sample, info.max_sample, sum, info.voids as f64];
        let found = summary.into_iter().chain(spots.map(|(x, y)| samples[y * width + x]));
        for (found, expected) in found.zip(figures.split(' ').map(|word| word.parse::<f64>().unwrap())) {
            assert!((found - expected).abs() <= expected.abs() * 1e-12, "{name}: {found} is not {expected}");
        }
        let imported =
            load_path(&folder.join(name), HeightmapImport { keep_samples: true.into(), ..defaults() })
                .unwrap();
        let highest_mm = imported.heights_mm().into_iter().max().unwrap();
        assert_eq!(f64::from(highest_mm) / 1000.0, info.max_metres, "{name}");
    }
}

#[test]
#[ignore = "needs ORRERY_TEST_DATA"]
fn untagged_voids_can_be_read_as_stored() {
    let folder = data_folder();
    let options = HeightmapImport { no_data: HeightmapNoData::Never, ..defaults() };
    let (samples, info) =
        samples_of(&folder.join("heightmaps/gz_unfinished_f32_untagged_voids.tif"), &options);
    assert_eq!((info.min_sample, info.voids, samples.iter().sum()), (-32768.0, 0, -9231243.0));
}

#[test]
#[ignore = "needs ORRERY_TEST_DATA"]
fn real_terrain_rgb_and_terrarium_tiles_are_recognised() {
    for (name, range) in [("fuji_terrain_rgb", [13.7, 3751.0]), ("terrarium", [715.168, 2488.953])] {
        let info = load_path(&data_folder().join(format!("heightmaps/{name}.png")), defaults()).unwrap().info;
        assert_eq!([info.min_metres, info.max_metres], range);
    }
}

#[test]
#[ignore = "needs ORRERY_TEST_DATA"]
fn the_voids_of_an_srtm_tile_are_filled_within_their_rims() {
    let folder = data_folder();
    let path = folder.join("heightmaps/N42E001.hgt");
    let metres = samples_of(&path, &defaults()).0;
    let known_mm: Vec<_> =
        metres.iter().map(|metres| (!metres.is_nan()).then_some(*metres as i32 * 1000)).collect();
    let imported = load_path(&path, HeightmapImport { keep_samples: true.into(), ..defaults() }).unwrap();
    assert_eq!(
        (imported.info.voids, known_mm.iter().position(Option::is_none)),
        (7652, Some(92 * 1201 + 114))
    );
    super::voids::assert_filled_within_rims(1201, &known_mm, &imported.heights_mm());
}

#[test]
#[ignore = "needs ORRERY_TEST_DATA"]
fn shipped_brushes_load_as_masks() {
    let folder = data_folder();
    let load = |name, channel| MaskPicture::load(&folder.join("masks").join(name), channel).unwrap().samples;
    let sum = |samples: Vec<u16>| samples.into_iter().map(u64::from).sum::<u64>();
    assert_eq!(sum(load("mundus_circle_smooth.png", HeightmapChannel::Automatic)), 1_362_815 * 257);
    assert_eq!(sum(load("kenney_circle_05.png", HeightmapChannel::Alpha)), 7_115_423 * 257);
    // Grey 242 under alpha 235, and 0.9224965 of 65535.
    assert_eq!(load("kenney_circle_05.png", HeightmapChannel::Automatic)[256 * 512 + 256], 57_316);
    assert_eq!(load("terrain3d_mountain1.exr", HeightmapChannel::Automatic)[128 * 256 + 128], 60_456);
}

//! SRTM tiles, as they are downloaded.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus as Status;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::grids::{assert_spans, assert_survives_mutation, kept};
use super::support::*;
use super::writers::big_endian;

fn samples() -> Vec<u16> {
    table([13, 13], |x, y| (x * 3 + y * y) as u16)
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_packed_tile_is_the_same_ground_as_the_tile() {
    let tile = big_endian(&samples());
    let expected = load("N60W007.hgt", &tile, defaults()).unwrap();
    for (name, bytes) in [
        ("N60W007.hgt.gz", gzip(&tile)),
        ("N60W007.SRTMGL1.hgt.ZIP", zip(&[("tile.hgt", &tile)])),
        (
            "download.zip",
            zip(&[("__MACOSX/._n60w007.hgt", b"x"), ("a/n60w007.hgt", &tile), ("n60w007.num", b"x")]),
        ),
    ] {
        let imported = load(name, bytes, defaults()).unwrap();
        assert_eq!(
            (imported.snapshot.grid(), imported.heights_mm()),
            (expected.snapshot.grid(), expected.heights_mm())
        );
    }
}

#[test]
fn a_tile_s_name_gives_its_width_or_it_says_what_it_assumed() {
    let options = HeightmapImport { spacing_mm: 200_000, ..defaults() };
    for (name, width) in [("N60W007.hgt", 54_950.0), ("copy of s01e179 (2).HGT", 111_320.0)] {
        assert_spans(&load(name, big_endian(&samples()), options).unwrap(), [width, 111_000.0]);
    }
    for name in ["alps.hgt", "N95E000.hgt"] {
        let tile = HeightmapFile::open(&file(name, big_endian(&samples())).path, &defaults()).unwrap();
        assert!(tile.assumptions().iter().any(|sentence| sentence.contains("does not give its latitude")));
        assert_eq!(tile.grid().unwrap().spacing_mm, 9_266_250);
    }
}

#[test]
fn a_tile_of_the_far_north_has_half_the_columns() {
    let scratch = file("N55E010.hgt", [1, 244].repeat(1801 * 3601));
    let info = HeightmapFile::open(&scratch.path, &kept()).unwrap().info(&mut |_, _| true).unwrap();
    assert_eq!((info.width, info.height, info.max_metres), (1801, 3601, 500.0));
}

#[test]
fn an_archive_that_is_not_one_sound_tile_is_refused() {
    let tile = big_endian(&samples());
    let refused =
        |name, bytes: Vec<u8>, status, cause| assert_refused(load(name, bytes, defaults()), status, cause);
    refused("a.zip", zip(&[("a.tif", &tile)]), Status::Unsupported, "no .hgt tile in it");
    refused("a.tif.gz", gzip(&tile), Status::Unsupported, "no .hgt tile in it");
    refused("a.zip", zip(&[("a.hgt", &tile), ("b.hgt", &tile)]), Status::Unsupported, "2 .hgt tiles");
    let mut bad_checksum = gzip(&tile);
    *bad_checksum.iter_mut().nth_back(6).unwrap() ^= 1;
    refused("a.hgt.gz", bad_checksum, Status::Corrupt, "damaged");
    // Four gigabytes, in members of one megabyte.
    refused("a.hgt.gz", gzip(&vec![0; 1 << 20]).repeat(4096), Status::TooLarge, "the limit for an archive");
    refused(
        "a.zip",
        zip(&[("a.hgt", &vec![0; 3602 * 3602 * 2])]),
        Status::TooLarge,
        "the limit for an archive",
    );
}

#[test]
fn a_damaged_archive_loads_or_is_refused_by_name() {
    let tile = big_endian(&samples());
    assert_survives_mutation(&[("a.hgt.gz", &gzip(&tile))], 0);
    assert_survives_mutation(&[("a.zip", &zip(&[("N01E001.hgt", &tile)]))], 0);
}

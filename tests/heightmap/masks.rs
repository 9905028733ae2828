//! Brush masks load as terrain tools ship them.

use exr::prelude::Encoding;
use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::{Result, TerrainStatus};

use super::support::*;
use super::writers::*;

const SHAPE: [u8; 4] = [0, 51, 204, 255];

fn mask(bytes: Vec<u8>) -> Result<Vec<u16>> {
    MaskPicture::load(&file("mask", bytes).path, HeightmapChannel::Automatic).map(|picture| picture.samples)
}

fn png_of(pixel: fn(u8) -> Vec<u8>) -> Vec<u8> {
    png8([2, 2], &SHAPE.map(pixel).concat())
}

#[test]
fn the_shape_is_found_in_whichever_channel_has_it() {
    let shape = SHAPE.map(|grey| f32::from(grey) / 255.0);
    let files = [
        ("grey", png_of(|grey| vec![grey])),
        ("opaque grey", png_of(|grey| vec![grey, 255])),
        ("red", png_of(|red| vec![red, 0, 0, 255])),
        ("white with alpha", png_of(|alpha| vec![255, 255, 255, alpha])),
        ("black with alpha", png_of(|alpha| vec![0, alpha])),
        ("EXR", exr([2, 2], &[("Y", &shape)], Encoding::UNCOMPRESSED)),
        ("premultiplied EXR", exr([2, 2], &[("Y", &shape), ("A", &shape)], Encoding::UNCOMPRESSED)),
    ];
    for (kind, bytes) in files {
        assert_eq!(mask(bytes).unwrap(), SHAPE.map(|grey| u16::from(grey) * 257), "{kind}");
    }
}

#[test]
fn grey_fades_with_its_alpha_and_opaque_black_stays_black() {
    assert_eq!(mask(png_of(|grey| vec![grey, 51])).unwrap(), [0, 2621, 10486, 13107]);
    assert_eq!(mask(png_of(|_| vec![0, 255])).unwrap(), [0; 4]);
}

#[test]
fn floats_a_little_past_white_are_clipped_and_far_past_it_are_rescaled() {
    let floats = |samples: [f32; 4]| mask(float_tiff([2, 2], &samples, |_| ())).unwrap();
    assert_eq!(floats([-0.01, 0.2, 1.01, f32::NAN]), [0, 13107, 65535, 0]);
    assert_eq!(floats([0.0, 100.0, 500.0, 400.0]), [0, 13107, 65535, 52428]);
}

#[test]
fn a_mask_too_large_for_a_registry_is_refused() {
    assert_refused(mask(png8([4097, 1], &[0; 4097])), TerrainStatus::TooLarge, "4097 x 1");
}

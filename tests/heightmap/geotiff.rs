//! What a GeoTIFF's tags say is heeded.

use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus;
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::{Gray8, Gray16};
use tiff::tags::Tag;

use super::support::*;
use super::writers::*;

/// The height of sample 100 and the spacing, in millimetres, of a file with pixels of `pixel` map units whose
/// samples are kept.
fn height_and_spacing(pixel: f64, keys: &[[u16; 2]], text: Option<(Tag, &str)>) -> (i32, u32) {
    let bytes = tiff_with::<Gray16>([2, 2], &[100; 4], Default::default(), |tags| {
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let directory: Vec<_> = [1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect();
        tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
        tags.write_tag(Tag::ModelPixelScaleTag, &[pixel, pixel, 0.0][..]).unwrap();
        text.into_iter().for_each(|(tag, text)| tags.write_tag(tag, text).unwrap());
    });
    let imported = load("a.tif", bytes, HeightmapImport { keep_samples: true.into(), ..defaults() }).unwrap();
    (imported.heights_mm()[0], imported.snapshot.grid().spacing_mm)
}

#[test]
fn kept_samples_have_the_units_that_old_saves_were_made_with() {
    assert_eq!(height_and_spacing(30.0, &[[1024, 1]], None), (100_000, 30_000));
    assert_eq!(height_and_spacing(0.001, &[[1024, 2]], None), (100_000, 111_195));
    assert_eq!(height_and_spacing(10.0, &[[3076, 9002]], None), (30_480, 3048));
    assert_eq!(height_and_spacing(10.0, &[[3076, 9002], [4099, 9001]], None), (100_000, 3048));
    let name = (Tag::GeoAsciiParamsTag, "NAD83 / UTM zone 10N + NAVD88 height (ftUS)|");
    assert_eq!(height_and_spacing(10.0, &[[1024, 1]], Some(name)), (30_480, 10_000));
}

#[test]
fn a_band_s_scale_and_offset_apply() {
    let xml = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">-50</Item>
        <Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>"#;
    assert_eq!(height_and_spacing(1.0, &[], Some((Tag::Unknown(42112), xml))), (-40_000, 1000));
}

#[test]
fn nodata_matches_a_float_however_it_was_printed() {
    for (sample, text) in [(-9999.9, "-9999.9"), (f32::MIN, "-3.40282e+38"), (f32::NAN, "nan"), (0.0, " 0 ")]
    {
        let bytes = float_tiff([2, 2], &[5.0, sample, 5.0, 5.0], |tags| {
            tags.write_tag(Tag::GdalNodata, text).unwrap()
        });
        let imported = load("a.tif", bytes, defaults()).unwrap();
        assert_eq!((imported.info.voids, imported.heights_mm()), (1, vec![5000; 4]), "{text}");
    }
}

#[test]
fn tiles_that_a_sparse_file_leaves_out_are_voids() {
    let samples = table(SIZE, |x, y| if x >= 64 && y < 32 { 0 } else { 9 });
    let imported = load("a.tif", sparse_tiled_tiff(SIZE, &samples), as_stored()).unwrap();
    assert_eq!((imported.info.voids, imported.heights_mm()), (6 * 32, vec![9; samples.len()]));
}

#[test]
fn voids_in_a_mask_band_are_never_taken_for_ground() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    encoder.write_image::<Gray16>(2, 2, &[7, 0, 7, 7]).unwrap();
    let mut mask = encoder.new_image::<Gray8>(2, 2).unwrap();
    mask.encoder().write_tag(Tag::NewSubfileType, 4u32).unwrap();
    mask.write_data(&[255, 0, 255, 255]).unwrap();
    assert_refused(load("a.tif", bytes.get_ref(), defaults()), TerrainStatus::Unsupported, "mask band");
    let zero_is_void = HeightmapImport { no_data: HeightmapNoData::Value, ..as_stored() };
    assert_eq!(load("a.tif", bytes.get_ref(), zero_is_void).unwrap().heights_mm(), [7; 4]);
}

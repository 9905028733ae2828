//! A map comes in at its size on the ground, and nothing that was assumed goes unsaid.

use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus;
use tiff::tags::Tag;

use super::maps::*;
use super::support::*;
use super::writers::*;

fn map_of(keys: &[[u16; 2]], centre: [f64; 2], step: f64) -> Scratch {
    file("a.tif", turned_map(SIZE, &[100.0; SIZE[0] * SIZE[1]], keys, centre, [[step, 0.0], [0.0, -step]]))
}

#[test]
fn cells_have_their_size_on_the_ground_at_the_centre() {
    let projected = |code| [[1024, 1], [3072, code]];
    for (keys, centre, step, metres) in [
        (DEGREES, [10.0, 60.0], 1.0 / 3600.0, [15.50, 30.95]),
        (DEGREES, [10.0, -75.0], 1.0 / 3600.0, [8.028, 31.01]),
        (&projected(3857), [1e6, 8_399_738.0], 20.0, [10.03, 10.01]),
        (&projected(3395), [1e6, 8_362_699.0], 20.0, [10.03, 10.03]),
        (&projected(4087), [1e6, 6_679_169.0], 20.0, [10.03, 20.02]),
        (&projected(3413), [0.0, 0.0], 10.0, [10.31, 10.31]),
        (&projected(3034), [4e6, 2.8e6], 10.0, [10.35, 10.35]),
        (&projected(2263), [1e6, 2e5], 10.0, [3.048, 3.048]),
    ] {
        let imported = load_path(&map_of(keys, centre, step).path, defaults()).unwrap();
        assert_cells(&imported, metres);
        assert!(!imported.info.spacing_assumed.get());
    }
}

#[test]
fn square_true_cells_and_plain_pictures_keep_their_samples() {
    let square = load("a.tif", utm_map(SIZE, &floats(&hills()), [10.0, -10.0]), as_stored()).unwrap();
    assert_eq!((square.heights_mm(), square.info.spacing_mm), (times(&hills(), 1), 10_000));
    let options = HeightmapImport { spacing_mm: 250, ..as_stored() };
    let picture = load("a.png", png16(SIZE, &hills()), options).unwrap();
    assert_eq!((picture.heights_mm(), picture.info.spacing_assumed.get()), (times(&hills(), 1), false));
    assert!(load("a.png", png16(SIZE, &hills()), defaults()).unwrap().info.spacing_assumed.get());
    let options = HeightmapImport { keep_samples: true.into(), ..options };
    let kept = load("a.tif", utm_map(SIZE, &floats(&hills()), [-10.0, 30.0]), options).unwrap();
    assert_eq!(kept.heights_mm(), times(&hills(), 1));
}

#[test]
fn heights_take_their_unit_from_a_code() {
    for (keys, height_mm, assumed) in [
        (&[[3072, 32632], [4096, 6360]][..], 30_480, ""),
        (&[[3072, 2263], [4096, 5703]], 100_000, ""),
        (&[[3072, 32632], [4099, 9014]], 182_880, ""),
        (&[[3072, 32632], [4096, 5715]], -100_000, "counts depth"),
        (&[[3072, 2263]], 30_480, "taken as feet"),
        (&[[3072, 32632], [4096, 31000]], 100_000, "(that of EPSG:31000) is not understood"),
        (&[[3072, 31001], [4096, 5703]], 100_000, "(EPSG:31001) is not understood"),
        (&[[3072, 32632], [4096, 5703], [4099, 9002]], 30_480, "disagree"),
    ] {
        let map = map_of(keys, [1e6, 2e5], 10.0);
        assert_eq!(load_path(&map.path, defaults()).unwrap().heights_mm()[0], height_mm, "{keys:?}");
        let said = assumptions(&map);
        assert!(said.contains(assumed) && said.is_empty() == assumed.is_empty(), "{said}");
    }
}

#[test]
fn z_of_the_model_and_a_band_s_unit_scale_the_heights() {
    let height_mm = |keys: &[[u16; 2]], unit: &str| {
        let bytes = float_tiff([2, 2], &[100.0; 4], |tags| {
            write_keys(tags, keys);
            tags.write_tag(Tag::ModelPixelScaleTag, &[10.0, 10.0, 0.5][..]).unwrap();
            tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 5e5, 5e6, 7.0][..]).unwrap();
            let xml =
                format!(r#"<GDALMetadata><Item sample="0" role="unittype">{unit}</Item></GDALMetadata>"#);
            tags.write_tag(Tag::Unknown(42112), &*xml).unwrap();
        });
        load("a.tif", bytes, defaults()).unwrap().heights_mm()[0]
    };
    assert_eq!(height_mm(&[[3072, 32632], [4096, 5703]], ""), 57_000);
    assert_eq!(height_mm(UTM, ""), 100_000);
    assert_eq!(height_mm(UTM, "Foot_US"), 30_480);
}

#[test]
fn a_turn_is_reported_or_refused() {
    let map = |steps| file("a.tif", turned_map(SIZE, &floats(&hills()), UTM, [5e5, 5e6], steps));
    let turned = map([[8.0, 6.0], [6.0, -8.0]]);
    assert!(assumptions(&turned).contains("36.87 degrees north of east"));
    assert_cells(&load_path(&turned.path, as_stored()).unwrap(), [10.0, 10.0]);
    for (steps, cause) in [([[0.0, 10.0], [10.0, 0.0]], "turned"), ([[10.0, 0.0], [3.0, -10.0]], "sheared")] {
        assert_refused(load_path(&map(steps).path, as_stored()), TerrainStatus::Unsupported, cause);
        load_path(&map(steps).path, HeightmapImport { keep_samples: true.into(), ..as_stored() }).unwrap();
    }
    let off_the_planet = map_of(DEGREES, [5e5, 5e6], 10.0);
    assert_refused(load_path(&off_the_planet.path, defaults()), TerrainStatus::Unsupported, "nowhere");
}

#[test]
fn float_pictures_that_overshoot_come_in_alike() {
    let scale = |peak, keep_samples: bool| {
        let options = HeightmapImport { keep_samples: keep_samples.into(), ..defaults() };
        load("a.tif", float_tiff([2, 2], &[0.0, 0.5, 0.5, peak], |_| ()), options).unwrap().info.scale
    };
    assert_eq!([scale(1.04, false), scale(1.06, false)], [HeightmapScale::unreal(100.0, 0.0); 2]);
    assert_eq!([scale(30.0, false), scale(1.06, true)], [HeightmapScale::units(1.0, 0.0); 2]);
}

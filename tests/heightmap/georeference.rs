//! World files and `.prj` files beside a raster.

use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus;

use super::maps::*;
use super::support::*;
use super::writers::*;

const TEN_UNITS: &str = "10\r\n0\r\n0\r\n-10\r\n500005\r\n8399738\r\n";
const SECONDS_AT_60: &str = "0,000277778 0 0 -0,000277778 10 60";
const GEOGRAPHIC: &str =
    r#"GEOGCS["a",DATUM["b",SPHEROID["c",6378137.0,298.257]],UNIT["Degree",0.0174532925199433]]"#;
const ESRI_FEET: &str = r#"PROJCS["a",GEOGCS["b",UNIT["Degree",0.01745]],PROJECTION["Transverse_Mercator"],
    UNIT["Foot_US",0.3048006]],VERTCS["c",PARAMETER["Direction",1.0],UNIT["Centimeter",0.01]]"#;
const ESRI_WEB: &str = r#"PROJCS["a",PROJECTION["Mercator_Auxiliary_Sphere"],UNIT["Meter",1.0]]"#;
const WKT_2: &str = r#"COMPOUNDCRS["a",PROJCRS["b ""c""",CONVERSION["d",METHOD["Transverse Mercator"]],CS[Cartesian,2],
    AXIS["(E)",east,LENGTHUNIT["foot",0.3048]]],VERTCRS["e",AXIS["depth (D)",down,LENGTHUNIT["metre",1]]]]"#;
const ARC_INFO: &str = "Projection    GEOGRAPHIC\nDatum NAD83\nZunits FEET\nUnits DD\nParameters\n";

fn with_beside(name: &str, bytes: &[u8], beside: &[(&str, &str)]) -> Scratch {
    let map = file(name, bytes);
    for (extension, text) in beside {
        std::fs::write(map.path.with_extension(extension), text).unwrap();
    }
    map
}

fn level_tiff() -> Vec<u8> {
    float_tiff(SIZE, &[100.0; SIZE[0] * SIZE[1]], |_| ())
}

#[test]
fn a_world_file_is_found_under_each_of_its_names() {
    for extension in ["pgw", "PGW", "pngw", "wld"] {
        let map = with_beside("a.png", &png16(SIZE, &hills()), &[(extension, TEN_UNITS)]);
        assert_cells(&load_path(&map.path, defaults()).unwrap(), [10.0, 10.0]);
        assert!(assumptions(&map).contains("taken to be in metres"));
        let kept = load_path(&map.path, HeightmapImport { keep_samples: true.into(), ..defaults() });
        assert_eq!(kept.unwrap().info.spacing_mm, 1000);
    }
}

#[test]
fn a_prj_gives_the_units_in_any_dialect() {
    for (world, prj, metres, height_mm, is_assumed) in [
        (SECONDS_AT_60, GEOGRAPHIC, [15.5, 30.95], 100_000, false),
        (SECONDS_AT_60, ARC_INFO, [15.5, 30.95], 30_480, false),
        (SECONDS_AT_60, "nonsense", [15.5, 30.95], 100_000, true),
        (TEN_UNITS, ESRI_FEET, [3.048; 2], 1000, false),
        (TEN_UNITS, ESRI_WEB, [5.01; 2], 100_000, false),
        (TEN_UNITS, WKT_2, [3.048; 2], -100_000, false),
        (TEN_UNITS, &"A[".repeat(30_000), [10.0; 2], 100_000, true),
    ] {
        let map = with_beside("a.tif", &level_tiff(), &[("tfw", world), ("prj", prj)]);
        let imported = load_path(&map.path, defaults()).unwrap();
        assert_cells(&imported, metres);
        assert_eq!((imported.heights_mm()[0], imported.info.spacing_assumed.get()), (height_mm, is_assumed));
    }
}

#[test]
fn a_broken_world_file_is_refused_by_name() {
    let map = with_beside("a.tif", &level_tiff(), &[("tfw", "10 0 0 -10")]);
    assert_refused(load_path(&map.path, defaults()), TerrainStatus::Corrupt, "a.tfw is not six numbers");
}

#[test]
fn mutated_files_give_a_world_or_a_cause() {
    const PIECES: [&str; 14] =
        ["[", "]", "(", "\"", ",", " ", "\n", "-", "0", "9", "e308", "e-320", "nan", "\u{e9}"];
    let mut random = fastrand::Rng::with_seed(1);
    let map = file("a.tif", float_tiff([3, 3], &[5.0; 9], |_| ()));
    let mut outcomes = [0; 2];
    for _ in 0..4000 {
        let worlds = &[TEN_UNITS, SECONDS_AT_60][..];
        for (extension, seeds) in
            [("tfw", worlds), ("prj", &[GEOGRAPHIC, ESRI_FEET, ESRI_WEB, WKT_2, ARC_INFO])]
        {
            let mut text = random.choice(seeds).unwrap().as_bytes().to_vec();
            for _ in 0..random.usize(..3) {
                let start = random.usize(..=text.len());
                let end = text.len().min(start + random.usize(..4));
                text.splice(start..end, random.choice(PIECES).unwrap().bytes());
            }
            std::fs::write(map.path.with_extension(extension), text).unwrap();
        }
        let outcome =
            import(&map.path, &HeightmapImport { max_samples: 10_000, ..defaults() }, &mut |_, _| true);
        outcomes[usize::from(outcome.is_ok())] += 1;
        assert!(outcome.err().is_none_or(|failure| failure.message.contains("a.tif")));
    }
    assert!(outcomes.iter().all(|&count| count > 400), "{outcomes:?}");
}

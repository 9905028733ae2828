//! Exports come back as the same ground.

use orrery_terrain_core::grid::{HOLE_CLASS, TerrainGrid};
use orrery_terrain_core::ground::{Base, BaseLayers};
use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::query::{GroundRect, Snapshot};
use orrery_terrain_core::stream::{Pack, PackWriter};
use orrery_terrain_core::support::error::{Result, TerrainStatus};
use orrery_terrain_core::world::World;

use super::support::*;

fn export_to(
    scratch: &Scratch,
    heights_mm: &[i32],
    scale: HeightmapScale,
    go_on: bool,
) -> Result<HeightmapExported> {
    let grid = TerrainGrid { spacing_mm: 2500, ..TerrainGrid::with_cells(69, 44) };
    let options = HeightmapExport { scale, ..Default::default() };
    export(&snapshot_of(Base::from_heights(grid, heights_mm)?), &scratch.path, &options, &mut |_, _| go_on)
}

fn ground(low_mm: i32, relief_mm: i32) -> Vec<i32> {
    let last = (SIZE[0] * SIZE[1] - 1) as i64;
    (0..=last).map(|post| low_mm + (post * 1013 % (last + 1) * i64::from(relief_mm) / last) as i32).collect()
}

#[test]
fn a_map_that_is_not_square_comes_back_within_half_a_step() {
    for (low_mm, relief_mm) in
        [(4_000_000, 0), (-77, 65_535), (5, 65_536), (-123_456, 196_604), (-50_000_000, 100_000_000)]
    {
        for name in ["a.png", "a.R16"] {
            let (scratch, heights_mm) = (file(name, []), ground(low_mm, relief_mm));
            let written = export_to(&scratch, &heights_mm, HeightmapScale::default(), true).unwrap();
            assert_eq!((written.width, written.height, written.unreal_xy_scale), (70, 45, 250.0));
            assert!(written.step_metres * 1000.0 <= f64::from(relief_mm) / 65535.0 + 1.0);
            for scale in
                [written.scale, HeightmapScale::unreal(written.unreal_z_scale, written.unreal_location_z)]
            {
                let back = load_path(&scratch.path, sized(SIZE, scaled(scale))).unwrap().heights_mm();
                let worst =
                    back.iter().zip(&heights_mm).map(|(back, height)| back.abs_diff(*height)).max().unwrap();
                assert!(
                    f64::from(worst) <= written.step_metres * 500.0,
                    "{name} is {worst} mm off: {written:?}"
                );
            }
        }
    }
}

#[test]
fn png_and_tiff_carry_their_own_scale_and_spacing() {
    // The second map lies within 0 to 1 m, and the third touches SRTM's mark for a void.
    for (name, heights_mm) in [
        ("a.png", ground(1_234_567, 60_000)),
        ("a.tif", ground(0, 900)),
        ("a.tif", vec![-32_768_000; 3150]),
        ("a.tiff", ground(-8_000_000, 16_000_000)),
    ] {
        let scratch = file(name, []);
        export_to(&scratch, &heights_mm, HeightmapScale::default(), true).unwrap();
        let back = load_path(&scratch.path, defaults()).unwrap();
        assert_eq!((back.heights_mm(), back.info.spacing_mm), (heights_mm, 2500), "{name}");
    }
}

#[test]
fn a_given_scale_writes_the_samples_that_unreal_expects() {
    let (scratch, mut heights_mm) = (file("a.r16", []), vec![0; 3150]);
    heights_mm[..3].copy_from_slice(&[-256_000, 1000, 255_992]);
    let written = export_to(&scratch, &heights_mm, HeightmapScale::unreal(100.0, 0.0), true).unwrap();
    assert_eq!((written.unreal_z_scale, written.unreal_location_z), (100.0, 0.0));
    assert_eq!(
        std::fs::read(&scratch.path).unwrap()[..8],
        super::writers::little_endian(&[0, 32896, 65535, 32768])
    );
}

#[test]
fn an_export_that_fails_leaves_the_old_file() {
    let refused = |name, scale, go_on, status, cause| {
        let scratch = file(name, "old");
        assert_refused(export_to(&scratch, &ground(0, 300_000), scale, go_on), status, cause);
        assert_eq!(std::fs::read(&scratch.path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(scratch.path.parent().unwrap()).unwrap().count(), 1);
    };
    let (fitted, unreal) = (HeightmapScale::default(), HeightmapScale::unreal(100.0, 0.0));
    refused("a.png", unreal, true, TerrainStatus::OutOfRange, "the ground spans 0 to 300 m");
    refused("a.tif", unreal, true, TerrainStatus::InvalidArgument, "takes no scale");
    refused("a.jpg", fitted, true, TerrainStatus::Unsupported, "name it .png");
    for name in ["a.png", "a.r16", "a.tif"] {
        refused(name, fitted, false, TerrainStatus::Cancelled, "cancelled");
    }
}

#[test]
fn a_streamed_world_is_drawn_as_one_in_memory() {
    let grid = TerrainGrid::with_cells(40, 600);
    let heights_mm: Vec<_> = (0..41 * 601).map(|post| post * 1013 % 9001).collect();
    let holes: Vec<_> = (0..40 * 600).map(|cell| if cell % 7 == 0 { HOLE_CLASS } else { 0 }).collect();
    let mut layers = BaseLayers::new(grid).unwrap();
    layers.set_classes(&holes).unwrap();
    let base = Base::from_heights(grid, &heights_mm).unwrap().with_layers(layers).unwrap();
    let pack = file("a.pack", []);
    PackWriter::bake(&base, &pack.path, |_, _| true).unwrap();
    let streamed = World::streamed(Pack::open(&pack.path).unwrap(), &Default::default()).unwrap();
    let [drawn, expected] = [streamed.query(), snapshot_of(base)].map(|snapshot| {
        let picture = file("a.png", []);
        render_relief(&snapshot, &picture.path, &mut |_, _| true).unwrap();
        std::fs::read(&picture.path).unwrap()
    });
    assert!(drawn == expected);
}

/// Ground of 512 x 128 posts, which has the length of a square as a raw file.
fn oblong() -> (Vec<i32>, std::sync::Arc<Snapshot>) {
    let heights_mm = table([512, 128], |x, y| (700_000 + x * 31 + y * y + x * y % 7) as i32);
    let grid = TerrainGrid { spacing_mm: 333, ..TerrainGrid::with_cells(511, 127) };
    let snapshot = snapshot_of(Base::from_heights(grid, &heights_mm).unwrap());
    (heights_mm, snapshot)
}

#[test]
fn each_format_comes_back_under_default_options_whole_cut_and_flipped() {
    let (heights_mm, snapshot) = oblong();
    let posts = GroundRect { x: 250, y: 100, width: 262, height: 28 };
    let flipped = table([262, 28], |x, y| heights_mm[(127 - y) * 512 + 250 + x]);
    let part = HeightmapExport { posts, flip_rows: true.into(), ..Default::default() };
    for name in ["a.png", "a.r16", "a.RAW", "a.tif"] {
        let scratch = file(name, []);
        for (options, expected, width) in [(Default::default(), &heights_mm, 512), (part, &flipped, 262)] {
            export(&snapshot, &scratch.path, &options, &mut |_, _| true).unwrap();
            for options in [defaults(), super::grids::kept()] {
                let back = load_path(&scratch.path, options).unwrap();
                assert_eq!((back.info.width, back.info.spacing_mm), (width, 333), "{name}");
                assert!(back.heights_mm() == *expected, "{name}");
            }
        }
    }
}

#[test]
fn a_rectangle_must_have_a_cell_and_lie_on_the_map() {
    let ((_, snapshot), scratch) = (oblong(), file("a.png", []));
    for ([x, y], [width, height], status, cause) in [
        ([3, 3], [0, 0], TerrainStatus::InvalidArgument, "make no cell"),
        ([0, 0], [9, 1], TerrainStatus::InvalidArgument, "make no cell"),
        ([-1, 0], [9, 9], TerrainStatus::OutOfRange, "outside the map's 512 x 128"),
        ([0, 120], [9, 9], TerrainStatus::OutOfRange, "outside"),
        ([i32::MAX, 0], [u32::MAX, 9], TerrainStatus::OutOfRange, "outside"),
    ] {
        let options = HeightmapExport { posts: GroundRect { x, y, width, height }, ..Default::default() };
        assert_refused(export(&snapshot, &scratch.path, &options, &mut |_, _| true), status, cause);
    }
}

#[test]
fn an_export_destroys_no_other_json() {
    let ((heights_mm, snapshot), json) = (oblong(), file("a.json", r#"{"width": 7, "spawn": 1}"#));
    let named = |name| json.path.with_file_name(name);
    let write = |name, posts| {
        export(&snapshot, &named(name), &HeightmapExport { posts, ..Default::default() }, &mut |_, _| true)
    };
    let read = |name| load_path(&named(name), defaults()).unwrap().heights_mm();
    let (all, corner) = (GroundRect::default(), GroundRect { x: 0, y: 0, width: 3, height: 2 });

    write("a.r16", all).unwrap();
    assert_eq!(std::fs::read_to_string(&json.path).unwrap(), r#"{"width": 7, "spawn": 1}"#);
    assert!(read("a.r16") == heights_mm);
    std::fs::write(named("a.raw.json"), "notes").unwrap();
    assert_refused(write("a.raw", all), TerrainStatus::Io, "hold something else");
    assert!(!named("a.raw").exists());

    // A sidecar keeps its other keys, and is not taken over by a second file of the same stem.
    std::fs::write(named("b.json"), r#"{"width": 1, "height": 1, "bbp": 8, "spawn": 1}"#).unwrap();
    write("b.r16", all).unwrap();
    write("b.raw", corner).unwrap();
    assert!(std::fs::read_to_string(named("b.json")).unwrap().contains("spawn"));
    assert!(read("b.r16") == heights_mm && read("b.raw").len() == 6);
}

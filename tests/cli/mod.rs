//! The `orrery-terrain` tool, run as a pipeline would run it.
#![cfg(feature = "cli")]

use std::process::{Command, Output};

use orrery_terrain_core::command::SculptCommand;
use orrery_terrain_core::ground::Base;
use orrery_terrain_core::io::heightmap::{self, HeightmapImport, HeightmapVoids};
use orrery_terrain_core::stream::Pack;
use orrery_terrain_core::world::World;
use serde_json::{Value, json};

struct Folder(tempfile::TempDir);

impl Folder {
    fn holding(name: &str, bytes: impl IntoIterator<Item = [u8; 2]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes.into_iter().flatten().collect::<Vec<_>>()).unwrap();
        Self(folder)
    }

    fn run(&self, line: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_orrery-terrain"))
            .current_dir(&self.0)
            .args(line.split(' '))
            .output()
            .unwrap()
    }

    fn succeed(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn fields(&self, line: &str, names: &str) -> Value {
        let report: Value = serde_json::from_str(&self.succeed(line)).unwrap();
        names.split(' ').map(|name| report[name].clone()).collect()
    }

    fn import(&self, name: &str, voids: HeightmapVoids) -> Base {
        let options = HeightmapImport { voids, ..HeightmapImport::default() };
        heightmap::import(&self.0.path().join(name), &options, &mut |_, _| true).unwrap().0
    }

    fn pixels<const SIDE: usize>(&self, name: &str) -> [[[u8; 4]; SIDE]; SIDE] {
        let mut reader = png::Decoder::new(std::io::Cursor::new(self.read(name))).read_info().unwrap();
        let mut pixels = [[[0; 4]; SIDE]; SIDE];
        reader.next_frame(pixels.as_flattened_mut().as_flattened_mut()).unwrap();
        assert_eq!(reader.info().size(), (SIDE as u32, SIDE as u32));
        pixels
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }
}

fn srtm_with_a_void() -> Folder {
    Folder::holding("Höhe.HGT", [349, i16::MIN, -5, 3100].map(i16::to_be_bytes))
}

#[test]
fn info_gives_the_file_s_own_values_without_its_voids() {
    let folder = srtm_with_a_void();
    let fields =
        |options| folder.fields(&format!("info --json Höhe.HGT{options}"), "width height min max voids");
    assert_eq!(fields(""), json!([2, 2, -5, 3100, 1]));
    assert_eq!(fields(" --scale units:0.3048"), json!([2, 2, -5, 3100, 1]));
    assert_eq!(fields(" --no-voids"), json!([2, 2, -32768, 3100, 0]));
    assert_eq!(fields(" --nodata -5 --width 4 --height 1"), json!([4, 1, -32768, 3100, 1]));
    assert!(folder.succeed("info Höhe.HGT").contains("heights  -5 to 3100 m"));
}

#[test]
fn a_file_of_voids_has_no_range() {
    let folder = Folder::holding("sea.hgt", [i16::MIN.to_be_bytes(); 4]);
    assert_eq!(folder.fields("info --json sea.hgt", "min max voids"), json!([null, null, 4]));
}

#[test]
fn a_refusal_exits_non_zero_with_its_cause_and_no_output() {
    let folder = Folder::holding("odd.raw", [[0; 2]; 6]);
    let refusals = [
        ("info --json odd.raw", "odd.raw: its size is unclear"),
        ("info --json missing.png", "cannot read missing.png"),
        ("info odd.raw --scale range:1,5:9", "\"1,5\" is not a number"),
        ("info odd.raw --spacing 0", "a spacing runs from 0.001"),
        ("convert odd.raw out.jpg", "name it .png"),
        ("convert odd.raw ./odd.raw --width 3 --height 2", "is the file being read"),
        ("bake odd.raw out.pack", "its size is unclear"),
        ("bake odd.raw ./odd.raw --width 3 --height 2", "is the file being read"),
        ("bake odd.raw no/out.pack --width 3 --height 2", "cannot write no/out.pack"),
        ("render odd.raw out.png --width 3 --height 2 --save odd.raw", "not a terrain save"),
        ("render odd.raw out.png", "its size is unclear"),
    ];
    for (line, cause) in refusals {
        let output = folder.run(line);
        assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn converting_between_pictures_changes_no_sample() {
    let folder = Folder::holding("all.r16", (0..=u16::MAX).map(u16::to_le_bytes));
    for scale in ["", " --scale unreal:13", " --scale range:-10:3000"] {
        folder.succeed(&format!("convert all.r16 all.png{scale}"));
        folder.succeed("convert all.png back.r16");
        assert!(folder.read("back.r16") == folder.read("all.r16"), "{scale}");
    }
}

#[test]
fn convert_prints_the_scale_that_brings_the_ground_back() {
    let folder = srtm_with_a_void();
    let typed = folder.fields(
        "convert Höhe.HGT out.r16 --json --spacing 30",
        "unreal_z_scale unreal_location_z unreal_xy_scale",
    );
    let text = format!("X and Y scale 3000, Z scale {}, Z location {}", typed[0], typed[1]);
    assert!(folder.succeed("convert Höhe.HGT out.r16 --spacing 30").contains(&text), "{text}");
    let back = folder.fields(
        &format!("info --json out.r16 --scale unreal:{}:{}", typed[0], typed[1]),
        "min_metres max_metres",
    );
    assert_eq!(back[0], -5.0);
    assert!((back[1].as_f64().unwrap() - 3100.0).abs() <= 0.024, "{back}");

    folder.succeed("convert Höhe.HGT out.tif");
    assert_eq!(folder.fields("info --json out.tif", "min max voids"), json!([-5, 3100, 0]));
}

#[test]
fn render_lights_the_slope_that_faces_left_and_leaves_holes_clear() {
    let ridge = |post: i16| if post == 7 * 9 + 7 { i16::MIN } else { 4 - (post % 9 - 4).abs() };
    let folder = Folder::holding("ridge.hgt", (0..81).map(ridge).map(i16::to_be_bytes));
    folder.succeed("render ridge.hgt out.png --spacing 2 --holes");
    let pixels = folder.pixels::<9>("out.png");
    assert!(pixels[2][2][1] > pixels[2][6][1] + 30, "{:?}", pixels[2]);
    assert_eq!((pixels[2][2][3], pixels[7][7][3]), (255, 0));
}

#[test]
fn a_baked_heightmap_is_the_same_base_as_an_imported_one() {
    // One map ends on a page's border and one inside a page. Voids lie on those borders and on the rim.
    for side in [513, 600] {
        let sample = |post: i32| match (post % side, post / side) {
            (250..=256, 255..=260) | (512, 256) | (0, 512) => i16::MIN,
            (x, y) => (x * 3 + y * y % 97) as i16,
        };
        let folder = Folder::holding("map.hgt", (0..side * side).map(sample).map(i16::to_be_bytes));
        for (flag, voids) in [("", HeightmapVoids::Fill), (" --holes", HeightmapVoids::Holes)] {
            folder.succeed(&format!("bake map.hgt map.pack{flag}"));
            let pack = Pack::open(&folder.0.path().join("map.pack")).unwrap();
            assert_eq!(pack.base().identity(), folder.import("map.hgt", voids).identity(), "{side}{flag}");
        }
    }
}

#[test]
fn render_draws_a_save_on_top_and_refuses_one_from_other_ground() {
    let folder = Folder::holding("flat.hgt", [100i16.to_be_bytes(); 33 * 33]);
    let world = World::new(folder.import("flat.hgt", HeightmapVoids::Fill), &Default::default()).unwrap();
    let cell_mm = world.query().grid().spacing_mm;
    let mound = SculptCommand {
        stroke: 1,
        centre_x_mm: 16 * cell_mm as i32,
        centre_y_mm: 16 * cell_mm as i32,
        radius_mm: 6 * cell_mm,
        strength_mm: 5_000,
        ..SculptCommand::default()
    };
    world.apply(&mound, None).unwrap();
    world.query().save_to(&folder.0.path().join("mound.save")).unwrap();

    folder.succeed("render flat.hgt plain.png");
    folder.succeed("render flat.hgt saved.png --save mound.save");
    let [plain, saved] = ["plain.png", "saved.png"].map(|name| folder.pixels::<33>(name));
    assert_eq!(plain[2][2], saved[2][2]);
    assert_ne!(plain[16][16], saved[16][16]);

    let refused = folder.run("render flat.hgt other.png --save mound.save --scale units:2");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("made on other ground"), "{refused:?}");
    assert!(!refused.status.success() && !folder.0.path().join("other.png").exists());
}

#[test]
fn a_map_in_degrees_gets_its_true_size_unless_its_samples_are_kept() {
    let folder = Folder::holding("N60E010.hgt", (0..65 * 65i16).map(i16::to_be_bytes));
    let report = |options: &str| {
        folder.fields(&format!("info --json N60E010.hgt{options}"), "width cells_x cells_y resampled")
    };
    // At 60.5 degrees, a degree is 54.95 km across and 111.42 km down.
    assert_eq!(report(""), json!([65, 64, 130, true]));
    assert_eq!(report(" --spacing 100"), json!([65, 550, 1114, true]));
    assert_eq!(report(" --keep-samples"), json!([65, 64, 64, false]));
    assert_eq!(report(" --keep-samples --rect 1,2,11,21"), json!([65, 10, 20, false]));
}

#[test]
fn every_command_says_what_it_assumed() {
    let folder = Folder::holding("a.r16", (0..33 * 33u16).map(u16::to_le_bytes));
    for line in
        ["info a.r16", "info --json a.r16", "render a.r16 a.png", "convert a.r16 a.tif", "bake a.r16 a.pack"]
    {
        let Output { stdout, stderr, .. } = folder.run(line);
        let said = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert!(said.contains("taken as 1 m") && said.contains("has no scale"), "{line}: {said}");
    }
    assert_eq!(folder.fields("info --json a.r16 --spacing 2 --scale units:1", "assumed"), json!([[]]));
}

#[test]
fn convert_flips_rows_and_writes_a_rectangle() {
    let folder = Folder::holding("a.r16", (0..16u16).map(u16::to_le_bytes));
    folder.succeed("convert a.r16 b.r16 --flip-rows --output-rect 1,0,2,2");
    assert_eq!(folder.read("b.r16"), [13u16, 14, 9, 10].map(u16::to_le_bytes).concat());
}

#[test]
fn convert_writes_a_mesh_in_metres_with_y_up_and_rows_along_z() {
    // 300 posts a side, which rise a metre a post to the east.
    let folder =
        Folder::holding("ramp.r16", (0..300 * 300).map(|post| u16::to_le_bytes((post % 300) as u16 * 128)));
    folder.succeed("convert ramp.r16 ramp.glb --scale unreal:100 --error 0.01");
    let file = folder.read("ramp.glb");
    let word = |at: usize| u32::from_le_bytes(*file[at..].first_chunk().unwrap()) as usize;
    assert_eq!((&file[..4], word(8)), (&b"glTF"[..], file.len()));
    let document: Value = serde_json::from_slice(&file[20..][..word(12)]).unwrap();
    assert_eq!(document["meshes"].as_array().unwrap().len(), 4);
    let first = &document["accessors"][0];
    assert_eq!([&first["min"], &first["max"]], [&json!([0.0, -256.0, 0.0]), &json!([256.0, 0.0, 256.0])]);
    assert!(first["count"].as_u64().unwrap() < 1100, "a plane needs only its border");
    assert!(!folder.run("convert ramp.r16 other.png --error 1").status.success());
}

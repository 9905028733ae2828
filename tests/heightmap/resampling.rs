//! Resampling, cropping and flipping keep the ground, and everything that lies on it.

use orrery_terrain_core::grid::HOLE_CLASS;
use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::query::GroundRect;
use orrery_terrain_core::stream::Pack;
use orrery_terrain_core::support::error::TerrainStatus;

use super::maps::*;
use super::support::*;
use super::writers::*;

const RECT: GroundRect = GroundRect { x: 7, y: 3, width: 41, height: 31 };

fn posts(imported: &Imported) -> [usize; 2] {
    [imported.info.cells_x, imported.info.cells_y].map(|cells| cells as usize + 1)
}

fn mirrored<T: Copy>(size: [usize; 2], values: &[T], [columns, rows]: [bool; 2]) -> Vec<T> {
    let from = |at, axis: usize, is_mirrored| if is_mirrored { size[axis] - 1 - at } else { at };
    table(size, |x, y| values[from(y, 1, rows) * size[0] + from(x, 0, columns)])
}

fn pitted_hills() -> Vec<f32> {
    let is_void = |x, y| (20..26).contains(&x) && (10..14 + x % 3).contains(&y);
    table(SIZE, |x, y| if is_void(x, y) { f32::NAN } else { (x * 15 + y * y + x * y % 13) as f32 })
}

#[test]
fn a_finer_spacing_follows_a_curve_without_facets() {
    let bowl = |x: f64, y: f64| x * x + 2.0 * y * y;
    let map = utm_map([9, 9], &table([9, 9], |x, y| bowl(x as f64, y as f64) as f32), [30.0, -30.0]);
    let imported = load("a.tif", map, spaced(1000)).unwrap();
    assert_eq!(posts(&imported), [241, 241]);
    let heights_mm = imported.heights_mm();
    for (x, y) in (30..=210).flat_map(|x| (30..=210).map(move |y| (x, y))) {
        let expected_mm = bowl(x as f64 / 30.0, y as f64 / 30.0) * 1000.0;
        assert!((f64::from(heights_mm[y * 241 + x]) - expected_mm).abs() <= 0.51, "({x}, {y})");
    }
}

#[test]
fn a_slope_stays_straight_to_the_rim_at_any_spacing() {
    for size in [[2, 2], [3, 5], SIZE] {
        let map = utm_map(size, &table(size, |x, y| (x + 2 * y) as f32), [10.0, -17.0]);
        for spacing_mm in [0, 3000, 23_000, 100_000, 5_000_000] {
            let imported = load("a.tif", &map, spaced(spacing_mm)).unwrap();
            let posts = posts(&imported);
            let along = |post, axis: usize| (post * (size[axis] - 1)) as f64 / (posts[axis] - 1) as f64;
            let expected = table(posts, |x, y| (along(x, 0) + 2.0 * along(y, 1)) * 1000.0);
            for (found, expected) in imported.heights_mm().into_iter().zip(expected) {
                assert!(
                    (f64::from(found) - expected).abs() < 60.0,
                    "{size:?} at {spacing_mm}: {found}, {expected}"
                );
            }
        }
    }
}

#[test]
fn a_wider_spacing_filters_out_what_it_cannot_show() {
    let ripples = table([101, 101], |x, y| 50.0 + 10.0 * ((x + y) % 2) as f32);
    let imported = load("a.tif", utm_map([101, 101], &ripples, [1.0, -1.0]), spaced(4000)).unwrap();
    let heights_mm = imported.heights_mm();
    let inner = table([22, 22], |x, y| heights_mm[(y + 2) * 26 + x + 2]);
    assert!(inner.iter().all(|height| (height - 55_000).abs() < 50), "{inner:?}");
}

#[test]
fn a_file_gives_the_same_base_whichever_way_it_is_stored() {
    let holes = HeightmapImport { voids: HeightmapVoids::Holes, ..defaults() };
    for (spacing_mm, source_rect) in [(0, GroundRect::default()), (7000, RECT), (45_000, RECT)] {
        let options = HeightmapImport { spacing_mm, source_rect, ..holes };
        let upright = utm_map(SIZE, &pitted_hills(), [10.0, -15.0]);
        let expected = load("a.tif", &upright, options).unwrap();
        for (steps, mirror) in
            [([10.0, 15.0], [false, true]), ([-10.0, -15.0], [true, false]), ([-10.0, 15.0], [true; 2])]
        {
            let twin = load("a.tif", utm_map(SIZE, &mirrored(SIZE, &pitted_hills(), mirror), steps), options)
                .unwrap();
            assert!(
                twin.heights_mm() == expected.heights_mm() && twin.classes() == expected.classes(),
                "{steps:?}"
            );
        }
        let flipped = load("a.tif", &upright, HeightmapImport { flip_rows: true.into(), ..options }).unwrap();
        assert!(flipped.heights_mm() == mirrored(posts(&flipped), &expected.heights_mm(), [false, true]));
    }
}

#[test]
fn a_rectangle_takes_just_its_samples() {
    let map = png16(SIZE, &hills());
    let imported = load("a.png", &map, HeightmapImport { source_rect: RECT, ..as_stored() }).unwrap();
    assert_eq!(imported.heights_mm(), table([41, 31], |x, y| i32::from(hills()[(y + 3) * SIZE[0] + x + 7])));
    assert_eq!([imported.info.width, imported.info.height], [70, 45]);
    for source_rect in
        [GroundRect { x: 30, ..RECT }, GroundRect { y: -1, ..RECT }, GroundRect { width: 1, ..RECT }]
    {
        let outcome = load("a.png", &map, HeightmapImport { source_rect, ..defaults() });
        assert_refused(outcome, TerrainStatus::InvalidArgument, "rectangle");
    }
}

#[test]
fn a_void_stays_a_hole_and_leaves_no_mark_on_the_ground() {
    let level = table([41, 41], |x, y| if (x, y) == (13, 22) { f32::NAN } else { 500.0 });
    let map = utm_map([41, 41], &level, [10.0, -10.0]);
    for (spacing_mm, holes) in [(10_000, 2 * 2), (2000, 10 * 10), (100_000, 2 * 2)] {
        let imported =
            load("a.tif", &map, HeightmapImport { voids: HeightmapVoids::Holes, ..spaced(spacing_mm) })
                .unwrap();
        let (classes, cell) = (imported.classes(), |mm: usize| mm / spacing_mm as usize);
        assert_eq!(classes.iter().filter(|&&class| class == HOLE_CLASS).count(), holes);
        assert_eq!(classes[cell(220_000) * cell(400_000) + cell(130_000)], HOLE_CLASS);
        assert!(imported.heights_mm().iter().all(|&height| height == 500_000));
    }
}

#[test]
fn too_many_posts_are_refused() {
    let map = utm_map(SIZE, &pitted_hills(), [30.0, -30.0]);
    assert_refused(load("a.tif", &map, spaced(1)), TerrainStatus::TooLarge, "wider spacing");
    let options = HeightmapImport { max_samples: 10_000, ..spaced(10_000) };
    assert_refused(load("a.tif", &map, options), TerrainStatus::TooLarge, "208 x 133 posts");
}

#[test]
fn pictures_and_arrays_stay_on_their_ground() {
    // Height, paint and class all follow from one slope, so each can be told from the height.
    let slope = table(SIZE, |x, y| (x + 4 * y) as u8);
    let bands = table([SIZE[0] - 1, SIZE[1] - 1], |x, y| u8::from(x >= 20) + 2 * u8::from(y >= 10));
    let metres: Vec<f32> = slope.iter().map(|&value| value.into()).collect();
    for (south_up, flip_rows) in [(false, false), (false, true), (true, false), (true, true)] {
        let stored = |size, values: &[u8]| mirrored(size, values, [false, south_up]);
        let steps = [10.0, if south_up { 20.0 } else { -20.0 }];
        let map = file("a.tif", utm_map(SIZE, &mirrored(SIZE, &metres, [false, south_up]), steps));
        let paint = file("paint.png", png8(SIZE, &stored(SIZE, &slope)));
        let files = [(&*paint.path, HeightmapLayer { paint_layer: 1, ..Default::default() })];
        let options = HeightmapImport { source_rect: RECT, flip_rows: flip_rows.into(), ..spaced(5000) };
        let imported = import_with_layers(
            &map.path,
            &options,
            &files,
            |layers, fit| layers.set_classes(&fit.apply(&stored(fit.file_cells(), &bands), false)?),
            &mut |_, _| true,
        );
        let imported = Imported::new(imported.unwrap());
        for (weight, height_mm) in imported.paint(1).into_iter().zip(imported.heights_mm()) {
            assert!((i32::from(weight) * 1000 - height_mm).abs() <= 500);
        }
        let expected = table([80, 120], |x, y| u8::from(x >= 26) + 2 * u8::from(y >= 28));
        assert!(imported.classes() == mirrored([80, 120], &expected, [false, flip_rows]));
    }
}

#[test]
fn bake_gives_the_base_of_an_import_either_way_up() {
    let map = file("a.tif", utm_map(SIZE, &pitted_hills(), [10.0, -30.0]));
    for flip_rows in [false, true] {
        let options =
            HeightmapImport { flip_rows: flip_rows.into(), voids: HeightmapVoids::Holes, ..spaced(2000) };
        let pack = map.path.with_extension("pack");
        assert_eq!(bake(&map.path, &options, &pack, &mut |_, _| true).unwrap().cells_y, 660);
        let (imported, _) = import(&map.path, &options, &mut |_, _| true).unwrap();
        assert_eq!(Pack::open(&pack).unwrap().base().identity(), imported.identity());
    }
}

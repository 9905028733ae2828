//! Voids are counted, and filled or made holes.

use orrery_terrain_core::grid::HOLE_CLASS;
use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus;
use proptest::prelude::*;

use super::support::*;
use super::writers::*;

fn load_srtm(
    size: [usize; 2],
    metres: &[Option<i16>],
    options: HeightmapImport,
) -> orrery_terrain_core::support::error::Result<Imported> {
    let samples: Vec<_> = metres.iter().map(|metres| metres.unwrap_or(i16::MIN) as u16).collect();
    load("a.hgt", big_endian(&samples), sized(size, options))
}

/// Checks that known posts are untouched, and that each void, flooded along rows and columns, stays within its rim.
pub fn assert_filled_within_rims(width: usize, known_mm: &[Option<i32>], heights_mm: &[i32]) {
    let mut seen = vec![false; known_mm.len()];
    for start in 0..known_mm.len() {
        assert!(known_mm[start].is_none_or(|known| known == heights_mm[start]), "post {start} moved");
        if known_mm[start].is_some() || std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let (mut waiting, mut inside, mut rim) = (vec![start], Vec::new(), Vec::new());
        while let Some(post) = waiting.pop() {
            inside.push(heights_mm[post]);
            let beside = [(post % width > 0).then(|| post - 1), ((post + 1) % width > 0).then_some(post + 1)];
            for next in beside.into_iter().chain([post.checked_sub(width), Some(post + width)]).flatten() {
                match known_mm.get(next) {
                    Some(Some(height)) => rim.push(*height),
                    Some(None) if !std::mem::replace(&mut seen[next], true) => waiting.push(next),
                    _ => {}
                }
            }
        }
        let range = *rim.iter().min().unwrap()..=*rim.iter().max().unwrap();
        assert!(
            inside.iter().all(|height| range.contains(height)),
            "the void at post {start} leaves {range:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_void_is_filled_within_the_range_of_its_own_rim(
        (width, metres) in (2..14usize, 2..14usize, 0.02..0.98).prop_flat_map(|(width, height, known)| {
            (Just(width), prop::collection::vec(prop::option::weighted(known, -400..9000i16), width * height))
        })
    ) {
        prop_assume!(metres.iter().any(Option::is_some));
        let imported = load_srtm([width, metres.len() / width], &metres, defaults()).unwrap();
        prop_assert_eq!(imported.info.voids as usize, metres.iter().filter(|metres| metres.is_none()).count());
        let known_mm: Vec<_> = metres.iter().map(|metres| metres.map(|metres| i32::from(metres) * 1000)).collect();
        assert_filled_within_rims(width, &known_mm, &imported.heights_mm());
    }
}

#[test]
fn a_void_in_a_slope_is_filled_with_that_slope() {
    let slope = |x: usize, y: usize| (3 * x + 5 * y) as i16;
    let metres =
        table(SIZE, |x, y| (x.abs_diff(30).pow(2) + y.abs_diff(22).pow(2) > 300).then(|| slope(x, y)));
    let heights_mm = load_srtm(SIZE, &metres, defaults()).unwrap().heights_mm();
    assert_eq!(heights_mm, table(SIZE, |x, y| i32::from(slope(x, y)) * 1000));
}

#[test]
fn as_holes_voids_take_exactly_the_cells_that_touch_them() {
    let voids = [(0, 0), (32, 32), (69, 44), (10, 20)];
    let metres = table(SIZE, |x, y| (!voids.contains(&(x, y))).then_some(12));
    let imported =
        load_srtm(SIZE, &metres, HeightmapImport { voids: HeightmapVoids::Holes, ..defaults() }).unwrap();
    let touches =
        |x, y| voids.iter().any(|void| (x..=x + 1).contains(&void.0) && (y..=y + 1).contains(&void.1));
    assert_eq!(imported.classes(), table([69, 44], |x, y| if touches(x, y) { HOLE_CLASS } else { 0 }));
    assert_eq!(imported.heights_mm(), vec![12_000; metres.len()]);
    assert_eq!(load_srtm(SIZE, &metres, defaults()).unwrap().classes(), vec![0; 69 * 44]);
}

#[test]
fn the_caller_can_name_the_void_or_say_there_is_none() {
    let metres = [Some(4), None, Some(-9999), Some(4)];
    let found = |no_data| {
        let info =
            load_srtm([2, 2], &metres, HeightmapImport { no_data, no_data_value: -9999.0, ..defaults() })
                .unwrap()
                .info;
        (info.voids, info.min_sample)
    };
    assert_eq!(found(HeightmapNoData::FromFile), (1, -9999.0));
    assert_eq!(found(HeightmapNoData::Value), (1, -32768.0));
    assert_eq!(found(HeightmapNoData::Never), (0, -32768.0));
}

#[test]
fn a_png_s_transparent_grey_is_a_void() {
    let bytes =
        png_with([2, 2], GREY_16, &big_endian(&[8, 999, 8, 8]), |png| png.set_trns(big_endian(&[999])));
    assert_eq!(load("a.png", bytes, as_stored()).unwrap().heights_mm(), [8; 4]);
}

#[test]
fn a_file_of_nothing_but_voids_makes_no_world() {
    assert_refused(
        load_srtm([2, 2], &[None; 4], defaults()),
        TerrainStatus::Unsupported,
        "all 4 of its samples are voids",
    );
}

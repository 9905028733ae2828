//! Queries and copies, each held against another way to the same answer.

use std::fmt::Debug;

use orrery_terrain_core::feature::Feature;
use orrery_terrain_core::ffi::feature_query::*;
use orrery_terrain_core::ffi::query::copy::*;
use orrery_terrain_core::ffi::query::point::*;
use orrery_terrain_core::ffi::query::ray::*;
use orrery_terrain_core::ffi::streaming::*;
use orrery_terrain_core::grid::{WorldXY, WorldXYZ};
use orrery_terrain_core::query::{Snapshot, *};
use orrery_terrain_core::support::abi_types::Bool;
use orrery_terrain_core::support::error::TerrainStatus;

use super::Dice;

/// What a call writes to its `Out` if it returns true.
fn answer<T: Default>(call: impl FnOnce(Option<&mut T>) -> Bool) -> Option<T> {
    let mut out = T::default();
    call(Some(&mut out)).get().then_some(out)
}

pub fn about_a_point(snapshot: &Snapshot, dice: &mut Dice<'_>) {
    let (query, place @ WorldXY { x, y }, other) = (Some(snapshot), dice.place(), dice.place());
    let (mut heights, mut sample, mut paint) = ([0.0; 9], GroundSample::default(), GroundPaint::default());
    unsafe {
        orrery_query_heights_at(query, [place; 9].as_ptr(), 9, heights.as_mut_ptr());
        orrery_query_samples_at(query, &place, 1, &mut sample);
        orrery_query_paints_at(query, &place, 1, &mut paint);
        orrery_query_features_in(query, Some(&place), Some(&other), [Feature::default(); 2].as_mut_ptr(), 2);
    }
    let height = answer(|out| orrery_query_height_at(query, x, y, out));
    assert_eq!(heights.map(|height| Some(height).filter(|height| !height.is_nan())), [height; 9]);
    let single = (
        height,
        answer(|out| orrery_query_normal_at(query, x, y, out)),
        answer(|out| orrery_query_slope_at(query, x, y, out)),
    );
    let if_ground = Some(sample).filter(|sample| sample.ground.get());
    assert_eq!(
        single,
        if_ground.map(|it| (Some(it.height_metres), Some(it.normal), Some(it.slope))).unwrap_or_default()
    );
    assert_eq!(
        answer(|out| orrery_query_class_at(query, x, y, out)),
        sample.on_map.get().then_some(sample.class)
    );
    assert_eq!(answer(|out| orrery_query_paint_at(query, x, y, out)), sample.on_map.get().then_some(paint));
    answer(|out| orrery_query_height_range_over(query, Some(&place), Some(&other), out));

    let down = GroundRay {
        origin: WorldXYZ { x, y, z: 60_000.0 },
        direction: WorldXYZ { x: 0.0, y: 0.0, z: -1.0 },
        ..GroundRay::default()
    };
    let hit = answer(|out| orrery_query_raycast(query, Some(&down), out)).map(|hit| hit.position.z);
    assert_eq!(hit.is_some(), height.is_some(), "a vertical ray at {place:?}");
    assert!(
        hit.zip(height).is_none_or(|(hit, height)| (hit - height).abs() < 1e-6),
        "{hit:?} is not {height:?}"
    );
}

pub fn along_a_ray(snapshot: &Snapshot, dice: &mut Dice<'_>) {
    let (query, WorldXY { x, y }) = (Some(snapshot), dice.place());
    let origin = WorldXYZ { x, y, z: dice.real(9) };
    let direction = WorldXYZ { x: dice.real(9), y: dice.real(2), z: dice.real(1) };
    let ray = GroundRay { origin, direction, max_distance: 200.0 + dice.real(200) };
    let (mut batched, mut did_hit) = (GroundHit::default(), Bool::FALSE);
    assert_eq!(
        unsafe { orrery_query_raycasts(query, &ray, 1, &mut batched, &mut did_hit) },
        TerrainStatus::Ok
    );
    let hit = answer(|out| orrery_query_raycast(query, Some(&ray), out));
    assert_eq!(hit, did_hit.get().then_some(batched), "{ray:?}");
    assert!(hit.is_none_or(|hit| (0.0..=ray.max_distance).contains(&hit.distance)), "{hit:?} is off {ray:?}");
    orrery_query_has_line_of_sight(query, Some(&origin), Some(&direction));
}

/// Copies once packed and once spread out. Both give the same values, and leave the rest of the buffer alone.
fn copied<T: Copy + Default + PartialEq + Debug>(
    rect: GroundRect,
    dice: &mut Dice<'_>,
    copy: impl Fn(*mut T, Option<&GroundStrides>) -> TerrainStatus,
) -> Option<Vec<T>> {
    // A rectangle that is longer than the map is refused before its buffer is looked at.
    let [width, height] = [rect.width.min(dice.grid.cells_x + 1), rect.height.min(dice.grid.cells_y + 1)]
        .map(|side| side as usize);
    let (gap, step) = (dice.below(3) as usize, 1 + dice.below(2) as usize);
    let (row, column) = if dice.any() { (step, step * height + gap) } else { (step * width + gap, step) };
    let (mut packed, mut spread) =
        (vec![T::default(); width * height], vec![T::default(); row * height + column * width]);
    let mut expected = spread.clone();
    let status = copy(packed.as_mut_ptr(), None);
    assert_ne!(status, TerrainStatus::Internal);
    assert_eq!(copy(spread.as_mut_ptr(), Some(&GroundStrides { row, column })), status);
    for (index, &value) in packed.iter().enumerate() {
        expected[index / width * row + index % width * column] = value;
    }
    assert!(spread == expected, "{rect:?} differs at strides of {row} and {column}");
    (status == TerrainStatus::Ok).then_some(packed)
}

pub fn about_a_rectangle(snapshot: &Snapshot, dice: &mut Dice<'_>) {
    let (query, rect) = (Some(snapshot), dice.rect());
    let (posts, layer) = (Some(&rect), dice.tame(16) as u8);
    macro_rules! copy {
        ($export:ident $(, $argument:expr)?) => {
            copied(rect, dice, |out, strides| unsafe { $export(query, posts, $($argument,)? out, strides) })
        };
    }
    let scale = GroundHeightScale { min_mm: dice.signed(9999), step_mm: dice.real(9).abs() as f32 };
    match dice.below(12) {
        0 => drop(copy!(orrery_query_copy_heights_metres)),
        1 => drop(copy!(orrery_query_mark_hole_posts, 9.0)),
        2 => drop(copy!(orrery_query_copy_heights_u16, Some(&scale))),
        3 => drop(copy!(orrery_query_copy_heights_i16, Some(&scale))),
        4 => drop(copy!(orrery_query_copy_normals)),
        5 => drop(copy!(orrery_query_copy_normals_rgba)),
        6 => drop(copy!(orrery_query_copy_classes)),
        7 => drop(copy!(orrery_query_copy_holes)),
        8 => drop(copy!(orrery_query_copy_paint, layer)),
        9 => drop(copy!(orrery_query_copy_paint_rgba, layer)),
        10 => {
            let (mut out, x, y) =
                ([0; FAR_TILE_POSTS.pow(2) as usize], dice.tame(9) as i32, dice.tame(2) as i32);
            assert_ne!(
                unsafe { orrery_query_copy_far_tile(query, layer.into(), x, y, out.as_mut_ptr()) },
                TerrainStatus::Internal
            );
        }
        _ => {
            let heights = copy!(orrery_query_copy_heights).unwrap_or_default();
            let range =
                answer(|out| (orrery_query_height_range(query, posts, out) == TerrainStatus::Ok).into());
            let Some((&min_mm, &max_mm)) = heights.iter().min().zip(heights.iter().max()) else { return };
            // Over coarse ground the range is that of whole pages, and holds the true one.
            let holds = |range: GroundHeightRange| match query.is_some_and(|query| query.is_streamed()) {
                true => range.min_mm <= min_mm && range.max_mm >= max_mm,
                false => range == GroundHeightRange { min_mm, max_mm },
            };
            assert!(range.is_some_and(holds), "{range:?} of {rect:?} is not {min_mm} to {max_mm}");
        }
    }
}

//! Just past each fixed limit, a call is refused before it does any work.

use orrery_terrain_core::command::{MAX_MASK_SIDE, SculptRefusal};
use orrery_terrain_core::feature::*;
use orrery_terrain_core::grid::{TerrainGrid, WorldXY};
use orrery_terrain_core::ground::{Base, MAX_WORLD_CELLS};
use orrery_terrain_core::journal::{ChangeCause, MAX_JOURNAL_CAPACITY};
use orrery_terrain_core::stream::{GroundTiers, MAX_POINTS_OF_INTEREST};
use orrery_terrain_core::support::error::{Result, TerrainStatus};
use orrery_terrain_core::world::{TerrainWorldOptions, World};

use crate::allocator::{allocations_in, with_mebibytes};
use crate::support::{lift, status_of, streamed, vast};

/// Work on a tile allocates, so a handful of allocations means that none was done.
fn promptly(call: impl FnOnce()) {
    let allocations = with_mebibytes(1, || allocations_in(call));
    assert!(allocations < 20, "the refusal took {allocations} allocations");
}

#[track_caller]
fn is_too_large<T>(call: impl FnOnce() -> Result<T>) {
    promptly(|| assert_eq!(status_of(call()), TerrainStatus::TooLarge));
}

fn largest_world() -> World {
    let base = Base::flat(TerrainGrid::with_cells(MAX_WORLD_CELLS, MAX_WORLD_CELLS)).unwrap();
    World::new(base, &TerrainWorldOptions::default()).unwrap()
}

#[test]
fn worlds_journals_and_masks() {
    let world = largest_world();
    is_too_large(|| Base::flat(TerrainGrid::with_cells(1, MAX_WORLD_CELLS + 1)));
    let options =
        TerrainWorldOptions { journal_capacity: MAX_JOURNAL_CAPACITY + 1, ..TerrainWorldOptions::default() };
    is_too_large(|| World::new(world.query().base().clone(), &options));
    is_too_large(|| world.masks().register(&[0; MAX_MASK_SIDE as usize + 1], MAX_MASK_SIDE + 1, 1));
}

#[test]
fn brushes() {
    let world = largest_world();
    for metres in [8193, u32::MAX / 1000] {
        promptly(|| assert_eq!(world.apply(&lift(metres), None), Err(SculptRefusal::RadiusTooLarge)));
    }
}

#[test]
fn features() {
    let (world, plate) = (largest_world(), vast(1, FeatureKind::Plate).0.feature);
    let small = Feature { half_x_mm: 1000, half_y_mm: 1000, ..plate };
    let points = vec![FeaturePoint::default(); MAX_PATH_POINTS + 1];
    for (feature, point_count) in [
        (plate, 0),
        (Feature { batter_reach_mm: MAX_BATTER_REACH_MM + 1, ..small }, 0),
        (Feature { kind: FeatureKind::Path, ..small }, MAX_PATH_POINTS + 1),
        (Feature { shape: FeatureShape::Polygon, ..small }, MAX_POLYGON_POINTS + 1),
    ] {
        let op = (FeatureOp { feature, ..FeatureOp::default() }, &points[..point_count]);
        is_too_large(|| world.apply_feature_ops(&[op], ChangeCause::Commit));
    }
}

#[test]
fn points_of_interest_and_their_reach() {
    let (world, tiers) = (streamed(), GroundTiers::default());
    is_too_large(|| world.set_interest(&[WorldXY::default(); MAX_POINTS_OF_INTEREST + 1], &tiers));
    let too_far = GroundTiers { finest_reach_cells: 2049, ..tiers };
    promptly(|| assert_eq!(status_of(world.set_interest(&[], &too_far)), TerrainStatus::OutOfRange));
}

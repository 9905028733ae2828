//! A load takes memory in proportion. When a large buffer does not fit, a call fails as `OutOfMemory` and changes nothing.

use orrery_terrain_core::command::{SculptCommand, SculptKind, SculptRefusal};
use orrery_terrain_core::feature::{Feature, FeatureKind, FeaturePoint, PlacedFeature};
use orrery_terrain_core::grid::{TerrainGrid, WorldXY};
use orrery_terrain_core::ground::Base;
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::journal::ChangeCause;
use orrery_terrain_core::stream::GroundTiers;
use orrery_terrain_core::support::error::TerrainStatus;
use orrery_terrain_core::world::{TerrainWorldOptions, World};
use twox_hash::XxHash3_64;

use crate::allocator::{allocations_in, bytes_kept_by, with_mebibytes};
use crate::support::*;

const BASE_IDENTITY_AT: usize = 36;

fn tampered(mut save: Vec<u8>, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    save.truncate(save.len() - size_of::<u64>());
    change(&mut save);
    save.extend(XxHash3_64::oneshot(&save).to_le_bytes());
    save
}

/// The save of an unedited world, with these features added.
fn with_features<'a>(
    world: &World,
    features: impl IntoIterator<Item = (Feature, &'a [FeaturePoint])>,
) -> Vec<u8> {
    tampered(world.query().save(), |save| {
        for (feature, points) in features {
            PlacedFeature::new(&feature, points, feature.id).unwrap().pack(save);
        }
    })
}

/// A save of 10,000 features that each cover the map: under a megabyte, for 80 million places in tiles' lists.
fn crafted_save() -> Vec<u8> {
    with_features(&world(), (1..=10_000).map(|id| (vast(id, FeatureKind::Plate).0.feature, &[][..])))
}

#[test]
fn flat_edited_tiles_share_memory_in_a_load_on_any_base() {
    let (saved, world) = (world(), world());
    saved.apply(&lift(5000), None).unwrap();
    let save = saved.query().save();
    let on_other_ground = tampered(save.clone(), |save| save[BASE_IDENTITY_AT] ^= 1);
    for save in [save, on_other_ground] {
        assert!(bytes_kept_by(|| _ = world.load(&save, ChangedBase::KeepEdits).unwrap()) < 1 << 20);
        assert_eq!(world.state_hash(), saved.state_hash());
    }
}

#[test]
fn a_level_plate_shares_memory_in_a_commit_a_load_a_join_and_a_thaw() {
    let (saved, mut plate) = (world(), vast(1, FeatureKind::Plate));
    (plate.0.feature.sets_class, plate.0.feature.ground_class) = (true.into(), 3);
    assert!(bytes_kept_by(|| _ = saved.apply_feature_ops(&[plate], ChangeCause::Commit).unwrap()) < 2 << 20);
    let (save, loaded, joined, far) = (saved.query().save(), world(), world(), streamed());
    assert!(bytes_kept_by(|| _ = loaded.load(&save, ChangedBase::Refuse).unwrap()) < 1 << 20);
    let (server, _) = serve(&saved);
    assert!(bytes_kept_by(|| _ = follow(&server, &joined, &Default::default())) < 1 << 20);

    let bare = streamed();
    far.load(&save, ChangedBase::Refuse).unwrap();
    let [with_plate, without] = [&far, &bare].map(|world| {
        let middle = [WorldXY { x: 2048.0, y: 1024.0 }];
        bytes_kept_by(|| world.stream(&middle, &GroundTiers::default(), |_, _| true).unwrap())
    });
    assert!(with_plate < without + (1 << 20), "{with_plate} bytes against {without}");
    assert_eq!([&loaded, &joined, &far].map(|world| world.state_hash()), [saved.state_hash(); 3]);
}

#[test]
fn thousands_of_stacked_features_are_refused_by_default() {
    let (world, save) = (world(), crafted_save());
    let refusal = with_mebibytes(100, || world.load(&save, ChangedBase::Refuse)).unwrap_err();
    assert_eq!(refusal.status, TerrainStatus::TooLarge);
    assert!(refusal.message.contains("passes over tiles") && refusal.message.contains("MaxIncomingTiles"));
}

#[test]
fn tilted_plates_and_long_paths_are_refused_before_their_tiles_are_made() {
    let world = World::new(Base::flat(TerrainGrid::with_cells(32_768, 8192)).unwrap(), &Default::default());
    let world = world.unwrap();
    let tilted = |id: u64| Feature {
        id,
        centre_x_mm: id as i32 * 8_192_000 - 4_096_000,
        centre_y_mm: 4_096_000,
        half_x_mm: 3_900_000,
        half_y_mm: 3_900_000,
        tilt_x_mm: 7,
        tilt_y_mm: 3,
        ..Feature::default()
    };
    let zigzag: Vec<_> = (0..100)
        .map(|n| FeaturePoint { x_mm: n * 80_000, y_mm: n % 2 * 8_000_000, ..FeaturePoint::default() })
        .collect();
    let path = |id| Feature { id, kind: FeatureKind::Path, half_x_mm: 1000, ..Feature::default() };
    let plates: Vec<_> = (1..=4).map(|id| (tilted(id), &[][..])).collect();
    let paths: Vec<_> = (1..=40).map(|id| (path(id), &zigzag[..])).collect();
    for (features, limit) in [(plates, "shaped tiles"), (paths, "passes over tiles")] {
        let save = with_features(&world, features);
        let refusal = with_mebibytes(100, || world.load(&save, ChangedBase::Refuse)).unwrap_err();
        assert!(refusal.status == TerrainStatus::TooLarge && refusal.message.contains(limit), "{refusal}");
    }
}

#[test]
fn a_default_server_commits_only_what_a_default_client_takes() {
    let (served, joined) = (world(), world());
    let (mut server, sent) = serve(&served);
    let mut client = follow(&server, &joined, &Default::default());
    let zones: Vec<_> = (1..=64).map(|id| vast(id, FeatureKind::KeepOut)).collect();
    assert_eq!(status_of(server.commit(&zones, None)), TerrainStatus::TooLarge);
    server.commit(&zones[1..], None).unwrap();
    sent.try_iter().for_each(|record| client.receive(&record).unwrap());
    client.apply(u64::MAX).unwrap();
    assert_eq!(joined.state_hash(), served.state_hash());
}

#[test]
fn max_incoming_tiles_raises_the_default() {
    let (saved, zones) = (world(), Vec::from_iter((1..=70).map(|id| vast(id, FeatureKind::KeepOut))));
    saved.apply_feature_ops(&zones, ChangeCause::Commit).unwrap();
    let load = |most| status_of(world_taking(most).load(&saved.query().save(), ChangedBase::Refuse));
    assert_eq!([load(0), load(70 * TILES)], [TerrainStatus::TooLarge, TerrainStatus::Ok]);
}

#[test]
fn max_incoming_tiles_stops_a_crafted_save_whatever_memory_is_free() {
    let (world, save) = (world_taking(2 * TILES), crafted_save());
    let load = || assert_eq!(status_of(world.load(&save, ChangedBase::Refuse)), TerrainStatus::TooLarge);
    // A few for each feature that is read, and for each tile that is listed.
    let allocations = allocations_in(load);
    assert!(allocations < 200_000, "{allocations}");
}

#[test]
fn max_incoming_tiles_counts_edited_tiles_and_features_together() {
    let saved = world();
    saved.apply(&lift(3), None).unwrap();
    saved.apply_feature_ops(&[vast(1, FeatureKind::KeepOut)], ChangeCause::Commit).unwrap();
    let load = |most| status_of(world_taking(most).load(&saved.query().save(), ChangedBase::Refuse));
    assert_eq!([load(TILES), load(TILES + 1)], [TerrainStatus::TooLarge, TerrainStatus::Ok]);
}

#[test]
fn a_step_whose_journal_cannot_grow_is_not_in_the_history() {
    let options = TerrainWorldOptions { journal_capacity: 1 << 20, ..TerrainWorldOptions::default() };
    let world = World::new(Base::flat(TerrainGrid::with_cells(4, 4)).unwrap(), &options).unwrap();
    let (unedited, step) = (world.state_hash(), lift(1));
    world.set_far_data(true).unwrap();
    // The journal's next chunk after these takes 21 MB.
    (0..70_000).for_each(|_| world.apply(&step, None).unwrap());
    let refusal = with_mebibytes(15, || (0..10_000).find_map(|_| world.apply(&step, None).err()));
    assert_eq!(refusal, Some(SculptRefusal::OutOfMemory));
    world.apply(&SculptCommand { kind: SculptKind::UndoStroke, ..step }, None).unwrap();
    assert_eq!(world.state_hash(), unedited);
}

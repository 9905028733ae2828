//! What a server can make a client hold, and do in one call.

use orrery_terrain_core::command::{SCULPT_COMMAND_VERSION, SculptCommand, SculptKind};
use orrery_terrain_core::feature::FeatureKind;
use orrery_terrain_core::grid::WorldXY;
use orrery_terrain_core::replication::*;
use orrery_terrain_core::stream::GroundTiers;
use orrery_terrain_core::support::error::TerrainStatus;
use twox_hash::XxHash3_64;

use crate::allocator::{allocations_in, with_mebibytes};
use crate::support::*;

/// A mebibyte from the middle of a patch, in the run that these bytes name.
fn part(run: &[u8], seq: u64) -> Vec<u8> {
    let (header, prefix) = (seq | 1 << 63, [SCULPT_COMMAND_VERSION, SculptKind::PatchPart.0]);
    let mut record = [&header.to_le_bytes()[..], &prefix, run, &[0]].concat();
    record.resize(record.len() + (1 << 20), 0);
    record
}

/// A client at position 1, and its run.
fn client() -> (Replayer, Vec<u8>) {
    let (mut server, sent) = serve(&world());
    server.record_hash().unwrap();
    (follow(&server, &world(), &SculptReplayerOptions::default()), sent.recv().unwrap()[10..14].to_vec())
}

fn in_steps() -> SculptReplayerOptions {
    SculptReplayerOptions { join_in_steps: true.into(), ..SculptReplayerOptions::default() }
}

#[test]
fn a_patch_that_never_ends_stops_at_the_buffer() {
    let (mut client, run) = client();
    let send = |seq| client.receive(&part(&run, seq)).and_then(|()| client.apply(u64::MAX)).err();
    let failure = with_mebibytes(40, || (2..100).find_map(send)).unwrap();
    assert!(failure.message.contains("BufferBytes"), "{failure}");
    assert_eq!((client.seq(), client.state()), (17, SculptReplayState::Diverged));
}

#[test]
fn the_parts_of_a_patch_leave_less_room_for_records_that_wait() {
    let (mut client, run) = client();
    (2..=11).for_each(|seq| client.receive(&part(&run, seq)).unwrap());
    client.apply(u64::MAX).unwrap();
    (12..=30).for_each(|seq| client.receive(&part(&run, seq)).unwrap());
    assert_eq!(client.progress().missing(), [SculptSeqRange { first: 17, last: 30 }]);
}

#[test]
fn a_checkpoint_that_never_ends_runs_out_of_memory() {
    let mut client = Replayer::new(world(), &SculptReplayerOptions::default()).unwrap();
    let mut piece = vec![0; 1 << 20];
    let send = |index: u32| {
        piece[20..28].copy_from_slice(bytemuck::bytes_of(&[u32::MAX, index]));
        let check = XxHash3_64::oneshot(&piece[4..]) as u32;
        piece[..4].copy_from_slice(&check.to_le_bytes());
        client.receive_piece(&piece).err()
    };
    assert_eq!(with_mebibytes(20, || (0..).find_map(send)).unwrap().status, TerrainStatus::OutOfMemory);
}

#[test]
fn a_vast_flat_undo_shares_its_tiles_and_is_held_to_max_incoming_tiles() {
    let (served, options) = (world(), SculptReplayerOptions::default());
    let (mut server, sent) = serve(&served);
    server.apply(&lift(5000), None).unwrap();
    let undo = SculptCommand { kind: SculptKind::UndoStroke, ..lift(0) };
    server.apply(&undo, None).unwrap();
    let worlds = [world(), world_taking(TILES - 1)];
    let [mut client, mut wary] = worlds.each_ref().map(|world| follow(&server, world, &options));
    server.apply(&SculptCommand { kind: SculptKind::RedoStroke, ..undo }, None).unwrap();
    sent.try_iter().for_each(|record| client.receive(&record).and(wary.receive(&record)).unwrap());

    with_mebibytes(20, || client.apply(u64::MAX)).unwrap();
    assert_eq!(worlds[0].state_hash(), served.state_hash());
    assert!(with_mebibytes(20, || wary.apply(u64::MAX)).unwrap_err().message.contains("MaxIncomingTiles"));
}

#[test]
fn a_feature_patch_is_held_to_max_incoming_tiles() {
    let (mut server, sent) = serve(&world());
    let mut client = follow(&server, &world_taking(TILES), &SculptReplayerOptions::default());
    server.commit(&[vast(1, FeatureKind::KeepOut)], None).unwrap();
    server.commit(&[vast(2, FeatureKind::KeepOut), vast(3, FeatureKind::KeepOut)], None).unwrap();
    sent.try_iter().for_each(|record| client.receive(&record).unwrap());
    assert!(client.apply(u64::MAX).unwrap_err().message.contains("MaxIncomingTiles"));
    assert_eq!((client.seq(), client.state()), (1, SculptReplayState::Diverged));
}

#[test]
fn a_join_in_steps_keeps_to_the_budget_and_shows_nothing_until_its_last() {
    let (served, world) = (world(), world());
    let (mut server, sent) = serve(&served);
    server.apply(&lift(1000), None).unwrap();
    let mut client = follow(&server, &world, &in_steps());
    server.apply(&lift(9), None).unwrap();
    sent.try_iter().for_each(|record| client.receive(&record).unwrap());

    let mut frames = 0;
    while client.seq() == 0 {
        assert_eq!((client.state(), world.query().revision()), (SculptReplayState::Ready, 0));
        // A tile is an allocation, and the page that passes the budget is finished.
        assert!(allocations_in(|| client.apply(100).unwrap()) < 200);
        frames += 1;
    }
    assert!(frames > 4 && client.seq() == 1);
    client.apply(100).unwrap();
    assert_eq!((client.state(), world.state_hash()), (SculptReplayState::CaughtUp, served.state_hash()));
}

#[test]
fn pages_may_come_and_go_during_a_join_in_steps() {
    let (served, world) = (world(), streamed());
    let (mut server, _) = serve(&served);
    server.apply(&lift(700), None).unwrap();
    let places = [WorldXY { x: 100.0, y: 100.0 }, WorldXY { x: 100.0, y: 400.0 }];
    let tiers = GroundTiers { finest_reach_cells: 1, ..GroundTiers::default() };
    world.stream(&places[..1], &tiers, |_, _| true).unwrap();
    let mut client = follow(&server, &world, &in_steps());
    // Both places' pages are built, one whole and one coarse, and then they change over.
    (0..2).for_each(|_| client.apply(1).unwrap());
    world.stream(&places[1..], &tiers, |_, _| true).unwrap();
    client.apply(u64::MAX).unwrap();

    let query = world.query();
    assert_eq!(places.map(|place| query.detail_at(place)), [Some(5), Some(0)]);
    assert_eq!(places.map(|place| query.height_at(place)), [Some(0.1); 2]);
    assert_eq!(query.save(), served.query().save());
}

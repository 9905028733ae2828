//! Wild commands from a player, through an authority and on to a client.

use std::cell::Cell;
use std::sync::{Arc, mpsc};

use orrery_terrain_core::command::*;
use orrery_terrain_core::grid::WorldXY;
use orrery_terrain_core::replication::*;
use orrery_terrain_core::world::{TerrainWorldOptions, World};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::mirror::crack_in;
use super::stage::Stage;

/// A small world, and the id of its one mask.
fn world_and_mask() -> (Arc<World>, u64) {
    let world = World::new(Stage::small_base(), &TerrainWorldOptions::default()).unwrap();
    let mask = world.masks().register(&[0, 65535, 9, 40_000], 2, 2).unwrap();
    (world.into(), mask)
}

/// The start of a brush step, and then more bytes than any step has.
fn wild_bytes() -> impl Strategy<Value = Vec<u8>> {
    let fields = prop::collection::vec(prop_oneof![Just(0), Just(255), any::<u8>()], 48);
    (0..10u8, 0..5u8, 0..32u8, fields).prop_map(|(brush, falloff, options, fields)| {
        let start = [SCULPT_COMMAND_VERSION, SculptKind::Brush.0, 1, 0, 0, 0, brush | falloff << 4, options];
        [&start[..], &fields].concat()
    })
}

/// Submits `bytes` under rules that forbid nothing. A refusal must change nothing, and a client must follow the rest.
fn submit(bytes: &[u8]) -> Result<u64, SculptRefusal> {
    let ((server, _), (client, _), (send, sent)) = (world_and_mask(), world_and_mask(), mpsc::channel());
    let sink = move |_, record: &[u8]| send.send(record.to_vec()).unwrap();
    let mut authority = Authority::new(server.clone(), &SculptAuthorityOptions::default(), sink).unwrap();
    let mut replayer = Replayer::new(client.clone(), &SculptReplayerOptions::default()).unwrap();
    replayer.join(authority.log().checkpoint().unwrap().bytes()).unwrap();

    let rules =
        &SculptRules { limits: SculptLimits::UNLIMITED, allowed_brushes: u32::MAX, ..SculptRules::default() };
    let request = Request { player: 1, now_seconds: 0.0, position: WorldXY::default(), rules, allow: None };
    let before = server.query();
    let verdict = authority.submit(request, bytes);
    if verdict.is_ok() {
        sent.try_iter().for_each(|record| replayer.receive(&record).unwrap());
        replayer.apply(u64::MAX).unwrap();
        assert_eq!(client.state_hash(), server.state_hash());
        assert_eq!(crack_in(&server.query()), None);
    } else {
        assert!(Arc::ptr_eq(&before, &server.query()));
    }
    verdict
}

#[test]
fn nothing_that_a_peer_says_does_harm() {
    let (config, (_, mask)) = (super::seeded(3000), world_and_mask());
    let (cases, accepted) = (config.cases, Cell::new(0));
    let outcome = TestRunner::new(config).run(&(wild_bytes(), 2..18), |(bytes, nearness)| {
        prop_assert!(submit(&bytes).is_err(), "bytes were taken past a command's end");
        let Some(mut command) = (0..=bytes.len()).find_map(|length| decode(&bytes[..length]).ok()) else {
            return Ok(());
        };
        // Left as it is, nearly every step would miss the map or name no mask.
        command.mask = if command.mask == 0 { 0 } else { mask };
        command.centre_x_mm >>= nearness;
        command.centre_y_mm >>= 14;
        let verdict = submit(&encode(&command).unwrap());
        let may_be_refused = matches!(command.brush, BrushKind::Paint | BrushKind::PaintChannel)
            || (command.brush == BrushKind::Stamp && command.mask == 0)
            || command.radius_mm == 0;
        prop_assert!(verdict.is_ok() || may_be_refused, "{:?} for {:?}", verdict, command);
        accepted.set(accepted.get() + u32::from(verdict.is_ok()));
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() >= cases / 10, "only {} of {cases} commands were applied", accepted.get());
}

//! The five promises, each held against random runs of everything that a world can do.

mod earth;
mod mirror;
mod network;
mod peer;
mod script;
mod stage;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mirror::Mirror;
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::world::VectorLevel;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use script::{Action, script};
use stage::{Player, Stage};

/// Seeded, so that every run tries the same cases. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try others.
fn seeded(cases: u32) -> ProptestConfig {
    let from_environment = ProptestConfig::default();
    let is_set = |name| std::env::var_os(name).is_some();
    ProptestConfig {
        cases: if is_set("PROPTEST_CASES") { from_environment.cases } else { cases },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { from_environment.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        max_shrink_iters: 150,
        ..from_environment
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_journal_misses_nothing(actions in script(12), streamed: bool) {
        let mut player = Stage::get().player(streamed, VectorLevel::Best);
        let mut mirror = Mirror::of(&player.world.query());
        let mut read_before = Mirror::of(&player.world.query());
        for (index, action) in actions.iter().enumerate() {
            let before = player.world.query();
            let _ = player.perform(action);
            let after = player.world.query();
            if Arc::ptr_eq(&before, &after) {
                continue;
            }
            mirror.follow(&after);
            let read_after = Mirror::of(&after);
            prop_assert_eq!(mirror.first_difference(&read_after), None, "after action {}", index);
            let unlisted = mirror::unlisted_change((&before, &read_before), (&after, &read_after));
            prop_assert_eq!(unlisted, None, "ChangedTiles, after action {}", index);
            read_before = read_after;
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_same_records_give_the_same_ground(actions in script(40)) {
        let stage = Stage::get();
        let mut one_by_one = stage.player(false, VectorLevel::Best);
        let mut others: Vec<Player> = stage::vector_levels().map(|level| stage.player(true, level)).collect();
        others.iter_mut().step_by(2).for_each(|player| player.batches = true);
        for action in &actions {
            let verdicts = one_by_one.perform(action);
            for other in &mut others {
                prop_assert_eq!(&other.perform(action), &verdicts);
                prop_assert_eq!(other.world.state_hash(), one_by_one.world.state_hash());
            }
        }
        let expected = one_by_one.world.query();
        prop_assert_eq!(mirror::crack_in(&expected), None);
        for other in &others {
            prop_assert!(other.world.query().save() == expected.save());
        }
        others[0].make_everything_resident();
        prop_assert_eq!(Mirror::of(&others[0].world.query()).first_difference(&Mirror::of(&expected)), None);
    }

    #[test]
    fn a_client_that_is_caught_up_has_the_servers_ground(events in network::events(50), streamed: bool, seed: u64) {
        let mut game = network::Game::new(streamed, seed);
        for (index, event) in events.iter().enumerate() {
            game.perform(event);
            game.deliver();
            if index % 3 == 2 {
                game.settle();
                prop_assert_eq!(game.client.state_hash(), game.server.state_hash(), "after event {}", index);
            }
        }
    }

    #[test]
    fn a_reader_never_waits_and_never_sees_half_an_edit(actions in script(30), streamed: bool) {
        let mut player = Stage::get().player(streamed, VectorLevel::Best);
        let (world, is_done) = (player.world.clone(), AtomicBool::new(false));
        let published = Arc::new(parking_lot::Mutex::new(vec![world.state_hash()]));
        let (log, weak) = (published.clone(), Arc::downgrade(&world));
        // Each edit stalls in its listener until a read on another thread has finished.
        world.add_listener(move |_| {
            let world = weak.upgrade().unwrap();
            log.lock().push(std::thread::spawn(move || world.query().state_hash()).join().unwrap());
        });
        let held = std::thread::scope(|threads| {
            let reader = threads.spawn(|| {
                let mut held = vec![world.query()];
                while !is_done.load(Ordering::Acquire) {
                    held.extend(Some(world.query()).filter(|newest| newest.revision() % 3 == 0));
                    held.dedup_by_key(|snapshot| snapshot.revision());
                    std::thread::yield_now();
                }
                held
            });
            actions.iter().for_each(|action| _ = player.perform(action));
            is_done.store(true, Ordering::Release);
            reader.join().unwrap()
        });
        // A save is made from the tiles themselves, and a load checks it against the hash.
        let checker = Stage::get().player(false, VectorLevel::Best).world;
        for snapshot in held {
            checker.load(&snapshot.save(), ChangedBase::Refuse).unwrap();
            prop_assert_eq!(checker.state_hash(), published.lock()[snapshot.revision() as usize]);
        }
    }

    #[test]
    fn a_call_that_is_refused_or_fails_changes_nothing(actions in script(40), failing_reads: u64) {
        let stage = Stage::get();
        let (mut troubled, mut untroubled) = (stage.player(true, VectorLevel::Best), stage.player(false, VectorLevel::Best));
        troubled.batches = true;
        for (index, action) in actions.iter().enumerate() {
            troubled.fail_reads(failing_reads >> index & 3 == 0 && !matches!(action, Action::Stream(..)));
            let before = troubled.world.query();
            if troubled.perform(action).iter().any(|&accepted| accepted) {
                untroubled.perform(action);
            } else {
                prop_assert!(Arc::ptr_eq(&before, &troubled.world.query()), "{:?}", action);
            }
            prop_assert_eq!(troubled.world.state_hash(), untroubled.world.state_hash());
        }
    }

    #[test]
    fn nothing_that_a_file_says_does_harm(actions in script(8), damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 60)) {
        let mut player = Stage::get().player(false, VectorLevel::Best);
        actions.iter().for_each(|action| _ = player.perform(action));
        let save = player.world.query().save();
        for (place, byte) in damage {
            // The checksum is made to match, so that the damage reaches the parser.
            let mut damaged = save[..save.len() - 8].to_vec();
            let place = place.index(if byte % 2 == 0 { damaged.len() } else { damaged.len().min(120) });
            damaged[place] ^= byte | 1;
            damaged.extend(twox_hash::XxHash3_64::oneshot(&damaged).to_le_bytes());
            let before = player.world.query();
            if player.world.load(&damaged, ChangedBase::KeepEdits).is_err() {
                prop_assert!(Arc::ptr_eq(&before, &player.world.query()));
            }
        }
    }
}

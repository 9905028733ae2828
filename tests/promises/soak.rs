//! A long game on a streamed world, beside its readers. Memory must stay flat, and every mirror exact.
//!
//! `ORRERY_SOAK_OPERATIONS=10000000 cargo test --release --test soak -- --nocapture` is the full run.

mod endless;
#[expect(dead_code, reason = "shared with the promises")]
mod mirror;
#[expect(dead_code, reason = "shared with the promises")]
mod script;
#[expect(dead_code, reason = "shared with the promises")]
mod stage;

use std::alloc::System;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use endless::EndlessGame;
use mirror::Mirror;
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::journal::{GroundChange, GroundCursor};
use orrery_terrain_core::query::Snapshot;
use orrery_terrain_core::world::{VectorLevel, World};
use stage::{Player, Stage};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Memory is measured after each.
const ROUNDS: usize = 20;
/// The readers are woken this often: seldom enough for a long run, and before the players have covered the map.
const OPERATIONS_A_FRAME: usize = 250;
const FRAMES_A_CHECK: usize = 10;

fn live_bytes() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// Follows whatever snapshot is newest, while the writer goes on.
fn follow(world: &World, mirror: &mut Mirror, frames: Receiver<()>) {
    for (frame, ()) in frames.iter().enumerate() {
        let snapshot = world.query();
        assert!(!mirror.follow(&snapshot), "a mirror that keeps up should never have to rebuild");
        if frame % FRAMES_A_CHECK == 0 {
            assert_eq!(mirror.first_difference(&Mirror::of(&snapshot)), None, "at {}", snapshot.revision());
        }
    }
}

/// Saves each snapshot a while after it was taken, and loads the save into another world.
fn save_and_reload(checker: &World, snapshots: Receiver<(Arc<Snapshot>, u64)>) {
    for (snapshot, hash) in snapshots {
        checker.load(&snapshot.save(), ChangedBase::Refuse).unwrap();
        assert_eq!(checker.state_hash(), hash, "at {}", snapshot.revision());
    }
}

/// The readers have finished and let go of their snapshots when this returns.
fn play_round(game: &mut EndlessGame, player: &mut Player, mirror: &mut Mirror, frames: usize) {
    let (world, checker) = (player.world.clone(), Stage::get().player(false, VectorLevel::Best).world);
    std::thread::scope(|threads| {
        let ((wake, wakes), (save, saves)) = (sync_channel(0), sync_channel(1));
        threads.spawn(|| follow(&world, mirror, wakes));
        threads.spawn(|| save_and_reload(&checker, saves));
        for frame in 0..frames {
            (0..OPERATIONS_A_FRAME).for_each(|_| game.play(player));
            wake.send(()).unwrap();
            if frame % FRAMES_A_CHECK == 0 {
                save.send((world.query(), world.state_hash())).unwrap();
            }
        }
    });
}

#[test]
fn memory_stays_flat_and_the_mirror_exact() {
    let operations = std::env::var("ORRERY_SOAK_OPERATIONS").map_or(50_000, |count| count.parse().unwrap());
    let frames = usize::div_ceil(operations, ROUNDS * OPERATIONS_A_FRAME);
    let mut player = Stage::get().player(true, VectorLevel::Best);
    let mut game = EndlessGame::new(&mut player);
    let mut mirror = Mirror::of(&player.world.query());

    // The reader that never reads. It also holds on to its view, which must pin no later entry.
    let (stale_view, mut stale_cursor) = (player.world.query().journal().clone(), GroundCursor::default());
    stale_view.changes_since(&mut stale_cursor, &mut []);

    let mut live = [0; ROUNDS];
    for (round, live) in live.iter_mut().enumerate() {
        play_round(&mut game, &mut player, &mut mirror, frames);
        // What is resident decides most of the memory, so it is the same each time.
        player.make_everything_resident();
        *live = live_bytes();
        mirror.follow(&player.world.query());
        println!("{:>9} operations: {:>6} KiB live", (round + 1) * frames * OPERATIONS_A_FRAME, *live / 1024);
    }
    println!("{:#?}", game.tally());
    assert!(game.tally().values().all(|tally| tally.accepted > tally.refused / 4), "too much was refused");
    assert_eq!(mirror.first_difference(&Mirror::of(&player.world.query())), None);
    assert!(player.world.far_changes(&mut stale_cursor, &mut [GroundChange::default()]).reset.get());

    // Peaks depend on when the readers let go of their snapshots, but a leak raises the floor. The allowance is
    // for pools and caches, which a short run is still filling.
    let least_in_quarter = |quarter: usize| *live[quarter * ROUNDS / 4..][..ROUNDS / 4].iter().min().unwrap();
    let growth = least_in_quarter(3).saturating_sub(least_in_quarter(1));
    assert!(growth < 1 << 20, "the second half of the run took {growth} more bytes");
}

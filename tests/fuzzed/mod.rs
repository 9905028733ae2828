//! Runs each fuzz target on its seeds and on seeded damage to them. `scripts/fuzz` runs the same bodies for longer.

mod cases;
mod targets;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use targets::Target;

#[derive(Clone, Debug)]
enum Damage {
    Overwrite(Vec<u8>),
    FlipBit(u8),
    Remove(usize),
}

fn damage() -> impl Strategy<Value = Damage> {
    let byte = prop_oneof![Just(0), Just(0x7F), Just(0x80), Just(0xFF), any::<u8>()];
    prop_oneof![
        4 => prop::collection::vec(byte, 1..5).prop_map(Damage::Overwrite),
        4 => (0..8u8).prop_map(Damage::FlipBit),
        1 => (1..40usize).prop_map(Damage::Remove),
    ]
}

fn damaged(seed: &[u8], damages: Vec<(Index, Damage)>) -> Vec<u8> {
    let mut input = seed.to_vec();
    for (place, damage) in damages {
        let start = place.index(input.len() + 1);
        match damage {
            Damage::Overwrite(bytes) => {
                input[start..].iter_mut().zip(bytes).for_each(|(old, new)| *old = new)
            }
            Damage::FlipBit(bit) => input[start..].iter_mut().take(1).for_each(|byte| *byte ^= 1 << bit),
            Damage::Remove(count) => drop(input.drain(start..input.len().min(start + count))),
        }
    }
    input
}

fn try_out(target: Target, cases: u32) {
    let seeds = (target.seeds)();
    for (index, seed) in seeds.iter().enumerate() {
        assert!((target.run)(seed), "seed {index} is refused");
    }
    let config = ProptestConfig { cases, failure_persistence: None, ..ProptestConfig::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let accepted = std::cell::Cell::new(0);
    let inputs = (any::<Index>(), prop::collection::vec((any::<Index>(), damage()), 1..4));
    let outcome = runner.run(&inputs, |(seed, damages)| {
        let seed: &Vec<u8> = seed.get(&seeds);
        let input = damaged(seed, damages);
        accepted.set(accepted.get() + u32::from((target.run)(&input) && input != *seed));
        Ok(())
    });
    outcome.unwrap();
    let accepted = accepted.get();
    assert!(
        (1..cases).contains(&accepted),
        "damage must get past the checksums, but {accepted} of {cases} passed"
    );
}

macro_rules! try_out {
    ($($(#[$condition:meta])? $target:ident: $cases:literal,)+) => {$(
        $(#[$condition])?
        #[test]
        fn $target() {
            try_out(targets::$target::TARGET, $cases);
        }
    )+};
}

try_out! {
    command: 300,
    record: 100,
    patch: 100,
    join: 100,
    save: 100,
    pack: 100,
    record_file: 200,
    calls: 150,
    #[cfg(feature = "heightmap")]
    heightmap: 2000,
}

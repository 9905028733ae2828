//! Hands the bodies in `tests/fuzzed/targets` to libFuzzer. Run them with `scripts/fuzz`.

#[path = "../../tests/fuzzed/targets/mod.rs"]
pub mod targets;

use std::path::Path;

/// Puts the target's seeds in the folder that `cargo fuzz` reads its corpus from.
pub fn write_seeds(name: &str, target: targets::Target) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    std::fs::create_dir_all(&corpus).unwrap();
    for (index, seed) in (target.seeds)().into_iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// Declares the libFuzzer entry points of one target.
#[macro_export]
macro_rules! fuzz {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::write_seeds(stringify!($name), $crate::targets::$name::TARGET),
            |input: &[u8]| {
                ($crate::targets::$name::TARGET.run)(input);
            }
        );
    };
}

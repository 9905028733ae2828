//! Sequences of C ABI calls, made alike on a world that holds all its ground and on one that streams it.
#![allow(unsafe_code)]
#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each is a call with live handles and buffers of the size given"
)]

mod dice;
mod edits;
mod questions;
mod twins;

use super::Target;
use super::framing::checksum;
use dice::Dice;
use twins::Twins;

pub const TARGET: Target = Target { seeds, run };

const MOST_CALLS: usize = 48;

/// Any bytes are a sequence, so these are noise.
fn seeds() -> Vec<Vec<u8>> {
    let noise = |seed: u8| (0..80).flat_map(|word| checksum(&[seed, word]).to_le_bytes()).collect();
    (0..).map(noise).filter(|seed: &Vec<u8>| run(seed)).take(12).collect()
}

/// Only the last edit counts as accepted or not.
fn run(input: &[u8]) -> bool {
    let dice = &mut Dice::new(input);
    let (mut twins, mut accepted) = (Twins::new(dice), false);
    for _ in 0..MOST_CALLS {
        if dice.is_empty() {
            break;
        }
        match dice.below(16) {
            0..=3 => accepted = twins.brush(dice),
            4 => twins.preview_on_one(dice),
            5 => accepted = twins.brushes(dice),
            6 | 7 => accepted = twins.feature_ops(dice),
            8 => accepted = twins.feature_edit(dice),
            9 => twins.stream(dice),
            10 => twins.read_or_land_overlay(dice),
            11 => twins.hold_snapshots(),
            12 => twins.load_held_snapshot(dice),
            13 => questions::about_a_point(&twins.some_snapshot(dice), dice),
            14 => questions::along_a_ray(&twins.some_snapshot(dice), dice),
            _ => questions::about_a_rectangle(&twins.some_snapshot(dice), dice),
        }
    }
    twins.outlive_the_worlds();
    accepted
}

//! Saves, onto resident and streamed ground, and onto a base that has changed.

use orrery_terrain_core::command::BrushKind;
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::support::error::Result;
use orrery_terrain_core::world::World;

use super::Target;
use super::framing::{hash_found, seal, set_field};
use super::oracle::check_world;
use super::stage::{self, Server};

pub const TARGET: Target = Target { seeds, run };

const BASE_IDENTITY_AT: usize = 36;
const STATE_HASH_AT: usize = 44;

/// The first byte picks the world, and what to do about a changed base.
fn seeds() -> Vec<Vec<u8>> {
    let seed = |(mode, server): (u8, Server)| {
        let mut save = server.world.query().save();
        save[BASE_IDENTITY_AT] ^= u8::from(choice(mode) != ChangedBase::Refuse);
        [vec![mode], save].concat()
    };
    (0..).zip(Server::after_games(1024)).map(seed).collect()
}

fn choice(mode: u8) -> ChangedBase {
    ChangedBase::ALL[usize::from(mode) % ChangedBase::ALL.len()]
}

/// Gives `open` the save with its checksum mended and then, if that is all that is wrong, its state hash too.
pub fn open_forged(save: &[u8], world: &World, mut open: impl FnMut(&[u8]) -> Result<()>) -> bool {
    let (mut save, before) = (save.to_vec(), (world.state_hash(), world.query().revision()));
    let mut attempt = |save: &mut [u8]| {
        seal(save);
        open(save).inspect_err(|failure| {
            assert_eq!((world.state_hash(), world.query().revision()), before, "{failure} changed the world");
        })
    };
    let Err(failure) = attempt(&mut save) else { return true };
    let Some(hash) = hash_found(&failure) else { return false };
    set_field(&mut save, STATE_HASH_AT, hash);
    let opened = attempt(&mut save).is_ok();
    assert!(!opened || world.state_hash() == hash, "the same save gave two hashes");
    opened
}

fn run(input: &[u8]) -> bool {
    let Some((&mode, save)) = input.split_first() else { return false };
    let world = stage::world(mode % 4 == 3);
    if mode % 8 >= 4 {
        world.apply(&stage::step(BrushKind::Noise), None).unwrap();
    }
    let accepted = open_forged(save, &world, |save| world.load(save, choice(mode)).map(drop));
    if accepted {
        check_world(&world);
    }
    accepted
}

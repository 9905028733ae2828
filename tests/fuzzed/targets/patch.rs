//! Tile and feature patches, each sent whole to one client and in parts to another.

use orrery_terrain_core::command::{SCULPT_COMMAND_VERSION, SculptKind};

use super::Target;
use super::framing::{joined, messages};
use super::oracle::check_world;
use super::stage::{Client, Server};

pub const TARGET: Target = Target { seeds, run };

const PATCHES: [SculptKind; 2] = [SculptKind::TilePatch, SculptKind::FeaturePatch];
/// A record's position and slot, and the payload's version.
const BYTES_BEFORE_KIND: usize = 9;
const PART_BYTES: usize = 100;

fn seeds() -> Vec<Vec<u8>> {
    let patches = |server: Server| {
        let bodies = server.records().into_iter().map(|record| record[BYTES_BEFORE_KIND..].to_vec());
        joined(&bodies.filter(|body| PATCHES.contains(&SculptKind(body[0]))).collect::<Vec<_>>())
    };
    Server::after_games(u32::MAX).map(patches).filter(|seed| !seed.is_empty()).collect()
}

fn send(client: &mut Client, prefix: &[u8], payload: &[u8]) -> bool {
    client.take(&[&(client.replayer.seq() + 1).to_le_bytes(), prefix, payload].concat())
}

fn run(input: &[u8]) -> bool {
    let (mut whole, mut in_parts) = (Client::joined(false), Client::joined(false));
    let all_accepted = messages(input).take(8).all(|message| {
        let Some((kind, body)) = message.split_first() else { return false };
        let payload = [&[SCULPT_COMMAND_VERSION, PATCHES[usize::from(kind & 1)].0], body].concat();
        let last = payload.len().div_ceil(PART_BYTES) - 1;
        let parts_accepted = payload.chunks(PART_BYTES).enumerate().all(|(index, part)| {
            let place = u8::from(index == 0) | u8::from(index == last) << 1;
            send(&mut in_parts, &[SCULPT_COMMAND_VERSION, SculptKind::PatchPart.0, place], part)
        });
        assert_eq!(send(&mut whole, &[], &payload), parts_accepted);
        assert_eq!(whole.world.state_hash(), in_parts.world.state_hash());
        parts_accepted
    });
    check_world(&whole.world);
    all_accepted
}

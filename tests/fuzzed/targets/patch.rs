//! Tile and feature patches, each sent whole to one client and in parts to another.

use orrery_terrain_core::command::{SCULPT_COMMAND_VERSION, SculptKind};

use super::Target;
use super::framing::{joined, messages};
use super::oracle::check_world;
use super::stage::{Client, RUN, Server};

pub const TARGET: Target = Target { seeds, run };

const PATCHES: [SculptKind; 2] = [SculptKind::TilePatch, SculptKind::FeaturePatch];
const PART_BYTES: usize = 100;

fn seeds() -> Vec<Vec<u8>> {
    let patches = |server: Server| {
        let kind_and_body = |record: Vec<u8>| {
            let origin_bytes = if record[7] & 0x40 != 0 { 29 } else { 0 };
            [&record[9..10], &record[14..record.len() - origin_bytes]].concat()
        };
        let bodies = server.records().into_iter().map(kind_and_body);
        joined(&bodies.filter(|body| PATCHES.contains(&SculptKind(body[0]))).collect::<Vec<_>>())
    };
    Server::after_games(u32::MAX).map(patches).filter(|seed| !seed.is_empty()).collect()
}

fn payload(kind: SculptKind, body: &[u8]) -> Vec<u8> {
    [&[SCULPT_COMMAND_VERSION, kind.0][..], &RUN.to_le_bytes(), body].concat()
}

fn send(client: &mut Client, payload: &[u8]) -> bool {
    client.take(&[&((client.replayer.seq() + 1) | 1 << 63).to_le_bytes(), payload].concat())
}

fn run(input: &[u8]) -> bool {
    let (mut whole, mut in_parts) = (Client::joined(false), Client::joined(false));
    let all_accepted = messages(input).take(8).all(|message| {
        let Some((kind, body)) = message.split_first() else { return false };
        let patch = payload(PATCHES[usize::from(kind & 1)], body);
        let last = patch.len().div_ceil(PART_BYTES) - 1;
        let parts_accepted = patch.chunks(PART_BYTES).enumerate().all(|(index, part)| {
            let place = u8::from(index == 0) | u8::from(index == last) << 1;
            send(&mut in_parts, &payload(SculptKind::PatchPart, &[&[place], part].concat()))
        });
        assert_eq!(send(&mut whole, &patch), parts_accepted);
        assert_eq!(whole.world.state_hash(), in_parts.world.state_hash());
        parts_accepted
    });
    check_world(&whole.world);
    all_accepted
}

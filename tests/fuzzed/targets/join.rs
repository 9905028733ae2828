//! Checkpoints, whole and in pieces.

use orrery_terrain_core::command::{BrushKind, SculptLimits};
use orrery_terrain_core::replication::{Authority, SculptAuthorityOptions, SculptReplayState};

use super::Target;
use super::framing::{checksum, field, joined, messages, seal, set_field};
use super::oracle::check_world;
use super::save::open_forged;
use super::stage::{self, Client, Server};

pub const TARGET: Target = Target { seeds, run };

/// Where a checkpoint gives the length of what comes before its save.
const LOG_LENGTH_AT: usize = 12;

/// The first byte says whether pieces follow, and whether the client streams.
fn seeds() -> Vec<Vec<u8>> {
    let seed = |(mode, server): (u8, Server)| {
        let checkpoint = server.authority.log().checkpoint().unwrap();
        let piece = |index| {
            let mut piece = vec![0; 300];
            let length = checkpoint.copy_piece(index, &mut piece).unwrap();
            piece[..length].to_vec()
        };
        let pieces: Vec<_> = (0..checkpoint.piece_count(300).unwrap()).rev().map(piece).collect();
        [vec![mode], if is_in_pieces(mode) { joined(&pieces) } else { checkpoint.bytes().to_vec() }].concat()
    };
    (0..).zip(Server::after_games(1024)).map(seed).collect()
}

fn is_in_pieces(mode: u8) -> bool {
    mode % 3 == 2
}

fn join_whole(client: &mut Client, checkpoint: &[u8]) -> bool {
    let log_bytes: usize = field(checkpoint, LOG_LENGTH_AT).unwrap_or_default();
    let end = checkpoint.len().saturating_sub(size_of::<u64>());
    let start = log_bytes.saturating_add(LOG_LENGTH_AT + size_of::<u64>()).min(end);
    open_forged(&checkpoint[start..end], &client.world, |save| {
        let mut forged = [&checkpoint[..start], save, &checkpoint[end..]].concat();
        seal(&mut forged);
        client.replayer.join(&forged)
    })
}

fn join_from_pieces(client: &mut Client, pieces: &[u8]) -> bool {
    for piece in messages(pieces) {
        let (mut forged, hash) = (piece.to_vec(), client.world.state_hash());
        set_field(&mut forged, 0, checksum(piece.get(4..).unwrap_or_default()) as u32);
        if client.replayer.receive_piece(&forged).is_err() {
            assert_eq!(client.world.state_hash(), hash, "a bad piece changed the ground");
        }
    }
    client.replayer.state() != SculptReplayState::NeedsJoin
}

fn run(input: &[u8]) -> bool {
    let Some((&mode, bytes)) = input.split_first() else { return false };
    let mut client = Client::new(mode % 4 == 3);
    let join = if is_in_pieces(mode) { join_from_pieces } else { join_whole };
    if !join(&mut client, bytes) {
        assert_eq!(client.replayer.state(), SculptReplayState::NeedsJoin);
        return false;
    }
    assert_eq!(client.replayer.seq(), client.world.query().seq());
    check_world(&client.world);

    // A server that carries on from here must give a checkpoint that others can join.
    if let Ok(mut server) = Authority::resume(&client.replayer, &SculptAuthorityOptions::default(), |_, _| ())
    {
        server.apply(&stage::step(BrushKind::Raise), Some(&SculptLimits::default())).unwrap();
        let mut late = Client::new(false);
        late.replayer.join(server.log().checkpoint().unwrap().bytes()).unwrap();
        assert_eq!(
            (late.replayer.seq(), late.world.state_hash()),
            (server.log().seq(), client.world.state_hash())
        );
    }
    true
}

//! A server's records, in any order, to one client that holds all the ground and one that streams it.

use super::Target;
use super::framing::{joined, messages};
use super::oracle::check_world;
use super::stage::{Client, Server};

pub const TARGET: Target = Target { seeds, run };

fn seeds() -> Vec<Vec<u8>> {
    Server::after_games(256).map(|server| joined(&server.records())).collect()
}

fn run(input: &[u8]) -> bool {
    let (mut resident, mut streamed) = (Client::joined(false), Client::joined(true));
    let mut all_accepted = true;
    for record in messages(input).take(64) {
        let (accepted, before) = (resident.take(record), streamed.replayer.seq());
        streamed.take(record);
        let state =
            |client: &Client| (client.replayer.seq(), client.replayer.state(), client.world.state_hash());
        assert_eq!(state(&streamed), state(&resident), "the clients part ways after record {before}");
        assert!(resident.replayer.progress().missing().iter().all(|gap| gap.first > resident.replayer.seq()));
        all_accepted &= accepted;
    }
    check_world(&streamed.world);
    all_accepted
}

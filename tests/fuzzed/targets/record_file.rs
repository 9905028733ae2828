//! Record files: read, replayed, and appended to.

use std::path::Path;

use orrery_terrain_core::replication::{RecordFile, record_seq};
use orrery_terrain_core::support::error::Result;

use super::Target;
use super::framing::{checksum, field, set_field};
use super::stage::{Client, RUN, RUN_IN_RECORD, Server};

pub const TARGET: Target = Target { seeds, run };

const START_BYTES: usize = 12;
const FRAME_BYTES: usize = 12;

/// The first byte says how many frames have their checks mended, and whether the records are replayed.
fn seeds() -> Vec<Vec<u8>> {
    let seed = |(mode, server): (u8, Server)| {
        let folder = tempfile::tempdir().unwrap();
        let mut file = RecordFile::open(&folder.path().join("log")).unwrap();
        server.records().iter().for_each(|record| file.append(record).unwrap());
        [vec![mode], std::fs::read(folder.path().join("log")).unwrap()].concat()
    };
    (0..).step_by(3).zip(Server::after_games(1024)).map(seed).collect()
}

fn reseal(file: &mut [u8], frames: u8) {
    let mut frame = START_BYTES;
    for _ in 0..frames {
        let Some(length) = field::<u32>(file, frame) else { return };
        let record = frame + FRAME_BYTES..frame + FRAME_BYTES + length as usize;
        let checks = [checksum(&length.to_le_bytes()), file.get(record.clone()).map_or(0, checksum)];
        set_field(file, frame + size_of::<u32>(), checks.map(|check| check as u32));
        frame = record.end;
    }
}

fn records_in(path: &Path) -> Result<Vec<Vec<u8>>> {
    let mut records = Vec::new();
    RecordFile::read(path, |record| {
        records.push(record.to_vec());
        Ok(())
    })?;
    Ok(records)
}

fn check_replay(path: &Path, records: &[Vec<u8>]) {
    let (mut from_file, mut from_peer) = (Client::joined(false), Client::joined(false));
    // Only a file is searched for a way from one run to another.
    let is_one_run = records.iter().all(|record| {
        record.get(7).is_some_and(|flags| flags & 0x80 != 0) && field(record, RUN_IN_RECORD) == Some(RUN)
    });
    if from_file.replayer.replay_file(path).is_ok() && is_one_run {
        records.iter().for_each(|record| _ = from_peer.take(record));
        assert_eq!(from_file.world.state_hash(), from_peer.world.state_hash());
    }
}

fn run(input: &[u8]) -> bool {
    let Some((&mode, bytes)) = input.split_first() else { return false };
    let (mut bytes, path) = (bytes.to_vec(), tempfile::NamedTempFile::new().unwrap().into_temp_path());
    reseal(&mut bytes, mode / 4);
    std::fs::write(&path, &bytes).unwrap();

    let Ok(mut records) = records_in(&path) else {
        assert!(RecordFile::open(&path).is_err(), "a damaged file was opened for appending");
        assert_eq!(std::fs::read(&path).unwrap(), bytes, "a damaged file was changed");
        return false;
    };
    if mode.is_multiple_of(4) {
        check_replay(&path, &records);
    }
    // The first record of a run that the file is unlikely to hold.
    let appended =
        [&(1u64 | 1 << 63).to_le_bytes()[..], b"..", &(checksum(&bytes) as u32 | 2).to_le_bytes()].concat();
    let Ok(mut file) = RecordFile::open(&path) else {
        assert!(records.iter().any(|record| record_seq(record).is_err()), "a good file was refused");
        return false;
    };
    file.append(&appended).unwrap();
    records.push(appended);
    assert_eq!(records_in(&path), Ok(records), "an append must keep every whole record");
    true
}

//! Files that are too long to hold, that have two writers, or whose writer is killed.

use std::fs::File;
use std::io::Write;

use orrery_terrain_core::replication::RecordFile;
use orrery_terrain_core::support::error::TerrainStatus;
use orrery_terrain_core::support::fs::read_file;
use twox_hash::XxHash3_64;

use crate::allocator::with_mebibytes;
use crate::support::status_of;

/// Any payload will do.
fn record(seq: u64) -> Vec<u8> {
    [&seq.to_le_bytes()[..], b"payload"].concat()
}

fn records_in(path: &std::path::Path) -> usize {
    let mut count = 0;
    let add = |_: &[u8]| {
        count += 1;
        Ok(())
    };
    RecordFile::read(path, add).unwrap();
    count
}

#[test]
fn a_file_or_a_record_that_does_not_fit_in_memory() {
    let (path, length) = (tempfile::NamedTempFile::new().unwrap().into_temp_path(), 64u32 << 20);
    drop(RecordFile::open(&path).unwrap());
    let mut file = File::options().append(true).open(&path).unwrap();
    file.write_all(bytemuck::bytes_of(&[length, XxHash3_64::oneshot(&length.to_le_bytes()) as u32])).unwrap();
    File::options().write(true).open(&path).unwrap().set_len(2 * u64::from(length)).unwrap();
    let statuses = with_mebibytes(20, || [status_of(read_file(&path)), status_of(RecordFile::open(&path))]);
    assert_eq!(statuses, [TerrainStatus::OutOfMemory; 2]);
}

#[test]
fn a_record_file_takes_one_writer_at_a_time_and_any_reader() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("records");
    let mut first = RecordFile::open(&path).unwrap();
    first.append(&record(1)).unwrap();
    assert_eq!(status_of(RecordFile::open(&path)), TerrainStatus::Busy);
    assert_eq!(records_in(&path), 1);
    drop(first);
    RecordFile::open(&path).unwrap().append(&record(2)).unwrap();
    assert_eq!(records_in(&path), 2);
}

#[test]
fn a_record_file_whose_writer_was_killed_before_its_first_byte_is_empty() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    assert_eq!(records_in(&path), 0);
    RecordFile::open(&path).unwrap().append(&record(1)).unwrap();
    assert_eq!(records_in(&path), 1);
}

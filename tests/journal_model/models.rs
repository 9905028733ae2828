//! What writers and readers do at once, and what must hold however it falls out.

use std::sync::Arc;

use loom::cell::Cell;
use loom::thread;

use crate::chunk::ChunkWriter;
use crate::grid::{Revision, TerrainGrid, TileRange, TileXY};
use crate::shared::Journal;
use crate::sync::{self, Operation};
use crate::{ChangeCause, GroundChange, GroundCursor, GroundFilter, Publish};

fn model(run: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.max_branches = 10_000;
    builder.check(move || {
        sync::forget_cells();
        run();
    });
}

fn append_beside_a_reader() {
    let mut writer = ChunkWriter::with_room_for(3).unwrap();
    let chunk = writer.chunk().clone();
    let reader = thread::spawn(move || {
        for _ in 0..2 {
            let seen: Vec<_> = chunk.entries().iter().map(|entry| sync::read_cell(entry).revision).collect();
            assert!(matches!(seen[..], [] | [1, 1] | [1, 1, 2]), "{seen:?}");
        }
    });
    for commit in [&[1, 1][..], &[2]] {
        commit.iter().for_each(|&revision| writer.push(GroundChange { revision, ..GroundChange::default() }));
        writer.commit();
    }
    reader.join().unwrap();
}

#[test]
fn a_reader_of_a_chunk_sees_whole_commits_and_only_after_they_are_written() {
    model(append_beside_a_reader);
}

#[test]
#[should_panic(expected = "Causality violation")]
fn a_chunk_needs_its_release() {
    sync::weaken(Operation::StoreLength);
    model(append_beside_a_reader);
}

#[test]
#[should_panic(expected = "Causality violation")]
fn a_chunk_needs_its_acquire() {
    sync::weaken(Operation::LoadLength);
    model(append_beside_a_reader);
}

/// A journal, and ground that its host writes before each publish and reads with no lock of its own.
struct Host {
    journal: Journal,
    ground: Vec<Cell<bool>>,
}

/// A journal's first chunk has no room for the publish after this one.
const FILLS_A_CHUNK: Revision = 10;

type Read = fn(&Journal, &mut GroundCursor, &mut [GroundChange]) -> crate::ChangesRead;

const WAYS_TO_READ: [Read; 3] = [
    Journal::changes_since,
    |journal, cursor, out| journal.view().changes_since(cursor, out),
    |journal, cursor, out| journal.matching_changes_since(cursor, &GroundFilter::default(), out),
];

impl Host {
    /// A host after `publishes`, and a cursor that has read them.
    #[expect(clippy::arc_with_non_send_sync, reason = "loom's threads all run on one")]
    fn after(publishes: Revision, capacity: usize) -> (Arc<Self>, GroundCursor) {
        let grid = TerrainGrid { spacing_mm: 1000, cells_x: 64, cells_y: 64, ..TerrainGrid::default() };
        let ground = (0..publishes + 4).map(|_| Cell::new(false)).collect();
        let host = Self { journal: Journal::new(grid, capacity).unwrap(), ground };
        (1..=publishes).for_each(|revision| assert!(host.publish(revision)));
        let mut cursor = GroundCursor::default();
        host.journal.changes_since(&mut cursor, &mut []);
        (Arc::new(host), cursor)
    }

    /// Adds two entries, if the revision is accepted.
    fn publish(&self, revision: Revision) -> bool {
        self.ground[revision as usize].set(true);
        let changed = TileRange::from(TileXY::default());
        let (cause, feature_tiles) = (ChangeCause::Commit, &[changed]);
        self.journal
            .publish(&Publish { revision, cause, changed, feature_tiles, ..Publish::default() })
            .is_ok()
    }

    /// The revisions that one read finds, or `None` if it is told to reset.
    fn read(&self, way: Read, cursor: &mut GroundCursor) -> Option<Vec<Revision>> {
        let mut entries = [GroundChange::default(); 6];
        let read = way(&self.journal, cursor, &mut entries);
        assert!(!read.more.get());
        let revisions = entries[..read.count].chunks(2).map(|publish| {
            assert!(
                matches!(publish, [first, second] if first.revision == second.revision),
                "half a publish"
            );
            assert!(self.ground[publish[0].revision as usize].get());
            publish[0].revision
        });
        (!read.reset.get()).then(|| revisions.collect())
    }
}

/// The last publish moves to a larger chunk or, if the capacity is small, starts the next.
fn publish_across_chunks(capacity: usize, way: Read) {
    let (host, mut cursor) = Host::after(FILLS_A_CHUNK - 2, capacity);
    let (shared, revisions) = (host.clone(), [FILLS_A_CHUNK - 1, FILLS_A_CHUNK, FILLS_A_CHUNK + 1]);
    let first_chunk = host.journal.view().window;
    let writer = thread::spawn(move || revisions.map(|revision| shared.publish(revision)));
    let mut seen = host.read(way, &mut cursor).unwrap();
    seen.extend(host.read(way, &mut cursor).unwrap());
    writer.join().unwrap();
    seen.extend(host.read(way, &mut cursor).unwrap());
    assert_eq!(seen, revisions);
    assert_eq!(
        first_chunk.end(),
        2 * FILLS_A_CHUNK,
        "the model should change chunks before its last publish"
    );
}

#[test]
fn a_reader_gets_each_publish_whole_and_once_while_the_writer_changes_chunks() {
    for capacity in [0, 100] {
        WAYS_TO_READ.into_iter().for_each(|way| model(move || publish_across_chunks(capacity, way)));
    }
}

#[test]
#[should_panic(expected = "Causality violation")]
fn the_ground_behind_an_entry_needs_the_release_too() {
    sync::weaken(Operation::StoreLength);
    model(|| publish_across_chunks(0, Journal::changes_since));
}

#[test]
fn a_reader_beside_a_reset_is_told_once_and_reads_nothing_from_before_it_afterwards() {
    for way in WAYS_TO_READ {
        model(move || {
            let (host, mut cursor) = Host::after(0, 0);
            let shared = host.clone();
            let writer =
                thread::spawn(move || (shared.publish(2), shared.journal.reset(), shared.publish(1)));
            let mut reads = vec![host.read(way, &mut cursor), host.read(way, &mut cursor)];
            assert_eq!(writer.join().unwrap(), (true, Ok(()), true));
            reads.push(host.read(way, &mut cursor));
            let seen: Vec<Vec<_>> =
                reads.split(Option::is_none).map(|run| run.iter().flatten().flatten().collect()).collect();
            let [before, after] = &seen[..] else { panic!("not one reset: {reads:?}") };
            assert!(matches!(before[..], [] | [2]) && matches!(after[..], [] | [1]), "{reads:?}");
        });
    }
}

#[test]
fn two_writers_take_turns_and_a_reader_gets_what_each_had_accepted() {
    model(|| {
        let (host, mut cursor) = Host::after(0, 0);
        let writers = [1, 2].map(|revision| {
            let host = host.clone();
            thread::spawn(move || host.publish(revision).then_some(revision))
        });
        let mut seen = host.read(Journal::changes_since, &mut cursor).unwrap();
        let accepted: Vec<_> = writers.into_iter().filter_map(|writer| writer.join().unwrap()).collect();
        seen.extend(host.read(Journal::changes_since, &mut cursor).unwrap());
        assert_eq!(seen, accepted);
    });
}

//! Packs: opened, read at every level, asked about, and edited.

use std::sync::Arc;

use orrery_terrain_core::command::{BrushKind, SculptCommand};
use orrery_terrain_core::grid::TerrainGrid;
use orrery_terrain_core::ground::{COARSEST_LEVEL, GroundPageXY, PAGE_CELLS};
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::stream::{GroundPageRequest, GroundTiers, Pack};
use orrery_terrain_core::support::error::Result;
use orrery_terrain_core::world::{TerrainWorldOptions, World};

use super::Target;
use super::framing::{checksum, field, hash_found, seal, set_field};
use super::oracle::{check_answers, check_undo};
use super::stage;

pub const TARGET: Target = Target { seeds, run };

// Places in the footer and in an index entry, from `docs/formats.md`.
pub const FOOTER_BYTES: usize = 48;
const INDEX_OFFSET_AT: usize = 24;
const INDEX_CHECKSUM_AT: usize = 32;
const ENTRY_BYTES: usize = 88;
const CONTENT_HASH_AT: usize = 8;
const CHECKSUMS_AT: usize = 16;
const LENGTHS_AT: usize = 56;
const COARSEST_SAMPLES: usize = 81;

fn seeds() -> Vec<Vec<u8>> {
    let grids =
        [(1, 1), (33, 5), (258, 2)].map(|(cells_x, cells_y)| TerrainGrid { cells_x, cells_y, ..stage::GRID });
    grids.map(|grid| stage::baked(&stage::base_on(grid))).into()
}

/// Mends every checksum, and gives the last entry `content_hash`. Stops where the layout makes no sense.
fn reseal(pack: &mut [u8], content_hash: Option<u64>) -> Option<()> {
    let footer = pack.len().checked_sub(FOOTER_BYTES)?;
    let index: usize = field(pack, footer + INDEX_OFFSET_AT)?;
    let mut entry = index;
    while let Some(planes) = field::<u16>(&pack[..footer], entry.saturating_add(ENTRY_BYTES)) {
        let (mut offset, lengths): (usize, [u32; 5]) =
            (field(pack, entry)?, field(pack, entry + LENGTHS_AT)?);
        let checksums = lengths.map(|length| {
            let level = offset..offset.saturating_add(length as usize);
            offset = level.end;
            pack.get(level).map_or(0, checksum)
        });
        set_field(pack, entry + CHECKSUMS_AT, checksums);
        let next = entry + ENTRY_BYTES + 2 + COARSEST_SAMPLES * (4 + planes.count_ones() as usize);
        content_hash
            .filter(|_| next >= footer)
            .inspect(|&hash| set_field(pack, entry + CONTENT_HASH_AT, hash));
        entry = next;
    }
    set_field(pack, footer + INDEX_CHECKSUM_AT, pack.get(index..footer).map_or(0, checksum));
    seal(&mut pack[footer..]);
    Some(())
}

pub fn open(input: &[u8], content_hash: Option<u64>) -> Result<Arc<Pack>> {
    let mut pack = input.to_vec();
    reseal(&mut pack, content_hash);
    Pack::new(Box::new(pack)).map(Arc::new)
}

fn world_on(pack: &Arc<Pack>) -> World {
    World::streamed(pack.clone(), &TerrainWorldOptions::default()).unwrap()
}

/// Lands the map's last page at one level.
fn refine(world: &World, level: u8) -> Result<()> {
    let (snapshot, last) = (world.query(), |cells: u32| ((cells - 1) / PAGE_CELLS) as i32);
    let page = GroundPageXY { x: last(snapshot.grid().cells_x), y: last(snapshot.grid().cells_y) };
    let overlay = snapshot.read_overlay(GroundPageRequest { page, level, ..GroundPageRequest::default() })?;
    assert_eq!(world.land([&overlay].into_iter()), Ok(1));
    assert_eq!(world.state_hash(), snapshot.state_hash(), "the hash depends on what is resident");
    check_answers(&world.query());
    Ok(())
}

fn edit_and_evict(world: &World, pack: &Arc<Pack>) {
    let grid = *pack.base().grid();
    let rim = |origin_mm: i32, cells: u32| {
        (i64::from(origin_mm) + i64::from(cells) * i64::from(grid.spacing_mm)) as i32
    };
    let step = SculptCommand {
        centre_x_mm: rim(grid.origin_x_mm, grid.cells_x),
        centre_y_mm: rim(grid.origin_y_mm, grid.cells_y),
        radius_mm: grid.spacing_mm,
        ..stage::step(BrushKind::ALL[world.state_hash() as usize % BrushKind::ALL.len()])
    };
    check_undo(world, &step);
    _ = world.apply(&step, None);
    let hash = world.state_hash();
    world.set_interest(&[], &GroundTiers::default()).unwrap();
    check_answers(&world.query());
    let copy = world_on(pack);
    copy.load(&world.query().save(), ChangedBase::Refuse).unwrap();
    assert_eq!([world.state_hash(), copy.state_hash()], [hash; 2]);
}

fn run(input: &[u8]) -> bool {
    let Ok(mut pack) = open(input, None) else { return false };
    let mut world = world_on(&pack);
    check_answers(&world.query());
    let refused = (1..COARSEST_LEVEL).rev().filter(|&level| refine(&world, level).is_err()).count();
    if let Err(failure) = refine(&world, 0) {
        let Some(forged) = hash_found(&failure).and_then(|hash| open(input, Some(hash)).ok()) else {
            return false;
        };
        (world, pack) = (world_on(&forged), forged);
        if refine(&world, 0).is_err() {
            return false;
        }
    }
    edit_and_evict(&world, &pack);
    refused == 0
}

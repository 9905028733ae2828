//! The two worlds, their snapshots, and the calls that must not change their ground.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use orrery_terrain_core::ffi::pack::*;
use orrery_terrain_core::ffi::query::*;
use orrery_terrain_core::ffi::save::*;
use orrery_terrain_core::ffi::streaming::*;
use orrery_terrain_core::ffi::world::*;
use orrery_terrain_core::grid::TerrainGrid;
use orrery_terrain_core::ground::GroundPageXY;
use orrery_terrain_core::query::Snapshot;
use orrery_terrain_core::stream::{GroundPageRequest, GroundTiers, Overlay};
use orrery_terrain_core::support::error::TerrainStatus;
use orrery_terrain_core::world::FeatureEdit;
use orrery_terrain_core::world::{TerrainWorldOptions, VectorLevel, World};

use super::super::stage;
use super::Dice;

/// What a call gives through its `Out`, if it succeeds. A handle is one count of an `Arc`.
pub fn made<T>(call: impl FnOnce(Option<&mut *const T>) -> TerrainStatus) -> Result<Arc<T>, TerrainStatus> {
    let mut handle = null();
    let status = call(Some(&mut handle));
    assert_eq!(status == TerrainStatus::Ok, !handle.is_null());
    if handle.is_null() { Err(status) } else { Ok(unsafe { Arc::from_raw(handle) }) }
}

pub fn query(world: &World) -> Arc<Snapshot> {
    unsafe { Arc::from_raw(orrery_world_query(Some(world))) }
}

fn save(snapshot: &Snapshot) -> Vec<u8> {
    let bytes = made(|out| orrery_query_save(Some(snapshot), out)).unwrap();
    unsafe { std::slice::from_raw_parts(orrery_bytes_data(Some(&bytes)), orrery_bytes_size(Some(&bytes))) }
        .to_vec()
}

/// Worlds on a grid of the fuzzer's own. The streamed one runs on the narrowest vectors that the CPU has.
fn worlds_on(grid: &TerrainGrid) -> [Arc<World>; 2] {
    let heights: Vec<_> =
        (0..(grid.cells_x + 1) * (grid.cells_y + 1)).map(|post| post as i32 % 97 * 31).collect();
    let options =
        TerrainWorldOptions { history_bytes: 30_000, journal_capacity: 0, ..TerrainWorldOptions::default() };
    let resident =
        made(|out| unsafe { orrery_world_create_abi2(Some(grid), heights.as_ptr(), Some(&options), out) })
            .unwrap();
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let path = CString::new(file.to_str().unwrap()).unwrap();
    let baked =
        unsafe { orrery_query_bake_pack(Arc::as_ptr(&query(&resident)), path.as_ptr(), None, null_mut()) };
    assert_eq!(baked, TerrainStatus::Ok);
    let open = |&vector_level| {
        let options = TerrainWorldOptions { vector_level, ..options };
        made(|out| unsafe { orrery_world_open_pack_abi2(path.as_ptr(), Some(&options), out) }).ok()
    };
    let worlds = [resident, VectorLevel::ALL[1..].iter().find_map(open).unwrap()];
    worlds.iter().for_each(|world| _ = world.masks().register(&stage::MASK, 2, 2).unwrap());
    worlds
}

pub struct Twins {
    /// Resident, then streamed.
    pub worlds: [Arc<World>; 2],
    pub edits: Vec<Arc<FeatureEdit>>,
    /// Older snapshots of both, and the save that they gave then.
    held: ([Arc<Snapshot>; 2], Vec<u8>),
    /// Read, and not yet landed.
    overlay: Option<Arc<Overlay>>,
}

impl Twins {
    pub fn new(dice: &Dice<'_>) -> Self {
        let worlds =
            if dice.grid == stage::GRID { [false, true].map(stage::world) } else { worlds_on(&dice.grid) };
        orrery_world_set_far_data(Some(&worlds[1]), true.into());
        Self { held: Self::saved(&worlds), worlds, edits: Vec::new(), overlay: None }
    }

    fn saved(worlds: &[Arc<World>; 2]) -> ([Arc<Snapshot>; 2], Vec<u8>) {
        let snapshots = worlds.each_ref().map(|world| query(world));
        let [resident, streamed] = snapshots.each_ref().map(|snapshot| save(snapshot));
        assert!(resident == streamed, "a save depends on what is resident");
        (snapshots, resident)
    }

    /// The hash that both must have.
    pub fn hash(&self) -> u64 {
        let [resident, streamed] = self.worlds.each_ref().map(|world| orrery_world_state_hash(Some(world)));
        assert_eq!(resident, streamed, "the worlds have parted ways");
        resident
    }

    pub fn hold_snapshots(&mut self) {
        self.held = Self::saved(&self.worlds);
    }

    pub fn some_snapshot(&self, dice: &mut Dice<'_>) -> Arc<Snapshot> {
        let which = dice.below(2) as usize;
        if dice.any() { self.held.0[which].clone() } else { query(&self.worlds[which]) }
    }

    pub fn load_held_snapshot(&mut self, dice: &mut Dice<'_>) {
        let (snapshots, save) = &self.held;
        let cut = if dice.is_wild() { 1 + dice.below(save.len() as u32) as usize } else { 0 };
        let expected = if cut == 0 { orrery_query_state_hash(Some(&snapshots[0])) } else { self.hash() };
        for world in &self.worlds {
            let status =
                unsafe { orrery_world_load(Arc::as_ptr(world), save.as_ptr(), save.len() - cut, None) };
            assert_eq!(status == TerrainStatus::Ok, cut == 0, "{status:?}");
        }
        assert_eq!(self.hash(), expected);
    }

    pub fn stream(&self, dice: &mut Dice<'_>) {
        let points: Vec<_> = (0..dice.below(3)).map(|_| dice.place()).collect();
        let tiers = GroundTiers {
            finest_reach_cells: dice.tame(64),
            budget_bytes: 9 * dice.tame(65_536) as usize,
            padding: 0,
        };
        let (world, first, count) = (Arc::as_ptr(&self.worlds[1]), points.as_ptr(), points.len());
        if dice.any() {
            unsafe { orrery_world_set_interest(world, first, count, Some(&tiers)) };
        } else if unsafe { orrery_world_stream(world, first, count, Some(&tiers), None, null_mut()) }
            == TerrainStatus::Ok
        {
            assert_eq!(unsafe { orrery_world_wanted_overlays(Some(&self.worlds[1]), null_mut(), 0) }, 0);
        }
        self.hash();
    }

    /// Any calls may come between the read and the landing.
    pub fn read_or_land_overlay(&mut self, dice: &mut Dice<'_>) {
        if let Some(overlay) = self.overlay.take() {
            let status =
                unsafe { orrery_world_land(Arc::as_ptr(&self.worlds[1]), &Arc::as_ptr(&overlay), 1) };
            assert_eq!(status, TerrainStatus::Ok);
            self.hash();
        } else {
            let page = GroundPageXY { x: dice.tame(2) as i32, y: dice.signed(0) };
            let request =
                GroundPageRequest { page, level: dice.tame(5) as u8, ..GroundPageRequest::default() };
            let snapshot = self.some_snapshot(dice);
            self.overlay =
                made(|out| unsafe { orrery_query_read_overlay(Arc::as_ptr(&snapshot), Some(&request), out) })
                    .ok();
        }
    }

    /// Nothing that was done since has reached the held snapshots.
    pub fn outlive_the_worlds(self) {
        Self::saved(&self.worlds);
        drop(self.worlds);
        assert!(self.held.0.iter().all(|snapshot| save(snapshot) == self.held.1), "a snapshot has changed");
    }
}

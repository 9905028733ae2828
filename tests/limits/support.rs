//! Level worlds, on which a few bytes of save or record stand for many megabytes of ground.

use std::sync::{Arc, mpsc};

use orrery_terrain_core::command::{BrushFalloff, SculptCommand};
use orrery_terrain_core::feature::{Feature, FeatureKind, FeatureOp, FeaturePoint};
use orrery_terrain_core::grid::TerrainGrid;
use orrery_terrain_core::ground::Base;
use orrery_terrain_core::replication::*;
use orrery_terrain_core::stream::{Pack, PackWriter};
use orrery_terrain_core::support::error::{Result, TerrainStatus};
use orrery_terrain_core::world::{TerrainWorldOptions, World};

/// 8,192 tiles, whose heights take 35 MiB once they are edited.
pub fn grid() -> TerrainGrid {
    TerrainGrid::with_cells(4096, 2048)
}

pub const TILES: u32 = 8192;

pub fn world_taking(max_incoming_tiles: u32) -> Arc<World> {
    let options = TerrainWorldOptions { max_incoming_tiles, ..TerrainWorldOptions::default() };
    World::new(Base::flat(grid()).unwrap(), &options).unwrap().into()
}

pub fn world() -> Arc<World> {
    world_taking(0)
}

/// Lifts all the ground within this many metres of the origin.
pub fn lift(metres: u32) -> SculptCommand {
    let falloff = BrushFalloff::Constant;
    SculptCommand {
        stroke: 1,
        falloff,
        radius_mm: metres * 1000,
        strength_mm: 100,
        ..SculptCommand::default()
    }
}

/// Covers the whole map.
pub fn vast(id: u64, kind: FeatureKind) -> (FeatureOp, &'static [FeaturePoint]) {
    let feature =
        Feature { id, kind, height_mm: 5, half_x_mm: 9_000_000, half_y_mm: 9_000_000, ..Feature::default() };
    (FeatureOp { feature, ..FeatureOp::default() }, &[])
}

pub fn status_of<T>(result: Result<T>) -> TerrainStatus {
    result.map_or_else(|failure| failure.status, |_| TerrainStatus::Ok)
}

/// An authority, and the records that it sends.
pub fn serve(world: &Arc<World>) -> (Authority, mpsc::Receiver<Vec<u8>>) {
    let (send, sent) = mpsc::channel();
    let sink = move |_, record: &[u8]| _ = send.send(record.to_vec());
    (Authority::new(world.clone(), &SculptAuthorityOptions::default(), sink).unwrap(), sent)
}

pub fn follow(server: &Authority, world: &Arc<World>, options: &SculptReplayerOptions) -> Replayer {
    let mut replayer = Replayer::new(world.clone(), options).unwrap();
    replayer.join(server.log().checkpoint().unwrap().bytes()).unwrap();
    replayer
}

/// A pack of level ground.
pub fn pack_of(grid: TerrainGrid) -> Vec<u8> {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut writer = PackWriter::create(grid, &path).unwrap();
    writer.fill_rest(0).and_then(|()| writer.finish()).unwrap();
    std::fs::read(path).unwrap()
}

/// The same ground as `world`, streamed.
pub fn streamed() -> Arc<World> {
    World::streamed(Pack::new(Box::new(pack_of(grid()))).unwrap(), &TerrainWorldOptions::default())
        .unwrap()
        .into()
}

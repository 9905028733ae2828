//! One base, in memory and as a pack, and worlds that act scripts out on it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use orrery_terrain_core::command::SculptCommand;
use orrery_terrain_core::grid::{TerrainGrid, WorldXY};
use orrery_terrain_core::ground::{Base, BaseLayers};
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::journal::ChangeCause;
use orrery_terrain_core::stream::{GroundTiers, Pack, PackSource, PackWriter};
use orrery_terrain_core::support::error::{Error, Result, TerrainStatus};
use orrery_terrain_core::world::FeatureEdit;
use orrery_terrain_core::world::{TerrainWorldOptions, VectorLevel, World};

use super::script::Action;

/// Four pages. The map ends inside a tile one way, and on a tile's border the other.
pub const GRID: TerrainGrid = TerrainGrid {
    origin_x_mm: -33_333,
    origin_y_mm: 777,
    spacing_mm: 700,
    cells_x: 301,
    cells_y: 288,
    tile_cells: 32,
};
/// Stands for the one mask's id in a script.
pub const MASK_PLACEHOLDER: u64 = 1;

pub struct Stage {
    base: Arc<Base>,
    pack: Vec<u8>,
}

fn rough_base(grid: TerrainGrid) -> Base {
    let posts = (0..=grid.cells_y as i32).flat_map(|y| (0..=grid.cells_x as i32).map(move |x| (x, y)));
    let heights: Vec<_> = posts
        .clone()
        .map(|(x, y)| ((x * 3 + y) % 122 - 61).abs() * 300 + (x * 7919 + y * 104_729) % 401)
        .collect();
    let mut layers = BaseLayers::new(grid).unwrap();
    layers
        .set_paint(
            2,
            &posts.clone().map(|(x, y)| if x > 240 { (x + y) as u8 } else { 0 }).collect::<Vec<_>>(),
        )
        .unwrap();
    let cells = posts.filter(|&(x, y)| x < grid.cells_x as i32 && y < grid.cells_y as i32);
    layers
        .set_classes(&cells.map(|(x, y)| if y > 250 { (x / 5 % 16) as u8 } else { 0 }).collect::<Vec<_>>())
        .unwrap();
    Base::from_heights(grid, &heights).unwrap().with_layers(layers).unwrap()
}

/// With a short reach the budget holds about one page, so that edits evict each other's.
pub fn tiers(finest_reach_cells: u32) -> GroundTiers {
    let budget_bytes = if finest_reach_cells < 50 { 600_000 } else { GroundTiers::default().budget_bytes };
    GroundTiers { finest_reach_cells, budget_bytes, ..GroundTiers::default() }
}

pub fn vector_levels() -> impl Iterator<Item = VectorLevel> {
    let has = |&vector_level: &VectorLevel| {
        World::new(
            Stage::small_base(),
            &TerrainWorldOptions { vector_level, ..TerrainWorldOptions::default() },
        )
        .is_ok()
    };
    VectorLevel::ALL.iter().copied().filter(has)
}

impl Stage {
    pub fn get() -> &'static Self {
        static STAGE: LazyLock<Stage> = LazyLock::new(|| {
            let (base, folder) = (rough_base(GRID), tempfile::tempdir().unwrap());
            PackWriter::bake(&base, &folder.path().join("pack"), |_, _| true).unwrap();
            Stage { base: Arc::new(base), pack: std::fs::read(folder.path().join("pack")).unwrap() }
        });
        &STAGE
    }

    pub fn small_base() -> Arc<Base> {
        static BASE: LazyLock<Arc<Base>> =
            LazyLock::new(|| Arc::new(rough_base(TerrainGrid { cells_x: 41, cells_y: 64, ..GRID })));
        BASE.clone()
    }

    pub fn player(&'static self, streamed: bool, vector_level: VectorLevel) -> Player {
        let options =
            TerrainWorldOptions { vector_level, history_bytes: 150_000, ..TerrainWorldOptions::default() };
        let reads_fail = Arc::new(AtomicBool::new(false));
        let world = match streamed {
            true => World::streamed(
                Pack::new(Box::new(Source(&self.pack, reads_fail.clone()))).unwrap(),
                &options,
            ),
            false => World::new(self.base.clone(), &options),
        };
        let world = Arc::new(world.unwrap());
        world.set_far_data(true).unwrap();
        let mask = world.masks().register(&[0, 65535, 20_000, 50_000, 9, 33_000], 3, 2).unwrap();
        Player { save: world.query().save(), world, batches: false, mask, edits: Vec::new(), reads_fail }
    }
}

struct Source(&'static Vec<u8>, Arc<AtomicBool>);

impl PackSource for Source {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        if self.1.load(Ordering::Relaxed) {
            return Err(Error { status: TerrainStatus::Io, message: "the disk is away".into() });
        }
        self.0.read_at(offset, out)
    }
}

pub struct Player {
    pub world: Arc<World>,
    /// Whether an action's commands go in one call.
    pub batches: bool,
    pub mask: u64,
    edits: Vec<FeatureEdit>,
    save: Vec<u8>,
    reads_fail: Arc<AtomicBool>,
}

impl Player {
    pub fn fail_reads(&self, fail: bool) {
        self.reads_fail.store(fail, Ordering::Relaxed);
    }

    pub fn make_everything_resident(&self) {
        self.stream(WorldXY::default(), 2048);
    }

    fn stream(&self, point: WorldXY, finest_reach_cells: u32) {
        self.world.stream(&[point], &tiers(finest_reach_cells), |_, _| true).unwrap();
    }

    /// Whether each part of the action was accepted.
    pub fn perform(&mut self, action: &Action) -> Vec<bool> {
        let accepted = match action {
            Action::Sculpt(commands, limits) => {
                let with_mask =
                    |command: &SculptCommand| SculptCommand { mask: command.mask * self.mask, ..*command };
                let commands: Vec<_> = commands.iter().map(with_mask).collect();
                if !self.batches {
                    return commands
                        .iter()
                        .map(|command| self.world.apply(command, limits.as_ref()).is_ok())
                        .collect();
                }
                let mut accepted = vec![true; commands.len()];
                let batch =
                    self.world.apply_batch(&commands, limits.as_ref(), |index, _| accepted[index] = false);
                return batch.map_or(vec![false; commands.len()], |()| accepted);
            }
            Action::Features(ops) => {
                let ops: Vec<_> = ops.iter().map(|(op, points)| (*op, &points[..])).collect();
                self.world
                    .apply_feature_ops(&ops, ChangeCause::Commit)
                    .map(|edit| self.edits.push(edit))
                    .is_ok()
            }
            Action::UndoFeatures(which) => {
                !self.edits.is_empty()
                    && self
                        .world
                        .apply_feature_edit(&which.get(&self.edits).inverse(), ChangeCause::Undo)
                        .is_ok()
            }
            Action::Stream(point, reach) => {
                self.stream(*point, *reach);
                true
            }
            Action::Save => {
                self.save = self.world.query().save();
                true
            }
            Action::Load => self.world.load(&self.save, ChangedBase::Refuse).is_ok(),
        };
        vec![accepted]
    }
}

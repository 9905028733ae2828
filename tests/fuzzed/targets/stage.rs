//! A small world, and a short game on it that seeds are made from.

use std::sync::{Arc, LazyLock, mpsc};

use orrery_terrain_core::command::*;
use orrery_terrain_core::feature::*;
use orrery_terrain_core::grid::TerrainGrid;
use orrery_terrain_core::ground::{Base, BaseLayers};
use orrery_terrain_core::journal::ChangeCause;
use orrery_terrain_core::replication::{Authority, Replayer, SculptAuthorityOptions, SculptReplayerOptions};
use orrery_terrain_core::stream::{Pack, PackWriter};
use orrery_terrain_core::world::{TerrainWorldOptions, World};

use super::framing::{seal, set_field};

/// As small as a map can be that has two pages, whole tiles, and tiles cut by each rim.
pub const GRID: TerrainGrid = TerrainGrid {
    origin_x_mm: -128_000,
    origin_y_mm: -16_000,
    spacing_mm: 500,
    cells_x: 262,
    cells_y: 37,
    tile_cells: 32,
};

/// A slope with a little paint and a few holes. It packs small, so a fuzzer's changes fall mostly on structure.
pub fn base_on(grid: TerrainGrid) -> Base {
    let (cells_x, cells_y) = (grid.cells_x as usize, grid.cells_y as usize);
    let posts = || (0..=cells_y).flat_map(|y| (0..=cells_x).map(move |x| (x, y)));
    let mut layers = BaseLayers::new(grid).unwrap();
    for layer in [1, 4] {
        let weights: Vec<_> = posts().map(|(x, _)| if x + 3 > cells_x { 100 } else { 0 }).collect();
        layers.set_paint(layer, &weights).unwrap();
    }
    let holes: Vec<_> = (0..cells_x * cells_y).map(|cell| u8::from(cell + 1 == cells_x)).collect();
    layers.cut_holes(&holes).unwrap();
    let heights: Vec<_> = posts().map(|(x, y)| (x % 256) as i32 * 10 - y as i32 * 30).collect();
    Base::from_heights(grid, &heights).unwrap().with_layers(layers).unwrap()
}

pub fn baked(base: &Base) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    PackWriter::bake(base, &file, |_, _| true).unwrap();
    std::fs::read(file).unwrap()
}

pub const MASK: [u16; 4] = [0, 40_000, 65_535, 7];

pub fn mask_id() -> u64 {
    MaskRegistry::default().register(&MASK, 2, 2).unwrap()
}

/// An unedited world.
pub fn world(streamed: bool) -> Arc<World> {
    static BASE: LazyLock<Arc<Base>> = LazyLock::new(|| base_on(GRID).into());
    static PACK: LazyLock<Arc<Pack>> = LazyLock::new(|| Pack::new(Box::new(baked(&BASE))).unwrap().into());
    let options = TerrainWorldOptions::default();
    let world =
        if streamed { World::streamed(PACK.clone(), &options) } else { World::new(BASE.clone(), &options) };
    let world = world.unwrap();
    world.masks().register(&MASK, 2, 2).unwrap();
    world.into()
}

/// A step over the corner where both pages and four tiles meet, at the world's origin.
pub fn step(brush: BrushKind) -> SculptCommand {
    SculptCommand {
        stroke: 1 + u32::from(brush.0),
        brush,
        radius_mm: 900,
        strength_mm: 40,
        paint_layer: 2,
        channel_value: 3,
        mask: if brush == BrushKind::Stamp { mask_id() } else { 0 },
        ..SculptCommand::default()
    }
}

pub const POINTS: [FeaturePoint; 3] = [
    FeaturePoint { x_mm: -2000, y_mm: 0, height_mm: 0, half_width_mm: 0 },
    FeaturePoint { x_mm: 1000, y_mm: -900, height_mm: 300, half_width_mm: 700 },
    FeaturePoint { x_mm: 500, y_mm: 1500, height_mm: 0, half_width_mm: 0 },
];

/// One feature of each outline.
pub fn features() -> [Feature; 4] {
    let plate =
        Feature { id: 1, half_x_mm: 900, half_y_mm: 600, batter_reach_mm: 1500, ..Feature::default() };
    [
        plate,
        Feature { id: 2, shape: FeatureShape::Disc, sets_class: true.into(), ground_class: 2, ..plate },
        Feature { id: 3, kind: FeatureKind::KeepOut, shape: FeatureShape::Polygon, ..plate },
        Feature { id: 4, kind: FeatureKind::Path, ..plate },
    ]
}

pub struct Server {
    pub world: Arc<World>,
    pub authority: Authority,
    sent: mpsc::Receiver<Vec<u8>>,
}

impl Server {
    pub fn new(max_record_bytes: u32) -> Self {
        let (world, (send, sent)) = (world(false), mpsc::channel());
        let options = SculptAuthorityOptions { max_record_bytes, ..SculptAuthorityOptions::default() };
        let sink = move |_, record: &[u8]| send.send(record.to_vec()).unwrap();
        Self { authority: Authority::new(world.clone(), &options, sink).unwrap(), world, sent }
    }

    /// One server for each brush and each feature, after a game that makes every kind of record of it.
    pub fn after_games(max_record_bytes: u32) -> impl Iterator<Item = Self> {
        let sculpted = BrushKind::ALL.iter().map(move |&brush| {
            let mut server = Self::new(max_record_bytes);
            server.authority.apply(&step(BrushKind::Raise), None).unwrap();
            for kind in
                [SculptKind::Brush, SculptKind::EndStroke, SculptKind::UndoStroke, SculptKind::RedoStroke]
            {
                // A step that moved nothing has nothing to undo.
                _ = server
                    .authority
                    .apply(&SculptCommand { kind, ..step(brush) }, Some(&SculptLimits::UNLIMITED));
            }
            server
        });
        let built = features().into_iter().map(move |feature| {
            let mut server = Self::new(max_record_bytes);
            let ops = [feature, Feature { id: 9, height_mm: 900, ..feature }]
                .map(|feature| (FeatureOp { feature, ..FeatureOp::default() }, &POINTS[..]));
            server.authority.commit(&ops[..1], None).unwrap();
            let edit = server.authority.commit(&ops[1..], None).unwrap();
            server.authority.apply_feature_edit(&edit.inverse(), ChangeCause::Undo, None).unwrap();
            server.authority.commit(&ops[1..], None).unwrap();
            server
        });
        sculpted.chain(built).map(|mut server| {
            server.authority.record_hash().unwrap();
            server
        })
    }

    /// The records made since the last call. Their run is made 1, so that a corpus serves in any process.
    pub fn records(&self) -> Vec<Vec<u8>> {
        let mut records: Vec<_> = self.sent.try_iter().collect();
        records.iter_mut().for_each(|record| set_field(record, RUN_IN_RECORD, RUN));
        records
    }
}

pub const RUN: u32 = 1;
pub const RUN_IN_RECORD: usize = 10;
const RUN_IN_FIRST_CHECKPOINT: usize = 29;

pub struct Client {
    pub world: Arc<World>,
    pub replayer: Replayer,
}

impl Client {
    pub fn new(streamed: bool) -> Self {
        let world = world(streamed);
        Self { replayer: Replayer::new(world.clone(), &SculptReplayerOptions::default()).unwrap(), world }
    }

    /// A client at the start of the log.
    pub fn joined(streamed: bool) -> Self {
        static START: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let mut bytes = Server::new(1024).authority.log().checkpoint().unwrap().bytes().to_vec();
            set_field(&mut bytes, RUN_IN_FIRST_CHECKPOINT, RUN);
            seal(&mut bytes);
            bytes
        });
        let mut client = Self::new(streamed);
        client.replayer.join(&START).unwrap();
        client
    }

    /// Applies the record if it is the next. One that fails must leave the ground alone.
    pub fn take(&mut self, record: &[u8]) -> bool {
        let (seq, hash) = (self.replayer.seq(), self.world.state_hash());
        let outcome = self.replayer.receive(record).and_then(|()| self.replayer.apply(u64::MAX));
        if self.replayer.seq() == seq {
            assert_eq!(self.world.state_hash(), hash, "{outcome:?} changed the ground");
        }
        outcome.is_ok() && self.replayer.seq() > seq
    }
}

//! Arguments from a fuzzer's bytes: most are of the kind that a game passes, and any value can come up.

use arbitrary::{Arbitrary, Unstructured};
use orrery_terrain_core::command::*;
use orrery_terrain_core::feature::*;
use orrery_terrain_core::grid::{TerrainGrid, WorldXY};
use orrery_terrain_core::query::GroundRect;

use super::super::stage;

pub struct Dice<'a> {
    bytes: Unstructured<'a>,
    pub grid: TerrainGrid,
}

impl<'a> Dice<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        let mut dice = Self { bytes: Unstructured::new(input), grid: stage::GRID };
        if dice.is_wild() {
            let (cells_x, cells_y) = (1 + dice.below(300), 1 + dice.below(70));
            let (origin_x_mm, origin_y_mm, spacing_mm) =
                (dice.signed(99_999), dice.signed(99_999), dice.tame(9999).max(1));
            dice.grid = TerrainGrid { origin_x_mm, origin_y_mm, spacing_mm, cells_x, cells_y, ..stage::GRID };
        }
        dice
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn any<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.bytes.arbitrary().unwrap_or_default()
    }

    pub fn below(&mut self, end: u32) -> u32 {
        self.bytes.int_in_range(0..=end - 1).unwrap_or_default()
    }

    pub fn is_wild(&mut self) -> bool {
        self.any::<u8>() >= 248
    }

    /// Mostly below `end`.
    pub fn tame(&mut self, end: u32) -> u32 {
        if self.is_wild() { self.any() } else { self.below(end) }
    }

    /// Mostly within `most` of 0.
    pub fn signed(&mut self, most: i32) -> i32 {
        (self.tame(2 * most as u32 + 1) as i32).wrapping_sub(most)
    }

    /// Mostly one of an enum's named values.
    pub fn byte_of<T: bytemuck::Pod>(&mut self, named: &[T]) -> T {
        if self.is_wild() {
            bytemuck::cast(self.any::<u8>())
        } else {
            named[self.below(named.len() as u32) as usize]
        }
    }

    pub fn real(&mut self, most: i32) -> f64 {
        if self.is_wild() { self.any() } else { f64::from(self.signed(most * 8)) / 8.0 }
    }

    /// Mostly the rim, or a border of a tile or a page.
    fn post(&mut self, cells: u32) -> u32 {
        [cells, 0, 32, 256, self.below(cells + 1)][self.below(5) as usize].min(cells)
    }

    fn length_mm(&mut self, most_cells: u32) -> u32 {
        self.tame(self.grid.spacing_mm.saturating_mul(most_cells).min(u16::MAX.into()))
    }

    fn place_mm(&mut self) -> [i64; 2] {
        let TerrainGrid { origin_x_mm, origin_y_mm, spacing_mm, cells_x, cells_y, .. } = self.grid;
        [(origin_x_mm, cells_x), (origin_y_mm, cells_y)].map(|(origin_mm, cells)| {
            let quarters = 4 * i64::from(self.post(cells)) + i64::from(self.signed(12));
            (quarters / 4)
                .saturating_mul(spacing_mm.into())
                .saturating_add(quarters % 4 * i64::from(spacing_mm / 4) + i64::from(origin_mm))
        })
    }

    pub fn place(&mut self) -> WorldXY {
        let [x, y] = if self.is_wild() { self.any() } else { self.place_mm().map(|mm| mm as f64 / 1000.0) };
        WorldXY { x, y }
    }

    pub fn rect(&mut self) -> GroundRect {
        let [(x, width), (y, height)] = [self.grid.cells_x, self.grid.cells_y].map(|cells| {
            let length = self.tame(40);
            ((self.post(cells).saturating_sub(self.below(40)) as i32).wrapping_add(self.signed(0)), length)
        });
        GroundRect { x, y, width, height }
    }

    pub fn command(&mut self) -> SculptCommand {
        let kind = if self.below(4) == 3 { self.byte_of(&SculptKind::ALL[1..4]) } else { SculptKind::Brush };
        let mut command =
            SculptCommand { kind, stroke: self.tame(3).wrapping_add(1), ..SculptCommand::default() };
        if kind != SculptKind::Brush {
            return command;
        }
        [command.centre_x_mm, command.centre_y_mm] = self.place_mm().map(|mm| mm as i32);
        (command.brush, command.falloff) = (self.byte_of(BrushKind::ALL), self.byte_of(BrushFalloff::ALL));
        (command.radius_mm, command.strength_mm) = (self.length_mm(20), self.signed(3000));
        match command.brush {
            BrushKind::Stamp => command.stamp_blend = self.byte_of(StampBlend::ALL),
            BrushKind::Paint => (command.paint_layer, command.opacity) = (self.tame(16) as u8, self.any()),
            BrushKind::PaintChannel => command.channel_value = self.tame(16) as u8,
            BrushKind::Flatten => {
                (command.flatten_direction, command.target_mm) =
                    (self.byte_of(FlattenDirection::ALL), self.signed(3000));
            }
            BrushKind::Noise => (command.seed, command.scale_mm) = (self.tame(9), self.length_mm(9)),
            BrushKind::Terrace => (command.target_mm, command.scale_mm) = (self.signed(99), self.tame(999)),
            BrushKind::Erode => command.repose = self.tame(255) as u16,
            BrushKind::Smooth => command.width_mm = self.length_mm(9),
            tool if tool.is_tool() => {
                (command.length_mm, command.width_mm, command.depth_mm) =
                    (self.length_mm(20), self.length_mm(9), self.tame(2000));
                (command.target_mm, command.rise_mm, command.tilt) =
                    (self.signed(3000), self.signed(3000), self.signed(2000) as i16);
                (command.volume_cm3, command.material) =
                    (self.tame(u16::MAX.into()).wrapping_mul(999), self.tame(16) as u8);
            }
            _ => (),
        }
        if self.any() {
            (command.angle, command.aspect, command.hardness) =
                (self.any(), self.tame(1024) as u16, self.any());
        }
        if command.brush == BrushKind::Stamp || self.below(4) == 3 {
            (command.mask, command.mask_zero) = (stage::mask_id(), self.any());
            command.mask_flags = BrushMaskFlags(self.tame(8) as u8);
        }
        command
    }

    pub fn limits(&mut self) -> Option<SculptLimits> {
        self.any::<bool>().then(|| SculptLimits {
            keep_out_margin_mm: self.length_mm(9),
            max_dig_mm: self.tame(3000),
            max_pile_mm: self.tame(3000),
            paint_holes: self.any::<bool>().into(),
            ..SculptLimits::UNLIMITED
        })
    }

    /// The op points into the list beside it.
    pub fn feature_op(&mut self) -> (FeatureOp, Vec<FeaturePoint>) {
        let [centre_x_mm, centre_y_mm] = self.place_mm().map(|mm| mm as i32);
        let mut feature = Feature {
            id: u64::from(self.tame(4).wrapping_add(1)),
            centre_x_mm,
            centre_y_mm,
            height_mm: self.signed(3000),
            half_x_mm: self.length_mm(20),
            half_y_mm: self.length_mm(20),
            kind: self.byte_of(FeatureKind::ALL),
            shape: self.byte_of(FeatureShape::ALL),
            batter_reach_mm: self.length_mm(20),
            ..Feature::default()
        };
        if self.any() {
            (feature.earthworks, feature.angle) = (self.byte_of(FeatureEarthworks::ALL), self.any());
            (feature.sets_class, feature.ground_class) = (self.any::<bool>().into(), self.tame(16) as u8);
            (feature.tilt_x_mm, feature.tilt_y_mm) = (self.signed(127), self.signed(127));
            (feature.cut_slope_mm, feature.fill_slope_mm) = (self.tame(3000), self.tame(3000));
        }
        let has_points = feature.kind == FeatureKind::Path || feature.shape == FeatureShape::Polygon;
        let count = if has_points { 2 + self.below(4) } else { 0 };
        let point = |_| FeaturePoint {
            x_mm: self.signed(9000),
            y_mm: self.signed(9000),
            height_mm: self.signed(999),
            half_width_mm: self.length_mm(4),
        };
        let points: Vec<_> = (0..count).map(point).collect();
        (feature.points, feature.point_count) =
            (bytemuck::cast(points.as_ptr().expose_provenance()), points.len());
        let kind = if self.any() { FeatureOpKind::Insert } else { self.byte_of(FeatureOpKind::ALL) };
        (FeatureOp { kind, feature, rank: if self.is_wild() { self.any() } else { 0 } }, points)
    }
}

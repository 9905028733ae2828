//! Random things to do to a world.

use orrery_terrain_core::command::*;
use orrery_terrain_core::feature::*;
use orrery_terrain_core::grid::{HOLE_CLASS, WorldXY};
use proptest::prelude::*;

use super::stage::{GRID, MASK_PLACEHOLDER};

#[derive(Clone, Debug)]
pub enum Action {
    Sculpt(Vec<SculptCommand>, Option<SculptLimits>),
    Features(Vec<(FeatureOp, Vec<FeaturePoint>)>),
    /// Takes back one of the feature edits so far.
    UndoFeatures(prop::sample::Index),
    /// A point of interest, and the reach of the finest tier in cells.
    Stream(WorldXY, u32),
    Save,
    Load,
}

/// A coordinate in millimetres, most often on or beside the border of a tile, a page or the map.
fn coordinate(origin_mm: i32, cells: u32) -> impl Strategy<Value = i32> {
    let border = prop::sample::select(vec![0, 32, 224, 256, 256, 288, cells as i32]);
    let spacing = GRID.spacing_mm as i32;
    prop_oneof![
        2 => (border.clone(), -3..=3).prop_map(move |(post, off)| (post + off) * spacing),
        2 => (border, -12_000..12_000).prop_map(move |(post, off)| post * spacing + off),
        1 => -20_000..cells as i32 * spacing + 20_000,
    ]
    .prop_map(move |from_origin| origin_mm + from_origin)
}

fn place() -> impl Strategy<Value = (i32, i32)> {
    (coordinate(GRID.origin_x_mm, GRID.cells_x), coordinate(GRID.origin_y_mm, GRID.cells_y))
}

fn command() -> impl Strategy<Value = SculptCommand> {
    let kind = prop_oneof![8 => Just(0u8), 1 => Just(1), 2 => Just(2), 1 => Just(3)];
    let radius = prop_oneof![0..1500u32, 1500..30_000u32];
    (kind, 1..4u32, place(), radius, -4000..4000, any::<[u8; 8]>()).prop_map(
        |(kind, stroke, (x, y), radius_mm, strength_mm, dice)| {
            let brush = BrushKind(dice[0] % BrushKind::ALL.len() as u8);
            let is_masked = brush == BrushKind::Stamp || dice[1] < 40;
            SculptCommand {
                kind: SculptKind(kind),
                stroke,
                brush,
                falloff: BrushFalloff(dice[2] % 5),
                stamp_blend: StampBlend(if brush == BrushKind::Stamp { dice[3] % 4 } else { 0 }),
                centre_x_mm: x,
                centre_y_mm: y,
                radius_mm,
                strength_mm,
                angle: u16::from(dice[4]) * 257,
                aspect: if dice[5] < 128 { UNIT_ASPECT } else { u16::from(dice[5] - 127) * 4 },
                hardness: dice[6].saturating_sub(128),
                mask: if is_masked { MASK_PLACEHOLDER } else { 0 },
                mask_zero: if is_masked { u16::from(dice[6]) * 100 } else { 0 },
                paint_layer: dice[7] % 4,
                channel_value: [0, 1, 2, HOLE_CLASS][usize::from(dice[7] % 4)],
                opacity: dice[3],
                repose: 1500,
                volume_cm3: u32::from(dice[1]).pow(4),
                length_mm: u32::from(dice[5]) * 60,
                width_mm: u32::from(dice[3].saturating_sub(60)) * 50,
                material: dice[7] % 20,
                ..SculptCommand::default()
            }
        },
    )
}

fn limits() -> impl Strategy<Value = SculptLimits> {
    (0..40_000u32, prop::option::of(0..2000u32), any::<bool>()).prop_map(
        |(keep_out_margin_mm, depth_mm, holes)| SculptLimits {
            max_strength_mm: 3500,
            keep_out_margin_mm,
            max_dig_mm: depth_mm.unwrap_or(u32::MAX),
            paint_holes: holes.into(),
            paint_on_features: (keep_out_margin_mm % 2 == 0).into(),
            ..SculptLimits::UNLIMITED
        },
    )
}

fn feature_op() -> impl Strategy<Value = (FeatureOp, Vec<FeaturePoint>)> {
    let point = (-40_000..40_000, -40_000..40_000, -3000..3000)
        .prop_map(|(x_mm, y_mm, height_mm)| FeaturePoint { x_mm, y_mm, height_mm, half_width_mm: 0 });
    (1..5u64, place(), 0..20_000u32, any::<[u8; 8]>(), prop::collection::vec(point, 3..6)).prop_map(
        |(id, (x, y), half_x_mm, dice, points)| {
            let feature = Feature {
                id,
                centre_x_mm: x,
                centre_y_mm: y,
                height_mm: i32::from(dice[0]) * 100,
                half_x_mm,
                half_y_mm: 4000,
                kind: FeatureKind(dice[1] % 3),
                shape: FeatureShape(dice[2] % 3),
                earthworks: FeatureEarthworks(dice[3] % 5 % 3),
                sets_class: (dice[4] < 128).into(),
                ground_class: dice[4] % 4 * 5,
                angle: u16::from(dice[5].saturating_sub(100)) * 400,
                tilt_x_mm: i32::from(dice[6].saturating_sub(128)),
                curved: (dice[5] % 2 == 0).into(),
                paints: (dice[6] % 3 == 0).into(),
                paint_layer: dice[0] % 4,
                kept_paint_layers: u16::from(dice[2] & 0xC),
                paint_shoulder_mm: u32::from(dice[3]) * 90,
                ..Feature::default()
            };
            (FeatureOp { kind: FeatureOpKind(dice[7] % 5 % 4 * (dice[7] % 2)), feature, rank: 0 }, points)
        },
    )
}

pub fn action() -> impl Strategy<Value = Action> {
    let point = place()
        .prop_map(|(x, y)| WorldXY { x: f64::from(x) / 1000.0 * 3.0 - 200.0, y: f64::from(y) / 1000.0 });
    prop_oneof![
        10 => (prop::collection::vec(command(), 1..4), prop::option::of(limits())).prop_map(|(commands, limits)| Action::Sculpt(commands, limits)),
        4 => prop::collection::vec(feature_op(), 1..3).prop_map(Action::Features),
        1 => any::<prop::sample::Index>().prop_map(Action::UndoFeatures),
        5 => (point, prop::sample::select(vec![1, 8, 30, 100])).prop_map(|(point, reach)| Action::Stream(point, reach)),
        1 => Just(Action::Save),
        1 => Just(Action::Load),
    ]
}

pub fn script(length: usize) -> impl Strategy<Value = Vec<Action>> {
    prop::collection::vec(action(), length / 2..=length)
}

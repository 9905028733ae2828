//! Ground plus loads is constant, material by material, whatever players do with tools.

use std::sync::Arc;

use orrery_terrain_core::command::*;
use orrery_terrain_core::feature::{Feature, FeatureOp};
use orrery_terrain_core::grid::{HOLE_CLASS, TerrainGrid, WorldXY};
use orrery_terrain_core::ground::{Base, GroundMaterial, Materials};
use orrery_terrain_core::query::{GroundRect, Snapshot};
use orrery_terrain_core::replication::{Authority, Request, SculptRules};
use orrery_terrain_core::world::{GroundReport, World};

const CELLS: u32 = 70;
const SPACING_MM: i32 = 250;
const PLAYERS: u64 = 4;
const HARDNESS: [u8; 4] = [0, 30, 120, 255];

/// What the ground holds of each material, in cubic millimetres, from its answers alone.
fn holdings(snapshot: &Snapshot) -> [i64; 16] {
    let (side, mut held) = (CELLS as usize + 1, [0; 16]);
    let (mut heights, mut classes) = (vec![0; side * side], vec![0; (CELLS * CELLS) as usize]);
    snapshot
        .copy_heights(GroundRect { x: 0, y: 0, width: CELLS + 1, height: CELLS + 1 }, &mut heights)
        .unwrap();
    snapshot.copy_classes(GroundRect { x: 0, y: 0, width: CELLS, height: CELLS }, &mut classes).unwrap();
    for (post, height) in heights.into_iter().enumerate() {
        let (x, y) = (post % side, post / side);
        let cell =
            |x: usize, y: usize| classes[y.clamp(1, side - 1) * (side - 1) + x.clamp(1, side - 1) - side];
        let around = [cell(x, y), cell(x + 1, y), cell(x, y + 1), cell(x + 1, y + 1)];
        let class = around.into_iter().max().unwrap();
        let place = WorldXY { x: x as f64 * 0.25, y: y as f64 * 0.25 };
        let loose = snapshot.loose_at(place).unwrap_or_default();
        held[usize::from(class)] += i64::from(height) - i64::from(loose.depth_mm);
        held[usize::from(loose.material % 16)] += i64::from(loose.depth_mm);
    }
    held.map(|volume| volume * i64::from(SPACING_MM * SPACING_MM))
}

/// Four classes, each harder than the last, with holes and a plate.
fn quarry() -> (Arc<World>, Authority) {
    let grid = TerrainGrid { spacing_mm: SPACING_MM as u32, ..TerrainGrid::with_cells(CELLS, CELLS) };
    let heights: Vec<_> =
        (0..(CELLS as i32 + 1).pow(2)).map(|post| (post % 71 - 30).abs() * 40 + post * 7919 % 31).collect();
    let world =
        Arc::new(World::new(Base::from_heights(grid, &heights).unwrap(), &Default::default()).unwrap());
    let mut server = Authority::new(world.clone(), &Default::default(), |_, _| {}).unwrap();
    let materials = HARDNESS.map(|hardness| GroundMaterial {
        hardness,
        repose: 5000 + u16::from(hardness) * 9,
        depth_mm: 3000,
        padding: 0,
    });
    server.set_materials(&Materials::new(&materials).unwrap()).unwrap();
    for (class, at_mm, radius_mm) in
        [(1, 4000, 3500), (2, 9000, 2500), (3, 12_000, 900), (HOLE_CLASS, 8000, 400)]
    {
        let paint = SculptCommand {
            stroke: 1,
            brush: BrushKind::PaintChannel,
            centre_x_mm: at_mm,
            centre_y_mm: 16_000 - at_mm,
            radius_mm,
            channel_value: class,
            ..SculptCommand::default()
        };
        server.apply(&paint, None).unwrap();
    }
    let feature = Feature {
        id: 1,
        centre_x_mm: 14_000,
        centre_y_mm: 13_000,
        height_mm: 1500,
        half_x_mm: 600,
        half_y_mm: 900,
        batter_reach_mm: 1500,
        ..Feature::default()
    };
    server.commit(&[(FeatureOp { feature, ..FeatureOp::default() }, &[][..])], None).unwrap();
    (world, server)
}

fn any_command(dice: &mut fastrand::Rng, stroke: u32) -> SculptCommand {
    let place = |dice: &mut fastrand::Rng| dice.i32(-500..CELLS as i32 * SPACING_MM + 500);
    SculptCommand {
        kind: [SculptKind::UndoStroke, SculptKind::RedoStroke, SculptKind::RedoStroke]
            .get(dice.usize(..30))
            .copied()
            .unwrap_or(SculptKind::Brush),
        stroke,
        brush: BrushKind(dice.u8(BrushKind::Scoop.0..=BrushKind::Blast.0)),
        falloff: BrushFalloff(dice.u8(..5)),
        centre_x_mm: place(dice),
        centre_y_mm: place(dice),
        radius_mm: dice.u32(50..1500),
        strength_mm: dice.i32(-1000..1000),
        angle: dice.u16(..),
        target_mm: dice.i32(-500..1500),
        rise_mm: dice.i32(-300..300),
        tilt: dice.i16(-2000..2000),
        volume_cm3: dice.u32(..400_000),
        length_mm: dice.u32(..1200),
        width_mm: dice.u32(..1200),
        depth_mm: dice.u32(..300),
        material: dice.u8(..8) * 5 % 17,
        ..SculptCommand::default()
    }
}

#[test]
fn ground_plus_loads_is_constant() {
    let wanted = std::env::var("ORRERY_EARTH_STEPS").map_or(40_000, |steps| steps.parse().unwrap());
    let ((world, mut server), mut dice) = (quarry(), fastrand::Rng::with_seed(7));
    let (mut expected, mut moved_by_kind, mut steps) = (holdings(&world.query()), [0; 20], 0);
    let total: i64 = expected.iter().sum();
    let mut rules = SculptRules {
        work_per_second: u32::MAX,
        allow_undo: true.into(),
        max_load_cm3: 3_000_000,
        ..SculptRules::default()
    };
    for turn in 0.. {
        let command = any_command(&mut dice, 1 + turn / 12);
        (rules.limits.keep_out_margin_mm, rules.limits.max_pile_mm) =
            (turn / 1000 % 3 * 400, 1500 + turn / 700 % 2 * 1500);
        let mut report = GroundReport::default();
        let mut see = |_: &SculptCommand, seen: &GroundReport| {
            report = *seen;
            true
        };
        let request = Request {
            player: dice.u64(..PLAYERS),
            now_seconds: turn.into(),
            position: WorldXY::default(),
            rules: &rules,
            allow: Some(&mut see),
        };
        if server.submit(request, &encode(&command).unwrap()).is_err() {
            continue;
        }
        let net: i64 = report.dug_mm3.iter().sum::<i64>() - report.laid_mm3.iter().sum::<i64>();
        assert!((net as f64 / 1e9 - (report.cut_m3 - report.fill_m3)).abs() < 1e-9, "{command:?}");
        expected.iter_mut().zip(report.mixed_mm3).for_each(|(held, mixed)| *held += mixed);
        let is_step = command.kind == SculptKind::Brush;
        moved_by_kind[usize::from(if is_step { command.brush.0 } else { command.kind.0 })] +=
            usize::from(report.cut_m3 + report.fill_m3 > 0.0);
        steps += usize::from(is_step);
        if is_step && steps % 2000 == 0 {
            let mut found = holdings(&world.query());
            for player in 0..PLAYERS {
                found
                    .iter_mut()
                    .zip(server.load_of(player).by_material_mm3)
                    .for_each(|(held, carried)| *held += carried);
            }
            assert_eq!((found, found.iter().sum()), (expected, total), "after {steps} steps");
            if steps >= wanted {
                break;
            }
        }
    }
    assert!(
        [2, 3, 10, 11, 12, 13, 14, 15, 16].iter().all(|&kind| moved_by_kind[kind] > 20),
        "{moved_by_kind:?}"
    );
}

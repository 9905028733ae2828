//! What must hold of any ground that the library has accepted.

use orrery_terrain_core::command::{BrushKind, SculptCommand, SculptKind, SculptLimits};
use orrery_terrain_core::grid::{TileXY, WorldXY, WorldXYZ};
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::query::{GroundNormal, GroundRay, GroundRect, Snapshot};
use orrery_terrain_core::tile::MAX_HEIGHT_MM;
use orrery_terrain_core::world::World;

use super::stage;

/// Everything here, for a world on the stage's base.
pub fn check_world(world: &World) {
    let (snapshot, hash) = (world.query(), world.state_hash());
    check_answers(&snapshot);

    let (save, copy) = (snapshot.save(), stage::world(false));
    copy.load(&save, ChangedBase::Refuse).expect("a world's own save must load");
    assert_eq!(copy.state_hash(), hash, "a save came back as other ground");

    // The hash stands in for more input: it picks the brush.
    let step = stage::step(BrushKind::ALL[hash as usize % BrushKind::ALL.len()]);
    check_undo(&copy, &SculptCommand { radius_mm: 4000, strength_mm: 900, ..step });
}

/// A step and its undo leave the ground as it was.
pub fn check_undo(world: &World, step: &SculptCommand) {
    let hash = world.state_hash();
    if world.apply(step, Some(&SculptLimits::UNLIMITED)).is_ok() && world.state_hash() != hash {
        world.apply(&SculptCommand { kind: SculptKind::UndoStroke, ..*step }, None).unwrap();
    }
    assert_eq!(world.state_hash(), hash, "{step:?} was not taken back");
}

/// Answers are in range and agree with one another, at the map's last corner.
pub fn check_answers(snapshot: &Snapshot) {
    const SIDE: u32 = 12;
    let grid = snapshot.grid();
    let (width, height) = (SIDE.min(grid.cells_x), SIDE.min(grid.cells_y));
    let rect =
        GroundRect { x: (grid.cells_x - width) as i32, y: (grid.cells_y - height) as i32, width, height };
    let mut heights = vec![0; (width * height) as usize];
    if snapshot.copy_heights(rect, &mut heights[..]).is_ok() {
        assert!(heights.iter().all(|height| height.abs() <= MAX_HEIGHT_MM), "a height is out of range");
    }
    _ = snapshot.copy_normals(rect, &mut vec![GroundNormal::default(); heights.len()][..]);
    _ = snapshot.copy_paint_rgba(rect, 0, &mut vec![0; heights.len()][..]);
    _ = snapshot.fit_height_scale(rect);
    snapshot.copy_far_tile(4, TileXY::default(), &mut [0; _]).unwrap();

    let metres =
        |origin_mm: i32, cell: f64| (f64::from(origin_mm) + cell * f64::from(grid.spacing_mm)) / 1000.0;
    for part in [0.1, 0.4, 0.6, 0.9] {
        let x = metres(grid.origin_x_mm, f64::from(rect.x) + part * f64::from(width));
        let y = metres(grid.origin_y_mm, f64::from(rect.y) + part * f64::from(height));
        check_point(snapshot, WorldXY { x, y });
    }
}

fn check_point(snapshot: &Snapshot, place: WorldXY) {
    if let Some(paint) = snapshot.paint_at(place) {
        let total: f32 = paint.weights.iter().sum();
        assert!((total - 1.0).abs() < 1e-3, "the paint at {place:?} sums to {total}");
    }
    let sample = snapshot.sample_at(place);
    assert_eq!(sample.ground.get().then_some(sample.height_metres), snapshot.height_at(place));
    let origin = WorldXYZ { x: place.x, y: place.y, z: sample.height_metres + 1.0 };
    for direction in [WorldXYZ { x: 0.0, y: 0.0, z: -1.0 }, WorldXYZ { x: -1.0, y: -0.1, z: -0.1 }] {
        let hit = snapshot.raycast(&GroundRay { origin, direction, max_distance: 500.0 });
        assert!(hit.is_none_or(|hit| (0.0..=500.0).contains(&hit.distance)), "{hit:?} is off its ray");
    }
}

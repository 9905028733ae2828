//! No query allocates, not even the first one on freshly edited ground. Nor does the check.

use orrery_terrain_core::command::{BrushKind, MaskRegistry, SculptCommand, SculptLimits, check};
use orrery_terrain_core::grid::{HOLE_CLASS, TerrainGrid, WorldXY, WorldXYZ};
use orrery_terrain_core::ground::Base;
use orrery_terrain_core::journal::{GroundChange, GroundCursor, GroundFilter};
use orrery_terrain_core::query::{Snapshot, *};
use orrery_terrain_core::support::abi_types::Bool;
use orrery_terrain_core::world::{TerrainWorldOptions, World};

use crate::allocator::allocations_in;

fn ask_about_points(query: &Snapshot) {
    let places = [(30.0, 30.0), (60.0, 60.0), (100.0, 100.0), (-1.0, 0.0), (f64::NAN, 0.0)]
        .map(|(x, y)| WorldXY { x, y });
    let mut heights = [0.0; 5];
    query.heights_at(&places, &mut heights);
    query.samples_at(&places, &mut [GroundSample::default(); 5]);
    query.paints_at(&places, &mut [GroundPaint::default(); 5]);
    for (place, height) in places.into_iter().zip(heights) {
        let answers = [
            query.height_at(place).is_some(),
            query.normal_at(place).is_some(),
            query.slope_at(place).is_some(),
        ];
        assert_eq!(answers, [!height.is_nan(); 3]);
    }
    assert!(query.is_hole(places[1]));
    assert!(query.height_range_over(places[0], places[2]).is_some());
}

fn cast_rays(query: &Snapshot) {
    let origin = WorldXYZ { x: 1.0, y: 30.0, z: 1.0 };
    let rays = [(1.0, 0.0), (0.0, -1.0), (0.0, 0.0)].map(|(x, z)| GroundRay {
        origin,
        direction: WorldXYZ { x, y: 0.0, z },
        max_distance: 99.0,
    });
    let mut hit = [Bool::FALSE; 3];
    query.raycasts(&rays, &mut [GroundHit::default(); 3], &mut hit);
    assert_eq!(hit.map(Bool::get), [true, true, false]);
    assert!(!query.has_line_of_sight(origin, WorldXYZ { x: 90.0, ..origin }));
}

fn copy_everything(query: &Snapshot) -> orrery_terrain_core::support::error::Result<()> {
    const COUNT: usize = 50 * 50;
    let rect = GroundRect { x: 20, y: 20, width: 50, height: 50 };
    let scale = query.fit_height_scale(rect)?;
    query.copy_heights(rect, &mut [0; COUNT])?;
    query.copy_heights_metres(rect, &mut [0.0; COUNT])?;
    query.mark_hole_posts(rect, f32::MAX, &mut [0.0; COUNT])?;
    query.copy_heights_u16(rect, scale, &mut [0; COUNT])?;
    query.copy_heights_i16(rect, scale, &mut [0; COUNT])?;
    query.copy_normals(rect, &mut [GroundNormal::default(); COUNT])?;
    query.copy_normals_rgba(rect, &mut [0; COUNT])?;
    query.copy_classes(rect, &mut [0; COUNT])?;
    query.copy_holes(rect, &mut [0; COUNT])?;
    query.copy_materials(rect, &GroundClassMap::default(), &mut [0; COUNT])?;
    query.copy_paint(rect, 0, &mut [0; COUNT])?;
    query.copy_paint_rgba(rect, 0, &mut [0; COUNT])
}

#[test]
fn no_query_allocates() {
    let base = Base::flat(TerrainGrid::with_cells(100, 100)).unwrap();
    let world = World::new(base, &TerrainWorldOptions::default()).unwrap();
    let (older, mut cursor) = (world.query(), GroundCursor::default());
    older.journal().changes_since(&mut cursor, &mut []);
    let edit = || {
        for (brush, centre_mm) in
            [(BrushKind::Raise, 30_000), (BrushKind::Paint, 30_000), (BrushKind::PaintChannel, 60_000)]
        {
            let step = SculptCommand {
                stroke: 1,
                brush,
                centre_x_mm: centre_mm,
                centre_y_mm: centre_mm,
                radius_mm: 9000,
                strength_mm: 4000,
                paint_layer: 2,
                channel_value: HOLE_CLASS,
                ..SculptCommand::default()
            };
            world.apply(&step, None).unwrap();
        }
    };
    assert!(allocations_in(edit) > 0, "the counter must see an edit's allocations");

    let (query, filter) = (world.query(), GroundFilter::default());
    let ask = || {
        ask_about_points(&query);
        cast_rays(&query);
        copy_everything(&query).unwrap();
        assert!(query.changed_tiles(&older, &filter, &mut [GroundTileChange::default(); 2]).unwrap() > 2);
        let read =
            query.journal().matching_changes_since(&mut cursor, &filter, &mut [GroundChange::default(); 8]);
        assert_eq!(read.count, 3);
    };
    assert_eq!(allocations_in(ask), 0);
}

#[test]
fn the_command_check_allocates_nothing() {
    let (masks, grid) = (MaskRegistry::default(), TerrainGrid::with_cells(100, 100));
    let mask = masks.register(&[1], 1, 1).unwrap();
    let stamp = SculptCommand {
        stroke: 1,
        brush: BrushKind::Stamp,
        radius_mm: 9000,
        angle: 99,
        mask,
        ..SculptCommand::default()
    };
    let allocations = allocations_in(|| {
        for (limits, passes) in [(SculptLimits::UNLIMITED, true), (SculptLimits::default(), false)] {
            assert_eq!(check(&stamp, &limits, Some(&grid), |id| masks.contains(id)).is_ok(), passes);
        }
    });
    assert_eq!(allocations, 0);
}

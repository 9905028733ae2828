//! Undo history keeps to its budget, whatever the strokes do.

use orrery_terrain_core::command::{BrushKind, SculptCommand, SculptKind, SculptRefusal};
use orrery_terrain_core::grid::TerrainGrid;
use orrery_terrain_core::ground::Base;
use orrery_terrain_core::world::{TerrainWorldOptions, World};

use crate::allocator::bytes_kept_by;
use crate::support::lift;

const BUDGET: usize = 1 << 20;

fn world() -> std::sync::Arc<World> {
    let options = TerrainWorldOptions { history_bytes: BUDGET, ..TerrainWorldOptions::default() };
    World::new(Base::flat(TerrainGrid::with_cells(8, 8)).unwrap(), &options).unwrap().into()
}

/// Moves posts every time.
fn step(stroke: u32, turn: u32) -> SculptCommand {
    SculptCommand { stroke, brush: BrushKind::Flatten, target_mm: turn as i32 % 2 * 50 + 10, ..lift(3) }
}

fn undo(world: &World, stroke: u32) -> Option<SculptRefusal> {
    world.apply(&SculptCommand { kind: SculptKind::UndoStroke, ..step(stroke, 0) }, None).err()
}

/// What `play` keeps, once the journal has grown to its full size.
fn bytes_kept(world: &World, turns: u32, stroke_of: impl Fn(u32) -> u32) -> usize {
    (0..70_000).for_each(|turn| world.apply(&step(1, turn), None).unwrap());
    bytes_kept_by(|| (0..turns).for_each(|turn| world.apply(&step(stroke_of(turn), turn), None).unwrap()))
}

#[test]
fn a_million_strokes_that_never_end_fit_the_budget_and_none_is_undone_in_part() {
    // Every other id, so that no two share a range.
    let (world, stroke_of) = (world(), |turn| 2 * turn + 3);
    let kept = bytes_kept(&world, 1_000_000, stroke_of);
    assert!(kept < BUDGET * 5 / 4, "{kept}");
    assert_eq!(undo(&world, stroke_of(999_999)), None);
    for stroke in (0..990_000).step_by(999).map(stroke_of).chain([1]) {
        world.apply(&SculptCommand { stroke, ..lift(3) }, None).unwrap();
        assert_eq!(undo(&world, stroke), Some(SculptRefusal::UnknownStroke));
    }
}

#[test]
fn strokes_that_take_turns_on_one_spot_do_not_grow() {
    let world = world();
    let kept = bytes_kept(&world, 20_000, |turn| 2 + turn % 2);
    assert!(kept < BUDGET / 10, "{kept}");
    assert_eq!(undo(&world, 2), Some(SculptRefusal::Superseded));
}

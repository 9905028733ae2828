//! A tool's command, placed on a grid. Its lengths are in cells.

use super::MAX_MOVE_MM;
use crate::command::{SculptCommand, SweepShape, volume_in_posts};
use crate::grid::{Rect, TerrainGrid, TileRange, cos_sin};
use crate::sculpt::brush::Falloff;

pub(crate) struct Tool<'a> {
    pub(super) command: &'a SculptCommand,
    pub(super) grid: &'a TerrainGrid,
    /// The nearest post that is not on the map's rim, and how far past it the centre is.
    pub(super) nearest: [i32; 2],
    pub(super) rest: [f32; 2],
    pub(super) cos_sin: (f32, f32),
    pub(super) radius: f32,
    pub(super) strength_mm: i32,
    /// The max that may go to or come from the load.
    pub(super) volume: i64,
    pub(super) half_length: f32,
    pub(super) half_width: f32,
    pub(super) berm_width: f32,
    pub(super) depth_mm: f32,
}

impl<'a> Tool<'a> {
    pub fn new(command: &'a SculptCommand, grid: &'a TerrainGrid) -> Self {
        let spacing = f64::from(grid.spacing_mm);
        let axis = |centre_mm: i32, origin_mm: i32, cells: u32| {
            let centre = (f64::from(centre_mm) - f64::from(origin_mm)) / spacing;
            let nearest = ((centre + 0.5) as i32).max(1).min(cells as i32 - 1);
            (nearest, (centre - f64::from(nearest)) as f32)
        };
        let x = axis(command.centre_x_mm, grid.origin_x_mm, grid.cells_x);
        let y = axis(command.centre_y_mm, grid.origin_y_mm, grid.cells_y);
        let (shape, cells) = (SweepShape::of(command, grid), |mm: f64| (mm / spacing) as f32);
        let (cos, sin) = cos_sin(if command.brush.is_swept() { command.angle } else { 0 });
        Self {
            command,
            grid,
            nearest: [x.0, y.0],
            rest: [x.1, y.1],
            cos_sin: (cos as f32, sin as f32),
            radius: cells(command.radius_mm.into()),
            strength_mm: command.strength_mm.unsigned_abs().min(MAX_MOVE_MM as u32) as i32,
            volume: volume_in_posts(command.volume_cm3, grid),
            half_length: cells(shape.half_length_mm),
            half_width: cells(shape.half_width_mm),
            berm_width: cells(shape.berm_width_mm),
            depth_mm: shape.depth_mm as f32,
        }
    }

    /// The tiles that the step may write.
    pub fn tiles(&self) -> TileRange {
        self.within([self.radius; 2]).tiles_of_posts().intersection(self.grid.tiles())
    }

    /// Whether the nearest post is worked on whatever the radius, so that a tool smaller than a cell does something.
    pub(super) fn is_on_map(&self) -> bool {
        self.rest.iter().all(|rest| rest.abs() <= 1.0)
    }

    /// The posts within some reach of the centre along X and Y, and a ring round them, on the map.
    pub(super) fn within(&self, reach: [f32; 2]) -> Rect {
        let [x, y] = [0, 1].map(|axis| {
            let (centre, reach) = (
                f64::from(self.nearest[axis]) + f64::from(self.rest[axis]),
                f64::from(reach[axis].min(self.radius)),
            );
            let ends = [(centre - reach).max(-1.0) as i32, ((centre + reach).clamp(-3.0, 1e9) + 1.0) as i32];
            if self.is_on_map() {
                [ends[0].min(self.nearest[axis] - 1), ends[1].max(self.nearest[axis] + 1)]
            } else {
                ends
            }
        });
        Rect::new(x[0], y[0], x[1], y[1]).intersection(self.grid.posts())
    }

    /// A post is inside the radius if the square of its distance is less than this.
    /// It is a little short, so that a rotation's rounding never brings in the ring that `within` adds.
    pub(super) fn inside_squared(&self) -> f32 {
        self.radius * self.radius * (1.0 - 1e-5)
    }

    pub(super) fn falloff(&self) -> Falloff {
        Falloff::new(self.command.falloff, self.command.hardness)
    }
}

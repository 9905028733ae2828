//! The shape that a brush covers on the map.

use super::{BrushKind, SculptCommand, SculptKind, UNIT_ASPECT};
use crate::grid::{TerrainGrid, cos_sin};

/// A rotated ellipse or, for a stamp, the rectangle around it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BrushOutline {
    pub half_length_mm: f64,
    pub half_width_mm: f64,
    pub cos: f64,
    pub sin: f64,
    pub is_rectangle: bool,
}

impl BrushOutline {
    #[inline]
    pub fn of(command: &SculptCommand) -> Self {
        let radius = f64::from(command.radius_mm);
        // A tool may use all of its radius.
        let aspect =
            if command.brush.is_tool() { 1.0 } else { f64::from(command.aspect) / f64::from(UNIT_ASPECT) };
        let (half_length_mm, half_width_mm) =
            if aspect > 1.0 { (radius / aspect, radius) } else { (radius, radius * aspect) };
        let is_rectangle = command.brush == BrushKind::Stamp;
        let ignores_angle = command.aspect == UNIT_ASPECT && command.mask == 0 && !is_rectangle;
        let (cos, sin) = cos_sin(if ignores_angle { 0 } else { command.angle });
        Self { half_length_mm, half_width_mm, cos, sin, is_rectangle }
    }

    /// Half the size of the axis-aligned bounding box, along X and along Y.
    #[inline]
    pub fn reach_mm(&self) -> [f64; 2] {
        [(self.cos, self.sin), (self.sin, self.cos)].map(|(along, across)| {
            let (length, width) = (self.half_length_mm * along, self.half_width_mm * across);
            if self.is_rectangle || length == 0.0 || width == 0.0 {
                length.abs() + width.abs()
            } else {
                (length * length + width * width).sqrt().min(self.half_length_mm.max(self.half_width_mm))
            }
        })
    }
}

/// How many of the grid's tiles lie under the brush's axis-aligned bounding box; `u64::MAX` for an invalid grid.
pub fn brush_tile_count(command: &SculptCommand, grid: &TerrainGrid) -> u64 {
    if !grid.is_valid() {
        return u64::MAX;
    }
    if command.kind != SculptKind::Brush {
        return 0;
    }
    let tile_mm = u64::from(grid.tile_cells) * u64::from(grid.spacing_mm);
    let tiles_along = |centre_mm: i32, origin_mm: i32, cells: u32, reach_mm: f64| {
        let centre = f64::from(centre_mm) - f64::from(origin_mm);
        let map_mm = u64::from(cells) * u64::from(grid.spacing_mm);
        let (low, high) = (centre - reach_mm, centre + reach_mm);
        if high < 0.0 || low > map_mm as f64 {
            return 0;
        }
        let tile_at = |mm: f64| ((mm as i64).max(0) as u64).min(map_mm - 1) / tile_mm;
        tile_at(high) - tile_at(low) + 1
    };
    let [reach_x, reach_y] = BrushOutline::of(command).reach_mm();
    tiles_along(command.centre_x_mm, grid.origin_x_mm, grid.cells_x, reach_x)
        * tiles_along(command.centre_y_mm, grid.origin_y_mm, grid.cells_y, reach_y)
}

//! The PaintChannel brush.

use triomphe::Arc;

use crate::tile::Classes;
use crate::tile::lanes::{Plane, TileRegion};
use crate::tile::layout::SIDE;

/// Sets the class of each cell whose weight, taken at its centre, is at least a half.
pub(super) fn set_class(
    old: &Option<Arc<Classes>>,
    region: &TileRegion,
    weights: &Plane<f32>,
    class: u8,
) -> Option<Arc<Classes>> {
    let mut cells = *Classes::of(old).cells();
    let (rows, columns) = (region.row_range(), region.column_range());
    for row in rows.start..rows.end.min(SIDE) {
        let run = row * SIDE + columns.start..row * SIDE + columns.end.min(SIDE);
        for (cell, &weight) in cells[run.clone()].iter_mut().zip(&weights.0[run]) {
            *cell = if weight >= 0.5 { class } else { *cell };
        }
    }
    Classes::new(cells)
}

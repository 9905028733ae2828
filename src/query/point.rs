//! Answers at one point of the map.

use crate::command::HOLE_CLASS;
use crate::grid::{TileXY, WorldXY};
use crate::ground::Classes;
use crate::ground::layout::{SIDE, post_index};
use crate::snapshot::Snapshot;

impl Snapshot {
    /// The height of the ground in metres. `None` off the map and in a hole.
    pub fn height_at(&self, place: WorldXY) -> Option<f64> {
        let grid = &self.grid;
        let locate = |metres: f64, origin_mm: i32, cells: u32| {
            let posts = (metres * 1000.0 - f64::from(origin_mm)) / f64::from(grid.spacing_mm);
            let cell = (posts as u32).min(cells - 1);
            (-1e-9..=f64::from(cells) + 1e-9)
                .contains(&posts)
                .then_some((cell as usize, posts - f64::from(cell)))
        };
        let (x, fraction_x) = locate(place.x, grid.origin_x_mm, grid.cells_x)?;
        let (y, fraction_y) = locate(place.y, grid.origin_y_mm, grid.cells_y)?;
        let tile = self.ground.tile(TileXY::new((x / SIDE) as i32, (y / SIDE) as i32));
        let (x, y) = (x % SIDE, y % SIDE);
        if Classes::of(&tile.classes).cells()[y * SIDE + x] == HOLE_CLASS {
            return None;
        }
        let post = |x, y| f64::from(tile.heights.posts()[post_index(x, y)]);
        let (near, far) = (post(x, y), post(x + 1, y + 1));
        let side = if fraction_x >= fraction_y { post(x + 1, y) } else { post(x, y + 1) };
        let (most, least) = (fraction_x.max(fraction_y), fraction_x.min(fraction_y));
        Some((near + (side - near) * most + (far - side) * least) / 1000.0)
    }
}

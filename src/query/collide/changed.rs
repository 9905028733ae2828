//! Where the solid differs from an older one, so that an engine can wake what stands there.

use glam::DVec3;

use super::solid::Solid;
use super::walk::{Probe, Span};
use crate::grid::{EDIT_TILE_CELLS, Rect, TileRange, WorldXYZ};
use crate::ground::Subtree;
use crate::query::Snapshot;
use crate::query::host_frame::HostBox;
use crate::support::error::Result;
use crate::tile::Heights;
use crate::tile::layout::{SIDE, post_index};

const TILE: i32 = EDIT_TILE_CELLS as i32;
/// A body may stand on ground this far outside its box, as a truck does on its wheels.
const CONTACT_METRES: f64 = 0.5;

impl Solid<'_> {
    /// The box over some cells, at every height.
    pub(super) fn box_over(&self, cells: Rect) -> HostBox {
        let frame = self.snapshot.ground.frame();
        let corner = |x: i32, y: i32, z_mm: i32| WorldXYZ {
            x: frame.in_metres(0, x.into()),
            y: frame.in_metres(1, y.into()),
            z: f64::from(z_mm) / 1000.0,
        };
        self.frame.box_between(
            corner(cells.min_x, cells.min_y, Heights::RANGE.low),
            corner(cells.max_x + 1, cells.max_y + 1, Heights::RANGE.high),
        )
    }

    /// Gives `take` boxes that together hold every change since `older`: at most one for each page.
    pub fn visit_changes(&self, older: Option<&Snapshot>, mut take: impl FnMut(&HostBox)) {
        let (new, grid) = (self.snapshot, &self.snapshot.grid);
        let Some(older) = older.filter(|older| older.grid == *grid) else {
            return take(&HostBox { min: [-1e30; 3], max: [1e30; 3] });
        };
        let is_streamed = new.pack.is_some() || older.pack.is_some();
        new.ground.for_each_unshared_page(&older.ground, |at, new_page, old_page| {
            let mut tiles =
                if new_page.lod().max(old_page.lod()) > 0 { at.tiles(grid) } else { TileRange::EMPTY };
            new_page.visit_unshared(old_page, at.first_tile(), &mut |tile, _, _| {
                tiles = tiles.union(tile.into())
            });
            if !tiles.is_empty() {
                // A coarse neighbour takes its border posts from this page.
                let TileRange { min, max } = tiles.grown(is_streamed.into());
                take(&self.box_over(Rect::new(
                    min.x * TILE,
                    min.y * TILE,
                    max.x * TILE + TILE - 1,
                    max.y * TILE + TILE - 1,
                )));
            }
        });
    }

    /// Whether a height or a class under or just beside `bounds` is not as it was in `older`.
    pub fn differs_under(&self, older: Option<&Snapshot>, bounds: &HostBox) -> Result<bool> {
        let [low, high] = self.frame.box_to_ground(bounds)?;
        let Some(older) = older.filter(|older| older.grid == self.snapshot.grid) else { return Ok(true) };
        let probe =
            Probe::new(self.snapshot, low.midpoint(high), (high - low) / 2.0 + CONTACT_METRES, DVec3::ZERO);
        let cells = probe.covers(self.snapshot.grid.cells(), Span { enter: 0.0, leave: 0.0 });
        let is_shared = |at| match [self.snapshot, older].map(|snapshot| snapshot.ground.fine_tile(at)) {
            [Some(new), Some(old)] => new.addresses() == old.addresses(),
            _ => false,
        };
        Ok(cells.tiles_of_cells().iter().filter(|&at| !is_shared(at)).any(|at| {
            let part = cells.within(at).intersection(Rect::new(0, 0, TILE - 1, TILE - 1));
            let [min_x, min_y, max_x, max_y] =
                [part.min_x, part.min_y, part.max_x, part.max_y].map(|along| along as usize);
            self.snapshot.read_tile(at, |new| {
                older.read_tile(at, |old| {
                    let (heights, classes) = ([new.heights(), old.heights()], [new.classes(), old.classes()]);
                    let posts_differ = |y: usize| {
                        (min_x..=max_x + 1).any(|x| {
                            heights[0].posts()[post_index(x, y)] != heights[1].posts()[post_index(x, y)]
                        })
                    };
                    let cells_differ = |y: usize| {
                        let row = y * SIDE + min_x..=y * SIDE + max_x;
                        classes[0].cells()[row.clone()] != classes[1].cells()[row]
                    };
                    let moved =
                        !std::ptr::eq(heights[0], heights[1]) && (min_y..=max_y + 1).any(posts_differ);
                    let reclassed =
                        !std::ptr::eq(classes[0], classes[1]) && (min_y..=max_y).any(cells_differ);
                    moved || reclassed
                })
            })
        }))
    }
}

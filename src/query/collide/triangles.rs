//! The triangles under a box, as a physics engine takes them.

use glam::DVec3;

use super::face::Quad;
use super::triangle_id::TriangleId;
use super::walk::{Cell, Probe, walk};
use crate::grid::EDIT_TILE_CELLS;
use crate::query::Snapshot;
use crate::query::host_frame::{HostBox, HostFrame};
use crate::query::tiles::{TileView, tile_of};
use crate::support::error::Result;

/// Ground that falls away by less than the angle with this cosine, 5 degrees, makes no corner.
const CORNER_COSINE: f64 = 0.996_194_7;
/// The steps to a cell's neighbours: first those beside its triangle with the post along X, then the other's.
pub(super) const SIDES: [[i32; 2]; 4] = [[0, -1], [1, 0], [-1, 0], [0, 1]];

/// The posts of the cell on each of `SIDES`. `None` off the map and in a hole.
type Around = [Option<[[i32; 2]; 2]>; 4];

/// One triangle of the ground, in a host's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundTriangle {
    /// X, Y and Z of A, B and C, in the order that makes (B - A) x (C - A) point out of the ground.
    pub vertices: [f32; 9],
    /// The cell's column.
    pub cell_x: u32,
    /// The cell's row.
    pub cell_y: u32,
    /// The triangle in 32 bits, for an engine to carry in a hit. It holds the class, and repeats every 4,096 cells.
    pub id: u32,
    /// 0 for the triangle with post (CellX + 1, CellY), and 1 for the other. The walls of a solid are 2 and up.
    pub half: u8,
    /// The cell's class.
    pub class: u8,
    /// Bits 0, 1 and 2 are AB, BC and CA. An edge is real on a ridge of over 5 degrees, at a hole, and on the map's rim.
    /// Nothing should catch on the others.
    pub real_edges: u8,
    /// Unused.
    pub padding: [u8; 1],
}

impl GroundTriangle {
    /// `corners` count from the frame's origin, and run anticlockwise from outside with X east and Y north.
    #[inline(always)]
    pub(super) fn new(
        frame: &HostFrame,
        cell: &Cell<'_>,
        part: u8,
        corners: [DVec3; 3],
        mut edges: [bool; 3],
    ) -> Self {
        let mut vertices = corners.map(|corner| frame.offset_to_host(corner).as_vec3().to_array());
        if frame.right_handed.get() {
            vertices.swap(1, 2);
            edges.reverse();
        }
        let id = TriangleId::of(cell, part);
        Self {
            vertices: bytemuck::cast(vertices),
            cell_x: cell.at[0],
            cell_y: cell.at[1],
            id: id.0,
            half: part,
            class: id.class(),
            real_edges: u8::from(edges[0]) | u8::from(edges[1]) << 1 | u8::from(edges[2]) << 2,
            padding: [0],
        }
    }
}

impl Snapshot {
    /// Gives `take` both triangles of each cell whose bounds touch `bounds`. Holes have none.
    pub fn triangles_in(
        &self,
        frame: &HostFrame,
        bounds: &HostBox,
        mut take: impl FnMut(GroundTriangle),
    ) -> Result<()> {
        frame.validate()?;
        let [low, high] = frame.box_to_ground(bounds)?;
        let probe = Probe::new(self, low.midpoint(high), (high - low) / 2.0, DVec3::ZERO);
        let from_origin = self.probe_at_origin(frame);
        let Some(span) = probe.over_map(self, 0.0) else { return Ok(()) };
        walk(self, &probe, span, |cell, _| {
            let (quad, around) = (Quad::of(&cell, &from_origin), self.posts_around(&cell));
            self.surface_triangles(frame, &cell, &quad, &around).into_iter().for_each(&mut take);
            0.0
        });
        Ok(())
    }

    /// Triangles count from the frame's origin and not from the box, so that a post has the same bits in every call.
    #[inline(always)]
    pub(super) fn probe_at_origin(&self, frame: &HostFrame) -> Probe {
        Probe::new(self, frame.origin.into(), DVec3::ZERO, DVec3::ZERO)
    }

    #[inline(always)]
    pub(super) fn surface_triangles(
        &self,
        frame: &HostFrame,
        cell: &Cell<'_>,
        quad: &Quad,
        around: &Around,
    ) -> [GroundTriangle; 2] {
        let (run, own) = (self.ground.frame().spacing_mm, rises(cell.posts));
        // `outward` points across the edge, from the first triangle to the second.
        let is_ridge = |near: [f64; 2], far: [f64; 2], outward: [f64; 2]| {
            let dot = |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1] + run * run;
            let (falls, cosine) =
                ((near[0] - far[0]) * outward[0] + (near[1] - far[1]) * outward[1] > 0.0, dot(near, far));
            falls & (cosine * cosine.abs() < CORNER_COSINE * CORNER_COSINE * dot(near, near) * dot(far, far))
        };
        let side = |side: usize| {
            let half = side / 2;
            around[side]
                .is_none_or(|posts| is_ridge(own[half], rises(posts)[1 - half], SIDES[side].map(f64::from)))
        };
        let diagonal = is_ridge(own[0], own[1], [-1.0, 1.0]);
        let [first, along_x, along_y, last] = quad.0;
        [
            GroundTriangle::new(frame, cell, 0, [first, along_x, last], [side(0), side(1), diagonal]),
            GroundTriangle::new(frame, cell, 1, [first, last, along_y], [diagonal, side(3), side(2)]),
        ]
    }

    #[inline(always)]
    pub(super) fn posts_around(&self, cell: &Cell<'_>) -> Around {
        let [x, y] = cell.at;
        let step =
            |side: usize| [x.wrapping_add_signed(SIDES[side][0]), y.wrapping_add_signed(SIDES[side][1])];
        let is_inner = |along: u32, cells: u32| (along + 1) % EDIT_TILE_CELLS > 1 && along + 1 < cells;
        if let TileView::Stored(_) = cell.tile
            && is_inner(x, self.grid.cells_x)
            && is_inner(y, self.grid.cells_y)
        {
            let (tile, mut around) = (cell.tile, [None; 4]);
            for (side, posts) in around.iter_mut().enumerate() {
                *posts = Cell::of(tile, step(side)).map(|cell| cell.posts);
            }
            return around;
        }
        [0, 1, 2, 3].map(|side| self.posts_beside(cell, step(side)))
    }

    #[inline(always)]
    fn posts_beside(&self, cell: &Cell<'_>, at: [u32; 2]) -> Option<[[i32; 2]; 2]> {
        if at[0] >= self.grid.cells_x || at[1] >= self.grid.cells_y {
            None
        } else if tile_of(at[0], at[1]) == tile_of(cell.at[0], cell.at[1]) {
            Cell::of(cell.tile, at).map(|cell| cell.posts)
        } else {
            self.read_tile(tile_of(at[0], at[1]), |tile| Cell::of(tile, at).map(|cell| cell.posts))
        }
    }
}

/// How far each of a cell's triangles rises along X and along Y, in millimetres.
#[inline(always)]
fn rises([[first, along_x], [along_y, last]]: [[i32; 2]; 2]) -> [[f64; 2]; 2] {
    [[along_x - first, last - along_x], [last - along_y, along_y - first]].map(|rise| rise.map(f64::from))
}

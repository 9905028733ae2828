//! The triangles under a box, as a physics engine takes them.

use glam::DVec3;

use super::face::Quad;
use super::host_frame::{HostBox, HostFrame};
use super::walk::{Cell, Probe, walk};
use crate::query::Snapshot;
use crate::query::tiles::{cell_index, tile_of};
use crate::support::error::{Result, ensure};

/// Ground that falls away by less than the angle with this cosine, 5 degrees, makes no corner.
const CORNER_COSINE: f64 = 0.996_194_7;
/// Further from 0 than any ground, in metres.
const FAR: f64 = 1e8;

/// One triangle of the ground, in a host's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundTriangle {
    /// X, Y and Z of A, B and C, in the order that makes (B - A) x (C - A) point up.
    pub vertices: [f32; 9],
    /// The cell's column.
    pub cell_x: u32,
    /// The cell's row.
    pub cell_y: u32,
    /// 0 for the triangle with post (CellX + 1, CellY), and 1 for the other.
    pub half: u8,
    /// The cell's class.
    pub class: u8,
    /// Bits 0, 1 and 2 are AB, BC and CA. An edge is real on a ridge of over 5 degrees, at a hole, and on the map's rim.
    /// Nothing should catch on the others.
    pub real_edges: u8,
    /// Unused.
    pub padding: [u8; 1],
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
        let HostBox { min, max } = *bounds;
        ensure!(
            DVec3::from(min).cmple(max.into()).all(),
            InvalidArgument,
            "the box from {min:?} to {max:?} is inside out"
        );
        let [a, b] = [min, max]
            .map(|corner| frame.point_to_ground(corner).clamp(DVec3::splat(-FAR), DVec3::splat(FAR)));
        let probe = Probe::new(self, a.midpoint(b), (b - a).abs() / 2.0, DVec3::ZERO);
        // From the frame's origin and not the box, so that a post has the same bits in every call.
        let from_origin = Probe::new(self, frame.origin.into(), DVec3::ZERO, DVec3::ZERO);
        let Some(span) = probe.over_map(self, 0.0) else { return Ok(()) };
        walk(self, &probe, span, |cell, _| {
            let (class, real_edges) = (cell.tile.class(cell_index(cell.at)), self.real_edges(&cell));
            for (half, face) in Quad::of(&cell, &from_origin).faces().into_iter().enumerate() {
                let mut vertices =
                    face.corners.map(|corner| frame.offset_to_host(corner).as_vec3().to_array());
                let mut edges = real_edges[half];
                if (half == 1) != frame.right_handed.get() {
                    vertices.swap(1, 2);
                    edges.reverse();
                }
                take(GroundTriangle {
                    vertices: bytemuck::cast(vertices),
                    cell_x: cell.at[0],
                    cell_y: cell.at[1],
                    half: half as u8,
                    class,
                    real_edges: u8::from(edges[0]) | u8::from(edges[1]) << 1 | u8::from(edges[2]) << 2,
                    padding: [0],
                });
            }
            0.0
        });
        Ok(())
    }

    /// For each of a cell's triangles, in the order of `Face::edges`.
    #[inline(always)]
    fn real_edges(&self, cell: &Cell<'_>) -> [[bool; 3]; 2] {
        let run = self.ground.frame().spacing_mm;
        let (own, [x, y]) = (rises(cell.posts), cell.at);
        // `outward` points across the edge, from the first triangle to the second.
        let is_ridge = |near: [f64; 2], far: [f64; 2], outward: [f64; 2]| {
            let dot = |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1] + run * run;
            let (falls, cosine) =
                ((near[0] - far[0]) * outward[0] + (near[1] - far[1]) * outward[1] > 0.0, dot(near, far));
            falls && cosine * cosine.abs() < CORNER_COSINE * CORNER_COSINE * dot(near, near) * dot(far, far)
        };
        let side = |half: usize, [step_x, step_y]: [i32; 2]| {
            let beside =
                self.posts_beside(cell, [x.wrapping_add_signed(step_x), y.wrapping_add_signed(step_y)]);
            beside.is_none_or(|posts| {
                is_ridge(own[half], rises(posts)[1 - half], [step_x.into(), step_y.into()])
            })
        };
        let diagonal = is_ridge(own[0], own[1], [-1.0, 1.0]);
        [[side(0, [0, -1]), side(0, [1, 0]), diagonal], [side(1, [-1, 0]), side(1, [0, 1]), diagonal]]
    }

    /// `None` off the map and in a hole.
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

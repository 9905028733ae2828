//! The ground as a solid body in a host's frame: its surface, the walls of its holes and rim, and what it buries.

use glam::DVec3;
use smart_default::SmartDefault;

use super::face::Quad;
use super::triangle_id::TriangleId;
use super::triangles::GroundTriangle;
use super::walk::{Cell, Probe, walk};
use crate::grid::WorldXY;
use crate::query::Snapshot;
use crate::query::host_frame::{HostBox, HostFrame};
use crate::query::tiles::tile_of;
use crate::support::error::{Result, ensure};
use crate::tile::Heights;

/// How a physics engine sees the ground.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq)]
#[repr(C)]
pub struct GroundSolidOptions {
    /// The engine's axes, unit and origin.
    pub frame: HostFrame,
    /// How far below its surface the ground is solid, in metres. The default is all the way down.
    /// A game with caves sets it to less than their roofs' thickness.
    #[default(1e308)]
    pub depth_metres: f64,
}

/// A snapshot with checked options.
pub struct Solid<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) frame: &'a HostFrame,
    pub(super) depth: f64,
}

/// From the lowest that ground can be to the highest, in metres.
const ALL_HEIGHTS: f64 = (Heights::RANGE.high as f64 - Heights::RANGE.low as f64) / 1000.0;

impl<'a> Solid<'a> {
    /// Refuses options that make no sense.
    #[inline(always)]
    pub fn new(snapshot: &'a Snapshot, options: &'a GroundSolidOptions) -> Result<Self> {
        options.frame.validate()?;
        let depth = options.depth_metres;
        ensure!(depth >= 0.0, InvalidArgument, "DepthMetres is {depth}, and must be 0 or more");
        Ok(Self { snapshot, frame: &options.frame, depth: depth.min(ALL_HEIGHTS) })
    }

    /// A box that holds the surface, however it is edited.
    pub fn bounds(&self) -> HostBox {
        self.box_over(self.snapshot.grid.cells())
    }

    /// Gives `take` each triangle that `bounds` may touch as it moves by `travel`, roughly in the order that it does.
    /// `take` returns the share of `travel` that still matters, or less than 0 to stop.
    pub fn visit_triangles(
        &self,
        bounds: &HostBox,
        travel: [f64; 3],
        mut take: impl FnMut(&GroundTriangle) -> f64,
    ) -> Result<()> {
        let [low, high] = self.frame.box_to_ground(bounds)?;
        let travel = self.frame.offset_to_ground(travel);
        let length = travel.length();
        ensure!(length.is_finite(), InvalidArgument, "Travel must be finite");
        let probe = self.reaching_up(low, high, travel.normalize_or_zero());
        let Some(span) = probe.over_map(self.snapshot, length) else { return Ok(()) };
        let from_origin = self.snapshot.probe_at_origin(self.frame);
        let levels = [low.z + travel.z.min(0.0), high.z + travel.z.max(0.0)].map(|z| z - self.frame.origin.z);
        let mut share = 1.0;
        walk(self.snapshot, &probe, span, |cell, _| {
            self.cell_triangles(&cell, &from_origin, levels, |triangle| {
                if share >= 0.0 {
                    share = take(triangle).min(share);
                }
            });
            if share < 0.0 { -1.0 } else { share * length }
        });
        Ok(())
    }

    /// A probe that also meets the cells whose walls hang down to the box.
    #[inline(always)]
    pub(super) fn reaching_up(&self, low: DVec3, high: DVec3, direction: DVec3) -> Probe {
        let high = high + DVec3::Z * self.depth;
        Probe::new(self.snapshot, low.midpoint(high), (high - low) / 2.0, direction)
    }

    /// What a cell has between two levels, which count from the frame's origin.
    #[inline(always)]
    fn cell_triangles(
        &self,
        cell: &Cell<'_>,
        from_origin: &Probe,
        levels: [f64; 2],
        mut take: impl FnMut(&GroundTriangle),
    ) {
        let (quad, around) = (Quad::of(cell, from_origin), self.snapshot.posts_around(cell));
        if -quad.furthest(DVec3::NEG_Z) <= levels[1] {
            self.snapshot.surface_triangles(self.frame, cell, &quad, &around).iter().for_each(&mut take);
        }
        for side in (0..4).filter(|&side| around[side].is_none()) {
            self.wall_triangles(cell, &quad, side, levels).iter().flatten().for_each(&mut take);
        }
    }

    /// The triangle over a point that is inside the solid.
    pub fn cover(&self, point: [f64; 3]) -> Option<GroundTriangle> {
        let point = self.frame.point_to_ground(point);
        if self.holds(point) { self.triangle_near(self.surface_id_at(point)?, point) } else { None }
    }

    /// Whether a point of the ground's own frame is inside the solid.
    #[inline(always)]
    pub(super) fn holds(&self, point: DVec3) -> bool {
        let surface = self.snapshot.height_at(WorldXY { x: point.x, y: point.y });
        surface.is_some_and(|surface| point.z < surface && surface - point.z <= self.depth)
    }

    /// The triangle above or below a point, or the nearest if the point is on the very edge of the ground.
    pub(super) fn surface_id_at(&self, point: DVec3) -> Option<TriangleId> {
        let probe = Probe::new(self.snapshot, point.with_z(0.0), DVec3::Z * ALL_HEIGHTS, DVec3::ZERO);
        let mut found = None;
        walk(self.snapshot, &probe, probe.over_map(self.snapshot, 0.0)?, |cell, _| {
            let [first, .., last] = Quad::of(&cell, &probe).0;
            if found.is_none() || (first.x <= 0.0 && first.y <= 0.0 && last.x > 0.0 && last.y > 0.0) {
                found = Some(TriangleId::of(&cell, u8::from(first.x > first.y)));
            }
            0.0
        });
        found
    }

    /// The triangle with an id. Ids repeat on a large map, so there it takes a point `near` the triangle.
    pub fn triangle(&self, id: u32, near: Option<[f64; 3]>) -> Option<GroundTriangle> {
        let grid = &self.snapshot.grid;
        match near {
            Some(near) => self.triangle_near(TriangleId(id), self.frame.point_to_ground(near)),
            None if grid.cells_x.max(grid.cells_y) <= TriangleId::PERIOD => {
                self.triangle_near(TriangleId(id), DVec3::NEG_INFINITY)
            }
            None => None,
        }
    }

    fn triangle_near(&self, id: TriangleId, near: DVec3) -> Option<GroundTriangle> {
        let (snapshot, grid) = (self.snapshot, &self.snapshot.grid);
        let from_origin = snapshot.probe_at_origin(self.frame);
        let at = id.cell_near(from_origin.cell_under(snapshot, near - DVec3::from(self.frame.origin)));
        if at[0] >= grid.cells_x || at[1] >= grid.cells_y {
            return None;
        }
        snapshot.read_tile(tile_of(at[0], at[1]), |tile| {
            let (cell, mut found) = (Cell::of(tile, at)?, None);
            let quad = Quad::of(&cell, &from_origin);
            self.cell_triangles(
                &cell,
                &from_origin,
                [-quad.furthest(DVec3::NEG_Z), quad.furthest(DVec3::Z)],
                |triangle| {
                    if triangle.half == id.part() {
                        found = Some(*triangle);
                    }
                },
            );
            found
        })
    }
}

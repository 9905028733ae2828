//! A ray in the grid's own units: cells along X and Y, and millimetres up. Distance along it stays in metres.

use crate::grid::{Frame, WorldXY, WorldXYZ};
use crate::support::simd::{fast_max, fast_min};
use crate::tile::{Bounds, MAX_HEIGHT_MM};

/// Metres to a unit, on an axis that the ray does not move along: past any map, yet finite even in an `f32`.
const NEVER: f64 = 1e25;

/// The part of a ray that is over the map.
pub(super) struct Path {
    pub start: [f64; 3],
    /// How far one metre of the ray goes along each axis.
    pub dir: [f64; 3],
    /// Metres of the ray to one cell, along X and Y.
    pub inv_dir: [f64; 2],
    /// 1 along an axis that the ray runs backward on, and otherwise 0.
    pub backward: [f64; 2],
    pub length: f64,
    /// Metres from the ray's origin to `start`.
    pub skipped: f64,
}

/// A stretch of a path, in metres from its start.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub enter: f64,
    pub leave: f64,
}

impl Path {
    /// `None` if the ray never comes over the map. `direction` is a unit vector.
    #[inline(always)]
    pub fn new(frame: &Frame, origin: WorldXYZ, direction: [f64; 3], max_distance: f64) -> Option<Self> {
        let [x, y] = frame.in_cells(WorldXY { x: origin.x, y: origin.y });
        let mut start = [x, y, origin.z * 1000.0];
        let cells_per_metre = 1000.0 / frame.spacing_mm;
        let dir = [direction[0] * cells_per_metre, direction[1] * cells_per_metre, direction[2] * 1000.0];
        let inv_dir = dir.map(|step| if step == 0.0 { NEVER } else { 1.0 / step });

        // A path stays just short of the far rim, so that one which runs along it is in the last cells.
        let (sky, short) = (f64::from(MAX_HEIGHT_MM + 1), 1.0 - f64::EPSILON);
        let (low, high) = ([0.0, 0.0, -sky], [frame.cells[0] * short, frame.cells[1] * short, sky]);
        let mut skipped = 0.0;
        if !(0..3).all(|axis| low[axis] <= start[axis] && start[axis] <= high[axis]) {
            let slack = 2.0 * frame.rim_slack;
            let walls =
                [0, 1, 2].map(|axis| between(low[axis] - slack, high[axis] + slack, start[axis], dir[axis]));
            let enter = walls.iter().fold(0.0, |enter, span| fast_max(enter, span.enter));
            let leave =
                walls.iter().fold(max_distance.min(f64::MAX), |leave, span| fast_min(leave, span.leave));
            if enter > leave || !start.iter().all(|part| part.is_finite()) {
                return None;
            }
            // Starting again at the box keeps every later number as small as the map.
            start = [0, 1, 2].map(|axis| (start[axis] + dir[axis] * enter).clamp(low[axis], high[axis]));
            skipped = enter;
        }
        let to_wall = |axis: usize| match dir[axis] {
            0.0 => f64::MAX,
            _ => fast_max(
                (low[axis] - start[axis]) * inv_dir[axis],
                (high[axis] - start[axis]) * inv_dir[axis],
            ),
        };
        Some(Self {
            start,
            dir,
            inv_dir: [inv_dir[0], inv_dir[1]],
            backward: [0, 1].map(|axis| f64::from(u8::from(dir[axis] < 0.0))),
            length: fast_min(fast_min(to_wall(0), to_wall(1)), fast_min(to_wall(2), max_distance - skipped)),
            skipped,
        })
    }

    /// The stretch over a node of `side` cells from cell `first`.
    ///
    /// Neighbours work out the line between them by the same sum, so no part of the path falls in a crack.
    #[inline(always)]
    pub fn over(&self, first: [u32; 2], side: u32) -> Option<Span> {
        let side = f64::from(side);
        let crossing = |axis: usize, past: f64| {
            (f64::from(first[axis]) + side * past - self.start[axis]) * self.inv_dir[axis]
        };
        let [enter_x, enter_y] = [crossing(0, self.backward[0]), crossing(1, self.backward[1])];
        let [leave_x, leave_y] = [crossing(0, 1.0 - self.backward[0]), crossing(1, 1.0 - self.backward[1])];
        let enter = fast_max(fast_max(enter_x, enter_y), 0.0);
        let leave = fast_min(fast_min(leave_x, leave_y), self.length);
        (enter <= leave).then_some(Span { enter, leave })
    }

    /// False if a stretch stays well above these heights, or well below.
    pub fn may_meet(&self, span: Span, heights: Bounds) -> bool {
        let (a, b) = (self.at(2, span.enter, 0.0), self.at(2, span.leave, 0.0));
        fast_min(a, b) <= f64::from(heights.high) + 1.0 && fast_max(a, b) >= f64::from(heights.low) - 1.0
    }

    /// Where the path is along an axis after `distance`, counted from `datum`.
    #[inline(always)]
    pub fn at(&self, axis: usize, distance: f64, datum: f64) -> f64 {
        self.start[axis] - datum + self.dir[axis] * distance
    }

    /// The point after `distance`, in metres.
    #[inline(always)]
    pub fn position(&self, frame: &Frame, distance: f64) -> WorldXYZ {
        let metres = |axis: usize| {
            frame.in_metres(axis, fast_min(fast_max(self.at(axis, distance, 0.0), 0.0), frame.cells[axis]))
        };
        WorldXYZ { x: metres(0), y: metres(1), z: self.at(2, distance, 0.0) / 1000.0 }
    }
}

/// The stretch over which one coordinate is from `low` to `high`. It may be empty, or endless.
fn between(low: f64, high: f64, start: f64, dir: f64) -> Span {
    if dir == 0.0 {
        let leave = if (low..=high).contains(&start) { f64::INFINITY } else { f64::NEG_INFINITY };
        return Span { enter: 0.0, leave };
    }
    let (a, b) = ((low - start) / dir, (high - start) / dir);
    Span { enter: fast_min(a, b), leave: fast_max(a, b) }
}

//! A capsule against one triangle. A sphere is a capsule of no length.

use glam::DVec3;

use super::SKIN;
use super::convex::{Convex, Impact, Push};
use super::face::{Face, unit_clamp};
use crate::support::simd::fast_max;

/// A gap of this many metres is closed.
const TOUCH: f64 = 1e-9;
/// Even a graze halves its distance to go with each step.
const MAX_STEPS: u32 = 64;

/// Everything within `radius` of the core, which is the line from `-half` to `half`.
pub(super) struct Round {
    pub half: DVec3,
    pub radius: f64,
}

impl Round {
    #[inline(always)]
    fn reach(&self, normal: DVec3) -> f64 {
        self.radius + self.half.dot(normal).abs()
    }

    /// The nearest pair of points: on the core, and on the triangle.
    #[inline(always)]
    fn nearest(&self, face: &Face, centre: DVec3) -> [DVec3; 2] {
        let up = if self.half.dot(face.normal) < 0.0 { -self.half } else { self.half };
        let low = [centre - up, face.nearest_to(centre - up)];
        if (low[0] - low[1]).dot(up) >= 0.0 { low } else { nearest_past_low_end(face, low, centre + up) }
    }
}

fn nearest_past_low_end(face: &Face, low: [DVec3; 2], high_end: DVec3) -> [DVec3; 2] {
    let (low_end, high) = (low[0], [high_end, face.nearest_to(high_end)]);
    if (high[0] - high[1]).dot(low_end - high_end) >= 0.0 {
        return high;
    }
    let (below, above) = (-face.height_of(low_end), face.height_of(high_end));
    if below > 0.0 && above > 0.0 {
        let crossing = low_end.lerp(high_end, below / (below + above));
        if face.edges_before(crossing) == [false; 3] {
            return [crossing; 2];
        }
    }
    let [a, b, c] = face.edges().map(|edge| nearest_of_lines([low_end, high_end], edge));
    let squared = |[a, b]: [DVec3; 2]| a.distance_squared(b);
    [high, a, b, c]
        .into_iter()
        .fold(low, |best, pair| if squared(pair) < squared(best) { pair } else { best })
}

/// The nearest points of two segments, neither of which is a point.
#[inline(always)]
fn nearest_of_lines([a, a_end]: [DVec3; 2], [b, b_end]: [DVec3; 2]) -> [DVec3; 2] {
    let (along_a, along_b) = (a_end - a, b_end - b);
    let across = along_a.cross(along_b);
    // Parallel lines give NaN, which clamps to 0.
    let on_a = a + along_a * unit_clamp((b - a).cross(along_b).dot(across) / across.length_squared());
    let on_b = b + along_b * unit_clamp((on_a - b).dot(along_b) / along_b.length_squared());
    [a + along_a * unit_clamp((on_b - a).dot(along_a) / along_a.length_squared()), on_b]
}

impl Convex for Round {
    #[inline(always)]
    fn extent(&self) -> DVec3 {
        self.half.abs() + self.radius
    }

    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        direction * self.radius + self.half * self.half.dot(direction).signum()
    }

    /// The gap is convex in time, so if it is still closing at the end, it is least there.
    #[inline(always)]
    fn misses(&self, [middle, half]: [DVec3; 2], from: DVec3, to: DVec3, depth: f64) -> bool {
        let (reach, offset) = (half + self.half.abs(), middle - to);
        let gap = offset - offset.max(-reach).min(reach);
        gap.length_squared() > fast_max(self.radius - depth, 0.0).powi(2) + SKIN && gap.dot(to - from) >= 0.0
    }

    /// Newton's method on the gap. The gap is convex in time, so no step passes the touch, and a face takes one.
    #[inline(always)]
    fn impact(&self, face: &Face, direction: DVec3, enter: f64, horizon: f64) -> Option<Impact> {
        let mut travel = face.plane_reached(self.reach(face.normal), direction, enter, horizon)?;
        for _ in 0..MAX_STEPS {
            let [on_core, on_face] = self.nearest(face, direction * travel);
            let (apart, distance) = (on_core - on_face, on_core.distance(on_face));
            let (gap, closing) = (distance - self.radius, -apart.dot(direction));
            if distance <= TOUCH {
                let is_sunk = self.reach(face.normal) - face.height_of(DVec3::ZERO) > SKIN;
                let normal = if face.normal.dot(direction) > 0.0 { -face.normal } else { face.normal };
                return Some(if travel == 0.0 && is_sunk {
                    Impact::Inside
                } else {
                    Impact::At { travel, normal }
                });
            } else if gap < -SKIN && travel == 0.0 {
                return Some(Impact::Inside);
            } else if closing <= TOUCH * distance {
                return None;
            } else if gap <= TOUCH {
                return Some(Impact::At { travel, normal: apart / distance });
            }
            travel += gap * distance / closing;
            if travel > horizon {
                return None;
            }
        }
        None
    }

    #[inline(always)]
    fn touched(&self, face: &Face, centre: DVec3) -> DVec3 {
        self.nearest(face, centre)[1]
    }

    #[inline(always)]
    fn push_deeper_than(&self, face: &Face, depth: f64) -> Option<Push> {
        let (reach, height) = (self.reach(face.normal), face.height_of(DVec3::ZERO));
        if reach - height.abs() <= depth {
            return None;
        }
        let [on_core, on_face] = self.nearest(face, DVec3::ZERO);
        let distance = on_core.distance(on_face);
        if distance <= TOUCH {
            return Some(Push { depth: reach - height, normal: face.normal, nearest: None });
        }
        let push = || Push {
            depth: self.radius - distance,
            normal: (on_core - on_face) / distance,
            nearest: Some(on_face),
        };
        (self.radius - distance > depth).then(push)
    }
}

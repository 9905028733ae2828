//! What a sweep or a contact needs of a shape.

use glam::DVec3;

use super::face::Face;

/// What a moving shape does to one triangle.
pub(super) enum Impact {
    /// It touches after this far. The normal points from the triangle to the shape.
    At { travel: f64, normal: DVec3 },
    /// It overlaps before it moves.
    Inside,
}

/// The shortest move that parts a shape from one triangle.
#[derive(Clone, Copy)]
pub(super) struct Push {
    pub depth: f64,
    pub normal: DVec3,
    /// Where it touches, if no neighbouring triangle can hide that point.
    pub nearest: Option<DVec3>,
}

/// A shape centred on 0.
pub(super) trait Convex {
    /// How far it reaches along each axis.
    fn extent(&self) -> DVec3;
    /// Its furthest point along a unit direction.
    fn support(&self, direction: DVec3) -> DVec3;
    /// True only if, between two places, it never overlaps a box by more than `depth`. The box is as `Quad::bounds`.
    fn misses(&self, bounds: [DVec3; 2], from: DVec3, to: DVec3, depth: f64) -> bool;
    /// The first touch from `enter` to `horizon`, moving along a unit direction.
    fn impact(&self, face: &Face, direction: DVec3, enter: f64, horizon: f64) -> Option<Impact>;
    /// The point of `face` that it touches when centred on `centre`.
    fn touched(&self, face: &Face, centre: DVec3) -> DVec3;
    /// `None` unless it overlaps by more than `depth`.
    fn push_deeper_than(&self, face: &Face, depth: f64) -> Option<Push>;
}

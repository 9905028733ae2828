//! Guesses where a shape touches the ground. Once a near answer is known, most cells are ruled out by their bounds.

use glam::DVec3;

use super::convex::Convex;
use super::face::Quad;
use super::walk::{Cell, Probe};
use crate::query::Snapshot;
use crate::query::tiles::tile_of;

/// The cell that the shape would touch if the ground under it were one plane. `direction` is 0 if it stays where it is.
#[inline(always)]
pub(super) fn likeliest_quad(
    snapshot: &Snapshot,
    probe: &Probe,
    shape: &impl Convex,
    direction: DVec3,
) -> Option<Quad> {
    let under = |point: DVec3| {
        let at = probe.cell_under(snapshot, point);
        snapshot
            .read_tile(tile_of(at[0], at[1]), |tile| Cell::of(tile, at).map(|cell| Quad::of(&cell, probe)))
    };
    let plane = under(DVec3::ZERO)?.face(true);
    let (lowest, fall) = (shape.support(-plane.normal), -direction.dot(plane.normal));
    under(lowest + direction * if fall > 0.0 { plane.height_of(lowest) / fall } else { 0.0 })
}

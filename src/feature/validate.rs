//! What makes a feature valid.

use super::{Feature, FeatureKind, FeaturePoint, FeatureShape, PointsAddress};
use crate::grid::{GROUND_CLASSES, PAINT_LAYERS};
use crate::support::error::{Result, ensure};

/// The max number of points in a path.
pub const MAX_PATH_POINTS: usize = 4096;
/// The max number of corners in a polygon.
pub const MAX_POLYGON_POINTS: usize = 256;
/// The max reach of a batter.
pub const MAX_BATTER_REACH_MM: u32 = 1_000_000;

impl Feature {
    /// Refuses a count that no feature of this kind may have, before the points are read.
    pub(crate) fn check_point_count(&self, count: usize) -> Result<()> {
        let (id, is_path) = (self.id, self.kind == FeatureKind::Path);
        let (name, min, max) =
            if is_path { ("path", 2, MAX_PATH_POINTS) } else { ("polygon", 3, MAX_POLYGON_POINTS) };
        ensure!(
            count >= min,
            BadFeature,
            "feature {id} is a {name} of {count} points, but needs at least {min}"
        );
        ensure!(
            count <= max,
            TooLarge,
            "feature {id} is a {name} of {count} points, past the limit of {max}"
        );
        Ok(())
    }
}

/// The feature as it is stored and hashed: no address, no stray bytes, and points only if it reads them.
pub(super) fn validated<'a>(
    feature: &Feature,
    points: &'a [FeaturePoint],
) -> Result<(Feature, &'a [FeaturePoint])> {
    let Feature { id, kind, shape, earthworks, ground_class, batter_reach_mm, .. } = *feature;
    ensure!(
        kind.is_known() && shape.is_known() && earthworks.is_known(),
        BadFeature,
        "feature {id} has an unknown setting among {kind:?}, {shape:?} and {earthworks:?}"
    );
    ensure!(
        ground_class < GROUND_CLASSES,
        BadFeature,
        "feature {id} has class {ground_class}, but there are {GROUND_CLASSES}"
    );
    ensure!(
        batter_reach_mm <= MAX_BATTER_REACH_MM,
        TooLarge,
        "feature {id} has batters that reach {batter_reach_mm} mm, past the limit of {MAX_BATTER_REACH_MM}"
    );
    let Feature { paint_layer, paint_shoulder_mm, .. } = *feature;
    ensure!(
        paint_layer < PAINT_LAYERS,
        BadFeature,
        "feature {id} has paint layer {paint_layer}, but there are {PAINT_LAYERS}"
    );
    ensure!(
        paint_shoulder_mm <= MAX_BATTER_REACH_MM,
        TooLarge,
        "feature {id} has a shoulder of {paint_shoulder_mm} mm, past the limit of {MAX_BATTER_REACH_MM}"
    );
    let points =
        if feature.has_points() { feature.check_point_count(points.len()).map(|()| points)? } else { &[] };
    ensure!(
        has_area(feature, points),
        BadFeature,
        "feature {id} has no area: it needs both a length and a width"
    );
    let [sets_class, curved, paints] =
        [feature.sets_class, feature.curved, feature.paints].map(|flag| flag.get().into());
    Ok((
        Feature {
            sets_class,
            curved,
            paints,
            points: PointsAddress(0),
            point_count: points.len(),
            ..*feature
        },
        points,
    ))
}

fn has_area(feature: &Feature, points: &[FeaturePoint]) -> bool {
    let from_first = |point: &FeaturePoint| {
        (
            i128::from(point.x_mm) - i128::from(points[0].x_mm),
            i128::from(point.y_mm) - i128::from(points[0].y_mm),
        )
    };
    let direction = points.iter().map(from_first).find(|offset| *offset != (0, 0));
    match (feature.kind, feature.shape) {
        (FeatureKind::Path, _) => {
            direction.is_some()
                && (feature.half_x_mm != 0 || points.iter().all(|point| point.half_width_mm != 0))
        }
        (_, FeatureShape::Polygon) => direction.is_some_and(|(along_x, along_y)| {
            points.iter().map(from_first).any(|(x, y)| x * along_y != y * along_x)
        }),
        (_, FeatureShape::Disc) => feature.half_x_mm != 0,
        _ => feature.half_x_mm != 0 && feature.half_y_mm != 0,
    }
}

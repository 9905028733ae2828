//! Gives a path the heights that follow the land as closely as a max grade allows.

mod land;
mod profile;

use smart_default::SmartDefault;

use super::Snapshot;
use crate::feature::{Feature, FeatureKind, FeaturePoint, MAX_PATH_POINTS, PlacedFeature, centre_line};
use crate::support::abi_types::{Bool, byte_enum};
use crate::support::error::{Result, ensure, error};
use crate::support::simd::SimdScope;
use crate::tile::MAX_HEIGHT_MM;
use land::Land;
use profile::Profile;

byte_enum! {
    /// What decides the height of one end of a draped path.
    pub enum DrapeEnd {
        /// It meets the ground, or the plate or road that is there.
        OnGround = 0,
        /// It keeps the height that the path gives it.
        Kept = 1,
        /// It is cut or filled like the rest of the path.
        Free = 2,
    }
}

/// How `FGroundQuery::DrapePath` fits a path to the land.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Eq)]
#[repr(C)]
pub struct DrapeOptions {
    /// The most that the centre line may rise or fall in a metre: 100 is a grade of 10%.
    #[default(100)]
    pub max_grade_mm: u32,
    /// The max distance between the draped points. At least 100.
    #[default(2000)]
    pub spacing_mm: u32,
    /// The length of path over which a crest or a sag is rounded. 0 leaves them sharp.
    #[default(12_000)]
    pub rounding_mm: u32,
    /// The height of the first point. A closed loop has no ends, so it heeds only `Kept`.
    pub start: DrapeEnd,
    /// The height of the last point.
    pub end: DrapeEnd,
    /// Unused.
    pub padding: [u8; 2],
}

const MIN_SPACING_MM: u32 = 100;

impl Snapshot {
    /// The path with new points, whose heights follow the land. They trace its curve, so it is no longer curved, and it
    /// has no tilt. The land is the composed ground at full resolution, without the feature that has the path's id.
    pub fn drape_path(
        &self,
        path: &Feature,
        points: &[FeaturePoint],
        options: &DrapeOptions,
    ) -> Result<(Feature, Vec<FeaturePoint>)> {
        let _simd = SimdScope::enter(self.forced_simd);
        options.validate()?;
        ensure!(path.kind == FeatureKind::Path, BadFeature, "feature {} is not a path", path.id);
        let given = PlacedFeature::new(path, points, 0)?;
        let mut stations = stations_along(given.feature(), points, options.spacing_mm)?;
        let draped = Feature {
            curved: Bool::FALSE,
            tilt_x_mm: 0,
            tilt_y_mm: 0,
            point_count: stations.len(),
            ..*given.feature()
        };
        // Refuses what a commit would refuse, which also bounds how much land is read.
        PlacedFeature::new(&draped, &stations, 0)?.coverage(&self.grid)?;

        let mut land = Land::new(self, path);
        let profile = Profile::new(&stations, land.along(&stations)?, options.max_grade_mm);
        let is_closed = stations[0].place() == stations[stations.len() - 1].place();
        let mut end_height = |end: DrapeEnd, point: FeaturePoint| match end {
            DrapeEnd::Kept => kept_height(path, point).map(Some),
            DrapeEnd::OnGround if !is_closed => Ok(Some(land.height_at(point.place())?.round())),
            _ => Ok(None),
        };
        let ends =
            [end_height(options.start, points[0])?, end_height(options.end, points[points.len() - 1])?];
        let heights = if is_closed {
            profile.fit_loop(ends, options.rounding_mm.into())
        } else {
            profile.fit(ends, options.rounding_mm.into())
        };
        let heights = heights.map_err(|failure| failure.about(format_args!("feature {}", path.id)))?;

        for (station, height) in stations.iter_mut().zip(heights) {
            station.height_mm = (height as i32).checked_sub(path.height_mm).ok_or_else(|| {
                error!(OutOfRange, "feature {} has a Height_mm too far from the land", path.id)
            })?;
        }
        Ok((draped, stations))
    }
}

impl DrapeOptions {
    fn validate(&self) -> Result<()> {
        let Self { spacing_mm, start, end, .. } = *self;
        ensure!(
            start.is_known() && end.is_known(),
            InvalidArgument,
            "Start or End is unknown: {start:?}, {end:?}"
        );
        ensure!(
            spacing_mm >= MIN_SPACING_MM,
            InvalidArgument,
            "Spacing_mm is {spacing_mm}, but must be at least {MIN_SPACING_MM}"
        );
        Ok(())
    }
}

/// The points of the centre line, with more between them wherever they are over `spacing_mm` apart.
fn stations_along(path: &Feature, points: &[FeaturePoint], spacing_mm: u32) -> Result<Vec<FeaturePoint>> {
    let line = centre_line(path, points);
    let pieces = |pair: &[FeaturePoint]| {
        // The slack is for rounding, so that a path that is draped again gains no points.
        ((pair[0].distance_to(pair[1]) - 2.0) / f64::from(spacing_mm)) as u64 + 1
    };
    let count = 1 + line.windows(2).map(pieces).sum::<u64>();
    ensure!(
        count <= MAX_PATH_POINTS as u64,
        TooLarge,
        "feature {} needs {count} points to be draped, past the limit of {MAX_PATH_POINTS}: split it, or raise Spacing_mm",
        path.id
    );
    let mut stations = vec![line[0]];
    for pair in line.windows(2) {
        let (from, to, pieces) = (pair[0].with_width_of(path), pair[1].with_width_of(path), pieces(pair));
        stations.extend((1..=pieces).map(|piece| {
            let between = |from: f64, to: f64| (from + (to - from) * piece as f64 / pieces as f64).round();
            FeaturePoint {
                x_mm: between(from.x_mm.into(), to.x_mm.into()) as i32,
                y_mm: between(from.y_mm.into(), to.y_mm.into()) as i32,
                height_mm: 0,
                half_width_mm: between(from.half_width_mm.into(), to.half_width_mm.into()) as u32,
            }
        }));
    }
    // So that `HalfX_mm` still sets the width.
    for station in stations.iter_mut().filter(|station| station.half_width_mm == path.half_x_mm) {
        station.half_width_mm = 0;
    }
    Ok(stations)
}

/// The world height that a path has at one of its points.
fn kept_height(path: &Feature, point: FeaturePoint) -> Result<f64> {
    let [x, y] = point.place();
    let tilted = (x * f64::from(path.tilt_x_mm) + y * f64::from(path.tilt_y_mm)) / 1000.0;
    let height = (f64::from(path.height_mm) + f64::from(point.height_mm) + tilted).round();
    ensure!(
        height.abs() <= MAX_HEIGHT_MM.into(),
        OutOfRange,
        "feature {} ends at a height of {height} mm, past the limit of {MAX_HEIGHT_MM}",
        path.id
    );
    Ok(height)
}

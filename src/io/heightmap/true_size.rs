//! How large a georeferenced file's cells and heights are on the ground.

use super::assumptions::Assumptions;
use super::raster::{GeoTransform, MapUnits, Method, Projection, RasterHeader, Stated};
use super::{HeightmapFormat, HeightmapScale};
use crate::support::error::{Result, ensure, error};

/// A grid with no stated unit is not this fine in metres. In degrees it is 5.5 km.
const MAX_GUESSED_DEGREES: f64 = 0.05;
/// In degrees. A smaller turn is rounding.
const MIN_TURN: f64 = 0.01;
/// In degrees. Axes this far from a right angle move a corner by 1% of a side.
const MAX_SHEAR: f64 = 0.57;
const WARP_ADVICE: &str = "make it north-up with `gdalwarp`, or keep its samples as posts";

/// The ground between two columns and between two rows, at a point so many samples from the file's corner.
pub(super) fn cell_metres(
    header: &RasterHeader,
    transform: &GeoTransform,
    centre: [f64; 2],
    assumed: &mut Assumptions,
) -> Result<[f64; 2]> {
    let advice = "mend its georeference, or keep its samples as posts and give a spacing";
    let (projection, at) = (projection(header, transform, assumed), transform.at(centre));
    let unit = projection.metres_per_unit(at).ok_or_else(|| {
        error!(
            Unsupported,
            "its centre, ({}, {}), is nowhere in its coordinate system: {advice}", at[0], at[1]
        )
    })?;
    let [column, row] = [transform.column_step, transform.row_step].map(|[x, y]| [x * unit[0], y * unit[1]]);
    // Rounded, because sines differ in their last bits between machines, and a base must not.
    let metres = [column, row].map(|[x, y]| f64::from(x.hypot(y) as f32));
    ensure!(
        metres.iter().all(|metres| metres.is_normal()),
        Unsupported,
        "its cells measure {} x {} m: {advice}",
        metres[0],
        metres[1]
    );
    check_turn(column, row, assumed).map(|()| metres)
}

fn projection(header: &RasterHeader, transform: &GeoTransform, assumed: &mut Assumptions) -> Projection {
    let cause = match header.map_units.reference().across {
        Stated::Known(projection) => {
            if projection.method == Method::Other {
                let sentence =
                    "The scale of its projection is not known, so it is taken as true to the ground.";
                assumed.about_spacing(sentence.into());
            }
            return projection;
        }
        Stated::Nothing => "Nothing gives the unit of its map coordinates".into(),
        Stated::Unknown(name) => format!("Its coordinate system ({name}) is not understood"),
    };
    let [longitude, latitude] =
        transform.at([header.width, header.height].map(|samples| samples as f64 / 2.0));
    let mut steps = transform.column_step.into_iter().chain(transform.row_step);
    let is_degrees = steps.all(|step| step.abs() < MAX_GUESSED_DEGREES)
        && (-180.0..=360.0).contains(&longitude)
        && latitude.abs() < 90.0;
    let unit = if is_degrees { "degrees" } else { "metres" };
    assumed
        .about_spacing(format!("{cause}, so its cells are taken to be in {unit}. A .prj beside it can say."));
    if is_degrees { Projection::DEGREES } else { Projection::new(Method::TrueToScale, 1.0) }
}

/// A world keeps the file's axes, which is true to the ground only if they are at a right angle.
fn check_turn(column: [f64; 2], row: [f64; 2], assumed: &mut Assumptions) -> Result<()> {
    let [turn, row_turn] = [column[1] / column[0], -row[0] / row[1]].map(|slope| slope.atan().to_degrees());
    ensure!(
        turn.abs().max(row_turn.abs()) <= 45.0,
        Unsupported,
        "it is turned so far that its rows run nearer to north than to east: {WARP_ADVICE}"
    );
    let shear = (turn - row_turn).abs();
    ensure!(shear <= MAX_SHEAR, Unsupported, "its cells are sheared by {shear:.1} degrees: {WARP_ADVICE}");
    if turn.abs() >= MIN_TURN {
        let way = if turn > 0.0 { "north" } else { "south" };
        assumed.add(format!(
            "It is turned, and the world keeps its axes: X points {:.2} degrees {way} of east.",
            turn.abs()
        ));
    }
    Ok(())
}

/// The scale that a file and those beside it imply, if they do.
pub(super) fn height_scale(header: &RasterHeader, assumed: &mut Assumptions) -> Option<HeightmapScale> {
    // A picture spans black to white wherever it lies, and the other formats fix their own unit.
    let counts_units =
        matches!(header.format, HeightmapFormat::Tiff | HeightmapFormat::Asc | HeightmapFormat::Bil);
    let is_described = header.transform.is_some() || matches!(header.map_units, MapUnits::Described(_));
    if !counts_units || !is_described {
        return header.scale;
    }
    let reference = header.map_units.reference();
    let (usual, usual_name) = match reference.across {
        Stated::Known(map) if map.method != Method::Geographic && (0.30..0.31).contains(&map.unit) => {
            (map.unit, "feet, like its map coordinates")
        }
        _ => (1.0, "metres"),
    };
    let mut assume = |cause: &str| {
        assumed.add(format!("{cause}, so heights are taken as {usual_name}. A scale overrides that."));
        usual
    };
    let mut unit = match reference.height_unit {
        Stated::Known(unit) => unit,
        Stated::Nothing => assume("Nothing gives its unit of height"),
        Stated::Unknown(name) => assume(&format!("Its unit of height ({name}) is not understood")),
    };
    if reference.counts_depth {
        assumed.add("Its vertical system counts depth, so greater samples are taken as lower ground.".into());
        unit = -unit;
    }
    // A TIFF's `scale` is the one for kept samples, which has a unit in it already.
    let of_header = header.scale.filter(|_| header.format != HeightmapFormat::Tiff);
    let of_header = of_header.map(|scale| [scale.high_metres - scale.low_metres, scale.low_metres]);
    let [factor, offset] = reference.sample_line.or(of_header).unwrap_or([1.0, 0.0]);
    Some(HeightmapScale::units(factor * unit, offset * unit))
}

//! Draws a snapshot as a shaded picture.

use std::path::Path;

use super::meter::Progress;
use super::posts::{PostRows, write_png};
use crate::grid::HOLE_CLASS;
use crate::query::{GroundRect, Snapshot};
use crate::support::error::Result;
use crate::support::fs::failed_to;

/// A unit vector to the light, which is up and to the left as on a printed map.
const LIGHT: [f32; 3] = [-0.5, -0.5, std::f32::consts::FRAC_1_SQRT_2];
const AMBIENT: f32 = 0.25;
/// From the lowest ground to the highest.
const TINTS: [[f32; 3]; 4] =
    [[96.0, 142.0, 92.0], [200.0, 196.0, 132.0], [176.0, 140.0, 110.0], [255.0, 255.0, 255.0]];
/// Ground whose relief is less than this share of its width is steepened to it, or it would show no shading.
const MIN_RELIEF: f32 = 0.04;

/// Writes a PNG with one pixel for each post: tinted by height, lit from the upper left, and clear in holes.
pub fn render_relief(snapshot: &Snapshot, path: &Path, progress: Progress<'_>) -> Result<()> {
    let mut rows = PostRows::within(snapshot, GroundRect::default(), false, progress)?;
    let (bounds, size @ [width, height]) = (rows.bounds()?, rows.size());
    let relief_mm = (bounds.high - bounds.low).max(1) as f32;
    let run_mm = (snapshot.grid().spacing_mm as f32).min(relief_mm / MIN_RELIEF / width.max(height) as f32);

    write_png(path, size, (png::ColorType::Rgba, png::BitDepth::Eight), &[], |out| {
        let mut classes = vec![0; width as usize - 1];
        let mut here = rows.read_with_classes(0, &mut classes)?.to_vec();
        let (mut above, mut classes_below, mut pixels) = (here.clone(), classes.clone(), Vec::new());
        for y in 0..height {
            let below = if y + 1 < height {
                rows.read_with_classes(y + 1, &mut classes_below)?.to_vec()
            } else {
                here.clone()
            };
            let rows_apart = if y == 0 || y + 1 == height { 1.0 } else { 2.0 };
            pixels.clear();
            pixels.extend((0..here.len()).map(|x| {
                let (west, east) = (x.saturating_sub(1), (x + 1).min(here.len() - 1));
                let slope_x = (here[east] - here[west]) as f32 / ((east - west) as f32 * run_mm);
                let slope_y = (below[x] - above[x]) as f32 / (rows_apart * run_mm);
                let colour = shade((here[x] - bounds.low) as f32 / relief_mm, slope_x, slope_y);
                // A post is drawn as the cell that it is the first corner of, or on the far rims as the cell before.
                if classes[x.min(classes.len() - 1)] == HOLE_CLASS { [0; 4] } else { colour }
            }));
            out.write_all(pixels.as_flattened()).map_err(failed_to("write", path))?;
            above = std::mem::replace(&mut here, below);
            std::mem::swap(&mut classes, &mut classes_below);
        }
        Ok(())
    })
}

fn shade(altitude: f32, slope_x: f32, slope_y: f32) -> [u8; 4] {
    let facing = (LIGHT[2] - slope_x * LIGHT[0] - slope_y * LIGHT[1])
        / (1.0 + slope_x * slope_x + slope_y * slope_y).sqrt();
    let light = AMBIENT + (1.0 - AMBIENT) * facing.max(0.0);
    let along = altitude * (TINTS.len() - 1) as f32;
    let lower = (along as usize).min(TINTS.len() - 2);
    let channel = |index: usize| {
        let (from, to) = (TINTS[lower][index], TINTS[lower + 1][index]);
        ((from + (to - from) * (along - lower as f32)) * light) as u8
    };
    [channel(0), channel(1), channel(2), u8::MAX]
}

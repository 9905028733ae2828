//! The sizes that a tool's fields come to on a grid.

use super::{BrushKind, SculptCommand};
use crate::grid::{GROUND_CLASSES, TerrainGrid, WorldXY, angle_of, to_millimetres};
use crate::support::error::{Result, ensure};

/// A narrower cut would fall between the posts here and there, and come out beaded.
const MIN_HALF_WIDTH_CELLS: f64 = 1.5;
const MIN_BERM_CELLS: f64 = 2.0;
/// The rise over the run of ordinary loose earth.
const USUAL_SLOPE: f64 = 0.7;

/// Cubic millimetres in one millimetre on one post: the least that a tool moves.
pub(crate) fn post_volume_mm3(grid: &TerrainGrid) -> i64 {
    i64::from(grid.spacing_mm).saturating_mul(grid.spacing_mm.into())
}

/// Rounded down. The greatest `Volume_cm3` is no limit.
pub(crate) fn volume_in_posts(volume_cm3: u32, grid: &TerrainGrid) -> i64 {
    if volume_cm3 == u32::MAX { 1 << 60 } else { i64::from(volume_cm3) * 1000 / post_volume_mm3(grid) }
}

pub(crate) struct SweepShape {
    pub half_length_mm: f64,
    pub half_width_mm: f64,
    pub berm_width_mm: f64,
    pub depth_mm: f64,
}

impl SweepShape {
    /// How far past the ends of a rut its berms reach.
    pub const BERM_SPREAD_CELLS: f32 = 4.0;

    pub fn of(command: &SculptCommand, grid: &TerrainGrid) -> Self {
        let (radius, spacing) = (f64::from(command.radius_mm), f64::from(grid.spacing_mm));
        let (length, width) = match (command.length_mm, command.width_mm) {
            (0, 0) => (radius, radius / 2.0),
            (length, 0) => (length.into(), radius / 2.0),
            (length, width) => (length.into(), width.into()),
        };
        let depth_mm =
            if command.depth_mm == 0 { command.strength_mm.unsigned_abs() } else { command.depth_mm };
        let (half_width_mm, depth_mm) = (
            (width / 2.0).max(MIN_HALF_WIDTH_CELLS * spacing).min(radius),
            f64::from(depth_mm.min(i16::MAX as u32)),
        );
        Self {
            half_length_mm: (length / 2.0).min(radius),
            half_width_mm,
            // The base of a triangle that holds half of a square cut, and a third more.
            berm_width_mm: (2.3 * (half_width_mm * depth_mm / USUAL_SLOPE).sqrt())
                .max(MIN_BERM_CELLS * spacing),
            depth_mm,
        }
    }
}

impl SculptCommand {
    /// The material that the command brings, or `own` if it names none or brings none.
    pub(crate) fn material_or(&self, own: u8) -> u8 {
        if self.brush.lays_load() && self.material < GROUND_CLASSES - 1 {
            self.material
        } else {
            own.min(GROUND_CLASSES - 2)
        }
    }

    /// Sets the centre, angle and length of a swept tool from its ends, and a radius with room for the earth it moves.
    pub fn sweep_between(&mut self, from: WorldXY, to: WorldXY, grid: &TerrainGrid) -> Result<()> {
        ensure!(self.brush.is_swept(), InvalidArgument, "{:?} is not a tool that is swept", self.brush);
        ensure!(self.width_mm != 0, InvalidArgument, "set Width_mm before placing a sweep");
        ensure!(grid.is_valid(), BadGrid, "{grid} is no grid");
        let (x, y) = (to.x - from.x, to.y - from.y);
        let length_mm = (x * x + y * y).sqrt() * 1000.0;
        ensure!(length_mm <= 1e9, OutOfRange, "no sweep can run from {from:?} to {to:?}");
        (self.centre_x_mm, self.centre_y_mm) =
            (to_millimetres(from.x + x / 2.0), to_millimetres(from.y + y / 2.0));
        (self.length_mm, self.angle, self.radius_mm) = ((length_mm + 0.5) as u32, angle_of(x, y), u32::MAX);
        let SweepShape { half_length_mm: along, half_width_mm: across, berm_width_mm, depth_mm } =
            SweepShape::of(self, grid);
        let (spacing, batter) =
            (f64::from(grid.spacing_mm), f64::from(self.strength_mm.unsigned_abs()) / USUAL_SLOPE);
        let hypot = |a: f64, b: f64| (a * a + b * b).sqrt();
        let radius = match self.brush {
            BrushKind::Trench => along + across + depth_mm / USUAL_SLOPE,
            BrushKind::Rut => hypot(
                along + across + f64::from(SweepShape::BERM_SPREAD_CELLS) * spacing,
                across + berm_width_mm,
            ),
            BrushKind::Ramp => hypot(along, across) + batter,
            _ => hypot(along, across) + 2.0 * batter,
        };
        self.radius_mm = (radius + spacing) as u32;
        Ok(())
    }
}

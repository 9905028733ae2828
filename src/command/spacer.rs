//! Turns pointer positions into evenly spaced steps, so that a stroke does not depend on the frame rate.

use super::{SCULPT_MAX_CENTRE_MM, SculptCommand};
use crate::grid::{WorldXY, to_millimetres};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, ensure};

/// The state of an `FStrokeSpacer`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct StrokeSpacing {
    /// What each step is a copy of.
    pub brush: SculptCommand,
    /// How far along the pointer's path the stroke has got, in metres.
    pub reached: WorldXY,
    /// The distance that the pointer has yet to travel before the next step, in metres.
    pub to_next_step: f64,
    /// The distance between steps. 0 means a quarter of the radius.
    pub spacing_mm: u32,
    /// Whether there has been a position yet.
    pub started: Bool,
    /// Unused.
    pub padding: [u8; 3],
}

impl StrokeSpacing {
    /// Writes the steps on the way to `target` and returns how many. If `out` fills up, call again for the rest.
    pub fn move_to(&mut self, target: WorldXY, out: &mut [SculptCommand]) -> Result<usize> {
        let limit_metres = f64::from(SCULPT_MAX_CENTRE_MM) / 1000.0;
        ensure!(
            target.x.abs() <= limit_metres && target.y.abs() <= limit_metres,
            OutOfRange,
            "no brush can be centred at {target:?}"
        );
        if !self.started.get() {
            (self.reached, self.to_next_step, self.started) = (target, 0.0, Bool::TRUE);
        }
        let spacing_mm =
            if self.spacing_mm == 0 { self.brush.radius_mm.div_ceil(4).max(1) } else { self.spacing_mm };
        for (count, step) in out.iter_mut().enumerate() {
            let (to_x, to_y) = (target.x - self.reached.x, target.y - self.reached.y);
            let distance = (to_x * to_x + to_y * to_y).sqrt();
            // A micrometre of slack, so that rounding cannot decide whether a path that ends on a step has it.
            if distance + 1e-6 < self.to_next_step {
                (self.reached, self.to_next_step) = (target, self.to_next_step - distance);
                return Ok(count);
            }
            let part = if distance > self.to_next_step { self.to_next_step / distance } else { 1.0 };
            self.reached = WorldXY { x: self.reached.x + to_x * part, y: self.reached.y + to_y * part };
            self.to_next_step = f64::from(spacing_mm) / 1000.0;
            let [centre_x_mm, centre_y_mm] = [self.reached.x, self.reached.y].map(to_millimetres);
            *step = SculptCommand { centre_x_mm, centre_y_mm, ..self.brush };
        }
        Ok(out.len())
    }
}

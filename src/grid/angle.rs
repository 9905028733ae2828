//! Trigonometry that gives the same bits everywhere, which the platform's maths library does not.

pub(crate) const QUARTER_TURN: u16 = 1 << 14;

/// Cosine and sine of `angle` in 1/65536 of a turn. Exact at the quarter turns.
pub(crate) fn cos_sin(angle: u16) -> (f64, f64) {
    let quarter = angle.wrapping_add(QUARTER_TURN / 2) / QUARTER_TURN;
    let rest = angle.wrapping_sub(quarter * QUARTER_TURN) as i16;
    let (cos, sin) = match rest {
        0 => (1.0, 0.0),
        _ => near_zero(f64::from(rest) * (std::f64::consts::TAU / 65536.0)),
    };
    match quarter {
        0 => (cos, sin),
        1 => (-sin, cos),
        2 => (-cos, -sin),
        _ => (sin, -cos),
    }
}

/// The angle nearest to a direction, by bisection, which is slow and the same everywhere. 0 for no direction.
pub(crate) fn angle_of(x: f64, y: f64) -> u16 {
    let turn_to = |angle: u16| {
        let (cos, sin) = cos_sin(angle);
        cos * y - sin * x
    };
    let half = if y < 0.0 { 2 * QUARTER_TURN } else { 0 };
    let below = (0..15)
        .rev()
        .fold(half, |angle, bit| if turn_to(angle | 1 << bit) > 0.0 { angle | 1 << bit } else { angle });
    let above = below.wrapping_add(1);
    match (y == 0.0, turn_to(above).abs() < turn_to(below).abs()) {
        (true, _) => {
            if x < 0.0 {
                2 * QUARTER_TURN
            } else {
                0
            }
        }
        (_, true) => above,
        _ => below,
    }
}

/// Taylor series, good to 1e-12 within an eighth of a turn.
fn near_zero(radians: f64) -> (f64, f64) {
    let square = radians * radians;
    let series = |divisors: [f64; 6]| divisors.iter().fold(1.0, |sum, by| 1.0 - sum * (square * (1.0 / by)));
    (series([132.0, 90.0, 56.0, 30.0, 12.0, 2.0]), radians * series([156.0, 110.0, 72.0, 42.0, 20.0, 6.0]))
}

#[cfg(test)]
mod tests {
    use super::{angle_of, cos_sin};

    #[test]
    fn every_angle_agrees_with_the_maths_library() {
        for angle in 0..=u16::MAX {
            let radians = f64::from(angle) / 65536.0 * std::f64::consts::TAU;
            let (cos, sin) = cos_sin(angle);
            assert!((cos - radians.cos()).abs() < 1e-12 && (sin - radians.sin()).abs() < 1e-12, "{angle}");
            assert_eq!(angle_of(3.0 * cos, 3.0 * sin), angle);
        }
    }

    #[test]
    fn quarter_turns_are_exact() {
        let turns = [0, 1 << 14, 2 << 14, 3 << 14].map(cos_sin);
        assert_eq!(turns, [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)]);
    }
}

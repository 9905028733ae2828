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

/// Taylor series, good to 1e-12 within an eighth of a turn.
fn near_zero(radians: f64) -> (f64, f64) {
    let square = radians * radians;
    let series = |divisors: [f64; 6]| divisors.iter().fold(1.0, |sum, by| 1.0 - sum * (square * (1.0 / by)));
    (series([132.0, 90.0, 56.0, 30.0, 12.0, 2.0]), radians * series([156.0, 110.0, 72.0, 42.0, 20.0, 6.0]))
}

#[cfg(test)]
mod tests {
    use super::cos_sin;

    #[test]
    fn every_angle_agrees_with_the_maths_library() {
        for angle in 0..=u16::MAX {
            let radians = f64::from(angle) / 65536.0 * std::f64::consts::TAU;
            let (cos, sin) = cos_sin(angle);
            assert!((cos - radians.cos()).abs() < 1e-12 && (sin - radians.sin()).abs() < 1e-12, "{angle}");
        }
    }

    #[test]
    fn quarter_turns_are_exact() {
        let turns = [0, 1 << 14, 2 << 14, 3 << 14].map(cos_sin);
        assert_eq!(turns, [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)]);
    }
}

//! The heights along a path that are nearest to the land within a max grade. All numbers are millimetres.
//!
//! A least-squares fit under the grade limit balances cut and fill. A moving average then turns each change of grade
//! into a parabola, and cannot make any grade steeper. Last, the heights are rounded within the limit.

use crate::feature::FeaturePoint;
use crate::support::error::{Result, ensure};

/// Holds an end still against all the other stations. Weights are whole numbers, so their sums stay exact beside it.
const FIXED_END_WEIGHT: f64 = (1u64 << 46) as f64;

/// The heights that the first and last station must have, if any.
type Ends = [Option<f64>; 2];

pub(super) struct Profile {
    /// The land's height at each station.
    land: Vec<f64>,
    /// The length of each segment.
    lengths: Vec<f64>,
    /// The max rise in a metre.
    max_grade_mm: f64,
}

impl Profile {
    pub fn new(stations: &[FeaturePoint], land: Vec<f64>, max_grade_mm: u32) -> Self {
        let lengths = stations.windows(2).map(|pair| pair[0].distance_to(pair[1])).collect();
        Self { land, lengths, max_grade_mm: max_grade_mm.into() }
    }

    /// A whole height for each station.
    pub fn fit(&self, ends: Ends, rounding: f64) -> Result<Vec<f64>> {
        if let [Some(first), Some(last)] = ends {
            let (rise, max) = ((last - first).abs(), self.max_rises().sum::<f64>());
            ensure!(
                rise <= max,
                OutOfRange,
                "its ends are {rise} mm apart in height, but a grade of {} mm a metre climbs only {max} mm in its {:.1} m",
                self.max_grade_mm,
                self.lengths.iter().sum::<f64>() / 1000.0
            );
        }
        Ok(self.whole_heights(&self.smoothed(&self.least_squares(ends), rounding), ends))
    }

    /// The same for a closed loop. If no end is fixed, the middle lap of three gives the join its height and rounding.
    pub fn fit_loop(&self, [first, last]: Ends, rounding: f64) -> Result<Vec<f64>> {
        if first.or(last).is_some() {
            return self.fit([first.or(last), last.or(first)], rounding);
        }
        let lap = self.lengths.len();
        let thrice = |values: &[f64]| [&values[..lap], &values[..lap], values].concat();
        let laps = Self { land: thrice(&self.land), lengths: self.lengths.repeat(3), ..*self };
        let join = laps.least_squares([None; 2])[lap];
        let heights = laps
            .smoothed(&thrice(&self.least_squares([Some(join); 2])), rounding.min(self.lengths.iter().sum()));
        Ok(self.whole_heights(&heights[lap..=2 * lap], [Some(heights[lap].round()); 2]))
    }

    /// The most that each segment may rise or fall, as a whole number.
    fn max_rises(&self) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
        self.lengths.iter().map(|length| (length * self.max_grade_mm / 1000.0).floor())
    }

    /// Dynamic programming: forward for each station's best height given the land before it, then back within the grade.
    fn least_squares(&self, [first, last]: Ends) -> Vec<f64> {
        let length =
            |segment: Option<usize>| segment.and_then(|index| self.lengths.get(index)).unwrap_or(&0.0);
        let weight =
            |station: usize| (length(station.checked_sub(1)) + length(Some(station))).round().max(1.0);
        let mut cost = match first {
            Some(height) => Cost::new(height, FIXED_END_WEIGHT),
            None => Cost::new(self.land[0], weight(0)),
        };
        let mut heights = vec![cost.best];
        for (station, max_rise) in (1..).zip(self.max_rises()) {
            cost.step(max_rise, self.land[station], weight(station));
            heights.push(cost.best);
        }
        heights[self.lengths.len()] = last.unwrap_or(cost.best);
        for (station, max_rise) in self.max_rises().enumerate().rev() {
            let next = heights[station + 1];
            heights[station] = heights[station].clamp(next - max_rise, next + max_rise);
        }
        heights
    }

    /// The mean height over `window` around each station. The profile is mirrored through each end, which so stays put.
    fn smoothed(&self, heights: &[f64], window: f64) -> Vec<f64> {
        let (mut distances, mut areas) = (vec![0.0], vec![0.0]);
        for (index, length) in self.lengths.iter().enumerate() {
            distances.push(distances[index] + length);
            areas.push(areas[index] + length * (heights[index] + heights[index + 1]) / 2.0);
        }
        let last = self.lengths.len();
        let (whole, half) = (distances[last], f64::min(window / 2.0, distances[last]));
        if half < 1.0 {
            return heights.to_vec();
        }
        let area_within = |distance: f64| {
            let index = distances.partition_point(|&start| start <= distance).clamp(1, last) - 1;
            let run = distance - distances[index];
            let grade = (heights[index + 1] - heights[index]) / self.lengths[index].max(1.0);
            areas[index] + run * (heights[index] + grade * run / 2.0)
        };
        let area_to = |distance: f64| match distance {
            ..0.0 => area_within(-distance) + 2.0 * heights[0] * distance,
            _ if distance > whole => {
                area_within(2.0 * whole - distance) + 2.0 * heights[last] * (distance - whole)
            }
            _ => area_within(distance),
        };
        distances.iter().map(|at| (area_to(at + half) - area_to(at - half)) / (2.0 * half)).collect()
    }

    /// The nearest whole heights that keep the grade and the ends exactly.
    fn whole_heights(&self, heights: &[f64], [first, last]: Ends) -> Vec<f64> {
        let mut rise_left: f64 = self.max_rises().sum();
        let in_reach_of_end =
            |height: f64, rise: f64| last.map_or(height, |last| height.clamp(last - rise, last + rise));
        let mut height = first.unwrap_or(in_reach_of_end(heights[0].round(), rise_left));
        let mut whole = vec![height];
        for (wanted, max_rise) in heights[1..].iter().zip(self.max_rises()) {
            rise_left -= max_rise;
            height = in_reach_of_end(wanted.round().clamp(height - max_rise, height + max_rise), rise_left);
            whole.push(height);
        }
        whole
    }
}

/// The least squared error of the stations so far, as a function of the newest one's height.
///
/// It is convex and piecewise quadratic. Its knots are kept in two stacks, below and above its minimum, so a step
/// costs only the knots that the minimum moves past.
struct Cost {
    /// The height at the minimum.
    best: f64,
    /// The second derivative there.
    curvature: f64,
    /// Below, then above. Each has its nearest knot last.
    knots: [Vec<Knot>; 2],
    /// How far every knot has moved outward since the first station.
    spread: f64,
}

struct Knot {
    /// Its height, negated if it is below the minimum, less `spread`.
    position: f64,
    /// What the second derivative gains on passing it outward.
    gain: f64,
}

impl Cost {
    fn new(land: f64, weight: f64) -> Self {
        Self { best: land, curvature: weight, knots: [Vec::new(), Vec::new()], spread: 0.0 }
    }

    /// Goes on to the next station, which may be `max_rise` above or below this one.
    fn step(&mut self, max_rise: f64, land: f64, weight: f64) {
        // The two sides move apart, and leave a flat piece between them.
        let [below, above] = &mut self.knots;
        below.push(Knot { position: -self.best - self.spread, gain: self.curvature });
        above.push(Knot { position: self.best - self.spread, gain: self.curvature });
        self.spread += max_rise;
        self.curvature = weight;

        // The new station's error pulls the minimum toward the land.
        let (ahead, behind, sign) = if land > self.best { (above, below, 1.0) } else { (below, above, -1.0) };
        let (mut at, mut pull) = (sign * self.best, weight * (land - self.best).abs());
        while let Some(knot) = ahead.pop_if(|knot| self.curvature * (knot.position + self.spread - at) < pull)
        {
            let reached = knot.position + self.spread;
            pull -= self.curvature * (reached - at);
            at = reached;
            self.curvature += knot.gain;
            behind.push(Knot { position: -reached - self.spread, gain: -knot.gain });
        }
        self.best = sign * (at + pull / self.curvature);
    }
}

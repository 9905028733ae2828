//! Fills voids as rows stream past.
//!
//! Rows are held back only from the last complete row before a void to the first after it. Every filled height is a
//! weighted mean of its own void's rim, so it lies within that rim's range.

use super::meter::Meter;
use crate::support::error::Result;
use crate::support::simd::round_to_i32;

/// The height of a post that is yet to be filled.
pub(super) const VOID: i32 = i32::MIN;

/// Enough to soften the streaks that interpolating along rows and columns leaves.
const SMOOTHING_PASSES: usize = 4;

pub(super) struct PostRow {
    pub heights_mm: Vec<i32>,
    /// Empty if the row had no voids.
    pub was_void: Vec<bool>,
}

impl PostRow {
    pub fn copy_of(heights_mm: &[i32], was_void: &[bool]) -> Result<Self> {
        let mut row = Self { heights_mm: Vec::new(), was_void: was_void.to_vec() };
        row.heights_mm.try_reserve_exact(heights_mm.len())?;
        row.heights_mm.extend_from_slice(heights_mm);
        Ok(row)
    }
}

pub(super) struct VoidFiller {
    /// Voids are always filled from the north, so that a file gives the same ground whichever way it is stored.
    south_first: bool,
    /// The last row that had no voids. The sink has had it.
    last_complete: Vec<i32>,
    held: Vec<PostRow>,
}

impl VoidFiller {
    pub fn new(south_first: bool) -> Self {
        Self { south_first, last_complete: Vec::new(), held: Vec::new() }
    }

    pub fn push(
        &mut self,
        heights_mm: &[i32],
        has_voids: bool,
        meter: &mut Meter<'_>,
        sink: &mut impl FnMut(&[i32], &[bool], &mut Meter<'_>) -> Result<()>,
    ) -> Result<()> {
        if has_voids || !self.held.is_empty() {
            let mut row = PostRow::copy_of(heights_mm, &[])?;
            if has_voids {
                row.was_void.extend(heights_mm.iter().map(|&height| height == VOID));
            }
            self.held.push(row);
        } else {
            sink(heights_mm, &[], meter)?;
        }
        if !has_voids {
            self.flush(meter, sink)?;
            heights_mm.clone_into(&mut self.last_complete);
        }
        Ok(())
    }

    /// Fills the rows that are held and hands them on. Some post so far must have had a height.
    pub fn flush(
        &mut self,
        meter: &mut Meter<'_>,
        sink: &mut impl FnMut(&[i32], &[bool], &mut Meter<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.held.is_empty() {
            return Ok(());
        }
        let already_sent = usize::from(!self.last_complete.is_empty());
        if already_sent == 1 {
            self.held.insert(
                0,
                PostRow { heights_mm: std::mem::take(&mut self.last_complete), was_void: Vec::new() },
            );
        }
        if self.south_first {
            self.held.reverse();
        }
        // A post whose whole row and column are void is reached by the second pass.
        while interpolate(&mut self.held) {
            meter.report()?;
        }
        for _ in 0..SMOOTHING_PASSES {
            meter.report()?;
            smooth(&mut self.held);
        }
        if self.south_first {
            self.held.reverse();
        }
        self.held.drain(..).skip(already_sent).try_for_each(|row| sink(&row.heights_mm, &row.was_void, meter))
    }
}

/// The stretch of a row or a column that one void covers, and the heights at its two ends.
#[derive(Clone, Copy, Default)]
struct VoidSpan {
    start: usize,
    end: usize,
    /// `None` where the void runs off the map.
    rims_mm: [Option<i32>; 2],
}

impl VoidSpan {
    fn starting_at(start: usize, length: usize, height_mm: impl Fn(usize) -> i32) -> Self {
        let end = (start..length).find(|&at| height_mm(at) != VOID).unwrap_or(length);
        Self {
            start,
            end,
            rims_mm: [start.checked_sub(1), (end < length).then_some(end)].map(|at| at.map(&height_mm)),
        }
    }

    /// Adds each rim to a mean, weighted by nearness, which between the two gives a straight line.
    #[inline(always)]
    fn add_rims(&self, at: usize, nearness: &[f64], (sum, weight): &mut (f64, f64)) {
        for (rim_mm, distance) in self.rims_mm.into_iter().zip([at + 1 - self.start, self.end - at]) {
            if let Some(rim_mm) = rim_mm {
                *sum += f64::from(rim_mm) * nearness[distance];
                *weight += nearness[distance];
            }
        }
    }
}

/// Gives each void the mean of the nearest heights in its row and column. Returns whether any had none.
fn interpolate(rows: &mut [PostRow]) -> bool {
    let width = rows[0].heights_mm.len();
    let nearness: Vec<_> = (0..=width.max(rows.len())).map(|distance| 1.0 / distance as f64).collect();
    let mut columns = vec![VoidSpan::default(); width];
    let mut any_left = false;
    for y in 0..rows.len() {
        let mut across = VoidSpan::default();
        for (x, down) in columns.iter_mut().enumerate().take(rows[y].was_void.len()) {
            if rows[y].heights_mm[x] != VOID {
                continue;
            }
            if x >= across.end {
                across = VoidSpan::starting_at(x, width, |x| rows[y].heights_mm[x]);
            }
            if y >= down.end {
                *down = VoidSpan::starting_at(y, rows.len(), |y| rows[y].heights_mm[x]);
            }
            let mut mean = (0.0, 0.0);
            across.add_rims(x, &nearness, &mut mean);
            down.add_rims(y, &nearness, &mut mean);
            match mean {
                (_, 0.0) => any_left = true,
                (sum, weight) => rows[y].heights_mm[x] = round_to_i32(sum / weight),
            }
        }
    }
    any_left
}

/// Moves each filled post to the mean of its four neighbours. At the map's rim it stands in for the missing one.
fn smooth(rows: &mut [PostRow]) {
    let mut before = Vec::new();
    for y in 0..rows.len() {
        let (above, [PostRow { heights_mm, was_void }, below @ ..]) = rows.split_at_mut(y) else { break };
        if was_void.is_empty() {
            continue;
        }
        before.clear();
        before.extend(heights_mm.first());
        before.extend_from_slice(heights_mm);
        before.extend(heights_mm.last());
        let [above, below] =
            [above.last(), below.first()].map(|row| row.map_or(&before[1..], |row| &row.heights_mm));
        let neighbours = before.iter().zip(&before[2..]).zip(above.iter().zip(below));
        for ((height, &was_void), ((west, east), (north, south))) in
            heights_mm.iter_mut().zip(&*was_void).zip(neighbours)
        {
            // A product and not a branch, so that it runs on vectors.
            *height += (((west + east + north + south + 2) >> 2) - *height) * i32::from(was_void);
        }
    }
}

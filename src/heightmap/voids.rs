//! Fills voids as rows stream past.
//!
//! Rows are held back only from the whole row before a void to the whole row after it. Every filled height is a
//! weighted mean of its own void's rim, so it lies within that rim's range.

use super::meter::Meter;
use super::scale::nearest;
use crate::error::Result;

/// The height of a post that is yet to be filled.
pub(super) const VOID: i32 = i32::MIN;

/// Enough to soften the streaks that interpolating along rows and columns leaves.
const SMOOTHING_PASSES: usize = 4;

struct Row {
    heights_mm: Vec<i32>,
    /// Empty if the row had no voids.
    was_void: Vec<bool>,
}

#[derive(Default)]
pub(super) struct VoidFiller {
    /// The last row that had no voids. The sink has had it.
    last_whole: Vec<i32>,
    held: Vec<Row>,
}

impl VoidFiller {
    pub fn push(
        &mut self,
        heights_mm: &[i32],
        has_voids: bool,
        meter: &mut Meter<'_>,
        sink: &mut impl FnMut(&[i32], &[bool]) -> Result<()>,
    ) -> Result<()> {
        if has_voids || !self.held.is_empty() {
            let mut row = Row { heights_mm: Vec::new(), was_void: Vec::new() };
            row.heights_mm.try_reserve_exact(heights_mm.len())?;
            row.heights_mm.extend_from_slice(heights_mm);
            if has_voids {
                row.was_void.extend(heights_mm.iter().map(|&height| height == VOID));
            }
            self.held.push(row);
        } else {
            sink(heights_mm, &[])?;
        }
        if !has_voids {
            self.flush(meter, sink)?;
            heights_mm.clone_into(&mut self.last_whole);
        }
        Ok(())
    }

    /// Fills the rows that are held and hands them on. Some post so far must have had a height.
    pub fn flush(
        &mut self,
        meter: &mut Meter<'_>,
        sink: &mut impl FnMut(&[i32], &[bool]) -> Result<()>,
    ) -> Result<()> {
        if self.held.is_empty() {
            return Ok(());
        }
        let already_sent = usize::from(!self.last_whole.is_empty());
        if already_sent == 1 {
            self.held
                .insert(0, Row { heights_mm: std::mem::take(&mut self.last_whole), was_void: Vec::new() });
        }
        // A post whose whole row and column are void is reached by the second pass.
        while interpolate(&mut self.held) {
            meter.report()?;
        }
        for _ in 0..SMOOTHING_PASSES {
            meter.report()?;
            smooth(&mut self.held);
        }
        self.held.drain(..).skip(already_sent).try_for_each(|row| sink(&row.heights_mm, &row.was_void))
    }
}

/// A mean weighted by nearness, which between two posts is a straight line.
#[derive(Default)]
struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    fn add(&mut self, height_mm: i32, distance: usize) {
        let weight = 1.0 / distance as f64;
        self.sum += f64::from(height_mm) * weight;
        self.weight += weight;
    }
}

/// Gives each void the mean of the nearest heights in its row and column. Returns whether any had none.
fn interpolate(rows: &mut [Row]) -> bool {
    let width = rows[0].heights_mm.len();
    // For each column, the rows that the void being crossed spans.
    let mut spans = vec![0..0; width];
    let mut any_left = false;
    for y in 0..rows.len() {
        let mut run = 0..0;
        for x in 0..rows[y].was_void.len() {
            if rows[y].heights_mm[x] != VOID {
                continue;
            }
            if x >= run.end {
                run = x..(x..width).find(|&x| rows[y].heights_mm[x] != VOID).unwrap_or(width);
            }
            if y >= spans[x].end {
                spans[x] = y..(y..rows.len()).find(|&y| rows[y].heights_mm[x] != VOID).unwrap_or(rows.len());
            }
            let mut mean = Mean::default();
            for rim_x in run.start.checked_sub(1).into_iter().chain((run.end < width).then_some(run.end)) {
                mean.add(rows[y].heights_mm[rim_x], rim_x.abs_diff(x));
            }
            let span = &spans[x];
            for rim_y in
                span.start.checked_sub(1).into_iter().chain((span.end < rows.len()).then_some(span.end))
            {
                mean.add(rows[rim_y].heights_mm[x], rim_y.abs_diff(y));
            }
            if mean.weight > 0.0 {
                rows[y].heights_mm[x] = nearest(mean.sum / mean.weight);
            } else {
                any_left = true;
            }
        }
    }
    any_left
}

/// Moves each filled post to the mean of its four neighbours. At the map's rim it stands in for the missing one.
fn smooth(rows: &mut [Row]) {
    let mut before = Vec::new();
    for y in 0..rows.len() {
        let (above, [Row { heights_mm, was_void }, below @ ..]) = rows.split_at_mut(y) else { break };
        if was_void.is_empty() {
            continue;
        }
        before.clear();
        before.extend(heights_mm.first().into_iter().chain(&*heights_mm).chain(heights_mm.last()).copied());
        let [above, below] =
            [above.last(), below.first()].map(|row| row.map_or(&before[1..], |row| &row.heights_mm));
        let neighbours = before.iter().zip(&before[2..]).zip(above.iter().zip(below));
        for ((height, &was_void), ((west, east), (north, south))) in
            heights_mm.iter_mut().zip(&*was_void).zip(neighbours)
        {
            *height = if was_void { (west + east + north + south + 2) >> 2 } else { *height };
        }
    }
}

//! Fits a picture's rows to a map's posts or cells as they stream past.

use std::borrow::Cow;

use super::layout::{Axis, Layout};
use crate::support::alloc::zeroed;
use crate::support::error::Result;

/// Where a post or a cell falls among a picture's samples: so far from the one before to the one after.
#[derive(Clone, Copy)]
struct Tap {
    before: usize,
    after: usize,
    fraction: f64,
}

impl Tap {
    /// The heightmap's first and last samples fall on the picture's, and posts between are interpolated.
    fn of_post(post: usize, axis: Axis, samples: usize) -> Self {
        let along = (axis.first * axis.cells + post * (axis.samples - 1)) * (samples - 1);
        let per_sample = axis.cells * (axis.file_samples - 1);
        Self {
            before: along / per_sample,
            after: along.div_ceil(per_sample),
            fraction: (along % per_sample) as f64 / per_sample as f64,
        }
    }

    /// A cell takes the sample under its centre or, from a picture of posts, the one north-west of that, as in Unreal.
    fn of_cell(cell: usize, axis: Axis, samples: usize) -> Self {
        let file_cells = axis.file_samples - 1;
        let spanned = if samples == axis.file_samples { file_cells } else { samples };
        let centre = 2 * axis.first * axis.cells + (2 * cell + 1) * (axis.samples - 1);
        let sample = centre * spanned / (2 * axis.cells * file_cells);
        Self { before: sample, after: sample, fraction: 0.0 }
    }

    /// The same place in a picture that is stored backwards.
    fn mirrored(self, samples: usize) -> Self {
        Self {
            before: samples - 1 - self.after,
            after: samples - 1 - self.before,
            fraction: 1.0 - self.fraction,
        }
    }

    fn blend(self, before: f64, after: f64) -> f64 {
        before + (after - before) * self.fraction
    }
}

pub(super) struct Fitter {
    columns: Vec<Tap>,
    /// Each with its Y, in the order in which the picture completes them.
    rows: Vec<(usize, Tap)>,
    /// The picture's last two rows, fitted along X.
    previous: Vec<f64>,
    newest: Vec<f64>,
    blended: Vec<f64>,
    rows_taken: usize,
    rows_given: usize,
}

impl Fitter {
    pub fn to_posts(axes: [Axis; 2], samples: [usize; 2]) -> Self {
        Self::new(Tap::of_post, 1, axes, samples)
    }

    pub fn to_cells(axes: [Axis; 2], samples: [usize; 2]) -> Self {
        Self::new(Tap::of_cell, 0, axes, samples)
    }

    fn new(
        tap: fn(usize, Axis, usize) -> Tap,
        past_cells: usize,
        axes: [Axis; 2],
        samples: [usize; 2],
    ) -> Self {
        let [columns, rows] = [0, 1].map(|index| {
            let (axis, samples) = (axes[index], samples[index]);
            let count = axis.cells + past_cells;
            let taps =
                (0..count).map(|at| tap(if axis.flipped { count - 1 - at } else { at }, axis, samples));
            taps.map(|tap| if axis.stored_backwards { tap.mirrored(samples) } else { tap })
                .collect::<Vec<_>>()
        });
        let mut rows: Vec<_> = rows.into_iter().enumerate().collect();
        rows.sort_by_key(|(_, tap)| tap.after);
        let [previous, newest, blended] = Default::default();
        Self { columns, rows, previous, newest, blended, rows_taken: 0, rows_given: 0 }
    }

    /// Takes the picture's next row, and hands `sink` each row of the map that it completes, with its Y.
    pub fn push(&mut self, samples: &[f64], mut sink: impl FnMut(usize, &[f64]) -> Result<()>) -> Result<()> {
        std::mem::swap(&mut self.previous, &mut self.newest);
        self.newest.clear();
        self.newest.extend(self.columns.iter().map(|tap| tap.blend(samples[tap.before], samples[tap.after])));
        while let Some(&(y, tap)) =
            self.rows.get(self.rows_given).filter(|(_, tap)| tap.after == self.rows_taken)
        {
            let before = if tap.before == tap.after { &self.newest } else { &self.previous };
            self.blended.clear();
            self.blended
                .extend(before.iter().zip(&self.newest).map(|(&before, &after)| tap.blend(before, after)));
            sink(y, &self.blended)?;
            self.rows_given += 1;
        }
        self.rows_taken += 1;
        Ok(())
    }
}

/// Fits arrays that are laid out as a heightmap's samples are to the world that is made of it.
#[derive(Clone, Copy)]
pub struct ArrayFit(pub(super) Layout);

impl ArrayFit {
    /// The cells of a grid with one post for each of the file's samples.
    pub fn file_cells(&self) -> [usize; 2] {
        self.0.axes.map(|axis| axis.file_samples - 1)
    }

    /// From a value for each of those cells, or if `of_posts` for each sample, to one for each of the world's.
    pub fn apply<'a>(&self, values: &'a [u8], of_posts: bool) -> Result<Cow<'a, [u8]>> {
        let axes = self.0.axes;
        let is_whole =
            |axis: &Axis| axis.samples == axis.file_samples && !axis.stored_backwards && !axis.flipped;
        if axes.iter().all(is_whole) && !self.0.is_resampled() {
            return Ok(values.into());
        }
        let size = self.file_cells().map(|cells| cells + usize::from(of_posts));
        let [width, height] = axes.map(|axis| axis.cells + usize::from(of_posts));
        let mut fitter = if of_posts { Fitter::to_posts(axes, size) } else { Fitter::to_cells(axes, size) };
        let mut fitted: Vec<u8> = zeroed(width * height)?;
        for row in values.chunks_exact(size[0]) {
            fitter.push(&row.iter().map(|&value| value.into()).collect::<Vec<_>>(), |y, row| {
                fitted[y * width..].iter_mut().zip(row).for_each(|(to, value)| *to = value.round() as u8);
                Ok(())
            })?;
        }
        Ok(fitted.into())
    }
}

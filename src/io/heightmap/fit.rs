//! Fits a picture's rows to a map's posts or cells as they stream past.

use crate::support::error::Result;

/// Where a post or a cell falls among a picture's samples: so far from the one before to the one after.
#[derive(Clone, Copy)]
struct Tap {
    before: usize,
    after: usize,
    fraction: f64,
}

impl Tap {
    /// The first and last posts fall on the first and last samples, and those between are interpolated.
    fn of_post(post: usize, posts: usize, samples: usize) -> Self {
        let (along, cells) = (post * (samples - 1), posts - 1);
        Self {
            before: along / cells,
            after: along.div_ceil(cells),
            fraction: (along % cells) as f64 / cells as f64,
        }
    }

    /// A cell takes the sample under its centre or, from a picture of posts, that of its first corner, as in Unreal.
    fn of_cell(cell: usize, cells: usize, samples: usize) -> Self {
        let sample = if samples == cells + 1 { cell } else { (2 * cell + 1) * samples / (2 * cells) };
        Self { before: sample, after: sample, fraction: 0.0 }
    }

    fn blend(self, before: f64, after: f64) -> f64 {
        before + (after - before) * self.fraction
    }
}

pub(super) struct Fitter {
    columns: Vec<Tap>,
    rows: Vec<Tap>,
    /// The picture's last two rows, fitted along X.
    previous: Vec<f64>,
    newest: Vec<f64>,
    blended: Vec<f64>,
    rows_taken: usize,
    rows_given: usize,
}

impl Fitter {
    pub fn to_posts(posts: [usize; 2], samples: [usize; 2]) -> Self {
        Self::new(Tap::of_post, posts, samples)
    }

    pub fn to_cells(cells: [usize; 2], samples: [usize; 2]) -> Self {
        Self::new(Tap::of_cell, cells, samples)
    }

    fn new(tap: fn(usize, usize, usize) -> Tap, wanted: [usize; 2], samples: [usize; 2]) -> Self {
        let [columns, rows] =
            [0, 1].map(|axis| (0..wanted[axis]).map(|at| tap(at, wanted[axis], samples[axis])).collect());
        let [previous, newest, blended] = Default::default();
        Self { columns, rows, previous, newest, blended, rows_taken: 0, rows_given: 0 }
    }

    /// Takes the picture's next row, and hands `sink` each row of the map that it completes, with its Y.
    pub fn push(&mut self, samples: &[f64], mut sink: impl FnMut(usize, &[f64]) -> Result<()>) -> Result<()> {
        std::mem::swap(&mut self.previous, &mut self.newest);
        self.newest.clear();
        self.newest.extend(self.columns.iter().map(|tap| tap.blend(samples[tap.before], samples[tap.after])));
        while let Some(tap) = self.rows.get(self.rows_given).filter(|tap| tap.after == self.rows_taken) {
            let before = if tap.before == tap.after { &self.newest } else { &self.previous };
            self.blended.clear();
            self.blended
                .extend(before.iter().zip(&self.newest).map(|(&before, &after)| tap.blend(before, after)));
            sink(self.rows_given, &self.blended)?;
            self.rows_given += 1;
        }
        self.rows_taken += 1;
        Ok(())
    }
}

//! Resamples rows of heights as they stream past, with a cubic that widens into a low-pass filter when shrinking.
//!
//! It uses only IEEE arithmetic in a fixed order, so every machine makes the same base.

use std::ops::Range;

use fearless_simd::Simd;

use super::layout::{Axis, Layout};
use crate::support::alloc::zeroed;
use crate::support::error::Result;
use crate::support::simd::{fast_max, fast_min, round_to_i32, vectorized};
use crate::tile::MAX_HEIGHT_MM;

/// Catmull-Rom's cubic, which passes through the samples and has no kink in its slope.
fn cubic(distance: f64) -> f64 {
    match distance.abs() {
        near @ ..1.0 => (1.5 * near - 2.5) * near * near + 1.0,
        far @ ..2.0 => ((2.5 - 0.5 * far) * far - 4.0) * far + 2.0,
        _ => 0.0,
    }
}

/// Which samples make each post along one axis, counted from the west or the north.
struct Kernel {
    /// How many samples each post takes.
    taps: usize,
    firsts: Vec<usize>,
    weights: Vec<f64>,
    /// The samples that make each post a void if one of them is.
    near: Vec<Range<usize>>,
}

impl Kernel {
    fn new(axis: Axis) -> Self {
        let (samples, cells, gaps) = (axis.samples, axis.cells, axis.samples - 1);
        let widening = (gaps as f64 / cells as f64).max(1.0);
        let reach = if axis.is_resampled() { (2.0 * widening).ceil() as usize } else { 0 };
        let taps = (2 * reach).clamp(1, samples);
        let mut kernel =
            Self { taps, firsts: Vec::new(), weights: vec![0.0; taps * (cells + 1)], near: Vec::new() };
        // No void falls between posts, and a hole covers the same ground as it would with a post at each sample.
        let void_reach = (2 * cells.saturating_sub(gaps)).max(gaps).max(cells);
        for (post, weights) in kernel.weights.chunks_exact_mut(taps).enumerate() {
            let (before, fraction) = (post * gaps / cells, (post * gaps % cells) as f64 / cells as f64);
            let first = (before + 1).saturating_sub(reach.max(1)).min(samples - taps);
            for offset in 1 - reach.max(1) as isize..=reach as isize {
                let weight = cubic((offset as f64 - fraction) / widening);
                add_weight(
                    &mut |sample, weight| weights[sample - first] += weight,
                    before as isize + offset,
                    gaps,
                    weight,
                );
            }
            let sum: f64 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= sum);
            kernel.firsts.push(first);
            let [low, high] = [(2 * post * gaps).saturating_sub(void_reach), 2 * post * gaps + void_reach];
            kernel.near.push(low.div_ceil(2 * cells)..samples.min(high / (2 * cells) + 1));
        }
        kernel
    }

    fn weights(&self, post: usize) -> &[f64] {
        &self.weights[post * self.taps..][..self.taps]
    }
}

/// Past a rim the ground is its own reflection through the rim's sample, so a slope runs straight to the edge.
fn add_weight(add: &mut impl FnMut(usize, f64), mut sample: isize, last: usize, mut weight: f64) {
    loop {
        let inside = sample.clamp(0, last as isize);
        if inside == sample {
            return add(sample as usize, weight);
        }
        add(inside as usize, 2.0 * weight);
        (sample, weight) = (2 * inside - sample, -weight);
    }
}

/// A row of samples, resampled along X.
#[derive(Default)]
struct Row {
    heights_mm: Vec<f64>,
    /// Empty if the row had no voids.
    was_void: Vec<bool>,
}

pub(super) struct Resampler {
    along: Kernel,
    down: Kernel,
    south_first: bool,
    /// The rows that the next posts need, each at its number modulo the length.
    ring: Vec<Row>,
    rows_left: Range<usize>,
    posts_left: Range<usize>,
    widened: Vec<f64>,
    sums: Vec<f64>,
    heights_mm: Vec<i32>,
    was_void: Vec<bool>,
}

impl Resampler {
    pub fn new(layout: &Layout) -> Result<Self> {
        let [columns, rows] = layout.axes;
        let (along, down, posts) = (Kernel::new(columns), Kernel::new(rows), columns.cells + 1);
        let row = |_| Ok(Row { heights_mm: zeroed(posts)?, ..Default::default() });
        Ok(Self {
            ring: (0..down.taps).map(row).collect::<Result<_>>()?,
            along,
            down,
            south_first: rows.stored_backwards,
            rows_left: 0..rows.samples,
            posts_left: 0..rows.cells + 1,
            widened: zeroed(columns.samples)?,
            sums: zeroed(posts)?,
            heights_mm: zeroed(posts)?,
            was_void: Vec::new(),
        })
    }

    /// Takes the file's next row, and hands `sink` each row of posts that it completes, in the file's order.
    pub fn push(
        &mut self,
        heights_mm: &[i32],
        was_void: &[bool],
        sink: &mut impl FnMut(&[i32], &[bool]) -> Result<()>,
    ) -> Result<()> {
        let (south_first, taps) = (self.south_first, self.down.taps);
        let take = |left: &mut Range<usize>| if south_first { left.next_back() } else { left.next() };
        let Some(newest) = take(&mut self.rows_left) else { return Ok(()) };
        let row = &mut self.ring[newest % taps];
        vectorized!(resample_along(&self.along, heights_mm, &mut self.widened, &mut row.heights_mm));
        row.was_void.clear();
        if !was_void.is_empty() {
            row.was_void.extend(self.along.near.iter().map(|near| was_void[near.clone()].contains(&true)));
        }
        while let Some(post) = take(&mut self.posts_left.clone())
            && newest == self.down.firsts[post] + if south_first { 0 } else { taps - 1 }
        {
            take(&mut self.posts_left);
            self.make_row(post);
            sink(&self.heights_mm, &self.was_void)?;
        }
        Ok(())
    }

    fn make_row(&mut self, post: usize) {
        let Self { down, ring, sums, heights_mm, was_void, .. } = self;
        vectorized!(resample_down(ring, down.firsts[post], down.weights(post), sums, heights_mm));
        was_void.clear();
        for marks in down.near[post].clone().map(|row| &ring[row % ring.len()].was_void) {
            was_void.resize(was_void.len().max(marks.len()), false);
            was_void.iter_mut().zip(marks).for_each(|(void, mark)| *void |= mark);
        }
    }
}

#[inline(always)]
fn resample_along<S: Simd>(
    _: S,
    kernel: &Kernel,
    heights_mm: &[i32],
    widened: &mut [f64],
    posts: &mut [f64],
) {
    let target = if kernel.taps == 1 { &mut *posts } else { &mut *widened };
    target.iter_mut().zip(heights_mm).for_each(|(wide, &height)| *wide = height.into());
    let posts = posts.iter_mut().zip(&kernel.firsts);
    match kernel.taps {
        1 => {}
        // The usual case, with a length that the compiler knows.
        4 => {
            for ((post, &first), weights) in posts.zip(kernel.weights.as_chunks::<4>().0) {
                *post = dot(weights, &widened[first..first + 4]);
            }
        }
        taps => {
            for ((post, &first), weights) in posts.zip(kernel.weights.chunks_exact(taps)) {
                *post = dot(weights, &widened[first..first + taps]);
            }
        }
    }
}

/// In four sums, which do not wait for each other.
#[inline(always)]
fn dot(weights: &[f64], samples: &[f64]) -> f64 {
    let ((weights, last_weights), (samples, last_samples)) =
        (weights.as_chunks::<4>(), samples.as_chunks::<4>());
    let mut sums = [-0.0; 4];
    for (weights, samples) in weights.iter().zip(samples) {
        sums = std::array::from_fn(|lane| sums[lane] + weights[lane] * samples[lane]);
    }
    let sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    last_weights.iter().zip(last_samples).fold(sum, |sum, (weight, sample)| sum + weight * sample)
}

#[inline(always)]
fn resample_down<S: Simd>(
    _: S,
    ring: &[Row],
    first: usize,
    weights: &[f64],
    sums: &mut [f64],
    heights_mm: &mut [i32],
) {
    const LIMIT_MM: f64 = MAX_HEIGHT_MM as f64;
    let row = |tap: usize| &ring[(first + tap) % ring.len()].heights_mm;
    let rounded = |sum| round_to_i32(fast_min(fast_max(sum, -LIMIT_MM), LIMIT_MM));
    if let &[w0, w1, w2, w3] = weights {
        let columns = row(0).iter().zip(row(1)).zip(row(2).iter().zip(row(3)));
        for (height, ((h0, h1), (h2, h3))) in heights_mm.iter_mut().zip(columns) {
            *height = rounded(w0 * h0 + w1 * h1 + w2 * h2 + w3 * h3);
        }
        return;
    }
    sums.fill(0.0);
    for (tap, weight) in weights.iter().enumerate() {
        sums.iter_mut().zip(row(tap)).for_each(|(sum, height)| *sum += weight * height);
    }
    heights_mm.iter_mut().zip(&*sums).for_each(|(height, &sum)| *height = rounded(sum));
}

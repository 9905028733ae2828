//! Where a decoder puts its rows.

use std::ops::Range;

use super::{RasterHeader, damaged};
use crate::support::error::Result;

/// A block of rows larger than this is given back to the system in steps of this size as it is used.
const RELEASE_BYTES: usize = 16 << 20;

/// Widens stored rows and hands them on.
pub(super) struct Rows<'a> {
    pub header: &'a RasterHeader,
    pub big_endian: bool,
    /// Columns for which the next rows have no data.
    pub gaps: Vec<Range<usize>>,
    widened: Vec<f64>,
    taken: usize,
    sink: &'a mut dyn FnMut(&mut [f64]) -> Result<()>,
}

impl<'a> Rows<'a> {
    pub fn new(header: &'a RasterHeader, sink: &'a mut dyn FnMut(&mut [f64]) -> Result<()>) -> Self {
        let widened = vec![0.0; header.width * header.channels];
        Self { header, big_endian: false, gaps: Vec::new(), widened, taken: 0, sink }
    }

    /// Takes any number of whole rows.
    pub fn push(&mut self, stored: &[u8]) -> Result<()> {
        let RasterHeader { sample, channels, .. } = *self.header;
        for row in stored.chunks_exact(self.header.row_bytes()) {
            sample.widen(row, self.big_endian, &mut self.widened);
            for gap in &self.gaps {
                self.widened[gap.start * channels..gap.end * channels].fill(f64::NAN);
            }
            self.taken += 1;
            (self.sink)(&mut self.widened)?;
        }
        Ok(())
    }

    /// Takes one row that is already wide.
    pub fn push_samples(&mut self, samples: impl Iterator<Item = f64>) -> Result<()> {
        self.widened.iter_mut().zip(samples).for_each(|(out, sample)| *out = sample);
        self.taken += 1;
        (self.sink)(&mut self.widened)
    }

    /// Takes a block that may be the whole image, and shrinks it as the sink's own memory grows.
    pub fn drain(&mut self, block: &mut Vec<u8>) -> Result<()> {
        if block.len() <= 2 * RELEASE_BYTES {
            return self.push(block);
        }
        // Only its end can be given back, so the first row goes there.
        let row_bytes = self.header.row_bytes();
        let mut rows = block.chunks_exact_mut(row_bytes);
        while let (Some(early), Some(late)) = (rows.next(), rows.next_back()) {
            early.swap_with_slice(late);
        }
        while let Some(start) = block.len().checked_sub(row_bytes) {
            self.push(&block[start..])?;
            block.truncate(start);
            if block.capacity() - start >= RELEASE_BYTES {
                block.shrink_to_fit();
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let (taken, height) = (self.taken, self.header.height);
        if taken == height {
            Ok(())
        } else {
            Err(damaged(format_args!("it has {taken} of its {height} rows")))
        }
    }
}

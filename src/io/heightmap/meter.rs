//! Counts the rows of long work for a progress callback.

use crate::support::error::{Result, ensure};

/// Told how many rows are done, and of how many. Returning false cancels the work.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

const ROWS_PER_REPORT: u64 = 32;

pub(super) struct Meter<'a> {
    progress: Progress<'a>,
    done: u64,
    total: u64,
}

impl<'a> Meter<'a> {
    pub fn new(progress: Progress<'a>, total_rows: usize) -> Self {
        Self { progress, done: 0, total: total_rows as u64 }
    }

    pub fn count_row(&mut self) -> Result<()> {
        self.done += 1;
        if self.done.is_multiple_of(ROWS_PER_REPORT) || self.done == self.total {
            self.report()?;
        }
        Ok(())
    }

    /// Gives the caller a chance to cancel during work that has no rows of its own.
    pub fn report(&mut self) -> Result<()> {
        ensure!((self.progress)(self.done, self.total), Cancelled, "cancelled by the progress callback");
        Ok(())
    }
}

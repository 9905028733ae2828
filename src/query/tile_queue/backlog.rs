//! The order in which stale things are handed out.
//!
//! Time is counted in things handed out. Each is due after about twice as many as lie nearer than it does.
//! So near ones go first, and yet digging without pause cannot hold back the rest for ever.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(in crate::query) struct Backlog<T> {
    due: BinaryHeap<Reverse<(u64, T)>>,
    now: u64,
}

impl<T: Ord> Default for Backlog<T> {
    fn default() -> Self {
        Self { due: BinaryHeap::new(), now: 0 }
    }
}

impl<T: Ord> Backlog<T> {
    pub fn now(&self) -> u64 {
        self.now
    }

    /// `nearer` is about how many things lie nearer than this one.
    pub fn push(&mut self, thing: T, stale_since: u64, nearer: u64) {
        self.due.push(Reverse((stale_since + 2 * nearer, thing)));
    }

    pub fn pop(&mut self) -> Option<T> {
        let Reverse((_, thing)) = self.due.pop()?;
        self.now += 1;
        Some(thing)
    }

    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        self.due.drain().map(|Reverse((_, thing))| thing)
    }

    pub fn len(&self) -> usize {
        self.due.len()
    }
}

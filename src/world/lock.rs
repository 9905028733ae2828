//! A world's lock. Callbacks run under it and may call other worlds, so a wait that could never end is refused.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};

use crate::support::error::{Result, ensure};

/// The thread that holds a lock, or 0.
type Holder = Arc<AtomicUsize>;

/// Each thread that waits for a world, and who holds that world. Only a thread that must wait comes here.
static WAITS: Mutex<Vec<(usize, Holder)>> = Mutex::new(Vec::new());

/// Not 0, and unique among the threads that are alive. It needs no destructor, as a `ThreadId` would.
#[inline]
pub(super) fn this_thread() -> usize {
    thread_local!(static MARKER: u8 = const { 0 });
    MARKER.with(|marker| std::ptr::from_ref(marker).addr())
}

/// Re-entrant, so that a callback can ask its own world.
pub(super) struct Lock<T> {
    mutex: ReentrantMutex<T>,
    holder: Holder,
}

pub(super) struct Guard<'a, T> {
    guard: ReentrantMutexGuard<'a, T>,
    holder: &'a AtomicUsize,
    outer_holder: usize,
}

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self { mutex: ReentrantMutex::new(value), holder: Holder::default() }
    }

    #[inline]
    pub fn lock(&self) -> Result<Guard<'_, T>> {
        let guard = match self.mutex.try_lock() {
            Some(guard) => guard,
            None => self.wait()?,
        };
        // `WAITS` orders this for whoever needs it: a holder matters only once it waits too.
        let outer_holder = self.holder.load(Ordering::Relaxed);
        self.holder.store(this_thread(), Ordering::Relaxed);
        Ok(Guard { guard, holder: &self.holder, outer_holder })
    }

    #[cold]
    fn wait(&self) -> Result<ReentrantMutexGuard<'_, T>> {
        let (me, mut waits) = (this_thread(), WAITS.lock());
        let waits_for = |thread: &usize| {
            waits.iter().find(|wait| wait.0 == *thread).map(|wait| wait.1.load(Ordering::Relaxed))
        };
        let holders = std::iter::successors(Some(self.holder.load(Ordering::Relaxed)), waits_for);
        ensure!(
            holders.take(waits.len() + 1).all(|thread| thread != me),
            Busy,
            "a callback of this world is waiting for the world whose callback made this call"
        );
        waits.push((me, self.holder.clone()));
        drop(waits);
        let guard = self.mutex.lock();
        WAITS.lock().retain(|wait| wait.0 != me);
        Ok(guard)
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.holder.store(self.outer_holder, Ordering::Relaxed);
    }
}

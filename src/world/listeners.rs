//! Callbacks that hear of each publish.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use crate::grid::{Revision, TileRange};
use crate::journal::ChangeCause;
use crate::support::abi_types::Bool;

/// What a listener is told after a publish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundNotice {
    /// The revision of the snapshot that was just published.
    pub revision: Revision,
    /// The changed range. It is empty if the publish wrote no tile.
    pub changed: TileRange,
    /// Why the publish happened.
    pub cause: ChangeCause,
    /// The whole ground was replaced, and the journal reset.
    pub reset: Bool,
    /// Unused.
    pub padding: [u8; 6],
}

type Listener = Arc<dyn Fn(&GroundNotice) + Send + Sync>;

/// Listeners may add and remove listeners, themselves included, while they are being told.
#[derive(Default)]
pub(super) struct Listeners {
    by_rising_id: Mutex<Vec<(u64, Listener)>>,
    last_id: AtomicU64,
}

impl Listeners {
    pub fn add(&self, listener: Listener) -> u64 {
        let mut listeners = self.by_rising_id.lock();
        let id = self.last_id.fetch_add(1, Ordering::SeqCst) + 1;
        listeners.push((id, listener));
        id
    }

    /// Whether there was any to remove.
    pub fn remove(&self, is_removed: impl Fn(u64) -> bool) -> bool {
        let removed: Vec<_> = self.by_rising_id.lock().extract_if(.., |(id, _)| is_removed(*id)).collect();
        !removed.is_empty()
    }

    /// Tells each listener that was there at the publish and still is, oldest first.
    pub fn tell(&self, notice: &GroundNotice) {
        let (mut told, newest) = (0, self.last_id.load(Ordering::SeqCst));
        while told < newest
            && let Some((id, listener)) = self.first_after(told).filter(|(id, _)| *id <= newest)
        {
            listener(notice);
            told = id;
        }
    }

    fn first_after(&self, told: u64) -> Option<(u64, Listener)> {
        let listeners = self.by_rising_id.lock();
        listeners.get(listeners.partition_point(|(id, _)| *id <= told)).cloned()
    }
}

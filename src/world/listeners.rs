//! Callbacks that hear of each publish.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::World;
use crate::bytes::Bool;
use crate::grid::{Revision, TileRange};
use crate::journal::ChangeCause;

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
    by_rising_id: RefCell<Vec<(u64, Listener)>>,
    last_id: Cell<u64>,
}

impl World {
    /// Counts one more of the host's own handles, as opposed to those of an authority or a call in progress.
    pub(crate) fn add_host_handle(&self) {
        self.host_handles.fetch_add(1, Ordering::Relaxed);
    }

    /// With its last handle the host loses the means to remove its listeners, so they go too.
    pub(crate) fn drop_host_handle(&self) {
        if self.host_handles.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.guarded.lock().listeners.by_rising_id.take();
        }
    }
}

impl Listeners {
    pub fn add(&self, listener: Listener) -> u64 {
        self.last_id.set(self.last_id.get() + 1);
        self.by_rising_id.borrow_mut().push((self.last_id.get(), listener));
        self.last_id.get()
    }

    pub fn remove(&self, id: u64) -> bool {
        let mut listeners = self.by_rising_id.borrow_mut();
        listeners.binary_search_by_key(&id, |(id, _)| *id).map(|index| listeners.remove(index)).is_ok()
    }

    /// Tells each listener that was there at the publish and still is, oldest first.
    pub fn tell(&self, notice: &GroundNotice) {
        let (mut told, newest) = (0, self.last_id.get());
        while let Some((id, listener)) = self.first_after(told).filter(|(id, _)| *id <= newest) {
            listener(notice);
            told = id;
        }
    }

    fn first_after(&self, told: u64) -> Option<(u64, Listener)> {
        let listeners = self.by_rising_id.borrow();
        listeners.get(listeners.partition_point(|(id, _)| *id <= told)).cloned()
    }
}

//! A fixed run of entries that one thread appends to while others read.
//!
//! The `unsafe` here is what lets a read be one `memcpy`. Reading 64 entries takes 83 ns this way, 110 ns with a
//! `OnceLock` for each entry and 145 ns with atomic words; an append takes 9, 14 and 22 ns.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::GroundChange;
use super::sync::{AtomicUsize, UnsafeCell};
use crate::support::error::Result;

pub(super) struct Chunk {
    slots: Box<[UnsafeCell<MaybeUninit<GroundChange>>]>,
    /// Slots below this are written, and are never written again.
    len: AtomicUsize,
}

// SAFETY: readers touch only slots below `len`, and the one `ChunkWriter` only slots from `len` up.
unsafe impl Sync for Chunk {}

impl Chunk {
    pub fn entries(&self) -> &[GroundChange] {
        let len = self.len.load(Ordering::Acquire);
        // SAFETY: the acquire load pairs with `commit`, so the first `len` slots are written and final.
        unsafe { std::slice::from_raw_parts(self.slots.as_ptr().cast(), len) }
    }
}

/// The sole right to append to a chunk.
pub(super) struct ChunkWriter {
    chunk: Arc<Chunk>,
    written: usize,
}

impl ChunkWriter {
    pub fn with_room_for(entries: usize) -> Result<Self> {
        let mut slots = Vec::new();
        slots.try_reserve_exact(entries)?;
        slots.resize_with(entries, || UnsafeCell::new(MaybeUninit::uninit()));
        Ok(Self { chunk: Arc::new(Chunk { slots: slots.into(), len: AtomicUsize::new(0) }), written: 0 })
    }

    pub fn chunk(&self) -> &Arc<Chunk> {
        &self.chunk
    }

    pub fn len(&self) -> usize {
        self.written
    }

    pub fn room(&self) -> usize {
        self.chunk.slots.len()
    }

    /// Writes an entry that readers see only after `commit`.
    #[inline]
    pub fn push(&mut self, entry: GroundChange) {
        let slot = self.chunk.slots[self.written].get();
        // SAFETY: `written` is never below `len`, so no reader can see this slot, and there is no other writer.
        unsafe { slot.write(MaybeUninit::new(entry)) };
        self.written += 1;
    }

    pub fn commit(&mut self) {
        self.chunk.len.store(self.written, Ordering::Release);
    }
}

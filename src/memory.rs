//! Memory whose size comes from a file, a peer or a caller. Lacking it is an error, and does not abort the game.
//!
//! Rust aborts when a `Box`, an `Arc` or a map's node cannot be had. So work that makes many of them first
//! `claim`s their size, and every few megabytes the allocator is asked whether it has that much to spare.

use std::cell::Cell;

use crate::error::{Result, error};

/// How much may be claimed between two questions to the allocator.
const STRIDE: usize = 4 << 20;
/// Kept free for what is not claimed, such as a page's samples or one feature's list of tiles.
const MARGIN: usize = 8 << 20;

thread_local! {
    static FOUND_FREE: Cell<usize> = const { Cell::new(0) };
}

/// Fails unless about this many bytes can be allocated next. Nothing is held, so another thread may still take them.
#[inline]
pub(crate) fn claim(bytes: usize) -> Result<()> {
    FOUND_FREE.set(FOUND_FREE.get().checked_sub(bytes).map_or_else(|| ask_allocator(bytes), Ok)?);
    Ok(())
}

/// Returns how much is free beyond `bytes`. The block is never touched, so the system does not have to back it.
#[cold]
fn ask_allocator(bytes: usize) -> Result<usize> {
    let (mut block, wanted) = (Vec::<u8>::new(), bytes.saturating_add(STRIDE + MARGIN));
    block
        .try_reserve_exact(wanted)
        .map_err(|_| error!(OutOfMemory, "{} MiB of memory are not free", wanted >> 20))?;
    std::hint::black_box(block);
    Ok(STRIDE)
}

pub(crate) fn zeroed<T: Clone + Default>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count)?;
    values.resize(count, T::default());
    Ok(values)
}

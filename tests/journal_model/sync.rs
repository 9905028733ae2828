//! `src/journal/sync.rs` in loom's terms, with a way to weaken one kind of operation on purpose.
//!
//! Loom runs all the threads of a model on the test's own, so the thread-locals here are shared by them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub use loom::sync::atomic::AtomicU64;

/// An operation whose ordering the journal relies on.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    LoadLength,
    StoreLength,
}

thread_local! {
    static WEAKENED: Cell<Option<Operation>> = const { Cell::new(None) };
    /// What loom knows of each written `UnsafeCell`, by address.
    static WITNESSES: RefCell<HashMap<usize, loom::cell::UnsafeCell<()>>> = RefCell::default();
}

/// Makes the operation `Relaxed` for the rest of this test.
pub fn weaken(operation: Operation) {
    WEAKENED.set(Some(operation));
}

fn ordering_of(operation: Operation, asked: Ordering) -> Ordering {
    if WEAKENED.get() == Some(operation) { Ordering::Relaxed } else { asked }
}

pub struct AtomicUsize(loom::sync::atomic::AtomicUsize);

impl AtomicUsize {
    pub fn new(value: usize) -> Self {
        Self(value.into())
    }

    pub fn load(&self, ordering: Ordering) -> usize {
        self.0.load(ordering_of(Operation::LoadLength, ordering))
    }

    pub fn store(&self, value: usize, ordering: Ordering) {
        self.0.store(value, ordering_of(Operation::StoreLength, ordering));
    }
}

/// A chunk reads its cells as one slice, so they must keep their layout, which loom's own do not.
#[repr(transparent)]
pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(value.into())
    }

    /// Counts as a write.
    pub fn get(&self) -> *mut T {
        WITNESSES.with_borrow_mut(|all| all.insert(self.0.get().addr(), loom::cell::UnsafeCell::new(())));
        self.0.get()
    }
}

/// Reads what an `UnsafeCell` holds. Fails the model unless its last write happened before.
pub fn read_cell<T: Copy>(content: &T) -> T {
    let address = std::ptr::from_ref(content).addr();
    WITNESSES.with_borrow(|all| {
        all.get(&address).expect("a read of a cell that was never written").with(|_| *content)
    })
}

pub fn forget_cells() {
    WITNESSES.take();
}

pub struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

/// No more than the real one promises: a load acquires what a store released, and may be stale.
pub struct ArcSwap<T> {
    stored: std::sync::Mutex<Vec<Arc<T>>>,
    newest: loom::sync::atomic::AtomicUsize,
}

impl<T> ArcSwap<T> {
    pub fn new(value: Arc<T>) -> Self {
        Self { stored: vec![value].into(), newest: 0.into() }
    }

    pub fn store(&self, value: Arc<T>) {
        let index = self.stored.lock().unwrap().len();
        self.stored.lock().unwrap().push(value);
        self.newest.store(index, Ordering::Release);
    }

    pub fn load(&self) -> Arc<T> {
        let index = self.newest.load(Ordering::Acquire);
        self.stored.lock().unwrap()[index].clone()
    }

    pub fn load_full(&self) -> Arc<T> {
        self.load()
    }
}

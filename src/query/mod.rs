//! Questions that any thread may ask a snapshot. None takes a lock or allocates.

mod copy;
mod point;

pub use copy::PostRect;

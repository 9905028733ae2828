//! Plumbing that knows nothing of terrain.

pub mod abi_types;
pub(crate) mod alloc;
pub(crate) mod byte_io;
pub(crate) mod container;
pub mod error;
pub mod fs;
pub(crate) mod prefetch;
pub(crate) mod simd;
pub mod strided;

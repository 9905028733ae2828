//! The C ABI: pointer checks and the panic boundary, and no logic. Doc comments here speak to the C++ reader.
//!
//! Every export trusts that a pointer which is not null points to what its type and count say.
//! One that can run a host's callback holds its own `share` of the handle, so the callback may destroy the wrapper.
//! Exports that take a record and no handle end in `_abi` and a number, and most others need a handle from one of those. So a header and a
//! library that disagree on a layout fail to link: raise the suffix when a record that they reach changes.
#![allow(unsafe_code)]

pub mod authority;
pub mod base;
mod boundary;
pub mod checkpoint;
pub mod command;
pub mod earthmoving;
pub mod feature_edit;
pub mod feature_ops;
pub mod feature_query;
#[cfg(feature = "heightmap")]
pub mod heightmap;
pub mod journal;
pub mod masks;
pub mod pack;
pub mod query;
pub mod replayer;
pub mod save;
pub mod status;
pub mod streaming;
pub mod tile_queue;
pub mod view;
pub mod world;

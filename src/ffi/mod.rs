//! The C ABI: pointer checks and the panic boundary, and no logic. Doc comments here speak to the C++ reader.
//!
//! Every export trusts that a pointer which is not null points to what its type and count say.
//! Exports that need no handle end in `_abi1`, and all others need a handle from one of those. So a header and a
//! library that disagree on a layout fail to link: raise the suffix when a record that they reach changes.
#![allow(unsafe_code)]

mod authority;
mod base;
mod boundary;
mod checkpoint;
mod command;
mod feature_edit;
mod feature_ops;
mod feature_query;
#[cfg(feature = "heightmap")]
mod heightmap;
mod journal;
mod masks;
mod pack;
mod query;
mod replayer;
mod save;
mod status;
mod streaming;
mod world;

//! The bytes that both sides share: records, checkpoints and the record file.

pub(super) mod checkpoint;
pub(super) mod frames;
pub(super) mod limits_table;
pub(super) mod pieces;
pub(super) mod record;
pub(super) mod record_file;
pub(super) mod route;
pub(super) mod run;

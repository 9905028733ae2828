//! The server: it checks commands against each player's rules and budget, and writes the log.

pub(super) mod authority;
pub(super) mod backlog;
pub(super) mod load;
pub(super) mod log;
pub(super) mod player;
mod recorder;
pub(super) mod rules;
mod within_load;

//! Multiplayer ground. These types make and take bytes; the engine's own netcode carries them.

mod applied;
mod authority;
mod backlog;
mod checkpoint;
mod frames;
mod inbox;
mod limits_table;
mod log;
mod pieces;
mod player;
mod prediction;
mod queue;
mod record;
mod record_file;
mod replayer;
mod route;
mod rules;
mod run;

pub use authority::{Authority, Request};
pub use checkpoint::Checkpoint;
pub use log::Log;
pub(crate) use log::Sink;
pub use pieces::CHECKPOINT_PIECE_HEADER_BYTES;
pub use prediction::MAX_PREDICTED_STEPS;
pub use queue::SculptSeqRange;
pub use record::record_seq;
pub use record_file::RecordFile;
pub use replayer::{ReplayProgress, Replayer, SculptReplayState, SculptReplayerOptions};
pub use rules::{SculptAuthorityOptions, SculptRules};

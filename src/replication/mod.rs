//! Multiplayer ground. These types make and take bytes; the engine's own netcode carries them.

mod applied;
mod authority;
mod backlog;
mod checkpoint;
mod edited;
mod inbox;
mod pieces;
mod player;
mod prediction;
mod record;
mod record_file;
mod replayer;
mod rules;

pub use authority::{Authority, Request};
pub(crate) use backlog::Sink;
pub use checkpoint::Checkpoint;
pub use inbox::SculptSeqRange;
pub use pieces::CHECKPOINT_PIECE_HEADER_BYTES;
pub use prediction::MAX_PREDICTED_STEPS;
pub use record::record_seq;
pub use record_file::RecordFile;
pub use replayer::{Replayer, SculptReplayState, SculptReplayerOptions};
pub use rules::{SculptAuthorityOptions, SculptRules};

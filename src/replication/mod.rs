//! Multiplayer ground. These types make and take bytes; the engine's own netcode carries them.

mod client;
mod server;
mod wire;

pub use client::prediction::MAX_PREDICTED_STEPS;
pub use client::queue::SculptSeqRange;
pub use client::replayer::{ReplayProgress, Replayer, SculptReplayState, SculptReplayerOptions};
pub use server::authority::{Authority, Request};
pub use server::load::EarthLoad;
pub use server::log::RecordLog;
pub(crate) use server::log::Sink;
pub use server::rules::{SculptAuthorityOptions, SculptRules};
pub use wire::checkpoint::Checkpoint;
pub use wire::pieces::CHECKPOINT_PIECE_HEADER_BYTES;
pub use wire::record::record_seq;
pub use wire::record_file::RecordFile;

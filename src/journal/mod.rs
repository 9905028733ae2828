//! The ground change journal: one writer, and any number of readers with their own cursors. Knows no world.

mod chunk;
mod entry;
mod far;
mod log;
mod publish;
mod shared;
mod sync;
mod view;

pub use entry::*;
pub(crate) use log::Log;
pub use log::{DEFAULT_JOURNAL_CAPACITY, MAX_JOURNAL_CAPACITY};
pub use publish::Publish;
pub use shared::Journal;
pub use view::{ChangesRead, GroundCursor, GroundFilter, JournalView};

//! What can fail: a status to branch on and a message that names the cause.

use std::cell::Cell;

use super::abi_types::byte_enum;

byte_enum! {
    /// How a call ended. After a failure, `LastTerrainError` names the cause and nothing has changed.
    pub enum TerrainStatus {
        /// The call succeeded.
        Ok = 0,
        /// An argument is missing or makes no sense.
        InvalidArgument = 1,
        /// The object is empty: it was never created, or it was moved from.
        EmptyObject = 2,
        /// The terrain grid is not usable.
        BadGrid = 3,
        /// A position or a height lies outside what the terrain can hold.
        OutOfRange = 4,
        /// The publish breaks a rule of the journal.
        BadPublish = 5,
        /// The request is past one of the library's size limits.
        TooLarge = 6,
        /// There is not enough memory.
        OutOfMemory = 7,
        /// The ground cannot be edited from inside one of its own listeners.
        InsideListener = 8,
        /// The library hit a fault of its own, and the last published ground still stands.
        Internal = 9,
        /// A file could not be read or written.
        Io = 10,
        /// The data is cut short or damaged.
        Corrupt = 11,
        /// The data is not in a form that this version of the library reads.
        Unsupported = 12,
        /// The call was cancelled.
        Cancelled = 13,
        /// The feature's shape or settings make no sense.
        BadFeature = 14,
        /// The change does not fit the features, or the records, that are there now.
        Conflict = 15,
        /// The data was made for other ground.
        OtherBase = 16,
        /// The server has a brush mask that this machine does not.
        MissingMask = 17,
        /// The replayer has not joined yet, or has records still to apply.
        NotJoined = 18,
        /// This machine's ground is not the server's, and it must join again.
        Diverged = 19,
        /// Another call on the same object is still running.
        Busy = 20,
        /// This world is predicted ground, or an authority or a replayer owns it.
        ReadOnly = 21,
        /// The records belong to another run of the server.
        OtherRun = 22,
    }
}

/// A failed call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The kind of failure.
    pub status: TerrainStatus,
    /// The cause, for a person to read.
    pub message: Box<str>,
}

/// The result of a call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

const MESSAGE_BYTES: usize = 1024;

thread_local! {
    // A plain array has no destructor, so nothing of ours runs when a thread exits after the library is unloaded.
    static LAST_MESSAGE: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

/// The message that this thread last remembered, ending in a NUL.
pub(crate) fn last_message() -> *const u8 {
    LAST_MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}

impl Error {
    /// Keeps the message for `LastTerrainError`, since a status or a refusal has no room for it.
    #[cold]
    pub(crate) fn remember(&self) {
        let end = (0..MESSAGE_BYTES).rev().find(|&end| self.message.is_char_boundary(end)).unwrap_or(0);
        let mut message = [0; MESSAGE_BYTES];
        message[..end].copy_from_slice(&self.message.as_bytes()[..end]);
        LAST_MESSAGE.set(message);
    }

    #[cold]
    pub(crate) fn new(status: TerrainStatus, message: std::fmt::Arguments<'_>) -> Self {
        Self { status, message: message.to_string().into() }
    }

    /// The same failure, with what it was about in front.
    #[cold]
    pub(crate) fn about(self, subject: std::fmt::Arguments<'_>) -> Self {
        Self::new(self.status, format_args!("{subject}: {self}"))
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(cause: std::collections::TryReserveError) -> Self {
        error!(OutOfMemory, "{cause}")
    }
}

/// Makes an [`Error`] from a status name and a format string.
macro_rules! error {
    ($status:ident, $($message:tt)+) => {
        $crate::support::error::Error::new($crate::support::error::TerrainStatus::$status, format_args!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($failure:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::support::error::error!($($failure)+));
        }
    };
}

pub(crate) use {ensure, error};

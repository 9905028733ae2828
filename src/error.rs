//! What can fail: a status to branch on and a message that names the cause.

use crate::bytes::byte_enum;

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
        /// The change does not fit the features that are there now.
        Conflict = 15,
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

impl Error {
    #[cold]
    pub(crate) fn new(status: TerrainStatus, message: std::fmt::Arguments<'_>) -> Self {
        Self { status, message: message.to_string().into() }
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
        $crate::error::Error::new($crate::error::TerrainStatus::$status, format_args!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($failure:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::error::error!($($failure)+));
        }
    };
}

pub(crate) use {ensure, error};

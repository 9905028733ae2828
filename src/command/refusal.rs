//! Why a command is not applied.

use crate::support::abi_types::byte_enum;
use crate::support::error::{Error, TerrainStatus};

byte_enum! {
    /// Why a command was refused. A refused command changes nothing.
    pub enum SculptRefusal {
        /// The command is allowed.
        None = 0,
        /// The command comes from another version of the game.
        BadVersion = 1,
        /// The command names a kind of edit, or a brush setting, that does not exist.
        BadKind = 2,
        /// The command belongs to no stroke.
        BadStroke = 3,
        /// The brush has no size.
        ZeroRadius = 4,
        /// The brush is too large.
        RadiusTooLarge = 5,
        /// The stamp is too large, or stamps are not allowed.
        StampTooLarge = 6,
        /// The brush is too far from the world's origin.
        CentreOutOfRange = 7,
        /// That channel cannot be painted.
        UnknownChannel = 8,
        /// Changing the kind of ground is not allowed.
        ChannelNotAllowed = 9,
        /// There is no such kind of ground.
        BadChannelValue = 10,
        /// Cutting holes is not allowed.
        HolesNotAllowed = 11,
        /// That paint layer is not available.
        LayerTooHigh = 12,
        /// The brush is too strong.
        TooStrong = 13,
        /// The brush needs a mask that is not loaded.
        UnknownMask = 14,
        /// The command is cut short, too long or garbled.
        Malformed = 15,
        /// There is no terrain to edit.
        NoWorld = 16,
        /// The ground cannot be edited from inside one of its own listeners.
        InsideListener = 17,
        /// The edit hit a fault in the library and was not made.
        Internal = 18,
        /// That stroke is unknown, or too old to undo.
        UnknownStroke = 19,
        /// That stroke is already undone.
        AlreadyUndone = 20,
        /// That stroke has not been undone.
        NotUndone = 21,
        /// The ground there could not be loaded. Try again.
        PageUnreadable = 22,
        /// You are editing too fast.
        OverBudget = 23,
        /// That tool is not allowed.
        BrushNotAllowed = 24,
        /// That is too far away.
        OutOfReach = 25,
        /// Undo is not allowed.
        UndoNotAllowed = 26,
        /// The ground there may not be changed.
        Vetoed = 27,
        /// No more of this world can be edited.
        AreaFull = 28,
        /// Too many edits are waiting for the server.
        TooManyPending = 29,
        /// Another call on the same object is still running.
        Busy = 30,
        /// This ground takes edits only through its server.
        ReadOnly = 31,
        /// There is not enough memory.
        OutOfMemory = 32,
        /// That stroke is too large to undo or redo.
        StrokeTooLarge = 33,
        /// Later work has replaced that stroke.
        Superseded = 34,
        /// You are not carrying that earth.
        LoadEmpty = 35,
        /// You cannot carry any more earth.
        LoadFull = 36,
    }
}

/// What an accepted command gives, or why it was refused.
pub type Verdict<T> = Result<T, SculptRefusal>;

impl From<Result<(), SculptRefusal>> for SculptRefusal {
    #[inline]
    fn from(verdict: Result<(), Self>) -> Self {
        verdict.err().unwrap_or(Self::None)
    }
}

/// Refuses unless the rule `holds`.
#[inline]
pub(crate) fn require(holds: bool, otherwise: SculptRefusal) -> Verdict<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The refusal that stands for a failure of the whole call.
impl From<Error> for SculptRefusal {
    fn from(failure: Error) -> Self {
        failure.remember();
        match failure.status {
            TerrainStatus::EmptyObject => Self::NoWorld,
            TerrainStatus::InsideListener => Self::InsideListener,
            TerrainStatus::InvalidArgument => Self::Malformed,
            TerrainStatus::Io | TerrainStatus::Corrupt => Self::PageUnreadable,
            TerrainStatus::Busy => Self::Busy,
            TerrainStatus::ReadOnly => Self::ReadOnly,
            TerrainStatus::OutOfMemory => Self::OutOfMemory,
            _ => Self::Internal,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_memory_is_not_taken_for_a_fault_of_the_library() {
        let failure = Vec::<u8>::new().try_reserve(usize::MAX).unwrap_err();
        assert_eq!(SculptRefusal::from(Error::from(failure)), SculptRefusal::OutOfMemory);
    }
}

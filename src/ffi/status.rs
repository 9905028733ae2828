//! Words for failures, and progress through long work.

use libc::{c_char, c_void};

use crate::support::abi_types::Bool;
use crate::support::error::{TerrainStatus, last_message};

/// Told how far a long call has got, on the calling thread. Returning false cancels the call. May be null.
pub type TerrainProgress = Option<unsafe extern "C" fn(context: *mut c_void, done: u64, total: u64) -> Bool>;

/// The cause of this thread's last failure, in UTF-8. It stands until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_last_error() -> *const c_char {
    last_message().cast()
}

/// The enumerator's name. Static text.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_status_name(status: TerrainStatus) -> *const c_char {
    status.name().as_ptr()
}

/// What the status means, as a sentence. Static text.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_status_sentence(status: TerrainStatus) -> *const c_char {
    status.sentence().as_ptr()
}

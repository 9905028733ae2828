//! The one place where panics stop, errors become statuses and pointers become references.

use std::any::Any;
use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use libc::c_char;

use super::status::TerrainProgress;
use crate::support::error::{Error, Result, TerrainStatus, ensure, error};

#[cold]
fn from_panic(panic: Box<dyn Any + Send>) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    error!(Internal, "the library panicked: {}", text.unwrap_or("no message"))
}

/// Runs an export's body. A failure or a panic leaves its message for `orrery_last_error`.
#[inline(always)]
pub(super) fn attempt<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(from_panic(panic)));
    if let Err(failure) = &outcome {
        failure.remember();
    }
    outcome
}

#[inline(always)]
pub(super) fn status(body: impl FnOnce() -> Result<()>) -> TerrainStatus {
    attempt(body).map_or_else(|failure| failure.status, |()| TerrainStatus::Ok)
}

/// For an export that has no status to return: on failure it gives 0, false or null.
#[inline(always)]
pub(super) fn or_default<T: Default>(body: impl FnOnce() -> Result<T>) -> T {
    attempt(body).unwrap_or_default()
}

// Messages are made out of line: inline, each export would put their arguments on the stack before any check.

#[cold]
#[inline(never)]
fn empty_object(class: &str) -> Error {
    error!(EmptyObject, "this {class} is empty: it was never created, or was moved from")
}

#[cold]
#[inline(never)]
fn busy_object(class: &str) -> Error {
    error!(Busy, "another call on this {class} is still running")
}

#[cold]
#[inline(never)]
fn null_argument(name: &str) -> Error {
    error!(InvalidArgument, "{name} is null")
}

#[cold]
#[inline(never)]
fn bad_array<T>(first: *const T, count: usize, name: &str) -> Error {
    if first.is_null() {
        error!(InvalidArgument, "{name} is null, but its count is {count}")
    } else if !first.is_aligned() {
        error!(InvalidArgument, "{name} is not aligned to {} bytes", align_of::<T>())
    } else {
        error!(TooLarge, "no {name} can have {count} elements")
    }
}

/// The object behind a C++ wrapper.
#[inline(always)]
pub(super) fn object<'a, T>(handle: Option<&'a T>, class: &str) -> Result<&'a T> {
    handle.ok_or_else(|| empty_object(class))
}

#[inline(always)]
pub(super) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| null_argument(name))
}

#[inline(always)]
fn check_array<T>(first: *const T, count: usize, name: &str) -> Result<()> {
    let could_exist = !first.is_null() && first.is_aligned() && count <= isize::MAX as usize / size_of::<T>();
    if could_exist { Ok(()) } else { Err(bad_array(first, count, name)) }
}

/// # Safety
/// Unless null, `first` points to `count` values that stay unchanged for `'a`, except through their own `Cell`s.
#[inline(always)]
pub(super) unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(first, count, name)?;
    // SAFETY: checked above, and promised by the caller.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// # Safety
/// Unless null, `first` points to room for `count` values that nothing else uses for `'a`.
#[inline(always)]
pub(super) unsafe fn buffer<'a, T>(first: *mut T, count: usize, name: &str) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(first, count, name)?;
    // SAFETY: checked above, and promised by the caller.
    Ok(unsafe { std::slice::from_raw_parts_mut(first, count) })
}

/// # Safety
/// Unless null, `utf8` points to text that ends in a NUL and stays unchanged for `'a`.
pub(super) unsafe fn path<'a>(utf8: *const c_char) -> Result<&'a Path> {
    ensure!(!utf8.is_null(), InvalidArgument, "Utf8Path is null");
    // SAFETY: checked above, and promised by the caller.
    let text = unsafe { CStr::from_ptr(utf8) };
    text.to_str().map(Path::new).map_err(|_| error!(InvalidArgument, "the path {text:?} is not UTF-8"))
}

/// Writes the first of `items` that fit, and returns how many there are.
///
/// # Safety
/// As for `buffer`.
pub(super) unsafe fn list_into<T>(
    items: impl IntoIterator<Item = T>,
    out: *mut T,
    capacity: usize,
) -> Result<usize> {
    // SAFETY: promised by the caller.
    let (out, mut items) = (unsafe { buffer(out, capacity, "Out") }?, items.into_iter());
    let written = out.iter_mut().zip(items.by_ref()).map(|(out, item)| *out = item).count();
    Ok(written + items.count())
}

/// An object that takes one call at a time.
pub(super) type Exclusive<T> = parking_lot::Mutex<T>;

/// Never waits, so a callback that calls back in gets a status and not a deadlock.
#[inline(always)]
pub(super) fn exclusive<'a, T>(
    handle: Option<&'a Exclusive<T>>,
    class: &str,
) -> Result<parking_lot::MutexGuard<'a, T>> {
    object(handle, class)?.try_lock().ok_or_else(|| busy_object(class))
}

/// Another owner of a handle's object.
///
/// # Safety
/// As for `retain`.
#[inline(always)]
pub(super) unsafe fn share<T>(handle: *const T, class: &str) -> Result<Arc<T>> {
    // SAFETY: the caller's reference keeps the object alive, and the new count belongs to the result.
    unsafe {
        object(handle.as_ref(), class)?;
        retain(handle);
        Ok(Arc::from_raw(handle))
    }
}

/// Makes a handle, which owns one reference.
pub(super) fn into_handle<T>(value: impl Into<Arc<T>>) -> *const T {
    Arc::into_raw(value.into())
}

/// # Safety
/// `handle` is null, or came from `into_handle` and has not been released.
pub(super) unsafe fn retain<T>(handle: *const T) {
    if !handle.is_null() {
        // SAFETY: promised by the caller.
        unsafe { Arc::increment_strong_count(handle) }
    }
}

/// # Safety
/// `handle` is null, or owns a reference that is not used again.
pub(super) unsafe fn release<T>(handle: *const T) {
    if !handle.is_null() {
        // SAFETY: promised by the caller.
        unsafe { Arc::decrement_strong_count(handle) }
    }
}

/// A host's `void*`, which it gave us to hand back to its callback on any thread.
#[derive(Clone, Copy)]
pub(super) struct HostContext(*mut libc::c_void);

// SAFETY: we never look behind the pointer, and the host is told which threads call it back.
unsafe impl Send for HostContext {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostContext {}

impl HostContext {
    pub fn new(context: *mut libc::c_void) -> Self {
        Self(context)
    }

    pub fn get(self) -> *mut libc::c_void {
        self.0
    }
}

/// A host's progress callback as a closure.
///
/// # Safety
/// The callback may be called with `context` for as long as the result lives.
pub(super) unsafe fn progress(
    callback: TerrainProgress,
    context: *mut libc::c_void,
) -> impl FnMut(u64, u64) -> bool {
    // SAFETY: promised by the caller.
    move |done, total| callback.is_none_or(|callback| unsafe { callback(context, done, total) }.get())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_message() -> String {
        // SAFETY: the buffer always ends in a NUL.
        unsafe { CStr::from_ptr(crate::support::error::last_message().cast()) }.to_str().unwrap().to_owned()
    }

    #[test]
    fn a_panic_becomes_a_status_with_its_message() {
        assert_eq!(status(|| panic!("tile {} is missing", 7)), TerrainStatus::Internal);
        assert_eq!(last_message(), "the library panicked: tile 7 is missing");
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        assert_eq!(status(|| Err(error!(Io, "{}", "é".repeat(2000)))), TerrainStatus::Io);
        assert_eq!(last_message(), "é".repeat(511));
    }
}

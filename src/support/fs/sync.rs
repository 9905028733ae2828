//! Making files outlive a power cut.

use std::fs::File;
use std::io;
use std::path::Path;

/// Makes what was written to a file outlive a power cut, as far as its volume can.
pub(crate) fn sync_data(file: &File) -> io::Result<()> {
    let synced = file.sync_data();
    #[cfg(unix)]
    let synced = synced.or_else(|cause| fsync_if_unsupported(file, cause));
    synced
}

/// The same for a file that was just created, and for its name.
pub(crate) fn sync_new(file: &File, path: &Path) -> io::Result<()> {
    sync_data(file)?;
    sync_name(path)
}

/// Syncs the folder that holds the file at `path`, unless its volume or its mode rules that out.
#[cfg(unix)]
pub(super) fn sync_name(path: &Path) -> io::Result<()> {
    let synced = File::open(path.canonicalize()?.with_file_name("."))
        .and_then(|folder| folder.sync_all().or_else(|cause| fsync_if_unsupported(&folder, cause)));
    unless_refused(synced)
}

/// Windows cannot open a folder as a file, and journals names by itself.
#[cfg(not(unix))]
pub(super) fn sync_name(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Ignores the failure of a call that the volume does not support, or that this user may not make.
#[cfg(unix)]
pub(super) fn unless_refused(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(cause) if is_unsupported(&cause) || cause.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        other => other,
    }
}

#[cfg(unix)]
fn is_unsupported(cause: &io::Error) -> bool {
    let codes = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL, libc::ENOSYS];
    cause.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// On macOS the standard library syncs by `F_FULLFSYNC` alone, which network shares and some other volumes refuse.
/// Any other failure is returned: a second sync may report success for data that the first one lost.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library has no plain fsync on macOS")]
fn fsync_if_unsupported(file: &File, cause: io::Error) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    if !is_unsupported(&cause) {
        return Err(cause);
    }
    // SAFETY: `file` keeps the descriptor open, and fsync touches none of our memory.
    while unsafe { libc::fsync(file.as_raw_fd()) } != 0 {
        let cause = io::Error::last_os_error();
        if cause.kind() != io::ErrorKind::Interrupted {
            return Err(cause);
        }
    }
    Ok(())
}

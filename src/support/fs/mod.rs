//! Files, with errors that name them.

mod replacement;
mod sync;
mod temporary;

use std::fs::File;
use std::io;
use std::path::Path;

pub(crate) use replacement::Replacement;
#[cfg(feature = "heightmap")]
pub(crate) use replacement::replace;
pub(crate) use sync::{sync_data, sync_new};

use super::error::{Error, Result, error};

/// A Windows share mode that keeps out other writers. A lock there would keep readers out too.
#[cfg(windows)]
const SHARE_READ_AND_DELETE: u32 = 1 | 4;

/// Turns a failure to `verb` the file at `path` into an error that says so.
pub(crate) fn failed_to<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + Copy + 'a {
    move |cause| match cause.kind() {
        io::ErrorKind::OutOfMemory => error!(OutOfMemory, "cannot {verb} {}: {cause}", path.display()),
        _ => error!(Io, "cannot {verb} {}: {cause}", path.display()),
    }
}

/// Opens or creates a file, and keeps out others who open it this way. Readers are let in.
pub(crate) fn open_as_only_writer(path: &Path) -> Result<File> {
    let busy = || error!(Busy, "{} is already open for writing", path.display());
    let mut options = File::options();
    options.write(true).create(true).truncate(false);
    #[cfg(windows)]
    {
        const SHARING_VIOLATION: i32 = 32;
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, SHARE_READ_AND_DELETE);
        options.open(path).map_err(|cause| match cause.raw_os_error() {
            Some(SHARING_VIOLATION) => busy(),
            _ => failed_to("open", path)(cause),
        })
    }
    #[cfg(not(windows))]
    {
        let file = options.open(path).map_err(failed_to("open", path))?;
        // A file system that has no locks is no reason to refuse the only writer.
        if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) { Err(busy()) } else { Ok(file) }
    }
}

/// The whole of a file.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(failed_to("read", path))
}

/// Writes `parts` as one file. If that fails, any file that was there stays as it was.
pub fn write_file(path: &Path, parts: &[&[u8]]) -> Result<()> {
    let mut replacement = Replacement::open(path)?;
    parts.iter().try_for_each(|part| replacement.append(part))?;
    replacement.commit()
}

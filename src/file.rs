//! Files, with errors that name them.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result, error};

/// Turns a failure to `verb` the file at `path` into an error that says so.
pub(crate) fn failed_to<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + Copy + 'a {
    move |cause| match cause.kind() {
        io::ErrorKind::OutOfMemory => error!(OutOfMemory, "cannot {verb} {}: {cause}", path.display()),
        _ => error!(Io, "cannot {verb} {}: {cause}", path.display()),
    }
}

/// A file being written aside. Whatever happens, the old file or the whole new one is at the path.
pub(crate) struct Replacement {
    file: AtomicWriteFile,
    path: PathBuf,
}

impl Replacement {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { file: AtomicWriteFile::open(path).map_err(failed_to("write", path))?, path: path.into() })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(failed_to("write", &self.path))
    }

    /// Syncs the new file, and puts it in place.
    pub fn commit(self) -> Result<()> {
        self.file.commit().map_err(failed_to("write", &self.path))
    }

    pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut replacement = Self::open(path)?;
        replacement.append(bytes)?;
        replacement.commit()
    }
}

/// A [`Replacement`] of the file at `path` by what `write` writes.
#[cfg(feature = "heightmap")]
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut io::BufWriter<&mut File>) -> Result<()>,
) -> Result<()> {
    let mut replacement = Replacement::open(path)?;
    let mut buffered = io::BufWriter::with_capacity(256 << 10, replacement.file.as_file_mut());
    write(&mut buffered)?;
    buffered.flush().map_err(failed_to("write", path))?;
    drop(buffered);
    replacement.commit()
}

/// Opens or creates a file, and keeps out others who open it this way. Readers are let in.
pub(crate) fn open_as_only_writer(path: &Path) -> Result<File> {
    let busy = || error!(Busy, "{} is already open for writing", path.display());
    let mut options = File::options();
    options.write(true).create(true).truncate(false);
    // A lock on Windows would keep readers out too.
    #[cfg(windows)]
    {
        const SHARE_READ_AND_DELETE: u32 = 1 | 4;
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

/// Makes what was written to a file outlive a power cut, as far as its volume can.
pub(crate) fn sync_data(file: &File) -> io::Result<()> {
    let synced = file.sync_data();
    #[cfg(unix)]
    let synced = synced.or_else(|cause| fsync_if_unsupported(file, cause));
    synced
}

/// On macOS the standard library syncs by `F_FULLFSYNC` alone, which network shares and some other volumes refuse.
/// Any other failure stands: a second sync may report success for data that the first one lost.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library has no plain fsync on macOS")]
fn fsync_if_unsupported(file: &File, cause: io::Error) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    const UNSUPPORTED: [libc::c_int; 5] =
        [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL, libc::ENOSYS];
    if !cause.raw_os_error().is_some_and(|code| UNSUPPORTED.contains(&code)) {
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

/// Makes a file that was just created, and its name, outlive a power cut.
pub(crate) fn sync_new(file: &File, path: &Path) -> io::Result<()> {
    sync_data(file)?;
    // Windows cannot open a folder as a file, and journals names by itself.
    if cfg!(unix) { sync_data(&File::open(std::path::absolute(path)?.with_file_name("."))?) } else { Ok(()) }
}

/// The whole of a file.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(failed_to("read", path))
}

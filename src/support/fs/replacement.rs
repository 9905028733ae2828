//! Replacing a file atomically.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::sync::sync_name;
use super::{failed_to, sync_data, temporary};
use crate::support::error::Result;

/// More symbolic links in a row than any system follows.
const MAX_LINKS: usize = 64;

/// How long a rename on Windows waits for others to close the file that it replaces.
const RENAME_PATIENCE: Duration = Duration::from_secs(2);

/// A file being written aside. Whatever happens, the old file or the whole new one is at the path.
pub(crate) struct Replacement {
    /// `None` after a write has failed.
    file: Option<NamedTempFile>,
    /// As the caller gave it, for errors.
    path: PathBuf,
    /// Where `path` leads: absolute, and no link.
    target: PathBuf,
}

impl Replacement {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let (old, target) = (existing_file(path)?, follow_links(path)?);
            let folder = target.parent().ok_or(io::ErrorKind::NotFound)?;
            // First, since the leftovers may be what fills the disk.
            temporary::remove_leftovers(folder);
            Ok(Self { file: Some(create_like(old, folder)?), path: path.into(), target })
        };
        open().map_err(failed_to("write", path))
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let mut file = self.take_file()?;
        file.as_file_mut().write_all(bytes).map_err(failed_to("write", &self.path))?;
        self.file = Some(file);
        Ok(())
    }

    /// Syncs the new file, and puts it in place.
    pub fn commit(mut self) -> Result<()> {
        let mut file = self.take_file()?;
        sync_data(file.as_file())
            .and_then(|()| rename(file.path(), &self.target))
            .map_err(failed_to("write", &self.path))?;
        file.disable_cleanup(true);
        drop(file);
        // The new file is in place, and an error would tell the caller that the old one is.
        _ = sync_name(&self.target);
        Ok(())
    }

    fn take_file(&mut self) -> Result<NamedTempFile> {
        self.file
            .take()
            .ok_or_else(|| failed_to("write", &self.path)(io::Error::other("an earlier write failed")))
    }
}

/// A [`Replacement`] of the file at `path` by what `write` writes.
#[cfg(feature = "heightmap")]
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut io::BufWriter<&mut File>) -> Result<()>,
) -> Result<()> {
    let mut replacement = Replacement::open(path)?;
    let mut file = replacement.take_file()?;
    let mut buffered = io::BufWriter::with_capacity(256 << 10, file.as_file_mut());
    write(&mut buffered)?;
    buffered.flush().map_err(failed_to("write", path))?;
    drop(buffered);
    replacement.file = Some(file);
    replacement.commit()
}

/// Not tempfile's `persist`, which takes no long path on Windows.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let start = Instant::now();
    loop {
        match fs::rename(from, to) {
            // Windows may refuse to replace an open file, and another save keeps its own open until it is in place.
            Err(cause)
                if cfg!(windows)
                    && cause.kind() == io::ErrorKind::PermissionDenied
                    && start.elapsed() < RENAME_PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(1));
            }
            outcome => return outcome,
        }
    }
}

/// The file that `path` leads to, if any. The system follows the links here, so its rules on whose to trust apply.
fn existing_file(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Ok(old) if old.is_file() => Ok(Some(old)),
        // A rename would put a file in the place of a device or a pipe.
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}

/// The end of the chain of links that starts at `path`. Unlike `canonicalize`, it takes an end that does not exist.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        let link = path.read_link()?;
        path.pop();
        path.push(link);
    }
    Err(io::Error::other("too many symbolic links"))
}

/// A temporary file with the mode of `old` and, as far as this user may give them, its owner and group.
#[cfg(unix)]
fn create_like(old: Option<Metadata>, folder: &Path) -> io::Result<NamedTempFile> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};

    use super::sync::unless_refused;

    let mut options = File::options();
    let Some(old) = old else { return temporary::create_in(folder, options) };
    // Whoever opened it under a wider mode could read it later.
    options.mode(0o600);
    let new = temporary::create_in(folder, options)?;
    unless_refused(fchown(&new, None, Some(old.gid())))?;
    unless_refused(new.as_file().set_permissions(old.permissions()))?;
    unless_refused(fchown(&new, Some(old.uid()), None))?;
    Ok(new)
}

/// On Windows a file takes its rights from its folder.
#[cfg(not(unix))]
fn create_like(_: Option<Metadata>, folder: &Path) -> io::Result<NamedTempFile> {
    temporary::create_in(folder, File::options())
}

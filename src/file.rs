//! Files, with errors that name them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result, error};

/// Turns a failure to `verb` the file at `path` into an error that says so.
pub(crate) fn failed_to<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + Copy + 'a {
    move |cause| error!(Io, "cannot {verb} {}: {cause}", path.display())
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
    write: impl FnOnce(&mut io::BufWriter<&mut std::fs::File>) -> Result<()>,
) -> Result<()> {
    let mut replacement = Replacement::open(path)?;
    let mut buffered = io::BufWriter::new(replacement.file.as_file_mut());
    write(&mut buffered)?;
    buffered.flush().map_err(failed_to("write", path))?;
    drop(buffered);
    replacement.commit()
}

/// The whole of a file.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(failed_to("read", path))
}

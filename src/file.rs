//! Files, with errors that name them.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result, error};

/// Turns a failure to `verb` the file at `path` into an error that says so.
pub(crate) fn failed_to<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + Copy + 'a {
    move |cause| error!(Io, "cannot {verb} {}: {cause}", path.display())
}

/// Replaces the file at `path` with what `write` writes, and syncs it. Whatever happens, the old file or the new one is there.
#[cfg_attr(not(feature = "heightmap"), allow(dead_code))]
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&mut std::fs::File>) -> Result<()>,
) -> Result<()> {
    let failed = failed_to("write", path);
    let mut file = AtomicWriteFile::open(path).map_err(failed)?;
    let mut buffered = BufWriter::new(file.as_file_mut());
    write(&mut buffered)?;
    buffered.flush().map_err(failed)?;
    drop(buffered);
    file.commit().map_err(failed)
}

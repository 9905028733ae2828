//! Temporary files, and the removal of those whose writer was killed.
//!
//! A writer holds its file locked, and the system lets go when the writer dies. So a file that has one of our names
//! and no lock is a leftover. A name holds a process id and random letters, so it never comes to mean another file.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tempfile::NamedTempFile;

const PREFIX: &str = ".orrery-";
const SUFFIX: &str = ".tmp";
const RANDOM_LETTERS: usize = 12;

/// How many of a folder's entries one save pays for listing.
const ENTRIES_PER_SAVE: usize = 1024;

/// For each folder with more entries than that, how many saves go by before it is listed again.
static SAVES_TO_SKIP: Mutex<BTreeMap<PathBuf, usize>> = Mutex::new(BTreeMap::new());

/// A locked file in `folder`, which is removed when dropped.
pub(super) fn create_in(folder: &Path, mut options: OpenOptions) -> io::Result<NamedTempFile> {
    options.write(true).create_new(true);
    tempfile::Builder::new()
        .prefix(&format!("{PREFIX}{}-", std::process::id()))
        .rand_bytes(RANDOM_LETTERS)
        .suffix(SUFFIX)
        .make_in(folder, |path| create_locked(path, &mut options))
}

/// Removes what killed writers left in `folder`, whichever file they were writing. What cannot be removed stays.
pub(super) fn remove_leftovers(folder: &Path) {
    if let Some(skips @ 1..) = SAVES_TO_SKIP.lock().get_mut(folder) {
        *skips -= 1;
        return;
    }
    let Ok(entries) = fs::read_dir(folder) else { return };
    let mut count = 0;
    for entry in entries.map_while(Result::ok) {
        count += 1;
        if is_our_name(&entry.file_name())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Some(_held) = open_if_abandoned(&entry.path())
        {
            _ = fs::remove_file(entry.path());
        }
    }
    match count / ENTRIES_PER_SAVE {
        0 => SAVES_TO_SKIP.lock().remove(folder),
        skips => SAVES_TO_SKIP.lock().insert(folder.into(), skips),
    };
}

fn is_our_name(name: &OsStr) -> bool {
    let parts =
        name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.split_once('-'));
    parts.is_some_and(|(process, random)| {
        process.parse::<u32>().is_ok()
            && random.len() == RANDOM_LETTERS
            && random.bytes().all(|letter| letter.is_ascii_alphanumeric())
    })
}

#[cfg(not(windows))]
fn create_locked(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = options.open(path)?;
    // Until it is locked, another save may take it for a leftover. `AlreadyExists` asks for a new name.
    if matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) || !path.try_exists()? {
        _ = fs::remove_file(path);
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// Where the file system has no locks, no file is known to be abandoned.
#[cfg(not(windows))]
fn open_if_abandoned(path: &Path) -> Option<File> {
    File::open(path).ok().filter(|file| file.try_lock_shared().is_ok())
}

#[cfg(windows)]
fn create_locked(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    std::os::windows::fs::OpenOptionsExt::share_mode(options, super::SHARE_READ_AND_DELETE).open(path)
}

#[cfg(windows)]
fn open_if_abandoned(path: &Path) -> Option<File> {
    File::options().write(true).open(path).ok()
}

//! Reading and replacing the file, safely against crashes and other debuggers.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::MAX_BYTES;
use super::format::Contents;
use crate::bounded_file;
use crate::platform::{Care, new_draft, sync_folder};
use crate::project::{OWN_FOLDER, make_own_folder};

/// How long to wait for the lock. Its holder may have been suspended, and must not hang us.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn path(root: &Path) -> PathBuf {
    root.join(OWN_FOLDER).join("breakpoints.json")
}

/// Needs no lock, as the file is only ever replaced whole.
pub(super) fn read(root: &Path) -> io::Result<Contents> {
    match bounded_file::read(&path(root), MAX_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Contents::empty()),
        bytes => Contents::decode(&bytes?),
    }
}

/// Saves what `edit` makes of the present contents, if it says that it changed them.
pub(super) fn change(root: &Path, edit: impl FnOnce(&mut Contents) -> bool) -> io::Result<bool> {
    let (folder, path) = (root.join(OWN_FOLDER), path(root));
    let is_new = !folder.is_dir();
    make_own_folder(root)?;
    if is_new {
        sync_folder(root)?;
    }
    let _lock = lock(&path.with_extension("lock"))?;
    let mut contents = read(root)?;
    if !edit(&mut contents) {
        return Ok(false);
    }
    let bytes = contents.encode()?;

    let mut file = new_draft(&folder)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(&bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_folder(&folder)?;
    Ok(true)
}

/// The lock is on a file of its own, which is never replaced, and ends with the handle.
fn lock(path: &Path) -> io::Result<File> {
    let file = File::options()
        .write(true)
        .truncate(false)
        .create(true)
        .without_following()
        .open(path)
        .map_err(|problem| io::Error::other(format!("cannot open its lock file: {problem}")))?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if start.elapsed() > PATIENCE => {
                return Err(io::Error::other("another process keeps it locked"));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
        }
    }
}

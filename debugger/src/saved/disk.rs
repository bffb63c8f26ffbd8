//! Reading and replacing the file, safely against crashes and other debuggers.

use std::fs::{File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::MAX_BYTES;
use super::format::Contents;
use crate::bounded_file;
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
        File::open(root)?.sync_all()?;
    }
    let _lock = lock(&path.with_extension("lock"))?;
    let mut contents = read(root)?;
    if !edit(&mut contents) {
        return Ok(false);
    }
    let bytes = contents.encode()?;

    // The mode of any new file, before the umask.
    let mode = Permissions::from_mode(0o666);
    let mut file = tempfile::Builder::new()
        .permissions(mode)
        .tempfile_in(&folder)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(&bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    File::open(folder)?.sync_all()?;
    Ok(true)
}

/// The lock is on a file of its own, which is never replaced, and ends with the handle.
fn lock(path: &Path) -> io::Result<File> {
    let file = File::options()
        .append(true)
        .create(true)
        .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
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

//! Permissions, and the care that other people's files need.

use std::fs::{File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use tempfile::NamedTempFile;

/// The mode bit of a folder like `/tmp`, where anyone may leave files.
const STICKY: u32 = 0o1000;

/// The variable that names the user's home folder.
pub const HOME: &str = "HOME";

/// Ways to open a file.
pub trait Care {
    /// A new file is for its owner alone.
    fn private(&mut self) -> &mut Self;
    /// A FIFO does not keep the caller waiting.
    fn without_waiting(&mut self) -> &mut Self;
    /// The same, and a link does not lead to another file.
    fn without_following(&mut self) -> &mut Self;
}

impl Care for OpenOptions {
    fn private(&mut self) -> &mut Self {
        self.mode(0o600)
    }

    fn without_waiting(&mut self) -> &mut Self {
        self.custom_flags(libc::O_NONBLOCK)
    }

    fn without_following(&mut self) -> &mut Self {
        self.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
    }
}

/// Whether anyone may leave files in a folder.
pub fn is_shared(folder: &Path) -> bool {
    (folder.metadata()).is_ok_and(|metadata| metadata.permissions().mode() & STICKY != 0)
}

/// A temporary file with the permissions of any new one, to take another's place.
pub fn new_draft(folder: &Path) -> io::Result<NamedTempFile> {
    let mode = Permissions::from_mode(0o666);
    tempfile::Builder::new()
        .permissions(mode)
        .tempfile_in(folder)
}

/// Makes the names in a folder outlast a crash.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Numbers that change whenever a file is written or replaced.
#[cfg(feature = "mcp")]
pub fn stamp(metadata: &std::fs::Metadata) -> Option<[i64; 3]> {
    use std::os::unix::fs::MetadataExt;
    Some([
        metadata.ino() as i64,
        metadata.ctime(),
        metadata.ctime_nsec(),
    ])
}

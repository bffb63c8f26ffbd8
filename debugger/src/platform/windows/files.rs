//! Permissions, and the care that other people's files need.

use std::fs::OpenOptions;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use tempfile::NamedTempFile;
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_OPEN_REPARSE_POINT;

/// The variable that names the user's home folder.
pub const HOME: &str = "USERPROFILE";

/// Ways to open a file.
pub trait Care {
    /// Here a new file takes its permissions from its folder.
    fn private(&mut self) -> &mut Self {
        self
    }

    /// Here no file in a folder keeps the caller waiting.
    fn without_waiting(&mut self) -> &mut Self {
        self
    }

    /// A link does not lead to another file.
    fn without_following(&mut self) -> &mut Self;
}

impl Care for OpenOptions {
    fn without_following(&mut self) -> &mut Self {
        self.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)
    }
}

/// Whether anyone may leave files in a folder, as at the top of a drive.
pub fn is_shared(folder: &Path) -> bool {
    folder.parent().is_none() || folder == std::env::temp_dir()
}

/// A temporary file with the permissions of any new one, to take another's place.
pub fn new_draft(folder: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::new_in(folder)
}

/// The file system's own journal keeps the names in a folder.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A file's times can all be set, so nothing short of its contents shows that it is unchanged.
#[cfg(feature = "mcp")]
pub fn stamp(_: &std::fs::Metadata) -> Option<[i64; 3]> {
    None
}

//! Finding the folder of the project that the user is working in.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::source::Source;

/// The mode bit of a folder like `/tmp`, where anyone may leave files.
const STICKY: u32 = 0o1000;

/// The nearest folder, from `start` upwards, that holds one of `markers`. The search does not
/// climb into the home folder or a shared one: what is there belongs to no project below it.
pub(crate) fn nearest_with(start: &Path, markers: &[&str]) -> Option<PathBuf> {
    let start = canonical(start);
    let home = std::env::home_dir().map(|home| canonical(&home));
    let is_shared = |folder: &Path| {
        folder
            .metadata()
            .is_ok_and(|metadata| metadata.permissions().mode() & STICKY != 0)
    };
    start
        .ancestors()
        .take_while(|&folder| {
            folder == start || !(home.as_deref() == Some(folder) || is_shared(folder))
        })
        .find(|folder| markers.iter().any(|marker| folder.join(marker).exists()))
        .map(Path::to_owned)
}

/// The path by which breakpoints know a file.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    Source::file(path).path().unwrap_or(path).to_owned()
}

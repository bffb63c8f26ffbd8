//! The project that the user is working in: finding its folder, and making ours in it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::platform::is_shared;
use crate::source::Source;

/// Where a project keeps our files.
pub(crate) const OWN_FOLDER: &str = ".moonstep";

/// The nearest folder, from `start` upwards, that holds one of `markers`. The search does not
/// climb into the home folder or a shared one: what is there belongs to no project below it.
pub(crate) fn nearest_with(start: &Path, markers: &[&str]) -> Option<PathBuf> {
    let start = canonical(start);
    let home = std::env::home_dir().map(|home| canonical(&home));
    start
        .ancestors()
        .take_while(|&folder| {
            folder == start || !(home.as_deref() == Some(folder) || is_shared(folder))
        })
        .find(|folder| markers.iter().any(|marker| folder.join(marker).exists()))
        .map(Path::to_owned)
}

/// Makes [`OWN_FOLDER`] if need be, and has Git ignore it, since it holds a program's data. A
/// `.gitignore` that is there already is left as it is.
pub(crate) fn make_own_folder(root: &Path) -> io::Result<()> {
    let folder = root.join(OWN_FOLDER);
    // A link may lead to the user's own files, which must not be hidden.
    if folder.is_symlink() {
        return Ok(());
    }
    fs::create_dir_all(&folder)?;
    let path = folder.join(".gitignore");
    match File::create_new(&path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        // An empty one would pass for the user's.
        file => (file?.write_all(b"*\n")).inspect_err(|_| drop(fs::remove_file(&path))),
    }
}

/// Fails unless there is a folder at `path` that can be entered.
#[cfg(any(feature = "dap", feature = "mcp"))]
pub(crate) fn check_folder(path: &Path) -> io::Result<()> {
    // Looking up the dot takes the same permission as entering.
    let is_folder = path.join(".").metadata()?.is_dir();
    is_folder
        .then_some(())
        .ok_or(ErrorKind::NotADirectory.into())
}

/// The path by which breakpoints know a file.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    Source::file(path).path().unwrap_or(path).to_owned()
}

//! The standard input of the runs, which each must be able to read from its start.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use tempfile::{NamedTempFile, TempPath};

use super::attendance::GLANCE_TIME;
use crate::text::printable;

/// The most that is taken from a pipe or a device, which may have no end.
const MAX_COPIED: u64 = 256 << 20;

pub(super) enum Stdin {
    File(PathBuf),
    Copy(TempPath),
}

impl Stdin {
    /// Reads a pipe to its end, unless `goes_on` returns false first.
    pub fn new(folder: &Path, path: &Path, goes_on: impl FnMut() -> bool) -> Result<Self, String> {
        let given = folder.join(path);
        // A name such as `/dev/stdin` means another file in each process.
        let found = dunce::canonicalize(&given).ok();
        let stdin = match found.filter(|it| it.is_file() && !it.starts_with("/dev/fd")) {
            Some(found) => File::open(&found).map(|_| Self::File(found)),
            None => copy(given, goes_on).map(Self::Copy),
        };
        stdin.map_err(|error| printable(format!("cannot read {}: {error}", path.display())))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Copy(path) => path,
        }
    }
}

fn copy(path: PathBuf, mut goes_on: impl FnMut() -> bool) -> io::Result<TempPath> {
    let (mut file, copy) = NamedTempFile::new()?.into_parts();
    let (sender, receiver) = mpsc::channel();
    // Opening a pipe may wait for ever, and so may reading it.
    thread::spawn(move || {
        let source = File::open(path).map(|source| source.take(MAX_COPIED + 1));
        sender.send(source.and_then(|mut source| io::copy(&mut source, &mut file)))
    });
    while goes_on() {
        if let Ok(length) = receiver.recv_timeout(GLANCE_TIME) {
            let too_long = format!("it has over {} MiB, so save it first", MAX_COPIED >> 20);
            return (length? <= MAX_COPIED)
                .then_some(copy)
                .ok_or_else(|| io::Error::other(too_long));
        }
    }
    Err(io::Error::other("it had not ended when the sweep did"))
}

//! Reading a file that somebody else named or wrote, without hanging or filling memory.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::platform::Care;
use crate::text::printable;

pub(crate) const MEBIBYTE: usize = 1 << 20;

/// All of a regular file, unless it has more than `limit` bytes, a whole number of mebibytes.
pub(crate) fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    // Merely opening a FIFO or a device can block, or disturb it.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    check_size(metadata.len(), limit)?;

    // The file may have grown or been replaced since.
    let mut options = File::options();
    let file = options.read(true).without_waiting().open(path)?;
    let mut bytes = Vec::new();
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

pub(crate) fn check_size(size: u64, limit: usize) -> io::Result<()> {
    if size > limit as u64 {
        let message = format!("larger than the limit of {} MiB", limit / MEBIBYTE);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// UTF-8 text, less the byte order mark that some editors write.
pub(crate) fn text(bytes: &[u8]) -> io::Result<&str> {
    let text = str::from_utf8(bytes).map_err(|_| io::Error::other("not UTF-8 text"))?;
    Ok(text.trim_start_matches('\u{feff}'))
}

/// One printable line that says what is wrong with a file.
pub(crate) fn complaint(path: &Path, problem: impl ToString) -> String {
    let path = printable(path.as_os_str().as_encoded_bytes());
    format!("{path}: {}", printable(problem.to_string()))
}

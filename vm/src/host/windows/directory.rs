//! A script's working directory as a path, and all that is done by a path from there.

use std::fs::{self, File, ReadDir};
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::AsHandle;
use std::path::{self, Component, Path, PathBuf, Prefix};
use std::time::SystemTime;
use std::{array, env};

use jiff::Timestamp;
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_BACKUP_SEMANTICS, FILE_WRITE_ATTRIBUTES};

use super::clocks::seconds_at;
use super::descriptor::is_regular;
use crate::host::wait::Patience;
use crate::host::{
    Access, FileKind, FileStatus, FileTimes, HostError, LinkKind, Links, OpenMode, until_nul,
};

/// The extensions of files that count as runnable.
const PROGRAMS: [&str; 4] = ["bat", "cmd", "com", "exe"];

/// That of the process, until the script moves.
#[derive(Default)]
pub struct WorkingDirectory(Option<PathBuf>);

impl WorkingDirectory {
    fn resolve(&self, path: &[u8]) -> io::Result<PathBuf> {
        match (as_path(path)?, &self.0) {
            (path, Some(start)) if !path.as_os_str().is_empty() => Ok(start.join(path)),
            (path, _) => Ok(path),
        }
    }

    pub fn has_moved(&self) -> bool {
        self.0.is_some()
    }

    /// A path that leads to it, unless it is that of the process.
    pub fn way_in(&self) -> io::Result<Option<PathBuf>> {
        Ok(self.0.clone())
    }

    pub fn path(&self) -> io::Result<Vec<u8>> {
        self.0
            .clone()
            .map_or_else(env::current_dir, Ok)
            .map(as_bytes)
    }

    pub fn enter(&mut self, path: &[u8]) -> io::Result<()> {
        let path = self.resolve(path)?;
        if !path.metadata()?.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        self.0 = Some(path::absolute(path)?.components().collect());
        Ok(())
    }

    /// Here, opening never waits for another process.
    pub fn open(&self, path: &[u8], mode: OpenMode, _: Patience) -> io::Result<File> {
        let mut options = File::options();
        match mode.access {
            Access::Read => options.read(true).write(mode.update),
            Access::Write => options.read(mode.update).write(true).create(true),
            // The right to append is not enough to take a lock.
            Access::Append => options.read(true).append(true).create(true),
        };
        let file = options.open(self.resolve(path)?)?;
        // A device, such as `NUL`, may refuse to be emptied.
        if mode.access == Access::Write && is_regular(file.as_handle()) {
            file.set_len(0)?;
        }
        Ok(file)
    }

    pub fn list(&self, path: &[u8]) -> io::Result<Listing> {
        let path = self.resolve(path)?;
        // An empty path would list the process's directory.
        path.metadata()?;
        Ok(Listing {
            dots: [".", ".."].into_iter(),
            entries: path.read_dir()?,
        })
    }

    /// It fills in what Windows lacks as the C library there does.
    pub fn status(&self, path: &[u8], links: Links) -> io::Result<FileStatus> {
        let path = self.resolve(path)?;
        let status = match links {
            Links::Follow => path.metadata(),
            Links::Keep => path.symlink_metadata(),
        }?;
        let kind = match status.file_type() {
            kind if kind.is_symlink() => FileKind::Link,
            kind if kind.is_dir() => FileKind::Directory,
            _ => FileKind::File,
        };
        let extension = path.extension().unwrap_or_default();
        let runs = status.is_dir() || PROGRAMS.iter().any(|it| extension.eq_ignore_ascii_case(it));
        let writes = !status.permissions().readonly();
        let drive = drive_number(&path::absolute(path)?);
        let seconds = |moment: io::Result<SystemTime>| moment.map_or(0, seconds_at);
        Ok(FileStatus {
            kind,
            permissions: 0o444 + 0o222 * u16::from(writes) + 0o111 * u16::from(runs),
            device: drive,
            inode: 0,
            links: 1,
            user: 0,
            group: 0,
            special_device: drive,
            times: FileTimes {
                accessed: seconds(status.accessed()),
                modified: seconds(status.modified()),
            },
            changed: seconds(status.created()),
            size: status.len() as i64,
            blocks: status.len().div_ceil(512) as i64,
            block_size: 4096,
        })
    }

    pub fn set_times(&self, path: &[u8], times: Option<FileTimes>) -> io::Result<()> {
        let moment = |seconds: Option<i64>| match seconds.map(Timestamp::from_second) {
            None => Ok(SystemTime::now()),
            Some(moment) => {
                (moment.ok().and_then(|it| it.try_into().ok())).ok_or(ErrorKind::InvalidInput)
            }
        };
        let times = fs::FileTimes::new()
            .set_accessed(moment(times.map(|times| times.accessed))?)
            .set_modified(moment(times.map(|times| times.modified))?);
        File::options()
            .access_mode(FILE_WRITE_ATTRIBUTES)
            // Without this, a directory cannot be opened.
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
            .open(self.resolve(path)?)?
            .set_times(times)
    }

    pub fn link(&self, target: &[u8], path: &[u8], kind: LinkKind) -> io::Result<()> {
        let path = self.resolve(path)?;
        if kind == LinkKind::Hard {
            return fs::hard_link(self.resolve(target)?, path);
        }
        // A link with forward slashes leads nowhere.
        let target: PathBuf = as_path(target)?.components().collect();
        if path.with_file_name(&target).is_dir() {
            symlink_dir(target, path)
        } else {
            symlink_file(target, path)
        }
    }

    pub fn read_link(&self, path: &[u8]) -> io::Result<Vec<u8>> {
        self.resolve(path)?.read_link().map(as_bytes)
    }

    pub fn create_directory(&self, path: &[u8]) -> io::Result<()> {
        fs::create_dir(self.resolve(path)?)
    }

    pub fn remove_directory(&self, path: &[u8]) -> io::Result<()> {
        fs::remove_dir(self.resolve(path)?)
    }

    pub fn remove(&self, path: &[u8]) -> io::Result<()> {
        let path = self.resolve(path)?;
        let kind = path.symlink_metadata()?.file_type();
        if kind.is_dir() || kind.is_symlink_dir() {
            fs::remove_dir(path)
        } else {
            fs::remove_file(path)
        }
    }

    pub fn rename(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        fs::rename(self.resolve(from)?, self.resolve(to)?)
    }
}

pub struct Listing {
    /// The standard library leaves these out.
    dots: array::IntoIter<&'static str, 2>,
    entries: ReadDir,
}

impl Listing {
    pub fn next(&mut self) -> Result<Option<Vec<u8>>, HostError> {
        if let Some(dots) = self.dots.next() {
            return Ok(Some(dots.into()));
        }
        let entry = self.entries.next().transpose()?;
        Ok(entry.map(|entry| entry.file_name().into_encoded_bytes()))
    }
}

/// Mending a name that is not UTF-8 could make it that of another file.
fn as_path(bytes: &[u8]) -> io::Result<PathBuf> {
    let text = str::from_utf8(until_nul(bytes));
    Ok(text.map_err(|_| ErrorKind::InvalidInput)?.into())
}

fn as_bytes(path: PathBuf) -> Vec<u8> {
    path.into_os_string().into_encoded_bytes()
}

/// 0 for `A:`, and for a path with no drive.
fn drive_number(path: &Path) -> i64 {
    match path.components().next() {
        Some(Component::Prefix(prefix)) if let Prefix::Disk(letter) = prefix.kind() => {
            (letter - b'A').into()
        }
        _ => 0,
    }
}

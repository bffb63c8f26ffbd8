//! A script's working directory as a descriptor, and all that is done by a path from there.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::{env, io};

use rustix::fs::{self, AtFlags, CWD, Dir, FileType, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;

use crate::host::wait::{self, Patience};
use crate::host::{
    Access, FileKind, FileStatus, FileTimes, HostError, LinkKind, Links, OpenMode, interrupt,
    until_nul,
};

/// How to open a directory that need only be entered, and may not be readable.
#[cfg(target_os = "linux")]
const TO_ENTER: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const TO_ENTER: OFlags = OFlags::RDONLY;

/// That of the process, until the script moves.
#[derive(Default)]
pub struct WorkingDirectory(Option<OwnedFd>);

impl WorkingDirectory {
    fn start(&self) -> BorrowedFd<'_> {
        self.0.as_ref().map_or(CWD, AsFd::as_fd)
    }

    pub fn has_moved(&self) -> bool {
        self.0.is_some()
    }

    /// A path that leads to it however it has been renamed, unless it is that of the process.
    pub fn way_in(&self) -> io::Result<Option<PathBuf>> {
        self.0.as_ref().map(way_into).transpose()
    }

    pub fn path(&self) -> io::Result<Vec<u8>> {
        let path = match self.way_in()? {
            Some(way) => way.canonicalize()?,
            None => env::current_dir()?,
        };
        Ok(path.into_os_string().into_vec())
    }

    pub fn enter(&mut self, path: &[u8]) -> Result<(), Errno> {
        let directory = self.open_as(path, TO_ENTER | OFlags::DIRECTORY)?;
        // Looking up a name takes the same permission as entering.
        fs::statat(&directory, c".", AtFlags::empty())?;
        self.0 = Some(directory);
        Ok(())
    }

    pub fn open(&self, path: &[u8], mode: OpenMode, patience: Patience) -> Result<OwnedFd, Errno> {
        let flags = match mode.access {
            _ if mode.update => OFlags::RDWR,
            Access::Read => OFlags::RDONLY,
            Access::Write | Access::Append => OFlags::WRONLY,
        } | match mode.access {
            Access::Read => OFlags::empty(),
            Access::Write => OFlags::CREATE | OFlags::TRUNC,
            Access::Append => OFlags::CREATE | OFlags::APPEND,
        };
        match patience.deadline {
            _ if interrupt::is_waiting() && self.is_fifo(path) => Err(Errno::INTR),
            Some(_) => self.open_in_time(path, flags, patience),
            None => self.open_as(path, flags),
        }
    }

    fn is_fifo(&self, path: &[u8]) -> bool {
        (self.status(path, Links::Follow)).is_ok_and(|status| status.kind == FileKind::NamedPipe)
    }

    /// Ctrl-C ends a wait for the other end of a FIFO.
    fn open_as(&self, path: &[u8], flags: OFlags) -> Result<OwnedFd, Errno> {
        let (path, flags) = (system_text(path), flags | OFlags::CLOEXEC);
        loop {
            match fs::openat(self.start(), path, flags, Mode::from_raw_mode(0o666)) {
                Err(Errno::INTR) if !interrupt::is_waiting() => {}
                outcome => return outcome,
            }
        }
    }

    /// The deadline ends that wait too.
    fn open_in_time(
        &self,
        path: &[u8],
        flags: OFlags,
        patience: Patience,
    ) -> Result<OwnedFd, Errno> {
        // A reader's wait for the first writer becomes that of its first read.
        let attempt = || match self.open_as(path, flags | OFlags::NONBLOCK) {
            Err(Errno::NXIO) if self.is_fifo(path) => None,
            outcome => Some(outcome),
        };
        let file = wait::retry(patience, attempt).ok_or(Errno::INTR)??;
        fs::fcntl_setfl(&file, flags & OFlags::APPEND)?;
        Ok(file)
    }

    pub fn list(&self, path: &[u8]) -> Result<Listing, Errno> {
        Dir::new(self.open_as(path, OFlags::RDONLY | OFlags::DIRECTORY)?).map(Listing)
    }

    #[allow(clippy::unnecessary_cast, reason = "the types differ among systems")]
    pub fn status(&self, path: &[u8], links: Links) -> Result<FileStatus, Errno> {
        let flags = match links {
            Links::Follow => AtFlags::empty(),
            Links::Keep => AtFlags::SYMLINK_NOFOLLOW,
        };
        let status = fs::statat(self.start(), system_text(path), flags)?;
        Ok(FileStatus {
            kind: match FileType::from_raw_mode(status.st_mode) {
                FileType::RegularFile => FileKind::File,
                FileType::Directory => FileKind::Directory,
                FileType::Symlink => FileKind::Link,
                FileType::Socket => FileKind::Socket,
                FileType::Fifo => FileKind::NamedPipe,
                FileType::CharacterDevice => FileKind::CharacterDevice,
                FileType::BlockDevice => FileKind::BlockDevice,
                FileType::Unknown => FileKind::Other,
            },
            permissions: (status.st_mode & 0o777) as u16,
            device: status.st_dev as i64,
            inode: status.st_ino as i64,
            links: status.st_nlink as i64,
            user: status.st_uid.into(),
            group: status.st_gid.into(),
            special_device: status.st_rdev as i64,
            times: FileTimes {
                accessed: status.st_atime as i64,
                modified: status.st_mtime as i64,
            },
            changed: status.st_ctime as i64,
            size: status.st_size as i64,
            blocks: status.st_blocks as i64,
            block_size: status.st_blksize as i64,
        })
    }

    pub fn set_times(&self, path: &[u8], times: Option<FileTimes>) -> Result<(), Errno> {
        let moment = |seconds: Option<i64>| Timespec {
            tv_sec: seconds.unwrap_or(0),
            tv_nsec: if seconds.is_some() { 0 } else { fs::UTIME_NOW },
        };
        let times = Timestamps {
            last_access: moment(times.map(|times| times.accessed)),
            last_modification: moment(times.map(|times| times.modified)),
        };
        fs::utimensat(self.start(), system_text(path), &times, AtFlags::empty())
    }

    pub fn link(&self, target: &[u8], path: &[u8], kind: LinkKind) -> Result<(), Errno> {
        let (start, target, path) = (self.start(), system_text(target), system_text(path));
        match kind {
            LinkKind::Hard => fs::linkat(start, target, start, path, AtFlags::empty()),
            LinkKind::Symbolic => fs::symlinkat(target, start, path),
        }
    }

    pub fn read_link(&self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        Ok(fs::readlinkat(self.start(), system_text(path), Vec::new())?.into_bytes())
    }

    pub fn create_directory(&self, path: &[u8]) -> Result<(), Errno> {
        fs::mkdirat(self.start(), system_text(path), Mode::from_raw_mode(0o775))
    }

    pub fn remove_directory(&self, path: &[u8]) -> Result<(), Errno> {
        fs::unlinkat(self.start(), system_text(path), AtFlags::REMOVEDIR)
    }

    pub fn remove(&self, path: &[u8]) -> Result<(), Errno> {
        match fs::unlinkat(self.start(), system_text(path), AtFlags::empty()) {
            // Systems refuse a directory with one or the other.
            Err(refusal @ (Errno::ISDIR | Errno::PERM)) => match self.remove_directory(path) {
                Err(Errno::NOTDIR) => Err(refusal),
                outcome => outcome,
            },
            outcome => outcome,
        }
    }

    pub fn rename(&self, from: &[u8], to: &[u8]) -> Result<(), Errno> {
        let start = self.start();
        fs::renameat(start, system_text(from), start, system_text(to))
    }
}

pub struct Listing(Dir);

impl Listing {
    pub fn next(&mut self) -> Result<Option<Vec<u8>>, HostError> {
        let entry = self.0.read().transpose()?;
        Ok(entry.map(|entry| entry.file_name().to_bytes().to_vec()))
    }
}

#[cfg(not(target_vendor = "apple"))]
fn way_into(directory: &OwnedFd) -> io::Result<PathBuf> {
    use std::os::fd::AsRawFd;
    Ok(format!("/proc/self/fd/{}", directory.as_raw_fd()).into())
}

#[cfg(target_vendor = "apple")]
fn way_into(directory: &OwnedFd) -> io::Result<PathBuf> {
    Ok(system_text(fs::getpath(directory)?.as_bytes()).into())
}

fn system_text(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(until_nul(bytes))
}

//! Where a process that somebody else starts calls back.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use tempfile::TempDir;

use super::Connection;

pub struct Rendezvous {
    listener: UnixListener,
    pub path: PathBuf,
    /// No other user can enter it.
    _folder: TempDir,
}

impl Rendezvous {
    pub fn new() -> io::Result<Self> {
        // `TMPDIR` may be too long for the path of a socket, which has about 100 bytes. The path
        // is also sent as JSON, which holds only UTF-8.
        match Self::within(&std::env::temp_dir()) {
            Ok(this) if this.path.to_str().is_some() => Ok(this),
            _ => Self::within(Path::new("/tmp")),
        }
    }

    fn within(parent: &Path) -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let mut builder = tempfile::Builder::new();
        let folder = builder
            .prefix("moonstep")
            .permissions(private)
            .tempdir_in(parent)?;
        let path = folder.path().join("socket");
        Ok(Self {
            listener: UnixListener::bind(&path)?,
            path,
            _folder: folder,
        })
    }

    /// Nothing if nobody has called within `time`.
    pub fn accept(self, time: Duration) -> io::Result<Option<Connection>> {
        let mut wanted = [PollFd::new(&self.listener, PollFlags::IN)];
        let time = Timespec::try_from(time).ok();
        if retry_on_intr(|| poll(&mut wanted, time.as_ref()))? == 0 {
            return Ok(None);
        }
        Ok(Some(self.listener.accept()?.0))
    }

    /// In the other process.
    pub fn call(path: &Path) -> io::Result<Connection> {
        Connection::connect(path)
    }
}

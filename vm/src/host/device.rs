//! What lies under a stream's buffer.

use std::io::IsTerminal;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::time::Instant;

use rustix::fs::{FileType, SeekFrom, fstat};
use rustix::io::{Errno, retry_on_intr};

use super::{Capture, posix, wait};

/// Where a stream's bytes come from or go.
#[derive(Clone)]
pub(super) enum Device {
    Standard(BorrowedFd<'static>),
    Owned(Arc<OwnedFd>),
    Capture(Capture),
    Empty,
}

impl Device {
    pub fn owned(descriptor: impl Into<OwnedFd>) -> Self {
        Self::Owned(Arc::new(descriptor.into()))
    }

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        match self {
            Self::Standard(descriptor) => Some(*descriptor),
            Self::Owned(descriptor) => Some(descriptor.as_fd()),
            Self::Capture(_) | Self::Empty => None,
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.descriptor().is_some_and(|it| it.is_terminal())
    }

    /// Whether it is a file on a disk, which waits for no other process.
    pub fn is_regular(&self) -> bool {
        let status = self.descriptor().and_then(|it| fstat(it).ok());
        status.is_some_and(|it| FileType::from_raw_mode(it.st_mode) == FileType::RegularFile)
    }

    /// Reads once, onto the end of `into`, and returns how many of the `limit` bytes came.
    pub fn read(
        &self,
        limit: usize,
        into: &mut Vec<u8>,
        deadline: Option<Instant>,
    ) -> Result<usize, Errno> {
        let Some(descriptor) = self.descriptor() else {
            return Ok(0);
        };
        into.try_reserve(limit).map_err(|_| Errno::NOMEM)?;
        loop {
            wait::for_input(descriptor, deadline)?;
            match posix::read_onto(descriptor, limit, into) {
                Err(Errno::INTR) => {}
                outcome => return outcome,
            }
        }
    }

    pub fn write_all(&self, mut bytes: &[u8], deadline: Option<Instant>) -> Result<(), Errno> {
        if let Self::Capture(capture) = self {
            return append(&mut capture.bytes(), bytes);
        }
        let descriptor = self.descriptor().ok_or(Errno::BADF)?;
        // Other processes may share the descriptor, so it must stay a blocking one. A piece that is
        // sure to fit cannot block.
        let is_in_pieces = deadline.is_some() && bytes.len() > libc::PIPE_BUF && !self.is_regular();
        let most = if is_in_pieces {
            libc::PIPE_BUF
        } else {
            usize::MAX
        };
        while !bytes.is_empty() {
            if let Some(deadline) = deadline {
                wait::for_room(descriptor, deadline)?;
            }
            let piece = &bytes[..bytes.len().min(most)];
            bytes = &bytes[retry_on_intr(|| rustix::io::write(descriptor, piece))?..];
        }
        Ok(())
    }

    pub fn seek(&self, to: SeekFrom) -> Result<u64, Errno> {
        rustix::fs::seek(self.descriptor().ok_or(Errno::SPIPE)?, to)
    }
}

/// Grows `into` by as much as a script asks for, without aborting when memory runs out.
#[inline]
pub(super) fn append(into: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Errno> {
    into.try_reserve(bytes.len()).map_err(|_| Errno::NOMEM)?;
    into.extend_from_slice(bytes);
    Ok(())
}

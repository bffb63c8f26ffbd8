//! What lies under a stream's buffer.

use std::io::{IsTerminal, SeekFrom};
use std::mem;
use std::sync::Arc;
use std::time::Instant;

use super::platform::{self, Descriptor, OwnedDescriptor};
use super::wait::{self, Patience};
use super::{Capture, FileHandle, HostError};

/// Where a stream's bytes come from or go.
#[derive(Clone)]
pub(super) enum Device {
    Standard(FileHandle),
    Owned(Arc<OwnedDescriptor>),
    Capture(Capture),
    Empty,
}

impl Device {
    pub fn owned(descriptor: impl Into<OwnedDescriptor>) -> Self {
        Self::Owned(Arc::new(descriptor.into()))
    }

    pub fn descriptor(&self) -> Option<Descriptor<'_>> {
        match self {
            Self::Standard(stream) => Some(platform::standard(*stream)),
            Self::Owned(descriptor) => Some(platform::borrow(descriptor)),
            Self::Capture(_) | Self::Empty => None,
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.descriptor().is_some_and(|it| it.is_terminal())
    }

    /// Whether it is a file on a disk, which waits for no other process.
    pub fn is_regular(&self) -> bool {
        self.descriptor().is_some_and(platform::is_regular)
    }

    /// Reads once, onto the end of `into`, and returns how many of the `limit` bytes came. Ctrl-C
    /// and a wake end a wait for them.
    pub fn read(
        &self,
        limit: usize,
        into: &mut Vec<u8>,
        deadline: Option<Instant>,
    ) -> Result<usize, HostError> {
        let Some(descriptor) = self.descriptor() else {
            return Ok(0);
        };
        into.try_reserve(limit).map_err(|_| HostError::NO_MEMORY)?;
        // A file that never ends never makes anyone wait.
        if wait::has_passed(deadline) {
            return Err(HostError::INTERRUPTED);
        }
        platform::read(descriptor, limit, into, Patience::until_interrupt(deadline))
    }

    /// Leaves in `bytes` those that it has not written.
    pub fn write_all(&self, bytes: &mut &[u8], deadline: Option<Instant>) -> Result<(), HostError> {
        if let Self::Capture(capture) = self {
            return append(&mut capture.bytes(), mem::take(bytes));
        }
        let patience = Patience {
            deadline,
            // Whatever answered a Ctrl-C would have to wait for the same stream.
            heeds_interrupt: !matches!(self, Self::Standard(_)),
        };
        platform::write_all(
            self.descriptor().ok_or(HostError::BAD_FILE)?,
            bytes,
            patience,
        )
    }

    pub fn seek(&self, to: SeekFrom) -> Result<u64, HostError> {
        platform::seek(self.descriptor().ok_or(HostError::NOT_SEEKABLE)?, to)
    }

    /// Closes the descriptor, unless something else shares it.
    pub fn close(&mut self) -> Result<(), HostError> {
        if let Self::Owned(shared) = mem::replace(self, Self::Empty)
            && let Some(descriptor) = Arc::into_inner(shared)
        {
            platform::close(descriptor)?;
        }
        Ok(())
    }
}

/// Grows `into` by as much as a script asks for, without aborting when memory runs out.
#[inline]
pub(super) fn append(into: &mut Vec<u8>, bytes: &[u8]) -> Result<(), HostError> {
    (into.try_reserve(bytes.len())).map_err(|_| HostError::NO_MEMORY)?;
    into.extend_from_slice(bytes);
    Ok(())
}

//! The failures that a host reports.

use std::{fmt, io};

use super::errno;

/// A failed operation, as the system's error number, which scripts can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostError {
    /// The value of `errno`.
    pub code: i32,
}

impl HostError {
    pub(super) const BAD_FILE: Self = Self { code: libc::EBADF };
    pub(super) const FAILED: Self = Self { code: libc::EIO };
    pub(super) const INTERRUPTED: Self = Self { code: libc::EINTR };
    pub(super) const INVALID: Self = Self { code: libc::EINVAL };
    pub(super) const NO_MEMORY: Self = Self { code: libc::ENOMEM };
    pub(super) const NOT_SEEKABLE: Self = Self { code: libc::ESPIPE };

    /// Whether there was no memory for the operation.
    pub fn is_out_of_memory(self) -> bool {
        self == Self::NO_MEMORY
    }

    /// Whether Ctrl-C, a wake or the deadline ended a wait.
    pub fn is_interrupt(self) -> bool {
        self == Self::INTERRUPTED
    }

    /// The system's own wording, put in `room`.
    pub(crate) fn wording(self, room: &mut [u8; 128]) -> &[u8] {
        errno::describe_error(self.code, room)
    }

    /// Whether closing other files might let the operation succeed.
    pub fn is_out_of_descriptors(self) -> bool {
        matches!(self.code, libc::EMFILE | libc::ENFILE)
    }
}

impl From<io::Error> for HostError {
    fn from(error: io::Error) -> Self {
        errno::error_number(&error).map_or(Self::FAILED, |code| Self { code })
    }
}

/// The system's own wording, such as "No such file or directory".
impl fmt::Display for HostError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(self.wording(&mut [0; _])))
    }
}

impl std::error::Error for HostError {}

/// Why a script could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceError {
    /// The file could not be opened.
    Open(HostError),
    /// The file was opened, but reading it failed.
    Read(HostError),
}

impl SourceError {
    pub(crate) fn is_interrupt(self) -> bool {
        let (Self::Open(cause) | Self::Read(cause)) = self;
        cause.is_interrupt()
    }

    /// The message that Lua gives for this failure on the file called `name`.
    pub fn message(&self, name: &[u8]) -> Vec<u8> {
        let (opening, cause) = match self {
            Self::Open(cause) => (b"cannot open ", cause),
            Self::Read(cause) => (b"cannot read ", cause),
        };
        [opening, name, format!(": {cause}").as_bytes()].concat()
    }
}

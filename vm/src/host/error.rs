//! The failures that a host reports.

use std::{fmt, io};

use rustix::io::Errno;

/// A failed operation, as the system's error number, which scripts can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostError {
    /// The value of `errno`.
    pub code: i32,
}

impl HostError {
    /// Whether there was no memory for the operation.
    pub fn is_out_of_memory(self) -> bool {
        self == Errno::NOMEM.into()
    }

    /// Whether Ctrl-C, a wake or the deadline ended a wait.
    pub fn is_interrupt(self) -> bool {
        self == Errno::INTR.into()
    }

    /// The system's own wording, put in `room`.
    pub(crate) fn wording(self, room: &mut [u8; 128]) -> &[u8] {
        super::posix::describe_error(self.code, room)
    }

    /// Whether closing other files might let the operation succeed.
    pub fn is_out_of_descriptors(self) -> bool {
        self == Errno::MFILE.into() || self == Errno::NFILE.into()
    }
}

impl From<Errno> for HostError {
    fn from(errno: Errno) -> Self {
        Self {
            code: errno.raw_os_error(),
        }
    }
}

impl From<io::Error> for HostError {
    fn from(error: io::Error) -> Self {
        Errno::from_io_error(&error).unwrap_or(Errno::IO).into()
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
    /// The message that Lua gives for this failure on the file called `name`.
    pub fn message(&self, name: &[u8]) -> Vec<u8> {
        let (opening, cause) = match self {
            Self::Open(cause) => (b"cannot open ", cause),
            Self::Read(cause) => (b"cannot read ", cause),
        };
        [opening, name, format!(": {cause}").as_bytes()].concat()
    }
}

//! Everything that a script gets from outside the VM, and everything it does there.
//!
//! Each call of [`Host`] takes and returns plain data, and files are integer handles whose buffers
//! live in the host. So a host can be wrapped to record, replay, restrict or capture a run, and the
//! VM's heap holds nothing that needs a destructor.
//!
//! What differs among systems is in `unix` and `windows`, which each fill `platform` and `errno`.

mod capture;
mod catching;
mod device;
#[cfg_attr(unix, path = "unix/errno.rs")]
#[cfg_attr(windows, path = "windows/errno.rs")]
mod errno;
mod error;
mod files;
mod forward;
mod interrupt;
mod log;
mod pending;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod platform;
mod process;
mod slots;
mod source;
mod stream;
mod system;
mod wait;
mod wake;
mod waker;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use capture::Capture;
pub use catching::{catch_every_interrupt, catch_next_interrupt};
pub use error::{HostError, SourceError};
pub use files::{
    DirectoryHandle, FileKind, FileStatus, FileTimes, LinkKind, Links, Lock, LockMode,
};
pub use log::{Aside, Departure, HostLog, LogCursor, RecordingHost};
pub use pending::write_out_every_file;
#[cfg(windows)]
pub use platform::Job;
pub use platform::{end_process_on_broken_pipe, os_text};
pub use system::SystemHost;
pub use waker::Waker;

/// An open file or pipe. Its number may be given to another file once it is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileHandle(pub u32);

impl FileHandle {
    /// Standard input.
    pub const STDIN: Self = Self(0);
    /// Standard output.
    pub const STDOUT: Self = Self(1);
    /// Standard error.
    pub const STDERR: Self = Self(2);

    /// Whether this is one of the three streams that are always open.
    pub fn is_standard(self) -> bool {
        self.0 <= Self::STDERR.0
    }
}

/// What a file is opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Reading a file that exists.
    Read,
    /// Writing a new or emptied file.
    Write,
    /// Writing at the end of a file, which is created if need be.
    Append,
}

/// A mode of `io.open`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpenMode {
    /// The mode's letter.
    pub access: Access,
    /// The mode's `+`, which allows both reading and writing.
    pub update: bool,
}

impl From<Access> for OpenMode {
    fn from(access: Access) -> Self {
        Self {
            access,
            update: false,
        }
    }
}

/// Which of a child process's streams a pipe stands in for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pipe {
    /// The script reads the child's output.
    FromChild,
    /// The script writes the child's input.
    ToChild,
}

/// What the offset of a seek counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The start of the file.
    Start,
    /// The current position.
    Current,
    /// The end of the file.
    End,
}

/// When written bytes leave a file's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Buffering {
    /// At once.
    None,
    /// At the end of each line.
    Line,
    /// When the buffer is full.
    Full,
}

/// How a child process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    /// It exited with this code.
    Exited(i32),
    /// This signal ended it.
    Signalled(i32),
}

/// The length of 400 years, after which the calendar repeats exactly.
pub(crate) const GREGORIAN_CYCLE_SECONDS: i64 = 146_097 * 86_400;

/// The rule of a time zone at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Zone {
    /// Seconds ahead of UTC.
    pub offset: i32,
    /// Whether daylight saving time is in force.
    pub is_daylight_saving: bool,
    /// A short name, such as `CET`.
    pub abbreviation: String,
}

/// The world outside the VM. Paths, names and commands are bytes, as Lua's strings are.
pub trait Host {
    /// The seed of the run's random numbers.
    fn seed(&mut self) -> u64;

    /// Opens the file at `path`.
    fn open(&mut self, path: &[u8], mode: OpenMode) -> Result<FileHandle, HostError>;

    /// Opens a new file for update, which is removed when it is closed.
    fn open_temporary(&mut self) -> Result<FileHandle, HostError>;

    /// Starts a shell command with a pipe to or from it.
    fn open_process(&mut self, command: &[u8], pipe: Pipe) -> Result<FileHandle, HostError>;

    /// Flushes and closes a file. For a pipe, waits for the child and returns how it ended. The
    /// handle is given up even on failure, unless the call [was interrupted](HostError::is_interrupt):
    /// then another goes on from there.
    fn close(&mut self, file: FileHandle) -> Result<Option<ExitStatus>, HostError>;

    /// Appends the next `limit` bytes to `into`, or fewer if the file ends first. If it fails
    /// because it [was interrupted](HostError::is_interrupt), the bytes that came first are in
    /// `into`, and another call goes on from there.
    fn read(&mut self, file: FileHandle, limit: usize, into: &mut Vec<u8>)
    -> Result<(), HostError>;

    /// Like [`Host::read`], but also stops after a newline.
    fn read_line(
        &mut self,
        file: FileHandle,
        limit: usize,
        into: &mut Vec<u8>,
    ) -> Result<(), HostError>;

    /// Copies some of the next bytes, which stay unread, and returns how many. Only at the end of
    /// the file are there none.
    fn peek(&mut self, file: FileHandle, into: &mut [u8]) -> Result<usize, HostError>;

    /// Writes all of `bytes`, perhaps only as far as the file's buffer. If Ctrl-C
    /// [interrupts](HostError::is_interrupt) it, the rest are in the buffer, for a flush to go on with.
    fn write(&mut self, file: FileHandle, bytes: &[u8]) -> Result<(), HostError>;

    /// Writes out what the file's buffer holds.
    fn flush(&mut self, file: FileHandle) -> Result<(), HostError>;

    /// Flushes every file, ignoring failures. Call it before ending the process without dropping
    /// the host.
    fn flush_all(&mut self);

    /// Moves in a file and returns the new position.
    fn seek(&mut self, file: FileHandle, origin: Origin, offset: i64) -> Result<u64, HostError>;

    /// Chooses when a file's buffer is written out.
    fn set_buffering(&mut self, file: FileHandle, buffering: Buffering) -> Result<(), HostError>;

    /// Chooses whether a file's lines end in `\r\n` outside the script, and returns the old choice.
    /// Only Windows has this mode, in which the standard streams start and other files do not.
    fn set_text_mode(&mut self, _file: FileHandle, _is_text: bool) -> bool {
        false
    }

    /// Whether a file is a terminal.
    fn is_terminal(&mut self, file: FileHandle) -> bool;

    /// Takes or gives up a lock on a file. It fails, and does not wait, if another's is in the way.
    fn lock(&mut self, file: FileHandle, lock: Lock) -> Result<(), HostError>;

    /// What the system knows of the file at `path`.
    fn file_status(&mut self, path: &[u8], links: Links) -> Result<FileStatus, HostError>;

    /// Sets a file's times, by default to the present.
    fn set_file_times(&mut self, path: &[u8], times: Option<FileTimes>) -> Result<(), HostError>;

    /// Makes `path` a link to `target`.
    fn link(&mut self, target: &[u8], path: &[u8], kind: LinkKind) -> Result<(), HostError>;

    /// The target of a symbolic link.
    fn read_link(&mut self, path: &[u8]) -> Result<Vec<u8>, HostError>;

    /// Makes a directory in one that exists.
    fn create_directory(&mut self, path: &[u8]) -> Result<(), HostError>;

    /// Removes an empty directory.
    fn remove_directory(&mut self, path: &[u8]) -> Result<(), HostError>;

    /// Starts to list a directory.
    fn open_directory(&mut self, path: &[u8]) -> Result<DirectoryHandle, HostError>;

    /// The next name in a directory, of which `.` and `..` are two, or none at its end.
    fn read_directory(&mut self, directory: DirectoryHandle) -> Result<Option<Vec<u8>>, HostError>;

    /// Ends a listing.
    fn close_directory(&mut self, directory: DirectoryHandle);

    /// The absolute path at which relative ones start.
    fn working_directory(&mut self) -> Result<Vec<u8>, HostError>;

    /// Makes relative paths start at `path`, for the script and its children.
    fn set_working_directory(&mut self, path: &[u8]) -> Result<(), HostError>;

    /// The working directory, if the script has set one. A debugger finds a chunk's file by it, and
    /// the script sees nothing of the answer.
    fn moved_directory(&mut self) -> Option<Vec<u8>> {
        None
    }

    /// Removes a file or an empty directory.
    fn remove(&mut self, path: &[u8]) -> Result<(), HostError>;

    /// Renames a file or directory.
    fn rename(&mut self, from: &[u8], to: &[u8]) -> Result<(), HostError>;

    /// Creates an empty file with a fresh name, and returns its path.
    fn temporary_name(&mut self) -> Result<Vec<u8>, HostError>;

    /// Runs a shell command to its end.
    fn execute(&mut self, command: &[u8]) -> Result<ExitStatus, HostError>;

    /// The value of an environment variable.
    fn variable(&mut self, name: &[u8]) -> Option<Vec<u8>>;

    /// Seconds since the start of 1970 in UTC.
    fn time(&mut self) -> i64;

    /// The same with their fraction.
    fn precise_time(&mut self) -> f64;

    /// Seconds on a clock that never jumps, from any start.
    fn monotonic_time(&mut self) -> f64;

    /// Waits until the [monotonic time](Host::monotonic_time) is `end`, or
    /// [is interrupted](HostError::is_interrupt).
    fn sleep_until(&mut self, end: f64) -> Result<(), HostError>;

    /// Seconds of processor time that the program has used.
    fn processor_time(&mut self) -> f64;

    /// The local time zone's rule at `time`.
    fn zone(&mut self, time: i64) -> Zone;

    /// Whether the user has asked to interrupt the script since this was last called. The VM asks
    /// every few thousand ticks, and if so tells its hook, or else raises an error in the script.
    fn take_interrupt(&mut self) -> bool {
        false
    }

    /// Whether another thread has asked for the hook to be called since this was last called. The
    /// VM asks when it asks about an interrupt, if it has a hook. The script sees nothing of it.
    fn take_wake(&mut self) -> bool {
        false
    }

    /// Tells the host when the run times out. From then on, a call that would wait should come back
    /// [interrupted](HostError::is_interrupt).
    fn set_deadline(&mut self, _deadline: Option<std::time::Instant>) {}

    /// Reads up to `limit` bytes of a script from `path`, or from standard input if there is none.
    /// If it [is interrupted](HostError::is_interrupt), it is called again after the pause.
    fn read_source(&mut self, path: Option<&[u8]>, limit: usize) -> Result<Vec<u8>, SourceError> {
        let mut reading = source::Reading::start(self, path)?;
        let outcome = reading.proceed(self, limit);
        reading.finish(self, outcome)
    }
}

/// A Lua string as the system sees it: up to its first NUL.
pub(crate) fn until_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! The system calls of Linux and macOS.

mod clocks;
#[cfg(all(feature = "closed-streams", target_os = "linux", not(miri)))]
mod closed_streams;
mod descriptor;
mod directory;
mod shell;
mod signals;
mod wait;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rustix::io::Errno;

pub(super) use clocks::*;
pub(super) use descriptor::*;
pub(super) use directory::{Listing, WorkingDirectory};
pub(super) use shell::Shell;
pub use signals::end_process_on_broken_pipe;
pub(super) use signals::{
    catch_interrupts, ignoring_interrupts, survive_broken_pipes_in_this_thread,
};
pub(super) use wait::{announce_wake, prepare_for_wakes, sleep};

use super::HostError;

impl From<Errno> for HostError {
    fn from(errno: Errno) -> Self {
        Self {
            code: errno.raw_os_error(),
        }
    }
}

/// Bytes as the system's text, such as a path. On Windows they are read as UTF-8.
pub fn os_text(bytes: &[u8]) -> Cow<'_, OsStr> {
    OsStr::from_bytes(bytes).into()
}

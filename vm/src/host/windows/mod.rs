//! The system calls of Windows.

mod clocks;
mod console;
mod descriptor;
mod directory;
mod job;
mod shell;
mod signals;
mod threads;
mod wait;

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;

pub(super) use clocks::*;
pub(super) use descriptor::*;
pub(super) use directory::{Listing, WorkingDirectory};
pub use job::Job;
pub(super) use shell::Shell;
pub use signals::end_process_on_broken_pipe;
pub(super) use signals::{
    catch_interrupts, ignoring_interrupts, survive_broken_pipes_in_this_thread,
};
pub(super) use wait::{announce_wake, prepare_for_wakes, sleep};

/// Bytes as the system's text, such as a path. On Windows they are read as UTF-8.
pub fn os_text(bytes: &[u8]) -> Cow<'_, OsStr> {
    OsString::from(&*String::from_utf8_lossy(bytes)).into()
}

/// The outcome of a call that returns 0 when it fails.
fn check(result: i32) -> io::Result<()> {
    match result {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

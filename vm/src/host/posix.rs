//! The system calls that have no safe wrapper.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::{IntoRawFd, OwnedFd};

/// Makes a write to a closed pipe end the process quietly, as it does a C program. Rust programs
/// start with that signal ignored, which would keep `while true do print(1) end` running for ever
/// after its reader has gone.
pub fn end_process_on_broken_pipe() {
    // SAFETY: restoring a signal's default action installs no handler and touches no memory.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
}

/// Closes a descriptor. Dropping it would hide a write that a network file system fails late.
pub(super) fn close(descriptor: OwnedFd) -> io::Result<()> {
    // SAFETY: the descriptor is owned, and is given up here.
    match unsafe { libc::close(descriptor.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

//! Keeps a standard stream that is closed at the start failing, as it does in a C program.
//!
//! Before `main`, Rust's runtime opens `/dev/null` in its place, so that no file gets its number.
//! A script's writes would then seem to succeed. This gets there first, and opens it the wrong way
//! round. That also holds for the process's children, so only a whole program asks for it.

#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, IntoRawFd};

use rustix::fs::{Mode, OFlags, open};

// SAFETY: the section holds functions that the loader calls, and this one needs no runtime.
#[unsafe(link_section = ".init_array")]
#[used]
static AT_START: extern "C" fn() = occupy_closed_streams;

extern "C" fn occupy_closed_streams() {
    for (number, access) in [
        (0, OFlags::WRONLY),
        (1, OFlags::RDONLY),
        (2, OFlags::RDONLY),
    ] {
        // SAFETY: the call only asks whether the number is in use.
        if unsafe { libc::fcntl(number, libc::F_GETFD) } == -1
            && let Ok(null) = open(c"/dev/null", access, Mode::empty())
            && null.as_raw_fd() == number
        {
            let _kept_open = null.into_raw_fd();
        }
    }
}

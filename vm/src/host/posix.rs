//! The system calls that have no safe wrapper.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, mem};

use rustix::io::Errno;

use super::{Lock, LockMode};

/// Makes a write to a closed pipe end the process quietly, as it does a C program. Rust programs
/// start with that signal ignored, which would keep `while true do print(1) end` running for ever
/// after its reader has gone.
pub fn end_process_on_broken_pipe() {
    // SAFETY: restoring a signal's default action installs no handler and touches no memory.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
}

/// Makes a write to a closed pipe only fail, if this thread makes it.
pub(super) fn survive_broken_pipes_in_this_thread() {
    // SAFETY: the set is plain data, for which zeros are valid, and no old mask is asked for.
    unsafe {
        let mut signals: libc::sigset_t = mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
    }
}

static CATCHES_INTERRUPTS: AtomicBool = AtomicBool::new(false);
static CATCHES_EVERY_INTERRUPT: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes the next Ctrl-C an interrupt that a [`SystemHost`](super::SystemHost) reports. The one
/// after that ends the process, so that a script which catches errors can still be stopped.
pub fn catch_next_interrupt() {
    catch_interrupts(libc::SA_RESETHAND);
}

/// Makes every Ctrl-C an interrupt, for a debugger that pauses at each, and forgets any that is
/// waiting. The children of `io.popen` then ignore Ctrl-C, so that a pause costs none of their data.
pub fn catch_every_interrupt() {
    catch_interrupts(0);
}

fn catch_interrupts(flags: libc::c_int) {
    extern "C" fn note(_: libc::c_int) {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
    }
    CATCHES_INTERRUPTS.store(true, Ordering::Relaxed);
    CATCHES_EVERY_INTERRUPT.store(flags & libc::SA_RESETHAND == 0, Ordering::Relaxed);
    IS_INTERRUPTED.store(false, Ordering::Relaxed);
    swap_interrupt_action(&action(note as *const () as libc::sighandler_t, flags));
}

pub(super) fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

pub(super) fn take_interrupt() -> bool {
    is_interrupted() && IS_INTERRUPTED.swap(false, Ordering::Relaxed)
}

/// Leaves Ctrl-C to a child process for the length of `wait`, as C's `system` does. A debugger
/// still gets it, to pause once the child has ended.
pub(super) fn ignoring_interrupts<T>(wait: impl FnOnce() -> T) -> T {
    if !CATCHES_INTERRUPTS.load(Ordering::Relaxed)
        || CATCHES_EVERY_INTERRUPT.load(Ordering::Relaxed)
    {
        return wait();
    }
    let previous = swap_interrupt_action(&action(libc::SIG_IGN, 0));
    let result = wait();
    swap_interrupt_action(&previous);
    result
}

/// Makes a child ignore Ctrl-C, if that is only meant to pause the script.
pub(super) fn shield_from_pauses(command: &mut Command) {
    if CATCHES_EVERY_INTERRUPT.load(Ordering::Relaxed) {
        let ignore = || {
            swap_interrupt_action(&action(libc::SIG_IGN, 0));
            Ok(())
        };
        // SAFETY: the closure only calls `sigaction`, which is safe between `fork` and `exec`.
        unsafe { command.pre_exec(ignore) };
    }
}

/// An action that does not restart system calls, so it ends a wait for input.
fn action(handler: libc::sighandler_t, flags: libc::c_int) -> libc::sigaction {
    // SAFETY: the structure is plain data, in which zeros mean no flags and no blocked signals.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = handler;
    action.sa_flags = flags;
    action
}

fn swap_interrupt_action(new: &libc::sigaction) -> libc::sigaction {
    let mut previous = *new;
    // SAFETY: both pointers are valid. The action is one that the system gave us, or ignores the
    // signal, or has a handler that only stores to an atomic.
    unsafe { libc::sigaction(libc::SIGINT, new, &mut previous) };
    previous
}

/// Closes a descriptor. Dropping it would hide a write that a network file system fails late.
pub(super) fn close(descriptor: OwnedFd) -> io::Result<()> {
    // SAFETY: the descriptor is owned, and is given up here.
    match unsafe { libc::close(descriptor.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Reads once, at most `limit` bytes, into the room that `into` has for them.
pub(super) fn read_onto(
    from: BorrowedFd,
    limit: usize,
    into: &mut Vec<u8>,
) -> Result<usize, Errno> {
    let (filled, _) = rustix::io::read(from, &mut into.spare_capacity_mut()[..limit])?;
    let count = filled.len();
    debug_assert!(count <= into.capacity() - into.len());
    // SAFETY: the read has filled this many bytes at the start of the spare capacity.
    unsafe { into.set_len(into.len() + count) };
    Ok(count)
}

/// The time in whole seconds, which the system has at hand without reading a clock.
#[allow(clippy::useless_conversion, reason = "the type differs among systems")]
pub(super) fn time() -> i64 {
    // SAFETY: given no pointer, the call writes nothing.
    unsafe { libc::time(std::ptr::null_mut()) }.into()
}

/// Sets a record lock, without waiting for one that is in the way.
pub(super) fn lock(file: BorrowedFd, lock: Lock) -> io::Result<()> {
    // SAFETY: the structure is plain data, for which zeros are valid.
    let mut request: libc::flock = unsafe { mem::zeroed() };
    request.l_type = match lock.mode {
        LockMode::Shared => libc::F_RDLCK,
        LockMode::Exclusive => libc::F_WRLCK,
        LockMode::Unlocked => libc::F_UNLCK,
    } as _;
    request.l_whence = libc::SEEK_SET as _;
    request.l_start = lock.start as _;
    request.l_len = lock.length as _;
    // SAFETY: the descriptor is open, and this command only reads the structure that it is given.
    match unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLK, &raw const request) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// The words for an error number. The standard library gives them only with the number appended.
pub(super) fn describe_error(code: i32, room: &mut [u8]) -> &[u8] {
    // SAFETY: the pointer and the length are those of one writable slice.
    unsafe { libc::strerror_r(code, room.as_mut_ptr().cast(), room.len()) };
    CStr::from_bytes_until_nul(room).map_or(room, CStr::to_bytes)
}

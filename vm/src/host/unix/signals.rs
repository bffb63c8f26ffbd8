//! The signals of Ctrl-C and of a broken pipe.

#![allow(unsafe_code)]

use std::mem;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::host::interrupt;

/// Makes a write to a closed pipe end the process quietly, as it does a C program. Rust programs
/// start with that signal ignored, which would keep `while true do print(1) end` running for ever
/// after its reader has gone.
pub fn end_process_on_broken_pipe() {
    // SAFETY: restoring a signal's default action installs no handler and touches no memory.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
}

/// Makes a write to a closed pipe only fail, if this thread makes it.
pub fn survive_broken_pipes_in_this_thread() {
    // SAFETY: the set is plain data, for which zeros are valid, and no old mask is asked for.
    unsafe {
        let mut signals: libc::sigset_t = mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
    }
}

pub fn catch_interrupts(is_every: bool) {
    extern "C" fn note(_: libc::c_int) {
        interrupt::note();
    }
    let flags = if is_every { 0 } else { libc::SA_RESETHAND };
    swap_interrupt_action(&action(note as *const () as libc::sighandler_t, flags));
}

pub fn ignoring_interrupts<T>(wait: impl FnOnce() -> T) -> T {
    let previous = swap_interrupt_action(&action(libc::SIG_IGN, 0));
    let result = wait();
    swap_interrupt_action(&previous);
    result
}

/// Makes a child ignore Ctrl-C.
pub fn shield_from_interrupts(command: &mut Command) {
    let ignore = || {
        swap_interrupt_action(&action(libc::SIG_IGN, 0));
        Ok(())
    };
    // SAFETY: the closure only calls `sigaction`, which is safe between `fork` and `exec`.
    unsafe { command.pre_exec(ignore) };
}

/// An action that does not restart system calls, so it ends a wait.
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

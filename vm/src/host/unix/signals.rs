//! The signals of Ctrl-C, Ctrl-\ and a broken pipe.
//!
//! Ctrl-C ends a wait by making its system call fail. It misses one that comes just after the look
//! at the flag, and when another thread takes the signal. So until it has been answered, an alarm
//! *reminds* the process of it each second. That serves every kind of wait, and costs them nothing.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, ptr};

use libc::{SIG_DFL, SIG_IGN, SIGALRM, SIGINT, SIGQUIT};

use crate::host::{interrupt, lock};

/// The least that `alarm` takes. A handler may call no finer timer that every system has.
const REMINDER_SECONDS: u32 = 1;

static IS_REMINDING: AtomicBool = AtomicBool::new(false);

/// How many commands are being waited for, and the actions to put back after the last.
static MUTED: Mutex<(usize, Vec<(c_int, libc::sigaction)>)> = Mutex::new((0, Vec::new()));

/// Makes a write to a closed pipe end the process quietly, as it does a C program. Rust programs
/// start with that signal ignored, which would keep `while true do print(1) end` running for ever
/// after its reader has gone.
pub fn end_process_on_broken_pipe() {
    // SAFETY: restoring a signal's default action installs no handler and touches no memory.
    unsafe { libc::signal(libc::SIGPIPE, SIG_DFL) };
}

/// Makes a write to a closed pipe only fail, if this thread makes it.
pub fn survive_broken_pipes_in_this_thread() {
    // SAFETY: the set is plain data, for which zeros are valid, and no old mask is asked for.
    unsafe {
        let mut signals: libc::sigset_t = mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, ptr::null_mut());
    }
}

pub fn catch_interrupts(is_every: bool) {
    extern "C" fn note(_: c_int) {
        interrupt::note();
        start_reminding();
    }
    let flags = if is_every { 0 } else { libc::SA_RESETHAND };
    set_action(SIGINT, &action(handler(note), flags));
}

/// Does nothing if the process has a use of its own for alarms.
fn start_reminding() {
    if IS_REMINDING.swap(true, Ordering::SeqCst) {
        return;
    }
    if action_of(SIGALRM).sa_sigaction == SIG_DFL {
        match set_alarm(0) {
            0 => {
                set_action(SIGALRM, &action(handler(remind), 0));
                set_alarm(REMINDER_SECONDS);
                return;
            }
            seconds_left => set_alarm(seconds_left),
        };
    }
    IS_REMINDING.store(false, Ordering::SeqCst);
}

extern "C" fn remind(_: c_int) {
    set_action(SIGALRM, &action(SIG_DFL, 0));
    IS_REMINDING.store(false, Ordering::SeqCst);
    if interrupt::is_waiting() {
        start_reminding();
    }
}

/// Returns the seconds that the alarm before had left.
fn set_alarm(seconds: u32) -> u32 {
    // SAFETY: the call touches no memory, and cannot fail.
    unsafe { libc::alarm(seconds) }
}

/// Leaves Ctrl-\ to the child that `run` starts, and Ctrl-C too unless that `pauses`.
pub fn ignoring_interrupts<T>(pauses: bool, run: impl FnOnce() -> T) -> T {
    extern "C" fn pass(_: c_int) {}
    let mut muted = lock(&MUTED);
    if muted.0 == 0 {
        let signals = [SIGQUIT].into_iter().chain((!pauses).then_some(SIGINT));
        // A child inherits that a signal is ignored, but not a handler. So it starts as it would have.
        for (signal, previous) in signals.map(|signal| (signal, action_of(signal))) {
            if previous.sa_sigaction != SIG_IGN {
                set_action(signal, &action(handler(pass), libc::SA_RESTART));
                muted.1.push((signal, previous));
            }
        }
    }
    muted.0 += 1;
    drop(muted);

    let result = run();

    let (count, actions) = &mut *lock(&MUTED);
    *count -= 1;
    if *count == 0 {
        (actions.drain(..)).for_each(|(signal, previous)| set_action(signal, &previous));
    }
    result
}

/// Makes a child ignore Ctrl-C.
pub fn shield_from_interrupts(command: &mut Command) {
    let ignore = || {
        set_action(SIGINT, &action(SIG_IGN, 0));
        Ok(())
    };
    // SAFETY: the closure only calls `sigaction`, which is safe between `fork` and `exec`.
    unsafe { command.pre_exec(ignore) };
}

fn handler(function: extern "C" fn(c_int)) -> libc::sighandler_t {
    function as libc::sighandler_t
}

/// Without `SA_RESTART`, an action that has a handler ends a wait.
fn action(handler: libc::sighandler_t, flags: c_int) -> libc::sigaction {
    // SAFETY: the structure is plain data, in which zeros mean no flags and no blocked signals.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = handler;
    action.sa_flags = flags;
    action
}

fn action_of(signal: c_int) -> libc::sigaction {
    let mut current = action(SIG_DFL, 0);
    // SAFETY: with no new action, the call only fills the structure that it is given.
    unsafe { libc::sigaction(signal, ptr::null(), &mut current) };
    current
}

fn set_action(signal: c_int, new: &libc::sigaction) {
    // SAFETY: the action is one that the system gave us, or has no handler, or has one of this
    // file's. Those use only atomics, `sigaction` and `alarm`, all of which a handler may.
    unsafe { libc::sigaction(signal, new, ptr::null_mut()) };
}

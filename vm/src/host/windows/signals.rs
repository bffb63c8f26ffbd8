//! Ctrl-C and broken pipes, which here are no signals, but are made to act like them.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::process;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use windows_sys::Win32::System::Console::{CTRL_C_EVENT, SetConsoleCtrlHandler};

use super::wait;
use crate::host::interrupt;

/// What a Unix shell reports of a process that a broken pipe has ended.
const BROKEN_PIPE_CODE: i32 = 141;

static CATCHES_NEXT: AtomicBool = AtomicBool::new(false);
/// How many commands Ctrl-C is being left to.
static IGNORES: AtomicUsize = AtomicUsize::new(0);
static ENDS_ON_BROKEN_PIPE: AtomicBool = AtomicBool::new(false);

thread_local! {
    static SURVIVES_BROKEN_PIPE: Cell<bool> = const { Cell::new(false) };
}

/// Makes a write to a standard stream whose pipe has closed end the process quietly. Otherwise
/// `while true do print(1) end` would run for ever after its reader has gone.
pub fn end_process_on_broken_pipe() {
    ENDS_ON_BROKEN_PIPE.store(true, Ordering::Relaxed);
}

pub fn survive_broken_pipes_in_this_thread() {
    SURVIVES_BROKEN_PIPE.set(true);
}

pub fn note_broken_pipe() {
    if ENDS_ON_BROKEN_PIPE.load(Ordering::Relaxed) && !SURVIVES_BROKEN_PIPE.get() {
        process::exit(BROKEN_PIPE_CODE);
    }
}

pub fn catch_interrupts(_is_every: bool) {
    static INSTALLING: Once = Once::new();
    CATCHES_NEXT.store(true, Ordering::Relaxed);
    INSTALLING.call_once(|| {
        // SAFETY: the handler is safe code, which the system runs on a thread of its own.
        unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
    });
}

/// An event that this does not take ends the process.
extern "system" fn handle(event: u32) -> i32 {
    if event != CTRL_C_EVENT || IGNORES.load(Ordering::Relaxed) > 0 {
        return (event == CTRL_C_EVENT).into();
    }
    let is_caught = CATCHES_NEXT.swap(interrupt::only_pauses(), Ordering::Relaxed);
    if is_caught {
        interrupt::note();
        wait::ring();
    }
    is_caught.into()
}

/// Leaves Ctrl-C to the child that `run` starts, unless it `pauses`.
pub fn ignoring_interrupts<T>(pauses: bool, run: impl FnOnce() -> T) -> T {
    IGNORES.fetch_add(usize::from(!pauses), Ordering::Relaxed);
    let result = run();
    IGNORES.fetch_sub(usize::from(!pauses), Ordering::Relaxed);
    result
}

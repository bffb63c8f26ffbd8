//! Ending a wait at a deadline, at Ctrl-C or at a wake.
//!
//! A pipe cannot be waited on together with anything else. So a read or a write simply blocks, and
//! a watcher thread cancels it when its time has come.

#![allow(unsafe_code)]

use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::ERROR_OPERATION_ABORTED;
use windows_sys::Win32::System::IO::CancelSynchronousIo;
use windows_sys::Win32::System::Threading::GetCurrentThread;

use crate::host::wait::{Patience, has_passed};
use crate::host::{HostError, lock, wake};

/// How long a call whose time has come gets to end by itself, as one that need not wait does.
const GRACE: Duration = Duration::from_millis(2);

/// The calls that are under way. Only one that is listed is ever cancelled.
static CALLS: Mutex<Vec<Call>> = Mutex::new(Vec::new());
/// Rings when the end of a wait may have come nearer.
static BELL: Condvar = Condvar::new();

#[derive(Clone, Copy, PartialEq)]
pub enum Wakes {
    Heeded,
    Ignored,
}

impl Wakes {
    fn end(self, patience: Patience) -> Option<Instant> {
        let is_woken = self == Self::Heeded && wake::is_set() && !wake::is_postponed();
        is_woken.then(Instant::now).or_else(|| patience.end())
    }
}

struct Call {
    thread: ThreadId,
    patience: Patience,
    wakes: Wakes,
    /// Is repeated until the call has ended, since that may not even have begun.
    cancel: Box<dyn FnMut() + Send>,
}

impl Call {
    fn end(&self) -> Option<Instant> {
        self.wakes.end(self.patience)
    }
}

pub fn prepare_for_wakes() -> io::Result<()> {
    Ok(())
}

/// Tells the waits that the waker has changed.
pub fn announce_wake(_is_set: bool) {
    ring();
}

pub fn ring() {
    // With the lock, no thread is between its look at the flags and its wait.
    let _calls = lock(&CALLS);
    BELL.notify_all();
}

/// Waits until patience runs out, or a wake comes.
pub fn sleep(patience: Patience) -> Result<(), HostError> {
    drop(await_end(|_| Wakes::Heeded.end(patience)));
    Err(HostError::INTERRUPTED)
}

fn await_end(end: impl Fn(&[Call]) -> Option<Instant>) -> MutexGuard<'static, Vec<Call>> {
    let mut calls = lock(&CALLS);
    loop {
        let left = end(&calls).map_or(Duration::MAX, |end| {
            end.saturating_duration_since(Instant::now())
        });
        if left.is_zero() {
            return calls;
        }
        (calls, _) = (BELL.wait_timeout(calls, left)).unwrap_or_else(PoisonError::into_inner);
    }
}

/// Makes a system call that may block.
pub fn cancellable<T>(
    patience: Patience,
    wakes: Wakes,
    call: impl FnMut() -> io::Result<T>,
) -> Result<T, HostError> {
    // SAFETY: the call gives a constant, which always stands for the thread that uses it.
    let this_thread = unsafe { BorrowedHandle::borrow_raw(GetCurrentThread()) };
    let thread = Arc::new(this_thread.try_clone_to_owned()?);
    cancellable_by(patience, wakes, call, move || {
        // SAFETY: the handle is open, and its thread is in the call, which expects this.
        unsafe { CancelSynchronousIo(thread.as_raw_handle()) };
    })
}

/// The same for a call that has its own way to be made to fail as aborted.
pub fn cancellable_by<T>(
    patience: Patience,
    wakes: Wakes,
    mut call: impl FnMut() -> io::Result<T>,
    cancel: impl FnMut() + Clone + Send + 'static,
) -> Result<T, HostError> {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| drop(thread::spawn(watch)));
    let thread = thread::current().id();
    loop {
        let cancel = Box::new(cancel.clone());
        lock(&CALLS).push(Call {
            thread,
            patience,
            wakes,
            cancel,
        });
        if wakes.end(patience).is_some() {
            ring();
        }
        let outcome = call();
        lock(&CALLS).retain(|call| call.thread != thread);
        match outcome {
            Err(error) if error.raw_os_error() == Some(ERROR_OPERATION_ABORTED as i32) => {
                // A console gives up a read just before it tells of the Ctrl-C.
                thread::sleep(GRACE);
                if has_passed(wakes.end(patience)) {
                    return Err(HostError::INTERRUPTED);
                }
            }
            outcome => return Ok(outcome?),
        }
    }
}

fn watch() {
    loop {
        drop(await_end(|calls| calls.iter().filter_map(Call::end).min()));
        thread::sleep(GRACE);
        for call in lock(&CALLS).iter_mut().filter(|it| has_passed(it.end())) {
            (call.cancel)();
        }
    }
}

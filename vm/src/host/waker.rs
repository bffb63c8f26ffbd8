//! A way for another thread to have the hook called, also while the script waits for input.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

static IS_SET: AtomicBool = AtomicBool::new(false);
static IS_POSTPONED: AtomicBool = AtomicBool::new(false);
/// It holds one byte while the waker is set, and the lock keeps the two in step.
static PIPE: OnceLock<(PipeReader, Mutex<PipeWriter>)> = OnceLock::new();

/// Makes [`Host::take_wake`](super::Host::take_wake) true for a [`SystemHost`](super::SystemHost).
/// Like Ctrl-C it is one to a process, so it suits a process that runs one script.
pub struct Waker(());

impl Waker {
    /// From now on, a wait for input also waits for a wake.
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        PIPE.get_or_init(|| (reader, Mutex::new(writer)));
        Ok(Self(()))
    }

    /// Asks for a wake, or takes back one that has not been seen. Leave none set while the hook
    /// evaluates code, which cannot be woken.
    pub fn set(&self, is_set: bool) {
        swap(is_set);
    }
}

fn swap(is_set: bool) -> bool {
    let Some((reader, writer)) = PIPE.get() else {
        return false;
    };
    let mut writer = super::lock(writer);
    let was_set = IS_SET.swap(is_set, Ordering::Relaxed);
    // One byte through a pipe whose two ends are ours can neither wait nor fail.
    let _ = match (was_set, is_set) {
        (false, true) => writer.write_all(&[0]),
        (true, false) => (&*reader).read_exact(&mut [0]),
        _ => Ok(()),
    };
    was_set
}

pub(super) fn take() -> bool {
    IS_SET.load(Ordering::Relaxed) && swap(false)
}

/// What can be read while a wake is set, if a wait is to end for one.
pub(super) fn signal<'a>() -> Option<BorrowedFd<'a>> {
    let (wakes, _) = PIPE
        .get()
        .filter(|_| !IS_POSTPONED.load(Ordering::Relaxed))?;
    Some(wakes.as_fd())
}

/// Keeps wakes from cutting short a read that cannot be taken up again.
pub(super) fn postponed<T>(read: impl FnOnce() -> T) -> T {
    IS_POSTPONED.store(true, Ordering::Relaxed);
    let result = read();
    IS_POSTPONED.store(false, Ordering::Relaxed);
    result
}

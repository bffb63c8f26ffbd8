//! A way for another thread to have the hook called, also while the script waits for input.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::platform;

static IS_SET: AtomicBool = AtomicBool::new(false);
static IS_POSTPONED: AtomicBool = AtomicBool::new(false);
/// Keeps the waker and what has been announced of it in step.
static CHANGING: Mutex<()> = Mutex::new(());

/// Makes [`Host::take_wake`](super::Host::take_wake) true for a [`SystemHost`](super::SystemHost).
/// Like Ctrl-C it is one to a process, so it suits a process that runs one script.
pub struct Waker(());

impl Waker {
    /// From now on, a wait for input also waits for a wake.
    pub fn new() -> io::Result<Self> {
        platform::prepare_for_wakes().map(Self)
    }

    /// Asks for a wake, or takes back one that has not been seen. Leave none set while the hook
    /// evaluates code, which cannot be woken.
    pub fn set(&self, is_set: bool) {
        swap(is_set);
    }
}

fn swap(is_set: bool) -> bool {
    let _changing = super::lock(&CHANGING);
    let was_set = IS_SET.swap(is_set, Ordering::Relaxed);
    if was_set != is_set {
        platform::announce_wake(is_set);
    }
    was_set
}

pub(super) fn is_set() -> bool {
    IS_SET.load(Ordering::Relaxed)
}

pub(super) fn take() -> bool {
    is_set() && swap(false)
}

pub(super) fn is_postponed() -> bool {
    IS_POSTPONED.load(Ordering::Relaxed)
}

/// Keeps wakes from cutting short a read that not every host can take up again.
pub(super) fn postponed<T>(read: impl FnOnce() -> T) -> T {
    IS_POSTPONED.store(true, Ordering::Relaxed);
    let result = read();
    IS_POSTPONED.store(false, Ordering::Relaxed);
    result
}

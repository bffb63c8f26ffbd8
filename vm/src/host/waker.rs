//! A way for another thread to have the hook called, also while the script waits for input.

use std::io;
use std::sync::Mutex;

use super::{platform, wake};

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
    let was_set = wake::swap(is_set);
    if was_set != is_set {
        platform::announce_wake(is_set);
    }
    was_set
}

pub(super) fn take() -> bool {
    wake::is_set() && swap(false)
}

//! Ctrl-C, which is one to a process.

use std::sync::atomic::{AtomicBool, Ordering};

use super::platform;

static CATCHES_ANY: AtomicBool = AtomicBool::new(false);
static CATCHES_EVERY: AtomicBool = AtomicBool::new(false);
static IS_WAITING: AtomicBool = AtomicBool::new(false);

/// Makes the next Ctrl-C an interrupt that a [`SystemHost`](super::SystemHost) reports. The one
/// after that ends the process, so that a script which catches errors can still be stopped.
pub fn catch_next_interrupt() {
    catch(false);
}

/// Makes every Ctrl-C an interrupt, for a debugger that pauses at each, and forgets any that is
/// waiting. The children of `io.popen` then ignore Ctrl-C, so that a pause costs none of their data.
pub fn catch_every_interrupt() {
    catch(true);
}

fn catch(is_every: bool) {
    CATCHES_ANY.store(true, Ordering::Relaxed);
    CATCHES_EVERY.store(is_every, Ordering::Relaxed);
    IS_WAITING.store(false, Ordering::Relaxed);
    platform::catch_interrupts(is_every);
}

/// Whether Ctrl-C is only meant to pause the script.
pub(super) fn only_pauses() -> bool {
    CATCHES_EVERY.load(Ordering::Relaxed)
}

/// A signal handler may call this.
pub(super) fn note() {
    IS_WAITING.store(true, Ordering::Relaxed);
}

pub(super) fn is_waiting() -> bool {
    IS_WAITING.load(Ordering::Relaxed)
}

pub(super) fn take() -> bool {
    is_waiting() && IS_WAITING.swap(false, Ordering::Relaxed)
}

/// Leaves Ctrl-C to a child process for the length of `wait`, as C's `system` does. A debugger
/// still gets it, to pause once the child has ended.
pub(super) fn left_to_child<T>(wait: impl FnOnce() -> T) -> T {
    if CATCHES_ANY.load(Ordering::Relaxed) && !only_pauses() {
        platform::ignoring_interrupts(wait)
    } else {
        wait()
    }
}

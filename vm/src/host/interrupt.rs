//! The state of Ctrl-C, which is one to a process.

use std::sync::atomic::{AtomicBool, Ordering};

static CATCHES_ANY: AtomicBool = AtomicBool::new(false);
static CATCHES_EVERY: AtomicBool = AtomicBool::new(false);
static IS_WAITING: AtomicBool = AtomicBool::new(false);

pub(super) fn expect(is_every: bool) {
    CATCHES_ANY.store(true, Ordering::Relaxed);
    CATCHES_EVERY.store(is_every, Ordering::Relaxed);
    IS_WAITING.store(false, Ordering::Relaxed);
}

pub(super) fn is_expected() -> bool {
    CATCHES_ANY.load(Ordering::Relaxed)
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

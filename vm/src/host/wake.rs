//! The state of the [`Waker`](super::Waker), which every wait looks at.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_SET: AtomicBool = AtomicBool::new(false);
static IS_POSTPONED: AtomicBool = AtomicBool::new(false);

pub(super) fn is_set() -> bool {
    IS_SET.load(Ordering::Relaxed)
}

pub(super) fn swap(is_set: bool) -> bool {
    IS_SET.swap(is_set, Ordering::Relaxed)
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

//! Who gets Ctrl-C: the script, a debugger or a child process.

use super::{interrupt, platform};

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
    interrupt::expect(is_every);
    platform::catch_interrupts(is_every);
}

/// Leaves Ctrl-C to a child process for the length of `wait`, as C's `system` does. A debugger
/// still gets it, to pause once the child has ended.
pub(super) fn left_to_child<T>(wait: impl FnOnce() -> T) -> T {
    if interrupt::is_expected() && !interrupt::only_pauses() {
        platform::ignoring_interrupts(wait)
    } else {
        wait()
    }
}

//! Who gets Ctrl-C: the script, a debugger or a child process.

use super::{interrupt, platform};

/// Makes the next Ctrl-C an interrupt that a [`SystemHost`](super::SystemHost) reports. The one
/// after that ends the process, so that a script which catches errors can still be stopped.
///
/// From then on, `os.execute` leaves Ctrl-C and `SIGQUIT` to its command. On Unix, Ctrl-C ends only
/// a wait of the main thread, and until it is answered it borrows `SIGALRM`, if that is not in use.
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

/// Leaves the keyboard's signals to the child that `run` starts and waits for, as C's `system` does.
/// A debugger still gets Ctrl-C, to pause once the child has ended. A program that has not asked to
/// catch Ctrl-C keeps its signals as they are.
pub(super) fn left_to_child<T>(run: impl FnOnce() -> T) -> T {
    if interrupt::is_expected() {
        platform::ignoring_interrupts(interrupt::only_pauses(), run)
    } else {
        run()
    }
}

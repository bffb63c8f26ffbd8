//! A log of all that a host has answered, from which a run can be replayed. It is only in memory.
//!
//! A record is a header of two bytes, and then the answer. Arguments are not kept. They go into a
//! hash of all calls so far, and the header has the call, whether it failed, and nine bits of that
//! hash. So a replay that makes another call is caught at once. One that passes other arguments is
//! caught 511 times in 512, as often again at each later call, and for certain where a whole
//! [`LogCursor`] is compared.

mod answers;
mod call;
mod departure;
mod recording;
mod seconds;
mod state;
mod tape;

use std::cell::RefCell;
use std::rc::Rc;

use super::Host;
pub use departure::Departure;
use departure::Difference;
pub use recording::RecordingHost;
use state::Log;
pub use state::LogCursor;

/// A handle on a log, which clones share. While its cursor is before its end, calls are answered
/// from it and reach nothing outside. At its end they go to the real host, and are added to it.
///
/// Polls for interrupts and wakes, deadlines and [`Host::flush_all`] always go to the real host.
#[derive(Clone, Default)]
pub struct HostLog(Rc<RefCell<Log>>);

/// While this lives, calls go to the real host and leave no record.
#[must_use]
pub struct Aside(HostLog);

impl HostLog {
    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// A host that answers as `inner` does, or did.
    pub fn record<H: Host>(&self, inner: H) -> RecordingHost<H> {
        RecordingHost::new(inner, self.clone())
    }

    /// Where the run is.
    pub fn cursor(&self) -> LogCursor {
        self.0.borrow().cursor()
    }

    /// The place after the newest call.
    pub fn end(&self) -> LogCursor {
        self.0.borrow().end()
    }

    /// Whether the next call would be answered from the log.
    pub fn is_replaying(&self) -> bool {
        self.0.borrow().is_replaying()
    }

    /// Goes back, or forward, as the state is restored. Any departure is forgotten.
    ///
    /// # Panics
    /// If that part of the log has been dropped.
    pub fn seek(&self, cursor: LogCursor) {
        self.0.borrow_mut().seek(cursor);
    }

    /// While the log is sealed, a call past its end is a departure. Seal it when the run is known
    /// to be in the past, so that not even a faulty replay can reach the world.
    pub fn set_sealed(&self, is_sealed: bool) {
        let log = &mut *self.0.borrow_mut();
        (log.is_sealed, log.needs_care) = (is_sealed, true);
    }

    /// Notes a departure unless the replay is where the run was, at a moment when it had `cursor`.
    pub fn expect(&self, cursor: LogCursor) {
        let log = &mut *self.0.borrow_mut();
        if log.cursor() != cursor {
            log.depart(Difference::OtherCursor);
        }
    }

    /// The first departure since the last seek. From then on every call fails and reaches nothing,
    /// and the hook is woken once.
    pub fn departure(&self) -> Option<Departure> {
        self.0.borrow().departure
    }

    /// The bytes of memory that it takes.
    pub fn size(&self) -> usize {
        self.0.borrow().size()
    }

    /// Has the hook woken at each poll while a log that is being written takes more than `bytes`.
    pub fn wake_above(&self, bytes: usize) {
        self.0.borrow_mut().most_bytes = Some(bytes);
    }

    /// Gives up the calls before `cursor`, but none that the replay has yet to reach.
    pub fn drop_before(&self, cursor: LogCursor) {
        self.0.borrow_mut().drop_before(cursor);
    }

    /// Makes way for calls that are not the program's, such as a front end's own messages.
    pub fn aside(&self) -> Aside {
        let log = &mut *self.0.borrow_mut();
        (log.asides, log.needs_care) = (log.asides + 1, true);
        Aside(self.clone())
    }
}

impl Drop for Aside {
    fn drop(&mut self) {
        self.0.0.borrow_mut().asides -= 1;
    }
}

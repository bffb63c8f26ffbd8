//! A log of all that a host has answered, from which a run can be replayed. It is only in memory.
//!
//! A record is a header of two bytes, and then the answer. Arguments are not kept. They go into a
//! hash of all calls so far, and the header has the call, whether it failed, and nine bits of that
//! hash. So a replay that makes another call is caught at once. One that passes other arguments is
//! caught 511 times in 512, as often again at each later call, and for certain where a whole
//! [`LogCursor`] is compared.

mod answers;
mod recording;
mod tape;

use std::cell::RefCell;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use foldhash::fast::FixedState;

use super::Host;
use recording::Call;
pub use recording::RecordingHost;
use tape::Tape;

const CALL_MASK: u16 = 0x3f;
const FAILURE_BIT: u16 = 0x40;
const HASH_MASK: u16 = !(CALL_MASK | FAILURE_BIT);
const _: () = assert!(Call::ALL.len() <= CALL_MASK as usize + 1);

/// A handle on a log, which clones share. While its cursor is before its end, calls are answered
/// from it and reach nothing outside. At its end they go to the real host, and are added to it.
///
/// Polls for interrupts and wakes, deadlines and [`Host::flush_all`] always go to the real host.
#[derive(Clone, Default)]
pub struct HostLog(Rc<RefCell<Log>>);

/// A place between two calls. Save one with each checkpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogCursor {
    offset: u64,
    /// Of all the calls before it, and their arguments.
    hash: u64,
}

/// How a replay has differed from the run that was logged, which is a fault of Moonstep's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Departure(Difference);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Difference {
    OtherCall { made: Call, logged: Call },
    OtherArguments(Call),
    ExtraCall(Call),
    OtherCursor,
}

/// While this lives, calls go to the real host and leave no record.
#[must_use]
pub struct Aside(HostLog);

#[derive(Default)]
struct Log {
    /// False only if the next call is simply to be recorded, which is all that it then has to test.
    needs_care: bool,
    /// The hash of the cursor.
    hash: u64,
    tape: Tape,
    /// From a seek until the next call that is recorded, the cursor is the tape's head, and this is
    /// the hash at the log's end.
    last_hash: Option<u64>,
    is_sealed: bool,
    asides: usize,
    departure: Option<Departure>,
    /// Whether the hook has yet to be woken for the departure.
    has_alarm: bool,
}

/// Where a call's answer is to come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Record,
    Aside,
    Replay { is_failure: bool },
    Refuse,
}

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
        let log = self.0.borrow();
        LogCursor {
            offset: log.tape.end(),
            hash: log.last_hash.unwrap_or(log.hash),
        }
    }

    /// Whether the next call would be answered from the log.
    pub fn is_replaying(&self) -> bool {
        self.cursor().offset < self.end().offset
    }

    /// Goes back, or forward, as the state is restored. Any departure is forgotten.
    ///
    /// # Panics
    /// If that part of the log has been dropped.
    pub fn seek(&self, cursor: LogCursor) {
        let log = &mut *self.0.borrow_mut();
        log.tape.seek(cursor.offset);
        log.last_hash.get_or_insert(log.hash);
        log.hash = cursor.hash;
        (log.departure, log.has_alarm, log.needs_care) = (None, false, true);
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
        self.0.borrow().tape.size()
    }

    /// Gives up the calls before `cursor`, but none that the replay has yet to reach.
    pub fn drop_before(&self, cursor: LogCursor) {
        let log = &mut *self.0.borrow_mut();
        let current = log.cursor().offset;
        log.tape.drop_before(cursor.offset.min(current));
        log.tape.seek(current);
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

impl Log {
    fn cursor(&self) -> LogCursor {
        LogCursor {
            offset: match self.last_hash {
                Some(_) => self.tape.head(),
                None => self.tape.end(),
            },
            hash: self.hash,
        }
    }

    /// Takes note of a call. If it is to be replayed, its header has been read.
    #[inline(always)]
    fn route(&mut self, call: Call, arguments: impl Hash) -> Route {
        let hash = FixedState::with_seed(self.hash).hash_one((call as u8, arguments));
        if self.needs_care {
            return self.route_with_care(call, hash);
        }
        self.hash = hash;
        Route::Record
    }

    #[inline(never)]
    fn route_with_care(&mut self, call: Call, hash: u64) -> Route {
        if self.asides > 0 {
            return Route::Aside;
        }
        if self.departure.is_some() {
            return Route::Refuse;
        }
        if self.cursor().offset < self.tape.end() {
            self.hash = hash;
            return self.take_header(call);
        }
        if self.is_sealed {
            return self.depart(Difference::ExtraCall(call));
        }
        if self.last_hash.is_some_and(|last| last != self.hash) {
            return self.depart(Difference::OtherCursor);
        }
        (self.hash, self.last_hash, self.needs_care) = (hash, None, false);
        Route::Record
    }

    #[inline(always)]
    fn put_header(&mut self, call: Call, is_failure: bool) {
        let failure = if is_failure { FAILURE_BIT } else { 0 };
        let header = call as u16 | failure | self.hash as u16 & HASH_MASK;
        self.tape.put(&header.to_le_bytes());
    }

    fn take_header(&mut self, made: Call) -> Route {
        let header = u16::from_le_bytes([self.tape.take_byte(), self.tape.take_byte()]);
        let logged = Call::ALL[usize::from(header & CALL_MASK)];
        if logged != made {
            self.depart(Difference::OtherCall { made, logged })
        } else if (header ^ self.hash as u16) & HASH_MASK != 0 {
            self.depart(Difference::OtherArguments(made))
        } else {
            Route::Replay {
                is_failure: header & FAILURE_BIT != 0,
            }
        }
    }

    #[cold]
    fn depart(&mut self, difference: Difference) -> Route {
        self.departure.get_or_insert(Departure(difference));
        (self.has_alarm, self.needs_care) = (true, true);
        Route::Refuse
    }

    fn take_alarm(&mut self) -> bool {
        std::mem::take(&mut self.has_alarm)
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the replay ")?;
        match self.0 {
            Difference::OtherCall { made, logged } => write!(
                formatter,
                "called `{made:?}` where the run called `{logged:?}`"
            ),
            Difference::OtherArguments(call) => write!(
                formatter,
                "called `{call:?}` with other arguments than the run"
            ),
            Difference::ExtraCall(call) => {
                write!(formatter, "called `{call:?}` after the run's last call")
            }
            Difference::OtherCursor => formatter.write_str("made other calls than the run"),
        }
    }
}

impl std::error::Error for Departure {}

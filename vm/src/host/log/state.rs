//! Where a run is in its log, and so where the answer to its next call comes from.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::call::Call;
use super::departure::{Departure, Difference};
use super::seconds::Seconds;
use super::tape::Tape;

const CALL_MASK: u16 = 0x3f;
const FAILURE_BIT: u16 = 0x40;
const HASH_MASK: u16 = !(CALL_MASK | FAILURE_BIT);
const _: () = assert!(Call::ALL.len() <= CALL_MASK as usize + 1);

/// A place between two calls. Save one with each checkpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogCursor {
    offset: u64,
    /// How often the time has been read.
    readings: u64,
    /// Of all the calls before it, and their arguments.
    hash: u64,
}

#[derive(Default)]
pub struct Log {
    /// False only if the next call is simply to be recorded, which is all that it then has to test.
    pub needs_care: bool,
    /// The hash of the cursor.
    pub hash: u64,
    pub tape: Tape,
    seconds: Seconds,
    /// From a seek until the next call that is recorded. Meanwhile the cursor is the tape's head.
    replay: Option<Replay>,
    pub is_sealed: bool,
    pub asides: usize,
    pub departure: Option<Departure>,
    /// Whether the hook has yet to be woken for the departure.
    has_alarm: bool,
    pub most_bytes: Option<usize>,
}

struct Replay {
    /// The hash at the log's end.
    last_hash: u64,
    /// Those of the cursor.
    readings: u64,
}

/// Where a call's answer is to come from.
pub enum Route {
    Record,
    Aside,
    Replay { is_failure: bool },
    Refuse,
}

impl Log {
    pub fn end(&self) -> LogCursor {
        LogCursor {
            offset: self.tape.end(),
            readings: self.seconds.count,
            hash: (self.replay.as_ref()).map_or(self.hash, |replay| replay.last_hash),
        }
    }

    pub fn cursor(&self) -> LogCursor {
        let Some(replay) = &self.replay else {
            return self.end();
        };
        LogCursor {
            offset: self.tape.head(),
            readings: replay.readings,
            hash: self.hash,
        }
    }

    pub fn is_replaying(&self) -> bool {
        let (cursor, end) = (self.cursor(), self.end());
        cursor.offset < end.offset || cursor.readings < end.readings
    }

    pub fn seek(&mut self, cursor: LogCursor) {
        self.tape.seek(cursor.offset);
        self.replay = Some(Replay {
            last_hash: self.end().hash,
            readings: cursor.readings,
        });
        self.hash = cursor.hash;
        (self.departure, self.has_alarm, self.needs_care) = (None, false, true);
    }

    pub fn drop_before(&mut self, cursor: LogCursor) {
        let current = self.cursor();
        self.tape.drop_before(cursor.offset.min(current.offset));
        self.tape.seek(current.offset);
        (self.seconds).drop_before(cursor.readings.min(current.readings));
    }

    pub fn size(&self) -> usize {
        self.tape.size() + self.seconds.size()
    }

    /// What the cursor's hash will be after a call.
    #[inline(always)]
    pub fn hash_with(&self, call: Call, arguments: impl Hash) -> u64 {
        FixedState::with_seed(self.hash).hash_one((call as u8, arguments))
    }

    /// If the call is to be replayed, this has read its header.
    pub fn route(&mut self, call: Call, hash: u64) -> Route {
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
        if self.cursor() != self.end() {
            return self.depart(Difference::OtherCursor);
        }
        (self.replay, self.needs_care) = (None, false);
        Route::Record
    }

    /// Answers [`Call::time`], which has no record. The hash still fixes its place among the others.
    #[inline(always)]
    pub fn time(&mut self, ask: impl FnOnce() -> i64) -> i64 {
        let hash = self.hash_with(Call::time, ());
        if self.needs_care {
            if let Some(replay) = &mut self.replay
                && replay.readings < self.seconds.count
                && self.asides == 0
            {
                (self.hash, replay.readings) = (hash, replay.readings + 1);
                return self.seconds.get(replay.readings - 1);
            }
            match self.route(Call::time, hash) {
                Route::Record => {}
                Route::Aside => return ask(),
                Route::Replay { .. } | Route::Refuse => return 0,
            }
        }
        let time = ask();
        self.hash = hash;
        self.seconds.add(time);
        time
    }

    #[inline(always)]
    pub fn put_header(&mut self, call: Call, is_failure: bool) {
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
    pub fn depart(&mut self, difference: Difference) -> Route {
        self.departure.get_or_insert(Departure(difference));
        (self.has_alarm, self.needs_care) = (true, true);
        Route::Refuse
    }

    pub fn take_alarm(&mut self) -> bool {
        let is_overgrown = self.most_bytes.is_some_and(|most| self.size() > most);
        std::mem::take(&mut self.has_alarm) || (is_overgrown && self.replay.is_none())
    }
}

//! Going back in time.
//!
//! A [`Run`](crate::Run) drives the program in slices, and between them takes checkpoints. With the log of its
//! host's answers, any moment since the oldest checkpoint can be had again: abandon the run, restore
//! a checkpoint, and replay. A replay runs unmarked, at full speed, until an alarm near its target.
//!
//! The program only ever runs forward, so a move back is a *search*. It *scans* a short window of
//! the past with the marks that it needs, and keeps the last place at which it could stop. If there
//! is none it scans a longer window before that. Then it *lands* on what it has found.
//!
//! The driver's half of this is in `run/`, and the hook's in `session/`: `replaying.rs` and
//! `seeking.rs`. Here is what they share.

mod arrival;
mod changes;
mod goal;
mod plan;
mod question;
mod seek;
mod trail;
mod travel;
mod why;

use std::collections::BTreeMap;
use std::time::Duration;

use moonstep_vm::host::{HostLog, LogCursor};
use moonstep_vm::inspect::{Context, WatchedPlace};

pub(crate) use arrival::{Arrival, Findings, Sequel};
pub(crate) use changes::{Change, Changes, REPLAYED_WATCH};
pub(crate) use goal::{Goal, Lines};
pub(crate) use plan::Plan;
pub(crate) use question::{ASKED_WATCH, Answer, Question, Writer};
pub(crate) use seek::{Purpose, Scan, Seek};
use trail::Trail;
pub use travel::{Back, Travel};

use crate::{Error, Position};

/// The bytes that a run's history may take.
pub const DEFAULT_HISTORY_BUDGET: usize = 512 << 20;
/// A smaller budget could not hold even an empty state.
pub(crate) const MIN_HISTORY_BUDGET: usize = 1 << 20;

/// The ticks between two pauses.
pub(crate) const SLICE: u64 = 20_000;

const MAX_STOPPED_WRITES: usize = 1000;

/// What has been recorded of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct History {
    /// Nothing before this can be reached.
    pub oldest: Position,
    /// Whether that is the start of the run.
    pub is_whole: bool,
    /// The memory that it takes.
    pub bytes: usize,
    /// The most that it may take.
    pub budget: usize,
}

/// What a replay must find as the run had it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Landmark {
    fingerprint: [u64; 4],
    pub cursor: LogCursor,
}

/// The furthest that the program has been.
#[derive(Clone, Copy)]
pub(crate) struct Newest {
    pub position: Position,
    /// There is none where a replay cannot stand in just the same state.
    pub landmark: Option<Landmark>,
}

/// Why the hook has abandoned the run, if not for good.
#[expect(clippy::large_enum_variant, reason = "there is only one at a time")]
pub(crate) enum Errand {
    Travel(Plan),
    /// A scan has come to the end of its window.
    Scanned,
    /// A replay cannot go on.
    Retreat(Error),
}

/// What the driver and the hook share.
#[derive(Default)]
pub(crate) struct Timeline {
    /// There is one while a run is recorded.
    pub log: Option<HostLog>,
    /// There is none while nothing can be reached.
    pub history: Option<History>,
    pub trail: Trail,
    pub changes: Changes,
    /// There is one from when the program leaves the present until it is back there.
    pub newest: Option<Newest>,
    /// Whether the log is closed to new calls, as it is until the newest tick.
    pub is_sealed: bool,
    /// Whether the program has run to its end, and so has no present.
    pub has_ended: bool,
    /// The tick at which it ran out of time, which a replay would not.
    pub cutoff: Option<u64>,
    /// What is left of its time limit, which only the present spends.
    pub time_left: Option<Duration>,
    /// The time that it has stood still since the driver last looked.
    pub idle_time: Duration,
    /// What a replay is for, unless it is one of the user's own moves.
    pub seek: Option<Seek>,
    /// Where the user is waiting for that, unless at the end.
    pub origin: Option<Position>,
    /// Whether every instruction is marked, so as not to miss a moment that is near.
    pub is_close: bool,
    /// The least serial number of the watched objects that have yet to be made.
    pub awaited: Option<u64>,
    /// What the write that the hook has last heard of was to.
    pub written: Vec<WatchedPlace>,
    /// The same for the latest stops at writes, so that a landing can stop in just those again.
    pub stopped_writes: BTreeMap<Position, Vec<WatchedPlace>>,
    pub errand: Option<Errand>,
    /// The `why` that has led to this stop.
    pub answer: Option<Answer>,
}

impl Timeline {
    pub fn history(&self) -> Result<History, Error> {
        match (&self.log, self.history) {
            (None, _) => Err(Error::NoHistory),
            (_, None) => Err(Error::Invalid(
                "the program is too large for the history's budget, so it cannot go back".into(),
            )),
            (_, Some(history)) => Ok(history),
        }
    }

    pub fn landmark(&self, context: &Context) -> Landmark {
        Landmark {
            fingerprint: context.fingerprint(),
            cursor: self.log.as_ref().map(HostLog::cursor).unwrap_or_default(),
        }
    }

    /// Fails if the replay has departed from the log, or is not in the state that is `expected`.
    pub fn verify(&self, expected: Option<Landmark>, context: &Context) -> Result<(), Error> {
        if self.is_cut_off(context.ticks()) {
            return Ok(());
        }
        if let Some(departure) = self.log.as_ref().and_then(HostLog::departure) {
            return Err(Error::Diverged(departure.to_string()));
        }
        if expected.is_some_and(|expected| expected != self.landmark(context)) {
            let tick = context.ticks();
            let difference = format!("by tick {tick} the replay was not in the run's state");
            return Err(Error::Diverged(difference));
        }
        Ok(())
    }

    /// Whether the time had run out by this tick. It did so somewhere within one, so there a replay
    /// may make fewer calls than the run, or more.
    pub fn is_cut_off(&self, tick: u64) -> bool {
        self.cutoff.is_some_and(|cutoff| cutoff <= tick)
    }

    pub fn set_sealed(&mut self, is_sealed: bool) {
        self.is_sealed = is_sealed;
        self.log.iter().for_each(|log| log.set_sealed(is_sealed));
    }

    /// The program has stopped at the write that the hook has last heard of.
    pub fn note_stop_at_write(&mut self, position: Position) {
        if self.stopped_writes.len() == MAX_STOPPED_WRITES {
            self.stopped_writes.pop_first();
        }
        self.stopped_writes.insert(position, self.written.clone());
    }

    /// Whether the program has been further than this.
    pub fn is_past(&self, position: Position) -> bool {
        (self.newest).is_some_and(|newest| position < newest.position)
    }
}

//! What one replay is for.

use moonstep_vm::inspect::Phase;

use super::why::{Question, Writer};
use super::{Goal, Travel};
use crate::{Ending, Position, Reason};

/// The ticks that a native function may take between a write and its report, for a landing to be exact.
const WRITE_LEAD: u64 = 2000;

/// Where a search is to land, and what is to happen there.
pub(crate) struct Arrival {
    pub position: Position,
    pub reason: Reason,
    pub ending: Option<Ending>,
    /// What the reason is an answer to.
    pub question: Option<Question>,
    /// Whose write that answer is.
    pub writer: Writer,
    /// If there is one, the user sees no stop here.
    pub sequel: Option<Sequel>,
}

/// The rest of a search, which can only be planned from where its first part has led.
pub(crate) enum Sequel {
    /// To the statement that has called the function which is just starting.
    Caller,
    /// To the last write of a variable that a closure has just captured.
    Declarer(Box<Question>),
    /// What the user has asked for at the end, read in the last frame that ran.
    Travel(Travel),
}

pub(crate) struct Seek {
    /// The tick from which it looks at the program. Before that the replay runs at full speed.
    pub opens: u64,
    pub is_open: bool,
    pub purpose: Purpose,
}

#[expect(clippy::large_enum_variant, reason = "there is only one at a time")]
pub(crate) enum Purpose {
    Scan(Scan),
    Land(Arrival),
}

/// A look at one window of the past.
pub(crate) struct Scan {
    pub goal: Goal,
    /// Whether breakpoints, watches and errors count too.
    pub heeds_stops: bool,
    /// It ends with the first event at or after this. That event still counts, since the scan of
    /// the window which starts there cannot tell all that led to it.
    pub until: Position,
    /// Nothing at or after this counts.
    pub limit: Position,
    pub findings: Findings,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// The last place to stop at.
    pub last: Option<Arrival>,
    /// The first place that may be one, which only a scan that starts earlier can tell.
    pub doubtful: Option<Position>,
    /// There can be none in any earlier window.
    pub is_final: bool,
}

/// How a replay comes upon a position.
impl Position {
    /// The tick from which it must look at every instruction. That of a return may have no mark.
    pub(crate) fn lead(self) -> u64 {
        self.tick()
            .saturating_sub(self.returns_to().is_some().into())
    }

    /// The tick from which it must have the watches armed.
    pub(crate) fn armed_from(self) -> u64 {
        let is_write = self.phase() == Some(Phase::Writing);
        self.lead()
            .saturating_sub(if is_write { WRITE_LEAD } else { 0 })
    }

    /// The nesting of the caller, if it is a return, so that the callee can be watched.
    pub(crate) fn returns_to(self) -> Option<usize> {
        (self.phase() == Some(Phase::Returned)).then(|| self.nesting())
    }
}

impl Arrival {
    pub fn new(position: Position, reason: Reason) -> Self {
        Self {
            position,
            reason,
            ending: None,
            question: None,
            writer: Writer::Program,
            sequel: None,
        }
    }

    pub fn before(position: Position, sequel: Sequel) -> Self {
        Self {
            sequel: Some(sequel),
            ..Self::new(position, Reason::Step)
        }
    }
}

impl Seek {
    /// The scan, once it has come to its window.
    pub fn open_scan(&mut self) -> Option<&mut Scan> {
        match &mut self.purpose {
            Purpose::Scan(scan) if self.is_open => Some(scan),
            _ => None,
        }
    }

    /// Whether it only takes the user back to where they were, which nothing may interrupt.
    pub fn is_return(&self) -> bool {
        matches!(&self.purpose, Purpose::Land(arrival)
            if matches!(arrival.reason, Reason::Stayed(_) | Reason::Pause))
    }
}

impl Findings {
    /// Of two at one position, the first is kept.
    pub fn offer(&mut self, arrival: Arrival, limit: Position) {
        let position = arrival.position;
        let is_later = (self.last.as_ref()).is_none_or(|last| last.position < position);
        if is_later && position < limit {
            self.last = Some(arrival);
        }
    }
}

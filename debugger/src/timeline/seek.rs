//! What one replay is for.

use moonstep_vm::inspect::{Paused, Phase};

use super::why::Question;
use super::{Goal, Position, Travel};
use crate::{Ending, Reason};

/// The ticks that a native function may take between a write and its report, for a landing to be exact.
const WRITE_LEAD: u64 = 2000;

/// A position, and how a replay comes upon it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Spot {
    pub position: Position,
    /// From this tick on, the replay must look at every instruction.
    pub lead: u64,
}

/// Where a search is to land, and what is to happen there.
pub(crate) struct Arrival {
    pub spot: Spot,
    pub reason: Reason,
    pub ending: Option<Ending>,
    /// What the reason is an answer to.
    pub question: Option<Question>,
    /// If there is one, the user sees no stop here.
    pub sequel: Option<Sequel>,
}

/// The rest of a search, which can only be planned from where its first part has led.
pub(crate) enum Sequel {
    /// To the statement that has called the function which is just starting.
    Caller,
    /// To the last write of a variable that a closure has just captured.
    Declarer(Question),
    /// What the user has asked for at the end, read in the last frame that ran.
    Travel(Travel),
}

pub(crate) struct Seek {
    /// The tick from which it looks at the program. Before that the replay runs at full speed.
    pub opens: u64,
    pub is_open: bool,
    pub purpose: Purpose,
}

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

impl Spot {
    /// `position` is that of the event that the hook has.
    pub fn here(position: Position, paused: &Paused) -> Self {
        // Returning many values takes ticks, which come after the last mark.
        let lead = (Self::from(position).lead).saturating_sub(paused.returned().count() as u64);
        Self { position, lead }
    }

    /// The tick from which a landing must have the watches armed. A native function reports a write
    /// only as it ends.
    pub fn opens(self) -> u64 {
        let is_write = self.position.phase() == Some(Phase::Writing);
        (self.lead).saturating_sub(if is_write { WRITE_LEAD } else { 0 })
    }

    /// The nesting of the caller, if it is a return. A replay must watch the callee to come upon it.
    pub fn returns_to(self) -> Option<usize> {
        let is_return = self.position.phase() == Some(Phase::Returned);
        is_return.then(|| self.position.nesting())
    }
}

impl From<Position> for Spot {
    fn from(position: Position) -> Self {
        // The tick that a return is in may have no mark before it.
        let is_return = position.phase() == Some(Phase::Returned);
        Self {
            position,
            lead: position.tick().saturating_sub(is_return.into()),
        }
    }
}

impl Arrival {
    pub fn new(spot: impl Into<Spot>, reason: Reason) -> Self {
        Self {
            spot: spot.into(),
            reason,
            ending: None,
            question: None,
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
        let position = arrival.spot.position;
        let is_later = (self.last.as_ref()).is_none_or(|last| last.spot.position < position);
        if is_later && position < limit {
            self.last = Some(arrival);
        }
    }
}

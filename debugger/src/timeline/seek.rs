//! What one replay is for.

use moonstep_vm::inspect::{Paused, Phase};

use super::{Arrival, Findings, Goal};
use crate::chunks::view::Views;
use crate::stack::frames::Marked;
use crate::{Position, Reason};

/// The ticks that a native function may take between a write and its report, for a landing to be exact.
const WRITE_LEAD: u64 = 2000;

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

impl Scan {
    /// The instruction before a mark has ended.
    pub fn arrive(&mut self, at: &Marked, paused: &Paused) {
        self.goal.arrive(at, paused, &mut self.findings, self.limit);
    }

    /// The instruction at a mark is next. Says whether the goal's marks in its function have changed.
    pub fn pass(&mut self, at: &Marked, paused: &Paused, views: &Views) -> bool {
        (self.goal).pass(at, paused, views, &mut self.findings, self.limit)
    }
}

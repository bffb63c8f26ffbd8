//! What a search finds.

use super::Travel;
use super::question::{Question, Writer};
use crate::{Ending, Position, Reason};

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

#[derive(Default)]
pub(crate) struct Findings {
    /// The last place to stop at.
    pub last: Option<Arrival>,
    /// The first place that may be one, which only a scan that starts earlier can tell.
    pub doubtful: Option<Position>,
    /// There can be none in any earlier window.
    pub is_final: bool,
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

//! The ways of going back, and what each has to search for.

use moonstep_vm::inspect::Context;

use super::{Goal, History, Position};
use crate::Error;

/// A move back. A breakpoint, a watch or an error on the way ends it, as going forward, and so
/// does the start of the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Back {
    /// To the last stop that steps into would have made.
    Into,
    /// To the start of this line, or else of the one that ran before it in the same call. From a
    /// function's first statement, as [`Out`](Self::Out).
    Over,
    /// To the start of the statement that called a frame.
    Out {
        /// Its number; 0 is the innermost.
        frame: usize,
    },
    /// To a breakpoint.
    Continue,
}

/// A way to another moment of the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Travel {
    /// A move back.
    Back(Back),
    /// To a position, earlier or later, that the program has passed. From one that is no moment of
    /// the run, it goes on to the next statement.
    Goto(Position),
    /// To the last write of a variable or field. The same expression again goes to the write before
    /// that, whatever it would mean there.
    Why {
        /// The frame that it is read in.
        frame: usize,
        /// Such as `total` or `order.price`.
        expression: String,
    },
}

/// A travel, in terms that need no stopped program.
pub(crate) enum Plan {
    /// Finds the last place before `limit`.
    Search {
        goal: Goal,
        limit: Position,
    },
    Goto(Position),
    /// Replays the whole history, after showing this its start.
    Review(Box<dyn FnOnce(&Context)>),
}

impl Plan {
    /// `newest` is the last position that can be reached.
    pub fn goto(target: Position, history: History, newest: Position) -> Result<Self, Error> {
        let oldest = history.oldest;
        if target > newest {
            return Err(Error::Invalid(format!(
                "the program has not been as far as {target}, only to {newest}"
            )));
        }
        if target < oldest && !history.is_whole {
            return Err(Error::Invalid(format!(
                "{target} is no longer kept: the history starts at {oldest}"
            )));
        }
        Ok(Self::Goto(target.max(oldest)))
    }
}

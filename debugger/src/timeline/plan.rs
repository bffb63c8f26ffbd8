//! What a travel has to do, once it has been read at a stop.

use moonstep_vm::inspect::Context;

use super::{Goal, History};
use crate::{Error, Position};

/// A travel, in terms that need no stopped program.
#[expect(clippy::large_enum_variant, reason = "there is only one at a time")]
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

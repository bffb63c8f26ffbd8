//! The changes that led to a failure, or to any other moment.

use serde::Serialize;

use super::{Change, Record, Symptom};
use crate::{Error, Position, printable};

/// The most changes in one answer.
const MAX_CHANGES: usize = 1000;
/// The most tables that a refusal lists.
const MAX_LISTED: usize = 5;

/// The moment that the changes lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The first change that broke the check, and then only its own table's changes are given.
    /// Without one, the uncaught error, or else the end. A caught error is no failure.
    Failure,
    /// A position, with any change that was made there.
    Position(Position),
    /// The newest change.
    End,
}

/// The last changes up to a goal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lead {
    /// The goal in words, such as `the uncaught error at shop.lua:9 (41.2)`.
    pub goal: String,
    /// The only table that they are of, if it is so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The oldest first.
    pub changes: Vec<Change>,
    /// How many earlier ones the journal has rows for.
    pub earlier: u64,
    /// How many changes since the first of them, to any table, a cap has left out.
    pub omitted: u64,
}

impl Record {
    /// Refuses a label that no row has.
    pub fn check_object(&self, object: &str) -> Result<(), Error> {
        let mut others = Vec::new();
        for change in self.known_changes() {
            if change.object == object {
                return Ok(());
            } else if others.len() < MAX_LISTED && !others.contains(&&*change.object) {
                others.push(&change.object);
            }
        }
        Err(Error::Invalid(printable(match &*others {
            [] => format!("no row is of '{object}': the journal has no changes"),
            _ => format!(
                "no row is of '{object}'; give a label such as {}",
                others.join(", ")
            ),
        })))
    }

    /// Up to `limit` changes that lead to a goal, of one `object` or of all.
    pub fn leading_to(&self, goal: Goal, object: Option<&str>, limit: usize) -> Lead {
        let (goal, end, object) = match (goal, self.first_broken(), self.uncaught()) {
            (Goal::Failure, Some(change @ Change { site, position, .. }), _) => (
                format!("the change that broke the check at {site} ({position})"),
                Some((*position, change.number)),
                object.or(Some(&change.object)),
            ),
            (Goal::Failure, _, Some(error)) => return self.leading_to_error(error, object, limit),
            (Goal::Position(position), ..) => (
                format!("position {position}"),
                Some((position, u64::MAX)),
                object,
            ),
            _ if self.end.is_some() => ("the end of the run".to_owned(), None, object),
            _ => ("the newest change".to_owned(), None, object),
        };
        let count = if end.is_none() {
            self.change_count()
        } else {
            0
        };
        self.lead(goal, end, count, object, limit)
    }

    /// The same for one of its errors.
    pub fn leading_to_error(&self, error: &Symptom, object: Option<&str>, limit: usize) -> Lead {
        let kind = if error.is_caught {
            "caught"
        } else {
            "uncaught"
        };
        let goal = format!("the {kind} error at {} ({})", error.site, error.position);
        let end = Some((error.position, u64::MAX));
        self.lead(goal, end, error.changes_before, object, limit)
    }

    /// The changes up to a position and number, before which at least `count` had been numbered.
    fn lead(
        &self,
        goal: String,
        end: Option<(Position, u64)>,
        count: u64,
        object: Option<&str>,
        limit: usize,
    ) -> Lead {
        // A table that joins its class late has its changes numbered then, so numbers are no clock.
        let time = |change: &&Change| (change.position, change.number);
        let known = self.known_changes();
        let mut changes = known.clone();
        changes.retain(|change| end.is_none_or(|end| time(change) <= end));
        changes.sort_by_key(time);
        let last = changes.last().map_or(0, |change| change.number).max(count);
        changes.retain(|change| object.is_none_or(|object| change.object == object));
        let earlier = changes.len().saturating_sub(limit.min(MAX_CHANGES));
        let omitted = changes.get(earlier).map_or(0, |first| {
            let is_between = |it: &&&Change| first.number < it.number && it.number <= last;
            let rows = known.iter().filter(is_between).count() as u64;
            last.saturating_sub(first.number).saturating_sub(rows)
        });
        Lead {
            goal,
            object: object.map(str::to_owned),
            changes: changes.drain(earlier..).cloned().collect(),
            earlier: earlier as u64,
            omitted,
        }
    }
}

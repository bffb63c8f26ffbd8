//! The changes that led to a failure, or to any other moment.

use serde::Serialize;

use super::{Change, Record};
use crate::Position;

/// The most changes in one answer.
const MAX_CHANGES: usize = 1000;

/// The moment that the changes lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The first change that broke the check, and then only its own table's changes are given.
    /// Without one, the uncaught error, or else the first error, or else the end.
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
    /// Up to `limit` changes that lead to a goal, of one `object` or of all.
    pub fn leading_to(&self, goal: Goal, object: Option<&str>, limit: usize) -> Lead {
        let (mut known, mut object) = (self.known_changes(), object);
        let symptom = self.uncaught().or(self.symptoms.first());
        let (goal, last) = match (goal, self.first_broken(), symptom) {
            (Goal::Failure, Some(change @ Change { site, position, .. }), _) => {
                object = object.or(Some(&change.object));
                let goal = format!("the change that broke the check at {site} ({position})");
                (goal, change.number)
            }
            (Goal::Failure, _, Some(symptom)) => {
                let kind = if symptom.is_caught {
                    "caught"
                } else {
                    "uncaught"
                };
                let goal = format!(
                    "the {kind} error at {} ({})",
                    symptom.site, symptom.position
                );
                (goal, symptom.changes_before)
            }
            (Goal::Position(position), ..) => {
                let last = known.iter().rfind(|change| change.position <= position);
                let last = last.map_or(0, |change| change.number);
                (format!("position {position}"), last)
            }
            _ if self.end.is_some() => ("the end of the run".to_owned(), self.change_count()),
            _ => ("the newest change".to_owned(), self.change_count()),
        };
        known.retain(|change| change.number <= last);
        let mut changes = known.clone();
        changes.retain(|change| object.is_none_or(|object| change.object == object));
        let earlier = changes.len().saturating_sub(limit.min(MAX_CHANGES));
        let omitted = changes.get(earlier).map_or(0, |first| {
            let rows = known.iter().filter(|change| change.number > first.number);
            (last - first.number).saturating_sub(rows.count() as u64)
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

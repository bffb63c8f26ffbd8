//! When a run failed. What comes after that cannot have caused it.

use crate::journal::{Goal, Lead, Record, Symptom};

/// The event in a journal by which its run was judged to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// The first change that broke the check.
    BrokenCheck,
    /// The error that nothing caught.
    UncaughtError,
    /// The first error.
    FirstError,
    /// The end of the run.
    End,
}

impl Moment {
    /// For a run that no rule has judged. An error that was caught is then no failure.
    pub fn of(record: &Record) -> Self {
        match (record.first_broken(), record.uncaught()) {
            (Some(_), _) => Self::BrokenCheck,
            (_, Some(_)) => Self::UncaughtError,
            _ => Self::End,
        }
    }

    fn symptom(self, record: &Record) -> Option<&Symptom> {
        match self {
            Self::UncaughtError => record.uncaught(),
            Self::FirstError => record.symptoms.first(),
            Self::BrokenCheck | Self::End => None,
        }
    }

    /// The number of the last change up to it.
    pub fn last_change(self, record: &Record) -> u64 {
        match (self, record.first_broken(), self.symptom(record)) {
            (Self::BrokenCheck, Some(change), _) => change.number,
            (.., Some(symptom)) => symptom.changes_before,
            _ => record.change_count(),
        }
    }

    /// [`Record::leading_to`] it.
    pub fn lead(self, record: &Record, object: Option<&str>, limit: usize) -> Lead {
        let Some(error) = self.symptom(record) else {
            let is_broken = self == Self::BrokenCheck;
            let goal = if is_broken { Goal::Failure } else { Goal::End };
            return record.leading_to(goal, object, limit);
        };
        record.leading_to_error(error, object, limit)
    }
}

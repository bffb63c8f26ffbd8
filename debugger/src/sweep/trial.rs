//! How one input's run is judged.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::attendance::Ending;
use super::{Failing, Moment, Sweep};
use crate::journal::{self, Record};
use crate::worker::{Cause, Exit};

/// How a run is judged. It displays as a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// It came to its end, and did not fail.
    Passed,
    /// It failed, whether or not it came to its end.
    Failed,
    /// It was ended before it did either, or its journal cannot tell which.
    Unfinished,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unfinished => "unfinished",
        })
    }
}

/// One run.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// Its arguments.
    pub input: Vec<String>,
    /// Names its journal.
    pub run_id: String,
    /// How it is judged.
    pub verdict: Verdict,
    /// What made it fail, or else how it ended.
    pub outcome: String,
    /// Nothing if it was ended before it came to one.
    pub exit_code: Option<i32>,
    /// How often it changed the field.
    pub changes: u64,
    /// The end of what it wrote, as printable lines.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// When it failed, or else its end.
    #[serde(skip)]
    pub moment: Moment,
}

/// A run that has ended.
pub(super) struct Trial {
    pub row: Row,
    /// For how many of its changes the check could not be evaluated.
    pub unchecked: u64,
    /// Nothing if it cannot be read, or there is no room for it.
    pub record: Option<Record>,
    /// What its journal warns of.
    pub notes: Vec<String>,
    pub duration: Duration,
    pub is_out_of_time: bool,
}

impl Trial {
    /// Of the input at `index`.
    pub fn new(
        sweep: &Sweep,
        index: usize,
        run_id: String,
        ending: Ending,
        output: String,
    ) -> Self {
        let exit = ending.exit;
        let record = Record::read(journal::path(&sweep.project, &run_id));
        let report = record.as_ref().ok().map(Record::report);
        let failure = judge(sweep.failing, &exit, record.as_ref().ok());
        let is_whole = record.as_ref().is_ok_and(|record| record.end.is_some());
        // A gap hides changes, and no errors.
        let is_whole = is_whole && (!ending.has_gap || sweep.failing == Some(Failing::AnySymptom));
        let doubt = doubt(sweep, is_whole, report.as_ref());
        let verdict = match (&failure, &exit.cause) {
            (Some(_), _) => Verdict::Failed,
            _ if doubt.is_some() => Verdict::Unfinished,
            (None, Cause::Finished | Cause::Error(_)) => Verdict::Passed,
            (None, Cause::Halted(_) | Cause::TimedOut) => Verdict::Unfinished,
        };
        let (outcome, moment) = failure.unwrap_or_else(|| match exit.code.and(doubt) {
            Some(doubt) => (format!("{exit}, {doubt}"), Moment::End),
            None => (exit.to_string(), Moment::End),
        });
        let row = Row {
            input: sweep.inputs[index].clone(),
            run_id,
            verdict,
            outcome,
            exit_code: exit.code,
            changes: report.as_ref().map_or(0, |report| report.changes),
            output,
            moment,
        };
        Self {
            row,
            unchecked: report.as_ref().map_or(0, |report| report.check_errors),
            notes: match (&record, report) {
                (Err(error), _) if exit.code.is_some() => vec![error.to_string()],
                (_, report) => report.map_or_else(Vec::new, |report| report.notes),
            },
            record: record.ok(),
            duration: ending.duration,
            is_out_of_time: ending.is_out_of_time,
        }
    }
}

/// Why a run that has not failed cannot be said to have passed, if that is so.
fn doubt(sweep: &Sweep, is_whole: bool, report: Option<&journal::Report>) -> Option<&'static str> {
    let is_unchecked = report.is_some_and(|it| it.changes > 0 && it.check_errors == it.changes);
    if !sweep.judges_by_journal() {
        None
    } else if !is_whole {
        Some("with no whole journal to judge it by")
    } else {
        let judges_by_check = sweep.failing != Some(Failing::AnySymptom);
        (judges_by_check && is_unchecked).then_some("with no change that the check could judge")
    }
}

/// What makes a run fail, if anything does, and when.
fn judge(
    failing: Option<Failing>,
    exit: &Exit,
    record: Option<&Record>,
) -> Option<(String, Moment)> {
    // A finalizer may keep a run from ending after its error.
    let error = || match record.and_then(Record::uncaught) {
        _ if exit.is_error() => Some((exit.to_string(), Moment::UncaughtError)),
        Some(error) if exit.cause != Cause::Finished => {
            Some((error.to_string(), Moment::UncaughtError))
        }
        _ => None,
    };
    let code = || {
        error().or(exit
            .code
            .filter(|&code| code != 0)
            .map(|_| (exit.to_string(), Moment::End)))
    };
    let broken = || Some((record?.first_broken()?.to_string(), Moment::BrokenCheck));
    let symptom = || Some((record?.symptoms.first()?.to_string(), Moment::FirstError));
    match failing {
        Some(Failing::Uncaught) => error(),
        Some(Failing::AnySymptom) => error().or_else(symptom),
        Some(Failing::ExitCode) => code(),
        Some(Failing::ChangeCheck) => broken(),
        None => match (code(), broken()) {
            (Some((reason, _)), Some((_, earlier))) => Some((reason, earlier)),
            (code, broken) => code.or(broken),
        },
    }
}

//! How one input's run is judged.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::attendance::Ending;
use super::{Failing, Moment, Sweep};
use crate::journal::{self, Record};
use crate::text::printable;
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
    /// How many of those changes the check could not judge, without those that are excused.
    #[serde(skip_serializing_if = "journal::is_zero")]
    pub unjudged: u64,
    /// The end of what it wrote, as printable lines.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// When it failed, or else its end.
    #[serde(skip)]
    pub moment: Moment,
}

/// An input as one printable line, which a shell would split into the same arguments.
pub fn quoted(input: &[String]) -> String {
    match input {
        [] => "(no arguments)".to_owned(),
        words => printable(shell_words::join(words)),
    }
}

/// A run that has ended.
pub(super) struct Trial {
    pub row: Row,
    /// Whether its journal is sure that it has not written the field.
    pub is_idle: bool,
    pub has_had_effect: bool,
    /// Nothing if it cannot be read, or there is no room for it.
    pub record: Option<Record>,
    /// What its journal warns of.
    pub notes: Vec<String>,
    pub duration: Duration,
    pub is_out_of_time: bool,
    pub is_cut_short: bool,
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
        let doubt = doubt(sweep, record.as_ref().ok());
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
            unjudged: record.as_ref().map_or(0, Record::unjudged_count),
            output,
            moment,
        };
        Self {
            row,
            is_idle: (record.as_ref())
                .is_ok_and(|it| it.change_count() == 0 && it.omission().is_none()),
            has_had_effect: ending.has_had_effect,
            notes: match (&record, report) {
                (Err(error), _) if exit.code.is_some() => vec![error.to_string()],
                (_, report) => report.map_or_else(Vec::new, |report| report.notes),
            },
            record: record.ok(),
            duration: ending.duration,
            is_out_of_time: ending.is_out_of_time,
            is_cut_short: ending.is_cut_short,
        }
    }
}

/// Why a run that has not failed cannot be said to have passed, if that is so.
fn doubt(sweep: &Sweep, record: Option<&Record>) -> Option<String> {
    let Some(record) = record.filter(|record| record.end.is_some()) else {
        let is_needed = sweep.judges_by_check() || sweep.failing == Some(Failing::AnySymptom);
        return is_needed.then(|| "with no whole journal to judge it by".to_owned());
    };
    let unjudged = || {
        let change = record.changes.iter().find(|change| change.is_unjudged())?;
        let error = change.check_error.as_ref()?;
        Some(format!("the check could not judge {change}: {error}"))
    };
    let cause = unjudged().or_else(|| record.omission().map(str::to_owned));
    (cause.filter(|_| sweep.judges_by_check())).map(|cause| printable(format!("but {cause}")))
}

/// A check that no run has put to the test passes none: its field may be misspelt.
pub(super) fn doubt_if_unwritten(sweep: &Sweep, trials: &mut BTreeMap<usize, Trial>) {
    if sweep.judges_by_check() && trials.values().all(|trial| trial.row.changes == 0) {
        let rows = trials.values_mut().map(|trial| &mut trial.row);
        for row in rows.filter(|row| row.verdict == Verdict::Passed) {
            row.verdict = Verdict::Unfinished;
            row.outcome += ", but no run made a change for the check to judge";
        }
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

//! What a sweep has found.

use std::collections::BTreeMap;

use serde::Serialize;

use super::trial::{Row, Trial, Verdict, quoted};
use super::{Diagnosis, Sweep, notes};
use crate::journal::{Comparison, Lead, Record};

/// How many of the changes that led to the failure are given.
const LEADING_CHANGES: usize = 5;

/// The version of the report as JSON.
const VERSION: u32 = 1;

/// The first run that failed, or else the first that never seemed to end.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    /// Its arguments.
    pub input: Vec<String>,
    /// Names its journal.
    pub run_id: String,
    /// The arguments of the passing run that it stays with longest.
    pub passing_input: Option<Vec<String>>,
    /// Names the journal of that.
    pub passing_run_id: Option<String>,
    /// Where it parts from the passing runs.
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
    /// Its last changes before it failed.
    pub leading_to: Lead,
}

/// The runs, and what sets the failing ones apart.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// In the order of their inputs.
    pub runs: Vec<Row>,
    /// The inputs that there was no time for, or that come after the first failure.
    pub not_run: Vec<Vec<String>>,
    /// Nothing if all passed.
    pub failure: Option<Failure>,
}

/// All that a sweep has to say.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    version: u32,
    /// A few printable sentences: the counts, the first failure, and the line to look at.
    pub summary: String,
    /// That of every run.
    pub seed: u64,
    /// Whether the time limit has left an input without a verdict.
    pub timed_out: bool,
    /// Whether the sweep went on up to that limit, and did not just end runs early to keep within it.
    #[serde(skip)]
    pub has_met_limit: bool,
    /// Whether there were changes, and the check could be evaluated for none of them.
    #[serde(skip)]
    pub is_check_faulty: bool,
    #[serde(skip)]
    is_unwritten: bool,
    /// The runs.
    #[serde(flatten)]
    pub findings: Findings,
    /// What the journals warn of, such as a field that matches nothing.
    pub notes: Vec<String>,
}

impl Report {
    pub(super) fn new(sweep: &Sweep, seed: u64, trials: &BTreeMap<usize, Trial>) -> Self {
        let inputs = sweep.inputs.iter().enumerate();
        let not_run = inputs.filter(|(index, _)| !trials.contains_key(index));
        let not_run: Vec<_> = not_run.map(|(_, input)| input.clone()).collect();
        let trials: Vec<_> = trials.values().collect();

        let failed = (trials.iter().copied()).find(|trial| trial.row.verdict == Verdict::Failed);
        // A run that was started late may have been ended for no fault of its own.
        let is_endless = |it: &&Trial| {
            it.is_out_of_time && it.duration > sweep.time / if it.is_cut_short { 3 } else { 2 }
        };
        let subject = failed.or_else(|| trials.iter().copied().find(is_endless));
        let has_ended_early = sweep.until == super::Until::FirstFailure && failed.is_some();
        let has_met_limit = trials
            .iter()
            .any(|it| it.is_out_of_time && !it.is_cut_short)
            || !(not_run.is_empty() || has_ended_early);
        let mut changed = trials.iter().filter(|it| it.row.changes > 0).peekable();
        let mut report = Self {
            is_check_faulty: changed.peek().is_some()
                && changed.all(|it| it.row.unjudged == it.row.changes),
            is_unwritten: trials.iter().all(|trial| trial.is_idle),
            version: VERSION,
            summary: String::new(),
            seed,
            timed_out: has_met_limit || trials.iter().any(|trial| trial.is_cut_short),
            has_met_limit,
            notes: notes::gather(subject, &trials),
            findings: Findings {
                runs: trials.iter().map(|trial| trial.row.clone()).collect(),
                not_run,
                failure: subject.and_then(|subject| Failure::new(subject, &trials)),
            },
        };
        let mut sentences = vec![report.counts()];
        sentences.extend(
            subject.map(|Trial { row, .. }| {
                format!("Input `{}`: {}", quoted(&row.input), row.outcome)
            }),
        );
        sentences.extend(report.conclusion(sweep));
        sentences.extend((report.findings.failure.as_ref()).and_then(Failure::other_parting));
        report.summary = sentences.join(". ");
        report
    }

    /// Such as `3 passed, 1 failed`.
    pub fn counts(&self) -> String {
        let Findings { runs, not_run, .. } = &self.findings;
        let count = |verdict| runs.iter().filter(|row| row.verdict == verdict).count();
        let [passed, failed] = [Verdict::Passed, Verdict::Failed].map(count);
        let is_excused = |row: &&Row| row.verdict == Verdict::Passed && row.exit_code != Some(0);
        let excused = match runs.iter().filter(is_excused).count() {
            0 => String::new(),
            count => format!(" ({count} despite an error or an exit code)"),
        };
        let mut counts = format!("{passed} passed{excused}, {failed} failed");
        for (count, what) in [
            (count(Verdict::Unfinished), "unfinished"),
            (not_run.len(), "not run"),
        ] {
            if count > 0 {
                counts += &format!(", {count} {what}");
            }
        }
        if self.is_check_faulty {
            counts += ", but the check could never be evaluated";
        }
        counts
    }

    /// The line to look at, or why none can be named. Nothing if all passed.
    pub fn conclusion(&self, sweep: &Sweep) -> Option<String> {
        let Diagnosis {
            suspect,
            comparison,
        } = &self.findings.failure.as_ref()?.diagnosis;
        Some(match (suspect, comparison) {
            (Some(suspect), _) => match comparison.as_ref().and_then(Comparison::on_caps) {
                Some(on_caps) => format!("{suspect}. {on_caps}"),
                None => suspect.to_string(),
            },
            _ if sweep.journal.field.is_none() => {
                "To find the line, journal the field whose value is wrong".to_owned()
            }
            _ if self.is_unwritten => "No run wrote the field, so try another".to_owned(),
            (_, None) => "To find the line, add an input that passes".to_owned(),
            (_, Some(comparison)) => comparison.doubt().unwrap_or_else(|| {
                let when = comparison
                    .parting
                    .as_ref()
                    .map_or("", |_| " up to the failure");
                format!("The journals show no difference{when}, so try another field")
            }),
        })
    }
}

impl Failure {
    /// A sentence on the first difference, if another line makes it than the suspect's.
    fn other_parting(&self) -> Option<String> {
        let parting = self.diagnosis.comparison.as_ref()?.parting.as_ref()?;
        let site = &parting.failing.as_ref()?.site;
        let suspect = &self.diagnosis.suspect.as_ref()?.change.site;
        let other = quoted(self.passing_input.as_ref()?);
        ((&site.file, site.line) != (&suspect.file, suspect.line))
            .then(|| format!("Its first change to differ from `{other}` is at {site}"))
    }

    fn new(subject: &Trial, trials: &[&Trial]) -> Option<Self> {
        let record = subject.record.as_ref()?;
        let judged = |verdict| -> (Vec<&Row>, Vec<&Record>) {
            let judged = trials.iter().filter(|trial| trial.row.verdict == verdict);
            let kept = judged.filter_map(|trial| Some((&trial.row, trial.record.as_ref()?)));
            kept.unzip()
        };
        let (rows, passing) = judged(Verdict::Passed);
        let diagnosis = Diagnosis::new(
            record,
            subject.row.moment,
            &judged(subject.row.verdict).1,
            &passing,
        );
        let closest = (diagnosis.comparison.as_ref()).map(|comparison| rows[comparison.closest]);
        Some(Self {
            input: subject.row.input.clone(),
            run_id: subject.row.run_id.clone(),
            passing_input: closest.map(|row| row.input.clone()),
            passing_run_id: closest.map(|row| row.run_id.clone()),
            diagnosis,
            leading_to: subject.row.moment.lead(record, None, LEADING_CHANGES),
        })
    }
}

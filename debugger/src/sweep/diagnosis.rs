//! Which line to look at first, by what a failing run's journal has that the passing ones lack.

use std::cmp::Reverse;
use std::fmt;

use foldhash::HashSet;
use serde::Serialize;

use crate::journal::{Change, Comparison, Difference, Parting, Record, compare};

/// A failing run, set against the others.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// Nothing if the journals give no lead.
    pub suspect: Option<Suspect>,
    /// Nothing if no run passed.
    pub comparison: Option<Comparison>,
}

/// The change that is likeliest to be the fault. It displays as a sentence that starts with its line.
#[derive(Clone, Debug, Serialize)]
pub struct Suspect {
    /// The change.
    #[serde(flatten)]
    pub change: Change,
    /// What marks its line out.
    pub evidence: &'static str,
    /// Whether it is the passing run's change, which the failing run lacks.
    #[serde(skip)]
    pub is_missing: bool,
}

fn line(change: &Change) -> (&str, u32) {
    (&change.site.file, change.site.line)
}

fn lines(record: &Record) -> HashSet<(&str, u32)> {
    record.known_changes().into_iter().map(line).collect()
}

impl Diagnosis {
    /// Diagnoses `subject`, which may be among the runs that are `failing`.
    pub fn new(subject: &Record, failing: &[&Record], passing: &[&Record]) -> Self {
        let comparison = compare(subject, passing);
        let suspect = |change: Option<&Change>, evidence| {
            Some(Suspect {
                change: change?.clone(),
                evidence,
                is_missing: false,
            })
        };
        let by_comparison = || {
            let comparison = comparison.as_ref()?;
            let unique = most_telling(subject, comparison, failing);
            suspect(unique, "writes the field in no passing run").or_else(|| by_parting(comparison))
        };
        Self {
            suspect: suspect(subject.first_broken(), "is the first to break the check")
                .or_else(by_comparison),
            comparison,
        }
    }
}

/// Of the lines that write in no passing run, the one that writes in the most failing runs, and
/// its first change. What comes after an uncaught error cannot have caused it.
fn most_telling<'a>(
    subject: &'a Record,
    comparison: &Comparison,
    failing: &[&Record],
) -> Option<&'a Change> {
    let others: Vec<_> = failing.iter().map(|record| lines(record)).collect();
    let listed = (comparison.only_failing.iter()).map(|site| (&*site.file, site.line));
    let mut unique: HashSet<_> = listed
        .chain(comparison.first_unique.iter().map(line))
        .collect();
    let last = subject.uncaught().map_or(u64::MAX, |it| it.changes_before);
    let firsts = (subject.known_changes().into_iter())
        .filter(|change| change.number <= last && unique.remove(&line(change)));
    firsts.min_by_key(|change| {
        Reverse(
            (others.iter())
                .filter(|it| it.contains(&line(change)))
                .count(),
        )
    })
}

/// Other inputs give other values as a matter of course, so another line says more.
fn by_parting(comparison: &Comparison) -> Option<Suspect> {
    let other_line = |parting: &&Parting| parting.difference == Difference::Line;
    let parting = comparison.path_parting.as_ref().filter(other_line);
    let parting = parting.or(comparison.parting.as_ref())?;
    let is_missing = parting.difference == Difference::Missing;
    let (change, evidence) = match parting.difference {
        Difference::Missing => (
            &parting.passing,
            "makes a change that the failing run lacks",
        ),
        Difference::Extra => (
            &parting.failing,
            "makes a change that the passing run lacks",
        ),
        Difference::Line => (
            &parting.failing,
            "writes where the passing run takes another path",
        ),
        Difference::Object => (&parting.failing, "is the first to write to another table"),
        Difference::Value => (&parting.failing, "is the first to write another value"),
    };
    Some(Suspect {
        change: change.clone()?,
        evidence,
        is_missing,
    })
}

impl fmt::Display for Suspect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Change {
            site,
            before,
            after,
            position,
            ..
        } = &self.change;
        let (evidence, object) = (self.evidence, crate::printable(&self.change.object));
        write!(
            formatter,
            "{site} {evidence}: {object} {before} -> {after} at position {position}"
        )
    }
}

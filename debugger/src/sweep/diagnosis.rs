//! Which line to look at first, by what a failing run's journal has that the passing ones lack.

use std::cmp::Reverse;
use std::fmt;

use foldhash::HashSet;
use serde::Serialize;

use super::Moment;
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
    pub evidence: Evidence,
}

/// Why a change is suspected, the strongest reason first. It is written as the words that follow
/// the change's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Evidence {
    /// It is the first to break the check.
    BrokenCheck,
    /// Its line writes in no passing run.
    UniqueLine,
    /// The passing run has another line here.
    OtherPath,
    /// The passing run had made its last change.
    Extra,
    /// It is the passing run's change, and the failing run had made its last.
    Missing,
    /// The passing runs all wrote something else here.
    OtherValue,
    /// It is the last before the failure.
    Last,
}

impl From<Evidence> for &str {
    fn from(evidence: Evidence) -> Self {
        match evidence {
            Evidence::BrokenCheck => "is the first to break the check",
            Evidence::UniqueLine => "writes the field in no passing run",
            Evidence::OtherPath => "writes where the passing run takes another path",
            Evidence::Extra => "makes a change that the passing run lacks",
            Evidence::Missing => "makes a change that the failing run lacks",
            Evidence::OtherValue => "is the first to write another value than passing runs do",
            Evidence::Last => "is the last to write before the failure",
        }
    }
}

fn line(change: &Change) -> (&str, u32) {
    (&change.site.file, change.site.line)
}

/// A failing run's changes up to its failure, and what they are set against.
struct Inquiry<'a> {
    changes: Vec<&'a Change>,
    last: u64,
    failing: &'a [&'a Record],
    passing: &'a [&'a Record],
}

type Lead<'a> = Option<(&'a Change, Evidence)>;

impl Diagnosis {
    /// Diagnoses `subject`, which failed at `moment`, and may be among the runs that are `failing`.
    pub fn new(subject: &Record, moment: Moment, failing: &[&Record], passing: &[&Record]) -> Self {
        let (comparison, last) = (compare(subject, passing), moment.last_change(subject));
        let mut changes = subject.known_changes();
        changes.retain(|change| change.number <= last);
        let inquiry = Inquiry {
            changes,
            last,
            failing,
            passing,
        };
        let broken = subject.first_broken().filter(|it| it.number <= last);
        let lead = broken.map(|it| (it, Evidence::BrokenCheck)).or_else(|| {
            let comparison = comparison.as_ref()?;
            (inquiry.by_unique_line(comparison))
                .or_else(|| inquiry.by_path(comparison))
                .or_else(|| inquiry.by_value(comparison))
        });
        Self {
            suspect: lead.map(|(change, evidence)| Suspect {
                change: change.clone(),
                evidence,
            }),
            comparison,
        }
    }
}

impl<'a> Inquiry<'a> {
    /// Of the lines that write in no passing run, the one that writes in the most failing runs.
    fn by_unique_line(&self, comparison: &Comparison) -> Lead<'a> {
        let lines = |record: &&'a Record| record.known_changes().into_iter().map(line).collect();
        let others: Vec<HashSet<_>> = self.failing.iter().map(lines).collect();
        let listed = (comparison.only_failing.iter()).map(|site| (&*site.file, site.line));
        let first = comparison.first_unique.iter().map(line);
        let mut unique: HashSet<_> = listed.chain(first).collect();
        let firsts = (self.changes.iter()).filter(|change| unique.remove(&line(change)));
        let sharers = |change| {
            others
                .iter()
                .filter(|it| it.contains(&line(change)))
                .count()
        };
        let change = firsts.min_by_key(|change| Reverse(sharers(change)))?;
        Some((change, Evidence::UniqueLine))
    }

    fn by_path<'c>(&self, comparison: &'c Comparison) -> Lead<'c> {
        let other_line = |parting: &&Parting| parting.difference == Difference::Line;
        let parting = comparison.path_parting.as_ref().filter(other_line);
        let parting = parting.or(comparison.parting.as_ref())?;
        match (parting.difference, parting.number.saturating_sub(self.last)) {
            (Difference::Line, 0) => Some((parting.failing.as_ref()?, Evidence::OtherPath)),
            (Difference::Extra, 0) => Some((parting.failing.as_ref()?, Evidence::Extra)),
            // The next change of a run that has failed says nothing, but the one that it missed does.
            (Difference::Missing | Difference::Line, 1) if comparison.shared == self.last => {
                Some((parting.passing.as_ref()?, Evidence::Missing))
            }
            _ => None,
        }
    }

    /// Other inputs give other values as a matter of course, so a value stands out only where the
    /// passing runs agree.
    fn by_value(&self, comparison: &Comparison) -> Lead<'a> {
        comparison
            .parting
            .as_ref()
            .filter(|it| it.number <= self.last && comparison.hidden_parting.is_none())?;
        let numbered = |record: &&'a Record, number| {
            let index = (record.changes).binary_search_by_key(&number, |change| change.number);
            index.ok().map(|index| &record.changes[index])
        };
        let is_like = |a: &Change, b: &Change| a.object == b.object && a.writes_like(b);
        let stands_out = |change: &&&Change| {
            let usual = numbered(&self.passing[comparison.closest], change.number);
            let mut others = (self.passing.iter()).filter_map(|it| numbered(it, change.number));
            usual
                .is_some_and(|usual| !is_like(change, usual) && others.all(|it| is_like(it, usual)))
        };
        match self.changes.iter().find(stands_out) {
            Some(change) => Some((change, Evidence::OtherValue)),
            None => Some((self.changes.last()?, Evidence::Last)),
        }
    }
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
        let (evidence, object) = (
            <&str>::from(self.evidence),
            crate::printable(&self.change.object),
        );
        write!(
            formatter,
            "{site} {evidence}: {object} {before} -> {after} at position {position}"
        )?;
        if matches!(self.evidence, Evidence::OtherValue | Evidence::Last) {
            formatter.write_str(
                " (a weak lead: a check, or a closer passing input, would sharpen it)",
            )?;
        }
        Ok(())
    }
}

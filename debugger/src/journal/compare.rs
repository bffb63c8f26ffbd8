//! Where a failing run parts from the passing ones.
//!
//! Changes are paired by number. Positions and objects' serials differ as soon as the inputs do,
//! so only lines, labels and values count.

use std::cmp::Reverse;
use std::fmt;

use foldhash::HashSet;
use serde::Serialize;

use super::labels::Labels;
use super::report::LISTED_LINES;
use super::{Change, Record, SiteCount};

/// How two runs differ at one change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Difference {
    /// The same line gave the same table another value.
    Value,
    /// The same line wrote to another table.
    Object,
    /// Another line wrote.
    Line,
    /// The passing run had made its last change.
    Extra,
    /// The failing run had made its last change.
    Missing,
}

/// The first change at which two runs differ in some way. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parting {
    /// Which change it is, in both runs.
    pub number: u64,
    /// How they differ.
    pub difference: Difference,
    /// The failing run's change, if it has made one and that has a row.
    pub failing: Option<Change>,
    /// The same for the passing run.
    pub passing: Option<Change>,
}

/// A failing run, set against those that passed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// Which of the passing runs it stays with longest. The next four are about that one.
    pub closest: usize,
    /// How many changes agree before the parting.
    pub shared: u64,
    /// How many more come before it that a cap has left out, and that may differ too.
    pub unseen: u64,
    /// The first change that differs at all.
    pub parting: Option<Parting>,
    /// The first that differs in more than its value or its table, if that is a later one.
    pub path_parting: Option<Parting>,
    /// The first change by a line that wrote the field in none of the passing runs.
    pub first_unique: Option<Change>,
    /// The busiest of those lines.
    pub only_failing: Vec<SiteCount>,
}

/// Compares a failing run with the passing ones, if there are any.
pub fn compare(failing: &Record, passing: &[&Record]) -> Option<Comparison> {
    let changes = failing.known_changes();
    let walks = passing
        .iter()
        .map(|other| Walk::new(failing, &changes, other));
    let (closest, walk) = (walks.enumerate())
        .max_by_key(|(index, walk)| (walk.shared, walk.shared_path, Reverse(*index)))?;

    let sites = passing.iter().flat_map(|record| record.sites());
    let common: HashSet<_> = sites.map(|site| (site.file, site.line)).collect();
    let mut only_failing = failing.sites();
    only_failing.retain(|site| !common.contains(&(site.file.clone(), site.line)));
    only_failing.truncate(LISTED_LINES);
    let is_unique =
        |change: &&Change| !common.contains(&(change.site.file.clone(), change.site.line));

    let compared = (walk.parting.as_ref()).map_or(failing.change_count(), |it| it.number - 1);
    Some(Comparison {
        closest,
        shared: walk.shared,
        unseen: compared.saturating_sub(walk.shared),
        path_parting: (walk.path_parting).filter(|path| Some(path) != walk.parting.as_ref()),
        parting: walk.parting,
        first_unique: changes.into_iter().find(is_unique).cloned(),
        only_failing,
    })
}

/// Two runs, followed side by side until their lines part.
#[derive(Default)]
struct Walk {
    shared: u64,
    shared_path: u64,
    parting: Option<Parting>,
    path_parting: Option<Parting>,
}

impl Walk {
    fn new(failing: &Record, changes: &[&Change], passing: &Record) -> Self {
        let (mut walk, others) = (Self::default(), passing.known_changes());
        let numbered = |changes: &[&Change], number| {
            let index = changes.binary_search_by_key(&number, |change| change.number);
            index.ok().map(|index| changes[index].clone())
        };
        let parting = |number, difference| Parting {
            number,
            difference,
            failing: numbered(changes, number),
            passing: numbered(&others, number),
        };
        let mut rest = others.iter().peekable();
        for change in changes.iter().filter(|change| change.number > 0) {
            while rest.next_if(|other| other.number < change.number).is_some() {}
            let Some(other) = rest.next_if(|other| other.number == change.number) else {
                continue;
            };
            match difference(change, other) {
                Some(Difference::Line) => {
                    return walk.parted(parting(change.number, Difference::Line));
                }
                Some(difference) if walk.parting.is_none() => {
                    walk.parting = Some(parting(change.number, difference));
                }
                _ => walk.shared += u64::from(walk.parting.is_none()),
            }
            walk.shared_path += 1;
        }
        match (failing.change_count(), passing.change_count()) {
            (own, other) if own > other => walk.parted(parting(other + 1, Difference::Extra)),
            (own, other) if own < other => walk.parted(parting(own + 1, Difference::Missing)),
            _ => walk,
        }
    }

    fn parted(mut self, parting: Parting) -> Self {
        self.parting.get_or_insert_with(|| parting.clone());
        self.path_parting = Some(parting);
        self
    }
}

fn difference(change: &Change, other: &Change) -> Option<Difference> {
    let is_numbered = |change: &Change| !change.object.contains(Labels::UNNUMBERED);
    if (&change.site.file, change.site.line) != (&other.site.file, other.site.line) {
        Some(Difference::Line)
    } else if change.object != other.object && (is_numbered(change) || is_numbered(other)) {
        Some(Difference::Object)
    } else {
        (!change.after.is_like(&other.after)).then_some(Difference::Value)
    }
}

impl fmt::Display for Parting {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let side = |change: &Option<Change>, has_ended| match change {
            Some(change) => change.to_string(),
            None if has_ended => "no further change".to_owned(),
            None => "a change that a cap has left out".to_owned(),
        };
        write!(
            formatter,
            "at change {}, the failing run has {}, and the passing run has {}",
            self.number,
            side(&self.failing, self.difference == Difference::Missing),
            side(&self.passing, self.difference == Difference::Extra),
        )
    }
}

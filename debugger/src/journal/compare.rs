//! Where a failing run parts from the passing ones.
//!
//! Changes are paired by number. Positions and objects' serials differ as soon as the inputs do,
//! so only lines, labels and values count. Where a cap has left rows out, [trails](super::trail) stand
//! in for them.

use std::cmp::Reverse;
use std::fmt;

use foldhash::HashSet;
use serde::Serialize;

use super::report::LISTED_LINES;
use super::trail::Agreement;
use super::{Change, MAX_ROWS, Record, SiteCount};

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

/// A stretch of changes in which two runs first differ, at one that a cap has left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct HiddenParting {
    /// The number of its first change.
    pub from: u64,
    /// That of its last.
    pub to: u64,
}

/// A failing run, set against those that passed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// Which of the passing runs it stays with longest. All but the last two are about that one.
    pub closest: usize,
    /// How many changes agree before the parting.
    pub shared: u64,
    /// How many more come before it that a cap has left out, and that may differ too.
    pub unseen: u64,
    /// Where one of those is known to differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden_parting: Option<HiddenParting>,
    /// The number of the first change before the parting whose value was compared only in part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_partial: Option<u64>,
    /// Why one of the two journals may lack changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omission: Option<String>,
    /// The first change with a row that differs at all.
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
    let trail = failing.trail();
    let walks = passing.iter().map(|other| {
        let is_capped = failing.tally.trail.is_some() || other.tally.trail.is_some();
        let agreement = is_capped.then(|| trail.agreement(&other.trail()));
        Walk::new(failing, &changes, other, agreement.unwrap_or_default())
    });
    let (closest, walk) = walks.enumerate().max_by_key(|(index, walk)| {
        let is_seen = walk.hidden.is_none();
        (walk.shared, is_seen, walk.shared_path, Reverse(*index))
    })?;
    let other = passing[closest];

    let sites = passing.iter().flat_map(|record| record.sites());
    let common: HashSet<_> = sites.map(|site| (site.file, site.line)).collect();
    let mut only_failing = failing.sites();
    only_failing.retain(|site| !common.contains(&(site.file.clone(), site.line)));
    only_failing.truncate(LISTED_LINES);
    let is_unique =
        |change: &&Change| !common.contains(&(change.site.file.clone(), change.site.line));

    let compared = (walk.parting.as_ref()).map_or(failing.change_count(), |it| it.number - 1);
    let partials = [trail.first_partial, other.trail().first_partial];
    let omission = [failing, other]
        .into_iter()
        .find_map(|record| match record.end {
            Some(_) => record.omission(),
            None => Some("it stops before its run has ended"),
        });
    Some(Comparison {
        hidden_parting: walk.hidden,
        first_partial: partials
            .into_iter()
            .flatten()
            .min()
            .filter(|&it| it <= compared),
        omission: omission.map(crate::printable),
        closest,
        shared: walk.shared,
        unseen: compared.saturating_sub(walk.shared),
        path_parting: (walk.path_parting).filter(|path| Some(path) != walk.parting.as_ref()),
        parting: walk.parting,
        first_unique: changes.into_iter().find(is_unique).cloned(),
        only_failing,
    })
}

impl Comparison {
    /// The cap with which the parting would have a row, if it may lack one and there is such a cap.
    pub fn needed_cap(&self) -> Option<u64> {
        let last_unseen = (self.unseen > 0).then_some(self.shared + self.unseen + 1);
        let cap = self.hidden_parting.map(|it| it.to).or(last_unseen);
        cap.filter(|&cap| cap <= MAX_ROWS)
    }

    /// What a cap has kept from it, and what to do about that.
    pub fn on_caps(&self) -> Option<String> {
        let finding = match (self.hidden_parting, self.unseen) {
            (Some(HiddenParting { from, to }), _) => format!(
                "The runs first differ at one of the changes {from} to {to}, which a cap has left out"
            ),
            (_, 0) => return None,
            (_, unseen) => format!(
                "The runs may first differ at one of {unseen} changes that a cap has left out"
            ),
        };
        Some(match self.needed_cap() {
            Some(cap) => format!("{finding}: give a check, or raise the cap to {cap}"),
            None => format!("{finding}: give a check"),
        })
    }

    /// Why the runs may differ where no difference was seen, as a sentence with advice.
    pub fn doubt(&self) -> Option<String> {
        let partial = self.first_partial.map(|number| format!(
            "The runs may differ in the value of change {number}, which is too large to compare, or has a metatable, closure, coroutine or file in it: give a check, or journal a field within it"
        ));
        let omission = (self.omission.as_ref())
            .map(|why| format!("The runs may differ in changes that a journal lacks: {why}"));
        self.on_caps().or(partial).or(omission)
    }
}

/// Two runs, followed side by side until their lines part.
#[derive(Default)]
struct Walk {
    shared: u64,
    shared_path: u64,
    hidden: Option<HiddenParting>,
    parting: Option<Parting>,
    path_parting: Option<Parting>,
}

impl Walk {
    fn new(failing: &Record, changes: &[&Change], passing: &Record, agreement: Agreement) -> Self {
        let mut walk = Self::by_rows(failing, changes, passing, agreement.through);
        let is_hidden = |&to: &u64| walk.parting.as_ref().is_none_or(|it| it.number > to);
        if let Some(to) = agreement.broken_by.filter(is_hidden) {
            let from = agreement.through + 1;
            (walk.hidden, walk.shared) = (Some(HiddenParting { from, to }), agreement.through);
        }
        walk
    }

    /// The first `shared` changes are known to agree.
    fn by_rows(failing: &Record, changes: &[&Change], passing: &Record, shared: u64) -> Self {
        let others = passing.known_changes();
        let mut walk = Self {
            shared,
            shared_path: shared,
            ..Self::default()
        };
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
        for change in changes.iter().filter(|change| change.number > shared) {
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
    if (&change.site.file, change.site.line) != (&other.site.file, other.site.line) {
        Some(Difference::Line)
    } else if change.label() != other.label() {
        Some(Difference::Object)
    } else {
        (!change.writes_like(other)).then_some(Difference::Value)
    }
}

impl Parting {
    /// What to add where the two rows look the same.
    pub fn remark(&self) -> Option<&'static str> {
        let (failing, passing) = self.failing.as_ref().zip(self.passing.as_ref())?;
        let looks_alike = failing.after.to_string() == passing.after.to_string();
        (self.difference == Difference::Value && looks_alike)
            .then_some("(the values differ past what is shown)")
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
        )?;
        (self.remark()).map_or(Ok(()), |remark| write!(formatter, " {remark}"))
    }
}

//! A journal in a few figures and sentences.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::{Change, Record, SiteCount, Symptom};
use crate::printable;

/// The most lines that a report lists.
pub(super) const LISTED_LINES: usize = 10;
/// The most capped lines that a note names.
const NAMED_LINES: usize = 3;

/// What a journal comes to. The counts include what the caps have left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// How many changes there have been.
    pub changes: u64,
    /// How many of them have rows.
    pub kept: u64,
    /// How many tables they were to.
    pub objects: u64,
    /// How many errors have been raised.
    pub symptoms: u64,
    /// The first that nothing caught, or else the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symptom: Option<Symptom>,
    /// How many changes broke the check.
    pub broken: u64,
    /// The first of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_broken: Option<Change>,
    /// For how many changes the check could not be evaluated.
    pub check_errors: u64,
    /// The busiest lines.
    pub sites: Vec<SiteCount>,
    /// Whatever a reader must know so as not to be misled, each as a printable sentence.
    pub notes: Vec<String>,
}

impl Record {
    /// Every line that is known to have written the field, the busiest first.
    pub(super) fn sites(&self) -> Vec<SiteCount> {
        let mut lines = BTreeMap::<_, (u64, u64)>::new();
        for change in &self.changes {
            let line = (&change.site.file, change.site.line);
            lines.entry(line).or_default().0 += 1;
        }
        for capped in &self.tally.capped {
            lines.entry((&capped.file, capped.line)).or_default().1 = capped.omitted;
        }
        let sites = lines.into_iter().map(|(line, (kept, omitted))| SiteCount {
            file: Arc::clone(line.0),
            line: line.1,
            changes: kept.saturating_add(omitted),
            omitted,
        });
        let mut sites: Vec<_> = sites.collect();
        sites.sort_by_key(|site| Reverse(site.changes));
        sites
    }

    /// Sums it up.
    pub fn report(&self) -> Report {
        let (tally, mut sites) = (&self.tally, self.sites());
        sites.truncate(LISTED_LINES);
        let notes = [
            self.note_on_changes(),
            self.note_on_symptoms(),
            self.note_on_check(),
        ];
        let notes = tally
            .notes
            .iter()
            .cloned()
            .chain(notes.into_iter().flatten());
        Report {
            changes: tally.changes,
            kept: self.changes.len() as u64,
            objects: tally.objects,
            symptoms: tally.symptoms,
            symptom: self.uncaught().or(self.symptoms.first()).cloned(),
            broken: tally.broken,
            first_broken: self.first_broken().cloned(),
            check_errors: tally.check_errors,
            sites,
            notes: notes.map(printable).collect(),
        }
    }

    /// A run that is not over, or was killed, may have gone on after its last tally.
    fn so_far(&self) -> &'static str {
        if self.end.is_some() { "" } else { " so far" }
    }

    fn note_on_changes(&self) -> Option<String> {
        let (all, capped) = (self.tally.changes, &self.tally.capped);
        let omitted = all
            .checked_sub(self.changes.len() as u64)
            .filter(|&n| n > 0)?;
        let mut lines: Vec<_> = (capped.iter().take(NAMED_LINES))
            .map(|site| format!("; {} at {}:{}", site.omitted, site.file, site.line))
            .collect();
        lines.extend((capped.len() > NAMED_LINES).then(|| "; more elsewhere".to_owned()));
        Some(format!(
            "{omitted} of the {all} changes{} have no row, with a cap of {} for each line{}",
            self.so_far(),
            self.header.site_cap,
            lines.concat()
        ))
    }

    fn note_on_symptoms(&self) -> Option<String> {
        let all = self.tally.symptoms;
        let omitted = all
            .checked_sub(self.symptoms.len() as u64)
            .filter(|&n| n > 0)?;
        Some(format!(
            "{omitted} of the {all} errors{} have no row, with a cap of {} for each line",
            self.so_far(),
            self.header.site_cap
        ))
    }

    fn note_on_check(&self) -> Option<String> {
        let count = Some(self.tally.check_errors).filter(|&count| count > 0)?;
        let mut known = self.known_changes();
        known.sort_by_key(|change| change.is_excused);
        let example = known.into_iter().find_map(|change| {
            let Change { before, after, .. } = change;
            let error = change.check_error.as_ref()?;
            Some(format!(", such as {before} -> {after}: {error}"))
        });
        Some(format!(
            "the check could not be evaluated for {count} of the changes{}",
            example.unwrap_or_default()
        ))
    }
}

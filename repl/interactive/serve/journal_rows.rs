//! The wording of a journal.

use std::fmt;

use moonstep_debugger::journal::{Change, Journal, Record, Symptom};
use moonstep_debugger::printable;

const SHOWN_CALLERS: usize = 3;

/// A heading, the last `shown` rows, and the notes.
pub fn describe(field: &str, journal: &Journal, shown: usize) -> Vec<String> {
    journal.flush();
    let record = journal.record();
    let report = record.report();
    let mut heading = format!("journal of {field}: {}", counted(report.changes, "change"));
    if report.changes > 0 {
        heading += &format!(" to {}", counted(report.objects, "table"));
    }
    if record.header.change_check.is_some() {
        heading += &format!(", {} breaking the check", report.broken);
    }
    if report.symptoms > 0 {
        heading += &format!(", {}", counted(report.symptoms, "error"));
    }
    let mut lines = vec![heading];
    let rows = rows(&record);
    let earlier = rows.len().saturating_sub(shown);
    if earlier > 0 {
        let file = journal
            .path()
            .map(|path| format!(", as does {}", path.display()));
        lines.push(printable(format!(
            "  ({}; .journal last {} shows all{})",
            counted(earlier as u64, "earlier row"),
            rows.len(),
            file.unwrap_or_default()
        )));
    }
    let is_broken = |row: &&Row| matches!(row, Row::Change(change) if change.broke_check);
    let mut last = earlier
        .checked_sub(1)
        .map_or(0, |index| rows[index].changes());
    if let Some(row) = rows[..earlier].iter().find(is_broken) {
        lines.extend([format!("  {row}"), "  ...".to_owned()]);
    }
    for row in &rows[earlier..] {
        let skipped = row.changes() - last - u64::from(matches!(row, Row::Change(_)));
        if skipped > 0 {
            lines.push(format!("  ({} past a cap)", counted(skipped, "change")));
        }
        lines.push(format!("  {row}"));
        last = row.changes();
    }
    lines.extend(report.notes);
    lines
}

enum Row<'a> {
    Change(&'a Change),
    Symptom(&'a Symptom),
}

impl Row<'_> {
    /// How many changes there have been, with this one.
    fn changes(&self) -> u64 {
        match self {
            Self::Change(change) => change.number,
            Self::Symptom(symptom) => symptom.changes_before,
        }
    }
}

/// The changes and the errors, in order of time.
fn rows(record: &Record) -> Vec<Row<'_>> {
    let changes = record.known_changes().into_iter().map(Row::Change);
    let mut rows: Vec<_> = changes
        .chain(record.symptoms.iter().map(Row::Symptom))
        .collect();
    rows.sort_by_key(Row::changes);
    rows
}

impl fmt::Display for Row<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let site = match self {
            Self::Change(change) => change.fmt(formatter).map(|()| &change.site),
            Self::Symptom(symptom) => symptom.fmt(formatter).map(|()| &symptom.site),
        }?;
        for (index, caller) in site.callers().iter().enumerate() {
            match index {
                0 => write!(formatter, "; from {caller}")?,
                SHOWN_CALLERS => return formatter.write_str(", ..."),
                _ => write!(formatter, ", {caller}")?,
            }
        }
        Ok(())
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

//! Deciding which changes and errors get rows, and counting the rest.
//!
//! A line has a cap, and so has the journal. Neither may hide a failure, so the first changes that
//! break the check and the first errors get rows anyway, and so do the changes just before them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use super::encoder::Encoder;
use super::file::JournalFile;
use super::kept::Kept;
use super::row::{Place, Row, Tally};
use super::value::Spares;
use super::{Change, End, Header, MAX_BYTES, MAX_ROWS, Record, Site, SiteCount, Symptom};
use crate::Error;

/// The most rows for one line, unless a request says otherwise.
pub const DEFAULT_SITE_CAP: u64 = 1000;
/// How many changes before a failure get rows past a cap.
const RECENT_CHANGES: usize = 10;
/// How many failures of each kind are shown so.
const SHOWN_FAILURES: u64 = 10;
/// The most lines that a tally names.
const LISTED_LINES: usize = 20;

#[derive(Clone, Copy, Default)]
struct Line {
    changes: u64,
    omitted: u64,
    symptoms: u64,
}

/// Finds a site's line with no handle made, since that takes two atomic steps.
struct PlaceOf<'a>(&'a Site);

impl Hash for PlaceOf<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.0.file, self.0.line).hash(state);
    }
}

impl hashbrown::Equivalent<Place> for PlaceOf<'_> {
    fn equivalent(&self, (file, line): &Place) -> bool {
        *line == self.0.line && *file == self.0.file
    }
}

/// What only the recorder knows.
#[derive(Clone, Default)]
pub(super) struct Notes {
    pub all: Vec<String>,
    /// See [`Record::omission`].
    pub omission: Option<String>,
}

pub(super) struct Keeper {
    /// All but its changes, which are `kept`.
    record: Record,
    kept: Kept,
    file: Option<JournalFile>,
    /// The text of a file that is to [take another's place](Self::replace).
    draft: Option<Vec<u8>>,
    lines: hashbrown::HashMap<Place, Line, foldhash::fast::RandomState>,
    /// The newest changes that a cap has left out.
    recent: VecDeque<Change>,
    bytes: u64,
    capped_lines: usize,
    uncaught: u64,
    lines_with_errors: u64,
    /// The recorder's, as of the last flush.
    notes: Notes,
    /// The last tally that was written.
    written: Tally,
    encoder: Encoder,
}

impl Keeper {
    pub fn new(header: Header, file: Option<JournalFile>) -> Self {
        Self::with_output(header, file, None)
    }

    /// An empty one for the same run, which can [replace](Self::replace) this one.
    pub fn afresh(&self) -> Self {
        let draft = self.file.as_ref().map(|_| Vec::new());
        Self::with_output(self.record.header.clone(), None, draft)
    }

    /// Takes on another's rows in place of its own. Its file is never without one or the other.
    pub fn replace(&mut self, other: &mut Self) -> Result<(), Error> {
        if let (Some(file), Some(draft)) = (&self.file, other.draft.take()) {
            other.file = Some(file.replaced_by(&draft)?);
        }
        std::mem::swap(self, other);
        Ok(())
    }

    fn with_output(header: Header, file: Option<JournalFile>, draft: Option<Vec<u8>>) -> Self {
        let mut keeper = Self {
            record: Record::new(header.clone()),
            kept: Kept::default(),
            file,
            draft,
            lines: Default::default(),
            recent: VecDeque::new(),
            bytes: 0,
            capped_lines: 0,
            uncaught: 0,
            lines_with_errors: 0,
            notes: Notes::default(),
            written: Tally::default(),
            encoder: Encoder::default(),
        };
        keeper.write(&Row::Header(Cow::Owned(header)));
        keeper
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| &*file.path)
    }

    pub fn change_count(&self) -> u64 {
        self.record.tally.changes
    }

    pub fn end(&self) -> Option<&End> {
        self.record.end.as_ref()
    }

    pub fn has_flushed_notes(&self) -> bool {
        !self.notes.all.is_empty()
    }

    fn has_ended(&self) -> bool {
        self.end().is_some()
    }

    fn is_full(&self) -> bool {
        let rows = self.kept.count() + self.record.symptoms.len();
        rows as u64 >= MAX_ROWS || self.bytes >= MAX_BYTES
    }

    /// Changes a line's counts, and returns them. A full journal takes on no new lines.
    fn count(&mut self, site: &Site, update: impl FnOnce(&mut Line)) -> Line {
        let (is_full, mut spare) = (self.is_full(), Line::default());
        let line = match self.lines.get_mut(&PlaceOf(site)) {
            Some(line) => line,
            None if is_full => &mut spare,
            None => self.lines.entry(site.place()).or_default(),
        };
        update(line);
        *line
    }

    /// Gives a change its number, and a row if it may have one.
    pub fn add_change(&mut self, mut change: Change, objects: u64, spares: &mut Spares) {
        if self.has_ended() {
            return;
        }
        let (is_full, cap) = (self.is_full(), self.record.header.site_cap);
        let tally = &mut self.record.tally;
        tally.changes += 1;
        tally.objects = objects;
        tally.broken += u64::from(change.broke_check);
        tally.check_errors += u64::from(change.check_error.is_some());
        change.number = tally.changes;
        tally.unjudged += u64::from(change.is_unjudged());
        let is_failure = (change.broke_check && tally.broken <= SHOWN_FAILURES)
            || (change.is_unjudged() && tally.unjudged == 1);
        let mut is_omitted = false;
        let line = self.count(&change.site, |line| {
            line.changes += 1;
            is_omitted = !is_failure && (is_full || line.changes > cap);
            line.omitted += u64::from(is_omitted);
        });
        if is_omitted || self.record.tally.trail.is_some() {
            let Record { header, tally, .. } = &mut self.record;
            let so_far = || Change::trail(&self.kept.unpack(), &header.program);
            change.add_to(tally.trail.get_or_insert_with(so_far), &header.program);
        }
        if is_failure {
            self.keep_recent();
            self.keep(change, spares);
            self.flush_rows();
        } else if !is_omitted {
            self.keep(change, spares);
        } else {
            if self.recent.len() == RECENT_CHANGES {
                self.recent.pop_front();
            }
            self.recent.push_back(change);
            // A run that is killed must not leave a file that seems to have all its changes.
            if line.omitted == 1 && self.capped_lines < LISTED_LINES {
                self.capped_lines += 1;
                self.write_tally(self.notes.clone());
            }
        }
    }

    pub fn add_symptom(&mut self, symptom: Symptom) {
        if self.has_ended() {
            return;
        }
        self.record.tally.symptoms += 1;
        let count = self
            .count(&symptom.site, |line| line.symptoms += 1)
            .symptoms;
        let failures = match symptom.is_caught {
            true if count > 1 => None,
            true => Some(&mut self.lines_with_errors),
            false => Some(&mut self.uncaught),
        };
        let is_failure = failures.is_some_and(|failures| {
            *failures += 1;
            *failures <= SHOWN_FAILURES
        });
        if is_failure {
            self.keep_recent();
        } else if self.is_full() || count > self.record.header.site_cap {
            return;
        }
        self.write(&Row::Symptom(Cow::Borrowed(&symptom)));
        self.record.symptoms.push(symptom);
        if is_failure {
            self.flush_rows();
        }
    }

    fn keep(&mut self, change: Change, spares: &mut Spares) {
        self.write(&Row::Change(Cow::Borrowed(&change)));
        self.kept.add(change, spares);
    }

    /// Gives rows to those of the last few changes that have none.
    fn keep_recent(&mut self) {
        for change in std::mem::take(&mut self.recent) {
            if self.is_recent(&change) {
                self.count(&change.site, |line| {
                    line.omitted = line.omitted.saturating_sub(1)
                });
                self.keep(change, &mut Spares::default());
            }
        }
    }

    fn is_recent(&self, change: &Change) -> bool {
        self.change_count() - change.number <= RECENT_CHANGES as u64
    }

    fn write(&mut self, row: &Row) {
        let line = self.encoder.encode(row);
        self.bytes += line.len() as u64;
        if let Some(file) = &mut self.file {
            file.append(line);
        } else if let Some(draft) = &mut self.draft {
            draft.extend_from_slice(line);
        }
    }

    fn flush_rows(&self) {
        self.file.iter().for_each(JournalFile::flush);
    }

    fn tally(&self, notes: Notes) -> Tally {
        let (mut notes, omission) = (notes.all, notes.omission);
        let capped = self.lines.iter().filter(|(_, line)| line.omitted > 0);
        let mut capped: Vec<_> = capped.collect();
        capped.sort_by_key(|&(place, line)| (Reverse(line.omitted), place));
        let capped = (capped.into_iter().take(LISTED_LINES)).map(|(place, line)| SiteCount {
            file: Arc::clone(&place.0),
            line: place.1,
            changes: line.changes,
            omitted: line.omitted,
        });
        if self.is_full() {
            notes.push(format!(
                "the journal is full, at {MAX_ROWS} rows or {} MB, and has since kept only failures",
                MAX_BYTES >> 20
            ));
        }
        if let Some(problem) = self.file.as_ref().and_then(JournalFile::problem) {
            notes.push(format!("the journal's file lacks its last rows: {problem}"));
        }
        let recent = self.recent.iter().filter(|change| self.is_recent(change));
        Tally {
            capped: capped.collect(),
            recent: recent.cloned().collect(),
            notes,
            omission,
            ..self.record.tally.clone()
        }
    }

    fn write_tally(&mut self, notes: Notes) {
        let tally = self.tally(notes);
        if tally != self.written {
            self.write(&Row::Tally(Cow::Borrowed(&tally)));
            self.written = tally;
        }
    }

    pub fn flush(&mut self, notes: Notes) {
        if !self.has_ended() && self.bytes < 2 * MAX_BYTES {
            self.notes.clone_from(&notes);
            self.write_tally(notes);
        }
        self.flush_rows();
    }

    /// Flushes it for a recorder that cannot be asked for its notes.
    pub fn flush_again(&mut self) {
        self.flush(self.notes.clone());
    }

    /// Finishes it in the same way.
    pub fn cut_short(&mut self, end: End) {
        self.finish(end, self.notes.clone());
    }

    pub fn finish(&mut self, end: End, notes: Notes) {
        if self.has_ended() {
            return;
        }
        if end.is_failure {
            self.keep_recent();
        }
        self.write_tally(notes);
        self.write(&Row::End(Cow::Borrowed(&end)));
        self.record.end = Some(end);
        self.flush_rows();
    }

    pub fn record(&self, notes: Notes) -> Record {
        let tally = self.tally(notes);
        Record {
            tally,
            changes: self.kept.unpack(),
            ..self.record.clone()
        }
        .settled()
    }
}

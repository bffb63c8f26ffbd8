//! A journal's contents, and reading them from its file.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::row::{Row, Tally};
use super::trail::Trail;
use super::{Change, End, Header, MAX_BYTES, Symptom, VERSION};
use crate::{Error, bounded_file, printable};

/// The rows that no cap may hide, and the header, come on top of [`MAX_BYTES`].
const MAX_FILE_BYTES: usize = 4 * MAX_BYTES as usize;

/// What a journal holds at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The run, and what was asked.
    pub header: Header,
    /// The changes that have rows, in order of number.
    pub changes: Vec<Change>,
    /// The errors that have rows, in order.
    pub symptoms: Vec<Symptom>,
    /// Nothing if the run goes on, or was killed.
    pub end: Option<End>,
    pub(super) tally: Tally,
}

impl Record {
    pub(super) fn new(header: Header) -> Self {
        Self {
            header,
            changes: Vec::new(),
            symptoms: Vec::new(),
            end: None,
            tally: Tally::default(),
        }
    }

    /// Reads a journal's file, up to its last whole row.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = bounded_file::read(path, MAX_FILE_BYTES).map_err(|error| error.to_string());
        bytes.and_then(|bytes| Self::decode(&bytes)).map_err(|why| {
            Error::Invalid(printable(format!(
                "cannot read the journal {}: {why}",
                path.display()
            )))
        })
    }

    /// Gives the file of its program another name in the places of its changes.
    pub fn rename_program(&mut self, name: &str) {
        let (old, new) = (
            std::mem::replace(&mut self.header.program, name.to_owned()),
            Arc::from(name),
        );
        let changes = self.changes.iter_mut().chain(&mut self.tally.recent);
        let files = changes.map(|change| &mut Arc::make_mut(&mut change.site).file);
        let files = files.chain(self.tally.capped.iter_mut().map(|site| &mut site.file));
        files
            .filter(|file| ***file == *old)
            .for_each(|file| *file = Arc::clone(&new));
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let mut lines = lines.filter(|line| line.ends_with(b"\n"));
        let first = lines.next().ok_or("it has no whole row")?;
        if let Ok(Versioned { version }) = serde_json::from_slice(first)
            && version != VERSION
        {
            return Err(format!(
                "it is of version {version}, and this Moonstep reads version {VERSION}"
            ));
        }
        let Ok(Row::Header(header)) = serde_json::from_slice(first) else {
            return Err("its first row is no journal's header".to_owned());
        };
        let mut record = Self::new(header.into_owned());
        for (number, line) in (2u64..).zip(lines) {
            let row = serde_json::from_slice(line);
            match row.map_err(|error| format!("row {number} is damaged: {error}"))? {
                Row::Change(change) => record.changes.push(change.into_owned()),
                Row::Symptom(symptom) => record.symptoms.push(symptom.into_owned()),
                Row::Tally(tally) => record.tally = tally.into_owned(),
                Row::End(end) => record.end = Some(end.into_owned()),
                Row::Header(_) | Row::Unknown => {}
            }
        }
        Ok(record.settled())
    }

    /// Puts in their places the rows that were written late, and counts those after the last tally.
    pub(super) fn settled(mut self) -> Self {
        self.changes.sort_by_key(|change| change.number);
        let (changes, tally) = (&self.changes, &mut self.tally);
        let count = |test: fn(&Change) -> bool| changes.iter().filter(|it| test(it)).count() as u64;
        let numbers = changes.last().map(|change| change.number).into_iter();
        let numbers = numbers.chain(self.symptoms.last().map(|symptom| symptom.changes_before));
        tally.changes = numbers.fold(tally.changes, u64::max);
        tally.symptoms = tally.symptoms.max(self.symptoms.len() as u64);
        tally.broken = tally.broken.max(count(|change| change.broke_check));
        tally.check_errors = (tally.check_errors).max(count(|change| change.check_error.is_some()));
        let objects: foldhash::HashSet<_> = changes.iter().map(|change| &change.object).collect();
        tally.objects = tally.objects.max(objects.len() as u64);
        (tally.recent).retain(|recent| {
            changes
                .binary_search_by_key(&recent.number, |it| it.number)
                .is_err()
        });
        self
    }

    /// How many changes there have been, with those that a cap has left out.
    pub fn change_count(&self) -> u64 {
        self.tally.changes
    }

    /// The changes that have rows and the newest of those that have none, in order.
    pub fn known_changes(&self) -> Vec<&Change> {
        let mut known: Vec<_> = self.changes.iter().chain(&self.tally.recent).collect();
        known.sort_by_key(|change| change.number);
        known
    }

    /// The first change that broke the check. No cap hides it.
    pub fn first_broken(&self) -> Option<&Change> {
        self.changes.iter().find(|change| change.broke_check)
    }

    /// How many changes are [unjudged](Change::is_unjudged). No cap hides the first.
    pub fn unjudged_count(&self) -> u64 {
        self.tally.unjudged
    }

    /// Why there may have been changes that were neither counted nor checked, if that is so.
    pub fn omission(&self) -> Option<&str> {
        self.tally.omission.as_deref()
    }

    pub(super) fn trail(&self) -> Cow<'_, Trail> {
        let of_rows = || Cow::Owned(Change::trail(&self.changes, &self.header.program));
        (self.tally.trail.as_ref()).map_or_else(of_rows, Cow::Borrowed)
    }

    /// Whether two runs have made the same changes, whichever of those have rows.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.trail() == other.trail()
    }

    /// The first error that nothing caught. No cap hides it.
    pub fn uncaught(&self) -> Option<&Symptom> {
        self.symptoms.iter().find(|symptom| !symptom.is_caught)
    }
}

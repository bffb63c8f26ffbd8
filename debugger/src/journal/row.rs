//! The rows of a journal, as its file has them.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Value;
use super::digest::hash;
use super::labels::Labels;
use super::trail::Trail;
use crate::{Position, printable};

/// The version of the file's format.
pub const VERSION: u32 = 1;

/// One line of the file.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum Row<'a> {
    Header(Cow<'a, Header>),
    Change(Cow<'a, Change>),
    Symptom(Cow<'a, Symptom>),
    Tally(Cow<'a, Tally>),
    End(Cow<'a, End>),
    /// A kind that a later release has added.
    #[serde(other)]
    Unknown,
}

/// After this many rows, only failures get any more.
pub const MAX_ROWS: u64 = 100_000;
/// The same for the bytes in those rows.
pub const MAX_BYTES: u64 = 64 << 20;

/// The first row: all that it takes to run the same again, and what was asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    /// The format's [`VERSION`].
    pub version: u32,
    /// Names the file.
    pub run_id: String,
    /// The run's seed.
    pub seed: u64,
    /// The script.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// The environment variables that were set for it, without their values.
    pub env_names: Vec<String>,
    /// What is journalled.
    pub field: Option<String>,
    /// What the caller expected.
    pub hypothesis: Option<String>,
    /// What every change should make true.
    pub change_check: Option<String>,
    /// The most rows for one line.
    pub site_cap: u64,
}

/// Where something happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// The source of the innermost Lua function, or `[host]` if there is none.
    pub file: Arc<str>,
    /// Its line, or 0.
    pub line: u32,
    /// The innermost calls first. If there are more, the last is `...`.
    pub stack: Vec<Arc<str>>,
}

/// One write to the field, which may leave the value as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// It counts from 1. The changes that a cap leaves out have numbers too.
    pub number: u64,
    /// When.
    pub position: Position,
    /// The table, such as `Shelf#2`. Tables count in the order of their first changes.
    pub object: String,
    /// The value that it had.
    pub before: Value,
    /// The value that it got.
    pub after: Value,
    /// Of all of that value, where the row shows only a part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_digest: Option<u32>,
    /// Whether some of that value is in neither the row nor the digest.
    #[serde(
        rename = "partial",
        default,
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub is_partial: bool,
    /// Where.
    #[serde(flatten)]
    pub site: Arc<Site>,
    /// The native function that wrote it, or `__newindex` for the table behind a proxy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<Arc<str>>,
    /// Whether the check was false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub broke_check: bool,
    /// Why the check was neither true nor false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_error: Option<Arc<str>>,
    /// Whether that was only because a first value has a nil `before`.
    #[serde(
        rename = "excused",
        default,
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub is_excused: bool,
}

/// How often one line has written the field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SiteCount {
    /// Its source.
    pub file: Arc<str>,
    /// Its number.
    pub line: u32,
    /// All its changes.
    pub changes: u64,
    /// Those of them that have no row.
    pub omitted: u64,
}

/// An error that the program raised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Symptom {
    /// When.
    pub position: Position,
    /// Its message, or a look at its value.
    pub message: String,
    /// Whether the program caught it.
    #[serde(rename = "caught")]
    pub is_caught: bool,
    /// Where.
    #[serde(flatten)]
    pub site: Arc<Site>,
    /// How many changes came before it.
    pub changes_before: u64,
}

/// What the other rows do not show. Each one replaces those before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Tally {
    pub changes: u64,
    pub objects: u64,
    pub symptoms: u64,
    pub broken: u64,
    pub check_errors: u64,
    /// Those of them that are not excused.
    #[serde(skip_serializing_if = "is_zero")]
    pub unjudged: u64,
    /// The first of the notes that say that changes may be missing even from the counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omission: Option<String>,
    /// Nothing until a cap has left a change out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail: Option<Trail>,
    /// The lines that have lost the most changes to a cap.
    pub capped: Vec<SiteCount>,
    /// The newest changes that have no row.
    pub recent: Vec<Change>,
    pub notes: Vec<String>,
}

pub(crate) fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// The last row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    /// How the run ended, such as `exited with code 0`.
    pub outcome: String,
    /// Whether that is a failure. The last changes then get rows, whatever the caps.
    #[serde(rename = "failed")]
    pub is_failure: bool,
}

/// A file and a line.
pub(super) type Place = (Arc<str>, u32);

impl Change {
    /// Whether the check has failed to say if it is sound.
    pub fn is_unjudged(&self) -> bool {
        self.check_error.is_some() && !self.is_excused
    }

    /// Adds what is compared of it. Two runs may spell the name of their `program` differently.
    pub(super) fn add_to(&self, trail: &mut Trail, program: &str) {
        let file = Some(&*self.site.file).filter(|&file| file != program);
        let (line, value) = (self.site.line, self.after.likeness());
        let digest = hash((file, line, self.label(), value, self.after_digest));
        trail.add(digest, self.is_partial);
    }

    /// The trail of some changes, up to the first that is missing.
    pub(super) fn trail(changes: &[Self], program: &str) -> Trail {
        let mut trail = Trail::default();
        let unbroken = (changes.iter().zip(1..)).take_while(|(it, number)| it.number == *number);
        unbroken.for_each(|(change, _)| change.add_to(&mut trail, program));
        trail
    }

    /// Its object, if another run would call that the same.
    pub(super) fn label(&self) -> Option<&str> {
        Some(&*self.object).filter(|label| !label.contains(Labels::UNNUMBERED))
    }

    /// Whether no difference can be seen between the values that two runs have written.
    pub fn writes_like(&self, other: &Self) -> bool {
        let digests = self.after_digest.zip(other.after_digest);
        self.after.is_like(&other.after) && digests.is_none_or(|(own, other)| own == other)
    }
}

impl Site {
    pub(super) fn place(&self) -> Place {
        (Arc::clone(&self.file), self.line)
    }

    /// The calls that led to the function of its line, the nearest first.
    pub fn callers(&self) -> &[Arc<str>] {
        let own = format!("{}:{} ", self.file, self.line);
        let index = self.stack.iter().position(|call| call.starts_with(&own));
        index.map_or(&[], |index| &self.stack[index + 1..])
    }
}

/// A file may have been edited, so its text is made printable once more.
impl fmt::Display for Site {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", printable(&*self.file), self.line)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            position,
            before,
            after,
            site,
            ..
        } = self;
        let object = printable(&self.object);
        write!(
            formatter,
            "{position} {object} {before} -> {after} at {site}"
        )?;
        if let Some(via) = &self.via {
            write!(formatter, " via {}", printable(&**via))?;
        }
        if self.broke_check {
            formatter.write_str(" (breaks the check)")?;
        }
        Ok(())
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.is_caught { "caught" } else { "uncaught" };
        let (position, site, message) = (self.position, &self.site, printable(&self.message));
        let message = message
            .strip_prefix(&format!("{site}: "))
            .unwrap_or(&message);
        write!(formatter, "{position} {kind} error at {site}: {message}")
    }
}

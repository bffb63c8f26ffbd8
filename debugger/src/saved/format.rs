//! The JSON of the saved state. The book's page on stored formats describes it.
//!
//! An unknown field is damage, since writing the file again would drop it. So any new field
//! needs a new version. A file has the oldest version that holds its contents, so that the
//! releases before go on reading it for as long as they can.

use std::collections::HashSet;
use std::io;
use std::num::NonZeroU32;
use std::ops::Not;
use std::path::Path;

use moonstep_vm::host::os_text;
use serde::{Deserialize, Serialize};

use super::anchor::{Anchor, Lines};
use super::{EntryId, MAX_BYTES, MAX_ENTRIES, Place, SavedDisplay, Settings, Whereabouts};
use crate::bounded_file;
use crate::text::printable;

const FIRST_VERSION: u64 = 1;
/// The newest version, which adds columns.
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contents {
    version: u64,
    pub breakpoints: Vec<Record>,
    pub displays: Vec<SavedDisplay>,
}

/// A breakpoint. It has either a function, or a file, a line and perhaps a column.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Record {
    pub id: EntryId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<StoredPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hit_count: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    log_message: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    disabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a file must be a string or a list of bytes")]
pub(super) enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl Contents {
    pub fn empty() -> Self {
        Self {
            version: FIRST_VERSION,
            breakpoints: Vec::new(),
            displays: Vec::new(),
        }
    }

    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a version")]
        struct Header {
            version: u64,
        }

        let text = bounded_file::text(bytes).map_err(damaged)?;
        match serde_json::from_str::<Header>(text)
            .map_err(damaged)?
            .version
        {
            FIRST_VERSION..=VERSION => {}
            0 => return Err(damaged("there is no version 0")),
            newer => {
                return Err(io::Error::other(format!(
                    "it has version {newer}, from a newer Moonstep; this one reads up to version {VERSION}"
                )));
            }
        }
        let contents: Self = serde_json::from_str(text).map_err(damaged)?;
        contents.check().map_err(damaged)?;
        Ok(contents)
    }

    /// Refuses whatever reading would refuse.
    pub fn encode(&mut self) -> io::Result<Vec<u8>> {
        let has_column = self.breakpoints.iter().any(|it| it.column.is_some());
        self.version = if has_column { VERSION } else { FIRST_VERSION };
        self.check().map_err(io::Error::other)?;
        let mut bytes = serde_json::to_vec_pretty(self)?;
        bytes.push(b'\n');
        if bytes.len() > MAX_BYTES {
            // Layout alone must not keep an entry from being removed from a full file.
            bytes = serde_json::to_vec(self)?;
        }
        bounded_file::check_size(bytes.len() as u64, MAX_BYTES)
            .map_err(|problem| io::Error::other(format!("it would be {problem}")))?;
        Ok(bytes)
    }

    pub fn ids(&self) -> impl Iterator<Item = &EntryId> {
        let breakpoints = self.breakpoints.iter().map(|record| &record.id);
        breakpoints.chain(self.displays.iter().map(|display| &display.id))
    }

    fn check(&self) -> Result<(), String> {
        if self.ids().count() > MAX_ENTRIES {
            return Err(format!("more than the limit of {MAX_ENTRIES} entries"));
        }
        let mut seen = HashSet::new();
        if let Some(EntryId(id)) = self.ids().find(|&id| !seen.insert(id)) {
            return Err(format!("two entries have the id {id}"));
        }
        for record in &self.breakpoints {
            match (&record.function, &record.file, record.line, record.column) {
                (Some(_), None, None, None) | (None, Some(_), Some(_), _) => {}
                _ => {
                    let id = &record.id.0;
                    return Err(format!(
                        "breakpoint {id} needs either a function, or a file and a line"
                    ));
                }
            }
        }
        Ok(())
    }
}

fn damaged(problem: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("it is damaged ({problem}); mend or delete it"))
}

impl Record {
    /// A record that has no place yet.
    pub fn new(id: EntryId, settings: Settings) -> Self {
        let mut record = Self {
            id,
            function: None,
            file: None,
            line: None,
            column: None,
            condition: None,
            hit_count: None,
            log_message: None,
            disabled: false,
            anchor: None,
        };
        record.set(settings);
        record
    }

    pub fn place(&self, root: &Path) -> Place {
        let (Some(file), Some(line)) = (&self.file, self.line) else {
            return Place::Function(self.function.clone().unwrap_or_default());
        };
        let file = match file {
            StoredPath::Text(text) => root.join(text).components().collect(),
            StoredPath::Bytes(bytes) => root.join(os_text(bytes)),
        };
        Place::Line {
            file,
            line: line.get(),
            column: self.column.map(NonZeroU32::get),
        }
    }

    /// Goes to where its line is now, and is anchored there, unless that line is gone.
    pub fn follow(&mut self, lines: &Lines) -> Whereabouts {
        let (Some(anchor), Some(from)) = (&self.anchor, self.line.map(NonZeroU32::get)) else {
            return Whereabouts::Unmoved;
        };
        let Some(line) = anchor.follow(lines, from) else {
            return Whereabouts::Gone(format!("its line is gone: {}", printable(&anchor.text)));
        };
        let column = (self.column).map(|column| anchor.follow_column(lines, line, column.get()));
        (self.line, self.column) = (NonZeroU32::new(line), column.and_then(NonZeroU32::new));
        self.anchor = Anchor::new(lines, line, column.is_some());
        if line == from {
            Whereabouts::Unmoved
        } else {
            Whereabouts::Moved { from }
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            condition: self.condition.clone(),
            hit_count: self.hit_count.clone(),
            log_message: self.log_message.clone(),
            enabled: !self.disabled,
        }
    }

    pub fn set(&mut self, settings: Settings) {
        self.condition = settings.condition;
        self.hit_count = settings.hit_count;
        self.log_message = settings.log_message;
        self.disabled = !settings.enabled;
    }
}

impl From<&Path> for StoredPath {
    fn from(path: &Path) -> Self {
        match path.to_str() {
            // A file that is shared through version control must suit every system.
            Some(text) => Self::Text(text.replace(std::path::MAIN_SEPARATOR, "/")),
            None => Self::Bytes(path.as_os_str().as_encoded_bytes().to_owned()),
        }
    }
}

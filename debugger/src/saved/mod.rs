//! The breakpoints and displays that a project keeps in `.moonstep/breakpoints.json`.
//!
//! A [`Store`] holds nothing in memory. Each change takes a lock, reads the file, changes its own
//! entries and replaces the file whole, so debuggers that share a project keep each other's entries,
//! and a file that cannot be read is never written.
//!
//! Saved text comes from a file that anyone may have written. It is returned as it is: evaluate it
//! only read-only, and show it through [`printable`].

mod anchor;
mod disk;
mod format;
mod keeper;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::bounded_file::{self, MEBIBYTE, complaint};
use crate::project::{OWN_FOLDER, canonical, nearest_with};
use crate::text::printable;
use anchor::{Anchor, Lines};
use format::{Contents, Record};
pub use keeper::{Keeper, Notice};

/// The most bytes of the file.
pub const MAX_BYTES: usize = MEBIBYTE;

/// The most breakpoints and displays, together.
pub const MAX_ENTRIES: usize = 10_000;

/// The most bytes of a source in which lines are followed.
const MAX_SOURCE_BYTES: usize = 64 * MEBIBYTE;

/// The saved state of one project.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

/// Names an entry. It is random, so it never comes to name another, even if the file is deleted.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntryId(String);

/// Where a breakpoint was asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A line of a file.
    Line {
        /// The file. It comes back as an absolute path.
        file: PathBuf,
        /// It counts from 1.
        line: u32,
        /// A byte of the line, from 1, which picks a later statement.
        column: Option<u32>,
    },
    /// A function, by the name that the user gave.
    Function(String),
}

/// What a breakpoint does, as the user wrote it. By default it is enabled and always stops.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    /// A Lua expression.
    pub condition: Option<String>,
    /// Such as `3` or `>=3`.
    pub hit_count: Option<String>,
    /// Text with `{expression}`s.
    pub log_message: Option<String>,
    /// Whether it does anything.
    pub enabled: bool,
}

/// Everything that is saved, in the order in which it was added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Saved {
    /// The breakpoints, those that are gone too.
    pub breakpoints: Vec<SavedBreakpoint>,
    /// The displays.
    pub displays: Vec<SavedDisplay>,
}

/// A breakpoint, brought up to date with its source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedBreakpoint {
    /// What to update or remove it by.
    pub id: EntryId,
    /// Where it is now; or where it was, if it is gone.
    pub place: Place,
    /// What it does.
    pub settings: Settings,
    /// What edits to its source have done to it.
    pub whereabouts: Whereabouts,
}

/// What has become of a breakpoint's line since it was saved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    /// It is where it was. So is any function breakpoint.
    Unmoved,
    /// It has another number.
    Moved {
        /// The number that it had.
        from: u32,
    },
    /// It cannot be found, for this printable reason, and must not be set. It stays saved, as
    /// the line may come back with another branch.
    Gone(String),
}

/// An expression that is shown at each stop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedDisplay {
    /// What to remove it by.
    pub id: EntryId,
    /// A Lua expression.
    pub expression: String,
}

/// Why the file was not read or not changed: one printable line that names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Store {
    /// The store of the project that the folder `start` is in. Its root is the nearest folder
    /// with `.moonstep` or a repository, or else `start`. Nothing is made until something is saved.
    pub fn find(start: &Path) -> Self {
        let root = nearest_with(start, &[OWN_FOLDER, ".git", ".hg", ".jj"]);
        Self {
            root: root.unwrap_or_else(|| canonical(start)),
        }
    }

    /// The project's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The file, which need not exist.
    pub fn path(&self) -> PathBuf {
        disk::path(&self.root)
    }

    /// Reads the entries, and looks for each line in its source as that is now. It writes nothing.
    pub fn load(&self) -> Result<Saved, Error> {
        let mut contents = self.read()?;
        let whereabouts = self.follow(&mut contents.breakpoints);
        let breakpoints = contents.breakpoints.iter().zip(whereabouts);
        let breakpoints = breakpoints.map(|(record, whereabouts)| SavedBreakpoint {
            id: record.id.clone(),
            place: record.place(&self.root),
            settings: record.settings(),
            whereabouts,
        });
        Ok(Saved {
            breakpoints: breakpoints.collect(),
            displays: contents.displays,
        })
    }

    /// Saves where the lines are now, so that edits which can each be followed never add up to one
    /// that cannot. Those that are gone stay as they are.
    pub fn renew(&self) -> Result<(), Error> {
        let renew = |contents: &mut Contents| {
            let before = contents.breakpoints.clone();
            self.follow(&mut contents.breakpoints);
            contents.breakpoints != before
        };
        // Even a change that comes to nothing makes the folder and takes the lock.
        if renew(&mut self.read()?) {
            self.change(renew)?;
        }
        Ok(())
    }

    /// Brings each record up to date with its source, and says what has become of it.
    fn follow(&self, records: &mut [Record]) -> Vec<Whereabouts> {
        let mut all = vec![Whereabouts::Unmoved; records.len()];
        let mut by_file: HashMap<_, Vec<_>> = HashMap::new();
        for (record, whereabouts) in records.iter_mut().zip(&mut all) {
            if let (Place::Line { file, .. }, Some(_)) = (record.place(&self.root), &record.anchor)
            {
                by_file.entry(file).or_default().push((record, whereabouts));
            }
        }
        for (file, entries) in by_file {
            let text = read_source(&file);
            let lines = text.as_deref().map(Lines::new);
            for (record, whereabouts) in entries {
                *whereabouts = match &lines {
                    Ok(lines) => record.follow(lines),
                    Err(problem) => {
                        Whereabouts::Gone(format!("its file cannot be read: {problem}"))
                    }
                };
            }
        }
        all
    }

    /// Saves a breakpoint, even if there is one like it. `text` is the source that the line's
    /// number refers to, such as a loaded chunk's; without it, the file is read.
    pub fn add_breakpoint(
        &self,
        place: &Place,
        settings: Settings,
        text: Option<&[u8]>,
    ) -> Result<EntryId, Error> {
        let id = EntryId::new();
        let mut record = Record::new(id.clone(), settings);
        match place {
            Place::Function(name) => record.function = Some(name.clone()),
            Place::Line { file, line, column } => {
                let file = canonical(file);
                let text = text
                    .map(Cow::from)
                    .or_else(|| read_source(&file).ok().map(Cow::from));
                let lines = text.as_deref().map(Lines::new);
                record.anchor =
                    lines.and_then(|lines| Anchor::new(&lines, *line, column.is_some()));
                record.file = Some(file.strip_prefix(&self.root).unwrap_or(&file).into());
                record.line = NonZeroU32::new(*line);
                record.column = column.and_then(NonZeroU32::new);
            }
        }
        self.change(|contents| {
            contents.breakpoints.push(record);
            true
        })?;
        Ok(id)
    }

    /// Changes a breakpoint's settings as they are saved now, so that a change to another field
    /// by another debugger stays. Says whether the breakpoint is still there.
    pub fn update_breakpoint(
        &self,
        id: &EntryId,
        update: impl FnOnce(&mut Settings),
    ) -> Result<bool, Error> {
        self.change(|contents| {
            let Some(record) = contents
                .breakpoints
                .iter_mut()
                .find(|record| record.id == *id)
            else {
                return false;
            };
            let mut settings = record.settings();
            update(&mut settings);
            record.set(settings);
            true
        })
    }

    /// Saves a display, even if there is one like it.
    pub fn add_display(&self, expression: &str) -> Result<EntryId, Error> {
        let id = EntryId::new();
        self.change(|contents| {
            contents.displays.push(SavedDisplay {
                id: id.clone(),
                expression: expression.to_owned(),
            });
            true
        })?;
        Ok(id)
    }

    /// Removes breakpoints and displays in one change, and says whether any was still there.
    pub fn remove_all(&self, ids: &[EntryId]) -> Result<bool, Error> {
        if ids.is_empty() {
            return Ok(false);
        }
        let ids: HashSet<_> = ids.iter().collect();
        self.change(|contents| {
            let count = contents.ids().count();
            contents
                .breakpoints
                .retain(|record| !ids.contains(&record.id));
            contents
                .displays
                .retain(|display| !ids.contains(&display.id));
            contents.ids().count() < count
        })
    }

    fn read(&self) -> Result<Contents, Error> {
        disk::read(&self.root).map_err(|problem| self.error("read", problem))
    }

    fn change(&self, edit: impl FnOnce(&mut Contents) -> bool) -> Result<bool, Error> {
        disk::change(&self.root, edit).map_err(|problem| self.error("save to", problem))
    }

    fn error(&self, action: &str, problem: std::io::Error) -> Error {
        Error(format!(
            "cannot {action} {}",
            complaint(&self.path(), problem)
        ))
    }
}

fn read_source(file: &Path) -> std::io::Result<Vec<u8>> {
    bounded_file::read(file, MAX_SOURCE_BYTES)
}

impl EntryId {
    fn new() -> Self {
        Self(format!("{:016x}", fastrand::u64(..)))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            condition: None,
            hit_count: None,
            log_message: None,
            enabled: true,
        }
    }
}

/// One printable line, such as `/project/main.lua:3 if n > 1 (disabled)`.
impl fmt::Display for SavedBreakpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Place::Line { file, line, column } => {
                let file = printable(file.as_os_str().as_encoded_bytes());
                write!(formatter, "{file}:{line}")?;
                column.map_or(Ok(()), |column| write!(formatter, ":{column}"))?;
            }
            Place::Function(name) => formatter.write_str(&printable(name))?,
        }
        let Settings {
            condition,
            hit_count,
            log_message,
            enabled,
        } = &self.settings;
        for (word, text) in [("if", condition), ("hits", hit_count), ("log", log_message)] {
            if let Some(text) = text {
                write!(formatter, " {word} {}", printable(text))?;
            }
        }
        if !enabled {
            formatter.write_str(" (disabled)")?;
        }
        match &self.whereabouts {
            Whereabouts::Unmoved => Ok(()),
            Whereabouts::Moved { from } => write!(formatter, " (moved from line {from})"),
            Whereabouts::Gone(reason) => write!(formatter, " ({reason})"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

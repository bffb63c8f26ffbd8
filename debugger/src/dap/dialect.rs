//! How one client spells lines, columns and sources.
//!
//! The debugger counts lines and byte columns from 1, and knows a file by its canonical path. A
//! client counts from 0 or 1, with columns in UTF-16 units, and has its own paths or URIs.

use std::collections::HashMap;
use std::path::{Path, is_separator};

use dap::requests::{InitializeArguments, PathFormat};
use moonstep_compiler::Position;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::message::Failure;
use super::payload;
use crate::columns::{bytes_in, units_in};
use crate::source::lines;
use crate::source_map::paths::spellings;
use crate::{Session, Source};

/// The bytes that are escaped in the path of a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

pub struct Dialect {
    first_line: u32,
    first_column: u32,
    uses_uris: bool,
    pub shows_types: bool,
    /// Whether it asks for a big table a part at a time.
    pub pages: bool,
    pub takes_invalidated: bool,
    /// The client's own words for files, so that one behind a link does not open a second time.
    spelled: HashMap<Source, String>,
    /// The sources that are not files. A reference is a source's digest, so it outlasts a restart,
    /// or if that is taken the next free number.
    referenced: HashMap<u32, Source>,
}

impl Dialect {
    pub fn new(client: &InitializeArguments) -> Self {
        Self {
            first_line: client.lines_start_at1.unwrap_or(true).into(),
            first_column: client.columns_start_at1.unwrap_or(true).into(),
            uses_uris: matches!(client.path_format, Some(PathFormat::Uri)),
            shows_types: client.supports_variable_type == Some(true),
            pages: client.supports_variable_paging == Some(true),
            takes_invalidated: client.supports_invalidated_event == Some(true),
            spelled: HashMap::new(),
            referenced: HashMap::new(),
        }
    }

    pub fn read_line(&self, line: u32) -> u32 {
        line.saturating_add(1 - self.first_line)
    }

    pub fn write_line(&self, line: u32) -> u32 {
        line.saturating_sub(1 - self.first_line)
    }

    /// The byte of `text`, from 0, that a client's column stands for.
    pub fn read_offset(&self, text: impl AsRef<[u8]>, column: u32) -> usize {
        bytes_in(
            text.as_ref(),
            column.saturating_sub(self.first_column) as usize,
        )
    }

    /// The client's column for what follows `before` on its line.
    pub fn write_offset(&self, before: impl AsRef<[u8]>) -> u32 {
        units_in(before.as_ref()) as u32 + self.first_column
    }

    /// `line` is already the debugger's.
    pub fn read_column(&self, session: &Session, source: &Source, line: u32, column: u32) -> u32 {
        match session.line_unless_ascii(source, line) {
            Some(text) => self.read_offset(text, column) as u32 + 1,
            None => column.saturating_add(1 - self.first_column).max(1),
        }
    }

    pub fn write_column(&self, session: &Session, source: &Source, at: Position) -> u32 {
        let text = (at.column > 1).then(|| session.line_unless_ascii(source, at.line));
        self.write_column_in(text.flatten().as_deref(), at)
    }

    /// The same for many, in one look at the source.
    pub fn write_columns(&self, session: &Session, source: &Source, all: &[Position]) -> Vec<u32> {
        let write = |text: &[u8]| {
            let lines = Vec::from_iter(lines(text).map(|line| (!line.is_ascii()).then_some(line)));
            let line_of = |at: Position| *lines.get((at.line as usize).checked_sub(1)?)?;
            Vec::from_iter(all.iter().map(|&at| self.write_column_in(line_of(at), at)))
        };
        (session.with_text(source, write)).unwrap_or_else(|_| write(b""))
    }

    /// With no text for the line, each byte is a character.
    fn write_column_in(&self, line: Option<&[u8]>, at: Position) -> u32 {
        let offset = at.column.saturating_sub(1);
        match line {
            Some(text) => self.write_offset(&text[..text.len().min(offset as usize)]),
            None => offset + self.first_column,
        }
    }

    /// The source that a client means, which if it goes by a reference must be known.
    pub fn find_source(
        &mut self,
        source: &payload::Source,
        session: &Session,
    ) -> Result<Source, Failure> {
        let Some(reference) = source.reference() else {
            return self.read_source(source);
        };
        let found = self.look_up(reference, session);
        Ok(found.ok_or_else(|| format!("no loaded source has the reference {reference}"))?)
    }

    pub fn look_up(&self, reference: u32, session: &Session) -> Option<Source> {
        let loaded = || {
            session
                .sources()
                .into_iter()
                .find(|it| it.digest() == reference)
        };
        self.referenced.get(&reference).cloned().or_else(loaded)
    }

    fn refer_to(&mut self, source: &Source) -> u32 {
        let mut reference = source.digest();
        while self
            .referenced
            .entry(reference)
            .or_insert_with(|| source.clone())
            != source
        {
            reference = reference % i32::MAX as u32 + 1;
        }
        reference
    }

    /// Lets go of a source that is no longer loaded, which may hold a long text.
    pub fn forget(&mut self, source: &payload::Source) {
        source
            .reference()
            .and_then(|it| self.referenced.remove(&it));
    }

    fn read_source(&mut self, source: &payload::Source) -> Result<Source, Failure> {
        let text = source.path.as_ref().ok_or("the source has no path")?;
        let file = Source::file(read_path(text.as_ref()));
        self.remember(&file, text.clone());
        Ok(file)
    }

    /// Shows the file at `path` by that path from now on, unless it is relative.
    pub fn keep_spelling(&mut self, path: &Path) {
        self.remember(&Source::file(path), self.write_path(path));
    }

    fn remember(&mut self, file: &Source, text: String) {
        if read_path(text.as_ref()).is_absolute() {
            self.spelled.insert(file.clone(), text);
        }
    }

    pub fn write_source(&mut self, source: &Source) -> payload::Source {
        // A chunk may be named as a file that is not there, and a map may hold its originals.
        let file = source.path().filter(|path| path.is_file());
        let Some(path) = file.filter(|path| self.can_write(path)) else {
            return payload::Source {
                name: Some(source.name().to_owned()),
                path: None,
                source_reference: Some(self.refer_to(source) as i32),
            };
        };
        let spelled = self.spelled.get(source).cloned();
        payload::Source {
            name: path.file_name().map(|name| name.display().to_string()),
            path: Some(spelled.unwrap_or_else(|| self.write_path(path))),
            source_reference: None,
        }
    }

    /// A URI can spell any bytes, and a plain path only UTF-8.
    pub fn can_write(&self, path: &Path) -> bool {
        self.uses_uris || path.to_str().is_some()
    }

    pub fn write_path(&self, path: &Path) -> String {
        if self.uses_uris && path.is_absolute() {
            file_uri(path)
        } else {
            path.display().to_string()
        }
    }
}

/// `path` must be absolute.
fn file_uri(path: &Path) -> String {
    let parts = path
        .as_os_str()
        .as_encoded_bytes()
        .split(|&byte| is_separator(byte.into()));
    let parts: Vec<_> = parts
        .map(|part| percent_encode(part, ESCAPED).to_string())
        .collect();
    match &parts.join("/") {
        shared if cfg!(windows) && shared.starts_with("//") => format!("file:{shared}"),
        rooted if rooted.starts_with('/') => format!("file://{rooted}"),
        on_drive => format!("file:///{}", on_drive.replacen("%3A", ":", 1)),
    }
}

/// The path that a `file` URI stands for. Anything else is a path already.
pub fn read_path(path: &Path) -> std::path::PathBuf {
    match path.to_str().filter(|text| text.starts_with("file://")) {
        Some(uri) => {
            let [_, decoded] = spellings(uri);
            decoded
        }
        None => path.to_owned(),
    }
}

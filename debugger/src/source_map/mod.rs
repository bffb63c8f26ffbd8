//! Source maps (version 3): from generated Lua back to the source that it was made from.
//!
//! A map cuts each generated line into segments, and says which original line each came from.
//! Only that direction is offered. To break in an original, map every stop point of the chunk and
//! pick among those, so that breaking and stepping cannot disagree.
//!
//! A map counts from 0 and in UTF-16 units. [`SourceMap`] converts once, to the compiler's
//! [`Position`]s.

mod locate;
pub(crate) mod paths;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use moonstep_compiler::Position;

use crate::bounded_file::{self, MEBIBYTE, complaint};
use paths::Resolver;

/// The most bytes of a map, and of an original source. Decoded, a map takes many times its size.
pub const MAX_BYTES: usize = 32 * MEBIBYTE;

/// The most original sources of one chunk. Each is looked for on disk.
pub const MAX_SOURCES: usize = 10_000;

/// The map of one generated chunk.
#[derive(Debug)]
pub struct SourceMap {
    sources: Vec<OriginalSource>,
    /// In order of start.
    segments: Vec<Segment>,
}

/// A file that some of the chunk was generated from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OriginalSource {
    /// Its canonical path. The file need not exist.
    pub path: PathBuf,
    /// Its text, if the map carries it.
    pub embedded_text: Option<String>,
}

/// A line of an original source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OriginalLine {
    /// An index into [`SourceMap::sources`].
    pub source: usize,
    /// It counts from 1.
    pub line: u32,
}

/// Why a map or an original cannot be used: one printable line that names the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

#[derive(Debug)]
struct Segment {
    start: Position,
    /// None for code that the generator made up.
    original: Option<OriginalLine>,
}

impl SourceMap {
    /// Reads the map of the Lua file at `path`, whose text is `text`, if it has one: that which a
    /// closing `--# sourceMappingURL=` comment holds or names, or else the sibling `FILE.map`.
    /// Nothing is ever fetched.
    pub fn load(path: &Path, text: &[u8]) -> Result<Option<Self>, Error> {
        let Some(found) = locate::find(path, text)? else {
            return Ok(None);
        };
        Self::decode(&found.json, &found.path, text)
            .map(Some)
            .map_err(|problem| Error::in_map(&found.path, problem))
    }

    /// The sources that some code came from, each once.
    pub fn sources(&self) -> &[OriginalSource] {
        &self.sources
    }

    /// Where the code at a position came from. Only a mapping on the same line counts: the one
    /// that covers the column, or else the next, as generators leave out keywords such as `local`.
    pub fn original(&self, generated: Position) -> Option<OriginalLine> {
        let begun = self
            .segments
            .partition_point(|segment| segment.start <= generated);
        let (before, after) = self.segments.split_at(begun);
        let is_on_line = |segment: &&Segment| segment.start.line == generated.line;
        let covering = before.last().filter(is_on_line);
        covering.or(after.first().filter(is_on_line))?.original
    }

    /// Where the pieces that were generated from a line start.
    pub fn generated(&self, line: OriginalLine) -> impl Iterator<Item = Position> {
        let segments = self
            .segments
            .iter()
            .filter(move |segment| segment.original == Some(line));
        segments.map(|segment| segment.start)
    }

    fn decode(json: &[u8], map_path: &Path, text: &[u8]) -> io::Result<Self> {
        let json = bounded_file::text(json)?;
        let map = oxc_sourcemap::SourceMap::from_json_string(json).map_err(io::Error::other)?;
        let mut tokens: Vec<_> = map.get_tokens().collect();
        tokens.sort_by_key(|token| (token.get_dst_line(), token.get_dst_col()));
        let mut tokens = tokens.iter().peekable();

        let mut resolver = Resolver::new(map_path, map.get_source_root());
        let (mut sources, mut segments) = (Vec::new(), Vec::new());
        let (mut index_of_name, mut index_of_path) = (HashMap::new(), HashMap::new());
        for (line, code) in (1..).zip(crate::source::lines(text)) {
            resolver.pass_line(code);
            let mut columns = Columns::new(code);
            while let Some(token) = tokens.next_if(|token| token.get_dst_line() == line - 1) {
                let start = Position {
                    line,
                    column: columns.advance_to(token.get_dst_col()),
                };
                let named = token
                    .get_source_id()
                    .and_then(|id| Some((id, map.get_source(id)?)));
                let Some((id, name)) = named else {
                    segments.push(Segment {
                        start,
                        original: None,
                    });
                    continue;
                };
                let key = (id, resolver.module_number());
                if !index_of_name.contains_key(&key) {
                    if index_of_name.len() == MAX_SOURCES {
                        return Err(io::Error::other(format!("more than {MAX_SOURCES} sources")));
                    }
                    let path = resolver.resolve(name)?;
                    let index = *index_of_path.entry(path).or_insert_with_key(|path| {
                        sources.push(OriginalSource {
                            path: path.clone(),
                            embedded_text: map.get_source_content(id).map(str::to_owned),
                        });
                        sources.len() - 1
                    });
                    index_of_name.insert(key, index);
                }
                let original = Some(OriginalLine {
                    source: index_of_name[&key],
                    line: token.get_src_line().saturating_add(1),
                });
                segments.push(Segment { start, original });
            }
        }
        if tokens.any(|token| token.get_source_id().is_some()) {
            return Err(io::Error::other(
                "it maps lines that the Lua file lacks; generate both again",
            ));
        }
        Ok(Self { sources, segments })
    }
}

impl OriginalSource {
    /// The text to list: the map's copy, which the code was made from, or else the file's.
    pub fn text(&self) -> Result<Cow<'_, [u8]>, Error> {
        match &self.embedded_text {
            Some(text) => Ok(text.as_bytes().into()),
            None => bounded_file::read(&self.path, MAX_BYTES)
                .map(Cow::Owned)
                .map_err(|problem| {
                    Error(format!("cannot read {}", complaint(&self.path, problem)))
                }),
        }
    }
}

/// Turns rising UTF-16 columns of one line into byte columns, in one pass.
struct Columns<'a> {
    line: &'a [u8],
    bytes: usize,
    units: u32,
}

impl<'a> Columns<'a> {
    fn new(line: &'a [u8]) -> Self {
        Self {
            line,
            bytes: 0,
            units: 0,
        }
    }

    /// The byte column, from 1, that follows so many units.
    fn advance_to(&mut self, units: u32) -> u32 {
        while let Some(byte) = self.line.get(self.bytes) {
            self.units += match byte.leading_ones() {
                1 => 0, // The rest of a character.
                _ if self.units >= units => break,
                4 => 2, // A surrogate pair.
                _ => 1,
            };
            self.bytes += 1;
        }
        self.bytes as u32 + 1
    }
}

impl Error {
    fn in_map(path: &Path, problem: impl ToString) -> Self {
        Self(format!(
            "cannot use the source map in {}",
            complaint(path, problem)
        ))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

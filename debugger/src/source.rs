//! Telling sources apart, and listing them.

use std::ffi::OsString;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use moonstep_vm::host::os_text;
use moonstep_vm::inspect::Chunk;

use crate::text::printable;

/// The most lines in one listing.
const MAX_LINES: usize = 1000;

/// A file, or the chunks that were loaded from strings under one name.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    identity: Identity,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Identity {
    /// A canonical path has one spelling, and comparing its bytes is far quicker than its parts.
    File(OsString),
    Chunk(Box<[u8]>),
    /// Whichever source has this digest.
    Digest(u32),
}

/// A line of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// A path as it was loaded, or a chunk's name.
    pub source: String,
    /// It counts from 1.
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.source, self.line)
    }
}

/// One line of a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// It counts from 1, as the compiler does.
    pub number: u32,
    /// Its text, without its end.
    pub text: String,
}

impl Source {
    /// The file at `path`, which need not exist yet.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self {
            name: printable(path.as_os_str().as_encoded_bytes()),
            identity: Identity::File(canonical(path).into()),
        }
    }

    /// The file at a canonical path, named as from the working directory if it lies within that.
    pub(crate) fn near(path: &Path) -> Self {
        Self::file(from_working_directory(path))
    }

    pub(crate) fn of(chunk: &Chunk) -> Self {
        let as_path = |bytes| PathBuf::from(os_text(bytes).into_owned());
        let path = chunk.name().strip_prefix(b"@").map(as_path);
        match (path, chunk.directory().map(as_path)) {
            (Some(path), None) => Self::file(path),
            // The script's spelling would lead the user to another file.
            (Some(path), Some(directory)) => Self::near(&canonical(&directory.join(path))),
            (None, _) => Self {
                name: source_name(chunk),
                // All that is typed at a prompt has one name, so the text counts too.
                identity: Identity::Chunk(
                    [chunk.name(), chunk.source().unwrap_or_default()]
                        .join(&0)
                        .into(),
                ),
            },
        }
    }

    /// What to call it: a path as it was spelled, or a chunk's name as messages show it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A number from 1 to `i32::MAX` that is the same in every run, and seldom another source's.
    pub fn digest(&self) -> u32 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        (hasher.finish() % i32::MAX as u64) as u32 + 1
    }

    /// Stands, in a breakpoint, for the source that has this digest and is yet to load. Since
    /// its bytes are not known, that breakpoint's column counts UTF-16 units.
    pub fn with_digest(digest: u32) -> Self {
        Self {
            name: "(a chunk of an earlier run)".to_owned(),
            identity: Identity::Digest(digest),
        }
    }

    pub(crate) fn is_digest(&self) -> bool {
        matches!(self.identity, Identity::Digest(_))
    }

    /// Whether this is the other's digest, or names no file but is spelled as the end of its path.
    pub(crate) fn abbreviates(&self, other: &Self) -> bool {
        if let Identity::Digest(digest) = self.identity {
            return digest == other.digest();
        }
        Path::new(&self.name).is_relative()
            && other.path().is_some_and(|path| path.ends_with(&self.name))
            && self.path().is_some_and(|path| !path.exists())
    }

    /// The canonical path of a file.
    pub fn path(&self) -> Option<&Path> {
        match &self.identity {
            Identity::File(path) => Some(path.as_ref()),
            Identity::Chunk(_) | Identity::Digest(_) => None,
        }
    }
}

/// Two spellings of one file's path are the same source.
impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Source {}

impl Hash for Source {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity.hash(hasher);
    }
}

/// A canonical path without the working directory, if it starts with that.
pub(crate) fn from_working_directory(path: &Path) -> &Path {
    path.strip_prefix(canonical(Path::new(""))).unwrap_or(path)
}

/// Resolves as much of a path as exists, so that it stays the same once the rest does.
fn canonical(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let resolved = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(
            dunce::canonicalize(start)
                .ok()?
                .iter()
                .chain(rest)
                .collect(),
        )
    });
    resolved.unwrap_or(path)
}

/// A file's whole path, which a message may shorten, or else the name that messages use.
fn source_name(chunk: &Chunk) -> String {
    printable(
        chunk
            .name()
            .strip_prefix(b"@")
            .unwrap_or(chunk.short_name()),
    )
}

/// Those of the lines in `range` that `text` has.
pub(crate) fn list(text: &[u8], range: RangeInclusive<u32>) -> Vec<SourceLine> {
    (1..=*range.end())
        .zip(lines(text))
        .filter(|(number, _)| range.contains(number))
        .take(MAX_LINES)
        .map(|(number, text)| SourceLine {
            number,
            text: printable(text),
        })
        .collect()
}

/// Splits as Lua does: at `\n`, `\r`, or a pair of the two in either order.
pub(crate) fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = text.iter().position(|byte| b"\r\n".contains(byte));
        let (line, rest) = text.split_at(length.unwrap_or(text.len()));
        text = match rest {
            [b'\r', b'\n', rest @ ..] | [b'\n', b'\r', rest @ ..] | [_, rest @ ..] => rest,
            [] if line.is_empty() => return None,
            [] => rest,
        };
        Some(line)
    })
}

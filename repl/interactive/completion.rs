//! What the line editor asks for: completions, and the line in colour.

use std::borrow::Cow;

use moonstep_debugger::{Completions, printable};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};
use scoped_tls_hkt::scoped_thread_local;

use super::command::{CATCHES, MOTIONS};
use super::style::{self, Palette};
use super::table::{self, Completes};

/// What only the program knows.
pub enum Question<'a> {
    /// The variables or fields that could finish this Lua.
    Lua(&'a str),
    /// The loaded files and functions whose names start like this.
    Place(&'a str),
}

pub type Names<'a> = dyn FnMut(Question) -> Completions + 'a;

// The editor outlives each stop, with the keys typed ahead, so it cannot borrow the program.
scoped_thread_local!(static mut NAMES: for<'a> &'a mut (dyn FnMut(Question) -> Completions + 'a));

/// Lets an [`Assistant`] ask `names` for as long as `edit` runs.
pub fn with_names<T>(names: &mut Names, edit: impl FnOnce() -> T) -> T {
    NAMES.set(names, edit)
}

pub struct Assistant {
    palette: Palette,
}

impl Assistant {
    pub fn new() -> Self {
        Self {
            palette: Palette::of_stdout(),
        }
    }
}

/// Where the word to replace starts, and what could take its place.
type Offer = (usize, Vec<Pair>);

fn offer(start: usize, typed: &str, words: impl IntoIterator<Item = String>) -> Offer {
    let words = words.into_iter().filter(|word| word.starts_with(typed));
    (
        start,
        words
            .map(|word| Pair {
                display: word.clone(),
                replacement: word,
            })
            .collect(),
    )
}

fn lua(line: &str, start: usize) -> Offer {
    let found = NAMES.with(|names| names(Question::Lua(&line[start..])));
    offer(start + found.start, "", found.candidates)
}

fn files(line: &str) -> rustyline::Result<Offer> {
    let (start, mut files) = FilenameCompleter::new().complete_path(line, line.len())?;
    // The editor would write such a name to the terminal as it is.
    files.retain(|file| printable(&file.replacement) == file.replacement);
    Ok((start, files))
}

fn places(line: &str) -> rustyline::Result<Offer> {
    let (start, mut places) = files(line)?;
    let loaded = NAMES.with(|names| names(Question::Place(&line[start..])));
    places.extend(offer(start, "", loaded.candidates).1);
    places.sort_by(|left, right| left.replacement.cmp(&right.replacement));
    places.dedup_by(|left, right| left.replacement == right.replacement);
    Ok((start, places))
}

/// Completes the end of `line`.
fn complete(line: &str) -> rustyline::Result<Offer> {
    if !table::is_command(line.as_bytes()) {
        return Ok(lua(line, 0));
    }
    let names = || table::entries().map(|entry| entry.name.to_owned());
    let command = line.trim_ascii_start();
    let Some((word, argument)) = command.split_once(' ') else {
        return Ok(offer(
            line.len() - command.len() + 1,
            &command[1..],
            names(),
        ));
    };
    let argument = argument.trim_start();
    let start = line.len() - argument.len();
    Ok(
        match table::find(word).map_or(Completes::Nothing, |entry| entry.completes) {
            Completes::Nothing => (start, Vec::new()),
            Completes::Lua => lua(line, start),
            Completes::Places if argument.contains(" if ") || argument.contains('{') => {
                lua(line, start)
            }
            Completes::Places => places(line)?,
            Completes::Files => files(line)?,
            Completes::Catches => offer(start, argument, CATCHES.map(|(word, _)| word.to_owned())),
            Completes::Motions => offer(start, argument, MOTIONS.map(|(word, _)| word.to_owned())),
            Completes::Commands => {
                let typed = argument.trim_start_matches('.');
                offer(line.len() - typed.len(), typed, names())
            }
        },
    )
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<Offer> {
        complete(&line[..cursor])
    }
}

impl Highlighter for Assistant {
    fn highlight<'line>(&self, line: &'line str, _: usize) -> Cow<'line, str> {
        if !table::is_command(line.as_bytes()) {
            return self.palette.lua(line).into();
        }
        let (word, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
        (self.palette.paint(style::HEADING, word) + rest).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.palette.has_colour() && kind != CmdKind::MoveCursor
    }
}

impl Hinter for Assistant {
    type Hint = String;
}

impl Validator for Assistant {}

impl Helper for Assistant {}

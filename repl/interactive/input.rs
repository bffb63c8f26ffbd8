//! Whole commands and chunks of Lua: first from the command line and `.source`, then from the user.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use moonstep_vm::host;

use super::completion::Names;
use super::console::Console;
use super::reader::{Input, Reader};
use super::table::is_command;
use crate::terminal;

/// The most bytes in a file of commands.
const MAX_FILE_BYTES: u64 = 16 << 20;
/// How deep `.source` may nest, which ends a file that runs itself.
const MAX_NESTING: usize = 16;

/// What the user has entered.
pub enum Entry {
    Command(Vec<u8>),
    Lua(Vec<u8>),
    /// A blank line, typed on a terminal.
    Enter,
    /// Nothing to act on.
    Nothing,
    End,
}

pub struct Prompts {
    pub first: Vec<u8>,
    pub further: Vec<u8>,
    /// Whether to do as `lua5.4 -i` does with input that nobody types: show each line after its
    /// prompt, and take only statements over several lines.
    pub is_transcript: bool,
}

impl Default for Prompts {
    fn default() -> Self {
        Self {
            first: b"(moonstep) ".into(),
            further: b">> ".into(),
            is_transcript: false,
        }
    }
}

/// What some Lua text is so far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Wrong,
    Unfinished,
    Whole,
}

pub struct Entries {
    reader: Reader,
    console: Console,
    /// The lines that come before the reader's, each with how many `.source`s deep it is.
    queue: VecDeque<(Vec<u8>, usize)>,
    /// That depth for the last line.
    nesting: usize,
    has_failed: bool,
}

impl Entries {
    /// `console` has the real standard input.
    pub fn new(console: Console, first_lines: Vec<Vec<u8>>) -> rustyline::Result<Self> {
        Ok(Self {
            reader: Reader::new(console.clone())?,
            console,
            queue: first_lines.into_iter().map(|line| (line, 0)).collect(),
            nesting: 0,
            has_failed: false,
        })
    }

    pub fn is_terminal(&self) -> bool {
        self.reader.is_terminal()
    }

    pub fn width(&mut self) -> Option<usize> {
        self.reader.width()
    }

    /// Whether the next entry is one that the user gave in advance.
    pub fn has_queue(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Whether the input ended because it could not be read.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Puts a file's lines before all others.
    pub fn source(&mut self, path: &Path) -> Result<(), String> {
        if self.nesting == MAX_NESTING {
            self.queue.retain(|&(_, nesting)| nesting == 0);
            return Err(format!(".source is nested more than {MAX_NESTING} deep"));
        }
        for line in lines_of(path)?.into_iter().rev() {
            self.queue.push_front((line, self.nesting + 1));
        }
        Ok(())
    }

    pub fn next(&mut self, prompts: &Prompts, names: &mut Names) -> Entry {
        let is_typed = self.is_terminal() && !self.has_queue();
        let mut text = match self.line(&prompts.first, prompts, names) {
            Input::Line(line) if is_command(&line) => return Entry::Command(line),
            Input::Line(line) if !line.trim_ascii().is_empty() => line,
            Input::Line(_) if is_typed => return Entry::Enter,
            Input::Line(_) | Input::Interrupted => return Entry::Nothing,
            Input::End => return Entry::End,
        };
        // Lua 5.2 wanted `=` before an expression, and 5.4 still allows it.
        if text.starts_with(b"=") {
            text.splice(..1, *b"return ");
        }
        let progress = |text: &[u8]| match progress(&returning(text)) {
            Progress::Unfinished if prompts.is_transcript => progress(text),
            as_expression => as_expression.max(progress(text)),
        };
        let mut so_far = progress(&text);
        while so_far == Progress::Unfinished {
            let line = match self.line(&prompts.further, prompts, names) {
                Input::Line(line) => line,
                Input::Interrupted => return Entry::Nothing,
                Input::End => break,
            };
            let longer = [&text[..], b"\n", &line].concat();
            so_far = progress(&longer);
            // A chunk that was left unfinished does not take the next command with it.
            if so_far == Progress::Wrong && is_command(&line) {
                self.queue.push_front((line, self.nesting));
            } else {
                text = longer;
            }
        }
        Entry::Lua(text)
    }

    fn line(&mut self, prompt: &[u8], prompts: &Prompts, names: &mut Names) -> Input {
        if let Some((line, nesting)) = self.queue.pop_front() {
            self.nesting = nesting;
            return Input::Line(line);
        }
        self.nesting = 0;
        // A Ctrl-C that came too late for the last command is not meant for the next.
        host::catch_every_interrupt();
        if prompts.is_transcript {
            terminal::print(&mut self.console, prompt);
        }
        let input = self
            .reader
            .read(&String::from_utf8_lossy(prompt), names)
            .unwrap_or_else(|error| {
                self.console
                    .complain(&format!("cannot read stdin: {error}"));
                self.has_failed = true;
                Input::End
            });
        let Input::Line(text) = &input else {
            return input;
        };
        if prompts.is_transcript {
            terminal::print(&mut self.console, &[text, &b"\n"[..]].concat());
        }
        // Pasted Lua stays one chunk, so that its locals last. Pasted commands go one by one.
        if text.contains(&b'\n') && split(text).any(is_command) && progress(text) == Progress::Wrong
        {
            self.queue
                .extend(split(text).map(|line| (line.to_vec(), 0)));
            return self.line(prompt, prompts, names);
        }
        input
    }
}

/// The chunk that returns `text`.
pub fn returning(text: &[u8]) -> Vec<u8> {
    [b"return ", text].concat()
}

fn split(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

fn progress(chunk: &[u8]) -> Progress {
    match moonstep_compiler::compile(chunk) {
        Ok(_) => Progress::Whole,
        Err(error) if error.is_incomplete() => Progress::Unfinished,
        Err(_) => Progress::Wrong,
    }
}

/// The lines of a file of commands.
pub fn lines_of(path: &Path) -> Result<Vec<Vec<u8>>, String> {
    let mut text = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut text)) {
        Ok(count) if count as u64 <= MAX_FILE_BYTES => {}
        Ok(_) => return Err(cannot_read(path, io::ErrorKind::FileTooLarge.into())),
        Err(error) => return Err(cannot_read(path, error)),
    }
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    Ok(split(text).map(<[u8]>::to_vec).collect())
}

pub fn cannot_read(path: &Path, error: io::Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

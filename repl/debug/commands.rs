//! The table of dot-commands, which drives both parsing and help.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::str::FromStr;

use moonstep_debugger::{BreakpointId, printable};

/// What one line asks for.
pub enum Command<'a> {
    Break { file: Option<PathBuf>, line: u32 },
    Breakpoints,
    Delete(BreakpointId),
    Move(Motion),
    Backtrace { first: usize },
    Frame(Option<usize>),
    Up,
    Down,
    Locals,
    Upvalues,
    Print(&'a [u8]),
    List(Option<u32>),
    Help(&'a [u8]),
    Quit,
    Lua(&'a [u8]),
}

/// The commands that run the program.
#[derive(Clone, Copy)]
pub enum Motion {
    Step,
    Next,
    Out,
    Continue,
}

struct Entry {
    name: &'static str,
    /// Works however many other names start the same way.
    short: Option<&'static str>,
    arguments: &'static str,
    summary: &'static str,
    parse: fn(&[u8]) -> Option<Command<'_>>,
}

macro_rules! table {
    ($($name:literal $(| $short:literal)?, $arguments:literal, $summary:literal, $parse:expr;)*) => {
        &[$(Entry {
            name: $name,
            short: [$(Some($short),)? None][0],
            arguments: $arguments,
            summary: $summary,
            parse: $parse,
        }),*]
    };
}

const TABLE: &[Entry] = table! {
    "break" | "b", "[FILE:]LINE", "stop at a line, by default of the selected frame's source",
        parse_break;
    "breakpoints", "", "list the breakpoints",
        |text| bare(text, Command::Breakpoints);
    "delete", "N", "delete breakpoint N",
        |text| number(text).map(Command::Delete);
    "step" | "s", "", "run to the next line, entering calls",
        |text| bare(text, Command::Move(Motion::Step));
    "next" | "n", "", "run to the next line of this function",
        |text| bare(text, Command::Move(Motion::Next));
    "out" | "o", "", "run until the selected frame returns",
        |text| bare(text, Command::Move(Motion::Out));
    "continue" | "c", "", "run to a breakpoint or an uncaught error",
        |text| bare(text, Command::Move(Motion::Continue));
    "backtrace" | "bt", "[N]", "list the frames, from frame N on",
        |text| optional(text).map(|first| Command::Backtrace { first: first.unwrap_or(0) });
    "frame", "[N]", "select frame N, or show the selected one",
        |text| optional(text).map(Command::Frame);
    "up", "", "select the caller",
        |text| bare(text, Command::Up);
    "down", "", "select the callee",
        |text| bare(text, Command::Down);
    "locals", "", "show the selected frame's local variables",
        |text| bare(text, Command::Locals);
    "upvalues", "", "show the outer variables that its function captured",
        |text| bare(text, Command::Upvalues);
    "print" | "p", "EXPR", "show a value; a call in EXPR can change the program",
        |text| (!text.is_empty()).then_some(Command::Print(text));
    "list" | "l", "[LINE]", "show the source around LINE, or around the selected frame",
        |text| optional(text).map(Command::List);
    "help", "[COMMAND]", "describe the commands, or one",
        |text| Some(Command::Help(text));
    "quit", "", "end the program and the debugger",
        |text| bare(text, Command::Quit);
};

fn bare<'a>(text: &[u8], command: Command<'a>) -> Option<Command<'a>> {
    text.is_empty().then_some(command)
}

fn number<T: FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn optional<T: FromStr>(text: &[u8]) -> Option<Option<T>> {
    if text.is_empty() {
        Some(None)
    } else {
        number(text).map(Some)
    }
}

fn parse_break(text: &[u8]) -> Option<Command<'_>> {
    let mut parts = text.rsplitn(2, |&byte| byte == b':');
    let (line, file) = (
        number(parts.next()?)?,
        parts.next().filter(|file| !file.is_empty()),
    );
    Some(Command::Break {
        file: file.map(|file| OsStr::from_bytes(file).into()),
        line,
    })
}

/// Reads a line that is not blank and has no space around it.
pub fn parse(line: &[u8]) -> Result<Command<'_>, String> {
    // `...` and `.5` are Lua.
    let Some(rest @ [b'a'..=b'z' | b'A'..=b'Z', ..]) = line.strip_prefix(b".") else {
        return Ok(Command::Lua(line));
    };
    let length = rest.iter().position(u8::is_ascii_whitespace);
    let (word, arguments) = rest.split_at(length.unwrap_or(rest.len()));
    let entry = find(word)?;
    (entry.parse)(arguments.trim_ascii()).ok_or_else(|| format!("usage: {}", entry.usage()))
}

fn find(word: &[u8]) -> Result<&'static Entry, String> {
    let is_exact = |entry: &&Entry| {
        entry.name.as_bytes() == word || entry.short.map(str::as_bytes) == Some(word)
    };
    if let Some(entry) = TABLE.iter().find(is_exact) {
        return Ok(entry);
    }
    let matches: Vec<_> = TABLE
        .iter()
        .filter(|entry| entry.name.as_bytes().starts_with(word))
        .collect();
    match matches[..] {
        [entry] => Ok(entry),
        [] => Err(format!(
            "unknown command '.{}'; .help lists them",
            printable(word)
        )),
        _ => {
            let names: Vec<_> = matches.iter().map(|entry| entry.name).collect();
            Err(format!(
                "'.{}' could be .{}",
                printable(word),
                names.join(" or .")
            ))
        }
    }
}

/// The help for one command, or for all if `topic` is empty.
pub fn help(topic: &[u8]) -> Result<Vec<String>, String> {
    if !topic.is_empty() {
        return Ok(vec![
            find(topic.strip_prefix(b".").unwrap_or(topic))?.help(),
        ]);
    }
    let notes = [
        "A line without a dot is Lua, and runs in the selected frame.",
        "A unique prefix of a command is enough. On a terminal, Enter repeats the last move.",
    ];
    Ok(TABLE
        .iter()
        .map(Entry::help)
        .chain(notes.map(String::from))
        .collect())
}

impl Entry {
    fn usage(&self) -> String {
        format!(".{} {}", self.name, self.arguments)
            .trim_end()
            .to_owned()
    }

    fn help(&self) -> String {
        let short = self
            .short
            .map_or_else(String::new, |short| format!(".{short}"));
        format!("{:<20}{short:<5}{}", self.usage(), self.summary)
    }
}

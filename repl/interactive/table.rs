//! The table of dot-commands, which drives parsing, help, completion and the book's reference.

use moonstep_debugger::printable;

use super::command::{
    Break, Command, Journalling, Journey, Listing, Look, Motion, Place, breakpoint, catch,
    journalling, line, log_point, number, numbered, optional, path, place, reverse, run, text,
};

/// What Tab offers after a command.
#[derive(Clone, Copy)]
pub enum Completes {
    Nothing,
    Places,
    Files,
    Lua,
    Catches,
    Motions,
    Commands,
}

pub struct Entry {
    pub name: &'static str,
    /// Works however many other names start the same way.
    short: Option<&'static str>,
    arguments: &'static str,
    summary: &'static str,
    pub completes: Completes,
    parse: fn(&str) -> Option<Command>,
}

/// A row is the name, the short name if any, the arguments, the summary, what completes the
/// arguments, and either the command or a closure that reads it from them.
macro_rules! rows {
    ($($name:literal $(| $short:literal)?, $arguments:literal, $summary:literal, $($completes:ident)? $(= $bare:expr)? $(=> $parse:expr)?;)*) => {
        &[$(Entry {
            name: $name,
            short: [$(Some($short),)? None][0],
            arguments: $arguments,
            summary: $summary,
            completes: [$(Completes::$completes,)? Completes::Nothing][0],
            $(parse: |argument| argument.is_empty().then_some($bare),)?
            $(parse: $parse,)?
        }),*]
    };
}

const BREAK: &[Entry] = rows! {
    "break" | "b", "WHERE [if EXPR]", "stop at [FILE:]LINE[:COLUMN], or in a FUNCTION",
        Places => |it| breakpoint(it, place, false).map(Command::Break);
    "tbreak", "WHERE [if EXPR]", "stop there once",
        Places => |it| breakpoint(it, place, true).map(Command::Break);
    "cond", "N [EXPR]", "set the condition of breakpoint N, or take it off",
        Lua => |it| numbered(it, Break::Condition).map(Command::Break);
    "hits", "N [SPEC]", "stop only at hit 3, >=3, >3 or %3; without SPEC, at every hit",
        => |it| numbered(it, Break::Hits).map(Command::Break);
    "log", "WHERE MESSAGE", "print MESSAGE there and go on; it expands each {EXPR}",
        Places => |it| log_point(it).map(Command::Break);
    "watch" | "w", "EXPR [if EXPR]", "stop at each write to a variable or field",
        Lua => |it| breakpoint(it, |it| text(it).map(Place::Writes), false).map(Command::Break);
    "catch", "[uncaught|all|none]", "choose which errors stop the program, or show the choice",
        Catches => |it| optional(it, catch).map(Break::Catch).map(Command::Break);
    "breakpoints", "", "list the breakpoints and watches",
        = Command::Break(Break::List);
    "enable", "N", "turn breakpoint N on",
        => |it| Some(Command::Break(Break::Enable(number(it)?, true)));
    "disable", "N", "turn breakpoint N off",
        => |it| Some(Command::Break(Break::Enable(number(it)?, false)));
    "delete", "N|all", "delete breakpoint N, or all of them",
        => |it| number(it).map(Break::Delete).or((it == "all").then_some(Break::DeleteAll)).map(Command::Break);
    "forget", "", "drop the saved entries that could not be restored",
        = Command::Break(Break::Forget);
};

const MOVE: &[Entry] = rows! {
    "step" | "s", "", "run to the next line, entering calls",
        = Command::Move(Motion::Step);
    "next" | "n", "", "run to the next line, passing over calls",
        = Command::Move(Motion::Next);
    "out" | "o", "", "run until the selected frame returns",
        = Command::Move(Motion::Out);
    "continue" | "c", "", "run until something stops the program",
        = Command::Move(Motion::Continue);
    "until", "LINE", "run to LINE, or until the selected frame returns",
        => |it| number(it).map(Command::Until);
    "run" | "r", "[SCRIPT ARGS]", "run SCRIPT, or the last one again, keeping the breakpoints",
        Files => |it| run(it, false);
    "restart", "[SCRIPT ARGS]", "the same, stopping before the first statement",
        Files => |it| run(it, true);
    "kill", "", "end the program, and stay at the prompt",
        = Command::Kill;
    "skip", "[GLOB]", "step through these files without stopping, or list the globs",
        Files => |it| optional(it, path).map(Command::Skip);
    "unskip", "GLOB", "stop in them again",
        Files => |it| path(it).map(Command::Unskip);
};

const LOOK: &[Entry] = rows! {
    "backtrace" | "bt", "[N]", "list the frames, from frame N on",
        => |it| optional(it, number).map(Look::Backtrace).map(Command::Look);
    "frame", "[N]", "select frame N, or show the selected one",
        => |it| optional(it, number).map(Look::Frame).map(Command::Look);
    "up", "", "select the caller",
        = Command::Look(Look::Up);
    "down", "", "select the callee",
        = Command::Look(Look::Down);
    "locals", "", "show the selected frame's local variables",
        = Command::Look(Look::Locals);
    "upvalues", "", "show the outer variables that its function captured",
        = Command::Look(Look::Upvalues);
    "globals", "", "show the globals, but for the standard library",
        = Command::Look(Look::Page(Listing::Globals));
    "stack", "", "show the selected frame's value slots",
        = Command::Look(Look::Stack);
    "print" | "p", "EXPR", "show a value; a call in EXPR can change the program",
        Lua => |it| text(it).map(Look::Print).map(Command::Look);
    "entries", "EXPR", "show a table, one entry a line",
        Lua => |it| Some(Command::Look(Look::Page(Listing::Entries(text(it)?))));
    "more", "", "show the next page of entries, globals or coroutines",
        = Command::Look(Look::More);
    "display", "[EXPR]", "show EXPR at every stop, or show all the displays now",
        Lua => |it| Some(Command::Look(Look::Display(text(it))));
    "undisplay", "N", "delete display N",
        => |it| number(it).map(Look::Undisplay).map(Command::Look);
    "list" | "l", "[[FILE:]LINE]", "show the source around LINE or the selected frame; again, what follows",
        Places => |it| optional(it, line).map(Look::List).map(Command::Look);
    "disasm", "", "show the bytecode around the selected frame",
        = Command::Look(Look::Disassemble);
    "coroutines", "", "list the coroutines",
        = Command::Look(Look::Page(Listing::Coroutines));
    "coroutine", "N", "select the stack of coroutine N",
        => |it| number(it).map(Look::Coroutine).map(Command::Look);
};

const BACK: &[Entry] = rows! {
    "back", "", "go back to the line before, passing over calls",
        = Command::Travel(Journey::Reverse(Motion::Next));
    "reverse", "MOVE", "do step, next, out or continue backwards",
        Motions => |it| reverse(it).map(Command::Travel);
    "why", "EXPR", "go back to the last write of a variable or field",
        Lua => |it| text(it).map(Journey::Why).map(Command::Travel);
    "goto", "POSITION", "go to a position, such as that of a journal's row",
        => |it| number(it).map(Journey::Goto).map(Command::Travel);
    "journal", "[FIELD [check EXPR]]", "record every change to a field, or show the record; also FIELD cap N and last N",
        => |it| journalling(it).map(Command::Journal);
    "unjournal", "", "end that record",
        = Command::Journal(Journalling::Stop);
    "history", "[SIZE]", "show this position and how far back you can go, or set the memory for that",
        => |it| Some(Command::History(text(it)));
};

const OTHER: &[Entry] = rows! {
    "help" | "h", "[COMMAND]", "describe the commands, or one",
        Commands => |it| Some(Command::Help(it.to_owned()));
    "source", "FILE", "run the commands in FILE",
        Files => |it| path(it).map(Command::Source);
    "budget", "[TICKS]", "set how long one evaluation may run, or show that",
        => |it| optional(it, number).map(Command::Budget);
    "quit", "", "end the program and the debugger",
        = Command::Quit;
};

const GROUPS: [(&str, &[Entry]); 5] = [
    ("Break", BREAK),
    ("Move", MOVE),
    ("Look", LOOK),
    ("Back in time", BACK),
    ("Other", OTHER),
];

/// What other debuggers call our commands. They are suggested, but do not work.
const SYNONYMS: [(&str, &str); 5] = [
    ("finish", "out"),
    ("where", "backtrace"),
    ("exit", "quit"),
    ("condition", "cond"),
    ("start", "restart"),
];

/// How alike a mistyped word must be to a name for that to be suggested, from 0 to 1.
const LIKENESS: f64 = 0.6;

pub fn entries() -> impl Iterator<Item = &'static Entry> {
    GROUPS.into_iter().flat_map(|(_, entries)| entries)
}

/// Whether a line is meant as a command. `...` and `.5` are Lua.
pub fn is_command(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'.', rest @ ..] if !matches!(rest, [b'.' | b'0'..=b'9', ..]))
}

/// Reads a line that [is a command](is_command).
pub fn parse(line: &[u8]) -> Result<Command, String> {
    let line = str::from_utf8(line)
        .map_err(|_| "the command is not UTF-8")?
        .trim();
    let (word, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let entry = find(word)?;
    (entry.parse)(arguments.trim()).ok_or_else(|| format!("usage: {}", entry.usage()))
}

/// The command that a name, a short name or a unique prefix stands for, with or without its dot.
pub fn find(word: &str) -> Result<&'static Entry, String> {
    let word = word.strip_prefix('.').unwrap_or(word);
    if let Some(entry) = entries().find(|entry| entry.name == word || entry.short == Some(word)) {
        return Ok(entry);
    }
    let matches: Vec<_> = entries()
        .filter(|entry| !word.is_empty() && entry.name.starts_with(word))
        .collect();
    let shown = printable(word);
    match (&matches[..], likeliest(word)) {
        ([entry], _) => Ok(entry),
        ([], Some(name)) => Err(format!("unknown command '.{shown}'; did you mean .{name}?")),
        ([], None) => Err(format!("unknown command '.{shown}'; .help lists them")),
        _ => {
            let names: Vec<_> = matches.iter().map(|entry| entry.name).collect();
            Err(format!("'.{shown}' could be .{}", names.join(" or .")))
        }
    }
}

/// The command that a line of Lua would be if it had a dot.
pub fn without_dot(line: &[u8]) -> Option<&'static str> {
    let word = str::from_utf8(line).ok()?.split_whitespace().next()?;
    let shorts = entries().filter_map(|entry| Some((entry.short?, entry.name)));
    let (_, name) = (spellings().chain(shorts)).find(|&(spelling, _)| spelling == word)?;
    Some(name)
}

/// Each name and synonym, with the name that it stands for.
fn spellings() -> impl Iterator<Item = (&'static str, &'static str)> {
    entries()
        .map(|entry| (entry.name, entry.name))
        .chain(SYNONYMS)
}

fn likeliest(word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    let scores = spellings()
        .filter(|(spelling, _)| word.len() <= 2 * spelling.len())
        .map(|(spelling, name)| {
            (
                strsim::normalized_damerau_levenshtein(&word, spelling),
                name,
            )
        });
    let best = scores.max_by(|left, right| left.0.total_cmp(&right.0));
    best.filter(|&(score, _)| score >= LIKENESS)
        .map(|(_, name)| name)
}

/// The help for one command, or for all if `topic` is empty.
pub fn help(topic: &str) -> Result<Vec<String>, String> {
    if !topic.is_empty() {
        return Ok(vec![find(topic)?.help()]);
    }
    let groups = GROUPS.into_iter().flat_map(|(title, entries)| {
        let rows = entries.iter().map(|entry| format!("  {}", entry.help()));
        [title.to_owned()].into_iter().chain(rows)
    });
    let notes = [
        "A line without a dot is Lua. At a stop, it runs in the selected frame.",
        "A unique prefix of a command is enough. On a terminal, Tab completes, Enter repeats",
        "the last move, and Ctrl-C pauses the program.",
    ];
    Ok(groups.chain(notes.map(String::from)).collect())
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
        format!("{:<28}{short:<5}{}", self.usage(), self.summary)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_books_reference_is_the_table() {
        let mut expected =
            String::from("\n| Group | Command | Short | Does |\n|---|---|---|---|\n");
        for (title, entries) in GROUPS {
            for (index, entry) in entries.iter().enumerate() {
                let title = if index == 0 { title } else { "" };
                let usage = entry.usage().replace('|', "\\|");
                let short = entry
                    .short
                    .map_or_else(String::new, |short| format!("`.{short}`"));
                expected += &format!("| {title} | `{usage}` | {short} | {} |\n", entry.summary);
            }
        }
        let book = include_str!("../../book/src/debugging.md");
        assert!(
            book.contains(&format!("{expected}\n")),
            "debugging.md should have this table:\n{expected}"
        );
    }

    #[test]
    fn every_name_and_short_name_finds_its_own_command() {
        for entry in entries() {
            for word in [entry.name].into_iter().chain(entry.short) {
                assert_eq!(find(word).map(Entry::usage), Ok(entry.usage()));
            }
        }
    }
}

//! What a dot-command asks for, and the grammar of its arguments.

use std::str::FromStr;

use moonstep_debugger::split_words;
use moonstep_debugger::{BreakpointId, Catch, CoroutineNumber, DisplayId, Position, journal};

#[derive(Clone)]
pub enum Command {
    Break(Break),
    Move(Motion),
    Until(u32),
    Travel(Journey),
    History(Option<String>),
    Journal(Journalling),
    Look(Look),
    Run {
        words: Vec<String>,
        stops_on_entry: bool,
    },
    Skip(Option<String>),
    Unskip(String),
    Kill,
    Help(String),
    Source(String),
    Budget(Option<u64>),
    Quit,
}

/// The commands that say where to stop.
#[derive(Clone)]
pub enum Break {
    Add {
        place: Place,
        condition: Option<String>,
        is_temporary: bool,
    },
    Log {
        place: Place,
        message: String,
    },
    Condition(BreakpointId, Option<String>),
    Hits(BreakpointId, Option<String>),
    Catch(Option<Catch>),
    List,
    Enable(BreakpointId, bool),
    Delete(BreakpointId),
    DeleteAll,
    Forget,
}

/// The moves that go either way in time.
#[derive(Clone, Copy)]
pub enum Motion {
    Step,
    Next,
    Out,
    Continue,
}

/// The commands that go to another time.
#[derive(Clone)]
pub enum Journey {
    Reverse(Motion),
    Goto(Position),
    Why(String),
}

/// The commands about a journal.
#[derive(Clone)]
pub enum Journalling {
    Start(journal::Request),
    /// Its last so many rows.
    Show(Option<usize>),
    Stop,
}

/// The commands that show something.
#[derive(Clone)]
pub enum Look {
    Backtrace(Option<usize>),
    Frame(Option<usize>),
    Up,
    Down,
    Locals,
    Upvalues,
    Stack,
    Print(String),
    Page(Listing),
    More,
    Display(Option<String>),
    Undisplay(DisplayId),
    List(Option<Line>),
    Disassemble,
    Coroutine(CoroutineNumber),
}

/// What is shown a page at a time.
#[derive(Clone)]
pub enum Listing {
    Globals,
    Entries(String),
    Coroutines,
}

#[derive(Clone)]
pub enum Place {
    Line(Line),
    Function(String),
    /// The writes to a variable or field.
    Writes(String),
}

/// `[FILE:]LINE[:COLUMN]`.
#[derive(Clone)]
pub struct Line {
    pub file: Option<String>,
    pub number: u32,
    pub column: Option<u32>,
}

impl Command {
    /// Whether Enter repeats it.
    pub fn is_move(&self) -> bool {
        matches!(self, Self::Move(_) | Self::Until(_) | Self::Travel(_))
    }

    /// Whether it has a use for the global variables, when there is no frame to look in.
    pub fn can_use_globals(&self) -> bool {
        matches!(
            self,
            Self::Look(Look::Print(_) | Look::Page(_) | Look::More | Look::Display(_))
                | Self::Break(
                    Break::Add {
                        place: Place::Function(_) | Place::Writes(_),
                        ..
                    } | Break::Log {
                        place: Place::Function(_),
                        ..
                    }
                )
        )
    }
}

pub fn number<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

pub fn text(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// Reads an argument that may be left out.
pub fn optional<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<Option<T>> {
    if text.is_empty() {
        Some(None)
    } else {
        parse(text).map(Some)
    }
}

/// A name that may be quoted as in a shell, though it needs no quotes for its spaces.
pub fn path(argument: &str) -> Option<String> {
    match split_words(argument).as_deref() {
        Ok([word]) => text(word),
        _ => text(argument),
    }
}

/// A number, and any text after it.
pub fn numbered(
    argument: &str,
    command: fn(BreakpointId, Option<String>) -> Break,
) -> Option<Break> {
    let (first, rest) = argument
        .split_once(char::is_whitespace)
        .unwrap_or((argument, ""));
    Some(command(number(first)?, text(rest.trim())))
}

pub fn line(argument: &str) -> Option<Line> {
    let argument = path(argument)?;
    let (rest, last) = last_number(&argument)?;
    let ((file, number), column) = match last_number(rest) {
        Some(earlier) => (earlier, Some(last)),
        None => ((rest, last), None),
    };
    Some(Line {
        file: text(file),
        number,
        column,
    })
}

/// Reads `[REST:]NUMBER`.
fn last_number(text: &str) -> Option<(&str, u32)> {
    let (rest, last) = text.rsplit_once(':').unwrap_or(("", text));
    Some((rest, number(last)?))
}

/// A line, or else the name of a function. A file's name alone is neither.
pub fn place(argument: &str) -> Option<Place> {
    let is_name = argument.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !argument.ends_with(".lua");
    line(argument)
        .map(Place::Line)
        .or_else(|| is_name.then(|| Place::Function(argument.to_owned())))
}

/// A place, and then perhaps `if` and a condition.
pub fn breakpoint(
    argument: &str,
    place: fn(&str) -> Option<Place>,
    is_temporary: bool,
) -> Option<Break> {
    let ends_word = |&(start, _): &(usize, _)| {
        !argument[start + 3..].starts_with(|next: char| next.is_alphanumeric() || next == '_')
    };
    let ifs = || argument.match_indices(" if").filter(ends_word);
    // One within quotes is a part of a key or of a file's name, unless the quote is never closed.
    let is_unquoted = |&(start, _): &(usize, _)| split_words(&argument[..start]).is_ok();
    let found = match split_words(argument) {
        Ok(_) => ifs().find(is_unquoted),
        Err(_) => ifs().next(),
    };
    let (subject, condition) = match found {
        Some((start, _)) => (
            argument[..start].trim(),
            Some(text(argument[start + 3..].trim())?),
        ),
        None => (argument, None),
    };
    Some(Break::Add {
        place: place(subject)?,
        condition,
        is_temporary,
    })
}

/// A place in one word, which may be quoted, and then a message.
pub fn log_point(argument: &str) -> Option<Break> {
    let mut splits = argument
        .match_indices(' ')
        .map(|(space, _)| argument.split_at(space));
    let (word, message) =
        splits.find(|(word, _)| !word.ends_with('\\') && split_words(word).is_ok())?;
    Some(Break::Log {
        place: place(word)?,
        message: text(message.trim())?,
    })
}

/// The words of `.catch`.
pub const CATCHES: [(&str, Catch); 3] = [
    ("uncaught", Catch::Uncaught),
    ("all", Catch::All),
    ("none", Catch::None),
];

pub fn catch(argument: &str) -> Option<Catch> {
    CATCHES
        .iter()
        .find(|(word, _)| *word == argument)
        .map(|(_, catch)| *catch)
}

/// The words of `.reverse`.
pub const MOTIONS: [(&str, Motion); 4] = [
    ("step", Motion::Step),
    ("next", Motion::Next),
    ("out", Motion::Out),
    ("continue", Motion::Continue),
];

/// No two of the words start alike, so any prefix will do.
pub fn reverse(argument: &str) -> Option<Journey> {
    let start = text(argument)?;
    let (_, motion) = MOTIONS.iter().find(|(word, _)| word.starts_with(&start))?;
    Some(Journey::Reverse(*motion))
}

/// Reads `FIELD [cap N] [check EXPR]`, `last N`, or nothing.
pub fn journalling(argument: &str) -> Option<Journalling> {
    let word = |text| match str::split_once(text, char::is_whitespace) {
        Some((word, rest)) => (word, rest.trim_start()),
        None => (text, ""),
    };
    match word(argument) {
        ("", _) => return Some(Journalling::Show(None)),
        ("last", count) if let Some(count) = number(count) => {
            return Some(Journalling::Show(Some(count)));
        }
        _ => {}
    }
    // A quoted key may have spaces.
    let is_field = |end: &usize| journal::Request::new(&argument[..*end]).validate().is_ok();
    let mut ends = (argument.match_indices(char::is_whitespace)).map(|(end, _)| end);
    let (field, rest) = argument.split_at(ends.find(is_field).unwrap_or(argument.len()));
    let (mut request, mut rest) = (journal::Request::new(field), rest.trim_start());
    if let ("cap", after) = word(rest) {
        (request.site_cap, rest) = (Some(number(word(after).0)?), word(after).1);
    }
    match word(rest) {
        ("", _) => {}
        ("check", check) => request.check = Some(text(check)?),
        _ => return None,
    }
    Some(Journalling::Start(request))
}

pub fn run(argument: &str, stops_on_entry: bool) -> Option<Command> {
    Some(Command::Run {
        words: split_words(argument).ok()?,
        stops_on_entry,
    })
}

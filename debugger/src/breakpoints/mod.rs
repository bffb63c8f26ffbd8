//! Breakpoints: what was asked for, kept apart from what it resolved to.

mod counting;
mod message;
mod probe;
mod resolve;
mod table;
mod tally;
mod trigger;
mod writers;

use std::fmt;
use std::str::FromStr;

use moonstep_compiler::is_name;
pub(crate) use resolve::{Resolution, is_named, resolve_line};
pub(crate) use table::Breakpoints;
use tally::Tally;
pub(crate) use tally::{Attention, SavedTally};
pub(crate) use trigger::Effect;
use trigger::Trigger;

use crate::evaluation::Compiled;
use crate::{BreakpointId, Error, Location, Source, printable};

/// Where a breakpoint is asked for. It displays as printable text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A line of a Lua source, or of a source that Lua was generated from.
    Line {
        /// It need not be loaded yet.
        source: Source,
        /// It counts from 1.
        line: u32,
        /// Picks the stop point that this byte of a Lua line belongs to. It counts from 1.
        column: Option<u32>,
    },
    /// The first stop point of every function that is defined as `f`, `Account.deposit` or
    /// `Account:deposit`. The last parts of a name are enough.
    Function(String),
    /// The writes to a variable or field, such as `total` or `account.sum`. Between runs only a
    /// global can be watched.
    Watch(String),
}

/// What a breakpoint is to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// Where.
    pub target: Target,
    /// A read-only expression. Only a pass on which it is true is a hit.
    pub condition: Option<String>,
    /// The hits that count; by default, all.
    pub hit_count: Option<HitCount>,
    /// Is logged in place of a stop, with each `{expression}` expanded. `\{` is a plain brace.
    pub log_message: Option<String>,
    /// It is deleted once it has stopped or logged.
    pub is_temporary: bool,
    /// A disabled one costs and counts nothing.
    pub is_enabled: bool,
}

/// Which hits count. It parses from, and displays as, `3`, `>=3`, `>3` or `%3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitCount {
    /// This one only.
    Exactly(u64),
    /// This one and all after it.
    AtLeast(u64),
    /// All after this one.
    MoreThan(u64),
    /// The multiples of this.
    Every(u64),
}

/// A request, and what has come of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakpoint {
    /// Its number.
    pub id: BreakpointId,
    /// What was asked for.
    pub request: Request,
    /// What it resolved to.
    pub status: Status,
    /// How many times the program has passed it with its condition true.
    pub hits: u64,
    /// Whether the program has been there: by a hit, or since it was set where the program stood.
    pub was_reached: bool,
}

/// What a breakpoint resolved to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// No chunk from its source, or with its function, has been seen.
    Pending,
    /// It stops the program at these places: one for a line, which may not be the line that was
    /// asked for, and for a function the first ten that there are.
    Bound(Vec<Location>),
    /// Its source is loaded, but it has nowhere to go, for this reason.
    Unverified(String),
    /// It is a watch, and armed.
    Watching,
    /// It is a watch whose variable no longer exists, for this reason.
    Gone(String),
}

impl Request {
    /// A plain, enabled breakpoint.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            condition: None,
            hit_count: None,
            log_message: None,
            is_temporary: false,
            is_enabled: true,
        }
    }

    /// The same at a line.
    pub fn line(source: Source, line: u32) -> Self {
        Self::new(Target::Line {
            source,
            line,
            column: None,
        })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match &self.target {
            Target::Line { line: 0, .. } => return Err(Error::LineZero),
            Target::Line {
                column: Some(0), ..
            } => return Err(Error::Invalid("columns count from 1".to_owned())),
            Target::Function(name)
                if !name.split(['.', ':']).all(|part| is_name(part.as_bytes())) =>
            {
                return Err(Error::Invalid(format!(
                    "'{}' is not the name of a function",
                    printable(name)
                )));
            }
            _ => {}
        }
        self.condition
            .as_deref()
            .map_or(Ok(()), Compiled::check_expression)?;
        self.log_message
            .as_deref()
            .map_or(Ok(()), |text| message::parse(text).map(drop))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line {
                source,
                line,
                column,
            } => {
                write!(formatter, "{}:{line}", source.name())?;
                column.map_or(Ok(()), |column| write!(formatter, ":{column}"))
            }
            Self::Function(text) | Self::Watch(text) => formatter.write_str(&printable(text)),
        }
    }
}

impl HitCount {
    fn accepts(self, hit: u64) -> bool {
        match self {
            Self::Exactly(count) => hit == count,
            Self::AtLeast(count) => hit >= count,
            Self::MoreThan(count) => hit > count,
            Self::Every(count) => hit.is_multiple_of(count),
        }
    }
}

impl FromStr for HitCount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (sign, digits) =
            text.split_at(text.find(|digit: char| digit.is_ascii_digit()).unwrap_or(0));
        match (sign.trim(), digits.trim().parse()) {
            ("" | "==", Ok(count @ 1..)) => Ok(Self::Exactly(count)),
            (">=", Ok(count)) => Ok(Self::AtLeast(count)),
            (">", Ok(count)) => Ok(Self::MoreThan(count)),
            ("%", Ok(count @ 1..)) => Ok(Self::Every(count)),
            _ => Err(Error::Invalid(format!(
                "'{}' is not a hit count such as 3, >=3, >3 or %3",
                printable(text)
            ))),
        }
    }
}

impl fmt::Display for HitCount {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exactly(count) => write!(formatter, "{count}"),
            Self::AtLeast(count) => write!(formatter, ">={count}"),
            Self::MoreThan(count) => write!(formatter, ">{count}"),
            Self::Every(count) => write!(formatter, "%{count}"),
        }
    }
}

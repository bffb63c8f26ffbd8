//! The options of a run.
//!
//! Their grammar is that of `lua5.4`, so options cannot be bundled, `-e`, `-l` and `-W` act in the
//! order given, and everything after the script belongs to the script.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use lexopt::{Arg, Error, Parser};
use moonstep_vm::runner::Source;

use crate::conditions::Conditions;
use crate::usage;

#[cfg(not(feature = "dap"))]
pub const NO_ADAPTER: &str = "this build has no debug adapter: its feature 'dap' is off";

/// Where a script comes from.
#[derive(Clone)]
pub enum Script {
    File(Vec<u8>),
    Stdin,
}

impl Script {
    pub fn named(name: OsString) -> Self {
        if name == "-" {
            Self::Stdin
        } else {
            Self::File(name.into_encoded_bytes())
        }
    }

    pub fn source(&self) -> Source<'_> {
        match self {
            Self::File(path) => Source::File(path),
            Self::Stdin => Source::Stdin,
        }
    }
}

/// An option that acts before the script runs.
#[derive(Clone)]
pub enum Action {
    Execute(Vec<u8>),
    Require { global: Vec<u8>, module: Vec<u8> },
    TurnWarningsOn,
}

/// A run in the manner of `lua5.4`.
#[derive(Clone, Default)]
pub struct Run {
    /// The whole command line, from which `arg` is made.
    pub words: Vec<Vec<u8>>,
    /// Which of `words` is `arg[0]`: the script's name, or the program's if there is no script.
    pub script_index: usize,
    pub script: Option<Script>,
    pub actions: Vec<Action>,
    pub conditions: Conditions,
    pub is_interactive: bool,
    /// Nothing else was given to run. Unlike the script `-`, standard input gets no arguments.
    pub runs_stdin: bool,
    pub shows_version: bool,
    pub ignores_environment: bool,
    #[cfg(feature = "dap")]
    pub port: Option<u16>,
    /// Whether the script waits for a client at that port.
    #[cfg(feature = "dap")]
    pub waits: bool,
}

/// Parses a command line that has no subcommand.
pub fn parse(words: Vec<OsString>) -> Result<Option<Run>, Error> {
    let mut parser = Parser::from_iter(&words);
    parser.set_short_equals(false);
    let mut run = Run::default();
    loop {
        let word = parser.raw_args()?.peek().unwrap_or_default().to_owned();
        let is_lone_letter = word.len() == 2;
        match usage::RUN.next(&mut parser)? {
            Some(Arg::Short('e')) => run
                .actions
                .push(Action::Execute(operand(&mut parser, 'e')?)),
            Some(Arg::Short('l')) => run.actions.push(require(&operand(&mut parser, 'l')?)),
            Some(Arg::Short('W')) if is_lone_letter => run.actions.push(Action::TurnWarningsOn),
            Some(Arg::Short('E')) if is_lone_letter => run.ignores_environment = true,
            Some(Arg::Short('i')) if is_lone_letter => {
                (run.is_interactive, run.shows_version) = (true, true)
            }
            Some(Arg::Short('v')) if is_lone_letter => run.shows_version = true,
            Some(Arg::Long("version")) => run.shows_version = true,

            #[cfg(feature = "dap")]
            Some(Arg::Long("listen")) => run.port = Some(port_number(&mut parser, "listen")?),
            #[cfg(feature = "dap")]
            Some(Arg::Long("wait")) => run.waits = true,
            #[cfg(not(feature = "dap"))]
            Some(Arg::Long("listen" | "wait")) => return Err(NO_ADAPTER.into()),
            Some(Arg::Long("help")) => return Ok(None),
            Some(Arg::Long(name)) => run.conditions.read(&String::from(name), &mut parser)?,
            Some(Arg::Value(name)) => {
                // After `--`, even `-` is the name of a file.
                run.script = Some(if word == "--" {
                    Script::File(name.into_encoded_bytes())
                } else {
                    Script::named(name)
                });
                run.script_index = words.len() - 1 - parser.raw_args()?.count();
                break;
            }
            Some(_) => return Err(format!("unrecognized option '{}'", word.display()).into()),
            None => break,
        }
    }
    let has_statement = run
        .actions
        .iter()
        .any(|action| matches!(action, Action::Execute(_)));
    if run.script.is_none() && !has_statement && !run.shows_version {
        if io::stdin().is_terminal() {
            (run.is_interactive, run.shows_version) = (true, true);
        } else {
            run.runs_stdin = true;
        }
    }
    run.words = words
        .into_iter()
        .map(OsString::into_encoded_bytes)
        .collect();
    Ok(Some(run))
}

/// The value of the option `--NAME`.
#[cfg(feature = "dap")]
pub fn port_number(parser: &mut Parser, name: &str) -> Result<u16, Error> {
    crate::conditions::value(parser, name, "a port from 0 to 65535", |text| {
        text.parse().ok()
    })
}

/// The rest of the option's word, or else the next word if that is not an option.
fn operand(parser: &mut Parser, option: char) -> Result<Vec<u8>, Error> {
    let value = match parser.optional_value() {
        Some(attached) => Some(attached),
        None => parser
            .raw_args()?
            .next_if(|word| !word.as_encoded_bytes().starts_with(b"-")),
    };
    Ok(value
        .ok_or_else(|| format!("'-{option}' needs argument"))?
        .into_encoded_bytes())
}

/// Reads `NAME=MODULE`, or a lone `MODULE`, whose global leaves out a suffix such as `-v2`.
fn require(operand: &[u8]) -> Action {
    let find = |wanted: u8| operand.iter().position(|&byte| byte == wanted);
    let (global, module) = match find(b'=') {
        Some(equals) => (&operand[..equals], &operand[equals + 1..]),
        None => (&operand[..find(b'-').unwrap_or(operand.len())], operand),
    };
    Action::Require {
        global: global.to_vec(),
        module: module.to_vec(),
    }
}

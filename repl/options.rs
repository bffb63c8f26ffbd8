//! The command line's grammar.
//!
//! It is that of `lua5.4`, so options cannot be bundled, `-e`, `-l` and `-W` act in the order given,
//! and everything after the script belongs to the script. A subcommand is only ever the first word.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use lexopt::{Arg, Error, Parser, ValueExt};
use moonstep_vm::runner::Source;

use crate::conditions::Conditions;
use crate::{interactive, usage};

#[cfg(not(feature = "dap"))]
const NO_ADAPTER: &str = "this build has no debug adapter: its feature 'dap' is off";

/// What the command line asks for.
pub enum Command {
    Run(Run),
    Debug(interactive::Options),
    Disassemble(Script),
    #[cfg(feature = "dap")]
    Adapter(crate::dap::Options),
    #[cfg(feature = "dap")]
    Listen(Run, u16),
    Sweep(Box<crate::sweep::Options>),
    SweepWorker(Conditions),
    #[cfg(feature = "mcp")]
    Tools(crate::mcp::Options),
    /// Writes this text, for a shell.
    Completions(String),
    Help,
}

impl Command {
    /// Whether it must outlive the reader of its output, so as to end what it has started.
    pub fn has_processes_to_end(&self) -> bool {
        match self {
            Self::SweepWorker(_) => true,
            #[cfg(feature = "mcp")]
            Self::Tools(_) => true,
            _ => false,
        }
    }
}

/// Where a script comes from.
#[derive(Clone)]
pub enum Script {
    File(Vec<u8>),
    Stdin,
}

impl Script {
    fn named(name: OsString) -> Self {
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
    pub listen: crate::listen::Options,
}

/// Parses a command line that begins with the program's name.
pub fn parse(words: Vec<OsString>) -> Result<Command, Error> {
    match words.get(1).and_then(|word| word.to_str()) {
        Some("debug") => interactive::parse(words),
        #[cfg(feature = "dap")]
        Some("dap") => crate::dap::parse(&words[2..]),
        #[cfg(not(feature = "dap"))]
        Some("dap") => Err(NO_ADAPTER.into()),
        Some("sweep") => crate::sweep::parse(&words[2..]),
        #[cfg(feature = "mcp")]
        Some("mcp") => crate::mcp::parse(&words[2..]),
        #[cfg(not(feature = "mcp"))]
        Some("mcp") => Err("this build has no agent tools: its feature 'mcp' is off".into()),
        Some("disasm") => parse_disassemble(Parser::from_args(&words[2..])),
        Some("completions") => parse_completions(Parser::from_args(&words[2..])),
        _ => parse_run(words),
    }
}

fn parse_disassemble(mut parser: Parser) -> Result<Command, Error> {
    let mut script = None;
    while let Some(argument) = usage::DISASM.next(&mut parser)? {
        match argument {
            Arg::Long("help") => return Ok(Command::Help),
            Arg::Value(name) if script.is_none() => script = Some(Script::named(name)),
            other => return Err(other.unexpected()),
        }
    }
    Ok(Command::Disassemble(
        script.ok_or("'disasm' needs a script")?,
    ))
}

fn parse_completions(mut parser: Parser) -> Result<Command, Error> {
    const WANTED: &str = "'completions' needs bash, zsh or fish";
    let mut text = None;
    while let Some(argument) = usage::COMPLETIONS.next(&mut parser)? {
        text = Some(match argument {
            Arg::Long("help") => return Ok(Command::Help),
            Arg::Long("line") => usage::answer(&parser.value()?.to_string_lossy()),
            Arg::Value(name) if text.is_none() => {
                let name = name.string()?;
                let shell = usage::SHELLS.iter().find(|(shell, _)| *shell == name);
                let (_, script) = shell.ok_or_else(|| format!("{WANTED}, not '{name}'"))?;
                script.to_string()
            }
            other => return Err(other.unexpected()),
        });
    }
    Ok(Command::Completions(text.ok_or(WANTED)?))
}

fn parse_run(words: Vec<OsString>) -> Result<Command, Error> {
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
            Some(Arg::Long("listen")) => run.listen.read_port(&mut parser)?,
            #[cfg(feature = "dap")]
            Some(Arg::Long("wait")) => run.listen.waits = true,
            #[cfg(not(feature = "dap"))]
            Some(Arg::Long("listen" | "wait")) => return Err(NO_ADAPTER.into()),
            Some(Arg::Long("help")) => return Ok(Command::Help),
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
    #[cfg(feature = "dap")]
    if let Some(port) = crate::listen::port_of(&run)? {
        return Ok(Command::Listen(run, port));
    }
    Ok(Command::Run(run))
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

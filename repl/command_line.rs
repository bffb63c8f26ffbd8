//! Choosing the subcommand, which is only ever the first word.
//!
//! Each has a parser of its own, which gives `None` for `--help`.

use std::ffi::OsString;

use lexopt::{Arg, Error, Parser, ValueExt};

use crate::options::{self, Run, Script};
use crate::{interactive, sweep, usage};

/// What the command line asks for.
pub enum Command {
    Run(Run),
    Debug(interactive::Options),
    Disassemble(Script),
    #[cfg(feature = "dap")]
    Adapter(crate::dap::Options),
    #[cfg(feature = "dap")]
    Listen(Run, u16),
    Sweep(sweep::Options),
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
            Self::Sweep(sweep::Options::Worker(_)) => true,
            #[cfg(feature = "mcp")]
            Self::Tools(_) => true,
            _ => false,
        }
    }
}

/// Parses a command line that begins with the program's name.
pub fn parse(words: Vec<OsString>) -> Result<Command, Error> {
    let command = match words.get(1).and_then(|word| word.to_str()) {
        Some("debug") => interactive::parse(words)?.map(Command::Debug),
        #[cfg(feature = "dap")]
        Some("dap") => crate::dap::parse(&words[2..])?.map(Command::Adapter),
        #[cfg(not(feature = "dap"))]
        Some("dap") => return Err(options::NO_ADAPTER.into()),
        Some("sweep") => sweep::parse(&words[2..])?.map(Command::Sweep),
        #[cfg(feature = "mcp")]
        Some("mcp") => crate::mcp::parse(&words[2..])?.map(Command::Tools),
        #[cfg(not(feature = "mcp"))]
        Some("mcp") => return Err("this build has no agent tools: its feature 'mcp' is off".into()),
        Some("disasm") => parse_disassemble(Parser::from_args(&words[2..]))?,
        Some("completions") => parse_completions(Parser::from_args(&words[2..]))?,
        _ => options::parse(words)?.map(command_for).transpose()?,
    };
    Ok(command.unwrap_or(Command::Help))
}

fn command_for(run: Run) -> Result<Command, Error> {
    #[cfg(feature = "dap")]
    if let Some(port) = crate::listen::port_of(&run)? {
        return Ok(Command::Listen(run, port));
    }
    Ok(Command::Run(run))
}

fn parse_disassemble(mut parser: Parser) -> Result<Option<Command>, Error> {
    let mut script = None;
    while let Some(argument) = usage::DISASM.next(&mut parser)? {
        match argument {
            Arg::Long("help") => return Ok(None),
            Arg::Value(name) if script.is_none() => script = Some(Script::named(name)),
            other => return Err(other.unexpected()),
        }
    }
    let script = script.ok_or("'disasm' needs a script")?;
    Ok(Some(Command::Disassemble(script)))
}

fn parse_completions(mut parser: Parser) -> Result<Option<Command>, Error> {
    const WANTED: &str = "'completions' needs bash, zsh or fish";
    let mut text = None;
    while let Some(argument) = usage::COMPLETIONS.next(&mut parser)? {
        text = Some(match argument {
            Arg::Long("help") => return Ok(None),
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
    Ok(Some(Command::Completions(text.ok_or(WANTED)?)))
}

//! `moonstep mcp`: the debugger as tools for a coding agent.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::time::Duration;

use lexopt::{Arg, Error, Parser};
use moonstep_debugger::mcp::{self, Settings};

use crate::conditions::{Conditions, duration};
use crate::{terminal, usage, worker};

pub struct Options {
    conditions: Conditions,
    idle_time: Duration,
    is_worker: bool,
}

pub fn parse(words: &[OsString]) -> Result<Option<Options>, Error> {
    let mut parser = Parser::from_args(words);
    let mut options = Options {
        conditions: Conditions::default(),
        idle_time: mcp::DEFAULT_IDLE_TIME,
        is_worker: false,
    };
    while let Some(argument) = usage::MCP.next(&mut parser)? {
        match argument {
            Arg::Long("help") => return Ok(None),
            Arg::Long("idle") => options.idle_time = duration(&mut parser, "idle")?,
            Arg::Long(worker::OPTION) => options.is_worker = true,
            Arg::Long(name) => options.conditions.read(&String::from(name), &mut parser)?,
            other => return Err(other.unexpected()),
        }
    }
    Ok(Some(options))
}

pub fn run(options: &Options) -> ExitCode {
    match try_run(options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => terminal::fail(error.to_string().as_bytes()),
    }
}

fn try_run(options: &Options) -> io::Result<()> {
    if options.is_worker {
        return Err(mcp::work(&options.conditions));
    }
    mcp::serve(Settings {
        debuggee: worker::command("mcp", &options.conditions)?,
        sweeper: worker::command("sweep", &options.conditions)?,
        seed: options.conditions.seed,
        idle_time: options.idle_time,
    })
}

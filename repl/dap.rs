//! `moonstep dap`: the debug adapter, and the process in which it runs a program.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lexopt::{Arg, Error, Parser};
use moonstep_debugger::dap::{self, Debuggee, DebuggeeCommand, Port};
use moonstep_debugger::launch::Configuration;
use moonstep_vm::runner::{Failure, Runner, Source};

use crate::conditions::Conditions;
use crate::options::{Run, port_number};
use crate::run::{exit_code, message, new_host, new_state, run_preamble};
use crate::{terminal, usage};

/// The option with which an adapter starts its debuggee. It is not for people.
const DEBUGGEE: &str = "debuggee";

pub struct Options {
    role: Role,
    /// What each launched program runs under.
    conditions: Conditions,
    /// The options as they were given, for the debuggee to read again.
    words: Vec<String>,
}

enum Role {
    Stdio,
    Port(u16),
    Debuggee { socket: Option<PathBuf> },
}

pub fn parse(words: &[OsString]) -> Result<Option<Options>, Error> {
    let mut parser = Parser::from_args(words);
    let (mut role, mut conditions) = (Role::Stdio, Conditions::default());
    while let Some(argument) = usage::DAP.next(&mut parser)? {
        match (argument, &mut role) {
            (Arg::Long("help"), _) => return Ok(None),
            (Arg::Long("port"), _) => role = Role::Port(port_number(&mut parser, "port")?),
            (Arg::Long(DEBUGGEE), _) => role = Role::Debuggee { socket: None },
            (Arg::Long(name), _) => conditions.read(&String::from(name), &mut parser)?,
            (
                Arg::Value(path),
                Role::Debuggee {
                    socket: socket @ None,
                },
            ) => *socket = Some(path.into()),
            (other, _) => return Err(other.unexpected()),
        }
    }
    let words = words
        .iter()
        .map(|word| word.display().to_string())
        .collect();
    Ok(Some(Options {
        role,
        conditions,
        words,
    }))
}

pub fn run(options: &Options) -> ExitCode {
    try_run(options).unwrap_or_else(|error| terminal::fail(error.to_string().as_bytes()))
}

fn try_run(options: &Options) -> io::Result<ExitCode> {
    let debuggee = DebuggeeCommand {
        program: std::env::current_exe()?,
        arguments: [
            &["dap".to_owned()],
            &*options.words,
            &[format!("--{DEBUGGEE}")],
        ]
        .concat(),
    };
    match &options.role {
        Role::Stdio => {
            dap::serve(io::stdin(), unbuffered_stdout()?, debuggee);
            Ok(ExitCode::SUCCESS)
        }
        Role::Port(number) => dap::serve_port(open_port(*number)?, debuggee),
        Role::Debuggee { socket } => {
            run_launched(socket.as_deref(), debuggee.program, options.conditions)
        }
    }
}

/// Listens, and says where: the system picks the port if its number is 0.
pub fn open_port(number: u16) -> io::Result<Port> {
    let cannot = |error| io::Error::other(format!("cannot listen on port {number}: {error}"));
    let port = Port::open(number).map_err(cannot)?;
    let note = format!("moonstep: listening on {}\n", port.address()?);
    // Clients can connect whether or not anyone reads this.
    let _ = io::stderr().write_all(note.as_bytes());
    Ok(port)
}

/// `Stdout` would cut each message in two, at the end of its header.
fn unbuffered_stdout() -> io::Result<File> {
    let stdout = io::stdout();
    #[cfg(unix)]
    let stream = std::os::fd::AsFd::as_fd(&stdout);
    #[cfg(windows)]
    let stream = std::os::windows::io::AsHandle::as_handle(&stdout);
    stream.try_clone_to_owned().map(File::from)
}

fn run_launched(
    socket: Option<&Path>,
    executable: PathBuf,
    conditions: Conditions,
) -> io::Result<ExitCode> {
    let (debuggee, launch) = Debuggee::launched(socket)?;
    Ok(match load(&debuggee, launch, executable, conditions) {
        Ok(lua) => run_loaded(debuggee, lua, true),
        Err(failure) => {
            debuggee.refuse(message(&failure));
            ExitCode::FAILURE
        }
    })
}

fn load(
    debuggee: &Debuggee,
    launch: Configuration,
    executable: PathBuf,
    conditions: Conditions,
) -> Result<Runner, Failure> {
    let paths = [executable, launch.program].map(|path| path.into_os_string().into_encoded_bytes());
    let arguments = launch.args.into_iter().map(String::into_bytes);
    let options = Run {
        words: paths.into_iter().chain(arguments).collect(),
        script_index: 1,
        conditions: Conditions {
            seed: launch.seed.or(conditions.seed),
            ..conditions
        },
        ..Run::default()
    };
    let mut host = new_host(&options);
    if let Some(path) = &launch.stdin {
        let cannot = |error| format!("cannot read {}: {error}", path.display()).into_bytes();
        host = host.with_stdin(File::open(path).map_err(|error| Failure::Error(cannot(error)))?);
    }
    let mut lua = new_state(&options, debuggee.host(host))?;
    debuggee.attach_to(&mut lua);
    run_preamble(&mut lua, &options)?;
    debuggee.load_script(&mut lua, Source::File(&options.words[1]))?;
    Ok(lua)
}

/// Runs a script that is loaded to its end. If it `waits`, that is once a client is ready.
pub fn run_loaded(debuggee: Debuggee, lua: Runner, waits: bool) -> ExitCode {
    debuggee.run(lua, waits, exit_code).unwrap_or(1).into()
}

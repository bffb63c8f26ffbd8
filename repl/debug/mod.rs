//! `moonstep debug`: the dot-command front end of the debugger. It only parses and prints.

mod commands;
mod console;
mod options;
mod repl;
mod show;

use std::collections::VecDeque;
use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::process::ExitCode;

use moonstep_debugger::Debugger;
use moonstep_vm::host::{self, SystemHost};
use moonstep_vm::{Failure, Halt, Lua, Outcome};

use self::console::Console;
use self::options::Startup;
pub use self::options::{Options, parse};
use self::repl::Repl;
use crate::line_reader::LineReader;
use crate::run::{conclude, exit_code, new_host, new_state, run_preamble};

pub fn run(options: &Options) -> ExitCode {
    let (mut console, repl) = match prepare(options) {
        Ok(prepared) => prepared,
        Err(error) => return crate::fail(error.to_string().as_bytes()),
    };
    let mut lua = match new_state(&options.run, Box::new(console.clone())) {
        Ok(lua) => lua,
        Err(failure) => return conclude(&mut console, Err(failure)),
    };
    let debugger = Debugger::attach(&mut lua, repl);
    if let Err(failure) = start(&mut lua, &debugger, options) {
        return conclude(&mut console, Err(failure));
    }

    // There is no code if the user has quit.
    let mut finish = |outcome: Outcome| match outcome {
        Err(Failure::Halted(Halt::Abandoned)) => None,
        outcome => Some(exit_code(&mut console, outcome)),
    };
    let mut code = finish(lua.proceed(u64::MAX));
    if let failure @ Err(_) = lua.close() {
        code = finish(failure);
    }
    let Some(code) = code else {
        return u8::from(debugger.frontend().has_failed()).into();
    };
    for note in debugger
        .breakpoints()
        .iter()
        .filter_map(show::unused_breakpoint)
    {
        console.say(&note);
    }
    console.say(&format!("exited with code {code}"));
    code.into()
}

fn prepare(options: &Options) -> Result<(Console, Repl), Box<dyn Error>> {
    let reader = LineReader::new()?;
    let console = Console::new(program_host(options, reader.is_terminal())?);
    let repl = Repl::new(console.clone(), reader, startup_commands(options)?);
    Ok((console, repl))
}

/// Unless someone is typing, standard input holds commands, which the program must not take.
fn program_host(options: &Options, is_terminal: bool) -> Result<SystemHost, String> {
    let host = new_host(&options.run);
    Ok(match &options.stdin {
        Some(path) => host.with_stdin(File::open(path).map_err(|error| cannot_read(path, &error))?),
        None if is_terminal => host,
        None => host.with_empty_stdin(),
    })
}

fn startup_commands(options: &Options) -> Result<VecDeque<Vec<u8>>, String> {
    let mut commands = VecDeque::new();
    for startup in &options.startup {
        match startup {
            Startup::Command(command) => commands.push_back(command.clone()),
            Startup::File(path) => {
                let text = fs::read(path).map_err(|error| cannot_read(path, &error))?;
                let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
                commands.extend(text.split(|&byte| byte == b'\n').map(<[u8]>::to_vec));
            }
        }
    }
    Ok(commands)
}

fn cannot_read(path: &Path, error: &std::io::Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

fn start(lua: &mut Lua, debugger: &Debugger<Repl>, options: &Options) -> Outcome {
    host::catch_next_interrupt();
    run_preamble(lua, &options.run)?;
    debugger.stop_on_entry();
    lua.start_script(moonstep_vm::Source::File(
        &options.run.words[options.run.script_index],
    ))
}

//! The REPL of both `moonstep` and `moonstep debug`. It parses and prints, and chooses when to run a
//! script, to save breakpoints and to replay for a journal. How those are done is the debugger's.
//!
//! At a stop, commands are served from inside the VM's hook. All else is driven from here, outside
//! the VM: each script that is debugged gets a fresh, recorded state, and the plain prompt has one more of its
//! own, which lasts. The debugger is attached to whichever is running.

mod between_runs;
mod command;
mod completion;
mod console;
mod input;
mod launch;
mod options;
mod prompt;
mod reader;
mod script;
mod serve;
mod show;
mod style;
mod table;

use std::error::Error;
use std::process::ExitCode;

use moonstep_debugger::{Completions, Debugger};
use moonstep_vm::host::{self, SystemHost};

use self::between_runs::{Wish, obey_between_runs, read_between_runs};
use self::console::Console;
use self::input::Prompts;
pub use self::options::{Options, parse};
pub use self::prompt::run_with_prompt;
use self::script::Script;
use self::serve::{NOT_RUNNING, Repl};
use crate::terminal;

/// `moonstep debug`. It exits as the last script did.
pub fn debug(options: Options) -> ExitCode {
    try_to_debug(options).unwrap_or_else(|error| terminal::fail(error.to_string().as_bytes()))
}

fn try_to_debug(options: Options) -> Result<ExitCode, Box<dyn Error>> {
    let mut repl = Repl::new(Console::new(SystemHost::new()), options.first_lines()?)?;
    let configuration;
    (repl.launch, configuration) = options.enter()?;
    let ready = repl.launch.prepare(repl.entries.is_terminal(), true)?;
    let debugger = Debugger::new(repl);
    if let Some(configuration) = configuration {
        let mut session = debugger.session();
        if let Some(bytes) = configuration.history_budget() {
            session.set_history_budget(bytes)?;
        }
        session.set_source_maps(configuration.source_maps);
        configuration
            .skip_files
            .iter()
            .try_for_each(|glob| session.add_skip(glob))?;
    }
    host::catch_every_interrupt();
    let mut script = Script::default();
    if !script.run(&debugger, ready) {
        return Ok(ExitCode::FAILURE);
    }
    while script.serve_sequels(&debugger, None).is_continue() {
        let nothing = &mut |_: &str| Completions {
            start: 0,
            candidates: Vec::new(),
        };
        match read_between_runs(&debugger, &Prompts::default(), nothing) {
            Some(Wish::Command(command)) => obey_between_runs(&debugger, command),
            Some(Wish::Lua(text)) => {
                let mut repl = debugger.frontend();
                repl.console.complain(NOT_RUNNING);
                repl.suggest_dot(&text);
            }
            None => {}
        }
    }
    let has_failed = debugger.frontend().entries.has_failed();
    Ok(script.code.max(has_failed.into()).into())
}

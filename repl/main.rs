//! The `moonstep` command.

#![forbid(unsafe_code)]

mod command_line;
mod conditions;
#[cfg(feature = "dap")]
mod dap;
mod interactive;
#[cfg(feature = "dap")]
mod listen;
#[cfg(feature = "mcp")]
mod mcp;
mod options;
mod run;
mod sweep;
mod terminal;
mod usage;
mod worker;

use std::process::ExitCode;

use moonstep_vm::host::{self, SystemHost};
use moonstep_vm::runner::{Options, Runner};

use crate::command_line::Command;
use crate::options::Script;
use crate::terminal::{fail, show};
use crate::usage::Usage;

fn main() -> ExitCode {
    let command = command_line::parse(std::env::args_os().collect());
    if !command.as_ref().is_ok_and(Command::has_processes_to_end) {
        host::end_process_on_broken_pipe();
    }
    match command {
        Ok(Command::Run(options)) if options.is_interactive => {
            interactive::run_with_prompt(&options)
        }
        Ok(Command::Run(options)) => run::run(&options),
        Ok(Command::Debug(options)) => interactive::debug(options),
        Ok(Command::Disassemble(script)) => disassemble(&script),
        #[cfg(feature = "dap")]
        Ok(Command::Adapter(options)) => dap::run(&options),
        #[cfg(feature = "dap")]
        Ok(Command::Listen(run, port)) => listen::run(&run, port),
        Ok(Command::Sweep(options)) => sweep::run(&options),
        #[cfg(feature = "mcp")]
        Ok(Command::Tools(options)) => mcp::run(&options),
        Ok(Command::Completions(text)) => show(text.as_bytes()),
        Ok(Command::Help) => show(usage().help().as_bytes()),
        Err(error) => fail(format!("{error}\n{}", usage().reminder()).as_bytes()),
    }
}

fn usage() -> &'static Usage {
    Usage::of(&std::env::args_os().nth(1).unwrap_or_default())
}

fn disassemble(script: &Script) -> ExitCode {
    let lua = Runner::new(Box::new(SystemHost::new()), Options::default());
    match lua.and_then(|mut lua| lua.compile(script.source())) {
        Ok(proto) => show(moonstep_compiler::disassemble(&proto).as_bytes()),
        Err(failure) => run::conclude(&mut SystemHost::new(), Err(failure)),
    }
}

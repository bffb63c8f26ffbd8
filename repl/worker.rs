//! The processes in which sweeps and the agent tools run a program.

use std::time::Duration;
use std::{env, io};

use moonstep_debugger::launch::ChildCommand;
use moonstep_debugger::worker::Interpreter;
use moonstep_vm::host::Host;
use moonstep_vm::runner::{Failure, Outcome, Runner};

use crate::conditions::Conditions;
use crate::options::Run;
use crate::run;

/// The option with which a subcommand starts its workers. It is not for people.
pub const OPTION: &str = "worker";

/// The command that starts a worker of `subcommand`, under the same sandbox and limits.
pub fn command(subcommand: &str, conditions: &Conditions) -> io::Result<ChildCommand> {
    let words = [subcommand.to_owned(), format!("--{OPTION}")];
    Ok(ChildCommand {
        program: env::current_exe()?,
        arguments: words.into_iter().chain(conditions.confinement()).collect(),
    })
}

impl Interpreter for Conditions {
    fn new_state(
        &self,
        host: Box<dyn Host>,
        words: &[&str],
        time: Option<Duration>,
    ) -> Result<Runner, Failure> {
        let executable = env::args_os().take(1).map(|it| it.into_encoded_bytes());
        let mut options = Run {
            words: (executable.chain(words.iter().map(|&word| word.into()))).collect(),
            script_index: 1,
            conditions: *self,
            ..Run::default()
        };
        options.conditions.limits.time = self.limits.time.into_iter().chain(time).min();
        run::new_state(&options, host)
    }

    fn run_preamble(&self, lua: &mut Runner) -> Outcome {
        run::run_preamble(lua, &Run::default())
    }

    fn message<'a>(&self, failure: &'a Failure) -> &'a [u8] {
        run::message(failure)
    }
}

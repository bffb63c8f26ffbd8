//! The plain prompt, whose Lua lines run one after another in one state, as in `lua5.4 -i`.

use std::process::ExitCode;

use moonstep_debugger::{Debugger, complete_globals};
use moonstep_vm::host;
use moonstep_vm::runner::{ABANDONED, Failure, Outcome, Runner, Source};

use super::between_runs::{Wish, obey_between_runs, read_between_runs};
use super::command::Command;
use super::console::Console;
use super::input::{Prompts, returning};
use super::script::{Home, Script as Debugged};
use super::serve::Repl;
use crate::options::{Run, Script};
use crate::run::{self, new_host};
use crate::terminal;

/// Does all that a plain run does, under the debugger, and then serves the prompt.
pub fn run_with_prompt(options: &Run) -> ExitCode {
    let console = Console::new(new_host(options));
    let mut repl = match Repl::new(console.clone(), Vec::new()) {
        Ok(repl) => repl,
        Err(error) => return terminal::fail(format!("cannot read stdin: {error}").as_bytes()),
    };
    repl.launch.run = options.clone();
    if !matches!(options.script, Some(Script::File(_))) {
        repl.launch.run.script_index = 0;
    }
    repl.passes_errors = true;
    let debugger = Debugger::new(repl);
    let code = run::in_new_state(options, Box::new(console.clone()), |lua| {
        debugger.attach_to(lua);
        host::catch_every_interrupt();
        match run::run_given(lua, options) {
            outcome if outcome == ABANDONED => {}
            outcome => outcome?,
        }
        Prompt {
            debugger: &debugger,
            lua,
            console,
            debugged: Debugged::default(),
        }
        .serve()
    });
    if debugger.frontend().entries.has_failed() {
        ExitCode::FAILURE
    } else {
        code
    }
}

struct Prompt<'a> {
    debugger: &'a Debugger<Repl>,
    lua: &'a mut Runner,
    console: Console,
    debugged: Debugged,
}

impl Prompt<'_> {
    /// Runs what is entered until the input ends or a line exits.
    fn serve(&mut self) -> Outcome {
        loop {
            let home = Home {
                lua: self.lua,
                console: &self.console,
            };
            if (self.debugged.serve_sequels(self.debugger, Some(home))).is_break() {
                return Ok(());
            }
            let outcome = self.serve_entry();
            self.report(outcome)?;
        }
    }

    /// Shows an error, and gives back only what ends the session.
    fn report(&mut self, outcome: Outcome) -> Outcome {
        match outcome {
            Err(Failure::Load(error)) => terminal::report_bare(&mut self.console, &error.message),
            Err(Failure::Error(message)) => terminal::report_bare(&mut self.console, &message),
            outcome if outcome == ABANDONED => {}
            outcome => outcome?,
        }
        Ok(())
    }

    fn serve_entry(&mut self) -> Outcome {
        let prompts = Prompts {
            first: self.prompt("_PROMPT", "> "),
            further: self.prompt("_PROMPT2", ">> "),
            is_transcript: !self.debugger.frontend().entries.is_terminal(),
        };
        match read_between_runs(self.debugger, &prompts, &mut |text| {
            complete_globals(self.lua, text)
        }) {
            Some(Wish::Lua(text)) => self.run_line(&text, prompts.is_transcript),
            Some(Wish::Command(command)) if command.can_use_globals() => {
                self.run_errand(Some(command))
            }
            Some(Wish::Command(command)) => {
                obey_between_runs(self.debugger, command);
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// What a global sets a prompt to. If its `__tostring` fails, there is still a prompt to mend it at.
    fn prompt(&mut self, global: &str, default: &str) -> Vec<u8> {
        self.lua
            .global_as_text(global)
            .ok()
            .flatten()
            .unwrap_or_else(|| default.into())
    }

    fn run_line(&mut self, text: &[u8], is_transcript: bool) -> Outcome {
        if self.debugged.has_debugger {
            // A stop binds the breakpoints in the code that this state already has.
            self.run_errand(None)?;
        }
        let expression = returning(text);
        // With this `;`, a call that ends in its own is a statement, and its results are not printed.
        let is_expression = !(is_transcript && text.contains(&b'\n'))
            && moonstep_compiler::compile(&[&*expression, b";"].concat()).is_ok();
        self.debugger.frontend().passes_errors = true;
        let outcome = self.lua.run_and_print(Source::Text {
            name: b"=stdin",
            text: if is_expression { &expression } else { text },
        });
        let is_senseless = matches!(outcome, Err(Failure::Load(_)))
            || (!is_transcript && self.is_unset_global(text));
        self.report(outcome)?;
        if is_senseless {
            self.debugger.frontend().suggest_dot(text);
        }
        Ok(())
    }

    /// This runs no Lua code.
    fn is_unset_global(&mut self, text: &[u8]) -> bool {
        let name = String::from_utf8_lossy(text.trim_ascii()).into_owned();
        moonstep_compiler::is_name(name.as_bytes())
            && !complete_globals(self.lua, &name).candidates.contains(&name)
    }

    /// Serves a command at an unseen stop in an empty chunk, from where the globals are in view.
    fn run_errand(&mut self, command: Option<Command>) -> Outcome {
        if self.debugged.has_debugger {
            self.debugged = Debugged::default();
            self.debugger.attach_to(self.lua);
        }
        self.debugger.frontend().errand = Some(command);
        self.debugger.stop_on_entry();
        let outcome = self.lua.run(
            Source::Text {
                name: b"=prompt",
                text: b"return",
            },
            &[],
        );
        self.debugger.frontend().errand = None;
        outcome
    }
}

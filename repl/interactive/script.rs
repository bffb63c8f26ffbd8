//! Driving a debugged script from outside the VM: to its end, and back from there.

use std::ops::ControlFlow;

use moonstep_debugger::{Debugger, Run, Travel};
use moonstep_vm::runner::{ABANDONED, Failure, Outcome, Runner};

use super::console::Console;
use super::launch::Ready;
use super::serve::{NOT_RUNNING, Repl, Sequel};
use super::show;
use crate::run::{exit_code, run_preamble};

/// The script that ran last.
#[derive(Default)]
pub struct Script {
    /// Its exit code. One that the user gave up counts as 0, or as 1 at an uncaught error.
    pub code: u8,
    /// Whether there is one, and so the debugger is attached to its state.
    pub has_debugger: bool,
    /// Its history, if it ran to its end.
    ended: Option<Run<Repl>>,
}

/// What the plain prompt has of its own, and comes back to after a script.
pub struct Home<'a> {
    pub lua: &'a mut Runner,
    pub console: &'a Console,
}

impl Script {
    /// Does what commands have left to be done from outside the VM. It breaks if the user quits.
    pub fn serve_sequels(
        &mut self,
        debugger: &Debugger<Repl>,
        mut home: Option<Home>,
    ) -> ControlFlow<()> {
        loop {
            let sequel = debugger.frontend().sequel.take();
            match sequel {
                None => return ControlFlow::Continue(()),
                Some(Sequel::Quit) => return ControlFlow::Break(()),
                Some(Sequel::Run(ready)) => drop(self.run(debugger, *ready)),
                Some(Sequel::Travel(travel)) => self.travel(debugger, travel),
                Some(Sequel::Journal) => {
                    self.journal(debugger, home.as_mut());
                    continue;
                }
            }
            if let Some(home) = &home {
                let mut repl = debugger.frontend();
                repl.console.finish_line();
                repl.console = home.console.clone();
            }
        }
    }

    /// Runs a script in a state of its own, and says whether it could start.
    pub fn run(&mut self, debugger: &Debugger<Repl>, ready: Ready) -> bool {
        let Ready {
            mut lua,
            mut console,
            log,
            stops_on_entry,
        } = ready;
        (self.ended, self.has_debugger) = (None, true);
        let launch = {
            let mut repl = debugger.frontend();
            repl.console.finish_line();
            (repl.console, repl.passes_errors, repl.is_at_error) = (console.clone(), false, false);
            repl.follow_edits(&mut debugger.session());
            repl.begin_journal(&mut lua);
            repl.launch.clone()
        };
        debugger.attach_to(&mut lua);
        let started = run_preamble(&mut lua, &launch.run).and_then(|()| {
            if stops_on_entry {
                debugger.stop_on_entry();
            }
            lua.start_script(launch.script())
        });
        if let Err(Failure::Load(_) | Failure::Error(_)) = started {
            self.code = exit_code(&mut console, started);
            debugger.frontend().end_journal(None);
            return false;
        }

        let mut run = debugger.launch(lua, log.filter(|_| started.is_ok()));
        Repl::adopt_journal(debugger, &mut run);
        let mut finish =
            |outcome: Outcome| (outcome != ABANDONED).then(|| exit_code(&mut console, outcome));
        let mut code = finish(started.and_then(|()| run.proceed()));
        if let failure @ Err(_) = run.close() {
            code = finish(failure);
        }
        Repl::mend_journal(debugger, &mut run);
        debugger.frontend().end_journal(code);
        let Some(code) = code else {
            self.code = debugger.frontend().is_at_error.into();
            return true;
        };
        let breakpoints = debugger.breakpoints();
        for note in breakpoints.iter().filter_map(show::unused_breakpoint) {
            console.say(&note);
        }
        console.say(&show::exit(code));
        (self.code, self.ended) = (code, Some(run));
        true
    }

    /// Journals it by a replay. With no history for that, the journal is of what runs next.
    fn journal(&mut self, debugger: &Debugger<Repl>, home: Option<&mut Home>) {
        let has_history = debugger.session().history().is_some();
        if let Some(run) = self.ended.as_mut().filter(|_| has_history) {
            return Repl::journal_ended_run(debugger, run);
        }
        let mut repl = debugger.frontend();
        if let Some(home) = home {
            repl.begin_journal(home.lua);
        }
        repl.say_journal();
    }

    /// Goes back from the end, and serves stops until it is there again.
    fn travel(&mut self, debugger: &Debugger<Repl>, travel: Travel) {
        let Some(run) = &mut self.ended else {
            return debugger.frontend().console.complain(NOT_RUNNING);
        };
        match run.travel(travel) {
            Ok(outcome) if outcome == ABANDONED => self.ended = None,
            Ok(_) => debugger.frontend().console.say(&show::exit(self.code)),
            Err(error) => debugger.frontend().console.complain(&error.to_string()),
        }
    }
}

//! Running a loaded script to its end, and staying there for a client that may want to go back.

use moonstep_vm::host::Host;
use moonstep_vm::runner::{ABANDONED, Failure, Outcome, Runner};

use super::Debuggee;
use super::editor::Editor;
use crate::{Back, Run, Travel};

impl Debuggee {
    /// Runs the script that `lua` has loaded. If it `waits`, that is once a client has set its
    /// breakpoints. `conclude` reports how a run has ended, and gives its exit code. There is no code
    /// if a client has ended the program.
    pub fn run(
        mut self,
        lua: Runner,
        waits: bool,
        conclude: fn(&mut dyn Host, Outcome) -> u8,
    ) -> Option<u8> {
        if !self.ready(waits) {
            self.finish(None);
            return None;
        }
        let mut run = self.debugger.launch(lua, self.log.clone());
        let conclude = |run: &mut Run<Editor>, mut outcome| {
            if outcome == ABANDONED {
                // Ctrl-C ends a run that no client is attached to.
                self.debugger.frontend().was_interrupted.then_some(())?;
                outcome = Err(Failure::Error(b"interrupted!".into()));
            }
            Some(run.with_host(|host| conclude(host, outcome)))
        };
        let outcome = run.proceed();
        let mut code = conclude(&mut run, outcome);
        if let failure @ Err(_) = run.close() {
            code = conclude(&mut run, failure);
        }
        if self.stops_on_exit {
            code = code.filter(|&code| self.stop_at_exit(&mut run, code));
        }
        drop(run);
        self.finish(code);
        code
    }

    /// Stops at the last statement each time that the program comes to its end, unless it has come
    /// from that stop. Says whether the client has let it end.
    fn stop_at_exit(&self, run: &mut Run<Editor>, code: u8) -> bool {
        let editor = || self.debugger.frontend();
        editor().say(&format!("the program exited with code {code}"));
        loop {
            editor().stops_since_exit = Some(0);
            match run.travel(Travel::Back(Back::Into)) {
                Ok(outcome) if outcome == ABANDONED => return false,
                Ok(_) if editor().stops_since_exit > Some(1) => continue,
                Ok(_) => {}
                Err(error) => editor().say(&format!("cannot stop at the exit: {error}")),
            }
            return true;
        }
    }
}

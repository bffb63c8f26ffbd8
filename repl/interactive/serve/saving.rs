//! The project's saved breakpoints and displays.

use moonstep_debugger::saved::{Keeper, Notice};
use moonstep_debugger::{Session, printable};

use super::Repl;
use crate::interactive::show;

impl Repl {
    /// Restores what the project has saved, the first time that the user or the program needs it.
    /// Waiting until then lets the commands of `-c` and `-x` number their breakpoints from 1.
    pub fn restore(&mut self, session: &mut Session) {
        self.keep(|keeper| keeper.restore(session));
        self.save(session);
    }

    /// Readies the saved breakpoints for a script that is about to be loaded afresh.
    pub fn follow_edits(&mut self, session: &mut Session) {
        self.keep(|keeper| keeper.follow_edits(session));
    }

    pub(super) fn save(&mut self, session: &Session) {
        let is_stopped = self.is_stopped;
        self.keep(|keeper| keeper.save(session, is_stopped));
    }

    fn keep(&mut self, work: impl FnOnce(&mut Keeper) -> Vec<Notice>) {
        for notice in self.keeper.as_mut().map(work).unwrap_or_default() {
            self.announce(notice);
        }
    }

    fn announce(&mut self, notice: Notice) {
        let line = match notice {
            Notice::Restored {
                breakpoint,
                moved_from,
            } => {
                let note = moved_from.map(|line| format!(" (it was line {line} before an edit)"));
                format!(
                    "restored {}{}",
                    show::request(&breakpoint),
                    note.unwrap_or_default()
                )
            }
            Notice::RestoredDisplay(display) => {
                let expression = printable(&display.expression);
                format!("restored display {}: {expression}", display.id)
            }
            Notice::NotRestored(entry) => format!("not restored: {entry}; .forget drops it"),
            Notice::Deleted(id) => format!("deleted breakpoint {id}, as its source has changed"),
            Notice::Failed(error) => return self.console.complain(&error.to_string()),
        };
        self.console.say(&line);
    }
}

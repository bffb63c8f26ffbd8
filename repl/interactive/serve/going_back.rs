//! The commands that go back in time.

use moonstep_debugger::{Back, Error, Resume, Travel};

use super::{Program, Repl, Result, Sequel};
use crate::conditions::size;
use crate::interactive::command::{Journey, Motion};
use crate::interactive::show;

const NO_RUN: &str = "there is no run to go back in; .run starts one";

impl Repl {
    /// Says how the stop ends. Once the program is over, the journey starts from outside the VM.
    pub(super) fn travel(
        &mut self,
        journey: Journey,
        program: &mut Program,
    ) -> Result<Option<Resume>> {
        let frame = self.selected;
        let travel = match journey {
            Journey::Reverse(Motion::Step) => Travel::Back(Back::Into),
            Journey::Reverse(Motion::Next) => Travel::Back(Back::Over),
            Journey::Reverse(Motion::Out) => Travel::Back(Back::Out { frame }),
            Journey::Reverse(Motion::Continue) => Travel::Back(Back::Continue),
            Journey::Goto(position) => Travel::Goto(position),
            Journey::Why(expression) => Travel::Why { frame, expression },
        };
        match program {
            Program::Stopped(program) => Ok(Some(program.travel(travel)?)),
            Program::Absent(_) => {
                self.sequel = Some(Sequel::Travel(travel));
                Ok(None)
            }
        }
    }

    pub(super) fn history(&mut self, budget: Option<String>, program: &mut Program) -> Result {
        if let Some(text) = budget {
            let bytes = size(&text).ok_or("the history needs a size such as 64M")?;
            program.session().set_history_budget(bytes)?;
        }
        let position = program.stopped().ok().map(|program| program.position());
        let history = match program.session().try_history() {
            Err(Error::NoHistory) if position.is_none() => return Err(NO_RUN.into()),
            history => history?,
        };
        self.console.say(&show::history(position, &history));
        Ok(())
    }
}

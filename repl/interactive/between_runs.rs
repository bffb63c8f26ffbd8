//! Reading and serving entries while no program runs.

use moonstep_debugger::{Completions, Debugger};

use super::command::Command;
use super::input::{Entry, Prompts};
use super::serve::{Program, Repl};
use crate::terminal;

/// What the user asks for while nothing runs.
pub enum Wish {
    Command(Command),
    Lua(Vec<u8>),
}

pub fn read_between_runs(
    debugger: &Debugger<Repl>,
    prompts: &Prompts,
    lua: &mut dyn FnMut(&str) -> Completions,
) -> Option<Wish> {
    let (mut repl, mut session) = (debugger.frontend(), debugger.session());
    if !repl.entries.has_queue() {
        repl.restore(&mut session);
    }
    match repl.read(prompts, &session, lua) {
        Entry::Command(line) => repl.parse(&line).map(Wish::Command),
        Entry::Lua(text) => Some(Wish::Lua(text)),
        Entry::Enter | Entry::Nothing => None,
        Entry::End if prompts.is_transcript => {
            terminal::print(&mut repl.console, b"\n");
            Some(Wish::Command(Command::Quit))
        }
        Entry::End => Some(Wish::Command(Command::Quit)),
    }
}

pub fn obey_between_runs(debugger: &Debugger<Repl>, command: Command) {
    debugger
        .frontend()
        .obey(command, &mut Program::Absent(&mut debugger.session()));
}

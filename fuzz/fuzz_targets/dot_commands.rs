//! Reads a dot-command, and the condition, hit count or log message in it.
//!
//! No command is carried out, since one could run or read any file.

#![no_main]
#![allow(dead_code)]

#[path = "../../repl/interactive/command.rs"]
mod command;
#[path = "../../repl/interactive/table.rs"]
mod table;

use command::{Break, Command};
use moonstep_debugger::{Debugger, Frontend, Request, Resume, Stop, Stopped, Target};

libfuzzer_sys::fuzz_target!(|line: &[u8]| {
    if !table::is_command(line) {
        return;
    }
    match table::parse(line) {
        Ok(Command::Help(topic)) => drop(table::help(&topic)),
        Ok(Command::Break(command)) => set(command),
        Ok(_) => {}
        Err(message) => assert!(!message.contains(char::is_control), "{message:?}"),
    }
});

struct Silent;

impl Frontend for Silent {
    fn stopped(&mut self, _: &Stop, _: &mut Stopped) -> Resume {
        unreachable!("no program runs")
    }
}

/// Has the debugger read the parts that the command leaves as text.
fn set(command: Break) {
    let mut request = Request::new(Target::Function("f".to_owned()));
    match command {
        Break::Add { condition, .. } | Break::Condition(_, condition) => {
            request.condition = condition;
        }
        Break::Log { message, .. } => request.log_message = Some(message),
        Break::Hits(_, Some(count)) => request.hit_count = count.parse().ok(),
        _ => return,
    }
    let _ = Debugger::new(Silent).session().add_breakpoint(request);
}

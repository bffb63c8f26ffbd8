//! Ctrl-C pauses. A signal reaches the whole process, so this is the only test in its binary.

#![cfg(unix)]

use std::process::Command;

use moonstep_debugger::{
    BreakpointId, Code, Debugger, Frontend, Move, Reason, Request, Resume, Source, Stop, Stopped,
};
use moonstep_vm::Halt;
use moonstep_vm::host::{self, SystemHost};
use moonstep_vm::runner::{Failure, Options, Runner};

/// Presses Ctrl-C at a log point, steps once from the pause, and gives up.
struct Impatient(Vec<String>);

impl Frontend for Impatient {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        self.0.push(format!(
            "{:?} in frame {} at {}",
            stop.reason, stop.frame, stop.location.line
        ));
        if stop.reason != Reason::Pause {
            return Resume::Abandon;
        }
        for line in ["n", "n = 2"] {
            let answer = program.evaluate(stop.frame, Code::Line(line.as_bytes()));
            self.0
                .push(answer.map_or_else(|error| error.to_string(), |values| values.concat()));
        }
        Resume::Move(Move::Over)
    }

    fn logged(&mut self, _: BreakpointId, _: &str) {
        host::catch_next_interrupt();
        let kill = format!("kill -INT {}", std::process::id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }
}

fn pause_in(program: &str) -> Vec<String> {
    let mut lua = Runner::new(Box::new(SystemHost::new()), Options::default()).unwrap();
    let debugger = Debugger::attach(&mut lua, Impatient(Vec::new()));
    let request = Request {
        log_message: Some(String::new()),
        ..Request::line(Source::file("busy.lua"), 1)
    };
    debugger.session().add_breakpoint(request).unwrap();
    let outcome = lua.run(
        moonstep_vm::runner::Source::Text {
            name: b"@busy.lua",
            text: program.as_bytes(),
        },
        &[],
    );
    assert_eq!(outcome, Err(Failure::Halted(Halt::Abandoned)));
    debugger.frontend().0.clone()
}

#[test]
fn ctrl_c_pauses_lua_and_native_code() {
    assert_eq!(
        pause_in("local n = 1\nwhile n == 1 do end\nreturn"),
        ["Pause in frame 0 at 2", "1", "", "Step in frame 0 at 3"]
    );
    // Stripped code has no statement to wait for.
    assert_eq!(
        pause_in("local n = 1\nload(string.dump(load'while not n do end', true))()\nreturn"),
        ["Pause in frame 0 at 0", "nil", "", "Step in frame 0 at 2"]
    );
    assert_eq!(
        pause_in("local n = 1\nstring.find(('a'):rep(200), '.-.-.-b')\nreturn"),
        [
            "Pause in frame 1 at 2",
            "1",
            "the program is paused inside a native function, and can only be looked at; step first",
            "Step in frame 0 at 3"
        ]
    );
}

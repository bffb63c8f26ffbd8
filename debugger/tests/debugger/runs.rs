//! What can be done between runs, and what lasts from one to the next.

use moonstep_debugger::{Debugger, Request, Source, Target, complete_globals};
use moonstep_vm::Halt;
use moonstep_vm::runner::{Failure, Outcome, Runner};

use crate::harness::new_state;
use crate::recorder::{Recorder, target};

fn run(lua: &mut Runner, name: &str, text: &str) -> Outcome {
    lua.run(
        moonstep_vm::runner::Source::Text {
            name: name.as_bytes(),
            text: text.as_bytes(),
        },
        &[],
    )
}

fn add(debugger: &Debugger<Recorder>, text: &str) {
    debugger
        .session()
        .add_breakpoint(Request::new(target(text, Source::file(""))))
        .unwrap();
}

#[test]
fn a_restart_keeps_the_requests_and_forgets_the_run() {
    let debugger = Debugger::new(Recorder::new(
        "watch t.k | abandon | count 1 | status 3 | c",
    ));
    add(&debugger, "job.lua@2");
    debugger
        .session()
        .add_breakpoint(Request::new(Target::Watch("g".to_owned())))
        .unwrap();
    let refused = debugger
        .session()
        .add_breakpoint(Request::new(Target::Watch("t.k".to_owned())));
    assert_eq!(
        refused.unwrap_err().to_string(),
        "only a global can be watched while no program is stopped"
    );
    let program = "local t <close> = setmetatable({}, {__close = print})\nt.k = 1\ng = 2";

    let (mut first, output) = new_state(false);
    debugger.attach_to(&mut first);
    assert_eq!(
        run(&mut first, "@job.lua", program),
        Err(Failure::Halted(Halt::Abandoned))
    );
    assert_eq!(
        debugger.frontend().take_notes(),
        "#1 at job.lua:2 | job.lua:2#1"
    );
    assert_eq!(output.take(), b"");

    let (mut second, _) = new_state(true);
    debugger.attach_to(&mut second);
    assert_eq!(run(&mut first, "@job.lua", program), Ok(()));
    assert_eq!(run(&mut second, "@job.lua", program), Ok(()));
    assert_eq!(
        debugger.frontend().take_notes(),
        "#3 it belonged to an earlier run | #1 at job.lua:2 | job.lua:2#1 | 1 | #3 it belonged to an earlier run | job.lua:3 g: nil -> 2"
    );
}

#[test]
fn a_function_typed_at_a_prompt_takes_a_breakpoint() {
    let (mut lua, _) = new_state(true);
    let debugger = Debugger::attach(&mut lua, Recorder::new("list | s | s | s"));
    run(
        &mut lua,
        "=stdin",
        "function twice(n)\nreturn n * 2\nend config = {depth = 1}",
    )
    .unwrap();
    assert_eq!(debugger.session().function_names("tw"), ["twice"]);
    let completions = complete_globals(&mut lua, "1 + config.d");
    assert_eq!(
        (completions.start, completions.candidates),
        (11, vec!["depth".to_owned()])
    );
    add(&debugger, "twice");
    run(&mut lua, "=stdin", "twice(1)").unwrap();
    // The step that ran off that line does not stop the next.
    run(&mut lua, "=stdin", "x = 1").unwrap();
    debugger.session().delete_breakpoint(1).unwrap();
    run(&mut lua, "=stdin", "twice(1)").unwrap();
    assert_eq!(
        debugger.frontend().take_notes(),
        "stdin:2#1 | return n * 2 | stdin:1(2)"
    );
}

#[test]
fn code_from_before_the_debugger_takes_breakpoints_at_the_first_stop() {
    let (mut lua, _) = new_state(false);
    run(&mut lua, "=old", "function f()\nend").unwrap();
    let debugger = Debugger::attach(&mut lua, Recorder::new("b f | c | list"));
    debugger.stop_on_entry();
    run(&mut lua, "=test", "f()").unwrap();
    assert_eq!(debugger.frontend().take_notes(), "1 | old:2#1 | end");
}

//! Faults that users have reported in other Lua debuggers. The other modules cover the rest of them.

use moonstep_debugger::Move;
use moonstep_vm::Halt;
use moonstep_vm::runner::Failure;

use crate::harness::debug;
use crate::recorder::assert_session;

#[test]
fn the_main_chunk_is_not_yieldable() {
    assert_eq!(
        assert_session(
            "print(coroutine.isyieldable())",
            "p coroutine.isyieldable() | s",
            "1 | false"
        ),
        "false\n"
    );
}

#[test]
fn an_error_in_a_wrapped_coroutine_stops_inside_it() {
    assert_session(
        "coroutine.wrap(function() local q⏎return q.k end)()",
        "c | locals",
        "1 | 2 Error(\"test:2: attempt to index a nil value (local 'q')\") | q=nil",
    );
}

#[test]
fn a_handled_error_stops_only_when_all_are_caught() {
    let program = "package.searchers = {}⏎pcall(require, 'absent')";
    assert_session(program, "c", "1");
    assert_session(
        program,
        "catch all",
        "1 | 2 CaughtError(\"module 'absent' not found:\")",
    );
}

#[test]
fn locals_are_visible_at_the_closing_end() {
    assert_session(
        "function f()⏎local r = 8⏎end⏎f()",
        "b 3 | c | locals",
        "1 | 3#1 | r=8",
    );
}

#[test]
fn exiting_loses_no_output() {
    let run = debug("io.write'bye'⏎os.exit(3)", false, |_, _| Move::Into);
    assert_eq!(
        (run.outcome, &*run.output),
        (
            Err(Failure::Halted(Halt::Exit {
                code: 3,
                close: false
            })),
            "bye"
        )
    );
}

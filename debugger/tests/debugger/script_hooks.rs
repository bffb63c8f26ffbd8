//! The `debug` library beside the debugger.

use crate::harness::assert_stops;
use crate::recorder::assert_session;

/// Logs each line that runs, from the sixth on.
const COVERED: &str = "local log = {}⏎\
    local function hook(_, line)⏎log[#log + 1] = line⏎end⏎\
    debug.sethook(hook, 'l')⏎\
    local function add(a, b)⏎return a + b⏎end⏎\
    for i = 1, 2 do⏎add(i, 1)⏎end⏎\
    debug.sethook() print(table.concat(log, ' '))";
const LINES: &str = "8 9 10 7 9 10 7 9 12\n";

#[test]
fn steps_pass_a_hook_by() {
    assert_stops(COVERED, "n", "1 2 5 6 9 10 9 10 9 12");
    assert_stops(COVERED, "s", "1 2 5 6 9 10 7 10(2) 9 10 7 10(3) 9 12");
}

#[test]
fn a_hook_hears_nothing_of_stops_or_evaluations() {
    for (commands, stops) in [
        ("c", "1"),
        (
            "b 7 | c | p add(5, 5) | c | look add(1, 1)",
            "1 | 7#1 | 10 | 7#1 | 2",
        ),
        ("b 7 | if 1 a == 2 | c | p a", "1 | 7#1 | 2"),
    ] {
        assert_eq!(assert_session(COVERED, commands, stops), LINES);
    }
}

#[test]
fn a_hook_can_be_debugged() {
    let commands = "b 3 | if 1 line == 12 | c | s | p #log";
    let output = assert_session(COVERED, commands, "1 | 3#1 | 4 | 9");
    assert_eq!(output, LINES);
}

#[test]
fn watches_see_what_the_library_writes() {
    let program = "local a, b = 1, 2⏎local function get() return b end⏎debug.setlocal(1, 1, 10)⏎\
        debug.setlocal(1, 2, 20)⏎debug.setupvalue(get, 1, 30)⏎os.exit(true)";
    assert_session(
        program,
        "until 3 | watch a | watch b",
        "1 | 3 | 3 a: 1 -> 10 | 4 b: 2 -> 20 | 5 b: 20 -> 30",
    );
    assert_session(
        "do local a = 1⏎a = 2 end⏎local b⏎debug.setlocal(1, 1, 3)",
        "n | watch a",
        "1 | 2 | 2 a: 1 -> 2 | #1 the variable has left its scope",
    );
}

#[test]
fn an_evaluation_cannot_change_what_a_native_function_may_have_borrowed() {
    let program = "local letters = ('ab'):gmatch('.')⏎\
        local function refuses(...) return not pcall(...) end⏎\
        print(letters(), refuses(debug.setlocal, 0, 1, 0))";
    let commands = "until 3 | p refuses(debug.setupvalue, letters, 1, '') | p refuses(debug.setlocal, 0, 1, 0)";
    let output = assert_session(program, commands, "1 | 3 | true | true");
    assert_eq!(output, "a\tfalse\n");
}

#[test]
fn a_read_only_evaluation_may_only_look() {
    const REFUSED: &str =
        "!a read-only evaluation cannot call a function that does I/O or keeps state";
    for (expression, answer) in [
        ("select(2, debug.gethook())", "\"l\""),
        ("select(2, debug.getupvalue(hook, 1)) == log", "true"),
        ("debug.getlocal(add, 2)", "\"b\""),
        ("debug.getmetatable('').__index == string", "true"),
        ("debug.sethook()", REFUSED),
        ("debug.setlocal(2, 1, 0)", REFUSED),
        ("debug.setupvalue(hook, 1, 0)", REFUSED),
        ("debug.upvaluejoin(hook, 1, hook, 1)", REFUSED),
        ("debug.setmetatable(0, {})", REFUSED),
    ] {
        let commands = format!("until 9 | look {expression}");
        let output = assert_session(COVERED, &commands, &format!("1 | 9 | {answer}"));
        assert_eq!(output, LINES, "{expression}");
    }
}

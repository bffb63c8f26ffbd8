//! Functions from binary chunks, which may have no source, or no lines either.

use moonstep_debugger::{Error, Move, Request, Status, Stopped};

use crate::harness::{assert_stops, collect, evaluate, locals};

/// What `look` sees at the stop after the entry's.
fn at_error(program: &str, look: fn(&mut Stopped) -> String) -> String {
    let (mut seen, _) = collect(program, true, move |index, _, program| {
        ((index == 1).then(|| look(program)), Move::Continue)
    });
    seen.remove(1).unwrap()
}

#[test]
fn steps_pass_through_stripped_code() {
    let program = "local call = load(string.dump(function(f) f() return 1 end, true))⏎\
        call(function()⏎x = 1⏎end)⏎x = 2";
    assert_stops(program, "s", "1 2 3 4 2() 5");
    assert_stops(program, "n", "1 2 5");
}

#[test]
fn an_error_in_stripped_code_stops_without_a_line() {
    let program = "local t = 1⏎load(string.dump(function() local a = {} return a.b.c end, true))()";
    let look = |program: &mut Stopped| {
        assert!(matches!(program.list(0, 1..=9), Err(Error::NoSource)));
        assert_eq!(locals(program, 0), "");
        assert_eq!(evaluate(program, 0, "1 + 1"), "2");
        let frame = program.frame(0).unwrap();
        format!(
            "{} {:?} {}",
            frame.description,
            frame.place,
            locals(program, 1)
        )
    };
    assert_eq!(at_error(program, look), "?: in function <?:2> None t=1");
}

#[test]
fn one_function_keeps_its_lines_and_names() {
    let program = "local function f(a)⏎local b = a + 1⏎return b⏎end⏎load(string.dump(f))(1)";
    assert_stops(program, "s", "1 5 2 3 5(2)");
    let (seen, run) = collect(program, false, |index, _, program| {
        if index == 3 {
            for line in [1, 3, 5] {
                let request = Request::line(program.source(0).unwrap(), line);
                program.add_breakpoint(request).unwrap();
            }
        }
        (locals(program, 0), Move::Into)
    });
    assert_eq!(seen[3], "a=1 b=2");
    let is_bound = (run.breakpoints.iter()).map(|one| matches!(one.status, Status::Bound(_)));
    assert_eq!(is_bound.collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn the_variables_around_a_function_are_not_taken_for_globals() {
    let program = "local k <const>, up = 1, 2⏎local step <const> = 5⏎\
        load(string.dump(function()⏎local _ = error, up, step⏎return function() return #nil end⏎end))()()";
    let look = |program: &mut Stopped| {
        let up = evaluate(program, 0, "up");
        format!("{} {}", evaluate(program, 0, "step"), up.starts_with('!'))
    };
    assert_eq!(at_error(program, look), "5 true");
}

#[test]
fn one_function_is_listed_from_the_whole_of_its_file() {
    let program = "local whole = load('return function()\\nreturn #nil\\nend', '@absent.lua')⏎\
        load(string.dump(whole()))()";
    let look = |program: &mut Stopped| program.list(0, 2..=2).unwrap().remove(0).text;
    assert_eq!(at_error(program, look), "return #nil");
}

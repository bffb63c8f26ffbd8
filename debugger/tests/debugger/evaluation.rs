//! Running code at a stop.

use moonstep_debugger::Move;

use crate::harness::{assert_sees, collect, evaluate};

const GONE: &str = "!this function did not capture the outer local 'v', which may no longer exist";

/// Asserts the results of some lines, joined by `|`, at each stop, and returns the output.
#[track_caller]
fn assert_results(program: &str, lines: &'static [&str], expected: &[&str]) -> String {
    let look = move |program: &mut moonstep_debugger::Stopped| {
        lines
            .iter()
            .map(|line| evaluate(program, 0, line))
            .collect::<Vec<_>>()
            .join("|")
    };
    let run = assert_sees(program, look, expected);
    assert_eq!(run.outcome, Ok(()));
    run.output
}

#[test]
fn assignments_reach_the_innermost_variable() {
    let output = assert_results(
        "local w = 'out'; do local w = 'in'⏎●print(w) end print(w)",
        &["w", "w = {} w = 5"],
        &["\"in\"|"],
    );
    assert_eq!(output, "5\nout\n");
    let program = "local u, v = 1, 1⏎local function f()⏎●return u⏎end⏎print(f(), v, g)";
    assert_eq!(
        assert_results(program, &["u, v, g = 2, 3, 4"], &[""]),
        "2\t3\t4\n"
    );
    assert_eq!(
        assert_results(
            "local x = 1.5⏎x = x * 2⏎●x = x + 1⏎print(x)",
            &["x = 0.25"],
            &[""]
        ),
        "1.25\n"
    );
}

#[test]
fn a_function_that_is_made_at_a_stop_shares_locals_until_their_scope_ends() {
    let lines = &["all = all or {} all[#all + 1] = function() v = v + 1 return v end"];
    let pass = "⏎●v = v * 10 all[#all]() io.write(v, ' ')⏎";
    let after = "⏎local a, b, c, d, e, f = 0, 0, 0, 0, 0, 0 print(all[1](), all[2](), all[1]())";
    for scope in [
        "for v = 1, 2 do@end",
        "for _, v in ipairs{1, 2} do@end",
        "for v in next, {0, 0} do@end",
        "for i = 1, 2 do local v = i@end",
        "local i = 0 while true do i = i + 1 local v = i@if i == 2 then break end end",
        "local i = 0 repeat i = i + 1 local v = i@until i == 2",
        "do local i = 0 ::top:: i = i + 1 local v = i@if i < 2 then goto top end end",
        "for i = 1, 2 do do local v = i@goto continue end ::continue:: local w = 0 end",
        "for i = 1, 2 do if i then local v = i@else i = 0 end local w = 0 end",
        "local function f(v)@end f(1) f(2)",
        "local function f(v, ...)@if v then return ... end error() end f(1, 0, 0) f(2)",
        "local function f(v)@return type(v) end f(1) f(2)",
        "local function f(v) if not v then return end@return f() end f(1) f(2)",
        "local function f(v)@error() end pcall(f, 1) pcall(f, 2)",
        "local function f(v, w) g = function() return w end@end f(1) f(2)",
        "for i = 1, 2 do coroutine.wrap(function(v)@coroutine.yield() end)(i) end collectgarbage()",
        "debug.sethook(type, 'crl') for _, v in pairs{1, 2} do@end",
    ] {
        let program = scope.replace('@', pass) + after;
        let output = assert_results(&program, lines, &["", ""]);
        assert_eq!(output, "11 21 12\t22\t13\n", "{scope}");
    }
}

#[test]
fn varargs_and_environments_are_the_frames() {
    assert_results(
        "local function f(...)⏎●return⏎end⏎f(1, nil)",
        &["...", "select('#', ...)"],
        &["1, nil|2"],
    );
    assert_results(
        "local function f()⏎●return⏎end⏎f()",
        &["...", "type(1)"],
        &["!cannot use '...' outside a vararg function|\"number\""],
    );
    assert_results(
        "g = 1; local _ENV = {g = 2}⏎local function f()⏎●return⏎end⏎●f()",
        &["g"],
        &["2", "2"],
    );
}

#[test]
fn a_failure_leaves_the_program_as_it_was() {
    let lines = &[
        "1 +",
        "x = = 1",
        "n.k.j",
        "error{1}",
        "k = 2",
        "while true do pcall(type, 1) end",
        "os.exit(3)",
        "coroutine.yield()",
        "n",
    ];
    let expected = [
        "!unexpected symbol near <eof>",
        "!unexpected symbol near '='",
        "!attempt to index a number value (upvalue 'n')",
        "!{1}",
        "!attempt to assign to const variable 'k'",
        "!the evaluation was ended after its budget of 10000000 ticks",
        "!an evaluation cannot exit the program",
        "!attempt to yield from outside a coroutine",
        "1",
    ];
    let program = "coroutine.wrap(function() local n, k <const> = 1, 1⏎●print(n, k) end)()";
    let (seen, run) = collect(program, false, |_, _, program| {
        (lines.map(|line| evaluate(program, 0, line)), Move::Continue)
    });
    assert_eq!(
        (seen, &*run.output),
        (vec![expected.map(String::from)], "1\t1\n")
    );
}

#[test]
fn breakpoints_do_not_fire_inside() {
    assert_results("function f()⏎●return 1⏎end⏎f()", &["f() + 1"], &["2"]);
}

#[test]
fn returned_values_survive_an_evaluation() {
    let program = "local function f()⏎●return {'kept'}, 2⏎end⏎local t, n = f()⏎print(t[1], n)";
    let (_, run) = collect(program, true, |_, _, program| {
        let deep =
            "local function d(n) return n == 0 and {} or (d(n - 1)) end d(5000) collectgarbage()";
        assert_eq!(evaluate(program, 0, deep), "");
        ((), Move::Over)
    });
    assert_eq!(run.output, "kept\t2\n");
}

#[test]
fn an_uncaptured_local_is_read_from_the_activation_that_made_the_closure() {
    for (program, expected) in [
        (
            "local v = 1⏎local function make() return function()⏎●end end⏎make()()",
            &["1"][..],
        ),
        (
            "local function make() local v <const> = 2 return function()⏎●end end⏎make()()",
            &["2"],
        ),
        (
            "local function outer(v) local function inner()⏎●end⏎inner() end⏎outer(3) outer(4)",
            &["3", "4"],
        ),
        ("for v = 5, 6 do pcall(function()⏎●end)⏎end", &["5", "6"]),
        (
            "local function outer(v, u) g = function()⏎●return u end⏎g() end⏎outer(7)",
            &["7"],
        ),
        (
            "local function outer(v, f) if f then f() else outer(0, function()⏎●end)⏎end end⏎outer(8)",
            &["8"],
        ),
        (
            "local function make(v) return function() local _ = v; (function()⏎●end)()⏎end end⏎make(9)()",
            &["9"],
        ),
        ("local function v()⏎●end⏎v()", &["function v <test:1>"]),
        (
            "v = 'global'; local v = function()⏎●end⏎v()",
            &["\"global\""],
        ),
        ("local function f()⏎●end⏎local v = 1⏎f()", &["nil"]),
    ] {
        assert_results(program, &["v"], expected);
    }
}

#[test]
fn an_uncaptured_local_that_may_be_gone_is_an_error() {
    for program in [
        "local function make(v) return function()⏎●end end⏎make(1)()",
        "do local v = 1; function f()⏎●end end⏎local other = 2⏎f()",
        "local function outer(v) if f then f() end function f()⏎●end⏎end⏎outer(1) outer(2)",
        "for v = 1, 2 do if f then f() end function f()⏎●end⏎end",
        "for i = 1, 2 do local v = i; local g = f or function()⏎●end⏎if f then g() end f = g end",
    ] {
        assert_results(program, &["v"], &[GONE]);
    }
}

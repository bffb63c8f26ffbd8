//! Function breakpoints, conditions, hit counts, log points, and which errors stop.

use moonstep_debugger::HitCount;

use crate::recorder::assert_session;

const LOOP: &str = "x = 0⏎for i = 1, 6 do⏎x = i⏎end";
const BANK: &str = "Account = {}⏎function Account:deposit(n)⏎self.sum = n⏎end⏎\
    local function audit()⏎return 1⏎end⏎Account.close = function()⏎end⏎Account:deposit(1) audit() Account.close()";

#[test]
fn a_function_goes_by_its_definition() {
    for name in ["Account:deposit", "Account.deposit", "deposit"] {
        assert_session(
            BANK,
            &format!("b {name} | status 1 | c | p n"),
            "1 | #1 at 3 | 3#1 | 1",
        );
    }
    assert_session(BANK, "b audit | b Account.close", "1 | 6#1 | 9#2");
    assert_session(
        BANK,
        "b posit | b Other.deposit | status 1 | status 2",
        "1 | #1 Pending | #2 Pending",
    );
    assert_session(
        BANK,
        "b a b | b print",
        "1 | !'a b' is not the name of a function | !'print' is a native function, and has no line to stop at",
    );
}

#[test]
fn a_function_breakpoint_binds_in_every_chunk_that_defines_it() {
    let program =
        "load('function f()\\nend', '=a')()⏎f()⏎load('\\nlocal function f()\\nend f()', '=b')()";
    assert_session(
        program,
        "b f",
        "1 | #1 at a:2 | a:2#1 | #1 at a:2 b:3 | b:3#1",
    );
}

#[test]
fn a_function_goes_by_a_variable_that_holds_it() {
    let program =
        "local util = (function() local M = {}⏎function M.trim()⏎end⏎return M end)()⏎util.trim()";
    assert_session(program, "n | b util.trim", "1 | 5 | 3#1");
}

#[test]
fn a_column_picks_a_later_stop_point() {
    let program = "x = 0⏎x = 1 x = 2 f = function() x = 3 end f()";
    assert_session(program, "b 2:7 | c | p x", "1 | 2#1 | 1");
    assert_session(program, "b 2:9 | c | p x", "1 | 2#1 | 1");
    assert_session(program, "b 2:28 | c | p x", "1 | 2#1 | 2");
    assert_session(program, "b 2:0", "1 | !columns count from 1");
}

#[test]
fn a_condition_picks_passes() {
    for condition in [
        "i % 3 == 0",
        "math.fmod(i, 3) == 0",
        "x == 2 or x == 5 -- note",
    ] {
        assert_session(
            LOOP,
            &format!("b 3 | if 1 {condition} | c | p i | c | p i | count 1"),
            "1 | 3#1 | 3 | 3#1 | 6 | 2",
        );
    }
    assert_session(
        LOOP,
        "b 3 | if 1 i == 2 | c | if 1 i == 4 | c | p i | if 1 | c | p i | off 1",
        "1 | 3#1 | 3#1 | 4 | 3#1 | 5",
    );
}

#[test]
fn a_guard_hides_no_other_stop_on_its_line() {
    assert_session(
        LOOP,
        "b 3 | b 3 | if 1 i == 5 | if 2 i == 3",
        "1 | 3#2 | 3#1",
    );
    assert_session(
        LOOP,
        "b 3 | if 1 i == 9 | n | n | n | n | n | n",
        "1 | 2 | 3 | 2 | 3 | 2 | 3",
    );
}

#[test]
fn a_condition_sees_every_kind_of_name() {
    let program = "local limit, up <const> = 2, 1⏎local function f(n, ...)⏎return n⏎end⏎g = 3 for i = 1, 4 do f(i, -i) end";
    for (condition, n) in [
        ("n == limit", 2),
        ("n == up", 1),
        ("n == g", 3),
        ("... == -4", 4),
    ] {
        assert_session(
            program,
            &format!("b 3 | if 1 {condition} | c | p n"),
            &format!("1 | 3#1 | {n}"),
        );
    }
    let sandboxed = "g = 1⏎load('local function f(n)\\nreturn n\\nend for i = 1, 3 do f(i) end', '@box', 't', {g = 3})()";
    assert_session(
        sandboxed,
        "b box@2 | if 1 n == g | c | p n",
        "1 | #1 at box:2 | box:2#1 | 3",
    );
}

#[test]
fn a_condition_that_does_not_compile_is_refused() {
    assert_session(
        LOOP,
        "b 3 | if 1 i == 6 | if 1 i = 1 | if 1 i, x | if 1 x then x = 1 end if x | if 2 x | c | p i",
        "1 | !<eof> expected near '=' | !one expression is needed | !<eof> expected near 'then' | !there is no breakpoint 2 | 3#1 | 6",
    );
}

#[test]
fn a_condition_that_fails_stops_and_says_why() {
    let program = "function bump() x = 1 end⏎x = 0⏎print(x)";
    for (condition, why) in [
        ("x.y", "attempt to index a number value (global 'x')"),
        ("y < 1", "attempt to compare nil with number"),
        (
            "bump()",
            "a read-only evaluation cannot change the program's variables, tables or coroutines",
        ),
        (
            "print(1)",
            "a read-only evaluation cannot call a function that does I/O or keeps state",
        ),
        (
            "(function() while true do end end)()",
            "the evaluation was ended after its budget of 50 ticks",
        ),
    ] {
        let commands = format!("budget 50 | b 3 | if 1 {condition} | c | count 1");
        assert_eq!(
            assert_session(program, &commands, &format!("1 | 3#1 !{why} | 0")),
            "0\n"
        );
    }
}

#[test]
fn hit_counts_count_the_hits_whose_condition_held() {
    let logged = |settings: &str, passes: &str| {
        let expected: String = passes
            .chars()
            .map(|pass| format!(" | log {pass}"))
            .collect();
        assert_session(
            LOOP,
            &format!("b 3 | log 1 {{i}} | {settings}"),
            &format!("1{expected}"),
        );
    };
    logged("hits 1 3", "3");
    logged("hits 1 >=5", "56");
    logged("hits 1 > 5", "6");
    logged("hits 1 %2", "246");
    logged("hits 1 %2 | if 1 i > 1", "35");
    logged("hits 1 >3 | once 1", "4");
    for text in ["", "0", "%0", "-1", "<3", "3x", ">", "99999999999999999999"] {
        assert!(text.parse::<HitCount>().is_err(), "{text}");
    }
    for text in ["3", ">=3", ">3", "%3"] {
        assert_eq!(text.parse::<HitCount>().unwrap().to_string(), text);
    }
}

#[test]
fn a_log_point_expands_its_message_and_does_not_stop() {
    let program = "local s, t = 'a\\27b', {1}⏎x = 1⏎x = 2";
    assert_session(
        program,
        "b 2 | log 1 {s}, {t}, { #{1, '}'} } \\{x} {t.a.b}",
        "1 | log a\\27b, {1}, 2 {x} <error: attempt to index a nil value (field 'a')>",
    );
    assert_session(program, "b 2 | log 1 here | n | n", "1 | log here | 2 | 3");
    assert_session(
        program,
        "b 9 | log 1 {s | log 1 {s +}",
        "1 | !a '{' is not closed; \\{ is a plain brace | !in {s +}: unexpected symbol near <eof>",
    );
}

#[test]
fn a_log_point_in_a_callee_does_not_end_a_step() {
    let program = "local function f(n)⏎if n > 0 then f(n - 1) end⏎return n⏎end⏎f(2)";
    assert_session(
        program,
        "b 2 | once 1 | c | b 3 | log 2 {n} | n",
        "1 | 2#1 | log 0 | log 1 | log 2 | 3",
    );
}

#[test]
fn temporary_and_disabled_breakpoints() {
    assert_session(
        LOOP,
        "b 3 | once 1 | c | status 1",
        "1 | 3#1 | !there is no breakpoint 1",
    );
    assert_session(
        LOOP,
        "b 3 | off 1 | b 3 | if 2 i == 5 | c | count 1 | on 1",
        "1 | 3#2 | 0 | 3#1",
    );
}

#[test]
fn catch_chooses_the_errors_that_stop() {
    let program = "pcall(error, 'a')⏎coroutine.resume(coroutine.create(function()⏎local q = 1 error('b', 0) end))⏎error('c', 0)";
    assert_session(program, "c", "1 | 4 Error(\"c\")");
    assert_session(program, "catch none", "1");
    assert_session(
        program,
        "catch all | c | c | locals",
        "1 | 1 CaughtError(\"a\") | 3 CaughtError(\"b\") | q=1 | 4 Error(\"c\")",
    );
    assert_session(
        "pcall(coroutine.wrap(function()⏎error('a', 0) end))",
        "catch all",
        "1 | 2 CaughtError(\"a\")",
    );
    assert_session(
        "pcall(function()⏎error('a', 0)⏎end)⏎x = 1",
        "catch all | c | n | n",
        "1 | 2 CaughtError(\"a\") | 1[a] | 4",
    );
}

#[test]
fn a_script_can_ask_for_a_stop() {
    let program = "local function f(n)⏎require('moonstep').breakpoint()⏎return n⏎end⏎f(7)";
    assert_session(
        program,
        "skip test | c | bt | locals | n",
        "1 | 2 Requested | 2: in local 'f', 5: in main chunk, [C]: in ? | n=7 | 3",
    );
    assert_session(
        "x = 1⏎pcall(require('moonstep').breakpoint)⏎return require('moonstep').breakpoint()",
        "c",
        "1 | 2 Requested | 3 Requested",
    );
}

#[test]
fn a_test_framework_hits_breakpoints_and_gets_the_same_results() {
    let program = "local function it(name, body) print(name, xpcall(coroutine.wrap(body), tostring)) end⏎\
        it('x', function()⏎assert(false)⏎end)";
    assert_eq!(
        assert_session(program, "b 3", "1 | 3#1"),
        assert_session(program, "c", "1")
    );
}

#[test]
fn displays_are_shown_at_each_stop_and_change_nothing() {
    assert_session(
        LOOP,
        "display x, i | display rawset(_G, 'y', 1) | display x + | n | undisplay 2 | undisplay 2 | n",
        "1 | !unexpected symbol near <eof> | 2 | x, i=0, nil | rawset(_G, 'y', 1)=!a read-only evaluation cannot \
        change the program's variables, tables or coroutines | !there is no display 2 | 3 | x, i=0, 1",
    );
}

//! Each move back, as an exact sequence of stops.

use crate::recorder::assert_session;

const CALLS: &str = "local function double(n)⏎local twice = n * 2⏎return twice⏎end⏎\
                     local a = double(1)⏎local b = double(a)⏎print(b)";
const LOOP: &str = "local sum = 0⏎for i = 1, 5 do⏎sum = sum + i⏎end⏎print(sum)";

#[test]
fn into_retraces_the_steps() {
    assert_session(
        CALLS,
        "s | s | s | s | s | s | rs | rs | rs | locals | rs | rs | rs | rs | abandon",
        "1 | 5 | 2 | 3 | 5(2) | 6 | 2 | <6 | <5(2) | <3 | n=1 twice=2 | <2 | <5 | <1 Start | <1 Start",
    );
}

#[test]
fn over_passes_calls_and_leaves_by_the_start() {
    assert_session(
        CALLS,
        "n | n | n | rn | rn | s | n | rn | rn | rn | rn | abandon",
        "1 | 5 | 6 | 7 | <6 | <5 | <2 | <3 | <2 | <5 | <1 Start | <1 Start",
    );
    assert_session(
        LOOP,
        "b 5 | c | rn | rn | p i | rn | rn | p i | abandon",
        "1 | 5#1 | <2 | <3 | 5 | <2 | <3 | 4",
    );
}

#[test]
fn over_takes_a_line_as_one_step_however_it_loops() {
    assert_session(
        "local n = 0⏎while n < 5000 do n = n + 1 end⏎print(n)",
        "n | n | rn | p n | n | rs | p n | abandon",
        "1 | 2 | 3 | <2 | 0 | 3 | <2 | 0",
    );
}

#[test]
fn over_and_out_keep_to_their_own_activation() {
    let program = "local function f(n)⏎if n > 0 then⏎f(n - 1)⏎end⏎return n⏎end⏎f(f(2))";
    assert_session(
        program,
        "b 5 | if 1 n == 1 | c | c | delete 1 | rn | p n | rn | rn | p n | ro | abandon",
        "1 | 5#1 | 5#1 | <3 | 1 | <2 | <3 | 2 | <7",
    );
    assert_session(
        program,
        "b 5 | c | frame 1 | ro | p n | ro | ro | abandon",
        "1 | 5#1 | <3 | 2 | <7 | <1 Start",
    );
}

#[test]
fn continue_honours_conditions_and_ends_at_the_start() {
    assert_session(
        LOOP,
        "c | rn | b 3 | if 1 i % 2 == 0 | rc | p i | rc | p i | rc | c | p i | abandon",
        "1 | end | <5 | <3#1 | 4 | <3#1 | 2 | <1 Start | <3#1 | 2",
    );
}

#[test]
fn a_breakpoint_in_a_call_ends_a_move_over_it() {
    assert_session(
        CALLS,
        "b 7 | c | b 3 | once 2 | rn | p n | rc | abandon",
        "1 | 7#1 | <3#2 | 2 | <1 Start",
    );
}

#[test]
fn a_hit_has_one_number_in_either_direction() {
    assert_session(
        LOOP,
        "b 3 | hits 1 %2 | c | c | c | rc | p i | count 1 | rc | p i | rc | c | p i | abandon",
        "1 | 3#1 | 3#1 | end | <3#1 | 4 | 4 | <3#1 | 2 | <1 Start | <3#1 | 2",
    );
    // Hits from before the breakpoint was set count from the start.
    assert_session(
        LOOP,
        "b 5 | c | b 3 | hits 2 2 | rc | p i | abandon",
        "1 | 5#1 | <3#2 | 2",
    );
}

#[test]
fn a_search_logs_nothing_and_counts_nothing() {
    assert_session(
        "for i = 1, 2 do⏎local n = i⏎end⏎print()",
        "b 2 | log 1 {i} | b 4 | c | rc | count 1 | c | count 1 | count 2",
        "1 | log 1 | log 2 | 4#2 | <1 Start | 2 | log 1 | log 2 | 4#2 | 2 | 1",
    );
}

#[test]
fn watches_stop_going_back_and_then_forward() {
    assert_session(
        "local t = {n = 1}⏎t.n = 2⏎rawset(t, 'n', 3)⏎print()",
        "b 4 | c | watch t.n | rc | rc | rc | rc | c | c | c | c",
        "1 | 4#1 | <3 t.n: 2 -> 3 | <2 t.n: 1 -> 2 | <1 t.n: nil -> 1 | <1 Start | \
         <1 t.n: nil -> 1 | <2 t.n: 1 -> 2 | <3 t.n: 2 -> 3 | 4#1",
    );
}

#[test]
fn a_watched_local_is_not_the_one_of_another_call() {
    assert_session(
        "local function f(n)⏎local x = n⏎x = x + 1⏎return x⏎end⏎f(10) f(20) f(30)",
        "b 4 | if 1 n == 20 | c | delete 1 | watch x | c | rc | rc | rc | c | c | c",
        "1 | 4#1 | #2 the variable has left its scope | end | #2 Watching | <3 x: 20 -> 21 | \
         <2 x: nil -> 20 | <1 Start | <2 x: nil -> 20 | <3 x: 20 -> 21 | \
         #2 the variable has left its scope",
    );
}

#[test]
fn it_goes_back_from_an_error_and_from_the_end() {
    assert_session(
        "local t = {}⏎pcall(error, 'a')⏎t = nil⏎print(t.x)",
        "c | rn | rn | p t | c | c | rn | catch all | rc | abandon",
        "1 | 4 Error(\"test:4: attempt to index a nil value (local 't')\") | <4 | <3 | {} | \
         4 Error(\"test:4: attempt to index a nil value (local 't')\") | end | \
         <4 Error(\"test:4: attempt to index a nil value (local 't')\") | <2 CaughtError(\"a\")",
    );
}

#[test]
fn it_goes_back_from_an_exit_and_from_finalizers() {
    let output = assert_session(
        "keep = setmetatable({}, {__gc = function()⏎print('gc')⏎end})⏎\
         local function quit()⏎os.exit(3, true)⏎end⏎quit()",
        "c | rn | c | rs | rn | rn | c",
        "1 | end | <5 | end | <3 | <2 | <5",
    );
    assert_eq!(output, "gc\n");
}

#[test]
fn it_goes_back_through_coroutines() {
    let program = "local co = coroutine.wrap(function()⏎local a = 1⏎coroutine.yield(a)⏎a = 2⏎end)⏎\
                   co()⏎co()⏎print()";
    assert_session(
        program,
        "b 4 | c | delete 1 | rs | rs | goto #1 | rn | rn | rn | goto #1 | ro | abandon",
        "1 | 4#1 | <7 | <3 | 4 Goto | <3 | <2 | <6 | 4 Goto | <7",
    );
}

#[test]
fn it_goes_back_inside_callbacks() {
    assert_session(
        "local out = ('abc'):gsub('.', function(c)⏎local big = c:upper()⏎return big⏎end)⏎\
         table.sort({3, 1, 2}, function(a, b)⏎return a < b⏎end)⏎print(out)",
        "b 8 | c | b 6 | rc | delete 2 | ro | b 3 | rc | p c | rn | rs | p c | n | p c | o | abandon",
        "1 | 8#1 | <6#2 | <5 | <3#3 | \"c\" | <2 | <3#3 | \"b\" | <3#3 | \"c\" | <1(\"C\")",
    );
}

#[test]
fn the_world_is_reached_once_and_the_present_is_live_again() {
    let output = assert_session(
        "print('a')⏎local now = os.clock()⏎print('b')⏎print('c')",
        "n | n | n | rc | n | n | n | n",
        "1 | 2 | 3 | 4 | <1 Start | <2 | <3 | 4",
    );
    assert_eq!(output, "a\nb\nc\n");
}

#[test]
fn the_past_is_read_only_and_changes_replay() {
    let refusal = "!the past is read-only; go forward to the newest moment to change the program";
    let output = assert_session(
        CALLS,
        "n | s | o | p double = function() return 7 end | n | n | rn | p a = 5 | p print(1) | \
         rc | b 7 | c | p b = b + 1 | rc | c | p b",
        &format!(
            "1 | 5 | 2 | 5(2) | 6 | 7 | <6 | {refusal} | {refusal} | <1 Start | 7#1 |  | \
             <1 Start | 7#1 | 8"
        )
        .replace("5(2) | ", "5(2) |  | "),
    );
    assert_eq!(output, "8\n");
}

//! Other coroutines' stacks, and the moves that pass through code.

use crate::recorder::assert_session;

const JOBS: &str = "local function job(name) local step = 1⏎coroutine.yield()⏎print(name, step)⏎end⏎\
    a, b, fresh = coroutine.create(job), coroutine.create(job), coroutine.create(job) coroutine.resume(a, 'a') coroutine.resume(b, 'b')⏎\
    coroutine.resume(a)⏎coroutine.resume(b)";

#[test]
fn coroutines_are_listed_and_keep_their_numbers() {
    assert_session(
        JOBS,
        "until 6 | coroutines | until 3 | coroutines | until 7 | n | coroutines | coroutine 1 | coroutine 3",
        "1 | 6 | *0 Running 6, 1 Suspended 2, 2 Suspended 2, 3 Suspended 0 | 3 | 0 Normal 6, *1 Running 3, 2 Suspended 2, 3 Suspended 0 | \
        6() | 7 | *0 Running 7, 2 Suspended 2, 3 Suspended 0 | !there is no coroutine 1 | !coroutine 3 has not started any Lua code",
    );
}

#[test]
fn a_suspended_coroutine_can_be_looked_at_and_changed() {
    let output = assert_session(
        JOBS,
        "until 6 | coroutine 2 | bt | locals | p step = {name} | p collectgarbage() | p step = step[1] | n | locals",
        "1 | 6 | [C]: in function 'coroutine.yield', 2: in function 'job' | name=\"b\" step=1 |  | 0 |  | 3 | name=\"b\" step=\"b\"",
    );
    assert_eq!(output, "a\t1\nb\tb\n");
}

#[test]
fn an_evaluation_cannot_take_its_own_frame_away() {
    let output = assert_session(
        JOBS,
        "until 6 | coroutine 1 | p step, coroutine.resume(a) | p a = nil collectgarbage() step = {} collectgarbage() | p collectgarbage() | p step",
        "1 | 6 | 1, false, \"cannot resume non-suspended coroutine\" |  | 0 | !there is no frame 1 | 6 Error(\"test:6: bad argument #1 to 'resume' (thread expected, got nil)\")",
    );
    assert_eq!(output, "");
}

#[test]
fn a_resumer_and_a_coroutine_that_died_have_their_frames() {
    let program = "local outer = 1⏎co = coroutine.create(function() local inner = 2⏎inner()⏎end) coroutine.resume(co)⏎x = 1";
    assert_session(
        program,
        "until 3 | coroutine 0 | locals | bt | n",
        "1 | 3 | outer=1 | [C]: in function 'coroutine.resume', 4: in main chunk, [C]: in ? | 5",
    );
    assert_session(
        program,
        "until 5 | coroutines | coroutine 1 | locals | p inner = inner + 1 | p inner",
        "1 | 5 | *0 Running 5, 1 Dead 3 | inner=2 |  | 3",
    );
}

#[test]
fn until_runs_to_a_line_or_to_the_frames_end() {
    let program = "local function f(n)⏎if n > 0 then f(n - 1) end⏎⏎if n > 5 then⏎x = n⏎end⏎return n⏎end⏎f(2)⏎x = 0";
    assert_session(program, "until 2 | until 3 | p n", "1 | 2 | 4 | 2");
    assert_session(program, "until 2 | until 5", "1 | 2 | 9(2)");
    assert_session(program, "b 7 | once 1 | until 10", "1 | 7#1");
    assert_session(
        program,
        "until 99 | until 0",
        "1 | !no statement from this line on in main chunk | !lines count from 1",
    );
}

const LIBRARY: &str = "local each = load('return function(f)\\nf(1)\\nf(2)\\nend', '@vendor/lib/each.lua')()⏎\
    each(function(n)⏎x = n⏎end)⏎x = 0";

#[test]
fn steps_pass_through_what_is_skipped() {
    for glob in [
        "each.lua",
        "*.lua",
        "vendor",
        "./vendor/",
        "vendor/*",
        "lib/*.lua",
        "**/lib/**",
        "/**/each.lua",
    ] {
        assert_session(
            LIBRARY,
            &format!("skip {glob} | s | s | s | s | s | s | s"),
            "1 | 2 | 3 | 4 | 3() | 4 | 2() | 5",
        );
    }
    assert_session(LIBRARY, "skip vendor | until 3 | o", "1 | 3 | 2()");
    assert_session(
        LIBRARY,
        "skip ach.lua | skip debugger | skip vendor/*.lua | skip v*.lua | s",
        "1 | each.lua:1",
    );
    assert_session(
        LIBRARY,
        "skip *.{lua,ts}",
        "1 | !bad glob '*.{lua,ts}': write one glob for each of the choices in braces",
    );
    assert_session(
        LIBRARY,
        "skip vendor | unskip vendor | unskip vendor | skip [ | s",
        "1 | !'vendor' is not skipped | !bad glob '[': invalid range pattern | each.lua:1",
    );
}

#[test]
fn a_change_to_the_globs_holds_from_the_next_step() {
    assert_session(
        LIBRARY,
        "skip vendor | s | unskip vendor | s",
        "1 | 2 | each.lua:2",
    );
    assert_session(
        LIBRARY,
        "skip other | n | s | s | skip vendor | s | s",
        "1 | 2 | each.lua:2 | 3 | 4 | 3()",
    );
}

#[test]
fn skipped_code_still_stops_at_a_breakpoint_and_is_stepped_from_there() {
    assert_session(
        LIBRARY,
        "skip vendor | b vendor/lib/each.lua@2 | c | n | s",
        "1 | #1 at each.lua:2 | each.lua:2#1 | each.lua:3 | 3",
    );
}

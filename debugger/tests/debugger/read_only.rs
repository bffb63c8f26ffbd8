//! What a read-only evaluation may do, and what it is refused.

use crate::recorder::assert_session;

const PROGRAM: &str = "local n, t, mt = 1, {3, 1, 2, k = 1}, {}⏎\
    local function bump() n = n + 1 end⏎\
    local co, wrapped, words = coroutine.create(bump), coroutine.wrap(bump), ('a b'):gmatch('%a')⏎\
    print(n, table.concat(t), t.k, g, getmetatable(t), coroutine.status(co), words(), math.random(1000), {}, collectgarbage('count'))";

#[track_caller]
fn assert_harmless(verb: &str, expression: &str, answer: &str) {
    let output = assert_session(
        PROGRAM,
        &format!("until 4 | {verb} {expression}"),
        &format!("1 | 4 | {answer}"),
    );
    assert_eq!(output, assert_session(PROGRAM, "c", "1"), "{expression}");
}

#[test]
fn every_kind_of_write_is_refused() {
    for expression in [
        "bump()",
        "(function() n = 2 end)()",
        "(function() g = 2 end)()",
        "(function() t.k = 2 end)()",
        "(function() t.new = 2 end)()",
        "(function() t[1] = 2 end)()",
        "(function() t[#t + 1] = 2 end)()",
        "(function() for i = 1, 2 do t[i] = nil end end)()",
        "(function() setmetatable({}, {__newindex = t}).k = 2 end)()",
        "rawset(t, 'k', 2)",
        "setmetatable(t, mt)",
        "table.insert(t, 1)",
        "table.insert(t, 1, 1)",
        "table.remove(t)",
        "table.remove(t, 1)",
        "table.sort(t)",
        "table.move({9}, 1, 1, 1, t)",
        "table.move(t, 1, 2, 2)",
        "coroutine.resume(co)",
        "coroutine.close(co)",
        "pcall(bump)",
        "coroutine.wrap(bump)()",
        "load('g = 1')()",
        "('a'):gsub('a', bump)",
    ] {
        assert_harmless(
            "look",
            expression,
            "!a read-only evaluation cannot change the program's variables, tables or coroutines",
        );
    }
}

#[test]
fn every_kind_of_outside_effect_is_refused() {
    for expression in [
        "print(1)",
        "io.write('a')",
        "io.stdout:write('a')",
        "io.read()",
        "os.time()",
        "os.exit()",
        "math.random()",
        "math.randomseed(1)",
        "collectgarbage()",
        "require('moonstep')",
        "warn('@on')",
        "words()",
        "wrapped()",
        "pcall(print)",
        "('a'):gsub('a', print)",
        "setmetatable({}, {__index = print}).k",
        "(function() return print() end)()",
        "(function() for _ in words do end end)()",
        "coroutine.wrap(print)()",
    ] {
        assert_harmless(
            "look",
            expression,
            "!a read-only evaluation cannot call a function that does I/O or keeps state",
        );
    }
}

#[test]
fn code_that_only_looks_leaves_no_trace() {
    for (expression, value) in [
        ("table.concat(t, '-') .. n", "\"3-1-21\""),
        (
            "(function() local u = {table.unpack(t)} table.sort(u) return u end)()",
            "{1, 2, 3}",
        ),
        ("t[('K'):lower()]", "1"),
        ("(('x'):rep(1e6) .. 'y'):len()", "1000001"),
        ("coroutine.wrap(function() coroutine.yield(#t) end)()", "3"),
        (
            "(function() local s = 0 for _, v in pairs(t) do s = s + v end return s end)()",
            "7",
        ),
        (
            "(function() for w in ('p q'):gmatch('%a') do return w end end)()",
            "\"p\"",
        ),
        ("setmetatable({}, {__gc = print, __index = t}).k", "1"),
        ("setmetatable({}, mt).k", "nil"),
        ("({[t] = 1, [{}] = 2})[t]", "1"),
        ("load('return 5')()", "5"),
        ("'10' + n", "11"),
        ("select(2, pcall(error, t)) == t", "true"),
    ] {
        assert_harmless("look", expression, value);
        assert_harmless("p", expression, value);
    }
}

#[test]
fn garbage_does_not_change_a_result() {
    let churn = "pcall(function() for _ = 1, 3 do local _ = #('x'):rep(90 << 20) end end)";
    let refusal = "!a read-only evaluation cannot allocate more than 256 MiB, garbage included";
    assert_harmless("look", churn, refusal);
    assert_session(PROGRAM, &format!("p {churn}"), "1 | true");
}

#[test]
fn code_that_is_refused_runs_once_for_real() {
    let output = assert_session(
        PROGRAM,
        "until 4 | p bump(), n | p io.write('a') and n",
        "1 | 4 | nil, 2 | 2",
    );
    assert!(output.starts_with("a2\t"), "{output}");
}

#[test]
fn it_sees_the_programs_coroutine_and_frames() {
    let program = "co = coroutine.create(function()⏎x = 1⏎end)⏎coroutine.resume(co)";
    assert_session(
        program,
        "p select(2, coroutine.running()) | until 2 | p coroutine.running() == co, (select(2, coroutine.running())) | \
        look debug.traceback():match('test:%d+') | look debug.getinfo(2, 'l').currentline",
        "1 | true | 2 | true, false | \"test:2\" | 2",
    );
}

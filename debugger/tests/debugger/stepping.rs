//! The exact stops of each move.

use crate::harness::assert_stops;

const CALL: &str =
    "local function add(a, b)⏎local sum = a + b⏎return sum⏎end⏎local x = add(1, 2)⏎x = x + 1";

#[test]
fn calls() {
    assert_stops(CALL, "s", "1 5 2 3 5(3) 6");
    assert_stops(CALL, "n", "1 5 6");
    assert_stops(CALL, "sson", "1 5 2 5(3) 6");
    assert_stops(CALL, "ssn", "1 5 2 3 5(3) 6");
    assert_stops(CALL, "o", "1");
    assert_stops(CALL, "c", "1");
    assert_stops(
        "local function f(...)⏎return ...⏎end⏎f(1, nil, 'x')⏎f()",
        "s",
        "1 4 2 4(1,nil,\"x\") 5 2 5()",
    );
}

#[test]
fn loops_stop_before_each_test() {
    assert_stops("for i = 1, 2 do⏎x = i⏎end⏎x = 0", "n", "1 2 1 2 1 4");
    assert_stops(
        "for _, v in ipairs{7, 8} do⏎x = v⏎end⏎x = 0",
        "s",
        "1 2 1 2 1 4",
    );
    assert_stops(
        "for _, v in pairs{a = 7} do⏎x = v⏎end⏎x = 0",
        "n",
        "1 2 1 4",
    );
    assert_stops(
        "local i = 0⏎while i < 2 do⏎i = i + 1⏎end⏎x = 0",
        "n",
        "1 2 3 2 3 2 5",
    );
    assert_stops(
        "local i = 0⏎repeat⏎i = i + 1⏎until i == 2⏎x = 0",
        "n",
        "1 3 4 3 4 5",
    );
    assert_stops(
        "while true do⏎if x then⏎break⏎end⏎x = 1⏎end⏎x = 0",
        "n",
        "1 2 5 1 2 3 7",
    );
    assert_stops("for i = 1, 1 do⏎x = i⏎end", "n", "1 2 1 3");
}

#[test]
fn a_line_or_a_statement_stops_once() {
    assert_stops(
        "x = 0⏎for i = 1, 9 do x = x + i end⏎x = 1; x = 2⏎x = 3",
        "s",
        "1 2 3 4",
    );
    assert_stops(
        "m = math.max(⏎tonumber'1',⏎tonumber'2')⏎local t =⏎{⏎1}",
        "s",
        "1 4",
    );
    assert_stops("x = 1⏎function f()⏎end", "s", "1 2");
    assert_stops("", "s", "1");
}

#[test]
fn branches() {
    assert_stops(
        "if a then⏎x = 1⏎elseif b then⏎x = 2⏎else⏎x = 3⏎end⏎local k <const> = 1⏎x = k",
        "n",
        "1 3 6 8 9",
    );
    assert_stops("goto skip⏎x = 1⏎::skip::⏎x = 2", "n", "1 4");
}

#[test]
fn recursion() {
    let program = "local function f(n)⏎if n == 0 then return 0 end⏎local a = f(n - 1)⏎local b = f(n - 1)⏎return a + b + 1⏎end⏎f(2)⏎x = 1";
    assert_stops(program, "ssn", "1 7 2 3 4 5 7(3) 8");
    assert_stops(program, "ssssn", "1 7 2 3 2 3 4 5 3(1) 4 5 7(3) 8");
    assert_stops(program, "ssssss1o", "1 7 2 3 2 3 2 3(1) 7(3)");
    assert_stops(
        "local function f(n) if n > 0 then f(n - 1) end end⏎f(1)",
        "s",
        "1 2 1 1 1() 2()",
    );
}

#[test]
fn a_tail_call_is_deeper() {
    let program =
        "function inner()⏎return 1⏎end⏎function outer()⏎●return inner()⏎end⏎outer()⏎x = 1";
    assert_stops(program, "n", "5● 7(1) 8");
    assert_stops(program, "s", "5● 2 7(1) 8");
    assert_stops(program, "so", "5● 2 7(1)");
    let countdown = "local function f(n)⏎if n == 0 then return 'done' end⏎return f(n - 1)⏎end⏎f(3)";
    assert_stops(countdown, "ssn", "1 5 2 3 5(\"done\")");
    assert_stops(
        "local function f()⏎●return math.abs(-1)⏎end⏎f()",
        "s",
        "2● 4(1)",
    );
}

#[test]
fn metamethods_and_iterators_are_calls() {
    for (event, statement) in [
        ("index", "x = t.k"),
        ("newindex", "t.k = 1"),
        ("add", "x = t + 1"),
        ("concat", "x = 'a' .. t"),
        ("lt", "if t < t then x = 1 end"),
        ("len", "x = #t"),
        ("call", "t()"),
        ("close", "do local c <close> = t end"),
    ] {
        let program = format!(
            "local t = setmetatable({{}}, {{__{event} = function()⏎return 5⏎end}})⏎{statement}⏎x = 0"
        );
        assert_stops(&program, "s", "1 4 2 4(5) 5");
        assert_stops(&program, "n", "1 4 5");
    }
    let iterator = "local function step(_, i)⏎if i < 1 then return i + 1 end⏎end⏎for i in step, nil, 0 do⏎x = i⏎end⏎x = 0";
    assert_stops(iterator, "s", "1 4 2 4(1) 5 4 2 3 4() 7");
    assert_stops(iterator, "n", "1 4 5 4 7");
}

#[test]
fn native_callers() {
    let gsub = "string.gsub('ab', '.', function(c)⏎return c⏎end)⏎x = 0";
    assert_stops(gsub, "s", "1 2 2(\"a\") 1(\"b\") 4");
    assert_stops(gsub, "sn", "1 2 1(\"a\") 4");
    assert_stops(gsub, "son", "1 2 1(\"a\") 4");
    assert_stops(gsub, "n", "1 4");
    let sort = "table.sort({2, 1}, function(a, b)⏎●return a < b⏎end)⏎x = 0";
    assert_stops(sort, "n", "2● 1(true) 4");
    assert_stops(
        "pcall(pcall, function()⏎return 1⏎end)⏎x = 0",
        "sn",
        "1 2 1(1) 4",
    );
}

#[test]
fn stops_work_where_yielding_is_forbidden() {
    let finalizer =
        "setmetatable({}, {__gc = function()⏎●x = 1⏎end})⏎x = {} collectgarbage()⏎x = 0";
    assert_stops(finalizer, "n", "2● 3 4() 5");
    assert_stops(
        "keep = setmetatable({}, {__gc = function()⏎●x = 1⏎end})",
        "n",
        "2● 3",
    );
    let handler = "xpcall(error, function(e)⏎●return 'handled'⏎end, 'e')⏎x = 0";
    assert_stops(handler, "n", "2● 1[e] 4");
}

#[test]
fn over_stays_in_its_coroutine() {
    assert_stops(
        "local g = coroutine.wrap(function()⏎coroutine.yield(1)⏎end)⏎●g()⏎x = 1",
        "n",
        "4● 5",
    );
    let yielding =
        "local g = coroutine.wrap(function()⏎●coroutine.yield()⏎n = 2⏎end)⏎g()⏎x = 1⏎g()⏎x = 2";
    assert_stops(yielding, "n", "2● 3 4 7() 8");
    assert_stops(yielding, "s", "2● 6 7 3 4 7() 8");
    assert_stops(yielding, "on", "2● 7() 8");
    assert_stops(yielding, "2", "2●");
    let twins = "local function job(name)⏎coroutine.yield()⏎x = name⏎return name⏎end⏎\
        local a, b = coroutine.wrap(job), coroutine.wrap(job)⏎a('a')⏎b('b') b()⏎a()";
    assert_stops(twins, "sssn", "1 6 7 2 3 4 9(\"a\")");
}

#[test]
fn into_enters_a_coroutine_made_earlier() {
    let program =
        "function job()⏎return 7⏎end⏎●co = coroutine.create(job)⏎coroutine.resume(co)⏎x = 1";
    assert_stops(program, "ns", "4● 5 2 5(7) 6");
}

#[test]
fn a_coroutine_that_dies_hands_the_step_on() {
    let failing =
        "local co = coroutine.create(function()⏎●error('no', 0)⏎end)⏎coroutine.resume(co)⏎x = 1";
    assert_stops(failing, "n", "2● 4[no] 5");
    assert_stops(failing, "s", "2● 4[no] 5");
    assert_stops(
        "local g = coroutine.wrap(function()⏎●error('no', 0)⏎end)⏎pcall(g)⏎x = 1",
        "n",
        "2● 4[no] 5",
    );
    let closed = "local co = coroutine.create(function()⏎●coroutine.yield()⏎end)⏎coroutine.resume(co)⏎coroutine.close(co)⏎x = 1";
    assert_stops(closed, "n", "2● 5() 6");
}

#[test]
fn an_error_ends_the_step_where_it_is_caught() {
    for moves in ["s", "n", "on"] {
        assert_stops(
            "pcall(function()⏎●error{}⏎end)⏎done = true",
            moves,
            "2● 1[{}] 4",
        );
    }
    let closing = "local t = setmetatable({}, {__close = function()⏎x = 1⏎end})⏎\
        pcall(function()⏎local c <close> = t⏎●error('no', 0)⏎end)⏎x = 0";
    assert_stops(closing, "n", "6● 4[no] 8");
    assert_stops(closing, "s", "6● 2 3 4[no] 8");
    let recursive = "local function f(n)⏎if n == 0 then error('no', 0) end⏎pcall(f, n - 1)⏎f(n - 1)⏎end⏎pcall(f, 1)⏎x = 0";
    assert_stops(recursive, "ssn", "1 6 2 3 4 6[no] 7");
}

#[test]
fn a_step_shows_the_error_as_it_was_raised_and_not_as_it_was_handled() {
    for handler in ["", "e = nil pcall(error, 'inner') collectgarbage()"] {
        for closing in ["", "local c <close> = setmetatable({}, {__close = type})"] {
            let program = format!(
                "xpcall(function() {closing}⏎●error{{}}⏎end, function(e) {handler} end)⏎x = 0"
            );
            assert_stops(&program, "n", "2● 1[{}] 4");
        }
    }
}

#[test]
fn only_uncaught_errors_stop() {
    assert_stops(
        "pcall(require, 'absent')⏎xpcall(error, tostring)⏎coroutine.resume(coroutine.create(error))",
        "c",
        "1",
    );
    for moves in ["c", "n", "s", "o"] {
        assert_stops("●x = 1; x = nil + 1⏎x = 2", moves, "1✗");
    }
    assert_stops("x = 1⏎error('no')", "c", "1 2✗");
    assert_stops(
        "coroutine.wrap(function()⏎local q; return q.k⏎end)()",
        "cn",
        "1 2✗",
    );
}

#[test]
fn a_breakpoint_on_the_way_wins() {
    assert_stops(
        "local function f()⏎●x = 1⏎end⏎f()⏎f()⏎x = 2",
        "non",
        "2● 3 4() 5 2● 3 5() 6",
    );
    assert_stops(
        "local function f()⏎●x = 1⏎●x = 2⏎end⏎f()⏎x = 3",
        "o",
        "2● 3● 5()",
    );
}

#[test]
fn into_enters_code_that_loads_on_the_way() {
    assert_stops("load('--@x\\n\\nreturn 1')()⏎x = 1", "s", "1 3 1(1) 2");
}

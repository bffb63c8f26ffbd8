//! Data breakpoints.

use crate::recorder::assert_session;

const LEFT: &str = "#1 the variable has left its scope";

#[test]
fn a_field_is_watched_through_aliases_and_after_its_name_has_gone() {
    let program = "do local acct = {sum = 1}⏎alias = acct⏎end⏎alias.other = 5⏎alias.sum = 2⏎rawset(alias, 'sum', 3)⏎\
        local key = 's' .. 'um' alias[key] = nil⏎alias.sum = 'x'";
    assert_session(
        program,
        "n | watch acct.sum | status 1",
        "1 | 2 | #1 Watching | 5 acct.sum: 1 -> 2 | 6 acct.sum: 2 -> 3 | 7 acct.sum: 3 -> nil | 8 acct.sum: nil -> \"x\"",
    );
}

#[test]
fn the_table_library_is_seen() {
    let program = "local t = {3, 1}⏎table.insert(t, 1, 9)⏎table.remove(t, 1)⏎table.sort(t)⏎table.move({7}, 1, 1, 1, t)⏎\
        table.insert(t, 4)⏎pcall(rawset, t, 1, 0)⏎t[1.0] = 5⏎for i = 1, 2 do t[i] = -i end";
    assert_session(
        program,
        "n | watch t[1]",
        "1 | 2 | 2 t[1]: 3 -> 9 | 3 t[1]: 9 -> 3 | 4 t[1]: 3 -> 1 | 5 t[1]: 1 -> 7 | 7 t[1]: 7 -> 0 | 8 t[1]: 0 -> 5 | 9 t[1]: 5 -> -1",
    );
    let program =
        "local t = {1}⏎table.insert(t, 2)⏎table.remove(t)⏎t[#t + 1] = 3⏎table.move(t, 1, 2, 2)";
    assert_session(
        program,
        "n | watch t[#t + 1]",
        "1 | 2 | 2 t[#t + 1]: nil -> 2 | 3 t[#t + 1]: 2 -> nil | 4 t[#t + 1]: nil -> 3 | 5 t[#t + 1]: 3 -> 1",
    );
}

#[test]
fn a_field_behind_functions_is_watched_where_they_keep_it() {
    for place in [
        "data[k]",
        "data.inner[k]",
        "data[self][k]",
        "data['_' .. k]",
        "self.own[k]",
        "inner[k]",
        "kept",
    ] {
        let program = format!(
            "local data, p = {{inner = {{}}}}, {{own = {{}}}} data[p] = {{}} \
             local inner = setmetatable({{}}, {{__index = function(_, k) return data[k] end, __newindex = data}}) \
             local function make() local kept local function set(self, k, v) {place} = v end \
             setmetatable(p, {{__index = function(self, k) return {place} end, __newindex = set}}) \
             return set end local set = make()⏎p.x = 1⏎set(p, 'x', 2)⏎data.other = 2⏎p.x = nil"
        );
        let stops = "1 | 2 | 1 p.x: nil -> 1 | 1 p.x: 1 -> 2 | 1 p.x: 2 -> nil";
        assert_session(&program, "n | watch p.x", stops);
    }
    let program = "local p = setmetatable({_x = 1}, {__index = function(p, k) return rawget(p, '_' .. k) end})⏎\
        p._x = 2⏎p[('X'):lower()] = 3";
    assert_session(
        program,
        "n | watch p.x",
        "1 | 2 | 2 p.x: 1 -> 2 | 3 p.x: 2 -> 3",
    );
}

#[test]
fn a_write_through_a_proxy_or_with_any_key_is_seen() {
    let program = "local t, k = {}, {}⏎local proxy = setmetatable({}, {__newindex = t})⏎proxy[k] = 1⏎t[{}] = 2⏎proxy[true] = 3⏎t['['] = 4";
    assert_session(
        program,
        "n | watch t[k] | watch t[true] | watch t['[']",
        "1 | 2 | 3 t[k]: nil -> 1 | 5 t[true]: nil -> 3 | 6 t['[']: nil -> 4",
    );
}

#[test]
fn a_global_is_watched_before_it_exists() {
    let program = "local function f()⏎total = 1⏎end⏎f()⏎_G.total = 2⏎function total() end";
    assert_session(
        program,
        "watch total",
        "1 | 2 total: nil -> 1 | 5 total: 1 -> 2 | 6 total: 2 -> function total <test:6>",
    );
}

#[test]
fn a_local_stops_on_the_line_of_each_write() {
    let program = "local x, y = 1, 2⏎x = x + 1⏎y = 0⏎x = y > 1 and 5 or 6⏎x, y = y, x⏎for i = 1, 2 do⏎x = i⏎end⏎x = tostring(x)";
    assert_session(
        program,
        "n | watch x",
        &format!(
            "1 | 2 | 2 x: 1 -> 2 | 4 x: 2 -> 6 | 5 x: 6 -> 0 | 7 x: 0 -> 1 | 7 x: 1 -> 2 | 9 x: 2 -> \"2\" | {LEFT}"
        ),
    );
}

#[test]
fn a_write_at_the_end_of_a_block_is_shown_within_it() {
    let program = "do local x = 1⏎x = 2⏎end⏎local y = 3⏎y = 4";
    assert_session(
        program,
        "n | watch x | b 4 | c | locals | p x",
        &format!("1 | 2 | 2 x: 1 -> 2 | x=2 | 2 | {LEFT} | 4#2"),
    );
    assert_session(
        program,
        "n | watch x | c | n | n",
        &format!("1 | 2 | 2 x: 1 -> 2 | {LEFT} | 4 | 5"),
    );
}

#[test]
fn the_marks_of_a_watch_do_not_end_a_step() {
    let program = "local x, y = 1⏎y, x = math.abs(⏎1), 2⏎y = 0";
    assert_session(
        program,
        "n | watch x | off 1 | n",
        &format!("1 | 2 | 4 | {LEFT}"),
    );
}

#[test]
fn only_the_chosen_activation_is_watched() {
    let program = "local function f(n)⏎if n > 0 then f(n - 1) end⏎n = n + 10⏎end⏎f(2) f(2)";
    assert_session(
        program,
        "b 2 | hits 1 2 | c | watch n",
        "1 | 2#1 | 3 n: 1 -> 11 | #2 the variable has left its scope",
    );
    assert_session(
        program,
        "b 2 | hits 1 3 | c | frame 2 | watch n",
        "1 | 2#1 | 3 n: 2 -> 12 | #2 the variable has left its scope",
    );
}

#[test]
fn leaving_scope_by_any_way_is_no_stop() {
    for exit in ["goto done", "break", "return", "return f()", "error()", ""] {
        let program = format!(
            "function f() end local function g() for pass = 1, 2 do local x = 1⏎if pass == 1 then {exit} end⏎\
            x = pass end ::done:: local y = 1 y = 2 end⏎pcall(g) pcall(g)⏎x = 0"
        );
        let write = if exit.is_empty() {
            "3 x: 1 -> 1 | "
        } else {
            ""
        };
        assert_session(
            &program,
            "until 2 | watch x | b 5",
            &format!("1 | 2 | {write}{LEFT} | 5#2"),
        );
    }
}

#[test]
fn a_local_is_followed_into_the_closures_that_capture_it() {
    let program = "local function make() local n = 0⏎n = 1⏎local function bump()⏎n = n + 1⏎end bump()⏎n = 5⏎return bump end⏎\
        local a = make()⏎make()()⏎a()⏎a = nil collectgarbage()⏎x = 1";
    assert_session(
        program,
        "until 2 | watch n | b 12",
        "1 | 2 | 2 n: 0 -> 1 | 4 n: 1 -> 2 | 6 n: 2 -> 5 | 4 n: 5 -> 6 | #1 what it watched has been collected | 12#2",
    );
}

#[test]
fn an_upvalue_is_watched_in_the_function_that_declared_it_too() {
    let program = "local n = 0⏎local function f()⏎n = n + 1⏎end⏎f()⏎n = 7⏎f()";
    assert_session(
        program,
        "until 3 | watch n",
        "1 | 3 | 3 n: 0 -> 1 | 6 n: 1 -> 7 | 3 n: 7 -> 8",
    );
    let uncaptured = "local n = 0⏎local function f()⏎return 1⏎end⏎n = f()";
    assert_session(
        uncaptured,
        "until 3 | watch n",
        &format!("1 | 3 | 5 n: 0 -> 1 | {LEFT}"),
    );
}

#[test]
fn a_write_that_waits_for_a_metamethod_is_seen() {
    let program = "local x, t = 1, setmetatable({}, {__index = function()⏎return 2⏎end})⏎x = t.k";
    assert_session(
        program,
        "until 2 | frame 1 | watch x",
        &format!("1 | 2 | 4 x: 1 -> 2 | {LEFT}"),
    );
}

#[test]
fn a_local_of_a_suspended_coroutine_is_watched() {
    let program =
        "local co = coroutine.wrap(function() local n = 1⏎coroutine.yield()⏎n = 2⏎end) co()⏎co()";
    assert_session(
        program,
        "until 5 | coroutine 1 | watch n",
        &format!("1 | 5 | 3 n: 1 -> 2 | {LEFT}"),
    );
}

#[test]
fn a_watch_takes_a_condition_a_count_and_a_message() {
    let program = "t = {}⏎for i = 1, 5 do t.k = i end";
    assert_session(
        program,
        "n | watch t.k | if 1 t.k > 2 | hits 1 2",
        "1 | 2 | 2 t.k: 3 -> 4",
    );
    assert_session(
        program,
        "n | watch t.k | log 1 {i} | hits 1 >3",
        "1 | 2 | log 4 | log 5",
    );
    assert_session(
        program,
        "n | watch t.k | c | delete 1",
        "1 | 2 | 2 t.k: nil -> 1",
    );
    assert_session(program, "n | watch t.k | once 1", "1 | 2 | 2 t.k: nil -> 1");
    assert_session(
        program,
        "n | watch t.k | p t.k = 9 | c | off 1",
        "1 | 2 |  | 2 t.k: 9 -> 1",
    );
}

#[test]
fn a_watch_keeps_nothing_alive() {
    let program = "local t = setmetatable({}, {__gc = function() print('gc') end})⏎t = nil collectgarbage() collectgarbage()⏎print('end')";
    let output = assert_session(
        program,
        "n | watch t.k | b 3",
        "1 | 2 | #1 what it watched has been collected | 3#2",
    );
    assert_eq!(output, "gc\nend\n");
}

#[test]
fn what_cannot_be_watched_is_refused() {
    for (text, why) in [
        ("t.k + 1", "'t.k + 1' is not a variable or a field"),
        ("1 + t.k", "'1 + t.k' is not a variable or a field"),
        ("nil", "'nil' is not a variable or a field"),
        ("t.", "<name> expected near <eof>"),
        ("k", "'k' is constant, and nothing can write to it"),
        (
            "t.a.b",
            "cannot watch 't.a.b': it is a field of a nil value",
        ),
        ("t[nil]", "cannot watch 't[nil]': no table has such a key"),
        ("t[0/0]", "cannot watch 't[0/0]': no table has such a key"),
        (
            "t[{}]",
            "cannot watch 't[{}]': the expression makes a new object each time",
        ),
        (
            "({}).k",
            "cannot watch '({}).k': the expression makes a new object each time",
        ),
    ] {
        assert_session(
            "local t, k <const> = {}, 1⏎x = 1",
            &format!("n | watch {text} | status 1"),
            &format!("1 | 2 | !{why} | !there is no breakpoint 1"),
        );
    }
}

#[test]
fn a_condition_reads_its_names_at_each_write_and_can_be_changed() {
    let program = "local t, n = {}, 0⏎for i = 1, 4 do⏎t.k = i⏎local n = i⏎t.k = -i⏎end";
    assert_session(
        program,
        "n | watch t.k | if 1 n == 2 | c | if 1 n == 0 and i == 4 | c",
        "1 | 2 | 5 t.k: 2 -> -2 | 3 t.k: -3 -> 4",
    );
}

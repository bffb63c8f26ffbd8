//! Variables, values, frames and listings.

use moonstep_debugger::{Error, Move, Stopped, printable};

use crate::harness::{assert_sees, collect, evaluate, locals};

fn innermost(program: &mut Stopped) -> String {
    locals(program, 0)
}

#[test]
fn a_reused_slot_never_appears_under_a_dead_name() {
    let siblings = "do local a = 1⏎●x = a end⏎do ●local b = 2⏎●x = b end⏎●x = 0";
    assert_sees(siblings, innermost, &["a=1", "", "b=2", ""]);
    assert_sees(
        "for _ in pairs{1} do end; local z = 4⏎●print(z)",
        innermost,
        &["z=4"],
    );
    assert_sees(
        "for k, v in pairs{5} do⏎●x = v⏎end",
        innermost,
        &["k=1 v=5"],
    );
}

#[test]
fn locals_are_listed_in_full() {
    assert_sees("function f()⏎local r = 8⏎●end⏎f()", innermost, &["r=8"]);
    assert_sees(
        "local w = 'out'; do local w = 'in'⏎●print(w) end",
        innermost,
        &[r#"~w="out" w="in""#],
    );
    assert_sees(
        "local k <const> = 'c'; local n <const> = 1.5⏎●x = 1",
        innermost,
        &[r#"k="c" n=1.5"#],
    );
    assert_sees(
        "local function f(a, ...)⏎●return⏎end⏎f(1, nil, 3)⏎f(2)",
        innermost,
        &["a=1 ...=nil, 3", "a=2"],
    );
    assert_sees(
        "coroutine.wrap(function() local q⏎return q.k⏎●end)()",
        innermost,
        &["q=nil"],
    );
}

#[test]
fn a_float_has_the_digits_that_tell_it_apart() {
    assert_sees(
        "local a, b, c, d = 0.3, 0.1 + 0.2, {2^63, 1e100}, -1/0⏎●x = 0",
        innermost,
        &["a=0.3 b=0.30000000000000004 c={9.223372036854776e18, 1e+100} d=-inf"],
    );
}

#[test]
fn each_frame_has_its_own_variables() {
    let walk = "local function walk(n)⏎if n > 0 then walk(n - 1) else⏎●x = n end⏎end⏎walk(2)";
    let look = |program: &mut Stopped| {
        [0, 1, 2]
            .map(|frame| locals(program, frame) + "/" + &evaluate(program, frame, "n"))
            .join(" ")
    };
    assert_sees(walk, look, &["n=0/0 n=1/1 n=2/2"]);
}

#[test]
fn upvalues_are_listed() {
    let look = |program: &mut Stopped| {
        let upvalues = program.upvalues(0).unwrap().into_iter();
        upvalues
            .map(|each| format!("{}={} {};", each.name, each.value, each.is_shadowed))
            .collect()
    };
    let program = "local a, b = 1, 2⏎local function f()⏎local a = a⏎●x = b⏎end⏎f()";
    assert_sees(program, look, &["a=1 true;_ENV=_G false;b=2 false;"]);
}

#[test]
fn values_are_escaped_and_survive_cycles() {
    for (value, shown) in [
        (r#""\255\0""#, r#""\255\0""#),
        (
            r#""\27[2J\0001\r\n\t\\\"é\u{9b}\u{202e}""#,
            r#""\27[2J\0001\r\n\t\\\"é\u{9b}\u{202e}""#,
        ),
        (
            "{1, 2.0, [9] = true, b = {}, a = 'x', ['a b'] = 1}",
            r#"{1, 2.0, [9] = true, a = "x", ["a b"] = 1, b = {}}"#,
        ),
        ("{}; v.me = v", "{me = <cycle>}"),
        ("{{{1}, {}}}", "{{{...}, {}}}"),
        (
            "{print, function() end}",
            "{function print <native>, function <test:1>}",
        ),
        (
            "{}; for i = 1, 11 do v[i] = 0 end",
            "{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ... (11 items)}",
        ),
    ] {
        assert_sees(
            &format!("local v = {value}⏎●x = 1"),
            innermost,
            &[&format!("v={shown}")],
        );
    }
    assert_eq!(printable("é".repeat(1001)), "é".repeat(1000) + "...");
}

#[test]
fn huge_values_are_bounded() {
    let program = "local list, map, chain, text = {}, {}, nil, ('\\0'):rep(1e7)
        for i = 1, 1e6 do list[i], map[-i], chain = list, text, {chain, chain, [text] = 1} end
        ●x = 1";
    let (lengths, _) = collect(program, false, |_, _, program| {
        let printed = ["list", "map", "chain", "text", "table.unpack({}, 1, 1e5)"]
            .map(|code| evaluate(program, 0, code));
        assert!(
            printed[0].ends_with("... (1000000 items)}")
                && printed[3].ends_with("... (10000000 bytes)")
        );
        assert!(printed[4].ends_with("nil, ... (99900 more)"));
        (
            printed
                .iter()
                .chain([&locals(program, 0)])
                .map(String::len)
                .max()
                .unwrap(),
            Move::Continue,
        )
    });
    assert!(lengths.len() == 1 && lengths[0] < 10_000, "{lengths:?}");
}

#[test]
fn looking_runs_no_metamethod() {
    let program = "count = 0; local function touch() count = count + 1 end
        local t = setmetatable({1}, {__tostring = touch, __index = touch, __pairs = touch, __len = touch})
        ●print(count)";
    let run = assert_sees(
        program,
        |program| locals(program, 0) + &evaluate(program, 0, "t"),
        &["touch=function touch <test:1> t={1}{1}"],
    );
    assert_eq!(run.output, "0\n");
}

fn backtrace(program: &mut Stopped) -> String {
    let frames = program.frames(0..usize::MAX).into_iter().map(|frame| {
        let (tail, resumer) = (
            if frame.is_tail_call { " tail" } else { "" },
            if frame.is_resumer { "| " } else { "" },
        );
        format!("{resumer}{}{tail}", frame.function)
    });
    frames.collect::<Vec<_>>().join(", ")
}

#[test]
fn frames_are_named_through_tail_calls_and_coroutines() {
    let program = "local function inner()⏎●return 1⏎end⏎local function outer() return inner() end⏎\
        coroutine.resume(coroutine.create(function() outer() end))";
    assert_sees(
        program,
        backtrace,
        &["inner tail, function <test:5>, | coroutine.resume, main chunk, ?"],
    );
}

#[test]
fn frames_are_those_of_the_traceback() {
    let program = "local function f() error('no') end⏎local t = {g = function() f() end}⏎t.g()⏎●";
    let (stops, run) = collect(program, false, |_, stop, program| {
        assert_eq!(
            (stop.frame, program.locals(0)),
            (1, Err(Error::NativeFrame(0)))
        );
        assert_eq!(
            program.locals(usize::MAX),
            Err(Error::NoSuchFrame(usize::MAX))
        );
        let lines: Vec<_> = program
            .frames(0..99)
            .into_iter()
            .map(|frame| frame.description)
            .collect();
        (
            format!("test:1: no\nstack traceback:\n\t{}", lines.join("\n\t")),
            Move::Continue,
        )
    });
    assert_eq!(
        run.outcome,
        Err(moonstep_vm::runner::Failure::Error(stops[0].clone().into()))
    );
}

#[test]
fn a_frame_that_the_traceback_cannot_name_has_its_defined_name() {
    let program = "local M = {} function M.on() error('no') end⏎\
        local function tail() return M.on() end⏎table.sort({1, 2}, function() tail() end)⏎●";
    let (seen, _) = collect(program, false, |_, stop, program| {
        let frames = program.frames(1..3).into_iter();
        let lines: Vec<_> = frames.map(|frame| frame.description).collect();
        ((stop.function.clone(), lines), Move::Continue)
    });
    assert_eq!(seen[0].0, "M.on");
    assert_eq!(
        seen[0].1,
        ["test:1: in function 'M.on'", "test:3: in function <test:3>"]
    );
}

#[test]
fn an_overflowed_stack_can_be_looked_at() {
    let (seen, run) = collect(
        "local function f(n) return 1 + f(n + 1) end⏎f(1)⏎●",
        false,
        |_, _, program| {
            let count = program.frame_count();
            assert!(count > 100_000);
            assert_eq!(program.frames(0..count).len(), 1000);
            (
                [
                    evaluate(program, count - 3, "n"),
                    evaluate(program, 1, "type(n)"),
                    evaluate(program, 1, "f(1)"),
                ],
                Move::Over,
            )
        },
    );
    assert_eq!(seen, [["1", "\"number\"", "!test:1: stack overflow"]]);
    assert!(run.outcome.is_err());
}

#[test]
fn a_chunk_lists_the_text_that_it_was_loaded_from() {
    for name in ["nil", "'=named'", "'@absent.lua'"] {
        let program = format!("load('--\\27\\255\\r\\n\\n\\r\\rreturn 1', {name})()");
        let (listings, _) = collect(&program, false, |_, stop, program| {
            let lines = program.list(0, 0..=u32::MAX).unwrap().into_iter();
            let lines: Vec<_> = lines
                .map(|line| format!("{} {}", line.number, line.text))
                .collect();
            ((stop.location.line, lines.join("|")), Move::Into)
        });
        assert_eq!(listings[1], (4, r"1 --\27\255|2 |3 |4 return 1".to_owned()));
    }
}

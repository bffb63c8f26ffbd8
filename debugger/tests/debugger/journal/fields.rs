//! Which writes a field stands for.

use std::cell::RefCell;
use std::rc::Rc;

use moonstep_debugger::journal::{End, Request};
use moonstep_debugger::{Debugger, Move, Reason, Stop, Stopped, Target};
use moonstep_vm::Halt;
use moonstep_vm::runner::{Failure, Runner, Source};

use super::{assert_rows, record, rows, start};
use crate::harness::{Script, debug, evaluate, new_state, run_to_end};

#[test]
fn a_class_may_be_a_local_an_upvalue_a_global_or_a_field() {
    let use_it = "⏎local s = new() s.count = 1 local other = {count = 5} other.count = 6";
    for class in [
        "local Shelf = {} function new() return setmetatable({count = 0}, Shelf) end",
        "Shelf = {} function new() return setmetatable({count = 0}, Shelf) end",
        "local m = {} m.Shelf = {} function new() return setmetatable({count = 0}, m.Shelf) end",
        "local Shelf; (function() Shelf = {} end)() function new() return setmetatable({count = 0}, Shelf) end",
        "local Shelf Shelf = {} function new() return setmetatable({count = 0}, {__index = Shelf}) end",
        "rawset(_G, 'She' .. 'lf', {}) function new() local self = {} self.count = 0 return setmetatable(self, Shelf) end",
        // No variable of that name is in sight when a table is made or written to.
        "local S = load('local Shelf = {} return Shelf')() function new() return setmetatable({count = 0}, S) end",
    ] {
        let expected = ["1 Shelf#1 nil>0", "2 Shelf#1 0>1"];
        assert_rows("Shelf.count", &format!("{class}{use_it}"), &expected);
    }
}

#[test]
fn a_class_has_its_own_field_its_subclasses_and_what_came_before_its_name() {
    assert_rows(
        "Shelf.count",
        "local M = {count = 9} M.__index = M⏎local early = setmetatable({count = 0}, M)⏎early.count = 1⏎\
         local Shelf = M⏎local Rack = setmetatable({}, Shelf)⏎setmetatable({}, Rack).count = 2⏎\
         setmetatable(early, nil).count = 3",
        &[
            "1 Shelf nil>9",
            "2 Shelf#1 nil>0",
            "3 Shelf#1 0>1",
            "6 Shelf#2 nil>2",
        ],
    );
}

#[test]
fn a_hot_line_drops_no_first_value_of_another() {
    let program = "local Shelf, t, noise = {}, {count = 4}, {}⏎\
        for i = 1, 10001 do noise.count = i end⏎setmetatable(t, Shelf)⏎t.count = 5";
    let record = record(program, &Request::new("Shelf.count"));
    assert_eq!(rows(&record), ["1 Shelf#1 nil>4", "4 Shelf#1 4>5"]);
    assert!(record.report().notes.is_empty());
}

#[test]
fn with_no_replay_a_line_loses_a_change_only_past_its_share() {
    for (count, has_gap) in [(102_000, false), (102_001, true)] {
        let program = format!(
            "local Shelf, all = {{}}, {{}} for i = 1, {count} do all[i] = {{count = i}} end⏎\
            setmetatable(all[100000], Shelf) setmetatable(all[100001], Shelf)"
        );
        let record = record(&program, &Request::new("Shelf.count"));
        // Where the first value is gone, a row at the joining stands for it.
        let second = format!("{} Shelf#2 nil>100001", 1 + u8::from(has_gap));
        assert_eq!(rows(&record), ["1 Shelf#1 nil>100000", &second]);
        let notes = record.report().notes.concat();
        assert_eq!(notes.contains("some changes are missing"), has_gap);
    }
}

#[test]
fn a_global_is_seen_by_every_route() {
    let program = "total = 1⏎_G.total = 2⏎_ENV['to' .. 'tal'] = 3⏎load('total = 4')()⏎\
        local t = {total = 0}⏎rawset(_G, 'total', nil)";
    let globals = [
        "1 _G nil>1",
        "2 _G 1>2",
        "3 _G 2>3",
        "1 _G 3>4",
        "6 _G 4>nil",
    ];
    assert_rows("_G.total", program, &globals);
    let mut all = globals.to_vec();
    all.insert(4, "5 table#1 nil>0");
    assert_rows("total", program, &all);
}

#[test]
fn the_table_library_is_seen_and_named() {
    let program = "local t = {3, 1, 2}⏎table.sort(t)⏎table.insert(t, 1, 0)⏎table.remove(t, 1)";
    let record = record(program, &Request::new("[1]"));
    let changes = record.changes.iter();
    let seen: Vec<_> = changes
        .map(|it| (it.after.to_string(), it.via.as_deref()))
        .collect();
    let expected = [
        ("3", None),
        ("1", Some("table.sort")),
        ("0", Some("table.insert")),
        ("1", Some("table.remove")),
    ];
    assert_eq!(seen, expected.map(|(after, via)| (after.to_owned(), via)));
    assert_rows("n", "table.pack(1, 2)", &["1 table#1 nil>2"]);
}

#[test]
fn the_librarys_own_tables_make_no_rows() {
    let program = "os.date('*t') os.time{year = 2000, month = 1, day = 1} debug.getregistry()
        debug.sethook(print, '', 1000) debug.sethook() io.output(io.stdout) io.input(io.stdin)";
    for field in ["[1]", "[2]", "__mode"] {
        assert_rows(field, program, &[]);
    }
}

#[test]
fn a_stack_goes_through_resumers_and_is_bounded() {
    let program = "local t = {}⏎local function set() rawset(t, 'x', 1) end⏎\
        coroutine.wrap(function()⏎set() end)()⏎\
        local function deep(n) if n == 0 then t.x = 2 else deep(n - 1) end end deep(50)";
    let record = record(program, &Request::new("x"));
    let [first, second] = [0, 1].map(|index| &record.changes[index].site.stack);
    assert_eq!(
        first.join(", "),
        "rawset, test:2 in set, test:4 in function <test:3>, [native], test:4 in main chunk"
    );
    assert_eq!(
        (second.len(), &*second[11], &*second[12]),
        (13, "test:5 in deep", "...")
    );
}

#[test]
fn what_matches_nothing_says_why() {
    let program =
        "local Shelf = {} local s = setmetatable({count = 1}, Shelf) local box = {size = 1, _g = 1, h = 1}
        local sum = 0 if sum > 0 then s.spare = 1 end";
    for (field, why) in [
        (
            "cuont",
            "no table has had that key written; did you mean 'count'?",
        ),
        (
            "Shelf.Count",
            "no table has had that key written; did you mean 'Shelf.count'?",
        ),
        (
            "shelf.count",
            "the program has called no table 'shelf'; did you mean 'Shelf.count'?",
        ),
        (
            "Shelf.size",
            "only other tables have had that key written; did you mean 'size'?",
        ),
        ("g", "no table has had that key written; did you mean '_g'?"),
        ("spare", "the code that assigns it has not run"),
        ("sum", "a local variable has that name, and is no field"),
        ("[7]", "no table has had that key written"),
    ] {
        let notes = record(program, &Request::new(field)).report().notes;
        assert_eq!(notes, [format!("nothing matches '{field}': {why}")]);
    }
    assert!(
        record(program, &Request::new("count"))
            .report()
            .notes
            .is_empty()
    );
}

#[test]
fn a_bad_request_is_refused() {
    for field in [
        "",
        "a.b.c",
        "a b",
        ".a",
        "a.",
        "a[b]",
        "[1.5]",
        "[1] + [2]",
        "f()",
        "[1), (2]",
    ] {
        let error = Request::new(field).validate().unwrap_err().to_string();
        assert!(
            error.contains("is not a field; write one like"),
            "{field}: {error}"
        );
    }
    for field in [
        "count", " A.b ", "1", "[-1]", "A[2]", "A['a.b']", "[\"a[\"]", "_ENV.x",
    ] {
        assert_eq!(Request::new(field).validate(), Ok(()), "{field}");
    }
    let with = |change: fn(&mut Request)| {
        let mut request = Request::new("x");
        change(&mut request);
        request.validate().unwrap_err().to_string()
    };
    assert!(with(|it| it.check = Some("after >".into())).starts_with("the check does not compile"));
    assert!(
        with(|it| it.check = Some("1) or (2".into())).starts_with("the check does not compile")
    );
    assert_eq!(
        with(|it| it.site_cap = Some(0)),
        "a line's cap is from 1 to 100000 rows"
    );
    assert_eq!(
        with(|it| it.hypothesis = Some("x".repeat(4001))),
        "a hypothesis has at most 4000 bytes"
    );
}

#[test]
fn an_assignment_at_a_stop_is_a_change_and_looking_is_not() {
    let (mut lua, output) = new_state(false);
    let journal = start(&mut lua, &Request::new("x"), None);
    let script = Script(|stop: &Stop, program: &mut Stopped| {
        if stop.location.line == 2 {
            evaluate(program, 0, "{x = 50}");
            evaluate(program, 0, "for i = 1, 100 do end t.x = 2");
            evaluate(program, 0, "error('mine')");
        }
        Move::Into
    });
    let debugger = Debugger::attach(&mut lua, script);
    debugger.stop_on_entry();
    run_to_end(lua, &output, "local t = {x = 1}⏎t.x = t.x + 1")
        .0
        .unwrap();
    let record = journal.record();
    assert_eq!(
        rows(&record),
        ["1 table#1 nil>1", "1 table#1 1>2", "2 table#1 2>3"]
    );
    assert_eq!(
        (&*record.changes[1].site.file, record.symptoms.len()),
        ("(debug)", 0)
    );
    assert!(record.changes.is_sorted_by_key(|change| change.position));
}

#[test]
fn a_finished_journal_hears_no_more_and_another_can_start() {
    let (mut lua, _) = new_state(false);
    let run = |lua: &mut Runner, text: &str| {
        let (name, text) = (b"=test", text.as_bytes());
        lua.run(Source::Text { name, text }, &[]).unwrap();
    };
    let first = start(&mut lua, &Request::new("a"), None);
    run(
        &mut lua,
        "Shelf = {} function set(t, v) t.a = v t.b = v end set({}, 1)",
    );
    first.finish(End {
        outcome: "ended".to_owned(),
        is_failure: false,
    });
    run(&mut lua, "set({}, 2)");
    let second = start(&mut lua, &Request::new("Shelf.b"), None);
    run(&mut lua, "set(setmetatable({}, Shelf), 3)");
    assert_eq!(rows(&first.record()), ["1 table#1 nil>1"]);
    assert_eq!(rows(&second.record()), ["1 Shelf#1 nil>3"]);
}

#[test]
fn a_replay_adds_no_row() {
    let program = "local Shelf, all = {}, {}
        local noise, setter = {}, setmetatable({}, {__index = Shelf, __newindex = function() end})
        for i = 1, 200 do
          for j = 1, 60 do noise.count = j end setter.count = i
          local s = setmetatable({count = i}, Shelf) s.count = -i pcall(error, i)
          setmetatable(s, nil).count = 0 all[i] = load('return {count = 1}')
        end";
    let request = Request::new("Shelf.count");
    let (mut lua, _) = new_state(false);
    let (name, text) = (b"=test", program.as_bytes());
    let earliest = lua.checkpoint().unwrap();
    let journal = start(&mut lua, &request, None);
    lua.restore(&earliest);
    lua.start(Source::Text { name, text }, &[]).unwrap();
    let mut replays = 0;
    loop {
        let checkpoint = lua.checkpoint().unwrap();
        let _ = lua.proceed(70);
        lua.restore(&checkpoint);
        replays += 1;
        match lua.proceed(30) {
            Err(Failure::Halted(Halt::Paused)) => {}
            outcome => break outcome.unwrap(),
        }
    }
    let (replayed, straight) = (journal.record(), record(program, &request));
    assert!(replays > 10 && straight.changes.len() == 400);
    assert_eq!(
        (replayed.changes, replayed.symptoms),
        (straight.changes, straight.symptoms)
    );
}

#[test]
fn a_watch_leaves_the_order_of_fields_alone() {
    let program = "local t = {a = 1, [1.5] = nil, [2.5] = nil}⏎●t.a = 2⏎\
        local u = t u.b = nil u.c = 1 u.b = 2⏎for k in pairs(t) do io.write(k) end";
    let (lua, output) = new_state(false);
    let plain = run_to_end(lua, &output, program).1;
    let writes = Rc::new(RefCell::new(0));
    let counted = Rc::clone(&writes);
    let watched = debug(program, false, move |stop, program| {
        if let Reason::Watch(_) = stop.reason {
            *counted.borrow_mut() += 1;
        } else {
            let watch = moonstep_debugger::Request::new(Target::Watch("t.b".to_owned()));
            program.add_breakpoint(watch).unwrap();
        }
        Move::Continue
    });
    assert_eq!(
        (&*plain, &*watched.output, writes.take()),
        ("abc", "abc", 2)
    );
}

#[test]
fn each_record_of_a_data_file_has_its_own_line() {
    let filler = "0,".repeat(17_000);
    let program = format!("return {{ {{{filler}}},\n{{count = 1}},\n{{id = 0,\ncount = 2}} }}");
    assert_rows("count", &program, &["2 table#1 nil>1", "4 table#2 nil>2"]);
}

#[test]
fn a_table_is_shown_as_it_is_at_each_change() {
    let program =
        "local t = {x = 1} n = t⏎n = t⏎t.x = 1.0 n = t⏎t.x, t.y = nil, 'a' n = t⏎t[1] = 2 n = 0";
    assert_eq!(
        rows(&record(program, &Request::new("n"))),
        [
            "1 _G nil>{x = 1}",
            "2 _G {x = 1}>{x = 1}",
            "3 _G {x = 1.0}>{x = 1.0}",
            r#"4 _G {y = "a"}>{y = "a"}"#,
            r#"5 _G {2, y = "a"}>0"#,
        ]
    );
}

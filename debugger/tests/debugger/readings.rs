//! Watches and `why` on the value that a field reads as: inherited, behind a proxy, or computed.

use fastrand::Rng;
use moonstep_debugger::{
    Back, Debugger, Frontend, Move, Position, Reason, Request, Resume, Stop, Stopped, Target,
    Travel,
};

use crate::generated::pick;
use crate::harness::launch;
use crate::recorder::assert_session;

const UNKNOWN: &str = "unknown (its __index cannot run read-only)";

/// Asserts the `changes`, each as `LINE OLD NEW`, that a watch from line 2 on stops for. A reverse
/// continue and a `why` must find the same from the end.
#[track_caller]
fn assert_changes(program: &str, field: &str, changes: &[&str]) {
    let (mut forward, mut back, mut causes) = (String::new(), String::new(), String::new());
    for change in changes {
        let [line, old, new] = change.split(' ').collect::<Vec<_>>()[..] else {
            panic!("'{change}' is not three words");
        };
        forward += &format!(" | {line} {field}: {old} -> {new}");
        back = format!(" | <{line} {field}: {old} -> {new}{back}");
        causes = format!(" | <{line} {old} => {new}{causes}");
    }
    let program = format!("{program}⏎local last");
    let end = program.split('⏎').count();
    let repeated = |command: &str| format!(" | {command}").repeat(changes.len());
    let commands = format!("until 2 | watch {field} | b {end} | c{}", repeated("c"));
    assert_session(
        &program,
        &format!("{commands}{} | abandon", repeated("rc")),
        &format!("1 | 2{forward} | {end}#2{back}"),
    );
    assert_session(
        &program,
        &format!("b {end} | c{} | abandon", repeated(&format!("why {field}"))),
        &format!("1 | {end}#1{causes}"),
    );
}

#[test]
fn an_inherited_value_is_followed_as_its_chain_changes() {
    assert_changes(
        "local Base = {v = 1} Base.__index = Base local o = setmetatable({}, Base)⏎Base.v = 2⏎o.v = 3⏎\
         Base.v = 4⏎o.v = nil⏎Base.v = 4⏎Base.__index = {v = 5}⏎Base.v = 6⏎setmetatable(o, {__index = Base})⏎\
         setmetatable(o, {__index = {v = 6}})⏎setmetatable(o, nil)",
        "o.v",
        &[
            "2 1 2", "3 2 3", "5 3 4", "6 4 4", "7 4 5", "9 5 6", "11 6 nil",
        ],
    );
}

#[test]
fn a_metamethod_is_followed_however_it_is_reached() {
    for (value, event) in [
        ("(setmetatable({}, {__call = inner})())", "__call"),
        ("setmetatable({}, {__add = inner}) + 1", "__call"),
        ("sorted({inner, 0})", "__lt"),
    ] {
        assert_changes(
            &format!(
                "local mt = {{{event} = function() return true end}} local inner = setmetatable({{}}, mt) \
                 local function sorted(list) table.sort(list) return list[1] == 0 end \
                 local o = setmetatable({{}}, {{__index = function() return {value} end}})⏎\
                 mt.{event} = function() return false end"
            ),
            "o.x",
            &["2 true false"],
        );
    }
}

#[test]
fn a_table_may_become_a_proxy_later() {
    for (table, field) in [("o", "o.x"), ("_G", "x")] {
        assert_changes(
            &format!(
                "local o, store = {{}}, {{}}⏎setmetatable({table}, {{__index = store, __newindex = store}})⏎\
                 {field} = 1⏎{field} = 2"
            ),
            field,
            &["3 nil 1", "4 1 2"],
        );
    }
}

#[test]
fn what_a_getter_only_tests_is_no_change() {
    assert_changes(
        "local store, config = {hp = 1}, {level = 1} local q = setmetatable({}, {__index = function(_, k) \
         local v = store[k] if TRACE or config.level == 9 then return 0 end return v end})⏎\
         TRACE = false⏎config.level = 1⏎config.level = 0⏎config.level = 9⏎store.hp = 2⏎config.level = 1⏎\
         store = {hp = 50}⏎store.hp = 60",
        "q.hp",
        &["5 1 0", "7 0 2", "8 2 50", "9 50 60"],
    );
}

#[test]
fn a_computed_value_is_followed() {
    for (getter, write, change) in [
        ("t.w * t.h", "o.w = 5", "6 15"),
        ("math.floor(t.w + 0.5)", "o.w = 7.2", "2 7"),
        ("n", "n = 2", "1 2"),
        ("n", "debug.setlocal(1, 1, 2)", "1 2"),
        ("rawget(t, '_' .. k)", "o[('_V'):lower()] = 1", "nil 1"),
        ("select(2, pcall(rawget, t, 'w'))", "o.w = 3", "2 3"),
        ("#list", "table.insert(list, 1)", "2 3"),
        ("table.concat(list)", "table.sort(list)", "\"54\" \"45\""),
        ("sum(list)", "list.more = 1", "9 10"),
        ("load('return G')()", "G = 1", "nil 1"),
        ("coroutine.wrap(sum)(list)", "list[1] = 0", "9 4"),
        ("getmetatable(t).kind", "getmetatable(o).kind = 1", "nil 1"),
        ("list == t", "getmetatable(o).__eq = sum", "false true"),
        (
            "select(2, pcall(function() return n.k end)) == 7",
            "debug.setmetatable(0, {__index = {k = 7}})",
            "false true",
        ),
        (
            "('x').k",
            "debug.setmetatable('', {__index = {k = 7}})",
            "nil 7",
        ),
        (
            "sum(list)",
            "debug.setupvalue(pairs, 1, function() end)",
            "9 0",
        ),
        (
            "load('return G')()",
            "debug.getregistry()[2] = {G = 1}",
            "nil 1",
        ),
        ("{t.w}", "o.h, o.w = 1, 3", "{2} {3}"),
    ] {
        let program = format!(
            "local n, list = 1, {{5, 4}} \
             local function sum(t) local all = 0 for _, v in pairs(t) do all = all + v end return all end \
             local o = setmetatable({{w = 2, h = 3}}, {{__index = function(t, k) return {getter} end}})⏎{write}"
        );
        assert_changes(&program, "o.v", &[&format!("2 {change}")]);
    }
}

#[test]
fn an_old_table_is_shown_as_it_is_at_the_change() {
    assert_changes(
        "local Base = {v = {}} local o = setmetatable({}, {__index = Base})⏎Base.v[1] = 1⏎o.v = 2",
        "o.v",
        &["3 {1} 2"],
    );
}

#[test]
fn a_getter_that_cannot_run_read_only_is_refused() {
    let write =
        "a read-only evaluation cannot change the program's variables, tables or coroutines";
    let call = "a read-only evaluation cannot call a function that does I/O or keeps state";
    for (body, why) in [
        ("n = n + 1", write),
        ("print(k)", call),
        ("return coroutine.running()", call),
        ("return alias()", call),
        ("return debug.traceback(co)", call),
        ("return debug.upvalueid(pairs, 1)", call),
        (
            "while true do end",
            "the evaluation was ended after its budget of 99 ticks",
        ),
    ] {
        let why = format!(
            "'p.x': its __index cannot be followed, as {why}; name rawget(p, \"x\") to follow only the table's own key"
        );
        assert_session(
            &format!(
                "local n, co = 0, coroutine.create(print) alias = coroutine.running local p = setmetatable({{}}, {{__index = function(_, k) {body} end}})⏎x = 1"
            ),
            "until 2 | budget 99 | watch p.x | why p.x | status 1",
            &format!(
                "1 | 2 | !cannot watch {why} | !cannot trace {why} | !there is no breakpoint 1"
            ),
        );
    }
}

#[test]
fn rawget_follows_only_the_tables_own_key() {
    assert_changes(
        "local t = setmetatable({}, {__index = function(t, k) t[k] = 1 end})⏎local _ = t.a⏎t.a = 2⏎t.a = nil⏎\
         local store = {} setmetatable(t, {__index = store, __newindex = store})⏎t.a = 3⏎rawset(t, 'a', 4)",
        "rawget(t, \"a\")",
        &["1 nil 1", "3 1 2", "4 2 nil", "7 nil 4"],
    );
    assert_changes(
        "setmetatable(_G, {__index = print})⏎x = 1⏎x = nil",
        "rawget(_ENV, ('x,'):sub(1, 1))",
        &["2 nil 1", "3 1 nil"],
    );
}

#[test]
fn a_watch_stops_when_it_loses_sight_of_the_value_and_when_it_regains_it() {
    let output = assert_session(
        "local p = setmetatable({}, {__index = function() if LOUD then print() end return 1 end})⏎\
         LOUD = true⏎LOUD = false",
        "until 2 | watch p.x",
        &format!("1 | 2 | 2 p.x: 1 -> {UNKNOWN} | 3 p.x: {UNKNOWN} -> 1"),
    );
    assert_eq!(output, "");
}

#[test]
fn a_reading_that_fails_counts_as_no_value() {
    assert_session(
        "setmetatable(_G, {__index = function(_, k) error(k .. ' is undeclared') end})⏎x = 1⏎x = nil",
        "watch x",
        "1 | 2 x: an error -> 1 | 3 x: 1 -> an error",
    );
}

#[test]
fn the_users_changes_to_a_chain_are_followed_and_replayed() {
    assert_session(
        "local a, b, o = {v = 1}, {v = 2}, {} setmetatable(o, {__index = a})⏎a.v = 3⏎a.v = 4⏎b.v = 5⏎print()",
        "until 2 | watch o.v | c | p getmetatable(o).__index = b | c | n | why o.v | why o.v | why o.v | abandon",
        "1 | 2 | 2 o.v: 1 -> 3 |  | 4 o.v: 2 -> 5 | 5 | <4 2 => 5 | <2 3 => 2! | <2 1 => 3",
    );
}

#[test]
fn a_watch_ends_with_its_table_though_the_class_lives() {
    assert_session(
        "local Base = {v = 1} local o = setmetatable({}, {__index = Base})⏎o = nil collectgarbage()⏎Base.v = 2⏎print()",
        "until 2 | watch o.v | b 4",
        "1 | 2 | #1 what it watched has been collected | 4#2",
    );
}

#[test]
fn a_value_that_the_collector_has_cleared_is_told_from_one_that_lasts() {
    assert_session(
        "local w, kept = setmetatable({}, {__mode = 'v'}), {}⏎w.x = {}⏎w.y = kept⏎collectgarbage()⏎print()",
        "b 5 | c | why w.x | c | why w.y | abandon",
        "1 | 5#1 | <2 nil => {} cleared | 5#1 | <3 nil => {}",
    );
}

const PRELUDE: &str = "local Base, Class, o, a, b = {}, {}, {}, {}, {}
local store, scale, config, list = a, 1, {side = 'a', a = a, b = b}, {}
local function rescale(to) scale = to end
local getters = {
  function(_, k) return store[k] end,
  function(_, k) return config[config.side][k] or Base[k] end,
  function(t, k) return (rawget(t, '_' .. k) or 0) * scale + rawlen(list) end,
  function(_, k) local sum = 0 for _, it in ipairs(list) do sum = sum + (it[k] or 0) end return sum end,
  Base, a, b,
}
local function setter(_, k, v) store[k] = v end
local last
local function check() if o.x ~= last then print(last, o.x) last = o.x end end
local function idle() for _ = 1, 60 do local _ = {} end end
setmetatable(o, Class) Class.__index = getters[#] last = o.x
";

/// Each changes `o.x` at most once. A `#` stands for a number from 1 to 7.
const WRITES: &[&str] = &[
    "o.x = #",
    "o.x = nil",
    "rawset(o, 'x', nil)",
    "rawset(o, '_x', #)",
    "Base.x = #",
    "Base.x = nil",
    "a.x = #",
    "b.x = #",
    "store.x = #",
    "store = b",
    "store = {x = #}",
    "scale = #",
    "rescale(#)",
    "config.side = # > 3 and 'a' or 'b'",
    "table.insert(list, store)",
    "table.remove(list)",
    "Class.__index = getters[#]",
    "Class.__newindex = # > 3 and setter or a",
    "setmetatable(o, # > 1 and Class or nil)",
    "setmetatable(Base, {__index = # > 3 and a or b})",
    "idle()",
];

fn program(random: &mut Rng) -> String {
    let mut text = PRELUDE.to_owned();
    for _ in 0..40 {
        text += &(pick(random, WRITES) + " check()\n");
    }
    let digit = |it| {
        if it == '#' {
            random.char('1'..='7')
        } else {
            it
        }
    };
    text.chars().map(digit).collect()
}

/// Watches `o.x` to the end, and then goes back over as many writes.
struct Witness {
    travel: Travel,
    forward: Vec<(Position, String, String)>,
    back: Option<Vec<(Position, String, String)>>,
}

impl Frontend for Witness {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        let write = match stop.reason.clone() {
            Reason::Entry => {
                let line = PRELUDE.lines().count() as u32 + 1;
                return Resume::Move(Move::Until { frame: 0, line });
            }
            Reason::Step => {
                let watch = Request::new(Target::Watch("o.x".to_owned()));
                program.add_breakpoint(watch).unwrap();
                return Resume::Move(Move::Continue);
            }
            Reason::Watch(write) => (stop.position, write.old, write.new),
            Reason::Cause(cause) => (stop.position, cause.old.unwrap(), cause.new),
            other => panic!("{other:?}"),
        };
        let Some(back) = &mut self.back else {
            self.forward.push(write);
            return Resume::Move(Move::Continue);
        };
        back.insert(0, write);
        if back.len() == self.forward.len() {
            return Resume::Abandon;
        }
        program.travel(self.travel.clone()).unwrap()
    }
}

#[test]
fn a_watch_and_a_why_find_the_changes_that_a_program_prints() {
    let (frame, expression) = (0, "o.x".to_owned());
    let travels = [
        Travel::Back(Back::Continue),
        Travel::Why { frame, expression },
    ];
    let mut changes = 0;
    for seed in 0..40 {
        let program = program(&mut Rng::with_seed(seed));
        let travel = travels[seed as usize % 2].clone();
        let debugger = Debugger::new(Witness {
            travel: travel.clone(),
            forward: Vec::new(),
            back: None,
        });
        let (mut run, output) = launch(&debugger, &program, seed % 4 < 2);
        run.proceed().unwrap();
        run.close().unwrap();
        let forward = debugger.frontend().forward.clone();
        let changed = forward.iter().filter(|(_, old, new)| old != new);
        let told: String = changed
            .map(|(_, old, new)| format!("{old}\t{new}\n"))
            .collect();
        assert_eq!(told.as_bytes(), output.take(), "{program}");
        assert!(
            forward.is_sorted_by(|one, next| one.2 == next.1),
            "{program}"
        );
        changes += told.lines().count();
        if !forward.is_empty() {
            debugger.frontend().back = Some(Vec::new());
            drop(run.travel(travel).unwrap());
            assert_eq!(debugger.frontend().back, Some(forward), "{program}");
        }
    }
    assert!(changes > 200, "{changes}");
}

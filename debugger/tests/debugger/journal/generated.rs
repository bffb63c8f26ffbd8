//! Generated programs count their own writes, and the journal must have just those.

use fastrand::Rng;
use moonstep_debugger::journal::Request;
use moonstep_vm::runner::Source;

use super::{rows, run, start};
use crate::harness::new_state;

/// All on line 1. `note` prints what the program knows of a write, as [`rows`] would.
const PRELUDE: &str = "\
    local Shelf, Box, labels, tables = {}, {}, setmetatable({}, {__mode = 'k'}), 0 \
    Shelf.__index, Box.__index = Shelf, Box \
    local Rack = setmetatable({}, {__index = Shelf}) Rack.__index = Rack \
    local function show(v) return type(v) == 'string' and '\"' .. v .. '\"' or tostring(v) end \
    function note(line, t, old, is_behind_shelf) \
      local is_shelf = getmetatable(t) == Shelf or getmetatable(t) == Rack \
      if ONLY_SHELVES and not is_shelf and not is_behind_shelf then return end \
      if not labels[t] and t ~= _G then tables = tables + 1 labels[t] = tables end \
      local label = t == _G and '_G' or (ONLY_SHELVES and is_shelf and 'Shelf#' or 'table#') .. labels[t] \
      print(line .. ' ' .. label .. ' ' .. show(old) .. '>' .. show(rawget(t, KEY))) \
    end \
    local a, b, c, d, e = setmetatable({}, Shelf), setmetatable({}, Rack), setmetatable({}, Box), {}, {} \
    local key, other = KEY, OTHER";

/// Each writes `v` once to the key of `t`.
const WRITES: &[&str] = &[
    "t[KEY] = v",
    "t[key] = v",
    "t[SPELLED] = v",
    "rawset(t, key, v)",
    "pcall(rawset, t, KEY, v)",
    "local alias = t; (function() alias[KEY] = v end)()",
    "t[OTHER], t[key] = 1, v",
    "t[other] = v t[KEY] = v t[OTHER] = nil",
    "load(('\\n'):rep(LINE - 1) .. 'local t, v = ... t[KEY] = v')(t, v)",
    "setmetatable({}, {__newindex = function(_, k, v) t[k] = v end})[KEY] = v",
    "setmetatable({}, {__newindex = function(_, k, v) rawset(t, k, v) end})[key] = v",
    "setmetatable({}, {__newindex = setmetatable({}, {__newindex = t})})[KEY] = v",
    "for k in pairs(t) do if k ~= key and t ~= _G then t[k] = 0 end end t[key] = v",
];
const NAMED_WRITES: &[&str] = &[
    "do local _ENV = t; count = v end",
    "load(('\\n'):rep(LINE - 1) .. 'count = ...', 'chunk', 't', t)(v)",
    "t.count = v",
];
const LIST_WRITES: &[&str] = &[
    "table.move({[2] = v}, 2, 2, 1, t)",
    "t[1.0] = v",
    "if #t == 0 then table.insert(t, v) else table.insert(t, 1, v) end",
    "if #t > 0 then table.remove(t, 1) else t[1] = v end",
    "t[2] = v table.move(t, 2, 2, 1)",
];
/// Each leaves in `t` a new table whose key has been written once.
const CONSTRUCTORS: &[&str] = &[
    "t = {[KEY] = v}",
    "t = {[OTHER] = 1, [key] = v, z = 2}",
    "t = setmetatable({x = 1, [KEY] = v}, Shelf)",
    "t = {} t[KEY] = v t.y = 1 setmetatable(t, Rack)",
    "t = setmetatable({[key] = v}, Box)",
    "t = setmetatable(setmetatable({[KEY] = v}, Box), Shelf)",
    "t = setmetatable(setmetatable({[KEY] = v}, Shelf), Rack)",
];
const LIST_CONSTRUCTORS: &[&str] = &[
    "t = {v, 2, 3}",
    "t = setmetatable({(function() return v, 2 end)()}, Shelf)",
    "t = table.pack(v, v)",
];
/// None of these writes the key.
const DECOYS: &[&str] = &[
    "a[other], d[OTHER] = d[KEY], a[key]",
    "setmetatable({}, {__newindex = function() end})[KEY] = 1",
    "pcall(function() local none; none[KEY] = 1 end)",
    "pcall(rawset, d, nil, KEY)",
    "local count = KEY; count = {(function() end)()}",
    "for i = 3, 40 do e[i], e['k' .. i] = i, i end for i = 3, 40 do e[i], e['k' .. i] = nil end",
    "collectgarbage('step')",
];
const SETTINGS: &[&str] = &[
    "BODY",
    "for _ = 1, 3 do BODY end",
    "coroutine.wrap(function() BODY coroutine.yield() end)()",
    "pcall(function() BODY error('caught') end)",
    "local _ = setmetatable({}, {__index = function() BODY end}).x",
    "do local _ <close> = setmetatable({}, {__close = function() BODY end}) end",
    "string.gsub('ab', '.', function() BODY end)",
    "debug.sethook(function() end, 'crl', 3) BODY debug.sethook()",
    "setmetatable({}, {__gc = function() BODY end}) collectgarbage() collectgarbage()",
];
const VALUES: &[&str] = &[
    "nil",
    "nil",
    "false",
    "7",
    "7.0",
    "-3",
    "'text'",
    "2^53 // 1 | 0",
];

struct Case {
    field: String,
    program: String,
}

fn generate(seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let long = "k".repeat(50);
    let (key, spelled, other) = match seed % 4 {
        0 | 1 => (
            "\"count\"".to_owned(),
            "\"cou\" .. \"nt\"".to_owned(),
            "\"counts\"",
        ),
        2 => ("1".to_owned(), "#\"x\"".to_owned(), "\"1\""),
        _ => (format!("\"{long}\""), "(\"k\"):rep(50)".to_owned(), "0.5"),
    };
    let (writes, constructors) = match seed % 4 {
        0 | 1 => ([WRITES, NAMED_WRITES].concat(), CONSTRUCTORS.to_vec()),
        2 => (
            [WRITES, LIST_WRITES].concat(),
            [CONSTRUCTORS, LIST_CONSTRUCTORS].concat(),
        ),
        _ => (WRITES.to_vec(), CONSTRUCTORS.to_vec()),
    };
    let only_shelves = random.bool();
    let mut lines = vec![PRELUDE.replace("ONLY_SHELVES", &only_shelves.to_string())];
    for line in 2..40 {
        let mut pick = |choices: &[&'static str]| *random.choice(choices).unwrap();
        let (value, table) = (pick(VALUES), pick(&["a", "b", "c", "d", "e", "_G"]));
        let body = match pick(&["write", "write", "write", "make", "proxy", "decoy"]) {
            "write" => format!(
                "local t, v = {table}, {value} local old = rawget(t, KEY); {} note(LINE, t, old)",
                pick(&writes)
            ),
            "make" => format!(
                "local t local v = {value}; {} note(LINE, t, nil)",
                pick(&constructors)
            ),
            "proxy" => format!(
                "local t = {{}}; setmetatable({{}}, {{__index = Shelf, __newindex = {}}})[{}] = {value} note(LINE, t, nil, true)",
                pick(&["t", "function(_, k, v) t[k] = v end"]),
                pick(&["KEY", "key"])
            ),
            _ => pick(DECOYS).to_owned(),
        };
        let statement = pick(SETTINGS).replace("BODY", &format!("do {body} end"));
        lines.push(format!("do {statement} end").replace("LINE", &line.to_string()));
    }
    let program = (lines.join("\n").replace("SPELLED", &spelled))
        .replace("KEY", &key)
        .replace("OTHER", other);
    let holder = if only_shelves { "Shelf" } else { "" };
    Case {
        field: format!("{holder}[{key}]"),
        program,
    }
}

#[test]
fn no_write_is_missed_and_none_is_invented() {
    let mut total = 0;
    for seed in 0..200 {
        let Case { field, program } = generate(seed);
        let (record, output) = run(&program, &Request::new(&field), seed % 25 == 0, None);
        assert_eq!(record.uncaught(), None, "seed {seed}:\n{program}");
        let counted: Vec<_> = output.lines().collect();
        assert_eq!(rows(&record), counted, "seed {seed}, {field}:\n{program}");
        total += counted.len();
    }
    assert!(total > 5000, "only {total} writes");
}

#[test]
fn a_journal_changes_nothing_that_a_program_can_see() {
    const LOOK: &str = "
        for _, t in pairs{a = a, b = b, c = c, d = d, e = e} do for k, v in pairs(t) do print(k, v) end end
        print({}, collectgarbage('count'), ('%p'):format('new' .. 'string'))";
    for seed in 0..60 {
        let Case { field, program } = generate(seed);
        let text = program + LOOK;
        let [plain, journalled] = [false, true].map(|is_journalled| {
            let (mut lua, output) = new_state(seed % 15 == 0);
            let request = super::checked(&field, "tostring(after) .. tostring({}) ~= before");
            let _journal = is_journalled.then(|| start(&mut lua, &request, None));
            let (name, text) = (b"=test", text.as_bytes());
            lua.run(Source::Text { name, text }, &[]).unwrap();
            (lua.ticks(), String::from_utf8(output.take()).unwrap())
        });
        assert_eq!(plain, journalled, "seed {seed}");
    }
}

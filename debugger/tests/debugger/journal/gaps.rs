//! Tables that join the class after hot code has written the key in them, or in others.

use fastrand::Rng;
use moonstep_debugger::journal::{End, Journal, MAX_ROWS, Record, Request};

use super::{checked, record, rows, start};
use crate::harness::{new_state, run_to_end};

/// A finished journal that counts on replays, and the run's output.
pub fn skim(field: &str, program: &str, project: Option<&std::path::Path>) -> (Journal, String) {
    let request = Request {
        site_cap: Some(MAX_ROWS),
        ..Request::new(field)
    };
    let (mut lua, output) = new_state(false);
    let journal = start(&mut lua, &request, project);
    journal.count_on_replays();
    let (outcome, output) = run_to_end(lua, &output, program);
    outcome.unwrap();
    journal.finish(End {
        outcome: "exited with code 0".to_owned(),
        is_failure: false,
    });
    (journal, output)
}

/// Says how many replays it took.
pub fn mend(journal: &Journal, program: &str) -> usize {
    let mut replays = 0;
    let outcome = journal.mend(|attach| {
        let (mut lua, output) = new_state(false);
        attach(lua.idle_context().unwrap());
        replays += 1;
        run_to_end(lua, &output, program).0.is_ok()
    });
    outcome.unwrap();
    replays
}

/// Each write has a value of its own. In the end the program prints those to the class's tables.
const PRELUDE: &str = "
    local Shelf, Box, Crate, Base = {}, {}, {}, {}
    Crate.__index = Base
    local key = 'count'
    local written, olds, pool, backing, v = {}, {}, {{}, {}, {}, {}}, {}, 0
    local function note(t, old) written[v], olds[v] = t, old return t end
    local function write(t) local old = t.count v = v + 1 t.count = v return note(t, old) end
    local function built(class) v = v + 1 return note(setmetatable({count = v}, class)) end
    local function filled(class) local t = setmetatable({}, class) v = v + 1 t.count = v return note(t) end
    local function bare(class) local t = {} v = v + 1 t.count = v return note(setmetatable(t, class)) end
    local function copied(class) local t = setmetatable({}, class) v = v + 1 t[key] = v return note(t) end
    local function raw(class) local t = {} v = v + 1 rawset(t, key, v) return note(setmetatable(t, class)) end
    local function appended(class) local t = {} v = v + 1 APPEND return note(setmetatable(t, class)) end
    local function inserted(class) local t = {} v = v + 1 INSERT return note(setmetatable(t, class)) end
    local function own(class) return class and {__index = class} end
    local function twice(class) return write(filled(class)) end
    local function cleared(class) local t = built(class) v = v + 1 rawset(t, 'count', v) return note(t, v - 1) end
    local function leads(class)
      return class and (class == Shelf or leads(rawget(class, '__index')))
    end
    local function move(t, class)
      local own = getmetatable(t)
      if not leads(own) and not backing[t] and not leads(t) then setmetatable(t, class) end
    end
    local function relink(t)
      local own = getmetatable(t)
      if own and own.__index == Box then own.__index = Shelf end
    end";
const EPILOGUE: &str = "
    for value, t in ipairs(written) do
      local class = getmetatable(t)
      if leads(class) or backing[t] or leads(t) then
        print(tostring(olds[value]) .. '>' .. value)
      end
    end";
const HOT: &[&str] = &[
    "for i = 1, 3300 do local t = MAKE(CLASS) if i == 9 or i == 3200 then pool[i % 4 + 1] = t end end",
    "for i = 1, 3300 do write(TABLE) end",
];
const COLD: &[&str] = &[
    "write(TABLE)",
    "write(TABLE)",
    "TABLE = MAKE(CLASS)",
    "TABLE = MAKE(Shelf)",
    "move(TABLE, Shelf)",
    "move(TABLE, CLASS)",
    "Base.__index = Shelf",
    "relink(TABLE)",
    "TABLE.__index = Shelf",
    "backing[TABLE] = setmetatable({}, {__index = TABLE, __newindex = error, __class = Shelf})",
];

/// A field, and a program that writes it.
fn generate(seed: u64) -> (&'static str, String) {
    let mut random = Rng::with_seed(seed);
    let statements = (0..10).map(|index| {
        let mut pick = |choices: &[&'static str]| *random.choice(choices).unwrap();
        (pick(if index % 5 == 1 { HOT } else { COLD }))
            .replace(
                "MAKE",
                pick(&[
                    "built", "filled", "bare", "twice", "cleared", "copied", "raw", "appended",
                    "inserted",
                ]),
            )
            .replace(
                "CLASS",
                pick(&["Box", "Crate", "nil", "own(Box)", "own(Base)"]),
            )
            .replace("TABLE", pick(&["pool[1]", "pool[2]"]))
    });
    let program = [PRELUDE, &Vec::from_iter(statements).join(";\n"), EPILOGUE].join("\n");
    if seed.is_multiple_of(3) {
        let program = program.replace("count = v}", "v}").replace(".count", "[1]");
        let program = program
            .replace("APPEND", "t[#t + 1] = v")
            .replace("INSERT", "table.insert(t, v)");
        return ("Shelf[1]", program.replace("'count'", "1"));
    }
    let store = "t.count = v";
    (
        "Shelf.count",
        program.replace("APPEND", store).replace("INSERT", store),
    )
}

#[test]
fn no_write_to_a_late_joiner_is_missed_and_none_is_invented() {
    const SEEDS: u64 = 18;
    let mut with_gaps = 0;
    for seed in 0..SEEDS {
        let (field, program) = generate(seed);
        let (journal, output) = skim(field, &program, None);
        let replays = mend(&journal, &program);
        with_gaps += u64::from(replays > 0);
        assert!(
            replays <= 3 && !journal.has_gap(),
            "seed {seed}:\n{program}"
        );
        let mut changes = journal.record().changes;
        changes.sort_by_key(|change| change.position);
        let seen = changes
            .iter()
            .map(|it| format!("{}>{}", it.before, it.after));
        let (seen, counted) = (Vec::from_iter(seen), Vec::from_iter(output.lines()));
        assert!(
            seen == counted,
            "seed {seed}: {} rows for {} writes\n{program}",
            seen.len(),
            counted.len()
        );
    }
    assert!(with_gaps > SEEDS / 4, "only {with_gaps} had gaps");
}

const HOT_BOXES: &str = "local Shelf, Box, box = {}, {}⏎\
    for i = 1, 5000 do box = setmetatable({count = i}, Box) end⏎\
    setmetatable({count = 7}, Shelf).count = 8";

#[test]
fn hot_code_of_another_class_takes_no_replay() {
    let (journal, _) = skim("Shelf.count", HOT_BOXES, None);
    assert_eq!(mend(&journal, HOT_BOXES), 0);
    assert_eq!(
        rows(&journal.record()),
        ["3 Shelf#1 nil>7", "3 Shelf#1 7>8"]
    );
}

#[test]
fn each_kind_of_store_that_is_passed_over_comes_back_when_its_table_joins() {
    for (field, store) in [
        ("Shelf[1]", "t = {} t[#t + 1] = i"),
        ("Shelf[1]", "t = {} table.insert(t, i)"),
        ("Shelf[1]", "t = {} table.insert(t, 1, i)"),
        (
            "Shelf.count",
            "t = setmetatable({count = i}, {__index = Box})",
        ),
        (
            "Shelf.count",
            "t = setmetatable({}, {__index = Box}) t.count = i",
        ),
        ("Shelf.count", "t = _G count = nil count = i"),
    ] {
        let program = format!(
            "local Shelf, Box, t = {{}}, {{}} for i = 1, 5000 do {store} end setmetatable(t, Shelf)"
        );
        let (journal, _) = skim(field, &program, None);
        assert_eq!(mend(&journal, &program), 1, "{store}");
        let request = Request {
            site_cap: Some(MAX_ROWS),
            ..Request::new(field)
        };
        let rows = rows(&journal.record());
        assert_eq!(rows, super::rows(&record(&program, &request)), "{store}");
        assert!(rows.last().unwrap().ends_with("nil>5000"), "{store}");
    }
}

#[test]
fn a_list_that_has_just_been_passed_over_is_followed_once_it_joins() {
    let program = "local Shelf, list = {}, {} \
        for i = 1, 8004 do list[i % 2 + 1] = i if i == 8000 then setmetatable(list, Shelf) end end";
    let (journal, _) = skim("Shelf[1]", program, None);
    let rows = rows(&journal.record());
    assert_eq!(rows.last().unwrap(), "1 Shelf#1 8002>8004");
    mend(&journal, program);
    assert_eq!(journal.record().changes.len(), 4002);
}

#[test]
fn the_file_tells_of_a_gap_until_a_replay_has_filled_it() {
    let project = tempfile::tempdir().unwrap();
    let program = format!("{HOT_BOXES}⏎setmetatable(box, Shelf)");
    let (journal, _) = skim("Shelf.count", &program, Some(project.path()));
    let read = || Record::read(journal.path().unwrap()).unwrap();
    assert!(journal.mend(|_| false).is_err());
    assert!(
        read()
            .report()
            .notes
            .concat()
            .contains("some changes are missing")
    );

    assert_eq!(mend(&journal, &program), 1);
    assert_eq!(
        rows(&read()),
        ["2 Shelf#1 nil>5000", "3 Shelf#2 nil>7", "3 Shelf#2 7>8"]
    );
    assert!(read().report().notes.is_empty() && read().end.is_some());
    assert_eq!(read(), journal.record());
    let folder = journal.path().unwrap().with_file_name("");
    assert_eq!(folder.read_dir().unwrap().count(), 1);
}

#[test]
fn a_row_that_stands_for_a_gap_breaks_no_check() {
    let program = "local Shelf, box = {}, {count = 0}⏎\
        for i = 1, 5000 do box.count = i end setmetatable(box, Shelf)";
    let (mut lua, output) = new_state(false);
    let request = Request {
        site_cap: Some(MAX_ROWS),
        ..checked("Shelf.count", "before ~= nil or after == 0")
    };
    let journal = start(&mut lua, &request, None);
    journal.count_on_replays();
    run_to_end(lua, &output, program).0.unwrap();
    let record = journal.record();
    assert!(journal.has_gap());
    assert_eq!(rows(&record).last().unwrap(), "2 Shelf#1 nil>5000");
    assert_eq!(record.report().broken, 0);
}

#[test]
fn the_table_behind_a_function_gets_its_whole_history() {
    let program = "local data = {} for i = 1, 4000 do data.count = i end⏎\
        local Shelf = {__index = function(_, k) return data[k] end, __newindex = function(_, k, v) data[k] = v end}⏎\
        setmetatable({}, Shelf).count = -1";
    let (journal, _) = skim("Shelf.count", program, None);
    mend(&journal, program);
    let rows = rows(&journal.record());
    assert_eq!((rows.len(), &*rows[0]), (4001, "1 table#1 nil>1"));
    assert_eq!(rows[4000], "2 table#1 4000>-1");
}

//! A replay takes tables for members ahead of time. It must come to what holding every change does.

use fastrand::Rng;
use moonstep_debugger::journal::{MAX_ROWS, Record, Request};

use super::gaps::{mend, skim};
use super::record;

/// The values that a mended journal has, in the order of time.
fn mended(program: &str) -> Vec<String> {
    let (journal, _) = skim("Shelf.count", program, None);
    mend(&journal, program);
    assert!(!journal.has_gap());
    let mut changes = journal.record().changes;
    changes.sort_by_key(|change| change.position);
    Vec::from_iter(changes.iter().map(|change| change.after.to_string()))
}

#[test]
fn a_table_that_leaves_its_class_before_that_joins_has_no_rows() {
    let values = mended(
        "local Shelf, Box = {}, {}
        local function new(n) local t = setmetatable({}, Box) t.count = n return t end
        local gone, back = setmetatable(new(-1), {}), setmetatable(new(-2), nil)
        for i = 1, 4000 do new(i) end
        setmetatable(back, Box) setmetatable(Box, Shelf)",
    );
    assert_eq!((values.len(), &*values[0]), (4001, "-2"));
}

#[test]
fn the_losses_of_a_table_that_leaves_its_class_are_no_gap() {
    let values = mended(
        "local Shelf, Box = {}, {}
        local t = setmetatable({}, Box)
        for i = 1, 4000 do t.count = i end
        setmetatable(t, nil) setmetatable(Box, Shelf) setmetatable({}, Shelf).count = -1",
    );
    assert_eq!(values, ["-1"]);
}

#[test]
fn a_metatable_with_no_index_brings_in_its_table_by_a_later_link() {
    for making in [
        "{super = Box}",
        "{other = Box}",
        "{__index = Box} m.__index = nil",
    ] {
        let values = mended(&format!(
            "local Shelf, Box, last = {{}}, {{}}
            for i = 1, 4000 do
              local m = {{__index = Box}}
              if i == 4000 then m = {making} end
              last = setmetatable({{count = i}}, m)
            end
            getmetatable(last).super = Shelf setmetatable({{}}, Shelf).count = -1"
        ));
        assert_eq!(values, ["4000", "-1"], "{making}");
    }
}

#[test]
fn a_class_that_backs_a_proxy_can_still_join() {
    let values = mended(
        "local Shelf, Box = {}, {}
        for i = 1, 4000 do setmetatable({}, Box).count = i end
        setmetatable({}, {__index = Box, __newindex = Box, super = Shelf})
        setmetatable(Box, Shelf)",
    );
    assert_eq!(values.len(), 4000);
}

#[test]
fn more_metatables_than_are_remembered_hide_no_change() {
    let values = mended(
        "local Shelf, Box, Crate = {}, {}, {}
        local function new(class, n) setmetatable({}, {__index = class}).count = n end
        for i = 1, 202000 do new(Crate, i) if i == 102000 then new(Box, -1) new(Box, -2) end end
        setmetatable(Box, Shelf)",
    );
    assert_eq!(values, ["-1", "-2"]);
}

#[test]
fn a_metatable_that_has_been_forgotten_takes_its_table_along() {
    let values = mended(
        "local Shelf, kept = {}
        for i = 1, 210000 do local t = setmetatable({count = i}, {}) if i == 150000 then kept = t end end
        getmetatable(kept).super = Shelf",
    );
    assert_eq!(values, ["150000"]);
}

#[test]
fn a_table_that_joins_and_leaves_within_one_tick_has_no_later_row() {
    let values = mended(
        "local Shelf, Box, box = {}, {}
        for i = 1, 4000 do box = setmetatable({count = i}, Box) end
        local _ = setmetatable(box, Shelf) box = setmetatable(box, Box) box.count = 99",
    );
    assert_eq!(values, ["4000"]);
}

const PRELUDE: &str = "
    local n, key, pool = 0, 'count', {}
    local function v() n = n + 1 return n end
    local Shelf, A, B, C = {}, {}, {}, {}
    Shelf.__index, A.__index, B.__index, C.__index = Shelf, A, B, C
    local function new() MAKE return t end
    for i = 1, 3100 do new() end
    for i = 1, 2 do pool[i] = new() end";
const MAKE: &[&str] = &[
    "local t = setmetatable({count = v()}, META)",
    "local t = setmetatable({}, META) STORE",
    "local t = {} STORE setmetatable(t, META)",
    "local own = {} local t = setmetatable({}, own) STORE own.__index = A",
];
const STEPS: &[&str] = &[
    "TABLE = new()",
    "TABLE.count = v()",
    "setmetatable(TABLE, CLASS)",
    "setmetatable(TABLE, nil)",
    "setmetatable(TABLE, {__index = CLASS})",
    "setmetatable(OTHER, Shelf)",
    "setmetatable(OTHER, {})",
    "OTHER.super = CLASS",
    "TABLE.__index = CLASS",
    "do local own = getmetatable(TABLE) if own and own ~= Shelf then own._base = CLASS end end",
    "do local Shelf = getmetatable(TABLE) v() end",
    "setmetatable({}, {__index = TABLE, __newindex = TABLE, super = Shelf}).count = v()",
    "do local t = TABLE setmetatable({}, {__index = function(_, k) return t[k] end,
       __newindex = function(_, k, x) t[k] = x end, super = Shelf}).count = v() end",
];

fn generate(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut pick = |choices: &[&'static str]| *random.choice(choices).unwrap();
    let make = (pick(MAKE).replace("META", pick(&["nil", "A", "{__index = A}", "{}"]))).replace(
        "STORE",
        pick(&["t.count = v()", "t[key] = v()", "rawset(t, key, v())"]),
    );
    let steps = (0..7).map(|_| {
        (pick(STEPS).replace("TABLE", pick(&["pool[1]", "pool[2]"])))
            .replace("CLASS", pick(&["A", "B", "C", "Shelf"]))
            .replace("OTHER", pick(&["A", "A", "B", "C"]))
    });
    let steps = Vec::from_iter(steps).join(";\n");
    format!(
        "{}\n{steps}\npool[1].count = v()",
        PRELUDE.replace("MAKE", &make)
    )
}

fn changes(record: Record) -> Vec<String> {
    let changes = record.changes.into_iter();
    let mut changes = Vec::from_iter(changes.map(|it| (it.position, it.before, it.after)));
    changes.sort_by_key(|change| change.0);
    Vec::from_iter(changes.iter().map(|change| format!("{change:?}")))
}

#[track_caller]
fn assert_exact(program: &str) {
    let request = Request {
        site_cap: Some(MAX_ROWS),
        ..Request::new("Shelf.count")
    };
    let (journal, _) = skim("Shelf.count", program, None);
    mend(&journal, program);
    let (mended, held) = (
        changes(journal.record()),
        changes(record(program, &request)),
    );
    assert!(
        mended == held && !journal.has_gap(),
        "{} rows for {}\n{program}",
        mended.len(),
        held.len()
    );
}

#[test]
fn a_replay_gives_what_holding_every_change_does() {
    (0..10).for_each(|seed| assert_exact(&generate(seed)));
}

#[test]
fn foresight_neither_keeps_a_leaver_nor_hides_a_backing_table() {
    let leaves = "setmetatable(A, {}) setmetatable(pool[1], nil) setmetatable(A, Shelf)";
    let backs = STEPS[STEPS.len() - 1].replace("TABLE", "pool[1]")
        + " setmetatable(pool[1], Shelf) v() setmetatable(pool[1], B).count = -1";
    for make in [MAKE[1], MAKE[3]] {
        let make = make.replace("META", "A").replace("STORE", "t.count = v()");
        for steps in [leaves, &backs] {
            assert_exact(&format!("{} {steps}", PRELUDE.replace("MAKE", &make)));
        }
    }
}

//! The many ways in which programs make classes, proxies and setters.

use moonstep_debugger::journal::{Goal, Request};

use super::{assert_rows, checked, record, rows};

#[test]
fn a_plain_table_in_a_field_of_the_name_is_not_the_class() {
    let stats = "stats['Shelf'] = {count = 5} stats.Shelf.count = 6";
    for program in [
        format!("local stats, Shelf = {{}}, {{}} {stats}⏎setmetatable({{count = 1}}, Shelf)"),
        format!("stats = {{}} {stats} Shelf = {{}}⏎setmetatable({{count = 1}}, Shelf)"),
        format!(
            "stats, m = {{}}, {{}} m.Shelf = {{}} m.Shelf.__index = m.Shelf {stats}⏎setmetatable({{count = 1}}, m.Shelf)"
        ),
        format!(
            "stats = {{}} local m = {{Shelf = {{}}}} {stats}⏎setmetatable({{count = 1}}, m.Shelf) local Shelf"
        ),
    ] {
        assert_rows("Shelf.count", &program, &["2 Shelf#1 nil>1"]);
    }
    assert_rows(
        "limits.max",
        "local config = {limits = {max = 1}}",
        &["1 limits nil>1"],
    );
}

#[test]
fn tables_join_when_any_link_to_the_class_is_made() {
    for link in [
        "meta.__index = Shelf",
        "rawset(meta, '__' .. 'index', Shelf)",
        "for key, value in pairs{__index = Shelf} do meta[key] = value end",
        "setmetatable(meta, Shelf)",
        "local Rack = {} meta.__index = Rack setmetatable(Rack, {}) getmetatable(Rack).__index = Shelf",
        "local Rack = {} meta.__index = Rack Shelf = Rack",
        "meta._base = Shelf",
    ] {
        let program = format!(
            "local Shelf, meta = {{}}, {{}} local s = setmetatable({{count = 1}}, meta)⏎s.count = 2 {link}"
        );
        assert_rows(
            "Shelf.count",
            &program,
            &["1 Shelf#1 nil>1", "2 Shelf#1 1>2"],
        );
    }
}

#[test]
fn a_subclass_may_be_a_copy_of_its_base() {
    assert_rows(
        "Shelf.count",
        "local function class(base) local c = {} for k, v in pairs(base or {}) do c[k] = v end \
         c._base, c.__index = base, c return setmetatable(c, {}) end⏎\
         local Shelf, Box = class(), class() local Rack = class(class(Shelf))⏎\
         setmetatable({}, Rack).count = 1 setmetatable({}, class(Box)).count = 2",
        &["3 Shelf#1 nil>1"],
    );
}

#[test]
fn a_proxy_has_all_the_changes_to_the_table_behind_it() {
    for handler in ["data", "function(_, k, v) data[k] = v end"] {
        let program = format!(
            "local data = {{7}}⏎local Shelf = {{__index = data, __newindex = {handler}}}⏎\
             local s = setmetatable({{}}, Shelf) table.insert(s, 1, 8) local other = {{0}}⏎data[1] = 9"
        );
        let record = record(&program, &Request::new("Shelf[1]"));
        let seen = rows(&record).into_iter().map(|row| row[2..].to_owned());
        assert_eq!(
            Vec::from_iter(seen),
            ["table#1 nil>7", "table#1 7>8", "table#1 8>9"]
        );
    }
}

#[test]
fn a_proxy_need_not_be_assigned_through() {
    for proxy in [
        "local Shelf = {__index = data, __newindex = data} s = setmetatable({}, Shelf)",
        "local Shelf = {} s = setmetatable({}, Shelf) Shelf.__index = data Shelf.__newindex = error",
        "local c = {} s = setmetatable({}, {__index = data, __newindex = data, __class = c}) local Shelf = c",
        "local Shelf = {__index = data} rawset(Shelf, '__new' .. 'index', data)",
        "local Shelf = setmetatable({}, {__index = data, __newindex = data})",
        "local Shelf = {} s = setmetatable({}, {__index = data, __newindex = data, __class = Shelf})",
        "local Shelf = {} s = setmetatable({}, setmetatable({__index = data, __newindex = data}, Shelf))",
        "local Shelf = {__index = setmetatable({}, {__index = data, __newindex = data}), __newindex = error}",
    ] {
        let program = format!("local data = {{count = 7}}⏎{proxy}⏎data.count = 9");
        assert_rows(
            "Shelf.count",
            &program,
            &["1 table#1 nil>7", "3 table#1 7>9"],
        );
    }
    for other in [
        "local Shelf = {__index = data}",
        "local Shelf, Box = {}, {} setmetatable({}, {__index = data, __newindex = data, __class = Box})",
    ] {
        let program = format!("local data = {{count = 7}} {other} data.count = 9");
        assert_rows("Shelf.count", &program, &[]);
    }
}

#[test]
fn a_class_may_keep_its_instances_metatable_apart() {
    const LIBRARY: &str = "local function class(super) local dict = {} dict.__index = dict \
        local c = {super = super, static = {}, __instanceDict = dict} \
        function c.static:new(n) local o = setmetatable({class = self}, self.__instanceDict) o.count = n return o end \
        return setmetatable(c, {__index = c.static, __newindex = dict}) end⏎";
    for (program, expected) in [
        (
            "local Shelf, Box = class(), class() Box:new(5) Shelf:new(1).count = 2",
            &["1 Shelf#1 nil>1", "2 Shelf#1 1>2"][..],
        ),
        (
            "local Shelf = class() class(class(Shelf)):new(1)",
            &["1 Shelf#1 nil>1"],
        ),
        (
            "local c = class() class(c):new(1) class():new(2) local Shelf = c",
            &["1 Shelf#1 nil>1"],
        ),
        (
            "local Shelf = class() Shelf.static.count = 3",
            &["2 table#1 nil>3"],
        ),
        (
            "local Shelf = class() setmetatable({class = Shelf}, {}).count = 1",
            &[],
        ),
    ] {
        assert_rows("Shelf.count", &[LIBRARY, program].concat(), expected);
    }
}

#[test]
fn a_table_joins_with_its_changes_however_many_others_came_between() {
    for others in [0, 6, 7, 8, 9, 50] {
        let program = format!(
            "local function noise() for i = 1, {others} do setmetatable({{count = i}}, {{}}) end end⏎\
             local s = {{count = 1}} noise() s.count = 2 noise()⏎\
             local meta = {{}} setmetatable(s, meta) noise() s.count = 3 noise() local Shelf = meta"
        );
        let expected = ["2 Shelf#1 nil>1", "2 Shelf#1 1>2", "3 Shelf#1 2>3"];
        assert_rows("Shelf.count", &program, &expected);
    }
}

const SETTER: &str = "local Shelf = {}
    function Shelf:__index(key) return rawget(self, '_' .. key) end
    function Shelf:__newindex(key, value)
      if value ~= 'no' then rawset(self, '_' .. key, math.min(assert(value), 9)) end end
    local s = setmetatable({_count = 1}, Shelf)
    s.count = 20
    s.count = 'no' pcall(function() s.count = nil end)
    s['cou' .. 'nt'] = -1
    s.count = -1 table.insert(s, 4)";

#[test]
fn a_setter_is_seen_by_what_the_field_reads_as() {
    let expected = ["6 Shelf#1 1>9", "8 Shelf#1 9>-1", "9 Shelf#1 -1>-1"];
    assert_rows("Shelf.count", SETTER, &expected);
    assert_rows("[1]", SETTER, &["9 table#1 nil>4"]);
    let record = record(SETTER, &checked("count", "after >= before"));
    let marks = record.changes.iter().map(|change| change.broke_check);
    assert_eq!(Vec::from_iter(marks), [false, true, false]);
}

#[test]
fn a_getter_that_cannot_be_asked_is_noted() {
    let program = SETTER.replace("return rawget", "reads = 1 return rawget");
    let notes = record(&program, &Request::new("count")).report().notes;
    assert!(
        notes
            .concat()
            .contains("4 of the assignments through __newindex"),
        "{notes:?}"
    );
}

#[test]
fn a_table_that_hot_code_has_written_can_still_join() {
    for (join, expected) in [
        ("setmetatable(t, Shelf)", "Shelf#1 10100>-1"),
        ("Box.__index = Shelf", "Shelf#1 10100>-1"),
        (
            ";(function() Box.__index = Shelf end)()",
            "Shelf#1 10100>-1",
        ),
        ("Shelf = t", "Shelf#1 10100>-1"),
        (
            "t = setmetatable({}, {__index = Shelf, __newindex = t})",
            "table#1 10100>-1",
        ),
    ] {
        let program = format!(
            "local Shelf, Box = {{}}, {{}} local t = setmetatable({{}}, Box) \
             for i = 1, 10100 do t.count = i end {join}⏎t.count = -1"
        );
        let record = record(&program, &Request::new("Shelf.count"));
        assert_eq!(rows(&record).pop(), Some(format!("2 {expected}")), "{join}");
        let report = record.report();
        // The target of a `__newindex` does not join, so only the store that it is passed counts.
        let changes = if expected.starts_with("Shelf") {
            10101
        } else {
            1
        };
        assert_eq!(report.changes, changes, "{join}");
        assert!(!report.notes.concat().contains("missing"), "{join}");
    }
}

#[test]
fn a_link_in_a_constructor_or_of_an_upvalue_brings_earlier_changes() {
    let program = "local Shelf, Box = {}, {}⏎setmetatable({count = 1}, Box)⏎\
        local function link() Box.__index = Shelf end link()⏎\
        local Sub = {count = 2, __index = Shelf}";
    let record = record(program, &Request::new("Shelf.count"));
    assert_eq!(rows(&record), ["2 Shelf#1 nil>1", "4 Shelf#2 nil>2"]);
}

#[test]
fn a_lead_goes_by_time_although_a_table_joins_late() {
    let program = "local Shelf, late = {}, {count = 1}⏎setmetatable({}, Shelf).count = 2⏎\
        setmetatable(late, Shelf)";
    let record = record(program, &Request::new("Shelf.count"));
    let lines = |goal| {
        let changes = record.leading_to(goal, None, 9).changes;
        Vec::from_iter(changes.iter().map(|change| change.site.line))
    };
    assert_eq!(rows(&record), ["2 Shelf#1 nil>2", "1 Shelf#2 nil>1"]);
    assert_eq!(lines(Goal::Position(record.changes[1].position)), [1]);
    assert_eq!(lines(Goal::Position(record.changes[0].position)), [1, 2]);
    assert_eq!(lines(Goal::End), [1, 2]);
}

//! Hot constructors, whose tables are passed over with no mark of their own.

use moonstep_debugger::journal::{MAX_ROWS, Request};

use super::gaps::{mend, skim};
use super::{record, rows};

/// Each makes a new `t` whose key has the value `i`.
const MAKERS: [(&str, &str); 9] = [
    ("Shelf.count", "t = {count = i}"),
    ("Shelf.count", "t = {size = 1, count = i, name = 'box'}"),
    ("Shelf.count", "t = setmetatable({count = i}, Box)"),
    (
        "Shelf.count",
        "t = setmetatable({count = i}, {__index = Box, __name = 'box'})",
    ),
    ("Shelf[1]", "t = {i, i}"),
    ("Shelf[1]", "t = {} t[1] = i"),
    ("Shelf[1]", "t = {} t[#t + 1] = i"),
    ("Shelf[1]", "t = {} table.insert(t, i)"),
    ("Shelf[1]", "t = {} rawset(t, 1, i)"),
];

/// Keeps an early table as `first`, and the last as `t`. Both were passed over.
/// What follows is on another line, and so is not hot.
fn hot(body: &str) -> String {
    format!(
        "local Shelf, Box, Base, first, t = {{}}, {{}}, {{}} \
        for i = 1, 5000 do {body} if i == 4000 then first = t end end⏎"
    )
}

/// The values of a mended journal and its replays. It must be as if nothing had been passed over.
#[track_caller]
fn mended(field: &str, program: &str) -> (Vec<String>, usize) {
    let (journal, _) = skim(field, program, None);
    let replays = mend(&journal, program);
    assert!(!journal.has_gap(), "{program}");
    let request = Request {
        site_cap: Some(MAX_ROWS),
        ..Request::new(field)
    };
    let [mut found, mut whole] = [journal.record(), record(program, &request)].map(|record| {
        let changes = record.changes.into_iter();
        Vec::from_iter(changes.map(|it| (it.position, format!("{}>{}", it.before, it.after))))
    });
    found.sort();
    whole.sort();
    assert!(found == whole, "{:?}\n{program}", rows(&journal.record()));
    (found.into_iter().map(|it| it.1).collect(), replays)
}

#[test]
fn a_born_table_has_its_first_value_however_it_joins() {
    let mut tables = ["first", "t"].into_iter().cycle();
    for (field, maker) in MAKERS {
        for joining in [
            "setmetatable(T, Shelf)",
            "T.__index = Shelf",
            "Shelf = T",
            "T.super = Shelf setmetatable({}, T).__index = 0",
            "T.super = Base setmetatable({}, T)[KEY] = nil Base.super = Shelf",
            "setmetatable({}, {__index = T, __newindex = error, __class = Shelf})",
            "setmetatable({}, {__index = T, __newindex = error, __class = Base}) Base.super = Shelf",
        ] {
            let key = if field == "Shelf[1]" { "1" } else { "'count'" };
            let joining = joining.replace('T', tables.next().unwrap());
            mended(field, &(hot(maker) + &joining.replace("KEY", key)));
        }
        let program = hot(maker) + "setmetatable(first, Shelf) setmetatable(t, Shelf)";
        let (values, replays) = mended(field, &program);
        assert_eq!((&*values.join(" "), replays), ("nil>4000 nil>5000", 1));
    }
}

#[test]
fn a_born_metatable_joins_with_the_base_that_it_was_made_with() {
    let program = hot("t = {super = Base, count = i}")
        + "setmetatable({count = -1}, t) setmetatable(Base, Shelf)";
    assert_eq!(mended("Shelf.count", &program).0, ["nil>5000", "nil>-1"]);
}

#[test]
fn a_constructor_with_an_index_can_make_a_member_at_once() {
    for maker in [
        "t = {__index = class, count = i}",
        "t = {count = i, __index = class}",
        "t = setmetatable({count = i}, {__index = class})",
        "t = setmetatable({}, {__index = class}) t.count = i",
    ] {
        for other in ["Box", "nil"] {
            let body = format!("local class = i == 4500 and Shelf or {other} {maker}");
            assert_eq!(mended("Shelf.count", &hot(&body)).0, ["nil>4500"]);
        }
    }
}

#[test]
fn a_constructor_that_gives_the_class_first_can_be_shared_with_no_replay() {
    for metatable in ["class", "{__index = class}"] {
        let body = format!(
            "local class = i % 1500 == 0 and Shelf or Box \
            t = setmetatable({{}}, {metatable}) t.count = i"
        );
        let (values, replays) = mended("Shelf.count", &hot(&body));
        assert_eq!((values.len(), replays), (3, 0), "{body}");
    }
}

#[test]
fn a_store_that_serves_two_constructors_passes_over_only_the_hot_one() {
    for store in ["t[1] = i", "t[#t + 1] = i", "table.insert(t, i)"] {
        let body = format!("t = i % 1500 == 0 and setmetatable({{}}, Shelf) or {{}} {store}");
        let (values, replays) = mended("Shelf[1]", &hot(&body));
        assert_eq!((values.len(), replays), (3, 0), "{body}");
    }
}

#[test]
fn a_site_that_goes_to_other_code_loses_no_change() {
    let program = "local Shelf = {} \
        load('for i = 1, 5000 do local t = {count = i} end')() collectgarbage() collectgarbage()⏎\
        for i = 1, 5 do load('local i, class = ... setmetatable({count = i}, class)')(i, Shelf) end";
    assert_eq!(mended("Shelf.count", program).0.len(), 5);
}

#[test]
fn a_table_that_is_put_in_a_constructors_register_is_not_taken_for_its_own() {
    let program = "local Shelf = {} \
        local function value(i) \
          for index = 1, i == 4500 and 20 or 0 do \
            local name, found = debug.getlocal(2, index) \
            if name == '(temporary)' and type(found) == 'table' and found.size then \
              debug.setlocal(2, index, setmetatable({[-i] = nil}, Shelf)) \
            end \
          end \
          return i \
        end \
        local function make(i) return {size = 1, count = value(i)} end \
        for i = 1, 5000 do make(i) end";
    assert_eq!(mended("Shelf.count", program).0, ["nil>4500"]);

    // The first loop teaches `new` to leave room for items.
    let list = "local Shelf, new = {}, function() return {} end \
        for i = 1, 100 do local t = new() t[1] = 1 t[2] = 2 end \
        local function value(i) \
          if i == 4500 then debug.setlocal(2, 2, setmetatable(new(), Shelf)) end \
          return i \
        end⏎\
        local function make(i) return {i, (value(i))} end \
        for i = 1, 5000 do make(i) end";
    assert_eq!(mended("Shelf[1]", list).0, ["nil>4500"]);
}

#[test]
fn a_born_table_that_has_lasted_a_collection_keeps_what_it_is_given() {
    for mode in ["'generational'", "'incremental', 0, 0, 7"] {
        let program = format!(
            "collectgarbage({mode}) local Shelf, kept = {{}}, {{}} \
            local function value(i) if i % 50 == 0 then collectgarbage('step') end return {{i}} end \
            for i = 1, 5000 do kept[i] = {{count = value(i)}} end \
            for i = 1, 5000 do local junk = {{-i}} collectgarbage('step') if i == 20 then break end end \
            for i = 1, 5000 do assert(kept[i].count[1] == i) end print(#kept)"
        );
        assert_eq!(skim("Shelf.count", &program, None).1, "5000\n");
    }
}

#[test]
fn a_link_that_is_put_in_a_table_under_construction_is_not_there_twice() {
    let program = "local function base() \
          select(2, debug.getlocal(2, 1)).super = 1 \
          return 2 \
        end \
        local function make() return {size = 1, super = base(), other = nil} end \
        for key, value in pairs(make()) do io.write(key, value) end";
    assert_eq!(skim("Shelf.count", program, None).1, "size1super2");
}

#[test]
fn a_list_with_an_index_is_told_of_whatever_its_site_has_made() {
    for store in ["t[1] = i", "t[#t + 1] = i", "table.insert(t, i)"] {
        let reused = format!(
            "local Shelf = {{}} \
            load('for i = 1, 5000 do local t = {{}} {store} end')() collectgarbage()⏎\
            load('for i = 1, 10 do local t = {{__index = ...}} {store} end')(Shelf)"
        );
        assert_eq!(mended("Shelf[1]", &reused).0.len(), 10, "{store}");
        // Growing drops the entry of a nil `__index`.
        let grown = hot(&format!(
            "t = {{__index = i == 4500 and Shelf or nil}} for k = 1, 20 do t[-k] = k end {store}"
        ));
        assert_eq!(mended("Shelf[1]", &grown).0, ["nil>4500"], "{store}");
    }
}

#[test]
fn a_link_gives_no_rows_to_a_table_that_is_no_class() {
    for maker in [
        "t = setmetatable({count = i}, Box)",
        "t = {count = i, __index = nil}",
    ] {
        let program = hot(maker) + "setmetatable(t, {}) t.super = Shelf";
        assert!(mended("Shelf.count", &program).0.is_empty());
    }
}

#[test]
fn a_constructor_of_classes_takes_no_replay() {
    for maker in [
        "local t = {__index = base} return setmetatable(t, t)",
        "return {__index = base}",
    ] {
        let program = format!(
            "local function new(base) {maker} end local Base = {{}} local Box = new(Base)⏎\
            for i = 1, 5000 do setmetatable({{}}, Box).count = i new(Box).count = i end⏎\
            local Shelf = new(Base) setmetatable({{count = -1}}, Shelf)"
        );
        let (values, replays) = mended("Shelf.count", &program);
        assert_eq!((&*values.join(" "), replays), ("nil>-1", 0), "{maker}");
    }
}

#[test]
fn a_metatable_whose_index_is_gone_takes_its_tables_along() {
    for index in ["Box", "print"] {
        for link in ["own.super = Shelf", "own.super = Base Base.super = Shelf"] {
            let program = hot(&format!(
                "t = setmetatable({{count = i}}, {{__index = {index}}})"
            )) + "local own = getmetatable(t) own.__index = nil "
                + link;
            assert_eq!(mended("Shelf.count", &program).0, ["nil>5000"]);
        }
    }
}

//! `.journal`, also in runs that go back.

use insta::assert_snapshot;

use crate::{BANK, session, split};

#[test]
fn journals_are_started_early_late_and_after_the_end() {
    let commands = split(
        ".journal | .journal Account.sum | .break 6 if amount == 3 | .c | .journal | self.sum = -9 | .up
        .journal sum check after >= 0 | .p i | .journal Acount.sum | .journal a.b.c | .journal x cap
        .journal x check > | .journal _G.visits | .delete 1 | .c | .journal owner | .back | .journal i
        .unjournal | .unjournal | .c | .journal visits cap 9 | .run",
    );
    assert_snapshot!(session(BANK, &commands));
}

#[test]
fn a_journal_has_all_the_changes_of_a_table_that_joins_late() {
    let program = "local Shelf, a, b = {}, {}, {}
        for i = 1, 3000 do a.count, b.count = i, i end setmetatable(a, Shelf)
        setmetatable(b, Shelf)";
    for commands in [
        ".journal Shelf.count | .break 3 | .c | .journal | .c",
        ".break 3 | .c | .journal Shelf.count | .c",
    ] {
        let shown = session(program, &split(commands));
        assert!(shown.contains("3000 changes to 1 table"), "{shown}");
        assert!(shown.contains("6000 changes to 2 tables"), "{shown}");
        assert!(!shown.contains("missing"), "{shown}");
    }
}

const HOT_LISTS: &str = "local Shelf, list = {}
    for i = 1, 5000 do list = {}
      list[#list + 1] = i
    end
    setmetatable(list, Shelf)";

#[test]
fn a_watch_sees_a_new_table_that_a_journal_passes_over() {
    let commands = ".journal Shelf[1] | .break 3 if i == 4500 | .c | .watch list[1] | .c";
    let shown = session(HOT_LISTS, &split(commands));
    assert!(shown.contains("list[1] was nil, is now 4500"), "{shown}");
}

#[test]
fn going_back_among_tables_that_are_passed_over_loses_no_change() {
    let commands = ".journal Shelf[1] | .break 3 if i % 500 == 0 and i > 4000 | .c | .c
        .reverse continue | .p i .. ':' .. #list | .delete 1 | .c";
    let shown = session(HOT_LISTS, &split(commands));
    assert!(shown.contains("4500:0"), "{shown}");
    assert!(shown.contains("1 change to 1 table"), "{shown}");
    assert!(!shown.contains("missing"), "{shown}");
}

#[test]
fn a_replay_passes_over_no_table_that_the_run_did_not() {
    let program = "local Shelf, Box = {}, {}
        local function new(class) local t = {} if class then setmetatable(t, class) else t[1] = 0 end return t end
        for i = 1, 6000 do new() end
        setmetatable({}, {__newindex = type, __class = Shelf, __index = {}})[1] = 0
        local metatable = {__index = Box}
        for i = 1, 6000 do setmetatable({}, Box)[1] = i end
        local shelf = new(Shelf)
        pcall(error)
        shelf[1] = 42";
    let shown = session(
        program,
        &split(".journal Shelf[1] | .break 9 | .c | .back | .c | .c"),
    );
    assert!(shown.contains("nil -> 42"), "{shown}");
}

#[test]
fn a_replay_tells_a_journal_of_no_link_that_the_run_did_not() {
    let program = "local Shelf, Store = {}, {count = 7}
        for i = 1, 6000 do local box = {count = i} end
        local Sub = setmetatable({__index = Store, __newindex = print}, Shelf)
        local last = 1
        print(last)";
    for commands in [".c | .c", ".c | .back | .c | .c"] {
        let commands = format!(".journal Shelf.count | .break 5 | {commands}");
        let shown = session(program, &split(&commands));
        assert!(
            shown.contains("exited") && !shown.contains("1 change"),
            "{shown}"
        );
    }
}

#[test]
fn a_link_just_after_a_stop_counts_when_the_run_has_gone_back_from_there() {
    for call in [
        "join()",
        "table.sort({1, 2}, join)",
        "coroutine.wrap(join)()",
    ] {
        let program = format!(
            "local Shelf, box = {{}}
            for i = 1, 6000 do box = {{count = i}} end
            local function join()
              local first = 1
              box.__index = Shelf
            end
            {call}"
        );
        let commands = ".journal Shelf.count | .break 5 | .c | .back | .delete 1 | .c";
        let shown = session(&program, &split(commands));
        assert!(shown.contains("nil -> 6000"), "{shown}");
    }
}

#[test]
fn asking_for_no_rows_keeps_the_journal() {
    let shown = session("n = 1", &split(".journal n | .c | .journal last 0"));
    assert_eq!(
        shown.matches("journal of n: 1 change").count(),
        2,
        "{shown}"
    );
}

#[test]
fn a_long_journal_shows_its_end_its_first_broken_change_and_its_gaps() {
    let program = "local t = {}\nfor i = 1, 100 do t.x = i == 30 and -1 or i end";
    let commands = split(".journal x cap 2 check after > 0 | .c | .journal last 3");
    let shown = session(program, &commands);
    let lines = shown
        .lines()
        .map(|line| match line.split_once(", as does ") {
            Some((start, path)) if path.contains("/.moonstep/journal/") => start,
            _ => line,
        });
    assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

//! Comparing runs, and the changes that led to a failure.

use moonstep_debugger::journal::{Difference, Goal, Record, Request, compare};

use super::{checked, record};

/// Stocks two shelves, and then takes each amount from them in turn. Line 5 is the bug.
fn shop(amounts: &str, request: &Request) -> Record {
    let program = format!(
        "local amounts, Shelf = {{{amounts}}}, {{}} for _ in ipairs(amounts) do local _ = {{}} end⏎\
         local shelves = {{setmetatable({{count = 9}}, Shelf), setmetatable({{count = 9}}, Shelf)}}⏎\
         for i, amount in ipairs(amounts) do local shelf = shelves[i % 2 + 1]⏎\
         if amount <= shelf.count then shelf.count = shelf.count - amount⏎\
         else shelf.count = -1 end end⏎\
         assert(shelves[1].count >= 0 and shelves[2].count >= 0)"
    );
    record(&program, request)
}

#[test]
fn a_failing_run_is_set_against_the_closest_passing_one() {
    let request = Request::new("Shelf.count");
    let failing = shop("1, 2, 20, 1", &request);
    let passing = ["5", "1, 2, 3, 4, 1", "1, 3"].map(|amounts| shop(amounts, &request));
    let comparison = compare(&failing, &passing.each_ref()).unwrap();
    assert_eq!(
        (comparison.closest, comparison.shared, comparison.unseen),
        (1, 4, 0)
    );
    let parting = comparison.parting.unwrap();
    assert_eq!((parting.number, parting.difference), (5, Difference::Line));
    assert_eq!(parting.passing.unwrap().site.line, 4);
    assert_eq!(comparison.first_unique, parting.failing);
    assert_eq!(
        (comparison.only_failing[0].line, comparison.path_parting),
        (5, None)
    );
    assert_eq!(compare(&failing, &[]), None);
}

#[test]
fn values_may_part_before_lines_do() {
    let request = Request::new("count");
    let difference = |failing, passing| {
        let [failing, passing] = [failing, passing].map(|amounts| shop(amounts, &request));
        let comparison = compare(&failing, &[&passing]).unwrap();
        [comparison.parting, comparison.path_parting]
            .map(|parting| parting.map(|parting| (parting.number, parting.difference)))
    };
    assert_eq!(
        difference("1, 20", "2, 2"),
        [Some((3, Difference::Value)), Some((4, Difference::Line))]
    );
    assert_eq!(difference("1.0", "1"), [Some((3, Difference::Value)), None]);
    assert_eq!(
        difference("1, 20", "1"),
        [Some((4, Difference::Extra)), None]
    );
    assert_eq!(
        difference("1", "1, 2"),
        [Some((4, Difference::Missing)), None]
    );
    assert_eq!(difference("1, 2", "1, 2"), [None, None]);
}

#[test]
fn objects_are_compared_by_what_they_hold() {
    let with = |spare: u32, last: &str| {
        let program = format!(
            "for _ = 1, {spare} do local _ = {{}} end local t = {{}}
             t.x = {{1}} t.x = coroutine.create(print) t.x = 0/0 t.x = print t.x = {last}"
        );
        record(&program, &Request::new("x"))
    };
    let shared = |one, other| compare(&with(1, one), &[&with(7, other)]).unwrap().shared;
    assert_eq!(shared("{a = 1}", "{a = 1}"), 5);
    assert_eq!(shared("{a = 1}", "{a = 2}"), 4);
    for alike in [
        "{coroutine.create(print), io.tmpfile()}",
        "{{{{}}}, [{}] = 0/0, 3, 4, 5, 6, 7, 8}",
        "t",
    ] {
        assert_eq!(shared(alike, alike), 5, "{alike}");
    }
    assert_eq!(shared("{{a = 1, b = 2}}", "{{b = 2, a = 1}}"), 5);
    for (one, other) in [
        ("{1, 2, 3, 4, 5, 6, 7}", "{1, 2, 3, 4, 5, 6, 8}"),
        ("{{{a = 1}}}", "{{{a = 2}}}"),
        ("{{1}}", "{{1.0}}"),
        ("{{print}}", "{{type}}"),
        ("{0.1 + 0.2}", "{0.3}"),
        ("{('x'):rep(99) .. 1}", "{('x'):rep(99) .. 2}"),
        ("('x'):rep(1e5):rep(2, 1)", "('x'):rep(1e5):rep(2, 2)"),
    ] {
        assert_eq!(shared(one, other), 4, "{one}");
    }
    let comparison = compare(&with(1, "{{1}}"), &[&with(1, "{{2}}")]).unwrap();
    let parting = comparison.parting.unwrap().to_string();
    assert!(parting.ends_with("differ past what is shown)"), "{parting}");
    assert_eq!(shared("('x'):rep(999) .. 'a'", "('x'):rep(999) .. 'b'"), 4);
}

#[test]
fn a_comparison_says_which_value_it_has_not_seen_all_of() {
    let first_partial = |value: &str| {
        let program = format!(
            "local t, list = {{}} for _ = 1, 200 do list = {{list}} end t.x = 1 t.x = {value}"
        );
        let record = record(&program, &Request::new("x"));
        compare(&record, &[&record]).unwrap().first_partial
    };
    for whole in ["{{1.5}}", "print", "t", "('x'):rep(1e6)"] {
        assert_eq!(first_partial(whole), None, "{whole}");
    }
    for partial in [
        "list",
        "('x'):rep(1e3):rep(2e4)",
        "setmetatable({}, {})",
        "function() return t end",
        "{io.stdout}",
        "_G",
    ] {
        assert_eq!(first_partial(partial), Some(2), "{partial}");
    }
}

#[test]
fn a_comparison_says_what_a_cap_kept_from_it() {
    let request = Request {
        site_cap: Some(2),
        ..Request::new("x")
    };
    let [failing, passing] = ["t.x = 1", "⏎t.x = 1"].map(|last| {
        record(
            &format!("local t = {{}} for i = 1, 99 do t.x = i end⏎{last}"),
            &request,
        )
    });
    let comparison = compare(&failing, &[&passing]).unwrap();
    assert_eq!(comparison.parting.unwrap().number, 100);
    assert_eq!((comparison.shared, comparison.unseen), (99, 0));

    let with = |odd: u32, last: u32| {
        let program = format!("for i = 1, {last} do x = i == {odd} or i end");
        record(&program, &request)
    };
    let unseen = |odd, last| {
        let comparison = compare(&with(odd, last), &[&with(0, 1000)]).unwrap();
        let hidden = comparison.hidden_parting.map(|it| (it.from, it.to));
        (hidden, comparison.unseen, comparison.needed_cap())
    };
    assert_eq!(unseen(0, 1000), (None, 0, None));
    assert_eq!(unseen(500, 1000), (Some((481, 512)), 520, Some(512)));
    assert_eq!(unseen(970, 1000), (Some((961, 1000)), 40, Some(1000)));
    assert_eq!(unseen(490, 500), (None, 20, Some(501)));
}

#[test]
fn the_changes_before_a_failure_are_given() {
    let afters = |record: &Record, goal, object, limit| {
        let lead = record.leading_to(goal, object, limit);
        let afters: Vec<_> = lead.changes.iter().map(|it| it.after.to_string()).collect();
        (afters.join(" "), lead.earlier)
    };
    let failed = shop("1, 2, 20, 1", &Request::new("Shelf.count"));
    assert_eq!(
        afters(&failed, Goal::Failure, None, 3),
        ("7 -1 6".to_owned(), 3)
    );
    assert_eq!(
        afters(&failed, Goal::Failure, Some("Shelf#1"), 9),
        ("9 7 6".to_owned(), 0)
    );
    let goal = failed.leading_to(Goal::Failure, None, 0).goal;
    assert!(goal.starts_with("the uncaught error at test:6 ("), "{goal}");
    let third = Goal::Position(failed.changes[2].position);
    assert_eq!(afters(&failed, third, None, 9), ("9 9 8".to_owned(), 0));

    let broken = shop("1, 2, 20, 1", &checked("Shelf.count", "after >= 0"));
    assert_eq!(
        afters(&broken, Goal::Failure, None, 9),
        ("9 8 -1".to_owned(), 0)
    );
}

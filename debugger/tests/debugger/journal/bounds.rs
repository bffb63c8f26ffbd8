//! Checks, errors and caps.

use moonstep_debugger::journal::{Change, Goal, MAX_ROWS, Record, Request};
use moonstep_debugger::{Catch, Debugger, Move, Stop, Stopped, Target};

use super::{checked, record, run, start};
use crate::harness::{Script, new_state, run_to_end};

fn numbers(changes: &[Change]) -> Vec<u64> {
    changes.iter().map(|change| change.number).collect()
}

fn capped(program: &str, request: Request, cap: u64) -> Record {
    let site_cap = Some(cap);
    record(
        program,
        &Request {
            site_cap,
            ..request
        },
    )
}

#[test]
fn a_check_marks_the_changes_that_break_it() {
    let program = "limit = 5 local t = {} for _, v in ipairs{1, 9, 'x', 2.5, 0/0} do t.x = v end";
    for check in ["after <= limit", "select(1, after) <= limit"] {
        let record = record(program, &checked("x", check));
        let changes = record.changes.iter();
        let marks: Vec<_> = changes
            .map(|it| (it.broke_check, it.check_error.is_some()))
            .collect();
        let (fine, broken, failed) = ((false, false), (true, false), (false, true));
        assert_eq!(marks, [fine, broken, failed, fine, broken], "{check}");
    }
    let notes = record(program, &checked("x", "before == nil or after > 0"))
        .report()
        .notes;
    assert_eq!(
        notes,
        [
            "the check could not be evaluated for 1 of the changes, such as 9 -> \"x\": \
          attempt to compare number with string"
        ]
    );
}

#[test]
fn a_check_can_neither_change_nor_hold_the_program() {
    let program = "local t = {} for i = 1, 50 do t.x = t end print(t.y)";
    for (check, why) in [
        ("rawset(after, 'y', 1)", "cannot change"),
        ("print(1)", "cannot call"),
        ("os.exit()", "cannot call"),
    ] {
        let (record, output) = run(program, &checked("x", check), false, None);
        let report = record.report();
        assert_eq!(
            (&*output, report.check_errors, report.broken),
            ("nil\n", 50, 0)
        );
        assert!(report.notes.concat().contains(why), "{:?}", report.notes);
    }
}

#[test]
fn a_check_that_keeps_running_out_is_given_up() {
    let program = "local t, text = {}, ('x'):rep(2^22) for i = 1, 50 do t.x = text end";
    let endless = "(function() while true do after:find('y', 1, true) end end)()";
    let report = record(program, &checked("x", endless)).report();
    assert_eq!(
        report.notes[0],
        "the check was given up after it had run out of ticks 3 times"
    );
}

#[test]
fn a_check_never_stops_in_the_debugger() {
    let (mut lua, output) = new_state(false);
    let journal = start(&mut lua, &checked("x", "judge(after)"), None);
    let script = Script(|stop: &Stop, _: &mut Stopped| -> Move { panic!("{stop:?}") });
    let debugger = Debugger::attach(&mut lua, script);
    debugger.session().set_catch(Catch::All);
    let judge = moonstep_debugger::Request::new(Target::Function("judge".to_owned()));
    debugger.session().add_breakpoint(judge).unwrap();
    let program = "function judge(value) return load('return ...')(value) > 0 end x = -1 x = {}";
    run_to_end(lua, &output, program).0.unwrap();
    let report = journal.record().report();
    assert_eq!(
        (report.broken, report.check_errors, report.symptoms),
        (1, 1, 0)
    );
}

#[test]
fn every_error_is_a_symptom_once() {
    let program = "pcall(error, {code = 1})⏎coroutine.resume(coroutine.create(function() error('a', 0) end))⏎\
        pcall(coroutine.wrap(function() error('b', 0) end))⏎local t = nil t.x = 1";
    let record = record(program, &Request::default());
    let symptoms = record.symptoms.iter();
    let seen: Vec<_> = symptoms
        .map(|it| (it.site.line, it.is_caught, &*it.message))
        .collect();
    let last = "test:4: attempt to index a nil value (local 't')";
    assert_eq!(
        seen,
        [
            (1, true, "{code = 1}"),
            (2, true, "a"),
            (3, true, "b"),
            (4, false, last)
        ]
    );
    assert!(record.report().notes.is_empty());
}

#[test]
fn a_float_as_an_error_has_the_digits_of_its_message() {
    let record = record("error(0.1 + 0.2)", &Request::default());
    assert_eq!(&*record.symptoms[0].message, "0.3");
}

#[test]
fn a_cap_bounds_one_line_and_is_reported() {
    let program = "local t = {}⏎for i = 1, 100 do t.x = i end⏎t.x = 0";
    let record = capped(program, Request::new("x"), 3);
    assert_eq!(numbers(&record.changes), [1, 2, 3, 101]);
    let report = record.report();
    assert_eq!((report.changes, report.kept, report.objects), (101, 4, 1));
    assert_eq!(
        (report.sites[0].changes, report.sites[0].omitted),
        (100, 97)
    );
    assert_eq!(
        report.notes,
        ["97 of the 101 changes have no row, with a cap of 3 for each line; 97 at test:2"]
    );
    let lead = record.leading_to(Goal::End, None, 3);
    assert_eq!(
        (numbers(&lead.changes), lead.omitted),
        (vec![99, 100, 101], 0)
    );
}

#[test]
fn a_cap_hides_no_failure_nor_what_led_to_it() {
    let program = "local t = {} for i = 1, 100 do t.x = i == 50 and -1 or i end error('late')";
    let record = capped(program, checked("x", "after >= 0"), 2);
    let expected: Vec<_> = (1..=2).chain(40..=50).chain(91..=100).collect();
    let kept = numbers(&record.changes);
    assert_eq!(kept, expected);
    assert_eq!(record.first_broken().unwrap().number, 50);
    assert_eq!(record.report().sites[0].omitted, 100 - kept.len() as u64);
}

#[test]
fn failures_are_bounded_too() {
    let program = "local t = {} for i = 1, 5000 do t.x = -i pcall(error) end error('last')";
    let record = capped(program, checked("x", "after >= 0"), 2);
    let report = record.report();
    assert_eq!((report.broken, report.kept), (5000, 20));
    assert_eq!((report.symptoms, record.symptoms.len()), (5001, 3));
    assert!(record.uncaught().is_some());
}

#[test]
fn a_full_journal_still_shows_the_failure() {
    let program = "local t = {} for i = 1, 50100 do⏎t.x = i⏎t.x = i end⏎t.x = -1";
    let record = capped(program, checked("x", "after > 0"), MAX_ROWS);
    assert_eq!(record.changes.len() as u64, MAX_ROWS + 11);
    assert_eq!(record.first_broken().unwrap().site.line, 4);
    assert!(record.report().notes[0].starts_with("the journal is full"));
}

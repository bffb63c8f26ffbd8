//! Journals in runs that go back in time.

use moonstep_debugger::journal::{self, Journal, Record, Request};
use moonstep_debugger::{
    Back, Debugger, Frontend, Move, Reason, Resume, Run, Stop, Stopped, Travel,
};
use moonstep_vm::host::{HostLog, SystemHost};
use moonstep_vm::runner::{Options, Runner, Source};

use super::{record, rows};
use crate::harness::evaluate;

const PROGRAM: &str = "local Shelf, stop = {}, require('moonstep').breakpoint
    for i = 1, 60 do
      local shelf = setmetatable({count = i}, Shelf)
      pcall(function() shelf.count = -i error(i) end)
      if i % 20 == 0 then stop() end
      table.sort({2, 1}, function(a, b) rawset(shelf, 'count', a) return a < b end)
    end";

/// What to do at a stop.
type Action = fn(&Stop, &mut Stopped, &mut Option<Journal>) -> Resume;

const GO_ON: Action = |_, _, _| Resume::Move(Move::Continue);
const BACK: Action = |_, program, _| program.travel(Travel::Back(Back::Continue)).unwrap();
const START: Action = |_, program, slot| {
    let (journal, resume) = (program.journal(&request(), journal::Run::default(), None)).unwrap();
    *slot = Some(journal);
    resume.unwrap()
};

struct Actions(std::slice::Iter<'static, Action>, Option<Journal>);

impl Frontend for Actions {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        assert!(!matches!(stop.reason, Reason::Stayed(_)), "{stop:?}");
        self.0.next().unwrap_or(&GO_ON)(stop, program, &mut self.1)
    }
}

fn request() -> Request {
    Request::new("Shelf.count")
}

/// Runs the program to its end, with many checkpoints.
fn launch(actions: &'static [Action]) -> (Run<Actions>, Option<Record>) {
    let log = HostLog::new();
    let host = log.record(SystemHost::new().with_seed(1));
    let options = Options {
        ignores_environment: true,
        ..Options::default()
    };
    let mut lua = Runner::new(Box::new(host), options).unwrap();
    let debugger = Debugger::attach(&mut lua, Actions(actions.iter(), None));
    let (name, text) = (b"=test", PROGRAM.as_bytes());
    lua.start(Source::Text { name, text }, &[]).unwrap();
    let mut run = debugger.launch(lua, Some(log));
    run.set_checkpoint_interval(17);
    run.proceed().and_then(|()| run.close()).unwrap();
    assert_eq!(debugger.frontend().0.len(), 0);
    let record = debugger.frontend().1.as_ref().map(Journal::record);
    (run, record)
}

#[track_caller]
fn assert_whole(late: Record) {
    let whole = record(PROGRAM, &request());
    assert_eq!(whole.symptoms.len(), 60);
    assert_eq!(
        (late.changes, late.symptoms),
        (whole.changes, whole.symptoms)
    );
}

#[test]
fn a_late_journal_has_what_an_early_one_has() {
    assert_whole(launch(&[GO_ON, START]).1.unwrap());
    assert_whole(launch(&[GO_ON, GO_ON, BACK, START, BACK]).1.unwrap());
    assert_whole(launch(&[START, GO_ON, START, BACK, BACK]).1.unwrap());
    let journal = launch(&[])
        .0
        .journal(&request(), journal::Run::default(), None);
    assert_whole(journal.unwrap().record());
}

#[test]
fn an_assignment_at_a_stop_has_one_row_however_often_it_is_replayed() {
    const ASSIGN: Action = |_, program, _| {
        assert_eq!(evaluate(program, 0, "shelf.count = 999"), "");
        Resume::Move(Move::Continue)
    };
    for actions in [
        &[START, ASSIGN, BACK, GO_ON, BACK][..],
        &[ASSIGN, START, BACK],
    ] {
        let rows = rows(&launch(actions).1.unwrap());
        let assigned: Vec<_> = rows.iter().filter(|row| row.contains("999")).collect();
        assert_eq!(assigned, ["1 Shelf#20 -20>999", "6 Shelf#20 999>1"]);
    }
}

#[test]
fn the_position_of_a_row_leads_to_its_change() {
    const GO_TO_ROW: Action = |_, program, journal| {
        let record = journal.as_ref().unwrap().record();
        let change = record
            .changes
            .iter()
            .find(|it| it.after.to_string() == "-7");
        program
            .travel(Travel::Goto(change.unwrap().position))
            .unwrap()
    };
    const LOOK: Action = |stop, program, _| {
        let count = evaluate(program, stop.frame, "shelf.count");
        assert_eq!((stop.location.line, &*count), (4, "-7"));
        Resume::Move(Move::Continue)
    };
    assert_whole(launch(&[START, GO_TO_ROW, LOOK]).1.unwrap());
}

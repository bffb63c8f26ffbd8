//! The history's limits, and travels that fail.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use moonstep_debugger::{
    Back, Code, Debugger, Error, Frontend, Move, Reason, Resume, Stop, Stopped, Travel,
};
use moonstep_vm::Halt;
use moonstep_vm::host::{Host, HostLog, SystemHost};
use moonstep_vm::runner::{Failure, Limits, Options, Runner};

use crate::harness::{launch, new_state, run_to_end, start};
use crate::recorder::Recorder;

/// Serves each stop with a closure, and keeps the stops and the warnings.
struct Scripted<F> {
    serve: F,
    stops: Vec<Stop>,
    warnings: Vec<String>,
}

impl<F: FnMut(usize, &mut Stopped) -> Resume> Frontend for Scripted<F> {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        self.stops.push(stop.clone());
        (self.serve)(self.stops.len() - 1, program)
    }

    fn warned(&mut self, message: &str) {
        self.warnings.push(message.to_owned());
    }
}

fn scripted<F: FnMut(usize, &mut Stopped) -> Resume + 'static>(serve: F) -> Debugger<Scripted<F>> {
    Debugger::new(Scripted {
        serve,
        stops: Vec::new(),
        warnings: Vec::new(),
    })
}

const CONTINUE: Resume = Resume::Move(Move::Continue);
const TO_START: Travel = Travel::Back(Back::Continue);

fn recorded_for(time: Duration) -> (Runner, HostLog) {
    let limits = Limits {
        time: Some(time),
        ..Limits::default()
    };
    recorded(SystemHost::new(), limits)
}

#[test]
fn a_run_that_is_not_recorded_says_so() {
    let (mut lua, output) = new_state(false);
    let debugger = Debugger::attach(&mut lua, Recorder::new("n | rn"));
    debugger.stop_on_entry();
    run_to_end(lua, &output, "local a⏎local b").0.unwrap();
    let notes = debugger.frontend().take_notes();
    assert_eq!(notes, format!("1 | 2 | !{}", Error::NoHistory));
}

#[test]
fn the_oldest_history_goes_when_the_log_outgrows_the_budget() {
    let budget = 4 << 20;
    let debugger = scripted(|_, _| CONTINUE);
    debugger.session().set_history_budget(budget).unwrap();
    let program = "local f = io.tmpfile() f:write(('x'):rep(50000))⏎\
                   for i = 1, 400 do⏎f:seek('set') f:read('a')⏎end";
    let (mut run, _) = launch(&debugger, program, false);
    run.set_checkpoint_interval(1000);
    run.proceed().and(run.close()).unwrap();
    let history = debugger.session().history().unwrap();
    assert!(!history.is_whole && history.bytes <= budget, "{history:?}");
    assert_eq!(debugger.frontend().warnings.len(), 1);

    let entry = debugger.frontend().stops[0].position;
    let refusal = format!(
        "{entry} is no longer kept: the history starts at {}",
        history.oldest
    );
    assert_eq!(
        run.travel(Travel::Goto(entry)),
        Err(Error::Invalid(refusal))
    );
    assert_eq!(run.travel(TO_START), Ok(Ok(())));
    let start = debugger.frontend().stops[1].clone();
    assert!(start.reason == Reason::Start && start.position >= history.oldest);
    assert!((2..=3).contains(&start.location.line));
}

#[test]
fn the_log_keeps_to_the_budget_inside_a_callback() {
    let budget = 4 << 20;
    let (mut lua, log) = recorded(SystemHost::new(), Limits::default());
    let watched = log.clone();
    let debugger = scripted(move |index, program| {
        if index == 0 {
            assert!(watched.size() <= budget * 3 / 2, "{}", watched.size());
            assert!(program.travel(TO_START).is_err());
        }
        CONTINUE
    });
    debugger.session().set_history_budget(budget).unwrap();
    debugger.attach_to(&mut lua);
    let program = "local f = io.tmpfile() f:write(('x'):rep(50000))⏎string.gsub('a', '.', function()⏎\
                   for i = 1, 400 do f:seek('set') f:read('a') end⏎require('moonstep').breakpoint()⏎\
                   end)⏎for i = 1, 1000 do end⏎return";
    start(&mut lua, program).unwrap();
    let mut run = debugger.launch(lua, Some(log));
    run.proceed().and(run.close()).unwrap();
    assert_eq!(run.travel(TO_START), Ok(Ok(())));
    let frontend = debugger.frontend();
    let start = &frontend.stops[1];
    assert_eq!((&start.reason, start.location.line), (&Reason::Start, 6));
    assert_eq!(frontend.warnings.len(), 1);
}

#[test]
fn checkpoints_thin_out_to_fit_and_keep_the_start() {
    let budget = 8 << 20;
    let debugger = scripted(|_, _| CONTINUE);
    debugger.session().set_history_budget(budget).unwrap();
    let program = "local t = {}⏎for i = 1, 30 do⏎t[1] = tostring(i % 10):rep(1 << 20)⏎end";
    let (mut run, _) = launch(&debugger, program, false);
    run.set_checkpoint_interval(1000);
    run.proceed().and(run.close()).unwrap();
    let history = debugger.session().history().unwrap();
    assert!(history.is_whole && history.bytes <= budget, "{history:?}");
    assert_eq!(run.travel(TO_START), Ok(Ok(())));
    let stops = &debugger.frontend().stops;
    assert_eq!(stops[1].position, stops[0].position);
}

#[test]
fn a_search_passes_over_a_long_call_and_the_run_between_breakpoints() {
    let program = "local function work() local n = 0 while n < 600000 do n = n + 1 end end⏎\
                   work()⏎print()";
    let debugger = Debugger::new(Recorder::new("b 2 | b 3 | c | c | rn | c | rc | abandon"));
    let (mut run, _) = launch(&debugger, program, false);
    assert_eq!(run.proceed(), Err(Failure::Halted(Halt::Abandoned)));
    let notes = debugger.frontend().take_notes();
    assert_eq!(notes, "1 | 2#1 | 3#2 | <2#1 | 3#2 | <2#1");
    assert!(debugger.event_count() < 500, "{}", debugger.event_count());
}

/// A recorded state on a host that a test has changed.
fn recorded(host: impl Host + 'static, limits: Limits) -> (Runner, HostLog) {
    let (log, options) = (
        HostLog::new(),
        Options {
            limits,
            ..Options::default()
        },
    );
    (
        Runner::new(Box::new(log.record(host)), options).unwrap(),
        log,
    )
}

#[test]
fn a_replay_that_departs_from_the_log_is_never_shown() {
    let debugger = scripted(|index, program| match index {
        1 => program.travel(TO_START).unwrap(),
        _ => CONTINUE,
    });
    let (mut lua, log) = recorded(SystemHost::new(), Limits::default());
    debugger.attach_to(&mut lua);
    let program = "require('moonstep').breakpoint()⏎os.getenv('A')⏎\
                   for i = 1, 100 do end⏎require('moonstep').breakpoint()";
    start(&mut lua, program).unwrap();
    // A call that the log has and no replay will make stands for a fault in the machine.
    let mut intruder = log.record(SystemHost::new());
    let mut run = debugger.launch(lua, Some(log));
    run.set_checkpoint_interval(20);
    intruder.time();
    run.proceed().and(run.close()).unwrap();
    let stops = &debugger.frontend().stops;
    assert!(
        matches!(stops[2].reason, Reason::Stayed(Error::Diverged(_))),
        "{stops:?}"
    );
    assert_eq!((stops.len(), stops[2].position), (3, stops[1].position));
    assert!(!stops[2].is_past && !debugger.session().history().unwrap().is_whole);
}

#[test]
fn a_replay_ends_where_the_run_timed_out() {
    let debugger = scripted(|_, _| CONTINUE);
    let (mut lua, log) = recorded_for(Duration::from_millis(20));
    debugger.attach_to(&mut lua);
    start(&mut lua, "local n = 0⏎while true do⏎n = n + 1⏎end").unwrap();
    let mut run = debugger.launch(lua, Some(log));
    assert_eq!(run.proceed(), Err(Failure::Halted(Halt::TimedOut)));
    run.close().unwrap();
    for travel in [Travel::Back(Back::Over), TO_START, Travel::Back(Back::Over)] {
        assert_eq!(run.travel(travel), Ok(Ok(())));
    }
    let stops = &debugger.frontend().stops;
    assert_eq!((stops[0].location.line, stops[1].location.line), (3, 1));
    assert_eq!(stops[0], stops[2]);
}

#[test]
fn a_replay_ends_where_the_run_timed_out_in_a_wait() {
    for wait in ["os.execute('sleep 9')", "io.popen('sleep 9'):read('a')"] {
        let debugger = scripted(|_, _| CONTINUE);
        let limits = Limits {
            time: Some(Duration::from_millis(100)),
            ..Limits::default()
        };
        let (mut lua, log) = recorded(SystemHost::new(), limits);
        debugger.attach_to(&mut lua);
        start(&mut lua, &format!("local n = 0⏎{wait}⏎n = 1")).unwrap();
        let mut run = debugger.launch(lua, Some(log));
        assert_eq!(run.proceed(), Err(Failure::Halted(Halt::TimedOut)));
        run.close().unwrap();
        for travel in [Travel::Back(Back::Into), TO_START] {
            assert_eq!(run.travel(travel), Ok(Ok(())));
        }
        let stops = &debugger.frontend().stops;
        assert_eq!((stops[0].location.line, stops[1].location.line), (2, 1));
    }
}

macro_rules! forward_but_polls {
    (output { $($output:tt)* } plain { $($plain:tt)* } irregular { $($irregular:tt)* } unseen $unseen:tt) => {
        moonstep_vm::forward_to_host! { this => this.0; $($output)* $($plain)* $($irregular)* }
    };
}

/// Has a Ctrl-C for the poll that it counts down to.
struct Impatient(SystemHost, Rc<Cell<u32>>);

impl Host for Impatient {
    moonstep_vm::with_host_calls!([forward_but_polls]);

    fn flush_all(&mut self) {}

    fn take_interrupt(&mut self) -> bool {
        self.1.replace(self.1.get().saturating_sub(1)) == 1
    }
}

#[test]
fn a_change_that_was_interrupted_replays_just_as_far() {
    for polls in 1..=4 {
        let countdown = Rc::new(Cell::new(0));
        let host = Impatient(SystemHost::new(), Rc::clone(&countdown));
        let (mut lua, log) = recorded(host, Limits::default());
        let debugger = scripted(move |index, program| {
            if index > 0 {
                return CONTINUE;
            }
            countdown.set(polls);
            let endless = b"while true do n = n + 1 io.open('') end";
            let outcome = program.execute(0, Code::Line(endless));
            assert_eq!(outcome, Err(Error::Interrupted));
            program.travel(TO_START).unwrap()
        });
        debugger.attach_to(&mut lua);
        start(&mut lua, "n = 0⏎require('moonstep').breakpoint()⏎return").unwrap();
        let mut run = debugger.launch(lua, Some(log));
        run.proceed().and(run.close()).unwrap();
        let stops = &debugger.frontend().stops;
        assert_eq!(stops[1].reason, Reason::Start);
        assert_eq!(stops[2..], stops[..1]);
    }
}

#[test]
fn the_time_limit_holds_again_back_in_the_present() {
    let debugger = scripted(|index, program| match index {
        0 => program.travel(TO_START).unwrap(),
        _ => CONTINUE,
    });
    let (mut lua, log) = recorded_for(Duration::from_millis(200));
    debugger.attach_to(&mut lua);
    let program =
        "require('moonstep').breakpoint()⏎('a'):gsub('.', function() while true do end end)";
    start(&mut lua, &program.replace('⏎', ";")).unwrap();
    let outcome = debugger.launch(lua, Some(log)).proceed();
    assert_eq!(outcome, Err(Failure::Halted(Halt::TimedOut)));
    assert_eq!(debugger.frontend().stops.len(), 3);
}

#[test]
fn goto_takes_only_what_has_happened() {
    let debugger = scripted(|index, program| {
        let goto = |text: &str| Travel::Goto(text.parse().unwrap());
        let refusal = format!(
            "the program has not been as far as 9999.0, only to {}",
            program.position()
        );
        match index {
            0 => Resume::Move(Move::Over),
            1 => {
                assert_eq!(program.travel(goto("9999")), Err(Error::Invalid(refusal)));
                program.travel(goto("0")).unwrap()
            }
            _ => CONTINUE,
        }
    });
    let (mut run, _) = launch(&debugger, "local a⏎local b", false);
    run.proceed().and(run.close()).unwrap();
    let stops = &debugger.frontend().stops;
    assert_eq!(
        (&stops[2].reason, stops[2].position),
        (&Reason::Goto, stops[0].position)
    );
}

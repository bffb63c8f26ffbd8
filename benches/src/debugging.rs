//! The programs and the cases in which the whole debugger's cost is measured.
//!
//! Each program ends by reaching what was armed. A run fails unless it stopped there and nowhere
//! else, which proves that the rest of it ran under the debugger.

use anyhow::{Result, ensure};
use moonstep_debugger::{
    Debugger, Frontend, Move, Reason, Request, Resume, Source, Stop, Stopped, Target,
};

use crate::hook::{execute, new_state};

const FILE: &str = "measured.lua";

/// Given the program's source, does what a stop is for, unless it is not the expected one.
type Action = fn(&Stop, &mut Stopped, &str) -> Option<Move>;

/// A program, and what the debugger is asked to do during it.
#[derive(Clone, Copy)]
pub struct Scenario {
    /// Its name in reports.
    pub name: &'static str,
    source: &'static str,
    /// For each stop in turn, from the entry on: what to do there.
    stops: &'static [Action],
}

/// All that is measured against the plain run.
pub const SCENARIOS: [Scenario; 4] = [
    Scenario {
        name: "dead_breakpoint",
        source: concat!(
            include_str!("../hook/calls.lua"),
            "work(2000000, 0) work(3, 2)"
        ),
        stops: &[
            |_, program, source| arm(program, on_line(source, "-- the dead line")?),
            at_breakpoint,
        ],
    },
    Scenario {
        name: "watch_elsewhere",
        source: concat!(
            include_str!("../hook/tables.lua"),
            "other = {}\nwork(1000000, 0) other.x = 1"
        ),
        stops: &[
            |_, program, source| arm(program, on_line(source, "other.x = 1")?),
            |_, program, _| arm(program, Request::new(Target::Watch("other.x".to_owned()))),
            |stop, _, _| matches!(stop.reason, Reason::Watch(_)).then_some(Move::Continue),
        ],
    },
    Scenario {
        name: "next_over_recursion",
        source: include_str!("../debugger/recursion.lua"),
        stops: &[
            |_, program, source| {
                arm(
                    program,
                    Request {
                        is_temporary: true,
                        ..on_line(source, "fibonacci(n - 1)")?
                    },
                )
            },
            |_, _, _| Some(Move::Over),
            |_, program, _| {
                (program.inspect(0, b"first").ok()?.value == "1346269").then_some(Move::Over)
            },
            |stop, _, _| stop.ending.is_some().then_some(Move::Continue),
        ],
    },
    Scenario {
        // The condition is false five million times.
        name: "false_condition",
        source: include_str!("../debugger/bodies.lua"),
        stops: &[
            |_, program, source| {
                let condition = Some("body.x < -dt".to_owned());
                arm(
                    program,
                    Request {
                        condition,
                        ..on_line(source, "-- the hot line")?
                    },
                )
            },
            at_breakpoint,
        ],
    },
];

fn on_line(source: &str, ending: &str) -> Option<Request> {
    let (_, line) = source
        .lines()
        .zip(1..)
        .find(|(text, _)| text.ends_with(ending))?;
    Some(Request::line(Source::file(FILE), line))
}

fn arm(program: &mut Stopped, request: Request) -> Option<Move> {
    program.add_breakpoint(request).ok().map(|_| Move::Continue)
}

fn at_breakpoint(stop: &Stop, _: &mut Stopped, _: &str) -> Option<Move> {
    matches!(stop.reason, Reason::Breakpoint(_)).then_some(Move::Continue)
}

/// Plays a scenario's stops, and drops each that went as it should.
impl Frontend for Scenario {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        let Some(next) = self
            .stops
            .first()
            .and_then(|action| action(stop, program, self.source))
        else {
            return Resume::Abandon;
        };
        self.stops = &self.stops[1..];
        Resume::Move(next)
    }
}

impl Scenario {
    /// Runs the program once, in a new state.
    pub fn run(&self, is_debugged: bool) -> Result<()> {
        if !is_debugged {
            return execute(&mut new_state()?, &format!("@{FILE}"), self.source);
        }
        let debugger = debug(self.source, *self)?;
        ensure!(
            debugger.frontend().stops.is_empty(),
            "{} missed a stop",
            self.name
        );
        Ok(())
    }
}

/// Runs a program under a front end, which first stops at its entry.
pub fn debug<F: Frontend + 'static>(source: &str, frontend: F) -> Result<Debugger<F>> {
    let mut lua = new_state()?;
    let debugger = Debugger::attach(&mut lua, frontend);
    debugger.stop_on_entry();
    execute(&mut lua, &format!("@{FILE}"), source).map(|()| debugger)
}

#[test]
fn every_scenario_stops_where_it_should() {
    SCENARIOS
        .iter()
        .for_each(|scenario| scenario.run(true).unwrap());
}

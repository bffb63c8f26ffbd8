//! What the debugger costs while it does not stop, in calls of the hook.

use std::cell::Cell;
use std::rc::Rc;

use moonstep_debugger::{Debugger, Move, Request, Source, Stop, Stopped};

use crate::harness::{Script, new_state, run_to_end};
use crate::recorder::Recorder;

/// How often the hook is called at marks and watches, given a breakpoint and a move for each stop.
fn events(program: &str, breakpoint: u32, moves: &'static [Move]) -> u64 {
    let (mut lua, output) = new_state(false);
    let stops = Rc::new(Cell::new(0));
    let count = Rc::clone(&stops);
    let script = Script(move |_: &Stop, program: &mut Stopped| {
        if count.get() == 0 {
            program
                .add_breakpoint(Request::line(program.source(0).unwrap(), breakpoint))
                .unwrap();
            program
                .add_breakpoint(Request::line(Source::file("absent.lua"), 1))
                .unwrap();
        }
        moves
            .get(count.replace(count.get() + 1))
            .copied()
            .unwrap_or(Move::Continue)
    });
    let debugger = Debugger::attach(&mut lua, script);
    debugger.stop_on_entry();
    assert_eq!(run_to_end(lua, &output, program).0, Ok(()));
    assert!(stops.get() >= moves.len());
    debugger.event_count()
}

#[test]
fn long_steps_and_dead_breakpoints_do_not_call_the_hook() {
    use Move::{Continue, Into, Out, Over};
    let fib = "local function fib(n)⏎if n < 0 then⏎error()⏎end⏎if n < 2 then return n end⏎\
        local sum = fib(n - 1) + fib(n - 2)⏎return sum⏎end⏎fib(SIZE)";
    let tail = "local function f(n)⏎if n < 0 then⏎error()⏎end⏎if n == 0 then return end⏎return f(n - 1)⏎end⏎f(SIZE)";
    let twin = "local function job(n)⏎if n < 0 then⏎error()⏎end⏎coroutine.yield()⏎for i = 1, n do⏎x = i⏎end⏎end⏎\
        local a, b = coroutine.wrap(job), coroutine.wrap(job) a(1) b(SIZE) b() a()";
    let one_line = "if x then⏎⏎error()⏎end⏎for i = 1, SIZE do x = i end⏎x = 0";
    let cases: [(&str, &[Move]); 7] = [
        (fib, &[Continue]),
        (fib, &[Into, Into, Over, Over, Over, Over]),
        (fib, &[Into, Into, Out { frame: 0 }]),
        (tail, &[Into, Into, Over, Over, Over]),
        (twin, &[Into, Into, Over, Over, Over]),
        (one_line, &[Into, Into]),
        (one_line, &[Over, Over]),
    ];
    for (program, moves) in cases {
        let [small, large] =
            ["5", "20"].map(|size| events(&program.replace("SIZE", size), 3, moves));
        assert!(
            small == large && large < 20,
            "{small} and {large} for {program}"
        );
    }
}

#[test]
fn a_watch_calls_the_hook_only_for_what_it_watches() {
    let program =
        "local t, other, n = {}, {}, 0⏎for i = 1, 1000 do other.k, t.other, t[i] = i, i, i end";
    let (mut lua, output) = new_state(false);
    let debugger = Debugger::attach(
        &mut lua,
        Recorder::new("n | watch t.k | watch n | watch g | b 2:20 | off 4"),
    );
    debugger.stop_on_entry();
    assert_eq!(run_to_end(lua, &output, program).0, Ok(()));
    // The load, two stops, and the end of the local's scope.
    assert_eq!(debugger.event_count(), 4);
}

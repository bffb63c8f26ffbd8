//! Stepping, breakpoints and looking change nothing that a program can see.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use fastrand::Rng;
use moonstep_debugger::{Catch, Code, Move, Path, Reason, Stopped};

use crate::generated::{EXPRESSIONS, pick, program, request};
use crate::harness::{debug, in_steps, new_state, run_to_end};

/// Much of this is refused, which must change nothing either.
fn look(random: &mut Rng, frame: usize, program: &mut Stopped) {
    let expression = pick(random, EXPRESSIONS);
    match random.u8(..8) {
        0 => drop(program.globals(frame, 0..5)),
        1 => drop(program.slots(frame).unwrap()),
        2 => drop(program.entries(frame, &Path::expression(expression), 0..5)),
        3 => drop(program.complete(frame, "shared.")),
        4 => drop(program.evaluate(frame, Code::Line(b"{made, tostring({}), ('x'):rep(99)}"))),
        5 => drop((
            program.locals(frame).unwrap(),
            program.upvalues(frame).unwrap(),
        )),
        _ => drop(program.inspect(frame, expression.as_bytes())),
    }
}

fn act(random: &mut Rng, lines: u32, program: &mut Stopped) -> Move {
    if random.u8(..8) == 0 {
        let coroutines = program.coroutines(0..20);
        program
            .select_coroutine(coroutines[random.usize(..coroutines.len())].number)
            .ok();
        program.set_catch(if random.bool() {
            Catch::All
        } else {
            Catch::Uncaught
        });
    }
    let frame = random.usize(..program.frame_count().min(4));
    program.frames(0..4);
    if let Ok(source) = program.source(frame) {
        look(random, frame, program);
        if program.breakpoints().len() < 6 {
            program
                .add_breakpoint_in(frame, request(random, source, lines))
                .ok();
        } else if random.u8(..4) == 0 {
            let id = program.breakpoints()[0].id;
            program.delete_breakpoint(id).unwrap();
        }
    }
    match random.u8(..40) {
        0 => Move::Continue,
        1 => Move::Out { frame },
        2 => Move::Until {
            frame,
            line: random.u32(1..=lines),
        },
        3..5 => Move::Out { frame: 0 },
        5..15 => Move::Over,
        _ => Move::Into,
    }
}

#[test]
fn a_debugged_run_prints_what_the_plain_run_does() {
    let reasons = Rc::<RefCell<HashMap<Discriminant<Reason>, u32>>>::default();
    for seed in 0..700 {
        let mut random = Rng::with_seed(seed);
        let program = in_steps(program(&mut random, &[]), seed % 6 == 0);
        let (lines, is_stressed) = (program.lines().count() as u32, seed % 3 == 0);
        let (lua, output) = new_state(is_stressed);
        let plain = run_to_end(lua, &output, &program);
        assert_eq!(plain.0, Ok(()), "{program}");
        let counts = Rc::clone(&reasons);
        let run = debug(&program, is_stressed, move |stop, program| {
            *counts
                .borrow_mut()
                .entry(discriminant(&stop.reason))
                .or_default() += 1;
            act(&mut random, lines, program)
        });
        let difference = run
            .output
            .lines()
            .zip(plain.1.lines())
            .find(|(debugged, plain)| debugged != plain);
        assert!(
            (&run.outcome, &run.output) == (&plain.0, &plain.1),
            "seed {seed}: {difference:?} from\n{program}"
        );
    }
    // Entry, step, breakpoint, failed condition, watch and caught error.
    let counts: Vec<_> = reasons.take().into_values().collect();
    assert!(
        counts.len() == 6 && counts.iter().all(|&count| count > 100),
        "{counts:?}"
    );
}

//! Runs a program under a scripted front end.

use std::cell::RefCell;
use std::rc::Rc;

use moonstep_debugger::{
    Breakpoint, Code, Debugger, Ending, Frontend, Move, Reason, Request, Resume, Stop, Stopped,
};
use moonstep_vm::host::{Capture, Host, HostLog, SystemHost};
use moonstep_vm::runner::{Options, Outcome, Runner, Source};

pub struct Script<F>(pub F);

impl<F: FnMut(&Stop, &mut Stopped) -> Move> Frontend for Script<F> {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        Resume::Move(self.0(stop, program))
    }
}

#[derive(Debug)]
pub struct Run {
    pub outcome: Outcome,
    pub output: String,
    pub breakpoints: Vec<Breakpoint>,
}

pub fn new_state(is_stressed: bool) -> (Runner, Capture) {
    let output = Capture::new();
    let host = SystemHost::new().with_seed(1).with_stdout(&output);
    (state_on(host, is_stressed), output)
}

/// Starts a recorded run, which stops on entry. A stressed one also takes checkpoints all the time.
pub fn launch<F: Frontend>(
    debugger: &Debugger<F>,
    program: &str,
    is_stressed: bool,
) -> (moonstep_debugger::Run<F>, Capture) {
    let (output, log) = (Capture::new(), HostLog::new());
    let host = SystemHost::new().with_seed(1).with_stdout(&output);
    let mut lua = state_on(log.record(host), is_stressed);
    debugger.attach_to(&mut lua);
    debugger.stop_on_entry();
    start(&mut lua, program).unwrap();
    let mut run = debugger.launch(lua, Some(log));
    if is_stressed {
        run.set_checkpoint_interval(100);
    }
    (run, output)
}

pub fn start(lua: &mut Runner, program: &str) -> Outcome {
    let text = program.replace('⏎', "\n").replace('●', "");
    let (name, text) = (b"=test", text.as_bytes());
    lua.start(Source::Text { name, text }, &[])
}

/// Has a stressed program take a small step where it would collect, if `is_wanted`.
pub fn in_steps(program: String, is_wanted: bool) -> String {
    match is_wanted {
        true => format!("collectgarbage('incremental', 0, 0, 7) {program}"),
        false => program,
    }
}

fn state_on(host: impl Host + 'static, is_stressed: bool) -> Runner {
    let options = Options {
        collects_at_every_safe_point: is_stressed,
        ignores_environment: true,
        ..Options::default()
    };
    Runner::new(Box::new(host), options).unwrap()
}

pub fn run_to_end(mut lua: Runner, output: &Capture, program: &str) -> (Outcome, String) {
    let outcome = start(&mut lua, program).and_then(|()| lua.proceed(u64::MAX));
    lua.close().unwrap();
    (outcome, String::from_utf8(output.take()).unwrap())
}

/// Calls `serve` at each stop. The entry stop is passed over if the program has breakpoints.
pub fn debug(
    program: &str,
    is_stressed: bool,
    mut serve: impl FnMut(&Stop, &mut Stopped) -> Move + 'static,
) -> Run {
    let lines = (1..).zip(program.split(['⏎', '\n']));
    let lines: Vec<_> = lines
        .filter(|(_, text)| text.contains('●'))
        .map(|(line, _)| line)
        .collect();
    let (mut lua, output) = new_state(is_stressed);
    let script = Script(move |stop: &Stop, program: &mut Stopped| {
        if stop.reason != Reason::Entry || lines.is_empty() {
            return serve(stop, program);
        }
        for &line in &lines {
            program
                .add_breakpoint(Request::line(program.source(0).unwrap(), line))
                .unwrap();
        }
        Move::Continue
    });
    let debugger = Debugger::attach(&mut lua, script);
    debugger.stop_on_entry();
    let (outcome, output) = run_to_end(lua, &output, program);
    Run {
        outcome,
        output,
        breakpoints: debugger.breakpoints(),
    }
}

/// Notes something at each stop, where `serve` is told how many stops came before.
pub fn collect<T: 'static>(
    program: &str,
    is_stressed: bool,
    mut serve: impl FnMut(usize, &Stop, &mut Stopped) -> (T, Move) + 'static,
) -> (Vec<T>, Run) {
    let notes = Rc::new(RefCell::new(Vec::new()));
    let shared = Rc::clone(&notes);
    let run = debug(program, is_stressed, move |stop, program| {
        assert!(shared.borrow().len() < 1000, "the stops do not end");
        let (note, next) = serve(shared.borrow().len(), stop, program);
        shared.borrow_mut().push(note);
        next
    });
    (notes.take(), run)
}

/// Asserts the stops that `moves` lead to, with and without a collection at every safe point.
///
/// The moves are `s`, `n`, `o`, `c`, or a digit for out of that frame; the last one repeats. A stop
/// is its line, then `●` for a breakpoint, `✗` for an uncaught error, the returned values in
/// parentheses, or the error that unwound the frame in brackets.
#[track_caller]
pub fn assert_stops(program: &str, moves: &'static str, expected: &str) {
    for is_stressed in [false, true] {
        let (stops, _) = collect(program, is_stressed, |index, stop, _| {
            let note = match (&stop.reason, &stop.ending) {
                (Reason::Breakpoint(_), _) => "●".to_owned(),
                (Reason::Error(_), _) => "✗".to_owned(),
                (_, Some(Ending::Returned(values))) => format!("({})", values.join(",")),
                (_, Some(Ending::Unwound(error))) => format!("[{error}]"),
                (_, None) => String::new(),
            };
            let next = match moves.as_bytes()[index.min(moves.len() - 1)] {
                b's' => Move::Into,
                b'n' => Move::Over,
                b'o' => Move::Out { frame: stop.frame },
                b'c' => Move::Continue,
                digit => Move::Out {
                    frame: usize::from(digit - b'0'),
                },
            };
            (format!("{}{note}", stop.location.line), next)
        });
        assert_eq!(stops.join(" "), expected, "stressed: {is_stressed}");
    }
}

/// Asserts what `look` sees at each stop as the program is continued, in both modes of collection.
#[track_caller]
pub fn assert_sees(
    program: &str,
    look: impl Fn(&mut Stopped) -> String + Copy + 'static,
    expected: &[&str],
) -> Run {
    let [plain, stressed] = [false, true].map(|is_stressed| {
        collect(program, is_stressed, move |_, _, program| {
            (look(program), Move::Continue)
        })
    });
    assert_eq!(plain.0, expected);
    assert_eq!(stressed.0, expected, "stressed");
    plain.1
}

pub fn locals(program: &Stopped, frame: usize) -> String {
    let locals = program.locals(frame).unwrap().into_iter().map(|local| {
        format!(
            "{}{}={}",
            if local.is_shadowed { "~" } else { "" },
            local.name,
            local.value
        )
    });
    locals.collect::<Vec<_>>().join(" ")
}

/// A line's results, or `!` and its error.
pub fn evaluate(program: &mut Stopped, frame: usize, line: &str) -> String {
    match program.evaluate(frame, Code::Line(line.as_bytes())) {
        Ok(values) => values.join(", "),
        Err(error) => format!("!{error}"),
    }
}

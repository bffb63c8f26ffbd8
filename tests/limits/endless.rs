//! Scripts that never end by themselves, and each means of ending them.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Output, Stdio};
use std::time::Duration;

use moonstep_vm::Halt;
use moonstep_vm::host::Waker;
use moonstep_vm::inspect::{Event, Hook, Paused, Verdict};
use moonstep_vm::runner::{Failure, Limits, Options};

use crate::state::{new_state, on_small_stack, run, run_within};
use crate::support::Scratch;

/// Nothing in these can catch an error.
const BUSY: &[&str] = &[
    "while true do end",
    "::again:: goto again",
    "local function again() return again() end again()",
    "for _ in tostring, 1 do end",
    "(('a'):rep(60)):find(('a*'):rep(30) .. 'b')",
    "(('a'):rep(60)):gsub(('.-'):rep(30) .. 'b', '')",
    "for _ in (('a'):rep(60)):gmatch(('a?'):rep(60) .. ('a'):rep(60) .. 'b') do end",
    "table.move({}, 1, math.maxinteger - 1, 2)",
    "table.insert(setmetatable({}, { __len = function() return 1 << 62 end }), 1, 0)",
    "table.remove(setmetatable({}, { __len = function() return 1 << 62 end }), 1)",
    "table.sort(setmetatable({}, { __len = function() return 1 << 30 end, __index = rawlen }))",
    "table.sort({ 1, 2 }, function() while true do end end)",
    "coroutine.wrap(function() while true do end end)()",
    "while true do collectgarbage() end",
];

/// These would go on after any error.
const STUBBORN: &[&str] = &[
    "while true do pcall(function() while true do end end) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "while true do load(function() while true do end end) end",
    "while true do load(('x = 1 '):rep(1000)) end",
    "while true do pcall(string.find, ('a'):rep(60), ('a*'):rep(30) .. 'b') end",
    "xpcall(error, function() while true do end end)",
    "error(setmetatable({}, { __tostring = function() while true do end end }))",
    "local held <close> = setmetatable({}, { __close = function() while true do end end }) error()",
    "setmetatable({}, { __gc = function() while true do end end }) collectgarbage()",
    "kept = setmetatable({}, { __gc = function() while true do end end })",
];

/// No finalizer may run once a limit has ended the script.
const WITNESS: &str = "witness = setmetatable({}, { __gc = print })";

fn all_halt(limits: Limits, halt: Halt) {
    for code in BUSY.iter().chain(STUBBORN) {
        let ending = run_within(limits, &format!("{WITNESS}; {code}"));
        assert_eq!(
            ending,
            (Err(Failure::Halted(halt)), String::new()),
            "{code}"
        );
    }
}

#[test]
fn fuel_ends_them() {
    let fuel = Some(100_000);
    all_halt(
        Limits {
            fuel,
            ..Limits::default()
        },
        Halt::OutOfTicks,
    );
}

#[test]
fn a_time_out_ends_them() {
    let time = Some(Duration::from_millis(20));
    all_halt(
        Limits {
            time,
            ..Limits::default()
        },
        Halt::TimedOut,
    );
}

#[test]
fn fuel_is_exact() {
    let count_with = |fuel| {
        let limits = Limits {
            fuel: Some(fuel),
            ..Limits::default()
        };
        let code = "for turn = 1, math.maxinteger do io.write('.') end";
        run_within(limits, code).1.len()
    };
    // Each turn is a call and a jump.
    assert_eq!(count_with(30_000) - count_with(10_000), 10_000);
}

/// Pauses the script again and again, and gives it up at the twentieth pause.
struct Impatient {
    waker: Waker,
    pauses: u32,
}

impl Hook for Impatient {
    fn event(&mut self, event: Event, _: &mut Paused) -> Verdict {
        self.pauses += u32::from(matches!(event, Event::Woken));
        self.waker.set(self.pauses < 20);
        match self.pauses {
            20.. => Verdict::Halt(Halt::Abandoned),
            _ => Verdict::GoOn,
        }
    }
}

#[test]
fn a_debugger_can_pause_them() {
    on_small_stack(|| {
        for code in BUSY.iter().chain(STUBBORN) {
            let (mut lua, _) = new_state(Options::default());
            let waker = Waker::new().unwrap();
            lua.set_hook(Some(Box::new(Impatient { waker, pauses: 0 })));
            let outcome = run(&mut lua, code).and(lua.close());
            assert_eq!(outcome, Err(Failure::Halted(Halt::Abandoned)), "{code}");
        }
    });
}

/// Starts a script, and presses Ctrl-C once, or else until it has ended.
fn interrupt(code: &str, insists: bool) -> Output {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["-e", &format!("print(); {code}")]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let press = format!("kill -INT {}", child.id());
    scratch.shell(&press).prints("");
    while insists && child.try_wait().unwrap().is_none() {
        scratch.shell(&press).prints("");
    }
    child.wait_with_output().unwrap()
}

#[test]
fn ctrl_c_ends_them() {
    for code in BUSY {
        let errors = String::from_utf8(interrupt(code, false).stderr).unwrap();
        assert!(errors.contains("interrupted!"), "{code}: {errors}");
    }
    for code in STUBBORN {
        let status = interrupt(code, true).status;
        let by_interrupt = status.signal() == Some(2) || matches!(status.code(), Some(0 | 1));
        assert!(by_interrupt, "{code}: {status}");
    }
}

#[test]
fn the_command_says_which_limit_ended_them() {
    let scratch = Scratch::new();
    for code in BUSY.iter().chain(STUBBORN) {
        let line = [
            "--sandbox",
            "--max-memory",
            "64M",
            "--timeout",
            "0.02",
            "-e",
            code,
        ];
        scratch.run(&line).fails_with(crate::options::TIMED_OUT);
    }
}

//! A guard never hides a pass on which the full evaluation is true or fails.

use fastrand::Rng;
use moonstep_debugger::{Debugger, Move, Reason, Request, Source, Stop, Stopped};

use crate::harness::{Script, new_state, run_to_end};

/// Line 9 is passed once for each pair of values. `pass` counts.
const PROGRAM: &str = "local magic = {__index = function() return 1 end, __eq = function() return true end, __len = function() return 1 end,
  __lt = function() return true end, __le = function() return true end, __add = function() return 1 end, __unm = function() return 1 end}
local values = table.pack(nil, false, true, 0, 1, -1.5, 1.0, 0/0, math.mininteger, 2^53, '1', 'x', ('long'):rep(20), {},
  {1, 2, x = 1, y = {x = false}, ['un' .. 'named'] = 1}, setmetatable({}, {__index = {x = 2}}), setmetatable({}, magic), setmetatable({}, magic), print)
local up
local folded <const> = 1
local function visit(a, b)
  local _ = up, g
  return a
end
for i = 1, values.n do for j = 1, values.n do
  pass, up, g = i * 100 + j, values[(i + j) % values.n + 1], values[i * j % values.n + 1]
  visit(values[i], values[j])
end end";

const ATOMS: &[&str] = &[
    "a",
    "b",
    "a",
    "b",
    "a",
    "b",
    "up",
    "g",
    "folded",
    "absent",
    "nil",
    "true",
    "false",
    "0",
    "1",
    "1.5",
    "'x'",
    "'1'",
    "'longlonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglong'",
];
const FORMS: &[&str] = &[
    "(@).x",
    "(@).y.x",
    "(@).unnamed",
    "(@).len",
    "(@)[1]",
    "(@)[@]",
    "-(@)",
    "#(@)",
    "~(@)",
    "not (@)",
    "(@ and @)",
    "(@ or @)",
    "(@ and @ or @)",
    "(@ == @)",
    "(@ ~= @)",
    "(@ < @)",
    "(@ <= @)",
    "(@ > @)",
    "(@ >= @)",
    "(@ + @)",
    "(@ - @)",
    "(@ * @)",
    "(@ / @)",
    "(@ // @)",
    "(@ % @)",
    "(@ ^ @)",
    "(@ & @)",
    "(@ << @)",
    "(@ == @)",
    "(@ and @)",
    "(@ or @)",
];

fn expression(random: &mut Rng, depth: usize) -> String {
    if depth == 0 {
        return ATOMS[random.usize(..ATOMS.len())].to_owned();
    }
    let mut parts = FORMS[random.usize(..FORMS.len())].split('@');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        let depth = random.usize(..depth);
        text + &expression(random, depth) + part
    })
}

/// The passes that stop, each with whether its condition failed, and how often the hook was called.
fn stops(condition: &str, is_stressed: bool) -> (Vec<(String, bool)>, u64) {
    let (sender, receiver) = std::sync::mpsc::channel();
    let debugger = Debugger::new(Script(move |stop: &Stop, program: &mut Stopped| {
        let has_failed = matches!(stop.reason, Reason::ConditionFailed(..));
        sender
            .send((program.inspect(0, b"pass").unwrap().value, has_failed))
            .unwrap();
        Move::Continue
    }));
    let request = Request {
        condition: Some(condition.to_owned()),
        ..Request::line(Source::file("visit.lua"), 9)
    };
    debugger.session().add_breakpoint(request).unwrap();
    let (mut lua, output) = new_state(is_stressed);
    debugger.attach_to(&mut lua);
    assert_eq!(
        run_to_end(
            lua,
            &output,
            &format!("load([[{PROGRAM}]], '@visit.lua')()")
        )
        .0,
        Ok(())
    );
    (receiver.try_iter().collect(), debugger.event_count())
}

#[test]
fn a_guarded_condition_stops_where_an_unguarded_one_does() {
    let mut spared = 0;
    for seed in 0..400 {
        let condition = expression(&mut Rng::with_seed(seed), 1 + seed as usize % 4);
        let (guarded, few) = stops(&condition, seed % 8 == 0);
        // No guard can hold a call.
        let (unguarded, all) = stops(&format!("select(1, {condition})"), false);
        assert_eq!(guarded, unguarded, "seed {seed}: {condition}");
        spared += all - few;
    }
    assert!(
        spared > 10_000,
        "guards spared only {spared} calls of the hook"
    );
}

#[test]
fn a_simple_false_condition_calls_the_hook_once() {
    for condition in [
        "pass < -1",
        "a == 'no' and b.x < -up",
        "not pass",
        "math.pi > pass * folded",
    ] {
        // Two chunks are loaded, and the condition is compiled at the first pass.
        assert_eq!(stops(condition, false), (Vec::new(), 3), "{condition}");
    }
}

//! Stepping, breakpoints and looking change nothing that a program can see.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use fastrand::Rng;
use moonstep_debugger::{
    Catch, Code, HitCount, Move, Path, Reason, Request, Source, Stopped, Target,
};

use crate::harness::{debug, new_state, run_to_end};

const PRELUDE: &str = "local made = 0
local function mortal()
  made = made + 1
  local id = made
  return setmetatable({}, {__gc = function()
    print('gc', id)
  end})
end
local function report()
  print(tostring({}), collectgarbage('count'), coroutine.isyieldable())
end
local shared = {3, 2, 1, count = 0}
local function deep(n, f)
  if n == 0 then return f() end
  local result = deep(n - 1, f)
  return result
end
";

/// Statements in which each `@` stands for a block.
const TEMPLATES: &[&str] = &[
    "report()",
    "mortal()",
    "shared.count = shared.count + 1 total = shared.count",
    "table.insert(shared, 1, made) rawset(shared, 'count', #shared)",
    "table.sort(shared, function(a, b) return a > b end) shared[1] = table.remove(shared) + 1",
    "local own = 0\n@own = {mortal()}\ndeep(1, function()\nown = mortal()\n@end)\nown = nil",
    "local kept = mortal()",
    "collectgarbage()",
    "collectgarbage('step')",
    "local big = ('x'):rep(400000)",
    "print(math.random(100), next{a = 1, b = 2, [{}] = 3} == 'a')",
    "if coroutine.isyieldable() then coroutine.yield(mortal(), mortal()) end",
    "do local heard = 0\ndebug.sethook(function(event, line)\nheard = heard * 3 + #event + (line or 0)\nend, 'crl', 7)\n\
     @debug.sethook() print(heard) end",
    "for i = 1, 2 do\n@end",
    "for _ in coroutine.wrap(function()\n@end) do\n@end",
    "deep(3, function()\n@return mortal(), mortal()\nend)",
    "deep(40, function()\n@end)",
    "print(pcall(function()\n@error(mortal())\nend))",
    "print(xpcall(function()\n@local n = nil + 1\nend, debug.traceback))",
    "table.sort({2, 1}, function(a, b)\n@return a < b\nend)",
    "local v = setmetatable({}, {__index = function()\n@return mortal()\nend}).key",
    "do local c <close> = setmetatable({}, {__close = function()\n@end})\n@end",
    "local co = coroutine.create(function()\n@coroutine.yield()\n@error('no')\nend)\n\
     coroutine.resume(co)\n@coroutine[math.random(2) == 1 and 'resume' or 'close'](co)",
];

fn block(random: &mut Rng, depth: usize) -> String {
    let choices = TEMPLATES
        .iter()
        .filter(|template| depth > 0 || !template.contains('@'));
    let choices: Vec<_> = choices.collect();
    let mut text = String::new();
    for _ in 0..random.usize(1..4) {
        for (index, part) in choices[random.usize(..choices.len())]
            .split('@')
            .enumerate()
        {
            if index > 0 {
                text += &block(random, depth - 1);
            }
            text += part;
        }
        text += "\n";
    }
    text
}

/// Some allocate, some fail, and some are refused.
const EXPRESSIONS: &[&str] = &[
    "made > 3",
    "n == 1",
    "shared.count % 2 == 0",
    "own",
    "a < b",
    "tostring({}) .. made",
    "('new' .. made):rep(5000)",
    "setmetatable({}, {__gc = print, __mode = 'k'})",
    "setmetatable({}, shared).missing",
    "table.concat(shared, ',', 1, #shared)",
    "deep(300, function() return {next(shared)} end)",
    "coroutine.wrap(deep)(2, coroutine.yield)",
    "load('return {x = 1}')()",
    "debug.traceback()",
    "{debug.getlocal(2, 1), debug.gethook(), debug.getupvalue(mortal, 1)}",
    "debug.setupvalue(mortal, 1, 0)",
    "mortal()",
    "report()",
    "math.random(9)",
    "table.remove(shared)",
];
const WATCHED: &[&str] = &[
    "made",
    "own",
    "n",
    "result",
    "total",
    "shared.count",
    "shared[1]",
    "shared[2]",
];

fn pick(random: &mut Rng, choices: &[&str]) -> String {
    choices[random.usize(..choices.len())].to_owned()
}

fn request(random: &mut Rng, source: Source, lines: u32) -> Request {
    let target = match random.u8(..8) {
        0 => Target::Function(pick(random, &["deep", "mortal", "__gc", "__close"])),
        1..4 => Target::Watch(pick(random, WATCHED)),
        _ => Target::Line {
            source,
            line: random.u32(1..=lines),
            column: random.bool().then(|| random.u32(1..40)),
        },
    };
    Request {
        condition: random.bool().then(|| pick(random, EXPRESSIONS)),
        hit_count: (random.u8(..4) == 0).then(|| HitCount::Every(random.u64(1..4))),
        log_message: (random.u8(..4) == 0).then(|| format!("{{{}}}", pick(random, EXPRESSIONS))),
        is_temporary: random.u8(..8) == 0,
        ..Request::new(target)
    }
}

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
        let program = format!(
            "{PRELUDE}{}{}report()",
            block(&mut random, 3),
            block(&mut random, 2)
        );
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

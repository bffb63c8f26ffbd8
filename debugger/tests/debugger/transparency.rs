//! Stepping, breakpoints and looking change nothing that a program can see.

use fastrand::Rng;
use moonstep_debugger::{Move, Request, Stopped};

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
    "local kept = mortal()",
    "collectgarbage()",
    "collectgarbage('step')",
    "local big = ('x'):rep(400000)",
    "print(math.random(100), next{a = 1, b = 2, [{}] = 3} == 'a')",
    "if coroutine.isyieldable() then coroutine.yield(mortal(), mortal()) end",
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

fn act(random: &mut Rng, lines: u32, program: &mut Stopped) -> Move {
    let frame = random.usize(..program.frame_count());
    program.frames(0..10);
    if let Ok(source) = program.source(frame) {
        program.locals(frame).unwrap();
        program.upvalues(frame).unwrap();
        if program.breakpoints().len() < 4 {
            program
                .add_breakpoint(Request::line(source, random.u32(1..=lines)))
                .unwrap();
        } else {
            let id = program.breakpoints()[0].id;
            program.delete_breakpoint(id).unwrap();
        }
    }
    match random.u8(..40) {
        0 => Move::Continue,
        1 => Move::Out { frame },
        2..5 => Move::Out { frame: 0 },
        5..15 => Move::Over,
        _ => Move::Into,
    }
}

#[test]
fn a_debugged_run_prints_what_the_plain_run_does() {
    let mut hits = 0;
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
        let run = debug(&program, is_stressed, move |_, program| {
            act(&mut random, lines, program)
        });
        hits += run
            .breakpoints
            .iter()
            .map(|breakpoint| breakpoint.hits)
            .sum::<u64>();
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
    assert!(hits > 100, "only {hits} hits");
}

//! Programs and breakpoints that are made from a seed.

use fastrand::Rng;
use moonstep_debugger::{HitCount, Request, Source, Target};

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

/// A program of those statements, and of `more` like them.
pub fn program(random: &mut Rng, more: &[&str]) -> String {
    let templates = [TEMPLATES, more].concat();
    let [first, second] = [3, 2].map(|depth| block(random, &templates, depth));
    format!("{PRELUDE}{first}{second}report()")
}

fn block(random: &mut Rng, templates: &[&str], depth: usize) -> String {
    let choices = templates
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
                text += &block(random, templates, depth - 1);
            }
            text += part;
        }
        text += "\n";
    }
    text
}

/// Some allocate, some fail, and some are refused.
pub const EXPRESSIONS: &[&str] = &[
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
pub const WATCHED: &[&str] = &[
    "made",
    "own",
    "n",
    "result",
    "total",
    "shared.count",
    "shared[1]",
    "shared[2]",
];

pub fn pick(random: &mut Rng, choices: &[&str]) -> String {
    choices[random.usize(..choices.len())].to_owned()
}

pub fn request(random: &mut Rng, source: Source, lines: u32) -> Request {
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

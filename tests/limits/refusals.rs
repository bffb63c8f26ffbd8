//! Refusing each allocation in turn.

use moonstep_vm::runner::{Failure, Options, Outcome};

use crate::state::{new_state, on_small_stack, run};

/// Between them, these allocate in every way. Each passes on any error that it meets.
const PROGRAMS: &[&str] = &[
    "local list, map = { 1, 2, 3, table.unpack({ 4, 5 }) }, { a = 1 }
     for index = 1, 20 do list[#list + 1] = index; map['key' .. index] = { index }; map[-index] = 1 end
     table.insert(list, 1, 0); table.move(list, 1, 20, 30); table.sort({ 'b', 'a' })
     for index = 20, 1, -1 do map[index] = index end
     print(#table.pack(table.unpack(list, 1, 9)), table.concat(list, ',', 1, 9), #map)",
    "local text = ('ab '):rep(20) .. 1.5
     for word in text:sub(50):upper():gmatch('(%a)(%a)') do io.write(word) end
     print(text:gsub('%a+', function(word) return word .. '!' end), text:match('(a)(b.*)'))
     print(('%5s %q %g'):format({ 1 } and 'x', text, 2), string.unpack('s1z', ('s1z'):pack('a', 'bc')))
     print(utf8.char(955, 956), os.date('!%Y', 0), tostring(12.25):reverse(), #text:rep(200))",
    "local function count(...) local total = select('#', ...) return function() return total end end
     local function down(depth, ...) if depth == 0 then return count(...) end return (down(depth - 1, depth, ...)) end
     local object = setmetatable({}, { __index = function(_, key) return key .. '?' end, __call = count,
       __concat = function() return 'joined' end, __tostring = function() return 'object' end })
     print(down(30)(), object.field, object(1)(), 1 .. 2 .. object, object)",
    "local produce = coroutine.wrap(function(...)
       local held <close> = setmetatable({}, { __close = function() io.write('') end })
       for index = 1, 3 do coroutine.yield({ index }, ...) end
     end)
     print(produce(('x'):rep(60):byte(1, -1))[1], produce()[1], produce()[1], produce())",
    "local function check(ok, message) if not ok and message:find('not enough memory') then error(message, 0) end return message end
     print(check(pcall(error, 'plain ' .. 1)), check(pcall(function() return {} + 1 end)))
     print(check(pcall(string.rep)), #check(xpcall(error, debug.traceback, 'traced')) > 0)
     print(debug.getinfo(1, 'SlnfL').currentline, debug.getlocal(1, 1) == 'check')",
    "local function check(value, message) return value or error(message, 0) end
     local made = check(load('local text = \"' .. ('x'):rep(50) .. '\" return function() return { text } end'))
     local parts = { ' 1', 'return' }
     print(#made()()[1], check(load(string.dump(made)))() ~= nil, check(load(function() return table.remove(parts) end))())
     package.preload.made = made
     print(type(require('made')))",
    "local weak = setmetatable({}, { __mode = 'k' })
     for index = 1, 5 do weak[setmetatable({}, { __gc = function() last = { index } end })] = {} end
     local file <close> = assert(io.tmpfile())
     file:write('one\\n', 2.5, ' rest'):seek('set')
     print(file:read('l', 'n', 'a'))",
];

const AFTERWARDS: &str = "collectgarbage() print(#table.concat({ ('x'):rep(100), 1 }))";

/// Runs a program while `count` requests from the `first` on are refused.
fn attempt(program: &str, first: u64, count: u64) -> (Outcome, Vec<u8>) {
    let options = Options {
        collects_at_every_safe_point: true,
        ..Options::default()
    };
    let (mut lua, output) = new_state(options);
    lua.refuse_allocations(first..first.saturating_add(count));
    let outcome = run(&mut lua, program);
    lua.refuse_allocations(0..0);
    lua.host().flush_all();
    let printed = output.take();
    assert_eq!(run(&mut lua, AFTERWARDS), Ok(()));
    assert_eq!(output.take(), b"101\n");
    (outcome, printed)
}

fn refuse_in_turn(count: u64) {
    for program in PROGRAMS {
        let (outcome, expected) = attempt(program, 0, 0);
        assert_eq!(outcome, Ok(()), "{program}");
        // Once the program needs no more requests than these, refusing the rest changes nothing.
        let is_enough = |&requests: &u64| attempt(program, requests, u64::MAX).0.is_ok();
        let requests = (1..).map(|tens| tens * 10).find(is_enough).unwrap();
        assert!(requests > 10, "{program}");
        for first in 0..requests {
            let (outcome, printed) = attempt(program, first, count);
            let is_clean = match &outcome {
                Ok(()) => printed == expected,
                Err(Failure::Error(message)) => {
                    message.starts_with(b"not enough memory") && expected.starts_with(&printed)
                }
                Err(_) => false,
            };
            let printed = String::from_utf8_lossy(&printed);
            assert!(
                is_clean,
                "request {first} of {program}\n{outcome:?}\n{printed}"
            );
        }
    }
}

#[test]
fn one_refusal_is_survived_or_reported() {
    on_small_stack(|| refuse_in_turn(1));
}

#[test]
fn so_is_one_that_a_collection_does_not_mend() {
    on_small_stack(|| refuse_in_turn(2));
}

#[test]
fn so_is_the_refusal_of_everything_from_some_point_on() {
    on_small_stack(|| refuse_in_turn(u64::MAX));
}

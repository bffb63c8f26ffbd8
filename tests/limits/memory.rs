//! The memory limit.

use moonstep_vm::runner::Limits;

use crate::state::run_within;

const LIMIT: usize = 4 << 20;

#[track_caller]
fn prints(code: &str, expected: &str) {
    let limits = Limits {
        memory: Some(LIMIT),
        ..Limits::default()
    };
    let code = format!("local MiB = 1 << 20; {code}");
    assert_eq!(
        run_within(limits, &code),
        (Ok(()), expected.to_owned()),
        "{code}"
    );
}

#[test]
fn whatever_grows_is_refused_and_the_script_goes_on() {
    for hog in [
        "kept = 'x' while true do kept = kept .. kept end",
        "kept = 'x' while true do kept = kept .. 1 .. kept end",
        "kept = {} while true do kept[#kept + 1] = true end",
        "kept = {} while true do table.insert(kept, {}) end",
        "kept = {} for index = 1, math.huge do kept['key' .. index] = true end",
        "while true do kept = { kept } end",
        "while true do local inner = kept; kept = function() return inner end end",
        "kept = print while true do kept = coroutine.wrap(kept) end",
        "kept = {} while true do kept[#kept + 1] = load('return 1') or error('not enough memory', 0) end",
        "local close = { __gc = type } while true do kept = setmetatable({ kept }, close) end",
        "local function deeper() return 1 + deeper() end deeper()",
        "kept = ('x'):rep(1 << 30)",
        "kept = ('x'):rep(MiB):gsub('', ('x'):rep(MiB))",
        "kept = ('x'):rep(MiB) kept = table.concat({ kept, kept, kept, kept, kept })",
        "kept = ('x'):rep(MiB) kept = ('%s'):rep(5):format(kept, kept, kept, kept, kept)",
        "kept = string.pack('c1000000000', '')",
        "kept = os.date(('%c'):rep(MiB))",
        "kept = 'x' .. ('[yz]?'):rep(10000)
         local function nest() return (('x'):gsub(kept, nest)) end nest()",
        "kept = { ('x'):rep(900000):byte(1, -1) }",
        "kept = ('x'):rep(MiB) warn('@on') warn(kept, kept, kept, kept, kept)",
        "kept = ('x'):rep(MiB) .. '.'
         local function nest() return (kept:gsub('%.', nest)) end nest()",
        "error(select(2, load(('x = {} '):rep(200000))), 0)",
        "error(select(2, load(function() return 'x = 1 ' end)), 0)",
    ] {
        let code = format!(
            "print(pcall(function() {hog} end))
             print(collectgarbage('count') <= 4096, tostring(1), coroutine.wrap(type)(1))
             kept = nil
             print(#('x'):rep(3 * MiB))"
        );
        prints(
            &code,
            "false\tnot enough memory\ntrue\t1\tnumber\n3145728\n",
        );
    }
}

#[test]
fn garbage_never_causes_a_refusal() {
    for need in [
        "local _ = text:rep(2)",
        "local _ = text .. text",
        "local _ = text .. 1",
        "local _ = text:sub(2)",
        "local _ = text:upper()",
        "local _ = text:match('.(.*)')",
        "local _ = text:find('.(.*)')",
        "assert(#text:gmatch('.(.*)')() == #text - 1)",
        "local _ = text:gsub('^.', 'y')",
        "local _ = text:gsub('.(.*)', type)",
        "local _ = ('%s.'):format(text)",
        "local _ = string.pack('s4', text)",
        "local _ = string.unpack('c1000000', text)",
        "local _ = table.concat({ text, 1 })",
        "local _ = text:byte(1, 60000)",
        "local _ = utf8.codepoint(text, 1, 60000)",
        "assert(#select(2, pcall(function() error(text) end)) > MiB)",
        "assert(#select(2, pcall(function() coroutine.wrap(error)(text) end)) > MiB)",
        "assert(#select(2, pcall(collectgarbage, text)) > MiB)",
        "local _ = debug.traceback(text)",
        "local _ = tostring(setmetatable({}, { __name = text }))",
        "assert(#select(2, package.searchpath(text, '?')) > MiB)",
        "assert(#select(2, io.open(text)) > MiB)",
        "assert(coroutine.resume(coroutine.create(type), text:byte(1, 12000)))",
        "coroutine.wrap(text.byte)(text, 1, 12000)",
        "local proxy = setmetatable({}, { __newindex = {} })
         table.move(setmetatable({}, { __index = rawequal }), 1, 60000, 1, proxy)",
        "local function down(self, depth) return depth > 0 and not self[depth - 1] end
         local _ = setmetatable({}, { __index = down })[6000]",
        "local _ = table.unpack({}, 1, 60000)",
        "local _ = table.pack(text:byte(1, 25000))",
        "local _ = { text:byte(1, 25000) }",
        "local list = {} for index = 1, 60000 do list[index] = index end",
        "local list = {} for index = 1, 60000 do table.insert(list, index) end",
        "local list = {} for index = 1, 60000 do rawset(list, index, index) end",
        "local set = {} for index = 1, 20000 do set[-index] = index end",
        "local function down(depth) return depth > 0 and not down(depth - 1) end down(10000)",
        "assert(load('return \"' .. text:sub(1, 300000) .. '\"'))",
    ] {
        // The ballast is old, and alive at the last safe point before the memory is needed.
        let code = format!(
            "local text = ('x'):rep(MiB)
             local function ballast() weight = ('x'):rep(MiB * 5 // 2) end
             ballast()
             collectgarbage()
             weight = nil
             {need}
             print('fits')"
        );
        prints(&code, "fits\n");
    }
}

#[test]
fn nor_does_it_when_not_a_byte_is_left() {
    let code = "require('lfs') local needs = {
          function() return tostring(0.123) end,
          function() return ('%s'):format(_G) end,
          function() return ('abc'):gmatch('b') end,
          function() return math.type(1.5) end,
          function() return coroutine.status(coroutine.create(type)) end,
          function() return coroutine.wrap(type) end,
          function() return select(2, coroutine.resume(coroutine.running())) end,
          function() return os.date('*t') end,
          function() return io.tmpfile() end,
          function() return io.stdin:lines() end,
          function() return select(2, os.remove('')) end,
          function() return debug.getinfo(1) end,
          function() return require('moonstep') end,
          function() return lfs.attributes('.') end,
          function() return lfs.dir('.') end,
          function() return select(2, pcall(math.abs)):find('bad argument') end,
        }
        local ballast, head = ('x'):rep(MiB * 7 // 2)
        local function tables() while true do head = { head } end end
        local function closures() while true do local h = head; head = function() return h end end end
        local function deepen(depth) return depth > 0 and not deepen(depth - 1) end
        deepen(50)
        for index, need in ipairs(needs) do
          pcall(tables) pcall(tables) pcall(closures) pcall(closures)
          head = nil
          assert(need(), index)
          collectgarbage()
        end
        print('fits')";
    prints(code, "fits\n");
}

#[test]
fn nor_does_it_for_work_that_cannot_start_afresh() {
    let code = "local closing, number = setmetatable({}, { __close = type, __index = {} }), 0.5
        local needs = {
          function() number = number + 1; return string.len(number) end,
          function() local a <close> = closing; local b <close> = closing end,
          function() for _ in next, closing, nil, closing do end end,
          function() debug.sethook(type, 'l') debug.sethook() end,
          function() return debug.getregistry() end,
          function() return table.unpack(closing, 1, 2000) end,
        }
        -- One of these fills a new coroutine's stack, so that `ipairs` has no slots for its results.
        for locals = 20, 30 do
          local body = load('local a' .. (', a'):rep(locals) .. ' ipairs(...)')
          local resume = coroutine.wrap(function() while true do body(coroutine.yield()) end end)
          resume()
          needs[#needs + 1] = function() resume(closing) end
        end
        local ballast, head = ('x'):rep(MiB * 7 // 2)
        local function tables() while true do head = { head } end end
        local function closures() while true do local h = head; head = function() return h end end end
        for _, need in ipairs(needs) do
          pcall(tables) pcall(tables) pcall(closures) pcall(closures)
          head = nil
          need()
          collectgarbage()
        end
        print('fits')";
    prints(code, "fits\n");
}

#[test]
fn what_fits_is_not_refused_when_there_is_more_room() {
    let code = "local make, ballast = load('return {' .. ('x,'):rep(400) .. '}')
        local function leave(room)
          ballast = ('x'):rep(MiB * 15 // 4 - collectgarbage('count') * 1024 - room)
        end
        for room = 8000, 24000, 2000 do
          collectgarbage()
          leave(room)
          make()
          ballast = nil
        end
        print('fits')";
    prints(code, "fits\n");
}

#[test]
fn a_cycle_that_is_too_slow_gives_way_at_the_limit() {
    let code = "collectgarbage('incremental', 1000, 4)
        local live = {}
        for index = 1, 30000 do live[index] = { index } end
        for index = 1, 200000 do local _ = string.len(index), {} end
        print(#live, live[30000][1])";
    prints(code, "30000\t30000\n");
}

#[test]
fn a_stopped_collector_still_runs_at_the_limit() {
    let code = "collectgarbage('stop')
        for index = 1, 200000 do local _ = coroutine.wrap(type), tostring(index), {} end
        print(collectgarbage('isrunning'))";
    prints(code, "false\n");
}

#[test]
fn a_message_handler_is_not_called_for_want_of_memory() {
    prints(
        "print(xpcall(string.rep, print, 'x', 4 * MiB))",
        "false\tnot enough memory\n",
    );
}

#[test]
fn the_limit_holds_in_a_finalizer() {
    let code = "warn('@on')
        setmetatable({}, { __gc = function() local _ = ('x'):rep(4 * MiB) end })
        collectgarbage()";
    prints(code, "Lua warning: error in __gc (not enough memory)\n");
}

#[test]
fn a_result_that_no_memory_could_hold_says_so() {
    let code =
        "print(pcall(string.rep, 'x', (1 << 31) - 1)) print(pcall(string.rep, 'x', 1 << 31))";
    prints(
        code,
        "false\tnot enough memory\nfalse\tresulting string too large\n",
    );
}

#[test]
fn neither_does_a_deep_stack_or_an_object_that_awaits_its_finalizer() {
    for past in [
        "local function down(depth) return depth > 0 and not down(depth - 1) end down(20000)",
        "(function() setmetatable({ ('x'):rep(3 * MiB) }, { __gc = type }) end)()",
    ] {
        prints(&format!("{past} print(#('x'):rep(3 * MiB))"), "3145728\n");
    }
}

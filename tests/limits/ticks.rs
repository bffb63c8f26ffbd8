//! Long work counts as ticks, which is what lets a limit end it.

use moonstep_vm::runner::{Options, Runner};

use crate::state::{new_state, run};

fn ticks_of(lua: &mut Runner, code: &str) -> u64 {
    let before = lua.ticks();
    assert_eq!(run(lua, code), Ok(()), "{code}");
    lua.ticks() - before
}

#[test]
fn long_work_spends_the_same_ticks_each_time() {
    let (mut lua, _) = new_state(Options::default());
    ticks_of(
        &mut lua,
        "collectgarbage('stop')
         long, twin, digits = ('a'):rep(1000000), ('a'):rep(1000000), (' '):rep(1000000) .. 1
         keyed, chain, huge = { [long] = 1 }, {}, {}
         for index = 1, 20 do huge[index] = 1e308 end
         for _ = 1, 1500 do chain = setmetatable({}, { __index = chain, __newindex = chain }) end
         function grow(count) if count > 0 then return count, grow(count - 1) end end
         function copy(...) for _ = 1, 100 do select('#', ...) end end",
    );
    for code in [
        "('a'):rep(30):find('a*a*a*a*b')",
        "('a'):rep(30):match('.-.-.-.-b')",
        "('('):rep(1000):gmatch('%b()')()",
        "long:find('b', 1, true)",
        "long:gsub('a', '')",
        "long:rep(2)",
        "long:sub(2)",
        "long:upper()",
        "long:byte(1, 100000)",
        "('%.1s'):format(long)",
        "('c1000000'):pack('')",
        "utf8.len(long)",
        "utf8.offset(long, #long)",
        "long == twin",
        "long < twin",
        "rawequal(long, twin)",
        "keyed[twin]",
        "rawget(keyed, twin)",
        "rawset(keyed, twin, 1)",
        "next(keyed, twin)",
        "table.sort({ long, twin })",
        "tonumber(digits)",
        "digits + 1",
        "math.abs(digits)",
        "math.tointeger(digits)",
        "os.time { year = digits, month = 1, day = 1 }",
        "utf8.codes('')('', digits)",
        "table.unpack(setmetatable({}, { __len = function() return digits end }))",
        "nil for _ = 2, digits do end",
        "os.date(('%c'):rep(3000))",
        "('%.99f'):rep(20):format(table.unpack(huge))",
        "chain.absent",
        "grow(600)",
        "copy(long:byte(1, 1000))",
        "warn('@on') warn(long)",
        "digits:sub(1, -2):packsize()",
    ] {
        let code = format!("local _ = {code}");
        let ticks = ticks_of(&mut lua, &code);
        assert!(ticks > 1000, "{code} took {ticks} ticks");
        assert_eq!(ticks_of(&mut lua, &code), ticks, "{code}");
    }
}

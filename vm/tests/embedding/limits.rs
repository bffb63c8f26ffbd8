use std::collections::HashMap;
use std::time::Duration;

use moonstep_vm::{
    ByteString, ErrorKind, Function, Lua, Thread, ThreadStatus, UserData, Value, Variadic,
};

use crate::{add_through, both, eval, failure};

/// Ways to go on for ever, and to hide that from the host.
const ENDLESS: [&str; 8] = [
    "while true do end",
    "while true do pcall(spin) end",
    "xpcall(error, spin) escaped = true",
    "coroutine.wrap(function() through(coroutine.wrap(spin)) end)()",
    "ignore(spin) escaped = true",
    "pcall(ignore, ignore, spin) escaped = true",
    "setmetatable({}, {__gc = spin}) collectgarbage() escaped = true",
    "error(setmetatable({}, {__tostring = spin}))",
];

fn prepare(lua: &Lua) {
    add_through(lua).unwrap();
    let ignore = lua.create_function(|lua, (function, argument): (Function, Value)| {
        let _ = function.call::<()>(argument);
        // Not even a new budget lets the script go on.
        lua.set_fuel(None)?;
        lua.set_timeout(None)?;
        let _ = lua.load("escaped = true").exec();
        Ok(())
    });
    lua.globals().set("ignore", ignore.unwrap()).unwrap();
    lua.load("function spin() while true do end end")
        .exec()
        .unwrap();
}

#[test]
fn nothing_swallows_the_end_of_the_fuel_and_new_fuel_starts_afresh() {
    both(|lua| {
        prepare(&lua);
        for code in ENDLESS {
            lua.set_fuel(2000)?;
            assert_eq!(failure(&lua, code).kind(), ErrorKind::OutOfFuel, "{code}");
            lua.set_fuel(2000)?;
            assert!(
                eval::<bool>(&lua, "through(pcall, assert, not escaped)")?,
                "{code}"
            );
        }
        lua.set_fuel(0)?;
        assert_eq!(failure(&lua, "").kind(), ErrorKind::OutOfFuel);
        Ok(())
    });
}

#[test]
fn nothing_swallows_a_time_out() {
    let lua = Lua::new();
    prepare(&lua);
    for code in ENDLESS {
        lua.set_timeout(Duration::from_millis(10)).unwrap();
        assert_eq!(failure(&lua, code).kind(), ErrorKind::TimedOut, "{code}");
        lua.set_timeout(None).unwrap();
        assert!(!eval::<bool>(&lua, "escaped").unwrap(), "{code}");
    }
}

#[test]
fn a_time_out_is_seen_as_soon_as_a_slow_host_function_returns() {
    let lua = Lua::new();
    let slow = lua.create_function(|lua, ()| lua.set_timeout(Duration::ZERO));
    let outcome = lua.load("(...)() escaped = true").call::<()>(slow.unwrap());
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::TimedOut);
    lua.set_timeout(None).unwrap();
    assert!(!eval::<bool>(&lua, "escaped").unwrap());
}

#[test]
fn a_halt_kills_the_coroutines_that_were_running_and_no_others() {
    both(|lua| {
        let code = "local n = 0
            function count() n = n + 1 return n end
            return coroutine.create(function() local m = 5 function get() return m end while true do end end),
                coroutine.create(function() while true do coroutine.yield(count()) end end)";
        let (endless, counter): (Thread, Thread) = eval(&lua, code)?;
        counter.resume::<()>(())?;
        lua.set_fuel(1000)?;
        assert_eq!(
            endless.resume::<()>(()).unwrap_err().kind(),
            ErrorKind::OutOfFuel
        );
        lua.set_fuel(None)?;
        assert_eq!(
            (endless.status()?, counter.resume::<i32>(())?),
            (ThreadStatus::Error, 2)
        );
        endless.close()?;
        assert_eq!(eval::<i32>(&lua, "collectgarbage() return get()")?, 5);
        Ok(())
    });
}

#[test]
fn exit_ends_the_call_and_not_the_process() {
    both(|lua| {
        prepare(&lua);
        for code in [
            "os.exit(3)",
            "pcall(os.exit, 3, true)",
            "ignore(os.exit, 3) escaped = true",
        ] {
            assert_eq!(
                failure(&lua, code).kind(),
                ErrorKind::Exit { code: 3 },
                "{code}"
            );
        }
        assert!(!eval::<bool>(&lua, "escaped")?);
        Ok(())
    });
}

struct Large(#[allow(dead_code)] [u8; 1 << 14]);

impl UserData for Large {}

#[test]
fn the_memory_limit_holds_for_scripts_and_for_the_host() {
    let (lua, limit) = (Lua::new(), 4 << 20);
    lua.set_memory_limit(limit).unwrap();
    let large = lua.create_function(|_, ()| Ok(Large([0; _]))).unwrap();
    lua.globals().set("large", large).unwrap();
    add_through(&lua).unwrap();
    for code in [
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do t = {t} end",
        "through(string.rep, 'x', 1 << 30)",
        "local t = {} for i = 1, 1000 do t[i] = large() end",
    ] {
        assert_eq!(failure(&lua, code).kind(), ErrorKind::OutOfMemory, "{code}");
        assert_eq!(eval::<usize>(&lua, "#('x'):rep(1 << 20)").unwrap(), 1 << 20);
    }
    let error = lua.create_string(vec![0; limit]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    // Each fits only once the one before has been collected.
    for _ in 0..3 {
        lua.create_string(vec![0; limit * 2 / 3]).unwrap();
    }
    lua.set_memory_limit(None).unwrap();
    lua.create_string(vec![0; limit]).unwrap();
}

#[test]
fn copying_a_scripts_data_spends_fuel() {
    let lua = Lua::new();
    let code = "local t = {} for _ = 1, 4 do local u = {} for i = 1, 500 do u[i] = t end t = u end return t";
    lua.set_fuel(20_000).unwrap();
    let error = eval::<Vec<Vec<Vec<Vec<bool>>>>>(&lua, code).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfFuel);
}

#[test]
fn a_copy_of_shared_data_is_held_to_the_memory_limit() {
    let lua = Lua::new();
    lua.set_memory_limit(4 << 20).unwrap();
    let code = "function copies(count, item)
            local list = {}
            for i = 1, count do list[i] = item end
            return list
        end
        text = ('x'):rep(1 << 19)";
    lua.load(code).exec().unwrap();
    for outcome in [
        eval::<Vec<String>>(&lua, "copies(9, text)").map(drop),
        eval::<HashMap<i32, ByteString>>(&lua, "copies(9, text)").map(drop),
        eval::<Variadic<String>>(&lua, "table.unpack(copies(9, text))").map(drop),
        eval::<Vec<Vec<i64>>>(&lua, "copies(1000, copies(1000, 1))").map(drop),
        #[cfg(feature = "serde")]
        (lua.from_value::<Vec<String>>(eval(&lua, "copies(9, text)").unwrap())).map(drop),
    ] {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
    for _ in 0..2 {
        assert_eq!(
            eval::<Vec<String>>(&lua, "copies(7, text)").unwrap().len(),
            7
        );
    }
}

#[test]
fn a_value_that_a_halted_collection_freed_is_dropped_with_the_state() {
    let (lua, drops) = (Lua::new(), crate::Drops::default());
    let (globals, token) = (lua.globals(), drops.token());
    lua.create_function(move |_, ()| globals.set(1, token.0.count()))
        .unwrap();
    lua.set_fuel(0).unwrap();
    assert_eq!(lua.gc_collect().unwrap_err().kind(), ErrorKind::OutOfFuel);
    drop(lua);
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_finalizer_that_never_ends_does_not_hang_the_drop() {
    let (lua, drops) = (Lua::new(), crate::Drops::default());
    let code = "kept = setmetatable({...}, {__gc = function() while true do end end})";
    lua.load(code).call::<()>(drops.token()).unwrap();
    lua.set_fuel(10_000).unwrap();
    drop(lua);
    assert_eq!(drops.count(), 1);
}

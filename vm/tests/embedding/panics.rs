use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use moonstep_vm::host::{ExitStatus, FileHandle, Host, HostError, SystemHost};
use moonstep_vm::{
    FromLua, Function, IntoLua, Lua, LuaOptions, Result, StdLib, UserData, UserDataMethods, Value,
};

use crate::{Drops, add_through, both, eval};

/// Panics without printing anything.
fn explode<T>() -> T {
    resume_unwind(Box::new("boom"))
}

#[track_caller]
fn assert_explodes<T>(action: impl FnOnce() -> T) {
    let panic = catch_unwind(AssertUnwindSafe(action)).err();
    assert_eq!(panic.expect("no panic").downcast_ref(), Some(&"boom"));
}

#[track_caller]
fn assert_usable(lua: &Lua) {
    let code = "local finalized
        setmetatable({}, {__gc = function() finalized = true end})
        collectgarbage()
        local function dive(n) return n == 0 or through(dive, n - 1) end
        return finalized and not escaped and select(2, coroutine.running()) and dive(195)";
    assert!(eval::<bool>(lua, code).unwrap());
}

#[test]
fn no_script_can_catch_a_panic() {
    both(|lua| {
        add_through(&lua)?;
        lua.globals().set(
            "boom",
            lua.create_function(|_, ()| explode::<Result<()>>())?,
        )?;
        for code in [
            "pcall(boom)",
            "xpcall(error, boom)",
            "pcall(through, pcall, through, boom)",
            "coroutine.resume(coroutine.create(function() table.sort({1, 2}, boom) end))",
            "setmetatable({}, {__gc = boom}) collectgarbage()",
            "local _ <close> = setmetatable({}, {__close = function() escaped = true end}) boom()",
        ] {
            assert_explodes(|| lua.load(format!("{code} escaped = true")).exec());
            assert_usable(&lua);
        }
        Ok(())
    });
}

#[test]
fn a_host_function_can_catch_one_and_let_its_caller_go_on() {
    both(|lua| {
        let boom = lua.create_function(|_, ()| explode::<Result<()>>())?;
        let shield = lua.create_function(|_, function: Function| {
            assert_explodes(|| function.call::<()>(()));
            Ok(2)
        })?;
        let code = "local shield, boom = ...
            return coroutine.wrap(function(a) coroutine.yield(a + shield(coroutine.wrap(boom))) end)(1)";
        assert_eq!(lua.load(code).call::<i32>((shield, boom))?, 3);
        Ok(())
    });
}

struct Unconvertible;

impl IntoLua for Unconvertible {
    fn into_lua(self, _: &Lua) -> Result<Value> {
        explode()
    }
}

impl FromLua for Unconvertible {
    fn from_lua(_: Value, _: &Lua) -> Result<Self> {
        explode()
    }
}

#[test]
fn a_conversion_may_panic() {
    both(|lua| {
        add_through(&lua)?;
        assert_explodes(|| lua.load("").call::<()>((1, Unconvertible)));
        assert_explodes(|| eval::<Unconvertible>(&lua, "1"));
        let takes = lua.create_function(|_, _: Unconvertible| Ok(()))?;
        assert_explodes(|| lua.load("pcall(...)").call::<()>(takes));
        assert_usable(&lua);
        Ok(())
    });
}

struct Bomb;

impl UserData for Bomb {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_mut("trip", |_, _, ()| explode::<Result<()>>());
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        explode()
    }
}

#[test]
fn a_destructor_that_panics_keeps_no_other_from_running() {
    both(|lua| {
        add_through(&lua)?;
        let drops = Drops::default();
        let fill = || {
            lua.load("kept = {...}")
                .call::<()>((drops.token(), Bomb, Bomb, drops.token()))
        };
        fill()?;
        // The borrow ends with the panic, or the second call would be refused.
        (0..2).for_each(|_| assert_explodes(|| lua.load("kept[2]:trip()").exec()));
        assert_explodes(|| {
            lua.load("kept = nil pcall(collectgarbage) escaped = true")
                .exec()
        });
        assert_eq!(drops.count(), 2);
        assert_usable(&lua);
        fill()?;
        assert_explodes(|| drop(lua));
        assert_eq!(drops.count(), 4);
        Ok(())
    });
}

struct Unwritable(SystemHost);

impl Host for Unwritable {
    fn write(&mut self, _: FileHandle, _: &[u8]) -> Result<(), HostError> {
        explode()
    }

    fn flush(&mut self, file: FileHandle) -> Result<(), HostError> {
        self.0.flush(file)
    }

    fn close(&mut self, file: FileHandle) -> Result<Option<ExitStatus>, HostError> {
        self.0.close(file)
    }

    fn execute(&mut self, command: &[u8]) -> Result<ExitStatus, HostError> {
        self.0.execute(command)
    }

    moonstep_vm::forward_to_host!(this => this.0);
}

#[test]
fn the_states_own_host_may_panic() {
    let options = LuaOptions::new().host(Unwritable(SystemHost::new()));
    let lua = Lua::new_with(StdLib::ALL_SAFE, options).unwrap();
    add_through(&lua).unwrap();
    for code in [
        "pcall(through, coroutine.wrap(function() string.gsub('a', '.', print) end))",
        "setmetatable({}, {__gc = print}) collectgarbage()",
    ] {
        assert_explodes(|| lua.load(code).exec());
        assert_usable(&lua);
    }
}

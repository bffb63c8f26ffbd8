use std::cell::RefCell;
use std::rc::Rc;

use moonstep_vm::{AnyUserData, ErrorKind, Function, Lua, LuaString, Table, UserData, Value};

use crate::{Drops, Token, both, eval};

/// Runs a closure when it is dropped.
struct OnDrop(Option<Box<dyn FnOnce()>>);

impl UserData for OnDrop {}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

#[test]
fn a_handle_keeps_its_value_until_its_last_clone_is_dropped() {
    both(|lua| {
        let weak: Table = eval(&lua, "setmetatable({}, {__mode = 'v'})")?;
        let tables: Vec<Table> = (0..40)
            .map(|n| lua.create_sequence_from([n]).unwrap())
            .collect();
        tables.iter().try_for_each(|table| weak.push(table))?;
        let kept: Vec<Table> = tables.iter().step_by(4).cloned().collect();
        drop(tables);
        lua.gc_collect()?;
        assert_eq!(weak.pairs::<Value, Value>().count(), 10);
        for (n, table) in (0..).step_by(4).zip(kept) {
            assert_eq!(table.get::<i32>(1)?, n);
        }
        Ok(())
    });
}

#[test]
fn rust_values_are_dropped_once_when_collected_or_with_the_state() {
    both(|lua| {
        let drops = Drops::default();
        let closure = |token: Token| lua.create_function(move |_, ()| Ok(token.0.count()));
        lua.globals().set("f", closure(drops.token())?)?;
        lua.globals().set("u", drops.token())?;
        closure(drops.token())?;
        lua.create_userdata(drops.token())?;
        assert_eq!(eval::<usize>(&lua, "collectgarbage() return f()")?, 2);
        drop(eval::<AnyUserData>(&lua, "u")?.take::<Token>()?);
        assert_eq!(drops.count(), 3);
        drop(lua);
        assert_eq!((drops.count(), Rc::strong_count(&drops.0)), (4, 1));
        Ok(())
    });
}

#[test]
fn a_value_outlasts_the_finalizers_that_can_reach_it() {
    both(|lua| {
        let drops = Drops::default();
        let is_whole =
            lua.create_function(|_, data: AnyUserData| Ok(data.borrow::<Token>().is_ok()))?;
        let code = "local data, is_whole = ...
            setmetatable({}, {__gc = function() was_whole, risen = is_whole(data), data end})";
        lua.load(code).call::<()>((drops.token(), is_whole))?;
        lua.gc_collect()?;
        lua.gc_collect()?;
        assert_eq!((eval::<bool>(&lua, "was_whole")?, drops.count()), (true, 0));
        lua.load("risen = nil collectgarbage()").exec()?;
        assert_eq!(drops.count(), 1);
        Ok(())
    });
}

#[test]
fn dropping_the_state_runs_finalizers_and_ends_cycles_through_handles() {
    both(|lua| {
        let drops = Drops::default();
        let (globals, token, late) = (lua.globals(), drops.token(), drops.clone());
        let last_words = lua.create_function(move |_, ()| {
            assert_eq!(token.0.count(), 0);
            globals.set("late", late.token())
        })?;
        lua.load("kept = setmetatable({}, {__gc = ...})")
            .call::<()>(last_words)?;
        drop(lua);
        assert_eq!((drops.count(), Rc::strong_count(&drops.0)), (2, 1));
        Ok(())
    });
}

#[test]
fn handles_and_borrows_outlive_their_state_safely() {
    both(|lua| {
        let drops = Drops::default();
        let (table, function, text): (Table, Function, LuaString) =
            eval(&lua, "{}, print, ('x'):rep(9000)")?;
        let data = lua.create_userdata(drops.token())?;
        let (borrowed, bytes) = (data.borrow_mut::<Token>()?, text.as_bytes());
        drop(lua);
        assert_eq!((bytes, borrowed.0.count()), (&[b'x'; 9000][..], 0));
        drop(borrowed);
        assert_eq!(drops.count(), 1);
        for outcome in [
            table.clone().set(1, 1),
            function.call(()),
            data.borrow::<Token>().map(drop),
        ] {
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Closed);
        }
        assert_eq!(
            table
                .pairs::<Value, Value>()
                .map(|pair| pair.is_err())
                .collect::<Vec<_>>(),
            [true]
        );
        Ok(())
    });
}

#[test]
fn another_states_handle_is_refused() {
    both(|lua| {
        let other = Lua::new();
        let (table, function): (Table, Function) = eval(&other, "{}, function() return 7 end")?;
        let (returned, called) = (table.clone(), function.clone());
        for outcome in [
            lua.globals().set("t", &table),
            lua.globals().set_metatable(Some(table.clone())),
            lua.load("").set_environment(table).exec(),
            lua.create_thread(function).map(drop),
            lua.create_function(move |_, ()| Ok(returned.clone()))?
                .call(()),
        ] {
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::ForeignHandle);
        }
        let bridge = lua.create_function(move |_, ()| called.call::<i32>(()))?;
        assert_eq!(bridge.call::<i32>(())?, 7);
        Ok(())
    });
}

#[test]
fn a_state_that_is_dropped_while_it_runs_closes_when_the_call_ends() {
    both(|lua| {
        let (drops, owner) = (Drops::default(), Rc::new(RefCell::new(None::<Lua>)));
        let shared = Rc::clone(&owner);
        lua.globals().set("u", drops.token())?;
        let quit = lua.create_function(move |_, ()| Ok(shared.take().is_some()))?;
        let main = lua
            .load("return (...)() and #('x'):rep(100)")
            .into_function()?;
        owner.replace(Some(lua));
        assert_eq!((main.call::<i32>(&quit)?, drops.count()), (100, 1));
        assert_eq!(main.call::<()>(()).unwrap_err().kind(), ErrorKind::Closed);
        Ok(())
    });
}

#[test]
fn a_destructor_may_drop_handles_but_not_use_the_state() {
    both(|lua| {
        let (drops, seen) = (Drops::default(), Rc::new(RefCell::new(Vec::new())));
        let meddler = || {
            let (inner, seen) = (
                lua.create_sequence_from([drops.token()]).unwrap(),
                Rc::clone(&seen),
            );
            OnDrop(Some(Box::new(move || {
                seen.borrow_mut()
                    .push(inner.clone().len().unwrap_err().kind())
            })))
        };
        lua.create_userdata(meddler())?;
        lua.globals().set("kept", meddler())?;
        lua.gc_collect()?;
        lua.gc_collect()?;
        assert_eq!(drops.count(), 1);
        drop(lua);
        assert_eq!(
            (drops.count(), &seen.borrow()[..]),
            (2, &[ErrorKind::Busy, ErrorKind::Closed][..])
        );
        Ok(())
    });
}

#[test]
fn garbage_is_collected_though_no_script_allocates() {
    let lua = Lua::new();
    let ignore = lua.load("").into_function().unwrap();
    let text = "x".repeat(1000);
    for _ in 0..20_000 {
        ignore.call::<()>(&text).unwrap();
        lua.create_function(|_, ()| Ok(())).unwrap();
    }
    assert!(lua.used_memory().unwrap() < 5 << 20);
}

use moonstep_vm::{ErrorKind, Function, Table, Variadic};

use crate::{add_through, both, eval, failure, on_small_stack};

#[test]
fn a_closure_takes_arguments_and_gives_results() {
    both(|lua| {
        let offset = 100;
        let split = lua.create_function(move |_, (text, at): (String, Option<usize>)| {
            let (left, right) = text.split_at(at.unwrap_or(1));
            Ok((left.to_owned(), right.to_owned(), offset))
        })?;
        lua.globals().set("split", split)?;
        lua.globals()
            .set("none", lua.create_function(|_, ()| Ok(()))?)?;
        let many = lua.create_function(|_, count: i64| Ok(Variadic::from_iter(0..count)))?;
        lua.globals().set("many", many)?;
        let joined: String = eval(&lua, "table.concat({split('abc')}, '|') .. split('abc', 2)")?;
        assert_eq!(joined, "a|bc|100ab");
        let counts = "select('#', none(1, 2)), select('#', many(3000)), (none(1))";
        assert_eq!(
            eval::<(i32, i32, Option<i32>)>(&lua, counts)?,
            (0, 3000, None)
        );
        Ok(())
    });
}

#[test]
fn a_bad_argument_is_worded_as_the_librarys_are() {
    both(|lua| {
        let paint = lua.create_function(|_, _: (Table, Variadic<u8>)| Ok(()))?;
        lua.globals().set("paint", paint)?;
        let error = failure(&lua, "paint({}, 1, 300) return");
        assert_eq!(error.kind(), ErrorKind::Conversion);
        assert_eq!(
            error.message(),
            "test:1: bad argument #3 to 'paint' (300 is out of range for u8)"
        );
        let caught: String = eval(&lua, "select(2, pcall(paint, 5))")?;
        assert_eq!(
            caught,
            "bad argument #1 to 'paint' (table expected, got number)"
        );
        Ok(())
    });
}

#[test]
fn a_mutable_closure_cannot_call_itself() {
    both(|lua| {
        let mut calls = 0;
        let count = lua.create_function_mut(move |_, inner: Option<Function>| {
            calls += 1;
            inner.map_or(Ok(calls), |inner| inner.call(()))
        })?;
        assert_eq!(
            count.call::<i32>(&count).unwrap_err().kind(),
            ErrorKind::Borrowed
        );
        assert_eq!(count.call::<i32>(())?, 2);
        Ok(())
    });
}

#[test]
fn a_host_function_works_wherever_a_function_does() {
    both(|lua| {
        add_through(&lua)?;
        let less = lua.create_function(|_, (left, right): (i32, i32)| Ok(left > right))?;
        let wrap =
            lua.create_function(|lua, text: String| lua.create_string(format!("<{text}>")))?;
        let code = "local less, wrap = ...
            local list = {1, 3, 2}
            table.sort(list, less)
            local inner = coroutine.wrap(function(a) return through(wrap, coroutine.yield(wrap(a))) end)
            return table.concat(list) .. ('ab'):gsub('.', wrap) .. inner('c') .. inner('d')";
        assert_eq!(
            lua.load(code).call::<String>((less, wrap))?,
            "321<a><b><c><d>"
        );
        let error = failure(&lua, "coroutine.wrap(through)(coroutine.yield)");
        assert!(
            error
                .message()
                .ends_with("attempt to yield across a C-call boundary")
        );
        Ok(())
    });
}

#[test]
fn recursion_through_the_host_overflows_cleanly_on_a_small_stack() {
    on_small_stack(|| {
        both(|lua| {
            add_through(&lua)?;
            lua.load("function dive(n) return n == 0 and 0 or 1 + through(dive, n - 1) end")
                .exec()?;
            assert_eq!(eval::<i32>(&lua, "dive(190)")?, 190);
            let error = failure(&lua, "dive(-1)");
            assert!(error.message().contains("C stack overflow"), "{error}");
            assert!(!eval::<bool>(&lua, "pcall(dive, -1)")?);
            assert_eq!(eval::<i32>(&lua, "dive(190)")?, 190);
            Ok(())
        })
    });
}

use std::num::ParseIntError;

use moonstep_vm::{Error, ErrorKind, Function, Lua, Table, Value};

use crate::{add_through, both, eval, failure};

#[test]
fn an_error_has_its_message_and_traceback_apart() {
    both(|lua| {
        let error = failure(&lua, "local function inner() error('no') end\ninner()");
        assert_eq!(
            (error.kind(), error.message()),
            (ErrorKind::Runtime, "test:1: no")
        );
        let levels = "stack traceback:\n\t[C]: in function 'error'\n\t\
            test:1: in local 'inner'\n\ttest:2: in main chunk\n\t[C]: in ?";
        assert_eq!(error.traceback(), Some(levels));
        assert_eq!(error.to_string(), format!("test:1: no\n{levels}"));
        let _: Box<dyn std::error::Error + Send + Sync> = error.into();
        Ok(())
    });
}

#[test]
fn a_rust_error_survives_a_trip_through_lua() {
    both(|lua| {
        add_through(&lua)?;
        let parse =
            lua.create_function(|_, text: String| text.parse::<i32>().map_err(Error::external))?;
        lua.globals().set("parse", parse)?;
        let expected = "x".parse::<i32>().unwrap_err();
        for code in [
            "parse('x')",
            "through(through, parse, 'x')",
            "error(select(2, pcall(parse, 'x')))",
            "coroutine.wrap(parse)('x')",
        ] {
            let error = failure(&lua, code);
            assert_eq!(error.kind(), ErrorKind::External, "{code}");
            assert_eq!(
                error.downcast_ref::<ParseIntError>(),
                Some(&expected),
                "{code}"
            );
            assert!(error.traceback().is_some(), "{code}");
        }
        let seen: String = eval(
            &lua,
            "local _, e = pcall(parse, 'x') return tostring(e) .. 1 .. e .. '!'",
        )?;
        assert_eq!(seen, format!("{expected}1{expected}!"));
        Ok(())
    });
}

#[test]
fn a_runtime_error_is_a_string_with_the_place_of_the_call() {
    both(|lua| {
        let refuse = lua.create_function(|_, ()| Err::<(), _>(Error::runtime("no way")))?;
        lua.globals().set("refuse", refuse)?;
        let caught: String = eval(&lua, "select(2, pcall(function()\nrefuse() end))")?;
        assert_eq!(caught, "test:2: no way");
        Ok(())
    });
}

#[test]
fn a_scripts_error_comes_back_out_of_a_host_function_unchanged() {
    both(|lua| {
        add_through(&lua)?;
        let code = "for _, value in ipairs {{}, 'text', '\\xff', 42, false, print} do
                assert(rawequal(value, select(2, pcall(through, through, error, value, 0))))
            end
            return select(2, pcall(through, error)) == nil";
        assert!(eval::<bool>(&lua, code)?);

        lua.load("function deep() error('no') end")
            .set_name("=deep")
            .exec()?;
        let error = failure(&lua, "through(deep)");
        assert_eq!(error.message(), "deep:1: no");
        let traceback = error.traceback().unwrap();
        assert!(
            traceback.contains("'deep'") && traceback.contains("'through'"),
            "{error}"
        );

        // The traceback of one that was caught is not given to a later one that looks the same.
        let error = failure(&lua, "pcall(through, deep) deep()");
        assert!(!error.traceback().unwrap().contains("'through'"), "{error}");
        Ok(())
    });
}

#[test]
fn an_error_object_is_described_and_kept_while_its_error_is() {
    both(|lua| {
        let weak: Table = eval(&lua, "weak = setmetatable({}, {__mode = 'v'}) return weak")?;
        let error = failure(&lua, "local e = {code = 404} weak[1] = e error(e)");
        assert_eq!(error.message(), "(error object is a table value)");
        lua.gc_collect()?;
        assert_eq!(
            lua.unpack::<Table>(lua.error_value(&error).unwrap())?
                .get::<i32>("code")?,
            404
        );
        assert_eq!(Lua::new().error_value(&error), None);
        drop(error);
        lua.gc_collect()?;
        assert_eq!(weak.get::<Value>(1)?, Value::Nil);

        let described = "error(setmetatable({}, {__tostring = function() return 'mine' end}))";
        assert_eq!(failure(&lua, described).message(), "mine");
        let endless = "error(setmetatable({}, {__tostring = error}))";
        assert_eq!(
            failure(&lua, endless).message(),
            "(error object is a table value)"
        );
        Ok(())
    });
}

#[test]
fn variables_are_closed_with_the_error_as_it_was_raised() {
    both(|lua| {
        let ignore =
            lua.create_function(|_, function: Function| Ok(function.call::<()>(()).is_err()))?;
        lua.globals().set("ignore", ignore)?;
        let code = "local _ <close> = setmetatable({}, {__close = function(_, e)
                seen = e
                ignore(function() error('other') end)
            end})
            local function outer() error('first', 0) end
            outer()";
        let error = failure(&lua, code);
        assert_eq!(
            (error.message(), &*lua.globals().get::<String>("seen")?),
            ("first", "first")
        );
        assert!(
            error.traceback().unwrap().contains("local 'outer'"),
            "{error}"
        );
        Ok(())
    });
}

#[test]
fn endless_recursion_is_an_ordinary_error() {
    let lua = Lua::new();
    let error = failure(&lua, "local function f() return 1 + f() end f()");
    assert_eq!(error.message(), "test:1: stack overflow");
    assert!(error.traceback().unwrap().lines().count() < 30);
    assert_eq!(eval::<i32>(&lua, "1").unwrap(), 1);
}

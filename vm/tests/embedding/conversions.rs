use std::collections::{BTreeMap, HashMap};

use moonstep_vm::{
    ByteString, ErrorKind, FromLua, FromLuaMulti, IntoLua, Lua, LuaString, MAX_HOST_NESTING,
    MultiValue, Result, Table, Value, Variadic,
};

use crate::{both, eval, on_small_stack};

#[track_caller]
fn refusal<T: FromLuaMulti + std::fmt::Debug>(lua: &Lua, code: &str) -> String {
    let error = eval::<T>(lua, code).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Conversion);
    error.message().to_owned()
}

#[test]
fn numbers_must_fit() {
    both(|lua| {
        assert_eq!(
            eval::<(u8, i8, u8, i64)>(&lua, "255, -128, 2.0, ' 0x10 '")?,
            (255, -128, 2, 16)
        );
        assert_eq!(
            eval::<(f64, f64, f32)>(&lua, "1, '2.5', 1/0")?,
            (1.0, 2.5, f32::INFINITY)
        );
        assert_eq!(refusal::<u8>(&lua, "256"), "256 is out of range for u8");
        assert_eq!(refusal::<usize>(&lua, "-1"), "-1 is out of range for usize");
        assert_eq!(refusal::<f32>(&lua, "1e39"), "1e39 is out of range for f32");
        for inexact in ["1.5", "2^63", "0/0"] {
            assert_eq!(
                refusal::<i64>(&lua, inexact),
                "number has no integer representation"
            );
        }
        assert_eq!(refusal::<f64>(&lua, "'one'"), "number expected, got string");
        assert_eq!(lua.pack(i64::MAX as u64)?, Value::Integer(i64::MAX));
        let error = lua.globals().set("x", i64::MAX as u64 + 1).unwrap_err();
        assert_eq!(
            error.message(),
            "9223372036854775808 is out of range for a Lua integer"
        );
        Ok(())
    });
}

#[test]
fn strings_are_bytes() {
    both(|lua| {
        let bytes = ByteString(b"a\0\xff".repeat(30));
        assert_eq!(lua.load("return ...").call::<ByteString>(&bytes)?, bytes);
        assert_eq!(
            eval::<(String, String)>(&lua, "12, 1.0")?,
            ("12".into(), "1.0".into())
        );
        assert_eq!(
            refusal::<String>(&lua, "'a\\xff'"),
            "string is not valid UTF-8 at byte 2"
        );
        assert_eq!(refusal::<String>(&lua, "{}"), "string expected, got table");
        let string: LuaString = eval(&lua, "'a\\xff'")?;
        assert_eq!(string, b"a\xff");
        assert_eq!(
            format!("{string:?} {}", string.to_string_lossy()),
            "b\"a\\xff\" a\u{fffd}"
        );
        assert_eq!(
            lua.to_string(eval::<Value>(
                &lua,
                "setmetatable({}, {__tostring = function() return 'mine' end})"
            )?)?,
            "mine"
        );
        Ok(())
    });
}

#[test]
fn a_copy_that_would_lose_data_is_refused() {
    let lua = Lua::new();
    for code in ["{1, 2, x = 3}", "{1, [1000] = 2}", "{[0] = 0, 1, 2}"] {
        let expected = "list expected, got a table with other keys";
        assert_eq!(refusal::<Vec<Option<i32>>>(&lua, code), expected);
        assert_eq!(refusal::<[i32; 2]>(&lua, code), expected);
    }
    let cleared = "local t = {1, 2, x = 3} t.x = nil return setmetatable(t, {__len = rawlen})";
    assert_eq!(eval::<Vec<i32>>(&lua, cleared).unwrap(), [1, 2]);
    for name in ["__len", "__pairs"] {
        let code = format!("setmetatable({{}}, {{__index = {{1}}, {name} = print}})");
        let expected = format!("cannot copy a proxy, whose contents only its {name} knows");
        assert_eq!(refusal::<Vec<i32>>(&lua, &code), expected);
        assert_eq!(refusal::<HashMap<i32, i32>>(&lua, &code), expected);
    }
    for metatable in [
        "{__index = {1}}",
        "{__index = {a = 1}, __newindex = error}",
        "{__index = print, __newindex = print}",
    ] {
        let refusal =
            refusal::<HashMap<String, i32>>(&lua, &format!("setmetatable({{}}, {metatable})"));
        assert!(refusal.ends_with("only its __index knows"), "{metatable}");
    }
    for class in [
        "C.__index = {limit = 1}",
        "C.__index = print",
        "C.__index, C.__newindex = {push = print}, rawset",
        "C.__index, C.__newindex, C.limit = C, rawset, 1",
    ] {
        let empty = format!("local C = {{}} {class} return setmetatable({{}}, C)");
        assert_eq!(eval::<Vec<i32>>(&lua, &empty).unwrap(), [0; 0], "{class}");
    }
    let longer = "setmetatable({1}, {__index = {1, 2}, __len = function() return 2 end})";
    assert!(refusal::<Vec<i32>>(&lua, longer).ends_with("only its __len knows"));
    let showing = |shown| {
        format!("setmetatable({{a = 1, b = 2}}, {{__pairs = function() return next, {shown} end}})")
    };
    for shown in ["{a = 1}", "{a = 1, b = 3}", "{a = 1, b = 2, c = 3}"] {
        let refusal = refusal::<HashMap<String, i32>>(&lua, &showing(shown));
        assert!(refusal.ends_with("only its __pairs knows"), "{shown}");
    }
    let ordered: HashMap<String, i32> = eval(&lua, &showing("{b = 2, a = 1}")).unwrap();
    assert_eq!((ordered["a"], ordered["b"]), (1, 2));
}

#[test]
fn lists_and_maps_are_copied() {
    both(|lua| {
        let echo = lua.load("return ...").into_function()?;
        let nested = vec![vec![1, 2], vec![], vec![3]];
        assert_eq!(echo.call::<Vec<Vec<i32>>>(nested.clone())?, nested);
        assert_eq!(echo.call::<[String; 2]>(&["a", "b"][..])?, ["a", "b"]);
        let map = HashMap::from([("a".to_owned(), 1.5), ("b".to_owned(), 2.5)]);
        assert_eq!(echo.call::<HashMap<String, f64>>(map.clone())?, map);
        assert_eq!(
            eval::<Vec<Option<i32>>>(&lua, "{1, nil, 3}")?,
            [Some(1), None, Some(3)]
        );
        assert_eq!(
            refusal::<Vec<Vec<i32>>>(&lua, "{{1}, {2, true}}"),
            "item 2: item 2: number expected, got boolean"
        );
        assert_eq!(
            refusal::<[i32; 2]>(&lua, "{1, 2, 3}"),
            "2 items expected, got 3"
        );
        assert_eq!(
            refusal::<BTreeMap<String, i32>>(&lua, "{1, ['1'] = 2}"),
            "two keys convert to the same one"
        );
        Ok(())
    });
}

#[test]
fn missing_values_are_nil_and_extra_ones_are_dropped() {
    both(|lua| {
        assert_eq!(
            eval::<(i32, Option<i32>, bool)>(&lua, "1")?,
            (1, None, false)
        );
        assert_eq!(eval::<i32>(&lua, "1, 2, 3")?, 1);
        let (first, rest) = eval::<(String, Variadic<i32>)>(&lua, "'a', 1, 2")?;
        assert_eq!((&*first, rest.0), ("a", vec![1, 2]));
        assert_eq!(eval::<MultiValue>(&lua, "nil, nil")?.len(), 2);
        assert!(eval::<(Value, Value, MultiValue)>(&lua, "1")?.2.is_empty());
        let count = lua.load("return select('#', ...)").into_function()?;
        assert_eq!(
            count.call::<i32>((1, None::<i32>, Variadic(vec![0; 5000])))?,
            5002
        );
        Ok(())
    });
    let lua = Lua::new();
    let error = lua.load("").call::<()>(Variadic(vec![true; 1_000_001]));
    assert_eq!(error.unwrap_err().message(), "stack overflow");
    assert_eq!(eval::<i32>(&lua, "1").unwrap(), 1);
}

#[test]
fn values_compare_as_rawequal_does() {
    both(|lua| {
        let values: MultiValue = eval(&lua, "1, 1.0, ('x'):rep(99), ('x'):rep(99), {}, {}, 0/0")?;
        assert!(values[0] == values[1] && values[2] == values[3] && values[4] == values[4].clone());
        assert!(values[4] != values[5] && values[6] != values[6].clone());
        assert_ne!(Value::Integer(i64::MAX), Value::Number(i64::MAX as f64));
        assert_ne!(lua.globals(), Lua::new().globals());
        Ok(())
    });
}

#[derive(Debug, PartialEq)]
struct Chain(Option<Box<Chain>>);

impl FromLua for Chain {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let next: Option<Self> = Table::from_lua(value, lua)?.get("next")?;
        Ok(Self(next.map(Box::new)))
    }
}

impl IntoLua for Chain {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        let next = self.0.map(|next| ("next", *next));
        lua.create_table_from(next).map(Value::Table)
    }
}

#[test]
fn a_hosts_own_conversions_nest_up_to_a_limit() {
    on_small_stack(|| {
        both(|lua| {
            let chain = |length| (1..length).fold(Chain(None), |it, _| Chain(Some(it.into())));
            let echo = lua.load("return ...").into_function()?;
            assert_eq!(
                echo.call::<Chain>(chain(MAX_HOST_NESTING))?,
                chain(MAX_HOST_NESTING)
            );
            let too_long = echo.call::<()>(chain(MAX_HOST_NESTING + 1));
            let cyclic = eval::<Chain>(&lua, "local t = {} t.next = t return t");
            for error in [too_long.unwrap_err(), cyclic.unwrap_err()] {
                assert!(error.message().starts_with("C stack overflow"), "{error}");
            }
            Ok(())
        })
    });
}

#[test]
fn only_a_boolean_is_one_as_it_stands() {
    let values = [Value::Boolean(false), Value::Nil, Value::Integer(1)];
    assert_eq!(values.map(|it| it.as_boolean()), [Some(false), None, None]);
}

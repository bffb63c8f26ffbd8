use moonstep_vm::{Result, Table, Value};

use crate::{both, eval};

#[test]
fn metamethods_apply_unless_an_operation_is_raw() {
    both(|lua| {
        let (proxy, log): (Table, Table) = eval(
            &lua,
            "local log = {}
            return setmetatable({own = 1}, {
                __index = function(_, key) return key .. '?' end,
                __newindex = function(_, key, value) log[key] = value end,
                __len = function() return 41 end,
            }), log",
        )?;
        assert_eq!(
            (proxy.get::<i32>("own")?, proxy.get::<String>("a")?),
            (1, "a?".into())
        );
        assert_eq!(proxy.raw_get::<Value>("a")?, Value::Nil);
        proxy.set("b", 2)?;
        proxy.raw_set("c", 3)?;
        proxy.push("last")?;
        assert_eq!(
            (log.get::<i32>("b")?, log.get::<String>(42)?),
            (2, "last".into())
        );
        assert_eq!(
            (proxy.len()?, proxy.raw_len()?, log.contains_key("c")?),
            (41, 0, false)
        );

        log.set_metatable(proxy.metatable()?)?;
        proxy.set_metatable(None)?;
        assert_eq!(
            (log.get::<String>("z")?, proxy.contains_key("z")?),
            ("z?".into(), false)
        );
        Ok(())
    });
}

#[test]
fn a_failure_in_a_table_operation_is_an_error() {
    both(|lua| {
        let table = lua.create_table()?;
        assert_eq!(
            table.set(Value::Nil, 1).unwrap_err().message(),
            "table index is nil"
        );
        assert_eq!(
            table.raw_set(f64::NAN, 1).unwrap_err().message(),
            "table index is NaN"
        );
        let strict: Table = eval(
            &lua,
            "setmetatable({}, {__index = function() error('no') end})",
        )?;
        let error = strict.get::<Value>("x").unwrap_err();
        assert_eq!(error.message(), "test:1: no");
        assert!(error.traceback().is_some());
        Ok(())
    });
}

#[test]
fn a_list_grows_and_shrinks() {
    both(|lua| {
        let list = lua.create_sequence_from(["a", "b"])?;
        list.push("c")?;
        list.set("other", true)?;
        let items: Result<Vec<String>> = list.sequence_values().collect();
        assert_eq!(items?, ["a", "b", "c"]);
        let popped: Result<Vec<Option<String>>> = (0..4).map(|_| list.pop()).collect();
        assert_eq!(
            popped?,
            [Some("c".into()), Some("b".into()), Some("a".into()), None]
        );
        Ok(())
    });
}

#[test]
fn a_traversal_may_clear_fields_and_pass_over_what_does_not_convert() {
    both(|lua| {
        let table: Table = eval(
            &lua,
            "local t = {} for i = 1, 50 do t['k' .. i] = i end t.k7 = {} return t",
        )?;
        let (mut sum, mut failures) = (0, 0);
        for pair in table.pairs::<String, i32>() {
            let Ok((key, value)) = pair else {
                failures += 1;
                continue;
            };
            sum += value;
            table.set(key, Value::Nil)?;
            lua.gc_collect()?;
        }
        assert_eq!((sum, failures), (50 * 51 / 2 - 7, 1));
        assert_eq!(table.pairs::<Value, Value>().count(), 1);
        Ok(())
    });
}

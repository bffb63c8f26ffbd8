use std::collections::BTreeMap;

use moonstep_vm::{ErrorKind, Lua, MAX_SERDE_NESTING, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{both, eval, on_small_stack};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Level {
    name: String,
    size: (u8, f32),
    boss: Option<char>,
    slots: Vec<Option<i32>>,
    shapes: Vec<Shape>,
    doors: BTreeMap<i32, Option<bool>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(Option<f64>),
    Line(i32, i32),
    Box { side: u64 },
}

fn read<T: DeserializeOwned>(lua: &Lua, code: &str) -> Result<T> {
    lua.from_value(eval(lua, code)?)
}

#[test]
fn a_value_comes_back_as_it_went() {
    both(|lua| {
        let level = Level {
            name: "cave".into(),
            size: (3, 0.5),
            boss: None,
            slots: vec![None, Some(1), None],
            shapes: vec![
                Shape::Dot,
                Shape::Circle(None),
                Shape::Line(1, 2),
                Shape::Box { side: 4 },
            ],
            doors: BTreeMap::from([(1, Some(true)), (2, None)]),
        };
        let value = lua.to_value(&level)?;
        let code = "local level, null = ...
            return level.boss == nil and #level.slots == 3 and level.slots[1] == null
                and level.shapes[1] == 'Dot' and level.shapes[4].Box.side == 4";
        assert!(lua.load(code).call::<bool>((&value, lua.null()?))?);
        assert_eq!(lua.from_value::<Level>(value)?, level);

        let document = json!({"list": [], "map": {}, "none": null, "mixed": [1, 1.0, "a", [null]]});
        assert_eq!(lua.from_value::<Json>(lua.to_value(&document)?)?, document);
        Ok(())
    });
}

#[test]
fn a_mistake_is_found_by_its_place() {
    let lua = Lua::new();
    let refusal = |code| read::<BTreeMap<String, Vec<(u8, Shape)>>>(&lua, code).unwrap_err();
    for (code, message) in [
        (
            "{a = {{2.0, 'Dot'}, {256}}}",
            "field \"a\": item 2: item 1: invalid value: integer `256`, expected u8",
        ),
        (
            "{a = {{1, 'Dot', 3}}}",
            "field \"a\": item 1: 2 items expected, got 3",
        ),
        (
            "{a = {x = 1}}",
            "field \"a\": list expected, got a table with other keys",
        ),
        (
            "{a = {{1, 'Dot'}, [1000] = {2, 'Dot'}}}",
            "field \"a\": list expected, got a table with other keys",
        ),
        (
            "{a = setmetatable({}, {__len = print})}",
            "field \"a\": cannot copy a proxy, whose contents only its __len knows",
        ),
        (
            "{a = {{print}}}",
            "field \"a\": item 1: item 1: data expected, got function",
        ),
        (
            "{a = {{1, {}}}}",
            "field \"a\": item 1: item 2: a variant's table must have exactly one key",
        ),
    ] {
        assert_eq!(
            (refusal(code).kind(), refusal(code).message()),
            (ErrorKind::Conversion, message)
        );
    }
    assert_eq!(
        lua.to_value(&u64::MAX).unwrap_err().kind(),
        ErrorKind::Conversion
    );
}

#[test]
fn cycles_and_depth_are_errors_and_sharing_is_not() {
    on_small_stack(|| {
        let lua = Lua::new();
        let error = read::<Json>(&lua, "local t = {} t.a = {t} return t").unwrap_err();
        assert_eq!(
            error.message(),
            "field \"a\": item 1: a table contains itself"
        );
        assert_eq!(
            read::<Json>(&lua, "local t = {1} return {t, t}").unwrap(),
            json!([[1], [1]])
        );

        let nested = |depth| {
            read::<Json>(
                &lua,
                &format!("local t = 0 for _ = 1, {depth} do t = {{t}} end return t"),
            )
        };
        let deepest = nested(MAX_SERDE_NESTING).unwrap();
        lua.to_value(&deepest).unwrap();
        for error in [
            nested(MAX_SERDE_NESTING + 1).unwrap_err(),
            nested(100_000).unwrap_err(),
            lua.to_value(&[deepest]).unwrap_err(),
        ] {
            assert!(
                error.message().ends_with("values nest more than 128 deep"),
                "{error}"
            );
        }

        lua.set_fuel(10_000).unwrap();
        let error = read::<Json>(&lua, "local t = 0 for _ = 1, 99 do t = {t, t} end return t");
        assert_eq!(error.unwrap_err().kind(), ErrorKind::OutOfFuel);
    });
}

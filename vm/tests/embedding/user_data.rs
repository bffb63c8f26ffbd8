use moonstep_vm::{
    AnyUserData, ErrorKind, Function, Lua, LuaOptions, MetaMethod, Result, StdLib, UserData,
    UserDataFields, UserDataMethods, UserDataRef, Value,
};

use crate::{Drops, Token, both, eval, failure};

#[derive(Debug, PartialEq)]
struct Point(i32, i32);

impl UserData for Point {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field("ORIGIN", Point(0, 0));
        fields.add_field_method_get("x", |_, this| Ok(this.0));
        fields.add_field_method_get("y", |_, this| Ok(this.1));
        fields.add_field_method_set("x", |_, this, x| {
            this.0 = x;
            Ok(())
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("new", |_, (x, y)| Ok(Point(x, y)));
        methods.add_method("sum", |_, this, ()| Ok(this.0 + this.1));
        methods.add_method("look", |_, _, then: Function| then.call::<Value>(()));
        methods.add_method_mut("touch", |_, _, then: Function| then.call::<Value>(()));
        methods.add_method_mut("shift", |_, this, by: i32| {
            *this = Point(this.0 + by, this.1 + by);
            Ok(())
        });
        methods.add_meta_method(MetaMethod::Add, |_, this, other: UserDataRef<Self>| {
            Ok(Point(this.0 + other.0, this.1 + other.1))
        });
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(format!("{this:?}")));
        methods.add_meta_function(MetaMethod::Close, |_, this: AnyUserData| {
            this.take::<Self>().map(drop)
        });
    }
}

fn with_point(test: impl Fn(Lua, AnyUserData) -> Result<()>) {
    both(|lua| {
        let point = lua.create_userdata(Point(1, 2))?;
        lua.globals().set("p", &point)?;
        test(lua, point)
    });
}

#[test]
fn scripts_use_methods_fields_and_operators() {
    with_point(|lua, point| {
        let code = "p:shift(10) p.x = p.x + 100 return p:sum(), p.y, p.z, tostring(p + p.new(1, 1) + p.ORIGIN)";
        let seen: (i32, i32, Value, String) = eval(&lua, code)?;
        assert_eq!(seen, (123, 12, Value::Nil, "Point(112, 13)".into()));
        assert_eq!(*point.borrow::<Point>()?, Point(111, 12));
        point.borrow_mut::<Point>()?.1 = 5;
        assert_eq!(
            eval::<(i32, bool)>(&lua, "p.y, getmetatable(p)")?,
            (5, false)
        );
        Ok(())
    });
}

#[test]
fn misuse_is_named() {
    with_point(|lua, point| {
        lua.globals().set("token", Drops::default().token())?;
        for (code, message) in [
            ("p.y = 1", "cannot set field 'y' of a Point value"),
            (
                "p.x = {}",
                "bad value for field 'x': number expected, got table",
            ),
            (
                "p:shift('a') return",
                "bad argument #1 to 'shift' (number expected, got string)",
            ),
            (
                "p.sum(token) return",
                "bad argument #1 to 'sum' (Point expected, got Token)",
            ),
            (
                "p.sum(io.stdout) return",
                "bad argument #1 to 'sum' (Point expected, got FILE*)",
            ),
            (
                "io.stdout.write(p) return",
                "bad argument #1 to 'write' (FILE* expected, got Point)",
            ),
        ] {
            assert_eq!(failure(&lua, code).message(), format!("test:1: {message}"));
        }
        assert!(point.is::<Point>() && !point.is::<Token>());
        Ok(())
    });
}

#[test]
fn borrows_follow_rusts_rules() {
    with_point(|lua, point| {
        assert_eq!(
            eval::<i32>(&lua, "p:look(function() return p:sum() end)")?,
            3
        );
        for code in [
            "p:look(function() p:shift(1) end)",
            "p:touch(function() return p.x end)",
            "p:look(function() local _ <close> = p end)",
        ] {
            assert_eq!(failure(&lua, code).kind(), ErrorKind::Borrowed, "{code}");
        }
        let held = point.borrow::<Point>()?;
        assert_eq!(
            failure(&lua, "p.x = 0").message(),
            "test:1: the Point is in use"
        );
        drop(held);
        lua.load("p.x = 0").exec()
    });
}

#[test]
fn a_closed_value_is_gone_for_good() {
    with_point(|lua, point| {
        lua.load("local _ <close> = p").exec()?;
        let error = failure(&lua, "return p.x");
        assert_eq!(error.kind(), ErrorKind::Destroyed);
        assert!(
            error.message().contains("the Point has been destroyed"),
            "{error}"
        );
        assert_eq!(
            point.take::<Point>().unwrap_err().kind(),
            ErrorKind::Destroyed
        );
        Ok(())
    });
}

#[derive(Default)]
struct Bag(Vec<(String, i32)>);

impl UserData for Bag {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("size", |_, this, ()| Ok(this.0.len()));
        methods.add_meta_method("__index", |_, this, key: String| {
            Ok(this.0.iter().find(|pair| pair.0 == key).map(|pair| pair.1))
        });
        methods.add_meta_method_mut(MetaMethod::NewIndex, |_, this, pair| {
            this.0.push(pair);
            Ok(())
        });
    }
}

#[test]
fn its_own_index_methods_get_the_other_keys() {
    both(|lua| {
        let code = "local bag = ... bag.a, bag.b = 1, 2 return bag:size(), bag.b, bag.c";
        assert_eq!(
            lua.load(code).call::<(i32, i32, Value)>(Bag::default())?,
            (2, 2, Value::Nil)
        );
        Ok(())
    });
}

#[test]
fn a_user_value_lives_as_long_as_its_userdata_and_no_longer() {
    both(|lua| {
        let drops = Drops::default();
        let data = lua.create_userdata(drops.token())?;
        assert_eq!(data.user_value::<Value>()?, Value::Nil);
        lua.gc_collect()?;
        data.set_user_value([&data])?;
        lua.load("for i = 1, 10 do local _ = {i} end").exec()?;
        assert_eq!(data.user_value::<[AnyUserData; 1]>()?[0], data);
        drop(data);
        lua.gc_collect()?;
        assert_eq!(drops.count(), 1);
        let error = eval::<AnyUserData>(&lua, "io.stdout")?.set_user_value(1);
        assert_eq!(
            error.unwrap_err().message(),
            "this userdata has no user value"
        );
        Ok(())
    });
}

#[test]
fn the_debug_library_sees_the_user_value_and_cannot_forge_a_type() {
    let lua = Lua::new_with(StdLib::ALL, LuaOptions::new()).unwrap();
    let point = lua.create_userdata(Point(1, 2)).unwrap();
    point.set_user_value(1).unwrap();
    let code = "local p, bag = ...
        assert(debug.setuservalue(p, debug.getuservalue(p) + 1) == p)
        assert(not debug.setuservalue(p, 0, 2))
        debug.setmetatable(bag, debug.getmetatable(p))
        assert(not pcall(bag.sum, bag) and not pcall(function() return bag.x end))
        debug.setmetatable(bag, getmetatable(io.stdout))
        return io.type(bag)";
    let kind: String = lua.load(code).call((&point, Bag::default())).unwrap();
    assert_eq!(
        (&*kind, point.user_value::<i32>().unwrap()),
        ("closed file", 2)
    );
}

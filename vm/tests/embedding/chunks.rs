use std::path::Path;

use moonstep_vm::host::{Capture, SystemHost};
use moonstep_vm::{ChunkMode, ErrorKind, Lua, LuaOptions, LuaString, StdLib, Table};

use crate::{both, eval, failure};

#[test]
fn a_chunk_is_an_expression_or_statements() {
    both(|lua| {
        assert_eq!(
            lua.load("1 + 2, 'x'").eval::<(i32, String)>()?,
            (3, "x".into())
        );
        assert_eq!(lua.load("local a = 4 return a").eval::<i32>()?, 4);
        assert_eq!(lua.load("n = 5").eval::<Option<i32>>()?, None);
        assert_eq!(lua.load("return n + ...").call::<i32>(2)?, 7);
        let bump = lua.load(String::from("n = n + 1")).into_function()?;
        (0..3).try_for_each(|_| bump.call::<()>(()))?;
        assert_eq!(lua.globals().get::<i32>("n")?, 8);
        Ok(())
    });
}

#[test]
fn a_chunk_has_a_name_and_an_environment() {
    both(|lua| {
        let own = lua.create_table_from([("x", 1)])?;
        lua.load("y = x + 1").set_environment(own.clone()).exec()?;
        assert_eq!(own.get::<i32>("y")?, 2);
        assert!(!lua.globals().contains_key("y")?);

        let error = lua.load("\nerror('no')").set_name("@a.lua").exec();
        assert_eq!(error.unwrap_err().message(), "a.lua:2: no");
        let error = lua.load("error('no')").eval::<()>();
        assert_eq!(
            error.unwrap_err().message(),
            "[string \"error('no')\"]:1: no"
        );
        Ok(())
    });
}

#[test]
fn a_syntax_error_says_whether_more_could_mend_it() {
    let lua = Lua::new();
    let error = failure(&lua, "x = = 1");
    assert_eq!(
        error.kind(),
        ErrorKind::Syntax {
            is_incomplete: false
        }
    );
    assert_eq!(error.message(), "test:1: unexpected symbol near '='");
    assert_eq!(
        failure(&lua, "if x then").kind(),
        ErrorKind::Syntax {
            is_incomplete: true
        }
    );
}

#[test]
fn a_file_is_read_as_a_script_is() {
    let (lua, file) = (Lua::new(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "\u{feff}#!/usr/bin/lua\nerror('here')").unwrap();
    let error = lua.load(file.path()).exec().unwrap_err();
    assert_eq!(
        error.message(),
        format!("{}:2: here", file.path().display())
    );
    let error = lua.load(Path::new("no/such.lua")).exec().unwrap_err();
    assert!(
        error.message().starts_with("cannot open no/such.lua"),
        "{error}"
    );
}

#[test]
fn a_chunk_is_binary_only_if_the_host_says_so() {
    let lua = Lua::new();
    let error = lua.load(&b"\x1bLua"[..]).exec().unwrap_err();
    assert_eq!(
        error.message(),
        "attempt to load a binary chunk (mode is 't')"
    );
    let dumped: LuaString = eval(&lua, "string.dump(function() return 7 end)").unwrap();
    let chunk = lua.load(dumped.as_bytes()).set_mode(ChunkMode::Binary);
    assert_eq!(chunk.eval::<i32>().unwrap(), 7);
}

#[test]
fn the_host_chooses_the_libraries() {
    let has = |libraries, name: &str| {
        let lua = Lua::new_with(libraries, LuaOptions::new()).unwrap();
        eval::<bool>(&lua, name).unwrap()
    };
    assert!(!eval::<bool>(&Lua::new(), "debug or package.loaded.debug").unwrap());
    assert!(has(StdLib::ALL, "debug.traceback"));
    assert!(has(StdLib::ALL_SAFE, "io.open") && !has(StdLib::SANDBOX, "io.open"));
    assert!(has(StdLib::MATH, "math") && !has(StdLib::MATH, "string or require"));
}

#[test]
fn scripts_reach_the_world_through_the_given_host() {
    let output = Capture::new();
    let run = || {
        let host = SystemHost::new().with_stdout(&output).with_seed(7);
        let lua = Lua::new_with(StdLib::ALL_SAFE, LuaOptions::new().host(host)).unwrap();
        lua.load("print('hello', math.random(1 << 40))")
            .exec()
            .unwrap();
        output.take()
    };
    assert!(run().starts_with(b"hello\t"));
    assert_eq!(run(), run());
}

#[test]
fn modules_are_registered_or_loaded_on_demand() {
    both(|lua| {
        lua.register_module("ready", lua.create_table_from([("n", 1)])?)?;
        let mut loads = 0;
        let loader = lua.create_function_mut(move |lua, name: String| {
            loads += 1;
            lua.create_table_from([(name, loads)])
        })?;
        lua.preload_module("lazy", loader)?;
        let code = "require('ready').n, require('lazy').lazy, require('lazy').lazy";
        assert_eq!(eval::<(i32, i32, i32)>(&lua, code)?, (1, 1, 1));
        Ok(())
    });
    let bare = Lua::new_with(StdLib::NONE, LuaOptions::new()).unwrap();
    let loader = bare.create_function(|_, ()| Ok(None::<Table>)).unwrap();
    let error = bare.preload_module("lazy", loader).unwrap_err();
    assert_eq!(error.message(), "there is no 'package' library");
}

#[test]
fn the_environment_sets_the_path_unless_it_is_ignored() {
    for ignores in [false, true] {
        let variable = ("LUA_PATH_5_4".to_owned(), Some("chosen".to_owned()));
        let host = SystemHost::new().with_variables([variable].into());
        let options = LuaOptions::new().host(host).ignore_environment(ignores);
        let lua = Lua::new_with(StdLib::ALL_SAFE, options).unwrap();
        let path: String = lua.load("package.path").eval().unwrap();
        assert_eq!(path == "chosen", !ignores, "{path}");
    }
}

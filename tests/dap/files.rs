//! Lines, columns and stacks are the editor's, however a file was saved and found.

use serde_json::json;

use crate::client::{each, text};
use crate::steps::{launch, run, script};

#[test]
fn lines_and_columns_hold_in_every_saved_form() {
    let marks: [&[u8]; 2] = [b"", b"\xef\xbb\xbf"];
    let letters: [&[u8]; 3] = ["é".as_bytes(), b"\xe9", b"\0"];
    let ends: [&[u8]; 4] = [b"\n", b"\r\n", b"\r", b"\n\r"];
    let forms =
        (ends.iter().zip(letters.iter().cycle())).flat_map(|form| marks.map(|it| (it, form)));
    for (mark, (end, letter)) in forms {
        let statements = [b"a = '", *letter, b"' b = 2"].concat();
        let module = [mark, &statements, end, end, &statements].concat();
        let form = module.escape_ascii().to_string();
        let mut session = launch(
            script("require 'saved'").with("saved.lua", module),
            json!({}),
        );
        let source = json!({"path": session.path("saved.lua")});
        let whole = json!({"source": source, "line": 1, "endLine": 9});

        let before_load = session.ask("breakpointLocations", whole.clone());
        assert_eq!(
            each(&before_load["breakpoints"], "line"),
            json!([1, 1, 3, 3]),
            "{form}"
        );
        assert_eq!(
            each(&before_load["breakpoints"], "column"),
            json!([1, 9, 1, 9]),
            "{form}"
        );
        let places = json!([{"line": 1, "column": 9}, {"line": 3, "column": 9}]);
        session.set_breakpoints("saved.lua", places);
        session.go();
        for line in [1, 3] {
            session.stop();
            let top = session.top();
            assert_eq!(
                json!([top["line"], top["column"]]),
                json!([line, 9]),
                "{form}"
            );
            assert_eq!(
                session.ask("breakpointLocations", whole.clone()),
                before_load
            );
            session.resume("continue");
        }
        assert_eq!(session.exit(), 0);
    }
}

#[test]
fn a_file_is_found_where_the_script_was_when_it_loaded_it() {
    let main = "local lfs = require 'lfs'
        lfs.chdir 'a' local a = dofile 'm.lua'
        lfs.chdir '../b' local b = dofile 'm.lua'
        lfs.chdir '/' a() b()
        print 'done'";
    let module = "return function()\nreturn 1\nend";
    let scratch = script(main).with("a/m.lua", module).with("b/m.lua", module);
    let mut session = launch(scratch, json!({}));
    session.break_at("b/m.lua", &[2]);
    session.go();
    session.stop();
    let paths = each(&each(&session.frames(), "source"), "path");
    assert_eq!(
        paths,
        json!([session.path("b/m.lua"), session.path("main.lua")])
    );
    session.break_at("main.lua", &[5]);
    assert_eq!(session.step("continue"), 5);
    assert_eq!(session.finish(), "done\n");
}

#[test]
fn a_stack_ends_at_the_main_chunk() {
    let mut session = run("local function fail() error('no') end\nfail()");
    session.stop();
    assert_eq!(
        each(&session.frames(), "name"),
        json!(["fail", "main chunk"])
    );
    let details = session.ask("exceptionInfo", json!({"threadId": 1}))["details"].take();
    let trace = text(&details["stackTrace"]);
    assert!(trace.ends_with("main.lua:2: in main chunk"), "{trace}");
}

#[test]
fn an_error_keeps_its_lines_and_a_nameless_function_loses_its_folder() {
    let scratch = script("dofile('lib/fail.lua')").with(
        "lib/fail.lua",
        "(function() error('a\\n\\tb\\27', 0) end)()",
    );
    let mut session = launch(scratch, json!({}));
    session.go();
    session.stop();
    assert_eq!(session.top()["name"], "function <fail.lua:1>");
    session.evaluate("repl", "x = pcall(error, 'other') collectgarbage()");
    let info = session.ask("exceptionInfo", json!({"threadId": 1}));
    assert_eq!(info["description"], "a\n\tb\\27");
}

#[test]
fn a_sleeping_program_can_be_paused() {
    let mut session = run("print 'asleep'\nrequire('system.core').sleep(math.huge)");
    session.wait_for_output("stdout", "asleep");
    session.resume("pause");
    assert_eq!(session.stop_at(), "pause 2");
}

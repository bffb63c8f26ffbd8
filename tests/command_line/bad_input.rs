//! Scripts that cannot be read, compiled or run.

use crate::run;
use crate::support::{Outcome, Scratch};

fn run_script(source: impl AsRef<[u8]>) -> Outcome {
    Scratch::new().with("main.lua", source).run(&["main.lua"])
}

#[test]
fn a_file_that_cannot_be_read() {
    run(&["none.lua"]).fails_with("moonstep: cannot open none.lua: No such file or directory");
    run(&["."]).fails_with("moonstep: cannot read .: Is a directory");
}

#[test]
fn a_syntax_error_runs_nothing() {
    let outcome = run_script("print(1)\nx = = 2");
    outcome.fails_with("moonstep: main.lua:2: unexpected symbol near '='");
    assert_eq!((&*outcome.stdout, outcome.stderr.lines().count()), ("", 1));
}

#[test]
fn a_runtime_error_has_a_traceback() {
    let outcome =
        run_script("local function add(t)\n  return t.x + 1\nend\nio.write('before')\nadd({})");
    assert_eq!((outcome.code, &*outcome.stdout), (Some(1), "before"));
    assert_eq!(
        outcome.stderr,
        "moonstep: main.lua:2: attempt to perform arithmetic on a nil value (field 'x')\n\
         stack traceback:\n\
         \tmain.lua:2: in local 'add'\n\
         \tmain.lua:5: in main chunk\n\
         \t[C]: in ?\n"
    );
}

#[test]
fn error_objects_are_described() {
    run_script("error({})").fails_with("moonstep: (error object is a table value)");
    run_script("error()").fails_with("moonstep: (error object is a nil value)");
    run_script("error(12.5)").fails_with("moonstep: 12.5");
    let described =
        run_script("error(setmetatable({}, { __tostring = function() return 'own words' end }))");
    assert_eq!(
        (described.code, &*described.stderr),
        (Some(1), "moonstep: own words\n")
    );
}

#[test]
fn endless_recursion_is_an_error() {
    let outcome = run_script("local function f() return 1 + f() end\nf()");
    outcome.fails_with("moonstep: main.lua:1: stack overflow");
    assert!(outcome.stderr.lines().count() < 30, "{outcome:?}");
}

#[test]
fn scripts_keep_their_line_numbers_however_they_were_saved() {
    let sources: [&[u8]; 6] = [
        b"\xef\xbb\xbf\n\nerror('here')",
        b"-- one\r\n-- two\r\nerror('here')\r\n",
        b"-- one\r-- two\rerror('here')\r",
        b"#!/usr/bin/env lua\n\nerror('here')",
        b"\xef\xbb\xbf#!/usr/bin/env lua\r\n\r\nerror('here')",
        b"-- caf\xe9\nassert(#'\xff\xfe' == 2)\nerror('here')",
    ];
    for source in sources {
        run_script(source).fails_with("moonstep: main.lua:3: here");
    }
    run_script("").prints("");
    run_script("#!/usr/bin/env lua").prints("");
}

#[test]
fn a_link_reports_errors_under_its_own_name() {
    Scratch::new()
        .shell(r#"ln -s "$0" lua && ./lua -e "error('wrong', 0)""#)
        .fails_with("./lua: wrong");
}

//! Where breakpoints bind, and in which files.

#[cfg(unix)]
use std::fs;

use moonstep_debugger::{Error, Location, Move, Reason, Request, Source, Status};

use crate::harness::{assert_sees, assert_stops, collect, debug, evaluate, locals};

#[test]
fn a_loop_header_stops_before_each_test() {
    assert_stops("x = 0⏎●for i = 1, 2 do⏎x = i⏎end", "c", "2● 2● 2●");
    assert_stops("x = 0⏎●for _ in ipairs{1, 2} do⏎x = 1⏎end", "c", "2● 2● 2●");
    assert_stops("x = 0⏎●while x < 2 do⏎x = x + 1⏎end", "c", "2● 2● 2●");
    assert_stops("x = 0⏎●for i = 1, 2 do x = i end", "c", "2●");
}

#[test]
fn assigning_the_loop_variable_misses_no_stop() {
    assert_sees(
        "for i = 1, 3 do⏎●i = i * 10⏎end",
        |program| locals(program, 0),
        &["i=1", "i=2", "i=3"],
    );
}

#[test]
fn a_line_binds_in_every_function_on_it() {
    assert_stops(
        "x = 0⏎●local function f() return 1 end⏎f()⏎f()",
        "c",
        "2● 2● 2●",
    );
    assert_stops("x = 0⏎●m = math.max(⏎tonumber'1',⏎tonumber'2')", "c", "2●");
}

#[test]
fn a_line_without_a_stop_point_moves() {
    assert_stops("x = 0⏎m = math.max(⏎1,⏎●2)", "c", "2●");
    assert_stops("x = 0⏎t = {⏎●f = function()⏎return 1⏎end}", "c", "2●");
    assert_stops("x = 0⏎for i = 1,⏎●1 do⏎end", "c", "2● 2●");
    assert_stops("x = 0⏎●-- note⏎⏎x = 1", "c", "4●");
    assert_stops("if x then⏎x = 1⏎●else⏎x = 2⏎end", "c", "4●");
    assert_stops("x = 0⏎●repeat⏎x = 1⏎until x", "c", "3●");
    assert_stops("local function f()⏎x = 1⏎●⏎end⏎f()", "c", "4●");
}

#[test]
fn the_request_is_kept_apart_from_where_it_went() {
    let run = debug(
        "local function f()⏎●⏎return 1⏎●end⏎f() f()⏎●",
        false,
        |_, _| Move::Continue,
    );
    let found: Vec<_> = run
        .breakpoints
        .into_iter()
        .map(|each| {
            (
                each.id,
                each.request.target.to_string(),
                each.status,
                each.hits,
            )
        })
        .collect();
    let nowhere = |name| Status::Unverified(format!("no statement from this line on in {name}"));
    assert_eq!(
        found,
        [
            (
                1,
                "test:2".to_owned(),
                Status::Bound(vec![Location {
                    source: "test".to_owned(),
                    line: 3
                }]),
                2
            ),
            (2, "test:4".to_owned(), nowhere("f"), 0),
            (3, "test:6".to_owned(), nowhere("main chunk"), 0)
        ]
    );
}

#[test]
fn deleting_one_breakpoint_leaves_another_on_its_line() {
    let (reasons, _) = collect(
        "for i = 1, 5 do⏎●⏎●x = i⏎end",
        false,
        |index, stop, program| {
            let id = index as u32 + 1;
            assert_eq!(program.delete_breakpoint(id), Ok(()));
            assert_eq!(
                program.delete_breakpoint(id),
                Err(Error::NoSuchBreakpoint(id))
            );
            (stop.reason.clone(), Move::Continue)
        },
    );
    assert_eq!(
        reasons,
        [Reason::Breakpoint(vec![1, 2]), Reason::Breakpoint(vec![2])]
    );
}

#[test]
#[cfg(unix)]
fn files_match_by_canonical_path_every_time_they_load() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path().to_owned();
    for file in ["a/init.lua", "b/init.lua", "a/Init.lua"] {
        fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
        fs::write(
            root.join(file),
            format!("local name = '{file}'\nreturn name"),
        )
        .unwrap();
    }
    std::os::unix::fs::symlink(root.join("a"), root.join("link")).unwrap();
    let program = format!(
        "local root = {root:?}
        local file = io.open(root .. '/a/later.lua', 'w') file:write('local name = 1\\nreturn') file:close()
        for _, path in ipairs{{'b/init', 'a/./init', 'a/Init', 'link/init', 'a/later'}} do
          dofile(root .. '/' .. path .. '.lua')
          collectgarbage()
        end"
    );
    let (seen, run) = collect(&program, false, move |index, _, program| {
        for path in ["b/../a/init.lua", "link/later.lua", "a/never.lua"]
            .iter()
            .filter(|_| index == 0)
        {
            let added = program
                .add_breakpoint(Request::line(Source::file(root.join(path)), 2))
                .unwrap();
            assert_eq!(added.status, Status::Pending);
        }
        (locals(program, 0), Move::Continue)
    });
    assert_eq!(
        seen,
        ["", "name=\"a/init.lua\"", "name=\"a/init.lua\"", "name=1"]
    );
    assert_eq!(run.breakpoints[2].status, Status::Pending);
}

#[test]
fn a_breakpoint_binds_in_a_chunk_that_an_evaluation_loads() {
    let (lines, _) = collect("f()", false, |index, stop, program| {
        if index == 0 {
            program
                .add_breakpoint(Request::line(Source::file("made.lua"), 2))
                .unwrap();
            assert_eq!(
                evaluate(program, 0, "f = load('\\nreturn 1', '@made.lua')"),
                ""
            );
            assert_eq!(evaluate(program, 0, "f()"), "1");
        }
        (stop.location.to_string(), Move::Continue)
    });
    assert_eq!(lines, ["test:1", "made.lua:2"]);
}

#[test]
fn the_end_of_a_path_binds_when_its_file_loads() {
    let program = "for _, name in ipairs{'@deep/in/module.lua', '@deep/submodule.lua'} do
      load('\\nreturn 1', name)()
    end";
    let (places, _) = collect(program, false, |index, stop, program| {
        if index == 0 {
            let request = Request::line(Source::file("module.lua"), 2);
            assert_eq!(
                program.add_breakpoint(request).unwrap().status,
                Status::Pending
            );
        }
        (stop.location.to_string(), Move::Continue)
    });
    assert_eq!(places, ["test:1", "deep/in/module.lua:2"]);
}

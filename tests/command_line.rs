//! The `moonstep` binary from end to end.

#[expect(dead_code, reason = "other tests use the rest")]
mod support;

#[path = "command_line/modules.rs"]
mod modules;
#[path = "command_line/saved_forms.rs"]
mod saved_forms;

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};

use support::{BINARY, Outcome, Scratch};

const SIGINT: i32 = 2;
const SIGPIPE: i32 = 13;

fn run(arguments: &[&str]) -> Outcome {
    Scratch::new().run(arguments)
}

fn run_script(source: impl AsRef<[u8]>) -> Outcome {
    Scratch::new().with("main.lua", source).run(&["main.lua"])
}

fn run_with_variables(variables: &[(&str, &str)], arguments: &[&str]) -> Outcome {
    let scratch = Scratch::new().with("init.lua", "origin = 'file'");
    Outcome::of(scratch.command(arguments).envs(variables.iter().copied()))
}

mod options {
    use super::*;

    #[test]
    fn a_script_gets_the_words_after_it() {
        Scratch::new()
            .with(
                "main.lua",
                "print(arg[-3], arg[-2], arg[-1], arg[0], #arg, ...)",
            )
            .run(&["-e ", "--", "main.lua", "-i", "", "--"])
            .prints(&format!("{BINARY}\t-e \t--\tmain.lua\t3\t-i\t\t--\n"));
    }

    #[test]
    fn without_a_script_arg_starts_at_the_program() {
        run(&["-e", "print(arg[0], arg[1], #arg)"]).prints(&format!("{BINARY}\t-e\t2\n"));
    }

    #[test]
    fn arguments_need_not_be_text() {
        let scratch = Scratch::new().with("main.lua", "print(x:byte(), (...):byte(1, -1))");
        let words = [&b"-ex='\xe9'"[..], b"main.lua", b"\xff\xfe"].map(OsStr::from_bytes);
        Outcome::of(&mut scratch.command(&words)).prints("233\t255\t254\n");
    }

    #[test]
    fn statements_and_modules_run_in_order() {
        Scratch::new()
            .with("one.lua", "print('loading') return 1")
            .with("two-v3/init.lua", "return 2")
            .run(&[
                "-eprint(one)",
                "-l",
                "one",
                "-ltwo-v3",
                "-lalias=one",
                "-e",
                "print(one, two, alias)",
            ])
            .prints("nil\nloading\n1\t2\t1\n");
    }

    #[test]
    fn standard_input_is_the_script_when_nothing_else_is() {
        let scratch = Scratch::new();
        scratch.run_with_input(&[], "print(1, ...)").prints("1\n");
        scratch
            .run_with_input(&["-", "-x"], "print(1, ...)")
            .prints("1\t-x\n");
        scratch
            .run_with_input(&["-e", "print(io.read())"], "data")
            .prints("data\n");
        scratch
            .run_with_input(&[], "error('no')")
            .fails_with("moonstep: stdin:1: no");
    }

    #[test]
    fn warnings_start_at_their_option() {
        assert_eq!(
            run(&["-e", "warn('a')", "-W", "-e", "warn('b')"]).stderr,
            "Lua warning: b\n"
        );
    }

    #[test]
    fn version_and_help() {
        run(&["-v"]).prints(&format!(
            "Lua 5.4 (Moonstep {})\n",
            env!("CARGO_PKG_VERSION")
        ));
        let help = run(&["--help"]);
        assert!(
            help.code == Some(0) && help.stdout.starts_with("usage: moonstep"),
            "{help:?}"
        );
    }

    #[test]
    fn mistakes_are_named() {
        for option in ["-x", "-iv", "---", "--sed"] {
            run(&[option]).fails_with(&format!("moonstep: unrecognized option '{option}'"));
        }
        run(&["-e"]).fails_with("moonstep: '-e' needs argument");
        run(&["-l", "-v"]).fails_with("moonstep: '-l' needs argument");
        run(&["--seed", "x"]).fails_with(
            "moonstep: '--seed' needs a whole number from 0 to 18446744073709551615, not 'x'",
        );
        run(&["disasm"]).fails_with("moonstep: 'disasm' needs a script");
    }

    #[test]
    fn a_seed_repeats_a_run() {
        let program = "local t = {} for i = 1, 50 do t['k' .. i] = i end
            for key in pairs(t) do io.write(key) end print({}, math.random(0))";
        let first = run(&["--seed", "7", "-e", program]).stdout;
        run(&["--seed=7", "-e", program]).prints(&first);
        assert_ne!(run(&["--seed", "8", "-e", program]).stdout, first);
    }

    #[test]
    fn disasm_lists_a_script_without_running_it() {
        let scratch = Scratch::new()
            .with(
                "main.lua",
                "\u{feff}#!/bin/lua\nlocal answer = 42\nos.exit(answer)",
            )
            .with("bad.lua", "x =");
        let listing = scratch.run(&["disasm", "main.lua"]);
        assert!(
            listing.code == Some(0) && listing.stdout.contains("answer"),
            "{listing:?}"
        );
        scratch
            .run(&["disasm", "bad.lua"])
            .fails_with("moonstep: bad.lua:1: unexpected symbol near <eof>");
        scratch
            .run(&["disasm", "none"])
            .fails_with("moonstep: cannot open none: No such file or directory");
    }
}

mod environment {
    use super::*;

    #[test]
    fn lua_init_runs_first() {
        let show = ["-e", "print(origin)"];
        run_with_variables(&[("LUA_INIT", "origin = arg[1]")], &show).prints("-e\n");
        run_with_variables(
            &[("LUA_INIT", "origin = 1"), ("LUA_INIT_5_4", "@init.lua")],
            &show,
        )
        .prints("file\n");
        run_with_variables(&[("LUA_INIT", "error('no')")], &show)
            .fails_with("moonstep: LUA_INIT:1: no");
    }

    #[test]
    fn lua_path_replaces_or_extends_the_default() {
        let show = ["-e", "io.write(package.path)"];
        let default = run(&show).stdout;
        assert!(
            default.contains(";/usr/share/lua/5.4/?.lua;") && default.ends_with(";./?/init.lua")
        );
        for (value, path) in [
            ("a", "a".to_owned()),
            (";;", default.clone()),
            ("a;;", format!("a;{default}")),
            ("a;;b;;c", format!("a;{default};b;;c")),
        ] {
            run_with_variables(&[("LUA_PATH", value)], &show).prints(&path);
        }
        run_with_variables(&[("LUA_PATH", "a"), ("LUA_PATH_5_4", "b")], &show).prints("b");
        run_with_variables(
            &[("LUA_PATH", "a"), ("LUA_INIT", "error()")],
            &["-E", show[0], show[1]],
        )
        .prints(&default);
    }

    #[test]
    fn c_modules_are_refused_plainly() {
        let scratch = Scratch::new().with("native.so", "");
        let outcome = scratch.run(&["-l", "native"]);
        outcome.fails_with("moonstep: error loading module 'native' from file './native.so':");
        assert!(
            outcome.stderr.contains("\n\tC modules are not supported"),
            "{outcome:?}"
        );
        let outcome = scratch.run(&["-l", "native.part"]);
        outcome.fails_with("moonstep: module 'native.part' not found:");
        assert!(
            outcome
                .stderr
                .contains("'./native.so' (C modules are not supported"),
            "{outcome:?}"
        );
        scratch
            .run(&["-e", "print(package.loadlib('./native.so', '*'))"])
            .prints("nil\tC modules are not supported by Moonstep\tabsent\n");
    }

    #[test]
    fn local_time_follows_the_zone() {
        let program = "
            local function show(month, day, hour, isdst)
              local date = { year = 2023, month = month, day = day, hour = hour, isdst = isdst }
              local time = os.time(date)
              print(time, date.hour, date.isdst, os.date('%z %Z', time))
            end
            show(1, 1, 12) show(7, 1, 12) show(7, 1, 12, false)
            show(3, 26, 2) show(10, 29, 2, true) show(10, 29, 2, false)";
        run_with_variables(&[("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")], &["-e", program]).prints(
            "1672570800\t12\tfalse\t+0100 CET\n\
             1688205600\t12\ttrue\t+0200 CEST\n\
             1688209200\t13\ttrue\t+0200 CEST\n\
             1679792400\t3\ttrue\t+0200 CEST\n\
             1698537600\t2\ttrue\t+0200 CEST\n\
             1698541200\t2\tfalse\t+0100 CET\n",
        );
    }
}

mod bad_input {
    use super::*;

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
        let described = run_script(
            "error(setmetatable({}, { __tostring = function() return 'own words' end }))",
        );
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
}

mod ending {
    use super::*;

    const GUARDS: &str = "
        kept = setmetatable({}, { __gc = function() io.write('finalized ') end })
        local guard <close> = setmetatable({}, { __close = function() io.write('closed ') end })
        io.open('log', 'w'):write('saved')
        io.write('ran ')";

    #[test]
    fn every_way_out_keeps_its_code_and_its_output() {
        for (ending, code, stdout) in [
            ("", 0, "ran closed finalized "),
            ("error('no')", 1, "ran closed finalized "),
            ("os.exit()", 0, "ran "),
            ("os.exit(false)", 1, "ran "),
            ("pcall(os.exit, 3)", 3, "ran "),
            ("coroutine.wrap(os.exit)(260)", 4, "ran "),
            ("os.exit(5, true)", 5, "ran closed finalized "),
            (
                "last = setmetatable({}, { __gc = function() os.exit(6) end })",
                6,
                "ran closed ",
            ),
            (
                "last = setmetatable({}, { __gc = function() os.exit(7, true) end })",
                7,
                "ran closed finalized ",
            ),
        ] {
            let scratch = Scratch::new();
            let outcome = scratch.run(&["-e", &format!("{GUARDS} {ending}")]);
            assert_eq!(
                (outcome.code, &*outcome.stdout),
                (Some(code), stdout),
                "{ending}"
            );
            assert_eq!(scratch.read("log"), "saved", "{ending}");
        }
    }
}

mod interrupt {
    use super::*;

    /// Sends Ctrl-C's signal each time the program prints `ready`, until it ends.
    fn interrupt(program: &str) -> (ExitStatus, String) {
        let scratch = Scratch::new();
        let mut command = scratch.command(&["-e", program]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut stdout = String::new();
        for line in BufReader::new(child.stdout.take().unwrap()).lines() {
            match &*line.unwrap() {
                "ready" => scratch
                    .shell(&format!("kill -INT {}", child.id()))
                    .prints(""),
                line => stdout += line,
            }
        }
        (child.wait().unwrap(), stdout)
    }

    #[test]
    fn it_is_an_error_that_loses_no_output() {
        let (status, stdout) = interrupt("print('ready') io.write('pending') while true do end");
        assert_eq!((status.code(), &*stdout), (Some(1), "pending"));
    }

    #[test]
    fn the_first_can_be_caught_and_the_second_ends_the_process() {
        let (status, stdout) = interrupt(
            "while true do print(pcall(function() print('ready') while true do end end)) end",
        );
        assert_eq!(
            (status.signal(), &*stdout),
            (Some(SIGINT), "false\tinterrupted!")
        );
    }
}

mod streams {
    use super::*;

    #[test]
    fn output_keeps_its_order() {
        Scratch::new()
            .with(
                "main.lua",
                "io.write(1) io.stderr:write(2) io.write(3) os.execute('printf 4') io.write(5)",
            )
            .shell(r#""$0" main.lua 2>&1"#)
            .prints("12345");
    }

    #[test]
    fn a_printed_line_arrives_while_the_script_runs() {
        let scratch = Scratch::new();
        let mut command = scratch.command(&["-e", "print('started') while true do end"]);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(line.unwrap().unwrap(), "started");
    }

    #[test]
    fn a_closed_pipe_ends_the_process() {
        let scratch = Scratch::new();
        let mut command = scratch.command(&["-e", "while true do print(1) end"]);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        assert_eq!(child.wait().unwrap().signal(), Some(SIGPIPE));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_failed_write_is_reported_even_if_a_child_caused_the_flush() {
        run(&["-e", "local file = io.open('/dev/full', 'w'):write('x') os.execute('true') print(file:close())"])
            .prints("nil\tNo space left on device\t28\n");
    }

    #[test]
    fn a_question_is_shown_before_waiting_for_its_answer() {
        let scratch = Scratch::new();
        let mut command =
            scratch.command(&["-e", "for _ = 1, 2 do io.write('name?\\n') io.read() end"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        for answer in ["one\nhalf of t", "wo\n"] {
            assert_eq!(lines.next().unwrap().unwrap(), "name?");
            child
                .stdin
                .as_mut()
                .unwrap()
                .write_all(answer.as_bytes())
                .unwrap();
        }
        assert!(child.wait().unwrap().success());
    }

    #[test]
    fn unread_input_is_left_for_the_next_program() {
        Scratch::new()
            .with("data", "one\ntwo\n")
            .shell(r#"{ "$0" -e 'print(#io.read())'; cat; } < data"#)
            .prints("3\ntwo\n");
    }

    #[test]
    fn forgotten_files_do_not_use_up_descriptors() {
        Scratch::new()
            .with(
                "main.lua",
                "for _ = 1, 2000 do assert(io.open('main.lua')) end print('done')",
            )
            .shell(r#"ulimit -n 32 && "$0" main.lua"#)
            .prints("done\n");
    }
}

mod prompt {
    use super::*;

    /// What a session writes to standard output after the version, and to standard error.
    fn session(input: &str) -> (String, String) {
        let outcome = Scratch::new().run_with_input(&["-i"], input);
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        (
            outcome.stdout.split_once('\n').unwrap().1.to_owned(),
            outcome.stderr,
        )
    }

    #[test]
    fn expressions_are_printed_and_statements_may_span_lines() {
        let (stdout, stderr) = session("x =\n6\nx * 7, nil\n");
        assert_eq!(
            (&*stdout, &*stderr),
            ("> x =\n>> 6\n> x * 7, nil\n42\tnil\n> \n", "")
        );
    }

    #[test]
    fn a_semicolon_hides_the_results_of_a_call() {
        assert_eq!(
            session("type(1);\n=type(1);\n").0,
            "> type(1);\n> =type(1);\nnumber\n> \n"
        );
    }

    #[test]
    fn an_error_does_not_end_the_session() {
        let (stdout, stderr) = session("x x\nerror('no')\n_PROMPT = '$ '\nf(\n");
        assert_eq!(
            stdout,
            "> x x\n> error('no')\n> _PROMPT = '$ '\n$ f(\n>> $ \n"
        );
        assert!(
            stderr.starts_with("stdin:1: syntax error near 'x'\nstdin:1: no\nstack traceback:\n"),
            "{stderr}"
        );
        assert!(
            stderr.ends_with("stdin:1: unexpected symbol near <eof>\n"),
            "{stderr}"
        );
    }

    #[test]
    fn a_statement_reads_the_lines_after_it() {
        assert_eq!(session("io.read()\ndata\n").0, "> io.read()\ndata\n> \n");
    }
}

#[test]
fn a_link_reports_errors_under_its_own_name() {
    Scratch::new()
        .shell(r#"ln -s "$0" lua && ./lua -e "error('wrong', 0)""#)
        .fails_with("./lua: wrong");
}

//! `moonstep debug`, as transcripts of piped sessions.

#[expect(dead_code, reason = "other tests use the rest")]
mod support;

use insta::assert_snapshot;
use support::Scratch;

/// The commands, all the output in the order written, and the exit code.
fn transcript(scratch: Scratch, arguments: &str, commands: &[&str]) -> String {
    let commands = commands.join("\n");
    let outcome = scratch
        .with("commands", &commands)
        .shell(&format!("\"$0\" debug {arguments} <commands 2>&1"));
    format!(
        "{commands}\n=====\n{}=====\n{:?}",
        outcome.stdout, outcome.code
    )
}

fn session(program: impl AsRef<[u8]>, commands: &[&str]) -> String {
    transcript(
        Scratch::new().with("main.lua", program),
        "main.lua",
        commands,
    )
}

#[test]
fn finding_the_bug_in_baskets() {
    let commands = [
        ".break 17",
        ".c",
        ".locals",
        ".p self.items",
        ".p self.items == Basket.items",
        ".bt",
        ".up",
        ".locals",
        ".down",
        ".out",
        ".delete 1",
        ".c",
    ];
    assert_snapshot!(session(include_str!("../examples/baskets.lua"), &commands));
}

#[test]
fn stepping_through_a_generator() {
    let commands = [
        ".b 10",
        ".cont",
        ".backtrace",
        ".upvalues",
        ".s",
        "",
        ".n",
        ".s",
        ".list 1",
        ".frame 2",
        ".o",
        ".quit",
        ".n",
    ];
    assert_snapshot!(session(include_str!("../examples/hanoi.lua"), &commands));
}

#[test]
fn breakpoints_move_wait_and_are_named_at_exit() {
    let scratch = Scratch::new()
        .with("main.lua", "local shapes = require 'lib.shapes'\n\nif not shapes then\n  print 'unreached'\nend\n")
        .with("lib/shapes.lua", "local sides = 4\nlocal function area()\n  -- squares\n  return 1\nend\nreturn {area()}\n")
        .with("unused.lua", "return");
    let commands = [
        ".b 1",
        ".b 4",
        ".b 99",
        ".b lib/../lib/shapes.lua:3",
        ".b unused.lua:1",
        ".b absent.lua:1",
        ".c",
        "sides",
        ".breakpoints",
        ".c",
    ];
    assert_snapshot!(transcript(scratch, "main.lua", &commands));
}

#[test]
fn an_uncaught_error_stops_where_it_was_raised() {
    let program = "local function check(n)\n  assert(n > 0, 'not\\npositive')\nend\ncheck(0)\n";
    assert_snapshot!(session(
        program,
        &[".c", ".locals", ".bt", ".down", ".locals", ".c"]
    ));
    assert!(session(program, &[".c"]).ends_with("Some(1)"));
}

#[test]
fn bad_input_gets_one_line() {
    let commands = [
        ".n",
        ".nonsense",
        ".\x1b[2J",
        ".x\x1b[2J",
        ".u",
        ".d 1",
        ".break",
        ".break main.lua",
        ".break 0",
        ".break 1 if x",
        ".break 99999999999",
        ".delete 1",
        ".frame 9",
        ".frame -1",
        ".bt 9",
        ".down",
        ".list 99",
        ".step 2",
        ".print",
        ".print 1 +",
        ".print x = 2",
        "x.y.z",
        "while true do end",
        ".help nonsense",
        ".locals",
        ".c",
    ];
    assert_snapshot!(session("local x = 1\nprint(x)\n", &commands));
}

#[test]
fn help() {
    assert_snapshot!(session("", &[".help", ".help .b", ".help loc"]));
}

#[test]
fn unusual_sources_list_safely_with_the_right_lines() {
    let program = b"\xef\xbb\xbf#!/usr/bin/lua\r\nlocal s = '\x1b[2J\xff'\r\nlocal s = s .. '\\a'\r\nprint(#s)\r\n";
    assert_snapshot!(session(
        program,
        &[".b 4", ".c", ".locals", "s = 'abc'", ".c"]
    ));
}

#[test]
fn output_stays_in_order_and_on_its_own_lines() {
    let program = "io.write('a')\nio.stderr:write('b\\n')\nos.execute('echo c')\nio.write('bye') os.exit(3)\n";
    assert_snapshot!(session(
        program,
        &[".n", ".n", "print('d')", ".p print('e')", ".n", ".c"]
    ));
}

#[test]
fn a_deep_backtrace_is_bounded() {
    let program = "local function f(n)\n  if n == 0 then error('deep') end\n  return 1 + f(n - 1)\nend\nf(100000)\n";
    assert_snapshot!(session(
        program,
        &[".c", ".bt", ".bt 100000", ".frame 50000", "n"]
    ));
}

#[test]
fn options_and_arguments() {
    let scratch = Scratch::new()
        .with(
            "main.lua",
            "print(arg[0], arg[1], select(2, ...))\nprint(io.read('a') == '', io.read())\n",
        )
        .with("input", "data")
        .with("first", "\u{feff}print(2)\r\n\r\nprint(3)");
    let printed = |arguments: &[&str], input: &str| {
        let outcome = scratch.run_with_input(&[&["debug"], arguments].concat(), input);
        assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
        outcome.stdout.lines().skip(3).collect::<Vec<_>>().join("|")
    };
    assert_eq!(
        printed(
            &[
                "-c", "print(1)", "-x", "first", "-c", "print(4)", "main.lua", "a b", "-c"
            ],
            "...\n.c\nrest"
        ),
        "1|2|3|4|\"a b\", \"-c\"|main.lua\ta b\t-c|true\tnil|exited with code 0"
    );
    assert_eq!(
        printed(&["--stdin", "input", "main.lua"], "io.read()"),
        "\"data\""
    );
}

#[test]
fn what_cannot_start_says_why() {
    let scratch = Scratch::new()
        .with("main.lua", "")
        .with("bad.lua", "x = = 1");
    let absent = "moonstep: cannot read absent: No such file or directory (os error 2)";
    scratch
        .run(&["debug"])
        .fails_with("moonstep: 'debug' needs a script");
    scratch
        .run(&["debug", "-x", "absent", "main.lua"])
        .fails_with(absent);
    scratch
        .run(&["debug", "--stdin", "absent", "main.lua"])
        .fails_with(absent);
    scratch
        .run(&["debug", "bad.lua"])
        .fails_with("moonstep: bad.lua:1: unexpected symbol near '='");
}

#[test]
fn the_primes_example_runs() {
    let scratch = Scratch::new().with("primes.lua", include_str!("../examples/primes.lua"));
    scratch
        .run(&["primes.lua", "12"])
        .prints("     2     3     5     7    11\n5 primes up to 12\n");
}

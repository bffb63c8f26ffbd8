//! The options of a plain run, and `disasm`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::run;
use crate::support::{BINARY, Outcome, Scratch};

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

#[test]
fn the_command_reaches_globals_through_their_metamethods() {
    let scratch = Scratch::new().with("show.lua", "print(...)");
    let after = |setting: &str, last: &str| scratch.run(&["-e", setting, last]);
    let meta = |fields: &str| format!("setmetatable(_G, {{ {fields} }})");
    let refusing = meta("__newindex = function(_, name) error('undeclared ' .. name, 0) end");
    after(&refusing, "-ls=string").fails_with("moonstep: undeclared s");
    after(
        &(meta("__index = { require = print }") + " require = nil"),
        "-lm",
    )
    .prints("m\n");
    after(
        &(meta("__index = { arg = { 5 } }") + " arg = nil"),
        "show.lua",
    )
    .prints("5\n");
    after(
        "debug.getregistry()[2] = { print = print, arg = { 9 } }",
        "show.lua",
    )
    .prints("9\n");

    let of_length = |length: &str| {
        let metatable = format!("{{ __len = function() return {length} end, __index = type }}");
        after(
            &format!("arg = setmetatable({{ 1, 2 }}, {metatable})"),
            "show.lua",
        )
    };
    of_length("1").prints("1\n");
    of_length("3").prints("1\t2\tnil\n");
    of_length("-1").prints("\n");
    of_length("1e9").fails_with("moonstep: stack overflow (too many arguments to script)");
}

#[test]
fn a_run_with_no_history_cannot_go_back() {
    let scratch = Scratch::new().with("main.lua", "local a = 1\nlocal b = 2");
    let outcome = scratch.run(&["debug", "--no-history", "-c.next", "-c.back", "main.lua"]);
    assert!(
        outcome.stdout.contains("stopped at main.lua:2"),
        "{outcome:?}"
    );
    assert!(
        outcome.stderr.contains("this run is not recorded"),
        "{outcome:?}"
    );
}

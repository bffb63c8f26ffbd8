//! The options that set limits.

use crate::support::Scratch;

pub const TIMED_OUT: &str =
    "moonstep: time limit reached: the script ran for longer than --timeout allows";

#[test]
fn a_run_that_meets_a_limit_says_which() {
    let scratch = Scratch::new();
    scratch
        .run(&["--fuel", "1000", "-e", "while true do end"])
        .fails_with("moonstep: out of fuel: the script ran for more ticks than --fuel allows");
    scratch
        .run(&["--max-memory=1M", "-e", "local text = ('x'):rep(1 << 20)"])
        .fails_with("moonstep: not enough memory (the memory limit is 1048576 bytes)");
}

#[test]
fn a_run_within_its_limits_is_as_any_other() {
    let code = "print(#('x'):rep(1 << 19))";
    Scratch::new()
        .run(&[
            "--fuel",
            "100000",
            "--max-memory",
            "1M",
            "--timeout",
            "1e9",
            "-e",
            code,
        ])
        .prints("524288\n");
}

#[test]
fn a_bad_limit_is_refused() {
    let scratch = Scratch::new();
    for (option, wanted, values) in [
        (
            "--timeout",
            "a number of seconds above 0",
            &["0", "-1", "nan", "inf", "1s", ""][..],
        ),
        (
            "--max-memory",
            "a size such as 64M",
            &["0", "-1", "64Q", "M", "99999999999T"],
        ),
        (
            "--fuel",
            "a whole number from 0 to 18446744073709551615",
            &["-1", "1.5"],
        ),
    ] {
        for value in values {
            scratch.run(&[option, value, "-e", ""]).fails_with(&format!(
                "moonstep: '{option}' needs {wanted}, not '{value}'"
            ));
        }
    }
}

#[test]
fn time_at_a_stop_or_a_prompt_does_not_count() {
    let scratch = Scratch::new().with("main.lua", "for _ = 1, 10000 do end print('done')");
    let stopped = scratch.shell(r#"(sleep 1.2; echo .continue) | "$0" debug --timeout 1 main.lua"#);
    assert!(
        stopped.stdout.ends_with("done\nexited with code 0\n"),
        "{stopped:?}"
    );
    let prompted = scratch.shell(r#"(sleep 1.2; cat main.lua) | "$0" --timeout 1 -i"#);
    assert!(prompted.stdout.contains("done"), "{prompted:?}");
}

#[test]
fn a_debugged_run_meets_its_limits() {
    let scratch = Scratch::new().with("main.lua", "while true do end");
    let outcome = scratch.run(&["debug", "--timeout", "0.05", "-c", ".continue", "main.lua"]);
    outcome.fails_with(TIMED_OUT);
}

#[test]
fn frequent_calls_of_the_debugger_do_not_put_off_a_time_out() {
    let scratch = Scratch::new().with("main.lua", "while true do\n  turn = 1\nend");
    let commands = [
        "-c",
        ".break 2 if type(turn) == 'table'",
        "-c",
        ".continue",
        "main.lua",
    ];
    let line = [&["debug", "--timeout", "0.002"], &commands[..]].concat();
    scratch.run(&line).fails_with(TIMED_OUT);
}

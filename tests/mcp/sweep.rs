//! `moonstep sweep`.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::terminal::Terminal;
use crate::{Expect, STOCKROOM, column};

/// Runs its argument, so that each input is a program.
const RUNNER: &str = "load(arg[1], '=input')()";

/// Writes a file, and sleeps for as long as its argument says. With 0, it lets another run go first.
const TURN_TAKER: &str = "local sleep, time = require('system.core').sleep, tonumber(arg[1])
    if time == 0 then sleep(1) end
    io.open('out', 'w'):close() sleep(time)";

fn sweep(source: &str, inputs: &[&str], options: &[&str]) -> Value {
    let mut words = vec!["sweep", "main.lua", "--json"];
    words.extend(inputs.iter().flat_map(|&input| ["--input", input]));
    words.extend(options);
    let outcome = Scratch::new().with("main.lua", source).run(&words);
    let report: Value = outcome
        .stdout
        .parse()
        .unwrap_or_else(|_| panic!("{outcome:?}"));
    assert_eq!(outcome.code, Some((report["timedOut"] == true).into()));
    report
}

#[test]
fn one_sweep_names_the_line() {
    let report = sweep(
        STOCKROOM,
        &["2 3", "4 4 4", "4 4 2"],
        &["--journal", "Shelf.count", "--seed", "3"],
    );
    report.has(json!({
        "version": 1, "seed": 3, "notRun": [],
        "runs": [{"verdict": "passed"}, {"verdict": "failed", "exitCode": 1}, {"verdict": "passed"}],
        "failure": {
            "input": ["4", "4", "4"], "passingInput": ["4", "4", "2"],
            "suspect": {"file": "main.lua", "line": 18, "before": 2, "after": 6},
            "comparison": {"parting": {"failing": {"line": 18}, "passing": {"line": 25}}},
        },
    }));
    let leading = &report["failure"]["leadingTo"]["changes"];
    assert_eq!(column(leading, "after"), json!([10, 6, 2, 6, 2]));
}

#[test]
fn the_suspect_rests_on_the_best_evidence_there_is() {
    let source = "for line in arg[1]:gmatch('.') do
        if line == 'a' then n = 1 end
        if line == 'b' then n = 2 end
        if line == 'c' then n = tonumber(arg[2]) end
        if line == '!' then error('failed') end end";
    let suspect = |inputs: &[&str], options: &[&str]| {
        let report = sweep(source, inputs, &[&["--journal", "n"], options].concat());
        report["failure"]["suspect"]["line"].clone()
    };
    assert_eq!(
        suspect(&["a", "abc! 1", "ac! 1"], &[]),
        4,
        "the line that all failures share"
    );
    assert_eq!(
        suspect(&["cab 1", "cba! 2"], &[]),
        3,
        "another path before another value"
    );
    assert_eq!(suspect(&["ac 1", "ac! 2"], &[]), 4, "another value");
    assert_eq!(suspect(&["ab", "a!"], &[]), 3, "a change that is missing");
    assert_eq!(
        suspect(&["a", "bc -1"], &["--check", "after > 0"]),
        4,
        "a broken check"
    );
    assert_eq!(
        suspect(&["ca 1", "ca 2", "ca! 3"], &[]),
        2,
        "passing runs differ there too"
    );
    assert_eq!(suspect(&["a", "a!"], &[]), json!(null));
    assert_eq!(suspect(&["a!"], &[]), json!(null));
}

#[test]
fn each_rule_judges_as_it_says() {
    let inputs = ["n=1", "n=-1", "pcall(error)", "os.exit(2)", "error()"];
    let failed = |rule: &[&str]| {
        let options = [&["--journal", "n", "--check", "after > 0"], rule].concat();
        let verdicts = column(&sweep(RUNNER, &inputs, &options)["runs"], "verdict");
        let has_failed = |&(index, _): &(usize, &str)| verdicts[index] == "failed";
        let failed = inputs.into_iter().enumerate().filter(has_failed);
        failed.map(|(_, input)| input).collect::<Vec<_>>()
    };
    assert_eq!(failed(&["--failing", "uncaught"]), ["error()"]);
    assert_eq!(
        failed(&["--failing", "anySymptom"]),
        ["pcall(error)", "error()"]
    );
    assert_eq!(
        failed(&["--failing", "exitCode"]),
        ["os.exit(2)", "error()"]
    );
    assert_eq!(failed(&["--failing", "changeCheck"]), ["n=-1"]);
    assert_eq!(failed(&[]), ["n=-1", "os.exit(2)", "error()"]);
}

#[test]
fn the_failure_is_at_the_moment_that_the_run_is_judged_by() {
    let source = "pcall(require, arg[2] or 'string')
        local ok = pcall(function() n = tonumber(arg[1]) assert(n >= 0) end)
        if not ok then
          n = 0
          os.exit(2) end";
    let failure = |inputs: &[&str], rule| {
        sweep(source, inputs, &["--journal", "n", "--failing", rule])["failure"].take()
    };
    failure(&["1", "-1"], "anySymptom")
        .has(json!({"suspect": {"line": 2}, "leadingTo": {"changes": [{"after": -1}]}}));
    failure(&["1 absent", "-1 absent"], "exitCode")
        .has(json!({"leadingTo": {"changes": [{"after": -1}, {"after": 0}]}}));

    let lingers = "kept = setmetatable({}, {__gc = function() while true do end end}) error('x')";
    let report = sweep(
        lingers,
        &[""],
        &["--fuel", "100000", "--failing", "uncaught"],
    );
    report.has(json!({"runs": [{"verdict": "failed"}]}));
}

#[test]
fn a_check_that_never_evaluates_passes_no_run_that_it_was_tried_on() {
    let options = [
        "--journal",
        "n",
        "--check",
        "aftr > 0",
        "--failing",
        "changeCheck",
    ];
    sweep(RUNNER, &["n=1", "os.exit(3)"], &options).has(json!({
        "summary": "1 passed (1 despite an error or an exit code), 0 failed, 1 unfinished, but the check could never be evaluated",
    }));
}

#[test]
fn a_check_passes_only_a_run_whose_changes_it_has_all_judged() {
    let source = "local LIMIT, hidden, reads = 3, {}, 0
        local function proxy(read) return setmetatable({}, {
          __index = function() read() return hidden[1] end,
          __newindex = function(_, _, value) hidden[1] = value end }) end
        plain, counting = proxy(function() end), proxy(function() reads = reads + 1 end)
        load(arg[1])()";
    let judge = |check, inputs: &[&str]| {
        sweep(
            source,
            inputs,
            &["--journal=n", "--site-cap=2", "--check", check],
        )
    };
    let cases = [
        ("'n=1 n=2'", "passed", "code 0"),
        ("m=1", "passed", "code 0"),
        ("'plain.n=1 plain.n=1/0'", "passed", "code 0"),
        ("'plain.n=1 plain.n=0/0'", "failed", "1 -> nan"),
        ("'n=1 n=nil'", "unfinished", "1 -> nil"),
        ("n={}", "unfinished", "nil -> {}"),
        (
            "'for i=1,50 do n=i~=20 and i end'",
            "unfinished",
            "19 -> false",
        ),
        ("'plain.n={}'", "unfinished", "only plain values"),
        ("counting.n=1", "unfinished", "may be missing"),
    ];
    let report = judge("after >= before", &cases.map(|case| case.0));
    for (index, (_, verdict, outcome)) in cases.into_iter().enumerate() {
        let row = &report["runs"][index];
        row.says("verdict", verdict).says("outcome", outcome);
    }
    report.says("notes", "input `'counting.n=1'`: 1 of the assignments");
    report.says("notes", "such as 1 -> nil");

    judge("after ~= LIMIT", &["n=3"])["runs"][0]
        .says("verdict", "unfinished")
        .says("outcome", "'LIMIT' is a local");
    judge("after ~= _G.LIMIT", &["n=3"]).says("summary", "1 passed");
    judge("after ~= LIMIT", &["'LIMIT=3 n=3'"]).says("summary", "1 failed");
    judge("after > 0", &["m=1"]).says("summary", "0 passed, 0 failed, 1 unfinished");
}

#[test]
fn a_first_value_is_excused_only_if_the_check_could_hold_for_it() {
    let source = "local kept proxy = setmetatable({}, {
          __index = function() return kept end, __newindex = function(_, _, value) kept = value end })
        load(arg[1])()";
    for (check, verdict) in [
        ("after >= before and after >= 0", "unfinished"),
        ("after > before", "passed"),
        ("after == before - 1", "passed"),
        ("after - before == 0", "passed"),
    ] {
        let options = ["--journal=n", "--check", check];
        let report = sweep(source, &["n=-5", "n=-5.5", "proxy.n=-5"], &options);
        let verdicts = column(&report["runs"], "verdict");
        assert_eq!(verdicts, json!([verdict, verdict, verdict]), "{check}");
    }
}

#[test]
fn an_error_that_a_nil_before_has_not_caused_is_not_excused() {
    let source = "RANK = {new = 1} local kept proxy = setmetatable({}, {
          __index = function() return kept end, __newindex = function(_, _, value) kept = value end })
        load(arg[1] .. '.n = ' .. arg[2])()";
    for (check, value, verdict) in [
        ("after == before or after >= 0", "x", "unfinished"),
        ("after == before or math.abs(after) < 9", "x", "unfinished"),
        ("before ~= nil or after <= MISSPELT", "5", "unfinished"),
        ("before or RANK[after] == 1 + RANK.none", "x", "unfinished"),
        ("RANK[after] >= RANK[before]", "new", "passed"),
        ("after >= assert(before)", "5", "passed"),
        ("after - before >= 0", "5", "passed"),
        ("math.type(after) == 'integer'", "1<<63", "passed"),
    ] {
        let value = match value.starts_with(char::is_alphabetic) {
            true => format!("[[{value}]]"),
            false => value.to_owned(),
        };
        let inputs = ["_G", "proxy"].map(|table| format!("{table} '{value}'"));
        let options = ["--journal=n", "--check", check];
        let report = sweep(source, &inputs.each_ref().map(String::as_str), &options);
        let verdicts = column(&report["runs"], "verdict");
        assert_eq!(verdicts, json!([verdict, verdict]), "{check}");
    }
}

#[test]
fn running_two_inputs_again_leaves_only_the_journals_of_the_report() {
    // The clock makes the new runs differ, so that they do not count.
    for (last, counts) in [("0", true), ("require('system.core').gettime()", false)] {
        let source = format!(
            "for i = 1, 1200 do n = i == 1100 and arg[1] or i end
            n = {last} assert(arg[1] == 'a')"
        );
        let scratch = Scratch::new().with("main.lua", source);
        let words = "sweep main.lua --json --journal=n --input=a --input=b";
        let outcome = scratch.run(&Vec::from_iter(words.split(' ')));
        assert_eq!(outcome.stdout.contains("were run again"), counts);
        let folder = scratch.path().join(".moonstep/journal");
        let is_named = folder.read_dir().unwrap().map(|entry| {
            let path = entry.unwrap().path();
            (outcome.stdout).contains(path.file_stem().unwrap().to_str().unwrap())
        });
        assert_eq!(Vec::from_iter(is_named), [true, true]);
    }
}

#[test]
fn a_parting_past_the_cap_is_found_unless_that_would_repeat_an_effect() {
    let source = "if arg[2] then io.open('log' .. arg[1], 'a'):write('once'):close() end
        for i = 1, 1200 do n = i == tonumber(arg[1]) or i end
        if arg[2] then io.write(io.lines('log' .. arg[1])()) end assert(arg[1] == '0')";
    sweep(source, &["0", "1100"], &["--journal=n"]).has(json!({
        "failure": {"suspect": {"number": 1100, "after": true}, "comparison": {"unseen": 0}},
    }));
    let advice = "the changes 1025 to 1152, which a cap has left out: give a check, or raise the cap to 1152";
    sweep(source, &["0", "1100"], &["--journal=n", "--site-cap=1000"]).says("summary", advice);
    sweep(source, &["0 log", "1100 log"], &["--journal=n"])
        .says("summary", advice)
        .has(json!({"runs": [{"output": "once"}, {"output": "once"}]}));
}

#[test]
fn no_difference_is_claimed_only_of_what_was_compared() {
    let concludes = |value: &str, words| {
        let source = format!("local word = arg[1] n = {value} assert(word == 'a')");
        sweep(&source, &["a", "b"], &["--journal=n"]).says("summary", words);
    };
    concludes("{{}}", "The journals show no difference");
    concludes("{{word}}", "main.lua:1 is the first to write another value");
    concludes(
        "function() return word end",
        "may differ in the value of change 1",
    );
}

#[test]
fn a_run_whose_journal_is_lost_does_not_pass_its_check() {
    let source = "n = -1 os.execute('rm -r .moonstep')";
    let report = sweep(source, &[""], &["--journal", "n", "--check", "after > 0"]);
    report.has(json!({"runs": [{"verdict": "unfinished"}]}));
}

#[test]
fn git_ignores_journals_unless_the_user_has_arranged_otherwise() {
    let cases = [
        ("true", Some("*\n")),
        ("mkdir .moonstep", Some("*\n")),
        (
            "mkdir .moonstep; echo mine >.moonstep/.gitignore",
            Some("mine\n"),
        ),
        (
            "mkdir .moonstep; ln -s ../absent .moonstep/.gitignore",
            None,
        ),
        ("mkdir source; ln -s source .moonstep", None),
    ];
    for (arrangement, expected) in cases {
        let scratch = Scratch::new().with("main.lua", "n = 1");
        scratch.shell(arrangement).prints("");
        scratch.run(&["sweep", "main.lua", "--input=", "--journal=n"]);
        let folder = scratch.path().join(".moonstep");
        assert_eq!(folder.join("journal").read_dir().unwrap().count(), 1);
        let found = std::fs::read_to_string(folder.join(".gitignore")).ok();
        assert_eq!(found.as_deref(), expected, "{arrangement}");
    }
}

#[test]
fn json_has_nothing_that_a_terminal_would_obey() {
    let scratch = Scratch::new().with("main.lua", "n = '\\u{9b}\\127\\u{202e}\\u{e9}' error()");
    let outcome = scratch.run(&["sweep", "main.lua", "--input=", "--journal=n", "--json"]);
    assert!(
        outcome.stdout.contains("\"\\u009b\\u007f\\u202e\u{e9}\""),
        "{outcome:?}"
    );
}

#[test]
fn all_runs_have_the_seed_of_the_report() {
    let source = "print(math.random(1 << 40))";
    let report = sweep(source, &["", "a"], &[]);
    let plain = Scratch::new().run(&["--seed", &report["seed"].to_string(), "-e", source]);
    assert_eq!(
        column(&report["runs"], "output"),
        json!([plain.stdout, plain.stdout])
    );
}

#[test]
fn until_the_first_failure_goes_by_the_order_given() {
    let slow = "'for i = 1, 1e5 do end error()'";
    let report = sweep(
        RUNNER,
        &["n=1", slow, "error()", "n=2"],
        &["--until", "firstFailure"],
    );
    assert_eq!(
        column(&report["runs"], "verdict"),
        json!(["passed", "failed"])
    );
    report.has(json!({"notRun": [["error()"], ["n=2"]], "timedOut": false}));
}

#[test]
fn inputs_that_never_end_leave_time_for_the_others() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let mut inputs = vec!["'while true do n = 1 end'"; cores];
    inputs.extend(["'os.execute [[sleep 300]]'", "n=2"]);
    let report = sweep(RUNNER, &inputs, &["--timeout", "3", "--journal", "n"]);
    report.says(
        "summary",
        &format!("1 passed, 0 failed, {} unfinished", cores + 1),
    );
}

#[test]
fn inputs_that_there_is_no_time_for_are_listed() {
    let inputs = vec!["'os.execute [[sleep 300]]'"; 2000];
    let report = sweep(RUNNER, &inputs, &["--timeout", "0.1"]);
    let count = |name: &str| report[name].as_array().unwrap().len();
    assert!(count("notRun") > 0 && count("notRun") + count("runs") == inputs.len());
    report.has(json!({"timedOut": true}));
}

#[test]
fn runs_that_use_the_same_files_do_not_meet_in_them() {
    const PRELUDE: &str = "local me = arg[1]
        local function put(path) assert(io.open(path, 'w')):write(me):close() end
        local function check(path) for _ = 1, 2e4 do end assert(io.lines(path)() == me) end";
    for body in [
        "put('out') check('out') os.remove('out')",
        "assert(not io.open('./out')) put('out') check('out') os.remove('out')",
        "local a, b = me % 2, (me + 1) % 2 put(a) check(a) put(b) check(b) check(a)",
        "put(me) os.rename(me, 'out') check('out')",
        "os.execute('echo ' .. me .. ' > out') check('out')",
    ] {
        let inputs = ["1", "2", "3", "4", "5", "6"];
        let report = sweep(&format!("{PRELUDE} {body}"), &inputs, &[]);
        report.says("summary", "6 passed, 0 failed");
    }
}

#[test]
fn a_run_that_has_had_an_effect_is_never_started_again() {
    const PRELUDE: &str = "local me, other = ...
        local function log() io.open('log' .. me, 'a'):write('once'):close() end
        local function pause() require('system.core').sleep(0.05) end";
    for body in [
        "log() pause() io.open('log' .. other)",
        "log() pause() os.execute('true')",
        "io.open('log' .. other) pause() log()",
    ] {
        let source = format!("{PRELUDE} {body} assert(io.lines('log' .. me)() == 'once')");
        sweep(&source, &["a b", "b a"], &[]).says("summary", "2 passed, 0 failed");
    }
}

#[test]
fn runs_that_count_in_one_file_lose_no_count() {
    let source = "local file = io.open('count') local count = file and file:read('n') or 0
        io.open('count', 'w'):write(count + 1):close() io.write(count)";
    let counts = |until| {
        let report = sweep(source, &[""; 8], &["--until", until]);
        serde_json::from_value::<Vec<String>>(column(&report["runs"], "output")).unwrap()
    };
    let mut in_any_order = counts("all");
    in_any_order.sort();
    assert_eq!(in_any_order.concat(), "01234567");
    assert_eq!(counts("firstFailure").concat(), "01234567");
}

#[test]
fn a_source_does_not_change_under_a_run() {
    let source = "local sleep = require('system.core').sleep
        local function read() return select(2, pcall(dofile, 'module.lua')) end
        if arg[1] then sleep(0.05) return os.execute(arg[1]) end
        local first = read() sleep(0.15) assert(read() == first)";
    let inputs = [
        "--input=",
        "--input='echo return 22 >module.lua'",
        "--seed=1",
    ];
    for name in ["module.lua", "other.lua"] {
        let scratch = Scratch::new()
            .with("main.lua", source)
            .with(name, "return 1");
        let outcome = scratch.run(&[&["sweep", "main.lua"], &inputs[..]].concat());
        assert!(outcome.stdout.contains("2 passed, 0 failed"), "{outcome:?}");
    }
}

#[test]
fn the_first_failure_is_waited_for_and_later_inputs_have_no_effect() {
    let scratch = Scratch::new().with("main.lua", RUNNER);
    let outcome = scratch.run(&[
        "sweep",
        "main.lua",
        "--until=firstFailure",
        "--json",
        "--input='require[[system.core]].sleep(1.2) error()'",
        "--input='io.open([[late]], [[w]])'",
        "--input=error()",
    ]);
    let report: Value = outcome.stdout.parse().unwrap();
    assert_eq!(column(&report["runs"], "verdict"), json!(["failed"]));
    assert!(!scratch.path().join("late").exists());
}

#[test]
fn every_run_reads_the_same_input() {
    let scratch = Scratch::new()
        .with("main.lua", "print(io.read()) print()")
        .with("typed", "in");
    let sweep = format!(
        "'{}' sweep main.lua --stdin /dev/stdin --input a --input b --seed 1",
        env!("CARGO_BIN_EXE_moonstep")
    );
    for line in [format!("echo in | {sweep}"), format!("{sweep} <typed")] {
        scratch.shell(&line).prints(concat!(
            "input  verdict  changes  outcome\n",
            "a      passed         0  printed: in\n",
            "b      passed         0  printed: in\n",
            "\n2 passed, 0 failed (seed 1)\n",
        ));
    }
}

#[test]
fn a_run_that_never_ends_does_not_keep_a_file_from_the_others() {
    let report = sweep(TURN_TAKER, &["300", "0"], &["--timeout", "8"]);
    let verdicts = column(&report["runs"], "verdict");
    assert_eq!(verdicts, json!(["unfinished", "passed"]));
    report["runs"][0].says("outcome", "to leave time for the runs that waited");
    report.says("notes", "1 had to be ended before the time limit");
}

#[test]
fn a_run_keeps_its_turn_past_half_of_the_limit() {
    sweep(TURN_TAKER, &["2.6", "0", "0"], &["--timeout", "5"]).says("summary", "3 passed");
}

#[test]
fn a_run_that_is_stuck_in_one_step_keeps_its_rows_and_output() {
    let source = "io.open('log', 'w'):write('buffered') io.write('printed')
        for i = 1, 2000 do n = i end io.open('pipe'):read()";
    let scratch = Scratch::new().with("main.lua", format!("collectgarbage('stop') {source}"));
    scratch.shell("mkfifo pipe");
    let words = "sweep main.lua --json --input 1 --journal n --timeout 0.5";
    let outcome = scratch.run(&Vec::from_iter(words.split(' ')));
    let report: Value = outcome.stdout.parse().unwrap();
    report.has(json!({"runs": [{"verdict": "unfinished", "changes": 2000, "output": "printed"}]}));
    assert_eq!(scratch.read("log"), "buffered");
}

#[test]
fn a_table_that_joins_late_is_judged_by_all_its_changes() {
    let source = "local Shelf, box = {} io.open('log' .. arg[1], 'a'):write('once'):close()
        for i = 1, 3000 do box = {count = tonumber(arg[1])} end
        box.count = 1 setmetatable(box, Shelf) io.write(io.lines('log' .. arg[1])())";
    let options = ["--journal", "Shelf.count", "--check", "after > 0"];
    sweep(source, &["5", "0"], &options).has(json!({
        "runs": [{"verdict": "passed", "changes": 2, "output": "once"}, {"verdict": "failed"}],
        "failure": {"suspect": {"line": 2, "after": 0}}, "notes": [],
    }));
}

#[test]
fn a_field_that_matches_nothing_says_so() {
    sweep(STOCKROOM, &["1", "11"], &["--journal", "Shelf.cuont"])
        .says("notes", "count")
        .says("summary", "No run wrote the field");
}

#[test]
fn inputs_come_from_a_file_and_stay_text() {
    let scratch = Scratch::new()
        .with("main.lua", "print(io.read(), ...)")
        .with("typed", "in")
        .with("inputs", "'a b' c\n\n# none\n\x1b[2J\n");
    let outcome = scratch.run(&[
        "sweep", "--inputs", "inputs", "--stdin", "typed", "--seed=1", "main.lua",
    ]);
    outcome.prints(concat!(
        "input     verdict  changes  outcome\n",
        "'a b' c   passed         0  printed: in\ta b\tc\n",
        "'\\27[2J'  passed         0  printed: in\t\\27[2J\n",
        "\n2 passed, 0 failed (seed 1)\n",
    ));
}

#[test]
#[cfg(target_os = "linux")]
fn standard_input_may_have_a_path_that_is_not_utf8() {
    let outcome = Scratch::new().with("main.lua", "print(io.read())").shell(
        r#"name=$(printf '\377'); echo in >"$name"; echo 1 >inputs
        "$0" sweep --inputs inputs --stdin "$name" main.lua"#,
    );
    assert!(
        outcome.stdout.contains("printed: in\n"),
        "{}",
        outcome.stdout
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_of_inputs_may_have_any_name_and_a_byte_order_mark() {
    let outcome = Scratch::new().with("main.lua", "print(#...)").shell(
        r#"name=$(printf '\377'); printf '\357\273\277a\r\n' >"$name"
        "$0" sweep --inputs "$name" main.lua"#,
    );
    assert!(outcome.stdout.contains("printed: 1\n"), "{outcome:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_pipe_may_be_copied_to_a_folder_whose_name_is_not_utf8() {
    let outcome = Scratch::new().with("main.lua", "print(io.read())").shell(
        r#"export TMPDIR="$PWD/$(printf '\377')"; mkdir "$TMPDIR"
        echo in | "$0" sweep --input 1 --stdin /dev/stdin main.lua"#,
    );
    assert!(outcome.stdout.contains("printed: in\n"), "{outcome:?}");
}

#[test]
fn a_terminal_shows_progress_and_ctrl_c_keeps_what_is_done() {
    let scratch = Scratch::new().with("main.lua", "repeat until not arg[1]");
    let words = ["sweep", "main.lua", "--input", "", "--input", "waits"];
    let mut terminal = Terminal::start(&scratch, &words, &[]);
    terminal.wait_for("1 of 2 done, 0 failed");
    terminal.press("\x03");
    terminal.wait_for("1 passed, 0 failed, 1 unfinished");
    terminal.wait_for("interrupted!");
}

#[test]
fn the_table_lines_up_wide_characters() {
    let scratch = Scratch::new().with("main.lua", "print(#...)");
    let outcome = scratch.run(&[
        "sweep",
        "--input=月 月月",
        "--input=abcd",
        "--seed=1",
        "main.lua",
    ]);
    outcome.prints(concat!(
        "input    verdict  changes  outcome\n",
        "月 月月  passed         0  printed: 3\n",
        "abcd     passed         0  printed: 4\n",
        "\n2 passed, 0 failed (seed 1)\n",
    ));
}

#[test]
fn a_wrong_command_line_says_what_would_fit() {
    let scratch = Scratch::new().with("main.lua", "").with("broken.lua", "=");
    for (line, message) in [
        ("--input 1", "'sweep' needs a script"),
        ("main.lua", "'sweep' needs an --input for each run"),
        (
            "main.lua --input 1 2",
            "unexpected argument '2': give each run's arguments as one word, as in --input 'A B'",
        ),
        ("main.lua --input '1", "the input '1: missing closing quote"),
        (
            "main.lua --input 1 --until noon",
            "'--until' needs all or firstFailure, not 'noon'",
        ),
        (
            "main.lua --input 1 --check after",
            "a check needs a field to journal",
        ),
        (
            "main.lua --input 1 --stdin .",
            "cannot read .: Is a directory (os error 21)",
        ),
        (
            "absent.lua --input 1",
            "cannot open absent.lua: No such file or directory",
        ),
        (
            "broken.lua --input 1",
            "broken.lua:1: unexpected symbol near '='",
        ),
    ] {
        let words: Vec<_> = ["sweep"].into_iter().chain(line.split(' ')).collect();
        scratch
            .run(&words)
            .fails_with(&format!("moonstep: {message}"));
    }
}

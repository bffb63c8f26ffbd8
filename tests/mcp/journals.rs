//! Journals and sweeps, through the tools.

use serde_json::json;

use crate::client::Client;
use crate::support::Scratch;
use crate::{Expect, STOCKROOM, column};

#[test]
fn a_journal_can_be_read_at_a_stop_and_after_the_run() {
    let mut client = Client::of(STOCKROOM);
    let journal = json!({"property": "Shelf.count", "hypothesis": "a refill", "changeCheck": "after ~= 6 or before > 2"});
    let arguments =
        json!({"args": [4, 4, 4], "journal": journal, "breakpoints": [{"function": "refill"}]});
    client.session("launch", arguments);
    let stop = client.go("continue");
    client
        .inspect("report", json!({}))
        .has(json!({"report": {"changes": 3}, "hypothesis": "a refill"}));
    client.go("continue");
    client
        .session("terminate", json!({}))
        .has(json!({"runState": "terminated"}));

    let report = client.inspect("report", json!({}));
    report.has(json!({"report": {"changes": 5, "broken": 1, "symptoms": 1}}));
    let mut values = |arguments| {
        column(
            &client.inspect("leadingTo", arguments)["leadingTo"]["changes"],
            "after",
        )
    };
    assert_eq!(values(json!({})), json!([10, 6, 2, 6]));
    assert_eq!(
        values(json!({"position": stop["position"], "limit": 2})),
        json!([6, 2])
    );
}

#[test]
fn a_table_that_joins_late_has_all_its_changes_at_a_stop_and_at_the_end() {
    let mut client = Client::of(
        "local Shelf, a, b = {}, {}, {}
        for i = 1, 3000 do a.count, b.count = i, i end setmetatable(a, Shelf)
        setmetatable(b, Shelf)",
    );
    let breakpoints = json!([{"file": "main.lua", "line": 3}]);
    client.session(
        "launch",
        json!({"journal": "Shelf.count", "breakpoints": breakpoints}),
    );
    client
        .go("continue")
        .has(json!({"line": 3, "reason": "breakpoint"}));
    let report = client.inspect("report", json!({}));
    report.has(json!({"report": {"changes": 3000}}));
    client
        .control("continue", json!({}))
        .says("summary", "changes 6000");
}

#[test]
fn an_answer_says_what_matched_nothing_or_was_capped() {
    let mut client = Client::of("local t = {}\nfor i = 1, 50 do t.count = i end");
    let mut launch =
        |journal| client.session("launch", json!({"run": "toEnd", "journal": journal}));
    launch(json!("cuont")).says("notes", "count");
    launch(json!({"property": "count", "siteCap": 5})).says("notes", "main.lua:2");
    client.session("launch", json!({"journal": "cuont"}));
    client.control("continue", json!({})).says("notes", "count");
}

#[test]
fn a_lead_passes_a_caught_error_and_refuses_an_unknown_table() {
    let mut client = Client::of("n = 1 pcall(error) n = 2 os.exit(3)");
    client.session("launch", json!({"run": "toEnd", "journal": "n"}));
    let lead = client.inspect("leadingTo", json!({"object": "_G"}));
    assert_eq!(
        column(&lead["leadingTo"]["changes"], "after"),
        json!([1, 2])
    );
    client
        .inspect("leadingTo", json!({"object": "Shelf#1"}))
        .has(json!({"status": "error"}))
        .says("summary", "such as _G");
}

#[test]
fn two_launches_are_compared_by_default() {
    let mut client = Client::of(STOCKROOM);
    let mut launch = |args| {
        client.session(
            "launch",
            json!({"args": args, "run": "toEnd", "journal": "count", "seed": 1}),
        )
    };
    let (failing, passing) = (launch(json!([4, 4, 4])), launch(json!([4, 4, 2])));
    client.inspect("compare", json!({})).has(json!({
        "runId": failing["runId"], "otherRunId": passing["runId"],
        "suspect": {"line": 18}, "comparison": {"shared": 3},
    }));
    let missing = client.inspect("compare", json!({"otherRunId": "other"}));
    missing.says("summary", passing["runId"].as_str().unwrap());
    client
        .inspect("report", json!({"runId": "../calls"}))
        .has(json!({"status": "error"}));
}

#[test]
fn a_sweep_names_the_line_and_leaves_the_launched_run_alone() {
    let mut client = Client::of(STOCKROOM);
    client.session("launch", json!({}));
    let arguments = json!({"args": [4], "inputs": [[1], [4, 4], "4 2"], "journal": {"property": "Shelf.count"}});
    let swept = client.session("sweep", arguments);
    assert_eq!(
        column(&swept["runs"], "verdict"),
        json!(["passed", "failed", "passed"])
    );
    swept.has(json!({"notRun": [], "failure": {"passingInput": ["4", "2"]}}));
    swept
        .says("summary", "main.lua:18")
        .says("nextStep", r#"[\"4\",\"4\",\"4\"]"#);

    let failure = swept["failure"].to_string();
    let count = |name| failure.matches(name).count();
    assert_eq!(["\"stack\"", "closest", "Unique"].map(count), [1, 0, 0]);

    let about_failure = json!({"runId": swept["runs"][1]["runId"], "seed": swept["seed"]});
    client
        .inspect("compare", json!({}))
        .has(about_failure.clone())
        .says("summary", "main.lua:18");
    client.inspect("leadingTo", json!({})).has(about_failure);
    client.go("next").has(json!({"line": 8}));
}

#[test]
fn long_names_do_not_make_long_answers() {
    let mut client = Client::of(
        "local name = ('\\u{6708}'):rep(900)
        for i = 1, 12 do
            load('local function f(n) if n > 0 then f(n - 1) else count = 1 end end f(30)', '@' .. name .. arg[1] .. i)()
        end
        assert(arg[1] == 'a')",
    );
    let swept = client.session("sweep", json!({"inputs": ["a", "b"], "journal": "count"}));
    swept.says("summary", "1 passed, 1 failed");
    for action in ["report", "leadingTo", "compare"] {
        client
            .inspect(action, json!({}))
            .has(json!({"status": "ok"}));
    }
}

#[test]
fn a_large_sweep_has_a_short_answer_with_its_failures_first() {
    let mut client = Client::of("assert(arg[1] ~= '59')");
    let inputs: Vec<_> = (0..1000)
        .map(|number| json!([number, "x".repeat(1000)]))
        .collect();
    let swept = client.session("sweep", json!({"inputs": inputs, "until": "firstFailure"}));
    swept.says("summary", "59 passed, 1 failed, 940 not run");
    swept.says("notes", "of 940");
    assert_eq!(swept["runs"][0]["verdict"], "failed");
}

#[test]
fn a_run_keeps_its_project_after_a_sweep_in_another() {
    let scratch = Scratch::new()
        .with("main.lua", "n = 1\nreturn")
        .with("other/main.lua", "");
    let mut client = Client::start(scratch, &[]);
    let id = client.session("launch", json!({"journal": "n"}))["runId"].take();
    client.session("sweep", json!({"projectDir": "other", "inputs": [[]]}));
    client.go("next");
    client
        .inspect("report", json!({"runId": id}))
        .has(json!({"report": {"changes": 1}}));
    assert_eq!(
        client.scratch.read(".moonstep/calls.jsonl").lines().count(),
        3
    );
}

#[test]
fn every_run_of_a_sweep_is_judged_by_its_rule() {
    let mut client = Client::of("n = 1\nif arg[1] ~= 'ok' then n = 2 pcall(error) end\nn = 3");
    let arguments = json!({"inputs": ["ok", "b", "c"], "journal": "n", "failing": "anySymptom"});
    let ids = column(&client.session("sweep", arguments)["runs"], "runId");
    client.session("sweep", json!({"inputs": ["ok"]}));
    client
        .inspect("compare", json!({"runId": ids[0], "otherRunId": ids[2]}))
        .has(json!({"runId": ids[2], "suspect": {"line": 2}}));
    let lead = client.inspect("leadingTo", json!({"runId": ids[2]}));
    assert_eq!(
        column(&lead["leadingTo"]["changes"], "after"),
        json!([1, 2])
    );
}

#[test]
fn only_runs_of_one_program_are_compared_however_it_was_named() {
    let scratch = Scratch::new()
        .with("main.lua", STOCKROOM)
        .with("other.lua", "count = 1");
    let mut client = Client::start(scratch, &[]);
    let mut compare = |program, args, run| {
        let launch =
            json!({"program": program, "args": args, "run": run, "journal": "count", "seed": 1});
        client.session("launch", launch);
        client.inspect("compare", json!({}))
    };
    compare("./main.lua", json!([4, 4, 2]), json!("toEnd"));
    compare("main.lua", json!([4, 4, 4]), json!("toEnd")).has(json!({"suspect": {"line": 18}}));
    compare("main.lua", json!([4, 4, 2]), json!(null)).says("notes", "failed and unfinished");
    compare("other.lua", json!([]), json!("toEnd")).says("summary", "different programs");
}

#[test]
fn the_default_journal_is_that_of_the_run_last_acted_on() {
    let scratch = Scratch::new()
        .with("main.lua", "n = 1")
        .with("other/main.lua", "n = 1 n = 2");
    let mut client = Client::start(scratch, &[]);
    let sweep = json!({"projectDir": "other", "inputs": [[]], "journal": "n"});
    let changes = |count| json!({"report": {"changes": count}});
    client.session("launch", json!({"journal": "n"}));
    client.session("sweep", sweep.clone());
    client.control("continue", json!({}));
    client.inspect("report", json!({})).has(changes(1));
    client.session("sweep", sweep);
    client.session("launch", json!({}));
    client.inspect("report", json!({})).has(changes(2));
}

#[cfg(unix)]
#[test]
fn a_run_that_is_ended_in_a_long_call_has_a_whole_journal() {
    let mut client = Client::of("for i = 1, 5000 do n = i end os.execute('echo >ready; sleep 60')");
    client.session("launch", json!({"journal": "n"}));
    while !client.scratch.path().join("ready").exists() {
        client.control("continue", json!({"timeoutMs": 20}));
    }
    client.session("terminate", json!({}));
    let report = client.inspect("report", json!({}));
    report.has(json!({"report": {"changes": 5000}}));
    let notes = report["notes"].to_string();
    assert!(
        !notes.contains("written") && !notes.contains("so far"),
        "{notes}"
    );
}

#[test]
fn advice_never_has_arguments_that_were_changed_for_showing() {
    let mut client = Client::of("n = 1 error()");
    let swept = client.session("sweep", json!({"inputs": [["\u{7f}"]], "journal": "n"}));
    swept.says("nextStep", "with args as in that run");
}

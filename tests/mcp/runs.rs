//! Launching, moving forwards and looking.

use serde_json::json;

use crate::client::Client;
use crate::support::Scratch;
use crate::{Expect, STOCKROOM, column};

#[test]
fn a_launch_waits_at_the_start_and_steps() {
    let mut client = Client::of(STOCKROOM);
    let arguments =
        json!({"args": [2, "3"], "seed": 7, "breakpoints": [{"file": "main.lua", "line": 37}]});
    client.session("launch", arguments).has(json!({
        "status": "ok", "runState": "stopped", "sequence": 1, "seed": 7,
        "stops": [{"reason": "entry", "file": "main.lua", "line": 6}],
        "breakpoints": [{"id": 1, "line": 37, "verified": true, "hits": 0}],
    }));
    let stop = client.go("continue");
    stop.has(json!({"reason": "breakpoint", "line": 37, "source": "tea:take(wanted)"}));
    stop.says("locals", "wanted = 2");
    client
        .go("stepInto")
        .has(json!({"line": 22, "function": "Shelf:take"}));
    client.go("step_over").has(json!({"line": 25}));

    let frames = client.inspect("stack", json!({}))["frames"].take();
    assert_eq!(column(&frames, "line"), json!([25, 37, null]));
    let variables = client.inspect("variables", json!({"expression": "self", "limit": 2}));
    variables.has(json!({"variables": [{"name": "cases"}, {"name": "count", "value": "10"}]}));
    variables.says("nextStep", "start 2");
    let variables = client.inspect("variables", json!({"frame": 1}))["variables"].take();
    assert!(
        column(&variables, "name")
            .to_string()
            .ends_with(r#""wanted","...","arg"]"#)
    );

    client
        .inspect("variables", json!({"frame": 9}))
        .says("summary", "from 0 to 2");
    client.value("wanted = 1");
    client.go("out").has(json!({"line": 37}));
    assert_eq!(client.value("tea.count, sold"), "9, 0");
    client.control("setBreakpoints", json!({"breakpoints": []}));
    client
        .go("continue")
        .has(json!({"reason": "exception", "line": 30}));
    let end = client.control("continue", json!({}));
    end.has(json!({"runState": "exited", "exitCode": 1, "stops": []}));
    end.says("summary", "-1 packets are missing");
    client
        .control("next", json!({}))
        .says("summary", "has ended");
}

#[test]
fn a_run_to_the_end_answers_once() {
    let mut client = Client::of(
        "for i = 1, 1000 do\n  local square = i * i\nend\nprint(arg[1], os.getenv('WHO'))\nos.exit(3)",
    );
    let breakpoints = json!(["main.lua:2", {"line": 2, "hitCount": 5, "logMessage": "at {i}"}]);
    let arguments =
        json!({"run": "toEnd", "args": ["a b"], "env": {"WHO": "me"}, "breakpoints": breakpoints});
    let answer = client.session("launch", arguments);
    answer.has(json!({"runState": "exited", "exitCode": 3, "output": "at 5\na b\tme\n"}));
    answer.has(json!({"breakpoints": [{"hits": 1000}, {"hits": 1000}]}));
    answer.says("notes", "only the first 10 stops");
    assert_eq!(
        answer["stops"][9]["locals"],
        json!(["... = \"a b\"", "i = 10"])
    );
}

#[test]
fn the_seed_that_is_given_back_repeats_the_run() {
    let mut client = Client::of("print(math.random(1 << 40))");
    let mut run = |seed| client.session("launch", json!({"run": "toEnd", "seed": seed}));
    let first = run(json!(null));
    run(first["seed"].clone()).has(json!({"output": first["output"]}));
    let large = json!("18446744073709551615");
    assert_ne!(
        run(large.clone()).has(json!({"seed": large}))["output"],
        first["output"]
    );
}

#[test]
fn a_wait_misses_no_stop() {
    let mut client = Client::of("repeat until io.open('go')\nlocal a = 1\nlocal b = 2");
    client.session("launch", json!({"breakpoints": [{"line": 2}]}));
    let running = json!({"status": "timeout", "runState": "running", "sequence": 1, "stops": []});
    client
        .control("continue", json!({"timeoutMs": 0}))
        .has(running.clone());
    client
        .session("wait", json!({"since": 1, "timeoutMs": 10}))
        .has(running);
    client
        .inspect("stack", json!({}))
        .says("summary", "is running");

    std::fs::write(client.scratch.path().join("go"), "").unwrap();
    let stopped = json!({"status": "ok", "stops": [{"sequence": 2, "line": 2}]});
    client
        .session("wait", json!({"since": 1}))
        .has(stopped.clone());
    client.session("wait", json!({})).has(stopped.clone());
    client.session("status", json!({})).has(stopped);
    client.go("next");
    let all = client.session("wait", json!({"since": 0}));
    assert_eq!(column(&all["stops"], "line"), json!([1, 2, 3]));
    let still = client.session("wait", json!({"since": 3, "timeoutMs": 10}));
    still.has(json!({"status": "timeout", "runState": "stopped"}));
    client
        .session("wait", json!({"since": 4}))
        .says("summary", "from 0 to 3");

    let again = client.session("launch", json!({}));
    assert!(again["sequence"].as_u64() > Some(3), "{again}");
}

#[test]
fn a_running_program_takes_breakpoints_and_pauses() {
    let mut client = Client::of("local n = 0\nwhile true do\n  n = n + 1\nend");
    client.session("launch", json!({}));
    let moving = client.send(
        "debug_control",
        json!({"action": "continue", "timeoutMs": 100_000}),
    );
    client.go("pause").has(json!({"reason": "pause"}));
    client
        .answer(moving)
        .has(json!({"stops": [{"reason": "pause"}]}));

    client.control("continue", json!({"timeoutMs": 0}));
    let breakpoints = json!([{"line": 3, "condition": "n % 1000 == 7"}]);
    client.control("setBreakpoints", json!({"breakpoints": breakpoints}));
    client
        .session("wait", json!({}))
        .has(json!({"stops": [{"reason": "breakpoint"}]}));
    assert_eq!(client.value("n % 1000"), "7");

    let more = json!([{"watch": "n"}, breakpoints[0]]);
    let kept = json!({"breakpoints": [{"id": 1, "hits": 1}, {"id": 2, "watch": "n"}]});
    client
        .control("setBreakpoints", json!({"breakpoints": more}))
        .has(kept.clone());
    let wrong = json!([{"line": 1}, {"watch": "n + 1"}]);
    let refused = client.control("setBreakpoints", json!({"breakpoints": wrong}));
    refused.has(json!({"status": "error"})).has(kept);
    client.go("continue").has(json!({"reason": "watch"}));
}

#[test]
fn errors_stop_as_asked() {
    let mut client = Client::of("pcall(error, 'small')\nerror('big')");
    let mut reasons = |choice| {
        let answer = client.session(
            "launch",
            json!({"run": "toEnd", "stopOnExceptions": choice}),
        );
        column(&answer.has(json!({"exitCode": 1}))["stops"], "reason")
    };
    assert_eq!(reasons("none"), json!([]));
    assert_eq!(reasons("uncaught"), json!(["exception"]));
    assert_eq!(reasons("all"), json!(["caughtException", "exception"]));
}

#[test]
fn a_bare_name_is_enough_where_one_file_has_it() {
    let scratch = Scratch::new()
        .with("app/main.lua", "print(io.read())\nrequire('lib.price')")
        .with("app/input", "typed")
        .with("app/lib/price.lua", "\nreturn 1")
        .with("app/lib/init.lua", "return 1")
        .with("app/other/init.lua", "return 1");
    let mut client = Client::start(scratch, &[]);
    let mut launch = |file| {
        let breakpoints = json!([{"file": file, "line": 1}]);
        let arguments = json!({"projectDir": "app", "stdin": "input", "run": "toEnd", "breakpoints": breakpoints});
        client.session("launch", arguments)
    };
    launch("price.lua").has(json!({
        "stops": [{"line": 2}], "output": "typed\n",
        "breakpoints": [{"file": "lib/price.lua", "note": "moved from line 1"}],
    }));
    launch("init.lua").says("summary", "one of: lib/init.lua, other/init.lua");
    launch("prise.lua").says("summary", "the nearest are: lib/price.lua");
    launch("other/init.lua").says("notes", "never hit: other/init.lua:1");
}

#[test]
fn an_edit_to_a_loaded_source_makes_the_run_stale() {
    let scratch = Scratch::new()
        .with("main.lua", "require('data') collectgarbage()\nreturn")
        .with("data.lua", "return 1")
        .with("unused.lua", "return 1");
    let mut client = Client::start(scratch, &[]);
    client.session("launch", json!({}));
    client.go("next");
    let mut edit = |name, text| {
        std::fs::write(client.scratch.path().join(name), text).unwrap();
        client.session("status", json!({}))
    };
    assert_eq!(edit("unused.lua", "return 2").get("stale"), None);
    assert_eq!(edit("data.lua", "return 1").get("stale"), None);
    let answer = edit("data.lua", "return 2");
    answer.has(json!({"stale": true})).says("notes", "data.lua");
    answer.says("nextStep", "launch again");
    assert_eq!(client.session("launch", json!({})).get("stale"), None);
}

#[test]
fn answers_are_bounded_whatever_the_program_holds() {
    let mut client = Client::of(
        "local big = {} for i = 1, 5000 do big[i] = ('x'):rep(5000) _G['g' .. i] = big end
        io.write('first', ('\\1'):rep(2e6), 'last')
        local function dive(n) if n == 0 then error(big[1]) end dive(n - 1) end
        dive(3000)",
    );
    client.session("launch", json!({}));
    client.control("continue", json!({})).says("output", "last");
    let all = || json!({"limit": 1_000_000});
    client.inspect("stack", all()).says("nextStep", "For more");
    client
        .inspect("variables", all())
        .says("nextStep", "For more");
    client
        .inspect("variables", json!({"expression": "big", "start": 4999}))
        .has(json!({"variables": [{"name": "[5000]"}]}));
    client
        .inspect("evaluate", json!({"expression": "table.unpack(big)"}))
        .says("summary", "the first");
    client.inspect("output", all()).says("output", "last");
    client
        .inspect("output", json!({"start": 0}))
        .says("notes", "no longer kept");
}

#[test]
fn calls_are_logged_without_the_values_of_env() {
    let mut client = Client::of("count = 1 error(os.getenv('TOKEN'):upper())");
    let env = json!({"TOKEN": "hunter2"});
    let run = client.session(
        "launch",
        json!({"env": env, "run": "toEnd", "journal": "count"}),
    );
    run.says("summary", "HUNTER2");
    client.session("launch", json!({"environment": env}));
    client.session("launch", json!({"env": ["TOKEN=hunter2"]}));
    assert_eq!(client.scratch.read(".moonstep/.gitignore"), "*\n");
    let log = client.scratch.read(".moonstep/calls.jsonl");
    assert!(!log.to_lowercase().contains("hunter2"), "{log}");
    let rows: serde_json::Value = log
        .lines()
        .map(|row| row.parse::<serde_json::Value>().unwrap())
        .collect();
    rows.has(json!([
        {"version": 1, "tool": "debug_session", "status": "ok", "runId": run["runId"],
         "arguments": {"action": "launch", "program": "main.lua", "env": ["TOKEN"]}},
        {"status": "error"},
        {"status": "error"},
    ]));
    assert!(
        !client
            .scratch
            .read(run["journal"].as_str().unwrap())
            .contains("hunter2")
    );
}

#[test]
fn the_servers_limits_hold_for_each_run() {
    let scratch = Scratch::new().with("main.lua", "print(io.open) while true do end");
    let mut client = Client::start(scratch, &["--sandbox", "--fuel", "1000", "--seed", "5"]);
    let answer = client.session("launch", json!({"run": "toEnd"}));
    answer
        .has(json!({"seed": 5, "output": "nil\n"}))
        .says("summary", "out of fuel");
    let swept = client.session("sweep", json!({"inputs": [[]]}));
    swept.has(json!({"seed": 5, "runs": [{"output": "nil\n", "exitCode": 1}]}));
}

#[test]
fn stops_that_are_no_longer_kept_are_not_passed_over_in_silence() {
    let mut client = Client::of(&"n = 1\n".repeat(50));
    client.session("launch", json!({}));
    (0..40).for_each(|_| drop(client.go("next")));
    client
        .session("wait", json!({"since": 0}))
        .says("notes", "earlier stops are left out");
    assert_eq!(
        client.session("wait", json!({"since": 30})).get("notes"),
        None
    );
}

#[test]
#[cfg(target_os = "linux")]
fn env_is_for_the_program_and_its_children_and_not_for_the_worker() {
    let mut client = Client::of(
        "print(os.getenv('WHO'), io.open('/proc/self/environ'):read('a'):find('WHO=me')) os.execute('echo $WHO')",
    );
    let answer = client.session("launch", json!({"run": "toEnd", "env": {"WHO": "me"}}));
    answer.has(json!({"output": "me\tnil\nme\n"}));
}

#[test]
#[cfg(target_os = "linux")]
fn a_breakpoint_may_be_in_a_folder_whose_name_is_not_utf8() {
    let mut client = Client::of(r"dofile('\255/part.lua')");
    let making = r#"name=$(printf '\377'); mkdir "$name"; echo 'x = 1' >"$name/part.lua""#;
    client.scratch.shell(making).prints("");
    let launch = json!({"run": "toEnd", "breakpoints": [{"file": "part.lua", "line": 1}]});
    (client.session("launch", launch)).has(json!({"stops": [{"line": 1}]}));
}

#[test]
fn a_global_can_be_watched_raw_from_the_launch() {
    let mut client = Client::of(
        "setmetatable(_G, {__index = function(_, name) print(name) end})\ng = 1\ng = nil",
    );
    for watch in [r#"rawget(_ENV, "g")"#, "rawget(_G,'g')"] {
        let launch = json!({"run": "toEnd", "breakpoints": [{"watch": watch}]});
        client.session("launch", launch).has(json!({"stops": [
            {"line": 2, "before": "nil", "after": "1"},
            {"line": 3, "before": "1", "after": "nil"},
        ]}));
    }
}

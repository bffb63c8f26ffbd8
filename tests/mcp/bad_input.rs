//! Calls that are refused, before anything runs, with what would fit.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::Expect;
use crate::client::Client;
use crate::support::Scratch;

const LEAVES_A_TRACE: &str = "io.open('ran', 'w')\nreturn";

#[track_caller]
fn refused(answer: Value, words: &str) {
    answer
        .has(json!({"status": "error"}))
        .says("summary", words);
}

#[test]
fn every_argument_is_checked_before_a_run_starts() {
    let scratch = Scratch::new()
        .with("main.lua", LEAVES_A_TRACE)
        .with("broken.lua", "x = = 1");
    let mut client = Client::start(scratch, &[]);
    let first = client.session("launch", json!({}));
    let shared = [
        (json!({"program": "mian.lua"}), "the nearest are: main.lua"),
        (json!({"program": "."}), "main.lua"),
        (
            json!({"program": "broken.lua", "journal": "x"}),
            "broken.lua:1:",
        ),
        (json!({"program": 5}), "the path of the Lua script"),
        (json!({"projectDir": "main.lua"}), "the path of a folder"),
        (json!({"stdin": "absent"}), "stdin: there is no file"),
        (json!({"args": "a b"}), "a list of strings"),
        (json!({"args": [["a"]]}), "args[0]"),
        (json!({"env": {"A=B": "c"}}), "has no '='"),
        (json!({"seed": -1}), "a whole number from 0"),
        (json!({"seed": 1.5}), "a whole number from 0"),
        (json!({"timeoutMs": 100_001}), "from 0 to 100000"),
        (json!({"journal": {}}), "missing field `property`"),
        (
            json!({"journal": {"property": "a b"}}),
            "journal.property: ",
        ),
        (
            json!({"journal": {"property": "a", "check": ""}}),
            "changeCheck",
        ),
        (
            json!({"journal": {"property": "a", "changeCheck": "after >"}}),
            "journal.changeCheck: ",
        ),
        (
            json!({"journal": {"property": "a", "siteCap": 0}}),
            "from 1 to",
        ),
        (json!({"script": "main.lua"}), "it takes: program"),
    ];
    let of_launch = [
        (json!({"run": "fast"}), "toEnd"),
        (
            json!({"stopOnExceptions": "some"}),
            "`none`, `uncaught`, `all`",
        ),
        (
            json!({"breakpoints": [{"line": 0}]}),
            "its lines are 1 to 2",
        ),
        (
            json!({"breakpoints": [{"line": 3}]}),
            "its lines are 1 to 2",
        ),
        (
            json!({"breakpoints": [{"file": "main.lua"}]}),
            "`file` and `line`",
        ),
        (
            json!({"breakpoints": [{"line": 1, "condition": "=="}]}),
            "breakpoints[0]: condition: ",
        ),
        (
            json!({"breakpoints": [{"line": 1, "hitCount": "often"}]}),
            ">=3",
        ),
        (
            json!({"breakpoints": [{"watch": "1 + 1"}]}),
            "only a global",
        ),
        (
            json!({"breakpoints": vec![json!({"line": 1}); 51]}),
            "at most 50",
        ),
        (json!({"inputs": [[]]}), "launch has no argument 'inputs'"),
    ];
    let of_sweep = [
        (
            json!({"inputs": null}),
            "one list of arguments for each run",
        ),
        (json!({"inputs": []}), "from 1 to 10000 inputs"),
        (
            json!({"inputs": vec![json!([]); 10_001]}),
            "from 1 to 10000 inputs",
        ),
        (json!({"inputs": [[], [{}]]}), "inputs[1]"),
        (json!({"failing": "crash"}), "anySymptom"),
        (
            json!({"failing": "changeCheck"}),
            "give the journal a check",
        ),
        (json!({"until": "noon"}), "firstFailure"),
    ];
    for (action, basis, cases) in [
        ("launch", json!({"run": "toEnd"}), &of_launch[..]),
        ("sweep", json!({"inputs": [[]]}), &of_sweep[..]),
    ] {
        for (wrong, words) in shared.iter().chain(cases) {
            let mut arguments = basis.as_object().unwrap().clone();
            arguments.extend(wrong.as_object().unwrap().clone());
            refused(client.session(action, arguments.into()), words);
        }
    }
    assert!(!client.scratch.path().join("ran").exists());
    let journals = client.scratch.path().join(".moonstep/journal").read_dir();
    assert_eq!(journals.into_iter().flatten().count(), 0);
    let status = client.session("status", json!({}));
    status.has(json!({"runId": first["runId"], "runState": "stopped"}));
}

#[test]
fn a_wrong_tool_or_action_is_answered_with_the_right_ones() {
    let mut client = Client::of("");
    refused(
        client.call("debug_session", json!({})),
        "launch, status, wait, terminate, sweep",
    );
    refused(client.control("jump", json!({})), "continue, step, next");
    refused(
        client.session("stack", json!({})),
        "an action of debug_inspect",
    );
    refused(client.control("why", json!({})), "why needs 'expression'");
    refused(
        client.control("continue", json!({})),
        "debug_session launch",
    );
    refused(client.inspect("report", json!({})), "with a journal");
    client
        .session("status", json!({}))
        .has(json!({"status": "ok", "runState": "none"}));

    let id = client.send("debug", json!({}));
    client.response(id)["error"].says("message", "debug_session, debug_control, debug_inspect");
}

#[test]
fn nothing_outside_the_project_is_named_read_or_written() {
    let scratch = Scratch::new()
        .with("outside.lua", LEAVES_A_TRACE)
        .with("elsewhere/keep", "")
        .with("app/main.lua", "count = 1");
    let root = scratch.path().to_owned();
    symlink("../outside.lua", root.join("app/link.lua")).unwrap();
    symlink("..", root.join("app/up")).unwrap();
    symlink("main.lua", root.join("app/alias.lua")).unwrap();
    symlink("../elsewhere", root.join("app/.moonstep")).unwrap();
    let mut client = Client::start(scratch, &[]);
    let mut start = |action, mut arguments: Value| {
        arguments["projectDir"] = "app".into();
        client.session(action, arguments)
    };
    let absolute = root.join("outside.lua");
    let paths = [
        "../outside.lua",
        "link.lua",
        "up/outside.lua",
        "absent/../../outside.lua",
    ];
    for path in paths.into_iter().chain(absolute.to_str()) {
        let outside = "is outside projectDir";
        refused(start("launch", json!({"program": path})), outside);
        refused(start("launch", json!({"stdin": path})), outside);
        refused(
            start("launch", json!({"env": {"LUA_INIT": format!("@{path}")}})),
            outside,
        );
        refused(
            start(
                "launch",
                json!({"breakpoints": [{"file": path, "line": 1}]}),
            ),
            outside,
        );
        refused(
            start("sweep", json!({"program": path, "inputs": [[]]})),
            outside,
        );
    }
    refused(
        start("launch", json!({"journal": "count"})),
        "out of the project",
    );
    refused(
        start("sweep", json!({"inputs": [[]]})),
        "is outside projectDir",
    );
    let inside = start("launch", json!({"program": "alias.lua"}));
    inside
        .has(json!({"status": "ok"}))
        .says("notes", "not logged");
    assert_eq!(root.join("elsewhere").read_dir().unwrap().count(), 1);
}

#[test]
fn the_tools_schemas_are_valid() {
    let mut client = Client::of("");
    let id = client.request("tools/list", json!({}));
    let tools = client.response(id)["result"]["tools"].take();
    let names = json!(["debug_session", "debug_control", "debug_inspect"]);
    assert_eq!(crate::column(&tools, "name"), names);
    for tool in tools.as_array().unwrap() {
        let schema = &tool["inputSchema"];
        let validator = jsonschema::validator_for(schema).unwrap();
        assert!(validator.is_valid(&json!({"action": schema["properties"]["action"]["enum"][0]})));
        assert!(!validator.is_valid(&json!({"action": "jump"})));
    }
}

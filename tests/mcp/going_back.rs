//! The reverse moves, `goto` and `why`.

use serde_json::json;

use crate::client::Client;
use crate::{Expect, STOCKROOM};

#[test]
fn each_reverse_move_goes_back() {
    let mut client = Client::of(STOCKROOM);
    client.session(
        "launch",
        json!({"args": [2, 3], "breakpoints": [{"line": 38}]}),
    );
    let first = client.go("continue");
    let second = client.go("continue");
    client.go("back").has(json!({"line": 37, "inPast": true}));
    client
        .go("reverseContinue")
        .has(json!({"position": first["position"], "locals": first["locals"]}));
    client.go("reverseStep").says("description", "returned");
    client
        .go("reverseStep")
        .has(json!({"function": "Shelf:take"}));
    client.go("reverseOut").has(json!({"line": 37}));
    client.go("reverseContinue").has(json!({"reason": "start"}));
    let back = client.control("goto", json!({"position": second["position"]}));
    back.has(json!({"stops": [{"line": 38, "locals": second["locals"]}]}));
}

#[test]
fn the_past_is_read_only_and_repeats_no_output() {
    let mut client = Client::of("local n = 1\nprint('once')\nn = 2\nprint(n)");
    client
        .session("launch", json!({"run": "toEnd"}))
        .has(json!({"output": "once\n2\n"}));
    client
        .inspect("stack", json!({}))
        .says("summary", "go back");
    client.control("setBreakpoints", json!({"breakpoints": [{"line": 2}]}));
    client
        .go("reverseContinue")
        .has(json!({"line": 2, "locals": ["n = 1"]}));
    let refused = client.inspect("evaluate", json!({"expression": "n = 5"}));
    refused
        .has(json!({"status": "error"}))
        .says("summary", "past");
    let end = client.control("continue", json!({}));
    assert_eq!(
        end.has(json!({"runState": "exited", "exitCode": 0}))
            .get("output"),
        None
    );
    client
        .inspect("output", json!({}))
        .has(json!({"output": "once\n2\n"}));
}

#[test]
fn why_starts_from_the_error_that_ended_the_program() {
    let mut client = Client::of(STOCKROOM);
    client.session("launch", json!({"args": [4, 4, 4], "run": "toEnd"}));
    let mut why = || client.control("why", json!({"expression": "shelf.count"}));
    why().has(json!({"stops": [{"reason": "write", "line": 25}]}));
    why().has(json!({"stops": [{"line": 18, "before": "2", "after": "6"}]}));
    assert_eq!(client.value("opened"), "1");
    let unwritten = client.control("why", json!({"expression": "self.price"}));
    unwritten.has(json!({"status": "error", "stops": [{"line": 18}]}));
}

#[test]
fn a_journals_position_from_a_sweep_holds_in_a_launch() {
    let mut client = Client::of(STOCKROOM);
    let swept = client.session(
        "sweep",
        json!({"inputs": ["2", "4 4 4"], "journal": "count"}),
    );
    client.session(
        "launch",
        json!({"args": [4, 4, 4], "seed": swept["seed"], "run": "toEnd"}),
    );
    let answer = client.control(
        "goto",
        json!({"position": swept["failure"]["suspect"]["position"]}),
    );
    answer.has(json!({"stops": [{"line": 18}]}));
}

#[test]
fn a_move_that_is_refused_leaves_the_run_as_it_was() {
    let mut client = Client::of("local n = 1\nn = 2");
    for (run, state) in [(json!(null), "stopped"), (json!("toEnd"), "exited")] {
        let sequence = client.session("launch", json!({"run": run}))["sequence"].take();
        let unmoved = json!({"status": "error", "runState": state, "sequence": sequence});
        client
            .control("goto", json!({"position": "soon"}))
            .has(unmoved.clone());
        client
            .control("goto", json!({"position": "99999.1"}))
            .has(unmoved.clone());
        client
            .control("why", json!({"expression": "n + 1"}))
            .has(unmoved.clone());
        client.control("out", json!({"frame": 9})).has(unmoved);
    }
}

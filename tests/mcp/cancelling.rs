//! A cancelled call gets no answer, so it must use up nothing.

use serde_json::json;

use crate::Expect;
use crate::client::Client;
use crate::lifetimes::eventually;

/// It says that it is under way, and waits to be let go.
const WAITING: &str = "io.open('up', 'w') repeat until io.open('go')";

fn await_start(client: &Client) {
    let sign = client.scratch.path().join("up");
    eventually("the program starts", || sign.exists().then_some(()));
}

/// A call is logged as it ends.
fn await_calls(client: &Client, count: usize) {
    let logged = || client.scratch.read(".moonstep/calls.jsonl").lines().count();
    eventually("the calls end", || (logged() >= count).then_some(()));
}

#[test]
fn a_call_that_is_cancelled_before_its_turn_does_nothing() {
    let mut client = Client::of(WAITING);
    client.session("launch", json!({}));
    let first = client.send(
        "debug_control",
        json!({"action": "continue", "timeoutMs": 100_000}),
    );
    await_start(&client);
    let call = json!({"name": "debug_session", "arguments": {"action": "terminate"}});
    let call = json!({"jsonrpc": "2.0", "id": 99, "method": "tools/call", "params": call});
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 99}});
    let ahead = json!({"name": "debug_session", "arguments": {"action": "wait"}});
    let ahead = json!({"jsonrpc": "2.0", "id": 98, "method": "tools/call", "params": ahead});
    client.write(&format!("{ahead}\n{call}\n{cancel}"));
    client.cancel(first);
    client.cancel(98);
    client
        .session("status", json!({}))
        .has(json!({"runState": "running"}));
}

#[test]
fn the_next_answer_has_the_output_of_a_cancelled_one() {
    let mut client = Client::of(&format!(
        "print('first') io.stdout:flush() {WAITING} print('later')"
    ));
    client.session("launch", json!({}));
    let id = client.send(
        "debug_control",
        json!({"action": "continue", "timeoutMs": 100_000}),
    );
    await_start(&client);
    client.cancel(id);
    await_calls(&client, 2);
    std::fs::write(client.scratch.path().join("go"), "").unwrap();
    client
        .session("wait", json!({}))
        .has(json!({"output": "first\nlater\n"}));
}

#[test]
fn a_cancelled_sweep_is_forgotten() {
    let mut client = Client::of(&format!(
        "count = 1 if not ... then {WAITING} end count = ... assert(... == 'good')"
    ));
    let mut sweep = json!({"inputs": [["good"], ["bad"]], "journal": {"property": "count"}, "action": "sweep", "program": "main.lua"});
    let failing = client.call("debug_session", sweep.clone())["failure"]["runId"].take();
    sweep["inputs"] = json!([[]]);
    let id = client.send("debug_session", sweep);
    await_start(&client);
    client.cancel(id);
    await_calls(&client, 2);
    for action in ["leadingTo", "compare"] {
        client
            .inspect(action, json!({}))
            .has(json!({"status": "ok", "runId": failing}));
    }
}

#[test]
fn a_cancelled_launch_says_why_it_has_ended() {
    let mut client = Client::of(WAITING);
    let id = client.send(
        "debug_session",
        json!({"action": "launch", "program": "main.lua", "run": "toEnd"}),
    );
    await_start(&client);
    client.cancel(id);
    client
        .session("wait", json!({}))
        .says("summary", "its launch was cancelled");
}

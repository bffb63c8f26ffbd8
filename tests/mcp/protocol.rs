//! The protocol around the tools: versions, batches, pages, and lines that are no messages.

use serde_json::{Value, json};

use crate::Expect;
use crate::client::Client;
use crate::support::Scratch;

#[test]
fn a_known_version_is_agreed_to_and_any_other_gets_the_latest_that_has_a_greeting() {
    for asked in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(Scratch::new(), &[]);
        assert_eq!(client.greet(asked)["protocolVersion"], asked);
    }
    let mut client = Client::spawn(Scratch::new(), &[]);
    assert_eq!(client.greet("2025-01-01")["protocolVersion"], "2025-11-25");
}

fn ping(id: u64) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "ping"})
}

/// The id and the error code of each answer in the next list, in order of id.
fn batch_answers(client: &mut Client) -> Value {
    let list = client.response(0);
    let answers = list.as_array().expect("a list").iter();
    let mut answers: Vec<_> = answers
        .map(|it| [&it["id"], &it["error"]["code"]])
        .collect();
    answers.sort_by_key(|[id, _]| id.as_u64());
    json!(answers)
}

#[test]
fn a_batch_gets_one_list_of_answers() {
    let mut client = Client::spawn(Scratch::new(), &[]);
    client.greet("2025-03-26");
    let note = json!({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"});
    let unknown = json!({"jsonrpc": "2.0", "id": 12, "method": "nothing"});
    let greeting = json!({"jsonrpc": "2.0", "id": 13, "method": "initialize", "params": {
        "protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "", "version": ""},
    }});
    client.write(&json!([note]).to_string());
    client.write(&json!([ping(11), note, unknown, greeting, 1]).to_string());
    assert_eq!(
        batch_answers(&mut client),
        json!([[null, -32600], [11, null], [12, -32601], [13, -32600]])
    );
    client.write("[[]]");
    assert_eq!(batch_answers(&mut client), json!([[null, -32600]]));
    let too_many = json!(vec![1; 10_001]).to_string();
    for (line, code) in [("[]", -32600), ("[{},", -32700), (&too_many, -32600)] {
        client.write(line);
        let response = client.response(0);
        assert_eq!(response["error"]["code"], code);
        assert_eq!(response.get("id"), Some(&Value::Null));
    }
}

#[test]
fn a_batch_holds_up_nothing_else_and_does_not_wait_for_a_cancelled_call() {
    let mut client = Client::spawn(Scratch::new().with("main.lua", "while true do end"), &[]);
    client.greet("2025-03-26");
    client.session("launch", json!({}));
    let arguments = json!({"action": "continue", "timeoutMs": 100_000});
    let call = json!({"name": "debug_control", "arguments": arguments});
    let call = json!({"jsonrpc": "2.0", "id": 90, "method": "tools/call", "params": call});
    client.write(&json!([ping(91), call]).to_string());
    client.write(&json!([ping(90), ping(92)]).to_string());
    assert_eq!(
        batch_answers(&mut client),
        json!([[90, -32600], [92, null]])
    );
    client.cancel(90);
    assert_eq!(batch_answers(&mut client), json!([[91, null]]));
}

#[test]
fn a_bad_request_is_answered_with_its_id_and_nothing_else_is() {
    let mut client = Client::of("");
    let ping = |value: &str| {
        format!(r#"{{"method":"ping","params":{{"a":{value}}},"jsonrpc":"2.0","id":7}}"#)
    };
    for (line, id, code) in [
        (ping(r#""\ud800""#), 7, -32700),
        (ping(&("[".repeat(200) + &"]".repeat(200))), 7, -32700),
        (ping(&format!("\"{}\"", "x".repeat(16 << 20))), 7, -32600),
        (r#"{"jsonrpc":"2.0","id":7}"#.to_owned(), 7, -32600),
        ("this is not JSON".to_owned(), 0, -32700),
        (format!("[{}]", ping("1")), 0, -32600),
    ] {
        client.write(r#"{"jsonrpc":"2.0","method":"notifications/x","params":{"a":"\ud800"}}"#);
        client.write(r#"{"jsonrpc":"2.0","id":7,"error":"\ud800"}"#);
        client.write("");
        client.write(&line);
        assert_eq!(client.response(id)["error"]["code"], code);
    }
    for cursor in ["2", ""] {
        let id = client.request("tools/list", json!({"cursor": cursor}));
        assert_eq!(client.response(id)["error"]["code"], -32602);
    }
}

#[test]
fn an_id_of_any_size_comes_back_as_it_was_sent() {
    let mut client = Client::spawn(Scratch::new().with("main.lua", "while true do end"), &[]);
    client.greet("2025-03-26");
    let request = |id, method| format!(r#"{{"jsonrpc":"2.0","id": {id},"method":"{method}"}}"#);
    let huge = "9".repeat(400);
    for id in ["9223372036854775808", "-9223372036854775809", "1e30", &huge] {
        client.write(&request(id, "ping"));
        let expected = format!(r#"{{"id":{id},"jsonrpc":"2.0","result":{{}}}}"#);
        assert_eq!(client.line(), expected);
    }

    // The batch is answered only once its call has been cancelled.
    client.session("launch", json!({}));
    let arguments = json!({"action": "continue", "timeoutMs": 100_000});
    let call = json!({"name": "debug_control", "arguments": arguments});
    let call = json!({"jsonrpc": "2.0", "id": u64::MAX, "method": "tools/call", "params": call});
    let unknown = json!({"jsonrpc": "2.0", "id": u64::MAX - 2, "method": "nothing"});
    client.write(&json!([call, ping(u64::MAX - 1), unknown]).to_string());
    client.cancel(u64::MAX);
    assert_eq!(
        batch_answers(&mut client),
        json!([[u64::MAX - 2, -32601], [u64::MAX - 1, null]])
    );
}

#[test]
fn a_subscription_is_acknowledged_and_holds_up_nothing() {
    let mut client = Client::spawn(Scratch::new(), &[]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let wish = json!({"_meta": meta, "notifications": {"toolsListChanged": true}});
    let subscription = client.request("subscriptions/listen", wish);
    let notice = client.response(0);
    notice.has(json!({
        "method": "notifications/subscriptions/acknowledged",
        "params": {"_meta": {"io.modelcontextprotocol/subscriptionId": subscription}},
    }));
    assert_eq!(notice["params"]["notifications"], json!({}));
    let id = client.request("tools/list", json!({"_meta": meta}));
    assert!(client.response(id)["result"]["tools"].is_array());
    drop(client.server.stdin.take());
    client.response(subscription)["result"].has(json!({"resultType": "complete"}));
}

#[test]
fn the_schema_takes_any_seed_that_an_answer_gives() {
    let mut client = Client::of("");
    let id = client.request("tools/list", json!({}));
    let schema = client.response(id)["result"]["tools"][0]["inputSchema"].take();
    for seed in [1, u64::MAX] {
        let seed = client.session("launch", json!({"seed": seed}))["seed"].take();
        let again = json!({"action": "launch", "program": "main.lua", "seed": seed});
        assert!(jsonschema::is_valid(&schema, &again), "{again}");
        client
            .call("debug_session", again)
            .has(json!({"seed": seed}));
    }
}

#[test]
fn bad_messages_before_the_greeting_get_their_errors_and_end_nothing() {
    let mut client = Client::spawn(Scratch::new(), &[]);
    client.write(r#"{"jsonrpc":"2.0","id":7,"result":{}}"#);
    client.write(r#"{"jsonrpc":"2.0","error":{"code":1,"message":""}}"#);
    for line in [r#"{"jsonrpc":"2.0","method":1}"#, r#"{"method":"ping"}"#] {
        client.write(line);
        assert_eq!(client.response(0)["error"]["code"], -32600);
    }
    assert_eq!(client.greet("2025-11-25")["serverInfo"]["name"], "moonstep");
    for method in ["initialize", "server/discover", "tools/list", "tools/call"] {
        let id = client.request(method, json!({"cursor": 2}));
        assert_eq!(client.response(id)["error"]["code"], -32602, "{method}");
    }
}

#[test]
fn the_version_with_no_greeting_has_no_ping_and_signs_each_result() {
    let mut client = Client::spawn(Scratch::new(), &[]);
    let mut ask = |method, version: &str, mut params: Value| {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let id = client.request(method, params);
        client.response(id)
    };
    assert_eq!(
        ask("ping", "2026-07-28", json!({}))["error"]["code"],
        -32601
    );
    assert_eq!(
        ask("ping", "2099-01-01", json!({}))["error"]["code"],
        -32022
    );
    let call = json!({"name": "debug_session", "arguments": {"action": "status"}});
    for (method, params) in [
        ("server/discover", json!({})),
        ("tools/list", json!({})),
        ("tools/call", call),
    ] {
        ask(method, "2026-07-28", params)["result"].has(json!({
            "resultType": "complete",
            "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "moonstep"}},
        }));
    }
    assert_eq!(client.greet("2025-11-25"), Value::Null);
}

#[test]
fn a_call_that_names_a_replaced_run_leaves_the_new_one_alone() {
    let mut client = Client::of("local a = 1");
    let [old, new] = [(); 2].map(|()| client.session("launch", json!({}))["runId"].take());
    let untouched = json!({"status": "error", "runState": "stopped", "runId": new});
    client
        .session("terminate", json!({"runId": old}))
        .has(untouched.clone());
    client
        .control("continue", json!({"runId": old}))
        .has(untouched.clone());
    client
        .inspect("stack", json!({"runId": old}))
        .has(untouched);
    client
        .control("continue", json!({"runId": new}))
        .has(json!({"runState": "exited"}));
}

#[test]
fn calls_keep_their_order_however_long_the_queue_has_waited() {
    let mut client = Client::of("local a = 1");
    let since = client.session("launch", json!({}))["sequence"].take();
    // It keeps its turn for as long as a call may, so all the others are overdue at once.
    let wait = json!({"action": "wait", "since": since});
    client.send("debug_session", wait);
    let calls = Vec::from_iter((0..30).map(|_| {
        let code = json!({"action": "evaluate", "expression": "(function() turn = (turn or 0) + 1 return turn end)()"});
        client.send("debug_inspect", code)
    }));
    for (turn, id) in (1..).zip(calls) {
        assert_eq!(client.answer(id)["value"], turn.to_string());
    }
}

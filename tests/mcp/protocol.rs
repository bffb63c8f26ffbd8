//! The protocol around the tools: versions, pages, and lines that are no messages.

use serde_json::json;

use crate::Expect;
use crate::client::Client;
use crate::support::Scratch;

#[test]
fn the_version_that_requires_batches_is_not_agreed_to() {
    for (asked, agreed) in [("2025-03-26", "2024-11-05"), ("2025-11-25", "2025-11-25")] {
        let mut client = Client::spawn(Scratch::new(), &[]);
        assert_eq!(client.greet(asked)["protocolVersion"], agreed);
    }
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
    let id = client.request("tools/list", json!({"cursor": "2"}));
    assert_eq!(client.response(id)["error"]["code"], -32602);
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

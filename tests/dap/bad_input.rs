//! Whatever a client sends, it is told what is wrong and the session goes on.

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::steps::{launch, run, script, stopped_in};

const MAX_FRAME: usize = 4 << 20;

#[test]
fn an_unknown_or_malformed_request_gets_an_error() {
    let mut session = stopped_in("print(1) --!");
    assert_eq!(session.refusal("fly", json!({})), "unknown command 'fly'");
    for (command, arguments, named) in [
        ("next", Value::Null, "threadId"),
        ("next", json!({"threadId": "one"}), "threadId"),
        ("next", json!({"threadId": 99}), "coroutine"),
        ("next", json!([1]), "arguments"),
        ("stackTrace", json!({"threadId": i64::MIN}), "thread"),
        (
            "stackTrace",
            json!({"threadId": 1, "startFrame": -1}),
            "before 0",
        ),
        ("scopes", json!({"frameId": i64::MAX}), "reference"),
        (
            "variables",
            json!({"variablesReference": i64::MIN}),
            "reference",
        ),
        ("source", json!({"sourceReference": 7}), "reference"),
        ("evaluate", json!({"expression": "1 +"}), "<eof>"),
        (
            "completions",
            json!({"text": "a", "column": -1}),
            "position",
        ),
        ("exceptionInfo", json!({"threadId": 1}), "error"),
        ("setBreakpoints", json!({"source": {}}), "path"),
        (
            "setBreakpoints",
            json!({"source": {"path": "a"}, "lines": [-1]}),
            "lines",
        ),
        ("initialize", json!({}), "already"),
        ("launch", json!({"program": "main.lua"}), "already"),
    ] {
        let message = session.refusal(command, arguments);
        assert!(message.contains(named), "{command}: {message}");
    }
    session.ask("threads", json!([]));
    assert_eq!(session.finish(), "1\n");
}

#[test]
fn a_broken_message_is_answered_if_it_has_a_number() {
    let mut session = stopped_in("print(1) --!");
    let deep = format!("{}{}", "[".repeat(500_000), "]".repeat(500_000));
    let nested =
        format!(r#"{{"arguments":{{"a":{deep}}},"type":"request","command":"threads","seq":900}}"#);
    for json in [
        r#"{"seq":900,"type":"request","command":"threads","arguments":{"#,
        r#"{"seq":900,"type":"request","command":"threads"} and more"#,
        r#"{"seq":900,"type":"request"}"#,
        r#"{"seq":900,"type":"request","command":7}"#,
        r#"{"seq":900,"command":"threads"}"#,
        &nested,
    ] {
        session.send_frame(json);
        let message = text(&session.response(900)["message"]);
        assert!(message.starts_with("bad request: "), "{message}");
    }
    assert_eq!(session.finish(), "1\n");
}

#[test]
fn what_cannot_be_answered_is_named_in_the_console() {
    let mut session = stopped_in("print(1) --!");
    let frames: [&[u8]; 10] = [
        b"Content-Type: text/json\r\n\r\n{}",
        b"Content-Lenght: 2\n\n{\n\n}",
        b"Content-Length 2\r\n\r\n{}",
        b"Content-Length: 0\r\n\r\n",
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"Content-Length: 2\r\n\r\n[]",
        b"Content-Length: -1\r\n\r\n",
        b"Content-Length: 2\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n",
        b"stray\0bytes CContent-Length: 999999999999999999999999\r\n\r\n{}",
    ];
    for (count, frame) in (1..).zip(frames) {
        session.send_bytes(frame);
        session.ask("threads", Value::Null);
        let notes = session.output("console");
        assert_eq!(notes.matches("a message was ignored").count(), count);
    }
    assert_eq!(session.finish(), "1\n");
}

#[test]
fn a_frame_may_be_as_large_as_the_limit_and_no_larger() {
    let scratch = script("");
    let mut client = Client::start(&scratch);
    for (sequence, size) in [(900, MAX_FRAME + 1), (901, MAX_FRAME)] {
        let json = format!(r#"{{"seq":{sequence},"type":"request","command":"threads"}}"#);
        client.send_frame(&(" ".repeat(size - json.len()) + &json));
    }
    assert_eq!(client.response(901)["success"], true);
    // No event may come before the response to `initialize`.
    assert!(client.unclaimed.is_empty() && client.printed.is_empty());
    client.initialize(json!({}));
    client.wait_for_output("console", "'4194305'");
}

#[test]
fn a_frame_may_come_in_pieces_and_have_other_headers() {
    let scratch = script("");
    let mut client = Client::start(&scratch);
    let json = r#"{"seq":900,"type":"request","command":"threads","arguments":null}"#;
    let frame = format!(
        "A: b\r\ncontent-length:{}\r\nC: d\r\n\r\n{json}",
        json.len()
    );
    frame.bytes().for_each(|byte| client.send_bytes(&[byte]));
    assert_eq!(client.response(900)["success"], true);
}

#[test]
fn a_launch_that_cannot_start_says_why_and_another_can_follow() {
    let scratch = script("print('fine')").with("broken.lua", "local a = 1\nlocal = 2");
    let mut client = Client::start(&scratch);
    assert!(client.refusal("launch", json!({})).contains("initialize"));
    client.initialize(json!({}));
    for (arguments, message) in [
        (json!({}), "missing field `program`"),
        (
            json!({"program": "absent.lua"}),
            "cannot open absent.lua: No such file",
        ),
        (
            json!({"program": "broken.lua"}),
            "broken.lua:2: <name> expected near '='",
        ),
        (
            json!({"program": "main.lua", "args": "a b"}),
            "args: invalid type",
        ),
        (
            json!({"program": "main.lua", "cwd": "absent"}),
            "cannot work in absent: ",
        ),
        (
            json!({"program": "main.lua", "cwd": "main.lua"}),
            "cannot work in main.lua: ",
        ),
        (
            json!({"program": "main.lua", "stdin": "absent"}),
            "cannot read absent: ",
        ),
        (
            json!({"program": "main.lua", "env": {"LUA_INIT": "error('no')"}}),
            "LUA_INIT:1: no",
        ),
    ] {
        let refusal = client.refusal("launch", arguments);
        assert!(refusal.starts_with(message), "{refusal}");
    }
    assert!(client.refusal("attach", json!({})).contains("port"));
    client.ask("launch", json!({"program": "main.lua"}));
    client.go();
    assert_eq!(client.exit(), 0);
    assert_eq!(client.output("stdout"), "fine\n");
}

#[test]
fn looking_needs_a_stopped_program() {
    let top = json!({"threadId": 1});
    let mut session = launch(script("while true do end"), json!({}));
    assert_eq!(session.refusal("stackTrace", top.clone()), "notStopped");
    session.go();
    assert_eq!(session.refusal("next", top.clone()), "notStopped");

    let mut session = run("");
    session.exit();
    assert_eq!(session.refusal("stackTrace", top), "no program is running");
}

#[test]
fn thousands_of_requests_at_once_are_all_answered() {
    let mut session = stopped_in("print(1) --!");
    let mut awaited = Vec::new();
    for _ in 0..10 {
        // The next batch is sent before this one is read, as far as pipes hold them.
        let batch: Vec<_> = (0..300)
            .map(|_| session.send("threads", Value::Null))
            .collect();
        for sequence in std::mem::replace(&mut awaited, batch) {
            assert_eq!(session.response(sequence)["success"], true);
        }
    }
    assert_eq!(session.finish(), "1\n");
}

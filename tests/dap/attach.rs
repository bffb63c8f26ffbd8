//! Ports: attaching to a running program, and the adapter as a server.

#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use serde_json::{Value, json};

use crate::client::{Client, PATIENCE, Process, line_of};
use crate::steps::script;
use crate::support::Scratch;

const ECHO: &str = "local count = 0
for line in io.lines() do
  count = count + 1
  print(count, line)
end";

/// Attaches at the port itself, or through an adapter on stdio.
fn attach(scratch: &Scratch, port: u16, is_direct: bool) -> Client {
    let mut client = match is_direct {
        true => Client::connect(scratch, port),
        false => Client::start(scratch),
    };
    client.initialize(json!({}));
    client.ask("attach", json!({"port": port}));
    client
}

#[test]
fn a_client_attaches_detaches_and_attaches_again_while_the_program_runs_on() {
    let scratch = script(ECHO);
    let (mut program, port) = Process::listening(&scratch, &["--listen", "0", "main.lua"]);
    let ways = [(true, true), (true, false), (false, true), (false, false)];
    for (round, (is_direct, is_polite)) in ways.into_iter().enumerate() {
        let mut client = attach(&scratch, port, is_direct);
        assert_eq!(client.break_at("main.lua", &[4])[0]["verified"], true);
        client.go();
        program.write_line("watched");
        assert_eq!(client.stop_at(), "breakpoint 4");
        assert_eq!(client.watch("count"), (2 * round + 1).to_string());
        if is_polite {
            client.ask("disconnect", json!({}));
        } else {
            client.hang_up();
        }
        assert_eq!(program.read_line(), format!("{}\twatched", 2 * round + 1));
        program.write_line("alone");
        assert_eq!(program.read_line(), format!("{}\talone", 2 * round + 2));
    }
    program.0.stdin = None;
    assert_eq!(program.code(), Some(0));
}

#[test]
fn an_attached_program_cannot_go_back() {
    for is_direct in [true, false] {
        let scratch = script("x = 1\nx = 2");
        let words = ["--listen", "0", "--wait", "main.lua"];
        let (_program, port) = Process::listening(&scratch, &words);
        let mut client = attach(&scratch, port, is_direct);
        let offered = client.event("capabilities");
        assert_eq!(offered["capabilities"]["supportsStepBack"], false);
        assert_eq!(offered["capabilities"]["supportTerminateDebuggee"], true);
        client.break_at("main.lua", &[2]);
        client.go();
        client.stop();
        for command in ["stepBack", "reverseContinue"] {
            let message = client.refusal(command, json!({"threadId": 1}));
            assert!(message.contains("launch"), "{message}");
        }
        assert_eq!(client.watch("x"), "1");
    }
}

#[test]
fn with_wait_the_first_line_can_be_stopped_at() {
    for is_direct in [true, false] {
        let scratch = script("print(...)\nos.exit(4)");
        let words = ["--listen", "0", "--wait", "main.lua", "word"];
        let (mut program, port) = Process::listening(&scratch, &words);
        // A client that leaves before it is ready does not start the program.
        attach(&scratch, port, is_direct).ask("disconnect", json!({}));
        let mut client = attach(&scratch, port, is_direct);
        assert_eq!(client.break_at("main.lua", &[1])[0]["verified"], true);
        client.go();
        assert_eq!(client.stop_at(), "breakpoint 1");
        client.resume("continue");
        assert_eq!(client.exit(), 4);
        client.hang_up();
        assert_eq!((&*program.read_line(), program.code()), ("word", Some(4)));
    }
}

#[test]
fn with_no_client_the_run_is_a_plain_one() {
    let scratch = script("require('moonstep').breakpoint()\nprint('on')\nerror('late')");
    let plain = scratch.run(&["main.lua"]);
    let listening = scratch.run(&["--listen", "0", "main.lua"]);
    assert_eq!(
        (listening.code, listening.stdout),
        (plain.code, plain.stdout)
    );
    assert_eq!(listening.stderr.split_once('\n').unwrap().1, plain.stderr);
}

#[test]
fn ctrl_c_ends_a_program_that_has_no_client() {
    let scratch = script("os.execute('true') print('up') while true do end");
    let (mut program, _) = Process::listening(&scratch, &["--listen", "0", "main.lua"]);
    assert_eq!(program.read_line(), "up");
    scratch
        .shell(&format!("kill -INT {}", program.0.id()))
        .prints("");
    let message = line_of(program.0.stderr.as_mut().unwrap());
    assert_eq!(
        (&*message, program.code()),
        ("moonstep: interrupted!", Some(1))
    );
}

#[test]
fn ctrl_c_pauses_a_program_that_has_one() {
    let scratch = script("print('up') while true do end");
    let (mut program, port) = Process::listening(&scratch, &["--listen", "0", "main.lua"]);
    assert_eq!(program.read_line(), "up");
    let mut client = attach(&scratch, port, true);
    client.go();
    scratch
        .shell(&format!("kill -INT {}", program.0.id()))
        .prints("");
    assert_eq!(client.stop_at(), "pause 1");
}

#[test]
fn a_busy_program_can_be_paused_and_ended() {
    for is_direct in [true, false] {
        let scratch = script("while true do\n  os.execute('sleep 0.01')\nend");
        let (mut program, port) = Process::listening(&scratch, &["--listen", "0", "main.lua"]);
        let mut client = attach(&scratch, port, is_direct);
        client.go();
        client.resume("pause");
        assert_eq!(client.stop()["reason"], "pause");
        client.ask("disconnect", json!({"terminateDebuggee": true}));
        assert_eq!(program.code(), Some(1));
    }
}

#[test]
fn a_second_client_is_refused_and_the_first_is_undisturbed() {
    let scratch = script(ECHO);
    let (mut program, port) = Process::listening(&scratch, &["--listen", "0", "main.lua"]);
    let _silent = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    let mut first = attach(&scratch, port, true);
    first.break_at("main.lua", &[3]);
    first.go();
    let mut second = Client::connect(&scratch, port);
    second.initialize(json!({}));
    assert!(
        second
            .refusal("attach", json!({}))
            .contains("another client")
    );
    assert!(
        second
            .refusal("launch", json!({"program": "main.lua"}))
            .contains("'attach'")
    );
    second.ask("disconnect", json!({"terminateDebuggee": true}));
    program.write_line("x");
    assert_eq!(first.stop_at(), "breakpoint 3");
}

#[test]
fn a_web_page_is_not_listened_to() {
    let scratch = script(ECHO);
    for words in [&["dap", "--port", "0"][..], &["--listen", "0", "main.lua"]] {
        let (_process, port) = Process::listening(&scratch, words);
        let json = r#"{"seq":1,"type":"request","command":"initialize"}"#;
        let frame = format!("Content-Length: {}\r\n\r\n{json}", json.len());
        let post = format!(
            "POST / HTTP/1.1\r\nContent-Length: {}\r\n\r\n{frame}",
            frame.len()
        );
        let mut page = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        page.set_read_timeout(Some(PATIENCE)).unwrap();
        page.write_all(post.as_bytes()).unwrap();
        let answer = page.read(&mut [0]).map_err(|error| error.kind());
        assert!(
            matches!(answer, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)),
            "{answer:?}"
        );
        Client::connect(&scratch, port).initialize(json!({}));
    }
}

#[test]
fn an_adapter_on_a_port_serves_sessions_side_by_side() {
    let scratch = script("print(...)");
    let (_adapter, port) = Process::listening(&scratch, &["dap", "--port", "0"]);
    let clients = ["one", "two"].map(|word| {
        let mut client = Client::connect(&scratch, port);
        client.initialize(json!({}));
        client.ask(
            "launch",
            json!({"program": "main.lua", "args": [word], "stopOnEntry": true}),
        );
        client.go();
        client.stop();
        client
    });
    let printed = clients.map(|mut client| {
        let printed = client.finish();
        client.ask("disconnect", Value::Null);
        printed
    });
    assert_eq!(printed, ["one\n", "two\n"]);
}

#[test]
fn a_wrong_command_line_is_explained() {
    let scratch = script("");
    let (_holder, port) = Process::listening(&scratch, &["dap", "--port", "0"]);
    let taken = scratch.run(&["--listen", &port.to_string(), "main.lua"]);
    assert!(
        taken
            .stderr
            .starts_with(&format!("moonstep: cannot listen on port {port}: "))
    );
    for (words, message) in [
        (&["--wait", "main.lua"][..], "'--wait' needs '--listen'"),
        (&["--listen", "0"], "'--listen' needs a script"),
        (
            &["dap", "--port", "65536"],
            "'--port' needs a port from 0 to 65535, not '65536'",
        ),
    ] {
        scratch
            .run(words)
            .fails_with(&format!("moonstep: {message}"));
    }
}

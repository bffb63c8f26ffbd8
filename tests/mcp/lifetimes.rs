//! A program ends only its own run, and no process outlives the client.

use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::json;

use crate::Expect;
use crate::client::Client;
use crate::support::Scratch;

/// It leaves a child behind, and writes down its own number and that child's.
const FAMILY: &str = "os.execute('sleep 300 & echo $PPID $! > new; mv new family')\n";

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "never: {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

fn is_alive(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// The numbers of a running [`FAMILY`].
fn family(client: &Client) -> String {
    let path = client.scratch.path().join("family");
    let family = eventually("the program starts", || fs::read_to_string(&path).ok());
    fs::remove_file(path).unwrap();
    assert!(family.split_whitespace().all(is_alive));
    family
}

fn await_end(family: &str) {
    let has_ended = || !family.split_whitespace().any(is_alive);
    eventually("the processes end", || has_ended().then_some(()));
}

#[test]
fn a_program_ends_its_own_run_and_not_the_server() {
    let mut client = Client::of("load(arg[1])()");
    let mut run = |code: &str, time: u32| {
        client.session(
            "launch",
            json!({"args": [code], "run": "toEnd", "timeoutMs": time}),
        )
    };
    let timed_out = json!({"status": "timeout", "runState": "terminated"});
    run("while true do end", 50).has(timed_out.clone());
    run("while true do print(('x'):rep(9999)) end", 100).has(timed_out.clone());
    run("os.execute('sleep 300')", 50).has(timed_out);
    run("os.exit(7, true)", 60_000).has(json!({"runState": "exited", "exitCode": 7}));
    run("os.execute('kill -9 $PPID')", 60_000)
        .has(json!({"runState": "terminated", "exitCode": 137}));
    run("print(io.read()) os.execute('cat; echo child >&2')", 60_000)
        .has(json!({"output": "nil\nchild\n"}));
}

#[test]
fn nothing_is_left_when_the_client_goes_or_the_server_is_killed() {
    let cases = [
        "while true do print(1) end",
        "os.execute('sleep 300')",
        "require('moonstep').breakpoint() return",
        "",
    ];
    thread::scope(|scope| {
        for (rest, is_killed) in cases.into_iter().flat_map(|it| [(it, false), (it, true)]) {
            scope.spawn(move || {
                let mut client = Client::of(&format!("{FAMILY}{rest}"));
                client.session("launch", json!({}));
                client.control("continue", json!({"timeoutMs": 0}));
                let family = family(&client);
                if is_killed {
                    client.server.kill().unwrap();
                }
                // This closes the server's input.
                assert_eq!(client.server.wait().unwrap().success(), !is_killed);
                await_end(&family);
            });
        }
    });
}

#[test]
fn a_sweep_ends_with_its_call_or_its_server() {
    let mut client = Client::of(&format!("{FAMILY}while true do print(1) end"));
    let sweep =
        json!({"action": "sweep", "program": "main.lua", "inputs": [[]], "timeoutMs": 100_000});
    let id = client.send("debug_session", sweep.clone());
    let first = family(&client);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    await_end(&first);

    client.send("debug_session", sweep);
    let second = family(&client);
    client.server.kill().unwrap();
    await_end(&second);
}

#[test]
fn a_run_ends_on_request_or_for_another_and_writes_out_its_files() {
    let mut client = Client::of(&format!(
        "kept = io.open('kept', 'w'):write('all')\n{FAMILY}while true do end"
    ));
    for action in ["terminate", "launch"] {
        client.session("launch", json!({}));
        client.control("continue", json!({"timeoutMs": 0}));
        let family = family(&client);
        client.go("pause");
        client.session(action, json!({}));
        await_end(&family);
        assert_eq!(client.scratch.read("kept"), "all");
    }
}

#[test]
fn a_run_that_is_stuck_has_its_files_written_out() {
    let mut client = Client::of(
        "local pipe = io.popen('sleep 300')
        kept = io.open('kept', 'w'):write('all') io.open('up', 'w') pipe:close()",
    );
    client.session("launch", json!({}));
    client.control("continue", json!({"timeoutMs": 0}));
    let sign = client.scratch.path().join("up");
    eventually("the program waits", || sign.exists().then_some(()));
    client.session("terminate", json!({}));
    assert_eq!(client.scratch.read("kept"), "all");
}

#[test]
fn a_run_with_no_call_ends() {
    let scratch = Scratch::new().with("main.lua", format!("{FAMILY}while true do end"));
    let mut client = Client::start(scratch, &["--idle", "1"]);
    client.session("launch", json!({}));
    let waited = client.control("continue", json!({"timeoutMs": 1200}));
    waited.has(json!({"runState": "running"}));
    await_end(&family(&client));
    let status = client.session("wait", json!({}));
    status
        .has(json!({"runState": "terminated"}))
        .says("summary", "with no call");
}

#[test]
fn a_call_that_is_under_way_ends_once_the_client_has_closed_its_end() {
    let mut client = Client::of(&format!("{FAMILY}os.execute('sleep 300')"));
    let sweep =
        json!({"action": "sweep", "program": "main.lua", "inputs": [[]], "timeoutMs": 100_000});
    let id = client.send("debug_session", sweep);
    let family = family(&client);
    drop(client.server.stdin.take());
    client.answer(id).says("summary", "1 unfinished");
    await_end(&family);
}

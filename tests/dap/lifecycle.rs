//! Starting and ending, in each order that clients use.

use std::fs::File;
use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;

use serde_json::{Value, json};

use crate::client::{Client, PATIENCE, Process, each, text};
use crate::steps::{Session, launch, run, script, shown, stopped_in};
use crate::support::Scratch;

const THREE_LINES: &str = "local a = 1\n\nprint(a)\n";

#[test]
fn launch_may_come_before_between_or_after_the_configuration() {
    for order in ["LBC", "BLC", "BCL"] {
        let scratch = script(THREE_LINES);
        let mut client = Client::start(&scratch);
        client.initialize(json!({}));
        let mut breakpoint = Value::Null;
        for request in order.chars() {
            match request {
                'L' => drop(client.ask("launch", json!({"program": client.path("main.lua")}))),
                'B' => breakpoint = client.break_at("main.lua", &[2])[0].take(),
                _ => client.go(),
            }
        }
        let id = breakpoint["id"].clone();
        if order != "LBC" {
            assert_eq!(breakpoint["reason"], "pending");
            breakpoint = client.event("breakpoint")["breakpoint"].take();
        }
        assert_eq!(breakpoint, json!({"id": id, "verified": true, "line": 3}));
        assert_eq!(client.stop()["hitBreakpointIds"], json!([id]));
        assert_eq!(client.finish(), "1\n");
        client.ask("disconnect", Value::Null);
        assert_eq!(client.adapter.take().unwrap().code(), Some(0));
    }
}

#[test]
fn requests_need_not_wait_for_their_responses() {
    let scratch = script(THREE_LINES);
    let mut client = Client::start(&scratch);
    let source = json!({"path": client.path("main.lua")});
    let sent = [
        client.send("initialize", json!({"adapterID": "moonstep"})),
        client.send("launch", json!({"program": "main.lua"})),
        client.send("setBreakpoints", json!({"source": source, "lines": [1]})),
        client.send("setExceptionBreakpoints", json!({"filters": []})),
        client.send("configurationDone", Value::Null),
        client.send("threads", Value::Null),
    ];
    for sequence in sent {
        assert_eq!(client.response(sequence)["success"], true);
    }
    assert_eq!(client.stop_at(), "breakpoint 1");
}

#[test]
fn the_program_gets_its_arguments_folder_environment_input_and_seed() {
    let source = "print(#arg, ..., io.read('a'), os.getenv('ADDED'), os.getenv('HOME'))
        os.execute('echo $ADDED; ls')
        print(math.random(1000000))";
    let scratch = Scratch::new().with("in/main.lua", source);
    let scratch = scratch.with("in/input", "typed");
    let seeded = scratch.run(&["--seed", "7", "-e", "print(math.random(1000000))"]);
    let arguments = json!({
        "args": ["a b", ""], "cwd": "in", "stdin": "input", "seed": 7,
        "env": {"ADDED": "yes", "HOME": null},
    });
    let mut session = launch(scratch, arguments);
    session.go();
    assert_eq!(session.exit(), 0);
    let expected = "2\ta b\ttyped\tyes\tnil\nyes\ninput\nmain.lua\n".to_owned() + &seeded.stdout;
    assert_eq!(session.output("stdout"), expected);
}

#[test]
fn stop_on_entry_stops_in_the_script_and_not_in_lua_init() {
    let arguments = json!({"stopOnEntry": true, "env": {"LUA_INIT": "ready = 5"}});
    let mut session = launch(script(THREE_LINES), arguments);
    session.go();
    assert_eq!(session.stop_at(), "entry 1");
    assert_eq!(session.watch("ready"), "5");
}

#[test]
fn no_debug_stops_for_nothing() {
    let source = "print(1)\nrequire('moonstep').breakpoint()\nerror('late')";
    let mut session = launch(
        script(source),
        json!({"noDebug": true, "stopOnEntry": true}),
    );
    assert_eq!(session.break_at("main.lua", &[1])[0]["verified"], false);
    assert!(
        session
            .refusal("pause", json!({"threadId": 1}))
            .contains("noDebug")
    );
    session.go();
    assert_eq!(session.exit(), 1);
    assert!(session.output("stderr").contains("main.lua:3: late"));
}

#[test]
fn a_restart_with_no_debug_leaves_no_breakpoint_verified() {
    let mut session = launch(script(THREE_LINES), json!({}));
    let id = session.break_at("main.lua", &[1])[0]["id"].take();
    let arguments = json!({"program": "main.lua", "noDebug": true});
    session.ask("restart", json!({"arguments": arguments}));
    let told = session.event("breakpoint")["breakpoint"].take();
    assert_eq!([&told["id"], &told["verified"]], [&id, &json!(false)]);
}

#[test]
fn lines_and_columns_may_count_from_0_and_paths_be_uris() {
    let scratch = Scratch::new().with("a b/é#.lua", "local a = '😀' local b = 2\n\nprint(b)");
    let mut client = Client::start(&scratch);
    let dialect = json!({"linesStartAt1": false, "columnsStartAt1": false, "pathFormat": "uri"});
    client.initialize(dialect);
    let uri = format!("file://{}", client.path("a%20b/%C3%A9%23.lua"));
    client.ask("launch", json!({"program": uri}));
    let source = json!({"path": uri});
    let places = client.ask("breakpointLocations", json!({"source": source, "line": 0}));
    assert_eq!(each(&places["breakpoints"], "column"), json!([0, 15]));
    let wanted = json!([{"line": 0, "column": 15}, {"line": 1}]);
    let set = client.ask(
        "setBreakpoints",
        json!({"source": source, "breakpoints": wanted}),
    );
    assert_eq!(each(&set["breakpoints"], "line"), json!([0, 2]));
    client.go();
    client.stop();
    let top = client.top();
    assert_eq!([&top["line"], &top["column"]], [0, 15]);
    assert_eq!(top["source"], json!({"name": "é#.lua", "path": uri}));
    assert_eq!(client.step("continue"), 2);
}

#[test]
fn a_restart_reads_the_script_again_and_keeps_the_breakpoints() {
    let mut session = launch(script("local a = ...\nprint(a)"), json!({"args": ["old"]}));
    let id = session.break_at("main.lua", &[2])[0]["id"].take();
    session.go();
    session.stop();
    std::fs::write(session.path("main.lua"), "local b = ...\nprint(b)").unwrap();
    session.ask("restart", Value::Null);
    assert_eq!(session.stop()["hitBreakpointIds"], json!([id]));
    assert_eq!(shown(&session.locals())[0], "b = \"old\"");

    let arguments = json!({"program": "main.lua", "args": ["new"]});
    session.ask("restart", json!({"arguments": arguments}));
    session.stop();
    assert_eq!(session.finish(), "new\n");
    session.ask("restart", Value::Null);
    assert_eq!(session.stop_at(), "breakpoint 2");
}

#[test]
fn a_restart_that_fails_ends_the_session() {
    let mut session = stopped_in("print(1) --!");
    std::fs::write(session.path("main.lua"), "print(").unwrap();
    let message = session.refusal("restart", Value::Null);
    assert!(message.starts_with("main.lua:1: "), "{message}");
    session.event("terminated");
}

#[test]
fn terminate_writes_out_the_files_and_runs_no_more_code() {
    let source = "local file = io.open('log', 'w')\nfile:write('kept')\nfile:write(' too far') --!";
    let mut session = stopped_in(source);
    session.ask("terminate", Value::Null);
    session.event("terminated");
    assert_eq!(session.scratch.read("log"), "kept");
    session.ask("disconnect", json!({}));
}

#[test]
fn a_program_that_is_stuck_has_its_files_written_out() {
    let waits = [
        "pipe:close()",
        "pipe:write(('x'):rep(1 << 20))",
        "while true do pipe:write('x') end",
        "io.open('silent')",
        "io.open('silent', 'w')",
        "dofile('silent')",
        // The pipe is full, so that it is writing out the files that gets stuck.
        "pipe:write(('x'):rep(1 << 16)):write('x') while true do end",
    ];
    let endings = ["terminate", "disconnect"].into_iter().cycle();
    for (wait, ending) in waits.into_iter().zip(endings) {
        let scratch = script(&format!(
            "local pipe = io.popen('sleep 600', 'w')
            local file = io.open('log', 'w'):write('kept') print('up') {wait}"
        ));
        scratch.shell("mkfifo silent").prints("");
        let mut session = launch(scratch, json!({}));
        session.go();
        session.wait_for_output("stdout", "up\n");
        session.ask(ending, json!({}));
        if ending == "terminate" {
            session.event("terminated");
        }
        assert_eq!(session.scratch.read("log"), "kept", "{wait}");
    }
}

/// Starts a program that holds a pipe open for as long as it, or any child of it, lives.
fn holding_a_pipe(body: &str) -> (Session, impl FnOnce() + use<>) {
    let source = format!("local held = io.open('held', 'w')\nprint('up')\n{body}");
    let scratch = script(&source);
    scratch.shell("mkfifo held silent").prints("");
    let (path, (sender, closed)) = (scratch.path().join("held"), channel());
    let read = move || File::open(path).unwrap().read_to_end(&mut Vec::new());
    std::thread::spawn(move || sender.send(read()));
    let mut session = launch(scratch, json!({}));
    session.go();
    session.wait_for_output("stdout", "up\n");
    let await_end = move || drop(closed.recv_timeout(PATIENCE).expect("an orphan is left"));
    (session, await_end)
}

#[test]
fn no_program_outlives_its_client() {
    let bodies = [
        "require('moonstep').breakpoint() print(1)",
        "while true do pcall(function() while true do end end) end",
        "while true do print(0) end",
        "io.open('silent', 'r+'):read()",
        "io.open('silent')",
        "os.execute('exec 3>held; echo child; sleep 600')",
        "os.execute('exec 3>held; sleep 600 &') print('child') while true do end",
    ];
    for body in bodies {
        for ending in ["disconnect", "terminate", "hang up", "kill"] {
            let (mut session, await_end) = holding_a_pipe(body);
            if body.contains("child") {
                session.wait_for_output("stdout", "child");
            } else if body.contains("breakpoint") {
                session.stop();
            }
            match ending {
                "hang up" => session.hang_up(),
                "kill" => session.adapter = None,
                command => drop(session.ask(command, json!({}))),
            }
            await_end();
        }
    }
}

#[test]
fn a_program_that_is_killed_is_reported() {
    let mut session = run("os.execute('kill -KILL $PPID')");
    assert_eq!(session.exit(), 137);
    assert!(session.output("console").contains("SIGKILL"));
}

#[test]
fn a_request_that_is_still_waiting_can_be_cancelled() {
    let scratch = script("print(1)");
    scratch.shell("mkfifo gate").prints("");
    let mut session = launch(scratch, json!({"stopOnEntry": true}));
    session.go();
    session.stop();
    let slow = session.send(
        "evaluate",
        json!({"expression": "io.open('gate'):read('a')"}),
    );
    let waiting = session.send("evaluate", json!({"expression": "print('too late')"}));
    session.ask("cancel", json!({"requestId": waiting}));
    assert_eq!(session.response(waiting)["message"], "cancelled");
    std::fs::write(session.path("gate"), "open").unwrap();
    assert_eq!(session.response(slow)["body"]["result"], "\"open\"");
    session.ask("cancel", json!({"requestId": slow}));
    assert_eq!(session.finish(), "1\n");
}

/// Launches in a terminal, and gives the client's `runInTerminal` request.
fn ask_for_terminal(client: &mut Client) -> (i64, Value) {
    client.initialize(json!({"supportsRunInTerminalRequest": true}));
    let arguments =
        json!({"program": "main.lua", "console": "integratedTerminal", "env": {"MY_NAME": "Lu"}});
    let launch = client.send("launch", arguments);
    (
        launch,
        client.wait_for(|it| it["command"] == "runInTerminal"),
    )
}

fn reply(client: &mut Client, request: &Value, success: bool) {
    client.send_message(json!({
        "type": "response", "command": "runInTerminal", "request_seq": request["seq"],
        "success": success, "body": {},
    }));
}

#[test]
fn in_a_terminal_the_program_has_that_terminals_streams() {
    let scratch = script("print(os.getenv('MY_NAME'))\nlocal line = io.read()\nprint(line .. '!')");
    let mut client = Client::start(&scratch);
    let (launch, request) = ask_for_terminal(&mut client);
    let early = client.send("configurationDone", Value::Null);
    let arguments = &request["arguments"];
    let words: Vec<_> = arguments["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(text)
        .collect();
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .current_dir(text(&arguments["cwd"]));
    command.env("MY_NAME", text(&arguments["env"]["MY_NAME"]));
    let mut terminal = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
    reply(&mut client, &request, true);
    for sequence in [launch, early] {
        assert_eq!(client.response(sequence)["success"], true);
    }

    assert_eq!(terminal.read_line(), "Lu");
    assert_eq!(client.break_at("main.lua", &[3])[0]["verified"], true);
    terminal.write_line("hello");
    assert_eq!(client.stop_at(), "breakpoint 3");
    assert_eq!(client.finish(), "");
    assert_eq!(terminal.read_line(), "hello!");
    assert_eq!(terminal.code(), Some(0));
}

#[test]
fn a_terminal_is_asked_for_in_the_clients_words_however_long_tmpdir_is() {
    let long = "x".repeat(120);
    let scratch = script("").with(&format!("{long}/file"), "");
    let mut command = scratch.command(&["dap"]);
    let mut client = Client::start_as(&scratch, command.env("TMPDIR", scratch.path().join(long)));
    let offered =
        client.initialize(json!({"supportsRunInTerminalRequest": true, "pathFormat": "uri"}));
    assert_eq!(offered["supportTerminateDebuggee"], Value::Null);
    let launch = client.send(
        "launch",
        json!({"program": "main.lua", "console": "integratedTerminal"}),
    );
    let request =
        client.wait_for(|it| it["command"] == "runInTerminal" || it["request_seq"] == launch);
    assert!(text(&request["arguments"]["cwd"]).starts_with("file:///"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_is_never_given_a_path_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let scratch = script("print('here')");
    let folder = scratch.path().join(std::ffi::OsStr::from_bytes(b"\xff"));
    std::fs::create_dir(&folder).unwrap();
    let mut client = Client::start_as(&scratch, scratch.command(&["dap"]).env("TMPDIR", &folder));
    let (_, request) = ask_for_terminal(&mut client);
    let words = request["arguments"]["args"].as_array().unwrap();
    assert!(std::fs::exists(text(words.last().unwrap())).unwrap());
    reply(&mut client, &request, false);
    client.go();
    assert_eq!(client.exit(), 0);

    let mut client = Client::start_as(&scratch, scratch.command(&["dap"]).current_dir(&folder));
    client.initialize(json!({"supportsRunInTerminalRequest": true}));
    let arguments = json!({"program": "../main.lua", "console": "integratedTerminal"});
    client.ask("launch", arguments);
    client.go();
    assert_eq!(client.exit(), 0);
    assert_eq!(client.output("stdout"), "here\n");
}

#[test]
fn with_no_terminal_to_be_had_the_output_comes_as_events() {
    let scratch = script("print(io.read('a'))");
    for is_offered in [true, false] {
        let mut client = Client::start(&scratch);
        if is_offered {
            let (launch, request) = ask_for_terminal(&mut client);
            reply(&mut client, &request, false);
            assert_eq!(client.response(launch)["success"], true);
        } else {
            client.initialize(json!({}));
            client.ask(
                "launch",
                json!({"program": "main.lua", "console": "externalTerminal"}),
            );
        }
        client.go();
        assert_eq!(client.exit(), 0);
        assert_eq!(client.output("stdout"), "\n");
        assert!(client.output("console").contains("no terminal"));
    }
}

#[test]
fn a_client_can_disconnect_instead_of_opening_the_terminal() {
    let scratch = script("");
    let mut client = Client::start(&scratch);
    let (launch, _) = ask_for_terminal(&mut client);
    client.ask("disconnect", Value::Null);
    assert_eq!(client.response(launch)["message"], "cancelled");
}

#[test]
fn a_restart_withdraws_the_sources_of_the_last_run() {
    let scratch = script("print()");
    let mut client = Client::start(&scratch);
    client.initialize(json!({}));
    client.ask(
        "launch",
        json!({"program": "main.lua", "stopOnEntry": true}),
    );
    client.go();
    let loaded = client.event("loadedSource");
    client.stop();
    client.ask("restart", json!({}));
    let removed = json!({"reason": "removed", "source": loaded["source"]});
    assert_eq!(client.event("loadedSource"), removed);
    assert_eq!(client.event("loadedSource"), loaded);
}

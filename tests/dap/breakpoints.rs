//! Each kind of breakpoint, and the sources that they are set in.

use serde_json::{Value, json};

use crate::client::{Client, each, text};
use crate::steps::{launch, named, run, script, stopped_in};

const LOOP: &str = "local total = 0
for i = 1, 5 do
  total = total + i
end
print(total)";

/// The value of an expression at each stop from here to the end.
fn at_each_stop(client: &mut Client, expression: &str) -> Vec<String> {
    let mut values = Vec::new();
    let ends = ["stopped", "terminated"].map(Value::from);
    while client.wait_for(|it| ends.contains(&it["event"]))["event"] == "stopped" {
        values.push(client.watch(expression));
        client.resume("continue");
    }
    values
}

#[test]
fn conditions_and_hit_counts_pick_the_stops() {
    for (breakpoint, expected) in [
        (
            json!({"line": 3, "condition": "i % 2 == 0"}),
            &["2", "4"][..],
        ),
        (json!({"line": 3, "hitCondition": ">=4"}), &["4", "5"]),
        (
            json!({"line": 3, "condition": "i > 1", "hitCondition": "2"}),
            &["3"],
        ),
        (
            json!({"line": 5, "condition": "", "hitCondition": " ", "logMessage": ""}),
            &["nil"],
        ),
    ] {
        let mut session = launch(script(LOOP), json!({}));
        session.set_breakpoints("main.lua", json!([breakpoint]));
        session.go();
        assert_eq!(at_each_stop(&mut session, "i"), expected);
    }
}

#[test]
fn a_log_point_logs_in_order_with_the_output() {
    let mut session = launch(script("for i = 1, 2 do\n  print(i)\nend"), json!({}));
    session.set_breakpoints(
        "main.lua",
        json!([{"line": 2, "logMessage": "at {i * 10}"}]),
    );
    session.go();
    assert_eq!(session.exit(), 0);
    let runs: Vec<_> = session.printed.iter().map(|run| &*run.1).collect();
    assert_eq!(runs, ["at 10\n", "1\n", "at 20\n", "2\n"]);
}

#[test]
fn a_bad_breakpoint_says_why_and_spares_the_others() {
    let mut session = launch(script(LOOP), json!({}));
    let wanted = json!([
        {"line": 1, "condition": "i =="}, {"line": 1, "hitCondition": "often"}, {"line": 0},
        {"line": 99}, {"line": 3, "condition": "i.x"},
    ]);
    let set = session.set_breakpoints("main.lua", wanted);
    assert_eq!(
        each(&set, "verified"),
        json!([false, false, false, false, true])
    );
    assert!(text(&set[1]["message"]).contains("'often'"));
    session.go();
    assert!(text(&session.stop()["text"]).contains("attempt to index a number"));
    assert!(
        session
            .output("console")
            .contains("main.lua:3: the condition failed")
    );
}

#[test]
fn a_breakpoint_that_is_sent_again_keeps_its_number_and_its_hits() {
    let mut session = launch(script(LOOP), json!({}));
    let every_other = json!({"line": 3, "hitCondition": "%2"});
    let third = json!({"line": 2, "hitCondition": "4"});
    let first = session.set_breakpoints("main.lua", json!([third, every_other]));
    session.go();
    session.stop();
    assert_eq!(session.step("continue"), 2);
    let second = session.set_breakpoints("main.lua", json!([every_other]));
    assert_eq!(first[1]["id"], second[0]["id"]);
    session.resume("continue");
    assert_eq!(at_each_stop(&mut session, "i"), ["4"]);
}

#[test]
fn breakpoints_change_while_the_program_runs_and_a_step_goes_on() {
    let source = "local function spin()
          local file
          repeat file = io.open('go') until file
        end
        spin() --!
        local after = 1
        while true do
          after = after + 1
        end";
    let mut session = stopped_in(source);
    session.resume("next");
    session.break_at("main.lua", &[]);
    session.ask("loadedSources", Value::Null);
    std::fs::write(session.path("go"), "").unwrap();
    assert_eq!(session.stop_at(), "step 6");
    session.resume("continue");
    assert_eq!(session.break_at("main.lua", &[8])[0]["verified"], true);
    assert_eq!(session.stop_at(), "breakpoint 8");
}

#[test]
fn a_breakpoint_that_is_set_while_a_child_runs_holds_for_the_next_statement() {
    for wait in ["os.execute(command)", "io.popen(command, 'w'):close()"] {
        let scratch = script(&format!(
            "local command = 'echo up; cat gate'\n{wait}\nx = 1"
        ));
        scratch.shell("mkfifo gate").prints("");
        let mut session = launch(scratch, json!({}));
        session.go();
        session.wait_for_output("stdout", "up");
        let arguments = json!({"source": {"path": session.path("main.lua")}, "lines": [3]});
        session.send("setBreakpoints", arguments);
        session.ask("threads", Value::Null);
        std::fs::write(session.path("gate"), "").unwrap();
        assert_eq!(session.stop_at(), "breakpoint 3");
    }
}

#[test]
fn files_of_one_name_are_told_apart_and_bind_when_they_load() {
    let module = "\nreturn ...";
    let scratch = script("require('a')\nrequire('b')\ndofile('./b/../b/init.lua')");
    let scratch = scratch
        .with("a/init.lua", module)
        .with("b/init.lua", module);
    let mut session = launch(scratch, json!({}));
    let set = session.break_at("b/init.lua", &[1])[0].take();
    assert_eq!(set["reason"], "pending");
    session.break_at("never.lua", &[1]);
    session.go();
    let bound = json!({"id": set["id"], "verified": true, "line": 2});
    assert_eq!(session.event("breakpoint")["breakpoint"], bound);
    assert_eq!(at_each_stop(&mut session, "(...)"), ["\"b\"", "nil"]);
    assert!(session.output("console").ends_with("never.lua:1\n"));
}

#[test]
fn a_file_behind_a_link_is_shown_by_the_clients_path() {
    let scratch = script("dofile('real/module.lua')").with("real/module.lua", "return 1");
    scratch.shell("ln -s real link").prints("");
    let mut session = launch(scratch, json!({}));
    session.break_at("link/module.lua", &[1]);
    session.go();
    session.stop();
    assert_eq!(
        session.top()["source"]["path"],
        session.path("link/module.lua")
    );
    session.break_at("real/module.lua", &[]);
    session.ask("restart", Value::Null);
    assert_eq!(session.exit(), 0);
}

#[test]
fn a_column_picks_a_statement_also_in_a_file_that_is_not_loaded() {
    let scratch =
        script("dofile('other.lua')").with("other.lua", "#!lua\nx = 1 x = 2 x = 3\nx = 4");
    let mut session = launch(scratch, json!({}));
    let range = json!({"source": {"path": session.path("other.lua")}, "line": 2, "column": 2, "endLine": 3});
    let places = session.ask("breakpointLocations", range)["breakpoints"].take();
    assert_eq!(each(&places, "column"), json!([7, 13, 1]));
    session.set_breakpoints("other.lua", json!([places[1]]));
    session.go();
    session.stop();
    assert_eq!(
        (session.top()["column"].take(), &*session.watch("x")),
        (json!(13), "2")
    );
}

#[test]
fn a_function_breakpoint_stops_in_its_first_line() {
    let source = "local Account = {}\nfunction Account:pay(sum)\n  return sum\nend\nAccount:pay(1) Account:pay(2)";
    let mut session = launch(script(source), json!({}));
    let wanted = json!([{"name": "Account:pay", "condition": "sum == 2"}, {"name": "1st"}]);
    let set = session.ask("setFunctionBreakpoints", json!({"breakpoints": wanted}));
    assert_eq!(each(&set["breakpoints"], "verified"), json!([true, false]));
    session.go();
    assert_eq!(session.stop_at(), "function breakpoint 3");
    assert_eq!(session.watch("sum"), "2");
}

#[test]
fn the_filters_choose_which_errors_stop() {
    let source =
        "pcall(require, 'absent')\ncoroutine.wrap(function()\n  local q\n  return q.k\nend)()";
    for (filters, lines) in [
        (json!([]), &[][..]),
        (json!(["uncaught"]), &[4]),
        (json!(["all"]), &[1, 4]),
    ] {
        let mut session = launch(script(source), json!({}));
        session.ask("setExceptionBreakpoints", json!({"filters": filters}));
        session.go();
        for &line in lines {
            assert_eq!(session.stop_at(), format!("exception {line}"));
            let arguments = json!({"threadId": session.thread});
            let info = session.ask("exceptionInfo", arguments);
            let is_all = filters[0] == "all";
            assert_eq!(
                info["breakMode"],
                if is_all { "always" } else { "unhandled" }
            );
            if line == 4 {
                let message = "main.lua:4: attempt to index a nil value (local 'q')";
                let refusal = session.refusal("exceptionInfo", json!({"threadId": 1}));
                assert_eq!(refusal, "thread 1 has not stopped at an error");
                assert_eq!(info["description"], message);
                assert_eq!(named(&session.locals(), "q")["value"], "nil");
            }
            session.resume("continue");
        }
        assert_eq!(session.exit(), 1);
        assert!(session.output("stderr").contains("stack traceback"));
    }
}

#[test]
fn an_unknown_filter_is_unverified_and_spares_the_others() {
    let mut session = launch(script("pcall(error)"), json!({}));
    let set = session.ask(
        "setExceptionBreakpoints",
        json!({"filters": ["some", "all"]}),
    );
    assert_eq!(each(&set["breakpoints"], "verified"), json!([false, true]));
    assert!(text(&set["breakpoints"][0]["message"]).contains("'some'"));
    session.go();
    assert_eq!(session.stop_at(), "exception 1");
    session.ask("restart", Value::Null);
    assert_eq!(session.stop_at(), "exception 1");
    assert!(!(session.unclaimed.iter()).any(|it| it["event"] == "breakpoint"));
}

#[test]
fn a_failed_condition_stops_as_its_kind_of_breakpoint_but_never_at_a_log_point() {
    let source = "print()\nfunction f()\n  n = 1\nend\nf()";
    let mut session = launch(script(source), json!({}));
    let logged = json!([{"line": 1, "condition": "x.y", "logMessage": "here"}]);
    session.set_breakpoints("main.lua", logged);
    let wanted = json!({"breakpoints": [{"name": "f", "condition": "x.y"}]});
    session.ask("setFunctionBreakpoints", wanted);
    session.go();
    assert_eq!(session.stop_at(), "function breakpoint 3");
    let console = session.output("console");
    assert!(
        console.starts_with("<error in the condition: "),
        "{console}"
    );
    let id = session.ask("dataBreakpointInfo", json!({"name": "n"}))["dataId"].take();
    let wanted = json!({"breakpoints": [{"dataId": id, "condition": "x.y"}]});
    session.ask("setDataBreakpoints", wanted);
    session.resume("continue");
    assert_eq!(session.stop_at(), "data breakpoint 3");
}

#[test]
fn locations_need_no_program() {
    let scratch = script("x = 1 x = 2");
    let mut client = Client::start(&scratch);
    client.initialize(json!({"columnsStartAt1": false}));
    let asked = json!({"source": {"path": client.path("main.lua")}, "line": 1});
    let places = client.ask("breakpointLocations", asked)["breakpoints"].take();
    assert_eq!(each(&places, "column"), json!([0, 6]));
}

#[test]
fn an_uncaught_error_stops_by_default_on_its_own_line() {
    let mut session = run("local a = 1\nerror({code = a})");
    assert_eq!(session.stop()["text"], "{code = 1}");
    assert_eq!(session.top()["line"], 2);
}

fn data_id(client: &mut Client, holder: &Value, name: &str) -> Value {
    let arguments = json!({"variablesReference": holder["variablesReference"], "name": name});
    client.ask("dataBreakpointInfo", arguments)["dataId"].take()
}

#[test]
fn a_data_breakpoint_sees_a_write_through_an_alias_and_not_the_end_of_a_scope() {
    let source = "local alias
        do
          local account, count = {sum = 1}, 0
          alias = account --!
          count = 5
        end
        alias.sum = 2
        print('end')";
    let mut session = stopped_in(source);
    let scope = session.locals_scope();
    let account = named(&session.open(&scope), "account");
    let ids = [
        data_id(&mut session, &account, "sum"),
        data_id(&mut session, &scope, "count"),
    ];
    assert_eq!(data_id(&mut session, &scope, "absent"), Value::Null);
    let wanted = json!({"breakpoints": ids.map(|id| json!({"dataId": id}))});
    let set = session.ask("setDataBreakpoints", wanted.clone())["breakpoints"].take();
    assert_eq!(each(&set, "verified"), json!([true, true]));

    session.resume("continue");
    assert_eq!(session.stop_at(), "data breakpoint 5");
    session.ask("setDataBreakpoints", wanted);
    session.resume("continue");
    let stop = session.stop();
    assert_eq!(stop["text"], "account.sum was 1, is 2");
    assert_eq!(stop["hitBreakpointIds"], json!([set[0]["id"]]));
    let gone = session.event("breakpoint")["breakpoint"].take();
    assert_eq!(
        (&gone["id"], &gone["verified"]),
        (&set[1]["id"], &json!(false))
    );
    assert_eq!(session.finish(), "end\n");
}

#[test]
fn a_data_breakpoint_takes_only_what_it_can_watch_and_can_be_edited_later() {
    let mut session =
        stopped_in("local t = {n = 0}\nt.n = 1 --!\nt.n = 2\nt.n = 3\nt.n = 4\nprint()");
    let frame = session.top()["id"].take();
    let mut id_of = |name| {
        session.ask(
            "dataBreakpointInfo",
            json!({"name": name, "frameId": frame}),
        )["dataId"]
            .take()
    };
    assert_eq!(
        ["1 + 1", "no.x.y", "({}).x"].map(&mut id_of),
        [const { Value::Null }; 3]
    );
    let id = id_of("t.n");
    let is_set = |client: &mut Client, key: &str, value: &str| {
        let wanted = json!({"breakpoints": [{"dataId": id, key: value}]});
        client.ask("setDataBreakpoints", wanted)["breakpoints"][0]["verified"] == true
    };
    assert!(!is_set(&mut session, "accessType", "read"));
    assert!(is_set(&mut session, "accessType", "write"));
    assert_eq!(session.step("continue"), 2);
    assert!(!is_set(&mut session, "condition", "t.n =="));
    assert!(is_set(&mut session, "condition", "t.n == 4"));
    assert_eq!(session.step("continue"), 5);
}

#[test]
fn a_restart_removes_a_data_breakpoint_that_was_chosen_in_a_frame() {
    let mut session = stopped_in("local n = 0\nn = 1 --!");
    let scope = session.locals_scope();
    let wanted = json!({"breakpoints": [{"dataId": data_id(&mut session, &scope, "n")}]});
    let id = session.ask("setDataBreakpoints", wanted)["breakpoints"][0]["id"].take();
    session.ask("restart", Value::Null);
    let told = session.event("breakpoint");
    assert_eq!(
        [&told["reason"], &told["breakpoint"]["id"]],
        [&json!("removed"), &id]
    );
}

#[test]
fn the_data_id_of_a_global_is_good_at_any_time() {
    let source = "local x = 0\nx = 1 --!\n_G.x = 2\nrepeat until io.open('go')\n_G.x = 3\nprint()";
    let mut session = stopped_in(source);
    let id = session.ask("dataBreakpointInfo", json!({"name": "x"}))["dataId"].take();
    let set = |client: &mut Client, list: Value| {
        client.ask("setDataBreakpoints", json!({"breakpoints": list}))
    };
    session.break_at("main.lua", &[]);
    session.step("next");
    set(&mut session, json!([{"dataId": id}]));
    assert_eq!(session.step("continue"), 3);
    session.ask("restart", Value::Null);
    assert_eq!(session.stop_at(), "data breakpoint 3");

    set(&mut session, json!([]));
    session.resume("continue");
    assert_eq!(
        set(&mut session, json!([{"dataId": id}]))["breakpoints"][0]["verified"],
        true
    );
    std::fs::write(session.path("go"), "").unwrap();
    assert_eq!(session.stop_at(), "data breakpoint 5");
}

#[test]
fn the_data_id_of_a_field_in_the_global_scope_is_good_at_any_time() {
    let source = "game = {}
        game.player = {}
        game.player.score = 1
        repeat until io.open('go')
        game.player.score = 2
        print()";
    let mut session = launch(script(source), json!({"stopOnEntry": true}));
    session.break_at("main.lua", &[3]);
    session.go();
    session.stop();
    session.step("continue");
    session.break_at("main.lua", &[]);
    let info = session.ask("dataBreakpointInfo", json!({"name": "game.player.score"}));
    assert_eq!(info["canPersist"], true);
    let wanted = json!({"breakpoints": [{"dataId": info["dataId"]}]});
    let set = |client: &mut Client| {
        let set = client.ask("setDataBreakpoints", wanted.clone());
        assert_eq!(set["breakpoints"][0]["verified"], true);
    };
    let expect_write = |client: &mut Client, command: &str, write: &str| {
        client.resume(command);
        assert_eq!(client.stop()["text"], format!("game.player.score {write}"));
    };

    // While the program runs.
    session.step("next");
    session.resume("continue");
    set(&mut session);
    std::fs::write(session.path("go"), "").unwrap();
    assert_eq!(session.stop_at(), "data breakpoint 5");

    // In the next run, before its tables are made, with a move back while it waits for them.
    session.ask("restart", Value::Null);
    assert_eq!(session.stop_at(), "entry 1");
    assert_eq!([session.step("next"), session.step("stepBack")], [2, 1]);
    expect_write(&mut session, "continue", "was nil, is 1");
    expect_write(&mut session, "continue", "was 1, is 2");
    expect_write(&mut session, "reverseContinue", "was nil, is 1");

    // At a stop in the past at which there is no table.
    session.ask("setDataBreakpoints", json!({"breakpoints": []}));
    assert_eq!(session.step("reverseContinue"), 1);
    set(&mut session);
    expect_write(&mut session, "continue", "was nil, is 1");

    // In another session, before its launch.
    let mut client = Client::start(&session.scratch);
    client.initialize(json!({}));
    client.ask("setDataBreakpoints", wanted.clone());
    client.ask("launch", json!({"program": "main.lua"}));
    client.go();
    assert_eq!(client.stop_at(), "data breakpoint 3");
}

#[test]
fn every_location_and_every_source_is_listed() {
    let scratch = script("all = {} for i = 1, 10001 do all[i] = load('--' .. i) end\nprint()");
    let scratch = scratch.with("long.lua", "x = 'é' y = 1\n".repeat(5001));
    let mut session = launch(scratch, json!({}));
    let source = json!({"path": session.path("long.lua")});
    let asked = json!({"source": source, "line": 1, "endLine": 5001});
    let places = session.ask("breakpointLocations", asked)["breakpoints"].take();
    assert_eq!(places[10_001], json!({"line": 5001, "column": 9}));
    session.break_at("main.lua", &[2]);
    session.go();
    // The client would search all the events that it has put by, for each one that comes.
    while session
        .unclaimed
        .pop_front()
        .is_none_or(|it| it["event"] != "stopped")
    {
        assert!(!session.unclaimed.is_empty() || session.receive());
    }
    let sources = session.ask("loadedSources", Value::Null)["sources"].take();
    assert_eq!(sources.as_array().unwrap().len(), 10_002);
}

#[test]
fn events_follow_the_set_of_loaded_sources() {
    let source = "local f = load('return', '=A')\nf = nil collectgarbage()\nprint()";
    let mut session = launch(script(source), json!({"historyMegabytes": 0}));
    let next = |client: &mut Client| {
        let event = client.event("loadedSource");
        [&event["reason"], &event["source"]["name"]]
            .map(text)
            .join(" ")
    };
    session.break_at("main.lua", &[2]);
    session.go();
    session.stop();
    assert_eq!(
        [next(&mut session), next(&mut session)],
        ["new main.lua", "new A"]
    );
    session.step("next");
    assert_eq!(next(&mut session), "removed A");
    session.evaluate("repl", "g = load('return', '=B')");
    assert_eq!(next(&mut session), "new B");
}

#[test]
fn a_column_breakpoint_tells_where_it_stops() {
    let mut session = launch(script("  local a=1; local b=2; local c=3"), json!({}));
    let wanted = [1, 17, 200].map(|column| json!({"line": 1, "column": column}));
    let set = session.set_breakpoints("main.lua", json!(wanted));
    assert_eq!(each(&set, "column"), json!([3, 14, 25]));
    session.go();
    for column in [3, 14, 25] {
        session.stop();
        assert_eq!(session.top()["column"], column);
        session.resume("continue");
    }
}

#[test]
fn a_log_point_of_one_space_does_not_stop() {
    let mut session = launch(script("print()"), json!({}));
    session.set_breakpoints("main.lua", json!([{"line": 1, "logMessage": " "}]));
    session.go();
    assert_eq!(session.exit(), 0);
    assert_eq!(session.output("console"), " \n");
}

#[test]
fn each_file_that_loads_is_announced_once() {
    let scratch = script("dofile('m.lua') dofile('m.lua') load('return')").with("m.lua", "");
    let mut session = launch(scratch, json!({}));
    session.go();
    session.exit();
    let events = session
        .unclaimed
        .iter()
        .filter(|it| it["event"] == "loadedSource");
    let names: Vec<_> = events.map(|it| &it["body"]["source"]["name"]).collect();
    assert_eq!(names, ["main.lua", "m.lua"]);
}

#[test]
fn a_string_chunk_has_its_text_and_takes_breakpoints() {
    let chunk = "--@x\n\nlocal a = 1\nreturn a";
    let mut session = stopped_in(&format!("local f = load({chunk:?})\nf() --!"));
    assert_eq!(session.step("stepIn"), 3);
    let source = session.top()["source"].take();
    let reference = json!({"sourceReference": source["sourceReference"]});
    assert_eq!(session.ask("source", reference)["content"], chunk);
    session.ask(
        "setExpression",
        json!({"expression": "changed", "value": "1"}),
    );
    let loaded = session.ask("loadedSources", Value::Null)["sources"].take();
    assert_eq!(
        loaded,
        json!([{"name": "main.lua", "path": session.path("main.lua")}, source])
    );
    session.ask(
        "setBreakpoints",
        json!({"source": source, "breakpoints": [{"line": 4}]}),
    );
    assert_eq!(session.step("continue"), 4);
}

#[test]
fn a_source_reference_and_its_breakpoints_outlast_a_restart() {
    let source =
        "local a, b = load('\\nlocal a = 1', '=A'), load('\\nlocal b = 2', '=B')\na()\nb() --!";
    let mut session = stopped_in(source);
    session.step("stepIn");
    let b = session.top()["source"].take();
    session.ask(
        "setBreakpoints",
        json!({"source": b, "breakpoints": [{"line": 2}]}),
    );
    session.break_at("main.lua", &[2]);
    session.ask("restart", Value::Null);
    session.stop();
    session.step("stepIn");
    assert_eq!(session.top()["source"]["name"], "A");
    assert_eq!(session.ask("source", b.clone())["content"], "\nlocal b = 2");
    session.step("continue");
    assert_eq!(session.top()["source"], b);

    session.break_at("main.lua", &[]);
    session.ask("setBreakpoints", json!({"source": b, "breakpoints": []}));
    session.resume("reverseContinue");
    assert_eq!(session.stop()["reason"], "entry");
}

#[test]
fn a_column_in_a_string_chunk_keeps_its_place_through_a_restart() {
    let before = "local a = '月😀月😀' local b = 1 ";
    let mut session = stopped_in(&format!(
        "local f = load([[{before}local c = 2]], '=A')\nf() --!"
    ));
    session.step("stepIn");
    let source = session.top()["source"].take();
    let column = before.encode_utf16().count() + 1;
    let breakpoints = json!([{"line": 1, "column": column}]);
    session.ask(
        "setBreakpoints",
        json!({"source": source, "breakpoints": breakpoints}),
    );
    session.step("continue");
    assert_eq!(session.top()["column"], column);

    session.break_at("main.lua", &[]);
    session.ask("restart", Value::Null);
    session.stop();
    assert_eq!(session.top()["column"], column);
}

#[test]
fn generated_code_is_debugged_in_its_original_unless_maps_are_off() {
    let map = json!({"version": 3, "sources": ["main.ts"], "names": [], "mappings": "AAEA;AAEA"});
    for (uses_maps, file, lines) in [(true, "main.ts", [3, 5]), (false, "main.lua", [1, 2])] {
        let scratch = script("local a = 1\nprint(a)").with("main.lua.map", map.to_string());
        let scratch = scratch.with("main.ts", "\n\nconst a = 1;\n\nprint(a);\n");
        let mut session = launch(scratch, json!({"sourceMaps": uses_maps}));
        assert_eq!(session.break_at(file, &lines[..1])[0]["verified"], true);
        session.go();
        session.stop();
        assert_eq!(session.top()["source"]["path"], session.path(file));
        assert_eq!(session.step("next"), lines[1]);
    }
}

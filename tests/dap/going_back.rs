//! `stepBack` and `reverseContinue`.

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::steps::{Session, launch, named, run, script, stopped_in};

const COUNTING: &str = "local function add(a, b)
  return a + b
end
local sum = 0
for i = 1, 3 do
  sum = add(sum, i)
  print(sum)
end
print('done') --!";

fn back(session: &mut Session, command: &str) -> String {
    session.resume(command);
    session.stop_at()
}

fn launched(source: &str, arguments: Value) -> Session {
    let mut session = launch(script(source), arguments);
    session.go();
    session
}

#[test]
fn a_step_back_undoes_a_next_and_output_is_not_repeated() {
    let mut session = stopped_in(COUNTING);
    let mut walk = |command| [(); 4].map(|()| session.step(command));
    assert_eq!(walk("stepBack"), [5, 7, 6, 5]);
    assert_eq!(session.watch("sum"), "3");
    assert_eq!([session.step("next"), session.step("stepIn")], [6, 2]);
    assert_eq!(session.watch("b"), "3");
    session.resume("continue");
    assert_eq!(session.stop_at(), "breakpoint 9");
    assert_eq!(session.finish(), "1\n3\n6\ndone\n");
}

#[test]
fn going_back_honours_conditions_and_ends_at_the_start() {
    let mut session = stopped_in(COUNTING);
    let wanted = json!([{"line": 2, "condition": "b < 3"}]);
    let id = session.set_breakpoints("main.lua", wanted)[0]["id"].take();
    for b in ["2", "1"] {
        session.resume("reverseContinue");
        assert_eq!(session.stop()["hitBreakpointIds"], json!([id]));
        assert_eq!(session.watch("b"), b);
    }
    assert_eq!(back(&mut session, "reverseContinue"), "entry 1");
    assert_eq!(back(&mut session, "stepBack"), "step 1");
    assert!(session.output("console").contains("start of the run"));
}

#[test]
fn the_past_is_named_and_cannot_be_changed() {
    let mut session = stopped_in(COUNTING);
    session.resume("stepBack");
    assert_eq!(session.stop()["description"], "Paused on step, in the past");
    let (frame, scope) = (session.top()["id"].take(), session.locals_scope());
    let locals = &scope["variablesReference"];
    for (command, arguments) in [
        (
            "setVariable",
            json!({"variablesReference": locals, "name": "sum", "value": "0"}),
        ),
        (
            "setExpression",
            json!({"frameId": frame, "expression": "sum", "value": "0"}),
        ),
        (
            "evaluate",
            json!({"frameId": frame, "expression": "print(sum)", "context": "repl"}),
        ),
    ] {
        let message = session.refusal(command, arguments);
        assert!(message.contains("past"), "{message}");
    }
    assert_eq!(session.evaluate("repl", "add(sum, 1)")["result"], "7");

    session.resume("next");
    assert_eq!(session.stop()["description"], Value::Null);
    session.evaluate("repl", "print('now')");
    let notes = session.output("console");
    assert!(notes.contains("in the past") && notes.contains("in the present"));
    assert_eq!(session.finish(), "1\n3\n6\nnow\ndone\n");
}

#[test]
fn a_data_breakpoint_leads_from_an_uncaught_error_to_its_cause() {
    let source = "local order = { price = 4 }
        local function reprice(item, list)
          item.price = list.tee
        end
        reprice(order, { tea = 5 })
        print('priced')
        print(order.price * 2)";
    let mut session = run(source);
    assert_eq!(session.stop_at(), "exception 7");
    let order = named(&session.locals(), "order");
    let frame = session.top()["id"].take();
    let place = json!({"frameId": frame, "name": text(&order["evaluateName"]) + ".price"});
    let id = session.ask("dataBreakpointInfo", place)["dataId"].take();
    let wanted = json!({"breakpoints": [{"dataId": id}]});
    session.ask("setDataBreakpoints", wanted);

    session.resume("reverseContinue");
    let stop = session.stop();
    assert_eq!(stop["reason"], "data breakpoint");
    assert_eq!(stop["text"], "order.price was 4, is nil");
    assert_eq!(session.top()["line"], 3);
    assert_eq!(session.watch("list.tea"), "5");

    session.resume("continue");
    assert_eq!(session.stop_at(), "exception 7");
    session.resume("continue");
    assert_eq!(session.exit(), 1);
    assert_eq!(session.output("stdout"), "priced\n");
    assert_eq!(session.output("stderr").matches("arithmetic").count(), 1);
}

#[test]
fn a_step_back_keeps_to_its_coroutine() {
    let source = "local resume = coroutine.wrap(function()
          local first = coroutine.yield()
          print(first) --!
        end)
        resume()
        resume('word')";
    let mut session = stopped_in(source);
    let thread = session.thread.clone();
    assert_eq!(session.step("stepBack"), 2);
    assert_eq!(session.thread, thread);
    assert!(
        session
            .refusal("stepBack", json!({"threadId": 99}))
            .contains("98")
    );
}

#[test]
fn with_stop_on_exit_a_run_that_has_ended_can_be_walked_back() {
    let source = "local total = 1\ntotal = total + 1\nprint(total)\nos.exit(3)";
    let mut session = launched(source, json!({"stopOnExit": true}));
    assert_eq!(session.stop_at(), "exit 4");
    assert!(session.output("console").contains("exited with code 3"));
    assert_eq!([session.step("stepBack"), session.step("stepBack")], [3, 2]);
    assert_eq!(session.watch("total"), "1");
    assert_eq!(back(&mut session, "continue"), "exit 4");
    session.resume("continue");
    assert_eq!(session.exit(), 3);
    assert_eq!(session.output("stdout"), "2\n");

    let mut session = launched(source, json!({"stopOnExit": true}));
    session.stop();
    session.ask("terminate", Value::Null);
    session.event("terminated");
    let mut session = launched(source, json!({"stopOnExit": true, "noDebug": true}));
    assert_eq!(session.exit(), 3);
}

#[test]
fn leaving_the_last_statement_still_stops_at_the_exit() {
    for (last, reason, command, code) in [
        ("x = 2", "breakpoint", "continue", 0),
        ("x = 2", "breakpoint", "next", 0),
        ("error('bad')", "exception", "continue", 1),
    ] {
        let source = format!("x = 1\n{last}");
        let mut session = launch(script(&source), json!({"stopOnExit": true}));
        session.break_at("main.lua", if code == 0 { &[2] } else { &[] });
        session.go();
        assert_eq!(session.stop_at(), format!("{reason} 2"));
        assert_eq!(back(&mut session, command), "exit 2");
        session.resume("continue");
        assert_eq!(session.exit(), code);
    }
}

#[test]
fn a_long_search_can_be_paused_or_terminated() {
    let source = "function slow() for _ = 1, 1e6 do end end
        for i = 1, 1e6 do
          x = i
        end
        print(x) --!";
    let mut session = stopped_in(source);
    session.set_breakpoints("main.lua", json!([{"line": 3, "condition": "slow()"}]));
    session.resume("reverseContinue");
    session.resume("pause");
    assert_eq!(session.stop_at(), "pause 5");
    session.evaluate("repl", "x = 0");
    session.resume("reverseContinue");
    session.ask("terminate", Value::Null);
    session.event("terminated");
    assert_eq!(session.output("stdout"), "");
}

#[test]
fn input_and_child_processes_happen_once() {
    let source = "local word = io.read()
        os.execute('echo child')
        io.write(word)
        io.write(io.read())";
    let scratch = script(source).with("input", "one\ntwo\n");
    let mut session = launch(scratch, json!({"stdin": "input"}));
    session.break_at("main.lua", &[3]);
    session.go();
    session.stop();
    assert_eq!(back(&mut session, "reverseContinue"), "entry 1");
    assert_eq!(back(&mut session, "continue"), "breakpoint 3");
    assert_eq!(session.finish(), "child\nonetwo");
}

#[test]
fn a_small_budget_drops_the_oldest_history_and_says_so() {
    let source = "local file = io.open('/dev/zero')
        for _ = 1, 400 do
          file:read(50000)
          for _ = 1, 20000 do end
        end
        require('moonstep').breakpoint()";
    let mut session = launched(source, json!({"historyMegabytes": 4}));
    session.stop();
    session.resume("reverseContinue");
    assert_eq!(session.stop()["reason"], "entry");
    assert_ne!(session.top()["line"], 1);
    assert!(session.output("console").contains("oldest moment"));
}

#[test]
fn a_run_with_no_history_hides_the_buttons_and_says_why() {
    let scratch = script("x = 1\nx = 2");
    let mut client = Client::start(&scratch);
    assert_eq!(client.initialize(json!({}))["supportsStepBack"], true);
    let mut launch = json!({"program": "main.lua", "stopOnEntry": true, "historyMegabytes": -1});
    let message = client.refusal("launch", launch.clone());
    assert!(message.contains("historyMegabytes"), "{message}");

    launch["historyMegabytes"] = 0.into();
    client.ask("launch", launch.clone());
    let offered = |client: &mut Client| client.event("capabilities")["capabilities"].take();
    assert_eq!(offered(&mut client), json!({"supportsStepBack": false}));
    client.go();
    client.stop();
    let message = client.refusal("stepBack", json!({"threadId": 1}));
    assert!(message.contains("historyMegabytes"), "{message}");

    launch["historyMegabytes"] = 64.into();
    client.ask("restart", json!({"arguments": launch}));
    assert_eq!(offered(&mut client), json!({"supportsStepBack": true}));
    client.stop();
    assert_eq!([client.step("next"), client.step("stepBack")], [2, 1]);
}

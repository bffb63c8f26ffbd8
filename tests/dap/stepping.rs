//! Moving, pausing, and the threads and frames that are shown.

use serde_json::{Value, json};

use crate::client::{Client, each};
use crate::steps::{launch, named, run, script, shown, stopped_in};

/// Makes the moves from the first stop on, and expects these lines.
#[track_caller]
fn walks(source: &str, moves: &[(&str, u32)]) {
    let mut session = stopped_in(source);
    for (index, &(command, line)) in moves.iter().enumerate() {
        assert_eq!(session.step(command), line, "move {index}");
    }
}

#[test]
fn steps_go_in_over_and_out_and_show_what_was_returned() {
    let source = "local function twice(n)\n  n = n * 2\n  return n, 'done'\nend\nlocal a = twice(1) --!\ntwice(a)\nprint(a)";
    let mut session = stopped_in(source);
    assert_eq!(session.step("stepIn"), 2);
    assert_eq!(session.step("stepOut"), 5);
    assert_eq!(
        named(&session.locals(), "(returned)")["value"],
        "2, \"done\""
    );
    assert_eq!([session.step("next"), session.step("next")], [6, 7]);
}

#[test]
fn steps_keep_to_their_coroutine_or_follow_it() {
    let generator =
        "local g = coroutine.wrap(function()\n  coroutine.yield(1)\nend)\ng() --!\nx = 1";
    walks(generator, &[("next", 5)]);
    walks(generator, &[("stepIn", 2), ("stepIn", 5)]);
    let yielding =
        "local g = coroutine.wrap(function()\n  coroutine.yield() --!\n  n = 2\nend)\ng()\ng()";
    walks(yielding, &[("next", 3)]);
    let made = "local function job()\n  x = 1\nend\nlocal co = coroutine.create(job) --!\ncoroutine.resume(co)";
    walks(made, &[("next", 5), ("stepIn", 2)]);
}

#[test]
fn steps_survive_tail_calls_errors_and_native_callers() {
    let tail = "local function inner()\n  return 1\nend\nlocal function outer()\n  return inner() --!\nend\nouter()\nx = 1";
    walks(tail, &[("next", 7)]);
    let mut session = stopped_in(tail);
    session.step("stepIn");
    assert_eq!(session.top()["name"], "inner");
    let sorting = "table.sort({2, 1}, function(a, b)\n  return a < b --!\nend)\nx = 1";
    walks(sorting, &[("stepOut", 1), ("next", 4)]);
    let mut session = stopped_in("pcall(function()\n  error({}) --!\nend)\ndone = true");
    session.step("next");
    assert_eq!(session.top()["name"], "main chunk");
}

#[test]
fn skipped_files_are_stepped_through() {
    let source = "local each = require('lib.each')\neach(function()\n  x = 1\nend)";
    let scratch = script(source).with("lib/each.lua", "return function(f)\n  f()\nend");
    let mut session = launch(
        scratch,
        json!({"skipFiles": ["a**b", "**/lib/**"], "stopOnEntry": true}),
    );
    session.go();
    session.stop();
    assert_eq!([session.step("stepIn"), session.step("stepIn")], [2, 3]);
    assert_eq!(session.top()["source"]["name"], "main.lua");
    assert!(session.output("console").contains("bad glob 'a**b'"));
}

#[test]
fn pause_works_before_any_stop_and_in_any_loop() {
    for source in [
        "while true do end",
        "::again:: goto again",
        "string.rep('a', 40):match(('a*'):rep(40) .. 'b')",
        "setmetatable({}, {__gc = function() while true do end end}) collectgarbage()",
    ] {
        let mut session = run(source);
        for _ in 0..2 {
            session.resume("pause");
            assert_eq!(session.stop_at(), "pause 1", "{source}");
            session.resume("continue");
        }
    }
}

#[test]
fn a_program_that_waits_for_input_can_be_paused_and_loses_none() {
    let scratch = script("local file = io.open('input', 'r+')\nprint('up')\nprint(file:read())");
    scratch.shell("mkfifo input").prints("");
    let mut session = launch(scratch, json!({}));
    session.go();
    session.wait_for_output("stdout", "up");
    std::fs::write(session.path("input"), "half and ").unwrap();
    session.resume("pause");
    assert_eq!(session.stop_at(), "pause 3");
    std::fs::write(session.path("input"), "half\n").unwrap();
    assert_eq!(session.finish(), "up\nhalf and half\n");
}

#[test]
fn coroutines_are_threads_with_frames_and_variables_of_their_own() {
    let source = "local function job(name)
          coroutine.yield()
          print(name, coroutine.isyieldable())
        end
        local first, idle = coroutine.create(job), coroutine.create(job)
        coroutine.resume(first, 'one')
        print(coroutine.isyieldable()) --!
        coroutine.resume(first)";
    let mut session = stopped_in(source);
    let threads = session.ask("threads", Value::Null)["threads"].take();
    let names = json!(["main", "coroutine 1 (suspended)", "coroutine 2 (suspended)"]);
    assert_eq!(each(&threads, "name"), names);
    let main = session.top();

    session.thread = threads[2]["id"].clone();
    assert_eq!(session.frames(), json!([]));
    session.thread = threads[1]["id"].clone();
    assert_eq!(shown(&session.locals()), ["name = \"one\""]);
    let scope = session.scope(&main, "Locals");
    assert_eq!(
        each(&session.open(&scope), "name"),
        json!(["job", "first", "idle"])
    );
    assert_eq!(session.step("next"), 3);
    assert_eq!(session.thread, threads[1]["id"]);
    assert_eq!(session.finish(), "false\none\ttrue\n");
}

#[test]
fn a_step_into_keeps_to_the_thread_that_it_names() {
    let source = "local job = coroutine.wrap(function()\n  coroutine.yield()\n  x = 1\nend)
        job()\nx = 0 --!\njob()";
    let mut session = stopped_in(source);
    session.thread = 2.into();
    assert_eq!(session.step("stepIn"), 3);
}

#[test]
fn a_dead_thread_cannot_be_stepped() {
    let mut session =
        stopped_in("job = coroutine.create(load('error()')) coroutine.resume(job)\nprint() --!");
    assert!(
        session
            .refusal("next", json!({"threadId": 2}))
            .contains("dead")
    );
    assert_eq!(session.finish(), "\n");
}

#[test]
fn the_threads_of_the_last_stop_are_listed_until_the_next() {
    let mut session = stopped_in(
        "local job = coroutine.wrap(function() coroutine.yield() end) job()
        job() print('on') --!
        repeat until done",
    );
    let ids = |client: &mut Client| each(&client.ask("threads", Value::Null)["threads"], "id");
    session.evaluate("repl", "other = coroutine.create(print)");
    session.resume("continue");
    session.wait_for_output("stdout", "on");
    assert_eq!(ids(&mut session), json!([1, 2, 3]));
    session.ask("pause", json!({"threadId": 3}));
    session.stop();
    assert_eq!(ids(&mut session), json!([1, 3]));
    session.evaluate("repl", "done = true");
    session.finish();
    assert_eq!(ids(&mut session), json!([]));
}

#[test]
fn every_coroutine_is_listed() {
    let mut session = stopped_in(
        "local all = {} for i = 1, 1500 do all[i] = coroutine.create(print) end\nprint() --!",
    );
    let threads = session.ask("threads", Value::Null)["threads"].take();
    assert_eq!(threads.as_array().unwrap().len(), 1501);
    assert_eq!(threads[1500]["name"], "coroutine 1500 (suspended)");
    session.thread = threads[1500]["id"].clone();
    assert_eq!(session.frames(), json!([]));
}

#[test]
fn a_deep_stack_is_paged_and_each_frame_has_its_own_values() {
    let source = "local function walk(n)\n  if n == 0 then\n    return 0 --!\n  end\n  return 1 + walk(n - 1)\nend\nwalk(50000)";
    let mut session = stopped_in(source);
    let page = session.ask(
        "stackTrace",
        json!({"threadId": 1, "startFrame": 40000, "levels": 3}),
    );
    assert_eq!(page["totalFrames"], 50_002);
    assert_eq!(each(&page["stackFrames"], "line"), json!([5, 5, 5]));
    let hover =
        json!({"expression": "n", "context": "hover", "frameId": page["stackFrames"][2]["id"]});
    assert_eq!(session.ask("evaluate", hover)["result"], "40002");
    for (start, levels, count) in [(48_001, 0, 2001), (20, 1001, 1001)] {
        let page = json!({"threadId": 1, "startFrame": start, "levels": levels});
        let frames = session.ask("stackTrace", page)["stackFrames"].take();
        assert_eq!(frames.as_array().unwrap().len(), count);
    }
}

#[test]
fn a_native_frame_has_no_source_and_no_scopes_and_sees_the_globals() {
    let mut session = stopped_in("pcall(function()\n  x = 1 --!\nend)");
    let native = named(&session.frames(), "pcall");
    assert_eq!(
        (&native["line"], &native["source"]),
        (&json!(0), &Value::Null)
    );
    assert_eq!(
        session.ask("scopes", json!({"frameId": native["id"]}))["scopes"],
        json!([])
    );
    let asked = json!({"expression": "_VERSION", "frameId": native["id"]});
    assert_eq!(session.ask("evaluate", asked)["result"], "\"Lua 5.4\"");
}

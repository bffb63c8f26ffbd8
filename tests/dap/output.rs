//! The program's output, and that of its children.

use serde_json::{Value, json};

use crate::steps::{launch, run, script, stopped_in};

#[test]
fn output_keeps_its_order_through_both_streams_and_child_processes() {
    let mut session = run("for _ = 1, 20 do
          io.write('a') io.stderr:write('b')
          os.execute('printf c; printf d >&2; printf e')
          io.stderr:write('f')
          local child = io.popen('cat', 'w') child:write('g') child:close()
          local file = io.open('/dev/stdout', 'w') file:write('h') file:close()
          print()
        end");
    assert_eq!(session.exit(), 0);
    let all: String = session.printed.iter().map(|run| &*run.1).collect();
    assert_eq!(all, "abcdefgh\n".repeat(20));
    assert_eq!(session.output("stderr"), "bf".repeat(20));
}

#[test]
fn a_log_point_comes_after_what_a_child_has_written() {
    let source = "for _ = 1, 100 do\n os.execute('printf child')\n local logged\nend";
    let mut session = launch(script(source), json!({}));
    session.set_breakpoints("main.lua", json!([{"line": 3, "logMessage": " log"}]));
    session.go();
    assert_eq!(session.exit(), 0);
    let all: String = session.printed.iter().map(|run| &*run.1).collect();
    assert_eq!(all, "child log\n".repeat(100));
}

#[test]
fn nothing_that_the_program_reads_or_writes_touches_the_protocol() {
    let mut session = stopped_in(
        r#"io.write('Content-Length: 2\r\n\r\n{}\0\255')
        print(io.read('a') == '', io.read())
        os.execute('cat; echo Content-Length: 9')
        print('end') --!"#,
    );
    let expected = "Content-Length: 2\r\n\r\n{}\0\u{fffd}true\tnil\nContent-Length: 9\n";
    assert_eq!(session.output("stdout"), expected);
    assert!(session.finish().ends_with("end\n"));
}

#[test]
fn an_exit_loses_no_output() {
    let mut session = run("io.write('bye\\226') os.exit(3)");
    assert_eq!(session.exit(), 3);
    assert_eq!(session.output("stdout"), "bye\u{fffd}");
}

#[test]
fn a_character_is_never_cut_in_two() {
    let mut session = stopped_in("io.write(('€'):rep(50000), '\\226')\nio.write('\\130\\172') --!");
    assert_eq!(session.finish(), "€".repeat(50_001));
}

#[test]
fn an_unfinished_line_arrives_while_the_program_runs() {
    let mut session = run("io.write('own ') os.execute('printf child; sleep 600')");
    session.wait_for_output("stdout", "own child");
    assert_eq!(session.ask("threads", Value::Null)["threads"][0]["id"], 1);
    session.resume("pause");
}

#[test]
fn a_flood_is_batched_and_complete() {
    let mut session = run("for line = 1, 200000 do print(line) end");
    assert_eq!(session.exit(), 0);
    let expected: String = (1..=200_000).map(|line| format!("{line}\n")).collect();
    assert!(session.output("stdout") == expected);
    assert!(session.output_events < 20_000, "{}", session.output_events);
}

#[test]
fn requests_are_answered_in_a_flood() {
    for flood in [
        "while true do print(0) end",
        "local long = ('0'):rep(1 << 20) while true do io.write(long) end",
        "while true do io.write(0) io.stderr:write(1) end",
        "os.execute('yes 0 &') while true do end",
    ] {
        let mut session = run(flood);
        session.wait_for_output("stdout", "0");
        session.ask("threads", Value::Null);
        session.resume("pause");
        assert_eq!(session.stop()["reason"], "pause");
        assert_eq!(session.watch("1 + 1"), "2");
        // No more can be under way than the pipes and one long write hold.
        assert!(session.output("stdout").len() < 64 << 20);
        session.ask("disconnect", json!({}));
    }
}

#[test]
fn what_an_evaluation_prints_comes_before_its_result() {
    let mut session = stopped_in("local a = 1 --!");
    session.evaluate("repl", "print('own') os.execute('echo child')");
    assert_eq!(session.output("stdout"), "own\nchild\n");
}

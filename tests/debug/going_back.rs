//! The commands that go back, and the history.

use insta::assert_snapshot;

use crate::support::Scratch;
use crate::{BANK, session, split};

#[test]
fn a_question_with_no_answer_keeps_the_selected_frame() {
    let program = "local function f()\n  return 1\nend\nlocal total = 42\nf()";
    let shown = session(
        program,
        &split(".b 2 | .c | .up | .why totl | .p total + 1"),
    );
    assert!(
        shown.contains("nothing wrote") && shown.contains("43"),
        "{shown}"
    );
}

#[test]
fn going_back_and_forth() {
    let commands = split(
        ".back | .break 6 if amount > 4 | .c | .back | .back | .reverse step | .p account.sum
        visits = 0 | .reverse out | .reverse c | .c | .why self.sum | .why self.sum | .why visits
        .reverse | .goto soon | .history lots | .why 1 + 1 | .delete 1 | .c | .why visits | .c",
    );
    assert_snapshot!(session(BANK, &commands));
}

#[test]
fn the_position_in_the_history_can_be_gone_to() {
    let there = session(BANK, &split(".break 5 if amount == 3 | .c | .history"));
    let (_, rest) = there.split_once("\nat ").unwrap();
    let (position, _) = rest.split_once(';').unwrap();
    let goto = format!(".goto {position}");
    let back = session(BANK, &[".c", &goto, ".p self.sum, amount"]);
    assert!(back.contains("main.lua:5 in Account:deposit (goto, in the past)"));
    assert!(back.contains("\n3, 3\n"), "{back}");
}

#[test]
fn a_killed_run_leaves_no_history() {
    let shown = session(BANK, &split(".n | .kill | .history"));
    assert!(shown.contains("there is no run to go back in"), "{shown}");
}

#[test]
fn a_typed_function_writes_to_the_watched_local_in_replays_too() {
    let program = "do local n = 1\nn = n + 1\nbump()\nprint(n) end\nlocal m = 0\nbump()\nprint(m)";
    let commands = ".n | .watch n | bump = function() n = n * 10 end | .c | .c | .c
        .reverse c | .reverse c | .c | .c | .c";
    let shown = session(program, &split(commands));
    let lines = shown
        .lines()
        .filter(|it| it.starts_with("stopped") || it.parse::<u8>().is_ok());
    assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_outside_world_happens_once() {
    let program = "io.open('log', 'a'):write('x'):close()\nprint('once')\nos.exit(3)";
    let scratch = Scratch::new().with("main.lua", program);
    let commands = ".c\n.reverse continue\n.c\n.back\n.c\n";
    let outcome = scratch.run_with_input(&["debug", "main.lua"], commands);
    let count = |line| outcome.stdout.lines().filter(|it| *it == line).count();
    assert_eq!((count("once"), count("exited with code 3")), (1, 3));
    assert_eq!((outcome.code, &*scratch.read("log")), (Some(3), "x"));
}

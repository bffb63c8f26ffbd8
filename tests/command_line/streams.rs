//! Buffering, pipes and descriptors.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::run;
use crate::support::Scratch;

const SIGPIPE: i32 = 13;

#[test]
fn output_keeps_its_order() {
    Scratch::new()
        .with(
            "main.lua",
            "io.write(1) io.stderr:write(2) io.write(3) os.execute('printf 4') io.write(5)",
        )
        .shell(r#""$0" main.lua 2>&1"#)
        .prints("12345");
}

#[test]
fn a_printed_line_arrives_while_the_script_runs() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["-e", "print('started') while true do end"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(line.unwrap().unwrap(), "started");
}

#[test]
fn a_closed_pipe_ends_the_process() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["-e", "while true do print(1) end"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().signal(), Some(SIGPIPE));
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_is_reported_even_if_a_child_caused_the_flush() {
    run(&[
        "-e",
        "local file = io.open('/dev/full', 'w'):write('x') os.execute('true') print(file:close())",
    ])
    .prints("nil\tNo space left on device\t28\n");
}

#[test]
fn a_question_is_shown_before_waiting_for_its_answer() {
    let scratch = Scratch::new();
    let mut command =
        scratch.command(&["-e", "for _ = 1, 2 do io.write('name?\\n') io.read() end"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for answer in ["one\nhalf of t", "wo\n"] {
        assert_eq!(lines.next().unwrap().unwrap(), "name?");
        child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(answer.as_bytes())
            .unwrap();
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn unread_input_is_left_for_the_next_program() {
    Scratch::new()
        .with("data", "one\ntwo\n")
        .shell(r#"{ "$0" -e 'print(#io.read())'; cat; } < data"#)
        .prints("3\ntwo\n");
}

#[test]
fn forgotten_files_do_not_use_up_descriptors() {
    Scratch::new()
        .with(
            "main.lua",
            "for _ = 1, 2000 do assert(io.open('main.lua')) end print('done')",
        )
        .shell(r#"ulimit -n 32 && "$0" main.lua"#)
        .prints("done\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_standard_stream_fails() {
    let scratch = Scratch::new();
    (scratch.shell(r#""$0" -e 'print(io.read())' <&-"#)).prints("nil\tBad file descriptor\t9\n");
    let write = r#""$0" -e 'io.stderr:write((select(2, io.write("x"):flush())))' 2>&1 >&-"#;
    scratch.shell(write).prints("Bad file descriptor");
}

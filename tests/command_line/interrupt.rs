//! Ctrl-C in a run with no prompt.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};

use crate::support::Scratch;

const SIGINT: i32 = 2;

/// Sends Ctrl-C's signal each time the program prints `ready`, until it ends.
fn interrupt(program: &str) -> (ExitStatus, String) {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["-e", program]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut stdout = String::new();
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        match &*line.unwrap() {
            "ready" => scratch
                .shell(&format!("kill -INT {}", child.id()))
                .prints(""),
            line => stdout += line,
        }
    }
    (child.wait().unwrap(), stdout)
}

#[test]
fn it_is_an_error_that_loses_no_output() {
    let (status, stdout) = interrupt("print('ready') io.write('pending') while true do end");
    assert_eq!((status.code(), &*stdout), (Some(1), "pending"));
}

#[test]
fn the_first_can_be_caught_and_the_second_ends_the_process() {
    let (status, stdout) = interrupt(
        "while true do print(pcall(function() print('ready') while true do end end)) end",
    );
    assert_eq!(
        (status.signal(), &*stdout),
        (Some(SIGINT), "false\tinterrupted!")
    );
}
